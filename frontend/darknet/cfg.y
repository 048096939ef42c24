/* The grammar of a cfg file. */
%define api.pure full
%define api.prefix {cfg_yy}
%define parse.error detailed
%param {void *scanner}
%parse-param {struct cfg_parser *parser}

%code requires {
#include "frontend/darknet/cfg.h"
}

%code {
#include "frontend/darknet/section.h"

int cfg_yylex(CFG_YYSTYPE *value, void *scanner);

static void cfg_yyerror(void *scanner, struct cfg_parser *parser, const char *message)
{
    (void)scanner;
    diag_error(parser->diag, parser->token, "%s", message);
    diag_hint(parser->diag, "each line of a cfg is a [section], a key=value or a # comment");
}

static bool add_section(struct cfg_parser *parser, struct cfg_word name)
{
    if (parser->cfg->section_count > MOST_LAYERS) /* [net] is none */
        return DIAG_FAIL(parser->diag, name.where, "a network has at most %d layers", MOST_LAYERS);
    *ARENA_APPEND(parser->arena, parser->cfg->sections, parser->cfg->section_count) = (struct cfg_section){.name = name};
    return true;
}

static bool add_option(struct cfg_parser *parser, struct cfg_word key, struct cfg_word value)
{
    if (parser->cfg->section_count == 0) {
        diag_error(parser->diag, key.where, "this line comes before any section");
        diag_hint(parser->diag, "a Darknet cfg starts with [net]; a comment starts with #");
        return false;
    }
    struct cfg_section *section = &parser->cfg->sections[parser->cfg->section_count - 1];
    *ARENA_APPEND(parser->arena, section->options, section->option_count) = (struct cfg_option){key, value, false};
    return true;
}
}

%union {
    struct cfg_word word;
}

%token <word> SECTION "section" KEY "key" TEXT "text"
%token END_OF_LINE "end of line" EQUALS "=" OPEN_BRACKET "["
%type <word> value

%%

file: line | file END_OF_LINE line;

line:
    %empty
  | SECTION   { if (!add_section(parser, $1)) YYABORT; }
  | KEY value { if (!add_option(parser, $1, $2)) YYABORT; }
  | OPEN_BRACKET { cfg_yyerror(scanner, parser, "this section's name has no closing ]"); YYABORT; }
  ;

value:
    %empty      { $$ = (struct cfg_word){NULL, parser->token}; }
  | EQUALS      { $$ = (struct cfg_word){"", parser->token}; }
  | EQUALS TEXT { $$ = $2; }
  ;
