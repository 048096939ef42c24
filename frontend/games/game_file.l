/* The tokens of every game format. A word runs up to a delimiter, so "1-2" and "3x" are never taken for numbers. */
%option reentrant bison-bridge bison-locations noyywrap nodefault noinput nounput never-interactive 8bit full
%option prefix="game_file_" extra-type="struct game_builder *"

%top{
#include "frontend/games/game_file.tab.h"
#define YYSTYPE GAME_FILE_STYPE
#define YYLTYPE GAME_FILE_LTYPE
}

%{
#include "ir/numeral.h"

#define SCANNING (&yyextra->scanning)
#define YY_USER_ACTION *yylloc = scanning_advance(SCANNING, yytext, (size_t)yyleng);
#define REFUSE(...) return diag_error(SCANNING->diag, *yylloc, __VA_ARGS__), GAME_FILE_error
%}

DECIMAL ([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?
WORD    ([^ \t\n\f\v{}()\[\],:"#\xC2]|\xC2[^\xA0])

%%

[ \t\n\f\v]+|\xC2\xA0
("#"|"//"|"*")[^\n]*  builder_read_comment(yyextra, *yylloc, yytext);

[-+]?{DECIMAL}|[-+]?[0-9]+"/"[0-9]+ {
    yylval->numeral.spelling = arena_copy_text(SCANNING->arena, yytext, (size_t)yyleng);
    return numeral_read(SCANNING->diag, *yylloc, yytext, &yylval->numeral.value) ? NUMBER : GAME_FILE_error;
}
\"([^"\\]|\\(.|\n))*\"  yylval->string = scanning_unquote(SCANNING, yytext, (size_t)yyleng); return STRING;
\"                      REFUSE("this string has no closing quote");

(?i:NFG)                return NFG;
[RDrd]                  return NUMBER_KIND;
(?i:EFG) {
    diag_error(SCANNING->diag, *yylloc, "this game is in extensive form; tilec reads the strategic form");
    diag_hint(SCANNING->diag, "Gambit can export the game as a .nfg file");
    return GAME_FILE_error;
}
[HV]-representation|begin {
    diag_error(SCANNING->diag, *yylloc, "this is a polyhedron, as in the older two-file input of lrsnash, not a game");
    diag_hint(SCANNING->diag, "give the file that setupnash was given: `m n`, then both matrices");
    return GAME_FILE_error;
}
[{}()\[\],:]            return yytext[0];
{WORD}+|.               return WORD;
<<EOF>>                 SCANNING->token = ""; return GAME_FILE_EOF;
