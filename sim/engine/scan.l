%option reentrant noyywrap nounput noinput nodefault never-interactive 8bit
%option prefix="vendor_" extra-type="struct rewriter *"

%top{
struct rewriter;
}

%{
#include "sim/engine/scan.h"

#include "support/files.h"
#include "support/text.h"

#include <ctype.h>

enum { MOST_SOURCE_BYTES = 64 << 20, MOST_LINES = 1 << 30 };

struct rewriter {
    struct arena *arena;
    struct diag *diag;
    const struct board *board;
    struct text output;
    const char *file;
    int line;
    bool failed;
    struct text head, hint, trip; /* for the loop that pragmas have announced */
    int depth, semicolons;  /* within that loop's parentheses */
    int condition_clause;   /* how many semicolons come before its condition */
    bool condition_is_empty;
};

static void refuse(struct rewriter *rewriter, const char *message)
{
    struct diag quiet = {0};
    const struct source *source = source_read(rewriter->arena, &quiet, rewriter->file, MOST_SOURCE_BYTES);

    diag_error(rewriter->diag, source ? (struct location){source, rewriter->line, 0} : NOWHERE, "%s", message);
    rewriter->failed = true;
}

/* Puts `replacement`, and the line ends of the text that it stands for. */
static void replace(struct rewriter *rewriter, const char *replacement, const char *original)
{
    text_puts(&rewriter->output, replacement);
    for (; (original = strchr(original, '\n')); original++, rewriter->line++)
        text_puts(&rewriter->output, "\n");
}

static void keep(struct rewriter *rewriter, const char *text)
{
    text_puts(&rewriter->output, text);
    for (; (text = strchr(text, '\n')); text++)
        rewriter->line++;
}

static const char *between(struct rewriter *rewriter, const char *start, const char *end)
{
    return arena_copy_text(rewriter->arena, start, (size_t)(end - start));
}

static void read_line_marker(struct rewriter *rewriter, const char *text)
{
    rewriter->line = (int)(strtoul(text + 1, NULL, 10) % MOST_LINES) - 1;
    rewriter->file = between(rewriter, strchr(text, '"') + 1, strrchr(text, '"'));
    keep(rewriter, text);
}

static void rewrite_pragma(struct rewriter *rewriter, const char *line)
{
    const struct board *board = rewriter->board;
    const char *text = strstr(line, "pragma") + strlen("pragma");
    struct rewrite rewrite = {0};

    if (board->pragma)
        rewrite = board->pragma(board->context, rewriter->arena, text + strspn(text, " \t"));
    replace(rewriter, rewrite.text ? rewrite.text : "", line);
    if (rewrite.loop_head)
        text_printf(&rewriter->head, "%s ", rewrite.loop_head);
    if (rewrite.loop_hint)
        text_printf(&rewriter->hint, "\n#pragma %s", rewrite.loop_hint);
    if (rewrite.loop_trip)
        text_printf(&rewriter->trip, "%s, ", rewrite.loop_trip);
}

static void rewrite_assembly(struct rewriter *rewriter, const char *text)
{
    const struct board *board = rewriter->board;
    const char *instructions = between(rewriter, strchr(text, '"') + 1, strrchr(text, '"'));
    const char *expression = board->assembly ? board->assembly(board->context, rewriter->arena, instructions) : NULL;

    if (!expression)
        refuse(rewriter, "the virtual board cannot run this assembly");
    replace(rewriter, expression ? expression : "", text);
}

/* The kernel's name, with any template arguments, is already at the end of the output. */
static void rewrite_launch(struct rewriter *rewriter, const char *text)
{
    const struct board *board = rewriter->board;
    struct text *output = &rewriter->output;
    size_t end = output->length, start;
    int depth = 0;

    while (end > 0 && isspace((unsigned char)output->data[end - 1]))
        end--;
    for (start = end; start > 0; start--) {
        const char c = output->data[start - 1];

        depth += (c == '>') - (c == '<');
        if (depth == 0 && !isalnum((unsigned char)c) && !strchr("_:<", c))
            break;
    }
    if (!board->launch || start == end) {
        refuse(rewriter, "the virtual board cannot run this launch");
        return;
    }
    char *kernel = arena_copy_text(rewriter->arena, output->data + start, end - start);
    char *configuration = arena_copy_text(rewriter->arena, text + 3, strlen(text) - 6);
    const char *spaces = between(rewriter, output->data + end, output->data + output->length);

    for (char *at = configuration; (at = strchr(at, '\n'));)
        *at = ' ';
    output->length = start;
    text_puts(output, spaces);
    replace(rewriter, board->launch(board->context, rewriter->arena, kernel, configuration), text);
}

static void forget_loop(struct rewriter *rewriter)
{
    rewriter->head = rewriter->hint = rewriter->trip = (struct text){.arena = rewriter->arena};
}

static void start_loop(struct rewriter *rewriter, const char *keyword)
{
    keep(rewriter, text_string(&rewriter->head));
    if (rewriter->hint.length > 0)
        text_printf(&rewriter->output, "%s\n# %d \"%s\"\n", text_string(&rewriter->hint), rewriter->line, rewriter->file);
    keep(rewriter, keyword);
    rewriter->depth = rewriter->semicolons = 0;
    rewriter->condition_clause = keyword[0] == 'f';
}

/* Takes a piece of the loop's parentheses, and makes the condition `(condition) && (trip, 1)`. True at its end. */
static bool continue_loop(struct rewriter *rewriter, const char *text)
{
    const bool opens = text[0] == '(' && rewriter->depth++ == 0;
    const bool closes = text[0] == ')' && --rewriter->depth == 0;
    const bool separates = text[0] == ';' && rewriter->depth == 1;

    if (closes || (separates && rewriter->semicolons++ == rewriter->condition_clause)) {
        /* A range-based loop has no condition to put it in. */
        if (rewriter->semicolons >= rewriter->condition_clause)
            text_printf(&rewriter->output, "%s) && (%s1)", rewriter->condition_is_empty ? "1" : "",
                        text_string(&rewriter->trip));
        keep(rewriter, text);
        forget_loop(rewriter);
        return true;
    }
    keep(rewriter, text);
    rewriter->condition_is_empty = (opens || separates) && rewriter->semicolons == rewriter->condition_clause;
    if (rewriter->condition_is_empty)
        keep(rewriter, "(");
    return false;
}
%}

