/* The grammars of the game formats. Their first tokens tell them apart. */
%require "3.6"
%define api.pure full
%define api.prefix {game_file_}
%define api.location.type {struct location}
%define parse.error custom
%define parse.lac full
%locations
%param {void *scanner}
%parse-param {struct game_builder *builder}
%initial-action { @$ = builder->scanning.next; }

%code requires {
#include "frontend/games/game_builder.h"
}

%code {
#include "frontend/games/game_file.h"
#include "frontend/games/game_file.lex.h"

#define TRY(action) if (!(action)) YYABORT
#define ROOM(where, count, most, what) TRY(scanning_has_room(&builder->scanning, where, count, most, what))

enum { MOST_NUMBERS = 2 * MOST_CELLS + 3 }; /* GTOutput has three before its payoffs */

static void yyerror(struct location *where, void *scanner, struct game_builder *builder, const char *message)
{
    diag_error(builder->scanning.diag, *where, "%s", message);
}
}

%union {
    struct numeral numeral;
    const char *string;
    struct name_list names;
    struct tuple tuple;
}

%token NFG "NFG" NUMBER_KIND "R or D" WORD "a word"
%token <numeral> NUMBER "a number"
%token <string> STRING "a quoted string"
%type <names> names strings
%type <tuple> sizes strategy_lists tuple bare_tuple

%%

file:
    nfg_header numbers                  { TRY(builder_finish_nfg_payoffs(builder)); }
  | nfg_header '{' outcomes '}' numbers { TRY(builder_finish_nfg_outcomes(builder)); }
  | profiles                            { TRY(builder_finish_profiles(builder)); }
  | table                               { TRY(builder_finish_table(builder)); }
  | number numbers                      { TRY(builder_finish_numbers(builder)); }
  ;

numbers: %empty | numbers number ;
number: NUMBER { ROOM(@1, builder->number_count, MOST_NUMBERS, "numbers"); builder_add_number(builder, @1, $1); } ;

bare_tuple:
    NUMBER            { $$ = (struct tuple){.where = @1}; tuple_add(&$$, $1); }
  | bare_tuple NUMBER { ROOM(@2, $1.count, MOST_STRATEGIES, "numbers here"); $$ = $1; tuple_add(&$$, $2); }
  ;
tuple:
    NUMBER comma       { $$ = (struct tuple){.where = @1}; tuple_add(&$$, $1); }
  | tuple NUMBER comma { ROOM(@2, $1.count, MOST_STRATEGIES, "numbers here"); $$ = $1; tuple_add(&$$, $2); }
  ;
comma: %empty | ',' ;

/* Gambit, and GAMUT's GambitOutput. */
nfg_header: NFG version NUMBER_KIND STRING players '{' sizes '}' comment { TRY(builder_set_sizes(builder, $sizes)); } ;
version: NUMBER {
    TRY($1.value == 1 || DIAG_FAIL(builder->scanning.diag, @1, "tilec reads version 1 of .nfg, not %s", $1.spelling));
} ;
players: names { TRY(builder_set_players(builder, @1, $1)); } ;
sizes: bare_tuple | strategy_lists ;
strategy_lists:
    names                { $$ = (struct tuple){.where = @1}; builder_add_strategies(builder, &$$, $1); }
  | strategy_lists names {
        ROOM(@2, $1.count, MOST_STRATEGIES, "lists of strategies");
        $$ = $1;
        builder_add_strategies(builder, &$$, $2);
    }
  ;
names: '{' strings '}' { $$ = $2; } ;
strings:
    %empty         { $$ = (struct name_list){0}; }
  | strings STRING {
        ROOM(@2, $1.count, MOST_STRATEGIES, "names here");
        $$ = $1;
        *ARENA_APPEND(builder->scanning.arena, $$.names, $$.count) = $2;
    }
  ;
comment: %empty | STRING ;
outcomes: %empty | outcomes '{' STRING tuple '}' { TRY(builder_add_cell(builder, NULL, $tuple)); } ;

/* GAMUT's SimpleOutput. */
profiles: profile | profiles profile ;
profile: '[' bare_tuple ']' ':' '[' bare_tuple ']' { TRY(builder_add_cell(builder, &$2, $6)); } ;

/* GAMUT's TwoPlayerOutput. */
table: pair | table pair ;
pair: '(' tuple ')' { TRY(builder_add_cell(builder, NULL, $2)); } ;

%%

static int yyreport_syntax_error(const yypcontext_t *context, void *scanner, struct game_builder *builder)
{
    struct scanning *scanning = &builder->scanning;
    yysymbol_kind_t kinds[YYNTOKENS];
    const char *expected[YYNTOKENS];
    const int count = yypcontext_expected_tokens(context, kinds, YYNTOKENS);
    bool at_start = false;

    for (int i = 0; i < count; i++) {
        expected[i] = yysymbol_name(kinds[i]);
        at_start |= kinds[i] == YYSYMBOL_NFG;
    }
    if (at_start) {
        diag_error(scanning->diag, *yypcontext_location(context), "this file holds no game that tilec knows");
        diag_hint(scanning->diag, "tilec reads Darknet's .cfg, Gambit's .nfg, GAMUT's outputs, lrsnash's input, and "
                                  ".gspec files, which start with `gspec 1`");
        return 0;
    }
    scanning_unexpected(scanning, *yypcontext_location(context), expected, count);
    if (*scanning->token == ',')
        diag_hint(scanning->diag, "spaces separate the numbers here, and a decimal comma must be a point");
    else if (yypcontext_token(context) == YYSYMBOL_WORD)
        diag_hint(scanning->diag, "numbers are written as 3, -0.25, 7.2E-4 or -5/2, with spaces between them");
    return 0;
}

bool game_file_read(struct arena *arena, struct diag *diag, const struct source *source, struct game *game)
{
    struct game_builder builder = {.scanning = scanning_start(arena, diag, source), .game = game};
    yyscan_t scanner;

    *game = (struct game){.name = source->path, .names = {{"Player 1"}, {"Player 2"}}};
    if (game_file_lex_init_extra(&builder, &scanner) != 0)
        return DIAG_FAIL(diag, NOWHERE, "out of memory");
    game_file__scan_bytes(source->text, (int)source->length, scanner);
    const bool parsed = yyparse(scanner, &builder) == 0;

    game_file_lex_destroy(scanner);
    return parsed;
}
