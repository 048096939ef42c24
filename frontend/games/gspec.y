/* The grammar of .gspec. */
%require "3.6"
%define api.pure full
%define api.prefix {gspec_}
%define api.location.type {struct location}
%define parse.error custom
%define parse.lac full
%locations
%param {void *scanner}
%parse-param {struct gspec_builder *builder}
%initial-action { @$ = builder->scanning.next; }

%code requires {
#include "frontend/games/gspec_builder.h"
}

%code {
#include "frontend/games/gspec.lex.h"
#include "support/files.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

#define YYMAXDEPTH (10 * MOST_DEPTH)
#define ARENA builder->scanning.arena
#define TRY(action) if (!(action)) YYABORT
#define OPERATE(result, where, op, a, b, c) TRY((result = gspec_operation(builder, where, op, a, b, c)))

/* Bison calls this only when its stack is full. */
static void yyerror(struct location *where, void *scanner, struct gspec_builder *builder, const char *message)
{
    diag_error(builder->scanning.diag, *where, "this formula is nested too deeply");
}
}

%union {
    struct numeral numeral;
    struct word word;
    const char *string;
    struct name_list names;
    struct extent extent;
    struct array_shape shape;
    struct literal literal;
    const struct formula *formula;
    enum formula_op op;
}

%token GSPEC "'gspec'" GAME "'game'" PLAYER "'player'" UP_TO "'up to'" CONST "'const'" INPUT "'input'" LET "'let'"
%token PAYOFF "'payoff'" INSTANCE "'instance'" IF "'if'" THEN "'then'" ELSE "'else'" AND "'and'" OR "'or'" NOT "'not'"
%token SUM "'sum'" IN "'in'" MIN "'min'" MAX "'max'" ABS "'abs'"
%token AT_MOST "'<='" AT_LEAST "'>='" EQUAL "'=='" UNEQUAL "'!='" STRAY
%token <word> NAME "a name"
%token <numeral> NUMBER "a number"
%token <string> STRING "a quoted string"
%type <string> title strategy
%type <names> strategies
%type <extent> extent
%type <shape> shape
%type <numeral> signed magnitude
%type <literal> literal matrix
%type <formula> formula
%type <op> extreme

%precedence ELSE
%left OR
%left AND
%precedence NOT
%nonassoc '<' '>' AT_MOST AT_LEAST EQUAL UNEQUAL
%left '+' '-'
%left '*' '/'
%precedence SIGN

%%

file: GSPEC version declarations { TRY(gspec_finish_family(builder, @1)); } instances ;
version: NUMBER {
    TRY($1.value == 1 || DIAG_FAIL(builder->scanning.diag, @1, "tilec reads version 1 of .gspec, not %s", $1.spelling));
} ;

declarations: %empty | declarations { TRY(gspec_may_declare(builder, yylloc)); } declaration ;
declaration:
    GAME STRING                         { builder->draft->family.name = $2; }
  | PLAYER NAME title UP_TO extent      { TRY(gspec_declare_player(builder, $2, $3, $5.most, NULL)); }
  | PLAYER NAME title '{' strategies comma '}' { TRY(gspec_declare_player(builder, $2, $3, $5.count, $5.names)); }
  | CONST NAME shape '=' literal        { TRY(gspec_declare_array(builder, $2, $3, false, &$5)); }
  | INPUT NAME shape '=' literal        { TRY(gspec_declare_array(builder, $2, $3, true, &$5)); }
  | INPUT NAME shape                    { TRY(gspec_declare_array(builder, $2, $3, true, NULL)); }
  | LET NAME '=' formula                { TRY(gspec_declare_let(builder, $2, $4)); }
  | PAYOFF NAME '=' formula             { TRY(gspec_set_payoff(builder, $2, $4)); }
  | PAYOFF NAME '=' matrix              { TRY(gspec_set_payoff_matrix(builder, $2, &$4)); }
  | PAYOFF NAME '=' INPUT               { TRY(gspec_set_payoff_matrix(builder, $2, NULL)); }
  ;
