#include "frontend/csv.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

struct csv_reader csv_start(struct arena *arena, const struct source *source, char delimiter)
{
    return (struct csv_reader){.arena = arena,
                               .source = source,
                               .delimiter = delimiter,
                               .at = source->text,
                               .line_start = source->text,
                               .line = 1};
}

static void advance(struct csv_reader *reader)
{
    if (*reader->at++ == '\n') {
        reader->line++;
        reader->line_start = reader->at;
    }
}

static bool is_blank(const struct csv_reader *reader, char character)
{
    return (character == ' ' || character == '\t') && character != reader->delimiter;
}

/* A `#` after a blank, in or after the last column. In a name, as in "ship #2", a blank must follow it too. */
static bool at_comment(const struct csv_reader *reader)
{
    const char *at = reader->at;

    return *at == '#' && at > reader->line_start && isblank((unsigned char)at[-1]) &&
           (reader->ends_in_number || is_blank(reader, at[1])) && reader->column >= reader->last_column;
}

static bool at_cell_end(const struct csv_reader *reader)
{
    return *reader->at == reader->delimiter || strchr("\n", *reader->at) || at_comment(reader);
}

static void read_quoted(struct csv_reader *reader, struct text *text)
{
    for (advance(reader); *reader->at; advance(reader)) {
        if (*reader->at == '"' && *++reader->at != '"')
            return;
        text_append(text, reader->at, 1);
    }
    reader->open_quote = true;
}

static struct csv_cell read_cell(struct csv_reader *reader)
{
    while (is_blank(reader, *reader->at))
        advance(reader);

    const struct location where = {reader->source, reader->line, (int)(reader->at - reader->line_start) + 1};
    struct text quoted = {.arena = reader->arena};
    if (*reader->at == '"')
        read_quoted(reader, &quoted);

    const char *start = reader->at, *end = start;
    for (; !at_cell_end(reader); advance(reader))
        if (!is_blank(reader, *reader->at))
            end = reader->at + 1;
    if (at_comment(reader))
        reader->at += strcspn(reader->at, "\n");
    if (quoted.length == 0)
        return (struct csv_cell){start < end ? arena_copy_text(reader->arena, start, (size_t)(end - start)) : "",
                                 where};
    text_append(&quoted, start, (size_t)(end - start));
    return (struct csv_cell){text_string(&quoted), where};
}

bool csv_next_row(struct csv_reader *reader)
{
    reader->cell_count = 0;
    reader->open_quote = false;
    for (reader->column = 0; *reader->at;) {
        const struct csv_cell cell = read_cell(reader);

        if (reader->cell_count <= CSV_MOST_CELLS)
            reader->cells[reader->column] = cell;
        if (*cell.text || reader->open_quote)
            reader->cell_count = reader->column + 1;
        reader->column += reader->column < CSV_MOST_CELLS;

        const bool row_ends = *reader->at != reader->delimiter;
        if (*reader->at)
            advance(reader);
        if (row_ends && reader->cell_count > 0)
            break;
        if (row_ends)
            reader->column = 0;
    }
    return reader->cell_count > 0;
}

static bool is_formula(const char *cell)
{
    const char *start = cell + strspn(cell, " \t\r\n");

    if (!*start || !strchr("=+-@", *start))
        return false;
    char *end;
    strtod(start, &end);
    return *end != '\0' || !strpbrk(start, "0123456789");
}

void csv_append_cell(struct text *text, const char *cell)
{
    if (is_formula(cell))
        cell = arena_printf(text->arena, "'%s", cell);
    if (!strpbrk(cell, ",\"\r\n") && !starts_with(cell, " ") && !ends_with(cell, " ")) {
        text_puts(text, cell);
        return;
    }
    text_puts(text, "\"");
    for (; *cell; cell++) {
        if (*cell == '"')
            text_puts(text, "\"");
        text_append(text, cell, 1);
    }
    text_puts(text, "\"");
}