%x BEFORE_LOOP IN_LOOP

SPACE   [ \t\r\n]
WORD    [A-Za-z0-9_]+
STRING  \"([^"\\\n]|\\.)*\"
QUOTED  {STRING}|'([^'\\\n]|\\.)*'
ASM     ("asm"|"__asm"|"__asm__")({SPACE}+("volatile"|"__volatile__"))?

%%

<*>^"# "[0-9]+" "{STRING}.*     read_line_marker(yyextra, yytext);
<INITIAL,BEFORE_LOOP>^[ \t]*"#pragma".* {
    rewrite_pragma(yyextra, yytext);
    BEGIN(yyextra->head.length || yyextra->hint.length || yyextra->trip.length ? BEFORE_LOOP : INITIAL);
}
<*>[ \t\r]+|\n                  keep(yyextra, yytext);

{ASM}{SPACE}*"("{SPACE}*{STRING}{SPACE}*")" rewrite_assembly(yyextra, yytext);
"<<<"[^;]*">>>"                 rewrite_launch(yyextra, yytext);
{WORD}|{QUOTED}|.               keep(yyextra, yytext);

<BEFORE_LOOP>"for"|"while" {
    start_loop(yyextra, yytext);
    BEGIN(IN_LOOP);
}
<BEFORE_LOOP>{WORD}|. {
    if (strcmp(yytext, "do") != 0)
        refuse(yyextra, "the pragma before this applies to a loop, and this is not one");
    keep(yyextra, yytext);
    forget_loop(yyextra);
    BEGIN(INITIAL);
}

<IN_LOOP>{WORD}|{QUOTED}|. {
    if (continue_loop(yyextra, yytext))
        BEGIN(INITIAL);
}

%%

const char *rewrite_vendor_syntax(struct arena *arena, struct diag *diag, const struct board *board,
                                  const char *preprocessed)
{
    struct rewriter rewriter = {.arena = arena, .diag = diag, .board = board, .output = {.arena = arena}, .file = ""};
    yyscan_t scanner;

    forget_loop(&rewriter);
    yylex_init_extra(&rewriter, &scanner);
    yy_scan_string(preprocessed, scanner);
    yylex(scanner);
    yylex_destroy(scanner);
    return rewriter.failed ? NULL : text_string(&rewriter.output);
}
