#include "support/diag.h"

#include "support/text.h"

#include <ctype.h>
#include <string.h>

enum { QUOTED_BYTES = 100 };

/* Control characters from a user's file must not reach the terminal. */
static void print_inert(FILE *stream, const char *text, size_t length)
{
    for (size_t i = 0, control; i < length; i += control ? control : 1) {
        control = text[i] == '\n' ? 0 : control_length(text + i);
        fputc(control ? ' ' : text[i], stream);
    }
}

static bool continues_character(char byte)
{
    return (byte & 0xC0) == 0x80;
}

const char *line_at(struct location where)
{
    const char *line = where.source && where.line > 0 ? where.source->text : NULL;

    for (int number = 1; line && number < where.line; number++) {
        line = strchr(line, '\n');
        line = line ? line + 1 : NULL;
    }
    return line;
}

static void quote_line(FILE *stream, struct location where)
{
    const char *line = line_at(where);

    if (!line)
        return;
    const char *end = line + strcspn(line, "\n");
    const char *caret = where.column > 0 && where.column - 1 <= end - line ? line + where.column - 1 : line;
    const char *start = caret - line > QUOTED_BYTES ? caret - QUOTED_BYTES / 2 : line;
    int indent = 0;

    if (end - start > QUOTED_BYTES)
        end = start + QUOTED_BYTES;
    for (const char *at = start; at < caret; at++)
        indent += !continues_character(*at);
    fprintf(stream, "%5d | ", where.line);
    print_inert(stream, start, (size_t)(end - start));
    fputc('\n', stream);
    if (where.column > 0)
        fprintf(stream, "      | %*s^\n", indent, "");
}

static PRINTF_LIKE(2, 0) void print_message(FILE *stream, const char *format, va_list arguments)
{
    struct arena arena = {0};
    const char *message = arena_vprintf(&arena, format, arguments);

    print_inert(stream, message, strlen(message));
    fputc('\n', stream);
    arena_free(&arena);
}

static PRINTF_LIKE(4, 0) void report(FILE *stream, struct location where, const char *severity, const char *format,
                                     va_list arguments)
{
    const char *origin = where.source ? where.source->path : "tilec";

    if (!stream)
        return;
    print_inert(stream, origin, strlen(origin));
    if (where.line > 0)
        fprintf(stream, ":%d", where.line);
    if (where.line > 0 && where.column > 0)
        fprintf(stream, ":%d", where.column);
    fprintf(stream, ": %s: ", severity);
    print_message(stream, format, arguments);
    quote_line(stream, where);
}

void diag_error(struct diag *diag, struct location where, const char *format, ...)
{
    va_list arguments;

    diag->errors++;
    va_start(arguments, format);
    report(diag->stream, where, "error", format, arguments);
    va_end(arguments);
}

void diag_warning(struct diag *diag, struct location where, const char *format, ...)
{
    va_list arguments;

    diag->warnings++;
    va_start(arguments, format);
    report(diag->stream, where, "warning", format, arguments);
    va_end(arguments);
}

void diag_hint(struct diag *diag, const char *format, ...)
{
    va_list arguments;

    if (!diag->stream)
        return;
    fputs("hint: ", diag->stream);
    va_start(arguments, format);
    print_message(diag->stream, format, arguments);
    va_end(arguments);
}

bool diag_hint_decimal_comma(struct diag *diag, const char *line)
{
    for (const char *at = line; at && *at && *at != '\n'; at++) {
        if (isdigit((unsigned char)at[0]) && at[1] == ',' && isdigit((unsigned char)at[2])) {
            diag_hint(diag,
                      "a number cannot hold a comma: a decimal comma must be a point, and thousands are not separated");
            return true;
        }
    }
    return false;
}
