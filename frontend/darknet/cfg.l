/* The tokens of a cfg file. Blanks mean nothing, even inside a word. */
%option reentrant bison-bridge prefix="cfg_yy" extra-type="struct cfg_parser *"
%option 8bit never-interactive nodefault noinput nounput noyywrap warn
%x IN_VALUE AFTER_SECTION

%{
#include "frontend/darknet/cfg.tab.h"

#define YYSTYPE CFG_YYSTYPE
#define YY_USER_ACTION                                                                                                 \
    yyextra->token = yyextra->next;                                                                                    \
    yyextra->next.column += yyleng;

enum { MOST_LINES = 1 << 20 };

static struct cfg_word without_blanks(struct cfg_parser *parser, const char *text, int length)
{
    char *word = arena_copy_text(parser->arena, text, (size_t)length), *end = word;

    for (int i = 0; i < length; i++)
        if (text[i] != ' ' && text[i] != '\t')
            *end++ = text[i];
    *end = '\0';
    return (struct cfg_word){word, parser->token};
}
%}

REST [^\n]*

%%

<*>[ \t]+                    ;
<*>\n                        {
                                 if (yyextra->next.line++ > MOST_LINES) {
                                     diag_error(yyextra->diag, yyextra->token, "a cfg has at most %d lines", MOST_LINES);
                                     return CFG_YYerror;
                                 }
                                 yyextra->next.column = 1;
                                 BEGIN(INITIAL);
                                 return END_OF_LINE;
                             }
<INITIAL,AFTER_SECTION>[#;]{REST} ;
"["[^\]\n]*"]"             {
                                 yylval->word = without_blanks(yyextra, yytext + 1, yyleng - 2);
                                 BEGIN(AFTER_SECTION);
                                 return SECTION;
                             }
"["                          return OPEN_BRACKET;
[^ \t\n#;=\[][^=\n]*     { yylval->word = without_blanks(yyextra, yytext, yyleng); return KEY; }
"="                          { BEGIN(IN_VALUE); return EQUALS; }
<IN_VALUE,AFTER_SECTION>[^ \t\n]{REST} { yylval->word = without_blanks(yyextra, yytext, yyleng); return TEXT; }

%%

bool cfg_parse(struct arena *arena, struct diag *diag, const struct source *source, struct cfg *cfg)
{
    struct cfg_parser parser = {.arena = arena, .diag = diag, .cfg = cfg, .next = {source, 1, 1}};
    yyscan_t scanner;

    *cfg = (struct cfg){0};
    if (yylex_init_extra(&parser, &scanner) != 0)
        return DIAG_FAIL(diag, NOWHERE, "out of memory");
    yy_scan_bytes(source->text, (int)source->length, scanner);
    const bool parsed = cfg_yyparse(scanner, &parser) == 0;
    yylex_destroy(scanner);
    return parsed;
}
