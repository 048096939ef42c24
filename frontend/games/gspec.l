/* The tokens of .gspec. Line ends mean nothing: every statement starts with a keyword. */
%option reentrant bison-bridge bison-locations noyywrap nodefault noinput nounput never-interactive 8bit
%option prefix="gspec_" extra-type="struct scanning *"

%top{
#include "frontend/games/gspec.tab.h"
#define YYSTYPE GSPEC_STYPE
#define YYLTYPE GSPEC_LTYPE
}

%{
#include "ir/numeral.h"

enum { LONGEST_NAME = 40 };

#define YY_USER_ACTION *yylloc = scanning_advance(yyextra, yytext, (size_t)yyleng);
#define REFUSE(...) return diag_error(yyextra->diag, *yylloc, __VA_ARGS__), GSPEC_error
%}

DECIMAL ([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?
/* Of any script, in UTF-8. The blocks of signs and punctuation are left out, so that a pasted minus is no name. */
MORE    [\x80-\xBF]
LETTER  [A-Za-z]|\xC3[\x80-\x96\x98-\xB6\xB8-\xBF]|[\xC4-\xDF]{MORE}|([\xE0\xE1\xE4-\xED]{MORE}|\xE3[\x81-\xBF]){MORE}

%%

[ \t\n\f\v]+|\xC2\xA0|"#"[^\n]*

(?i:gspec)       return GSPEC;
(?i:game)        return GAME;
(?i:player)      return PLAYER;
(?i:up[ \t]+to)  return UP_TO;
(?i:const)       return CONST;
(?i:input)       return INPUT;
(?i:let)         return LET;
(?i:payoff)      return PAYOFF;
(?i:instance)    return INSTANCE;
if          return IF;
then        return THEN;
else        return ELSE;
and         return AND;
or          return OR;
not         return NOT;
sum         return SUM;
in          return IN;
min         return MIN;
max         return MAX;
abs         return ABS;
"<="        return AT_MOST;
">="        return AT_LEAST;
"=="        return EQUAL;
"!="        return UNEQUAL;
[-+*/<>=,(){}\[\]] return yytext[0];

{LETTER}({LETTER}|[0-9_])* {
    int characters = 0;

    for (int i = 0; i < yyleng; i++)
        characters += (yytext[i] & 0xC0) != 0x80;
    if (characters > LONGEST_NAME)
        REFUSE("a name may have at most %d characters", LONGEST_NAME);
    yylval->word = (struct word){arena_copy_text(yyextra->arena, yytext, (size_t)yyleng), *yylloc};
    return NAME;
}
{DECIMAL} {
    yylval->numeral.spelling = arena_copy_text(yyextra->arena, yytext, (size_t)yyleng);
    return numeral_read(yyextra->diag, *yylloc, yytext, &yylval->numeral.value) ? NUMBER : GSPEC_error;
}
{DECIMAL}[A-Za-z_.][A-Za-z0-9_.]*   REFUSE("'%.40s' is not a number", yytext);
\"([^"\\\n]|\\.)*\"                 yylval->string = scanning_unquote(yyextra, yytext, (size_t)yyleng); return STRING;
\"                                  REFUSE("this string has no closing quote on its line");
[\xC3-\xFF]{MORE}* {
    REFUSE("'%.40s' is no letter in UTF-8, and signs must be ASCII", yytext);
}
.                                   return STRAY;
<<EOF>>                             yyextra->token = ""; return GSPEC_EOF;