title: %empty { $$ = NULL; } | STRING ;
comma: %empty | ',' ;
strategies:
    strategy                { $$ = (struct name_list){0}; *ARENA_APPEND(ARENA, $$.names, $$.count) = $1; }
  | strategies ',' strategy {
        TRY(scanning_has_room(&builder->scanning, @3, $1.count, MOST_STRATEGIES, "strategies"));
        $$ = $1;
        *ARENA_APPEND(ARENA, $$.names, $$.count) = $3;
    }
  ;
strategy: NAME { $$ = $1.text; } | STRING ;
shape:
    %empty                    { $$ = (struct array_shape){0}; }
  | '[' extent ']'            { $$ = (struct array_shape){1, {$2}}; }
  | '[' extent ',' extent ']' { $$ = (struct array_shape){2, {$2, $4}}; }
  ;
extent:
    NUMBER { TRY(gspec_extent_of_number(builder, @1, $1, &$$)); }
  | '+' NUMBER { TRY(gspec_extent_of_number(builder, @2, $2, &$$)); }
  | NAME   { TRY(gspec_extent_of_name(builder, $1, &$$)); }
  ;

literal:
    element { $$ = literal_finish(builder, @1, 0); }
  | list    { $$ = literal_finish(builder, @1, 1); }
  | matrix
  ;
matrix: '[' rows comma ']' { $$ = literal_finish(builder, @1, 2); } ;
rows: row | rows ',' row ;
row: list { TRY(literal_end_row(builder, @1)); } ;
list: '[' elements comma ']' ;
elements: element | elements ',' element ;
element: signed { TRY(literal_add(builder, @1, $1)); } ;
signed:
    magnitude
  | '+' magnitude { $$ = $2; }
  | '-' magnitude { TRY(literal_numeral(builder, @1, arena_printf(ARENA, "-%s", $2.spelling), &$$)); }
  ;
magnitude:
    NUMBER
  | NUMBER '/' NUMBER { TRY(literal_numeral(builder, @1, arena_printf(ARENA, "%s/%s", $1.spelling, $3.spelling), &$$)); }
  ;

formula:
    NUMBER                               { $$ = gspec_number(builder, $1); }
  | NAME                                 { TRY(($$ = gspec_reference(builder, $1, NULL, NULL))); }
  | NAME '[' formula ']'                 { TRY(($$ = gspec_reference(builder, $1, $3, NULL))); }
  | NAME '[' formula ',' formula ']'     { TRY(($$ = gspec_reference(builder, $1, $3, $5))); }
  | '(' formula ')'                      { $$ = $2; }
  | '+' formula %prec SIGN               { $$ = $2; }
  | '-' formula %prec SIGN               { OPERATE($$, @1, FORMULA_NEGATE, $2, NULL, NULL); }
  | NOT formula                          { OPERATE($$, @1, FORMULA_NOT, $2, NULL, NULL); }
  | formula '+' formula                  { OPERATE($$, @2, FORMULA_ADD, $1, $3, NULL); }
  | formula '-' formula                  { OPERATE($$, @2, FORMULA_SUBTRACT, $1, $3, NULL); }
  | formula '*' formula                  { OPERATE($$, @2, FORMULA_MULTIPLY, $1, $3, NULL); }
  | formula '/' formula                  { OPERATE($$, @2, FORMULA_DIVIDE, $1, $3, NULL); }
  | formula '<' formula                  { OPERATE($$, @2, FORMULA_LESS, $1, $3, NULL); }
  | formula '>' formula                  { OPERATE($$, @2, FORMULA_GREATER, $1, $3, NULL); }
  | formula AT_MOST formula              { OPERATE($$, @2, FORMULA_AT_MOST, $1, $3, NULL); }
  | formula AT_LEAST formula             { OPERATE($$, @2, FORMULA_AT_LEAST, $1, $3, NULL); }
  | formula EQUAL formula                { OPERATE($$, @2, FORMULA_EQUAL, $1, $3, NULL); }
  | formula UNEQUAL formula              { OPERATE($$, @2, FORMULA_UNEQUAL, $1, $3, NULL); }
  | formula AND formula                  { OPERATE($$, @2, FORMULA_AND, $1, $3, NULL); }
  | formula OR formula                   { OPERATE($$, @2, FORMULA_OR, $1, $3, NULL); }
  | IF formula THEN formula ELSE formula { OPERATE($$, @1, FORMULA_IF, $2, $4, $6); }
  | ABS '(' formula ')'                  { OPERATE($$, @1, FORMULA_ABS, $3, NULL, NULL); }
  | extreme '(' formula ',' formula ')'  { OPERATE($$, @1, $1, $3, $5, NULL); }
  | SUM '(' range ',' formula ')'        { TRY(($$ = gspec_close_sum(builder, @1, $5))); }
  ;
extreme: MIN { $$ = FORMULA_MIN; } | MAX { $$ = FORMULA_MAX; } ;
range: NAME IN extent { TRY(gspec_open_sum(builder, $1, $3)); } ;

instances: %empty | instances INSTANCE title '{' settings '}' { TRY(gspec_finish_instance(builder, @2, $3)); } ;
settings: %empty | settings setting comma ;
setting:
    NAME '=' literal        { TRY(gspec_assign(builder, $1, &$3)); }
  | PAYOFF NAME '=' literal { TRY(gspec_assign_payoff(builder, $2, &$4)); }
  ;

%%

static int yyreport_syntax_error(const yypcontext_t *context, void *scanner, struct gspec_builder *builder)
{
    enum { MOST_LISTED = 8 };
    yysymbol_kind_t kinds[YYNTOKENS];
    const char *expected[YYNTOKENS];
    int count = yypcontext_expected_tokens(context, kinds, YYNTOKENS);
    const char *summary = NULL;

    for (int i = 0; i < count; i++) {
        expected[i] = yysymbol_name(kinds[i]);
        if (kinds[i] == YYSYMBOL_IF)
            summary = "a formula";
        else if (kinds[i] == YYSYMBOL_AND)
            summary = "an operator, or what ends this formula";
    }
    if (summary && count > MOST_LISTED) {
        expected[0] = summary;
        count = 1;
    }
    scanning_unexpected(&builder->scanning, *yypcontext_location(context), expected, count);
    diag_hint_decimal_comma(builder->scanning.diag, line_at(*yypcontext_location(context)));
    return 0;
}

static bool parse(struct gspec_builder *builder, const struct source *source)
{
    yyscan_t scanner;

    if (gspec_lex_init_extra(&builder->scanning, &scanner) != 0)
        return DIAG_FAIL(builder->scanning.diag, NOWHERE, "out of memory");
    gspec__scan_bytes(source->text, (int)source->length, scanner);
    const bool parsed = yyparse(scanner, builder) == 0;

    gspec_lex_destroy(scanner);
    return parsed;
}

bool gspec_recognise(const struct source *source)
{
    const char *at = source->text;

    while (isspace((unsigned char)*at) || *at == '#')
        at += *at == '#' ? strcspn(at, "\n") : 1;
    return strncasecmp(at, "gspec", strlen("gspec")) == 0;
}

const struct gspec *gspec_read(struct arena *arena, struct diag *diag, const struct source *source,
                               struct game_list *list)
{
    struct gspec *spec = ARENA_NEW(arena, struct gspec, 1);
    struct gspec_builder builder = {scanning_start(arena, diag, source), .spec = spec, .draft = spec, .list = list};

    spec->family.name = path_stem(arena, source->path);
    return parse(&builder, source) ? spec : NULL;
}

bool gspec_read_instances(struct arena *arena, struct diag *diag, const struct source *source, const struct gspec *spec,
                          struct game_list *list)
{
    struct gspec_builder builder = {scanning_start(arena, diag, source), .spec = spec, .list = list};

    return parse(&builder, source);
}
