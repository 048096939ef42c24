#include "compiler/report/table.h"

#include "compiler/printing.h"
#include "compiler/report/fields.h"
#include "support/integers.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

struct table_column {
    const char *heading;
    enum alignment alignment;
    int width;
    const char **cells; /* the rows past these are empty */
    int cell_count;
};

static int width_of(const char *text)
{
    int width = 0;

    for (; *text; text++)
        width += (*text & 0xC0) != 0x80;
    return width;
}

void table_add_row(struct table *table)
{
    table->row_count++;
    table->next_column = 0;
}

static struct table_column *find_column(struct table *table, const char *heading, enum alignment alignment)
{
    int at = 0;

    while (at < table->column_count && strcmp(table->columns[at].heading, heading) != 0)
        at++;
    if (at == table->column_count) {
        *ARENA_APPEND(table->arena, table->columns, table->column_count) = (struct table_column){0};
        for (; at > table->next_column; at--)
            table->columns[at] = table->columns[at - 1];
        table->columns[at] = (struct table_column){heading, alignment, width_of(heading)};
    }
    table->next_column = at + 1;
    return &table->columns[at];
}

void table_put(struct table *table, const char *heading, enum alignment alignment, const char *format, ...)
{
    struct table_column *column = find_column(table, as_printable(table->arena, heading), alignment);
    va_list arguments;

    va_start(arguments, format);
    const char *cell = as_printable(table->arena, arena_vprintf(table->arena, format, arguments));
    va_end(arguments);

    while (column->cell_count < table->row_count - 1)
        *ARENA_APPEND(table->arena, column->cells, column->cell_count) = "";
    *ARENA_APPEND(table->arena, column->cells, column->cell_count) = cell;
    column->width = max_int(column->width, width_of(cell));
}

void table_put_last(struct table *table, const char *heading, const char *text)
{
    table->next_column = table->column_count;
    table_put(table, heading, ALIGN_LEFT, "%s", text);
}

/* Row -1 is the headings. */
static const char *cell_at(const struct table_column *column, int row)
{
    return row < 0 ? column->heading : row < column->cell_count ? column->cells[row] : "";
}

void table_print(const struct table *table)
{
    enum { GAP = 2 };

    for (int row = -1; row < table->row_count; row++) {
        int spaces = 0; /* owed, so that no line ends in them */

        for (int i = 0; i < table->column_count; i++) {
            const struct table_column *column = &table->columns[i];
            const char *cell = cell_at(column, row);
            const int padding = column->width - width_of(cell);

            spaces += column->alignment == ALIGN_RIGHT ? padding : 0;
            if (*cell) {
                printf("%*s%s", spaces, "", cell);
                spaces = 0;
            }
            spaces += GAP + (column->alignment == ALIGN_LEFT ? padding : 0);
        }
        putchar('\n');
    }
}

json_t *table_json(const struct table *table)
{
    json_t *columns = json_array(), *rows = json_array();

    for (int i = 0; i < table->column_count; i++)
        json_array_append_new(columns, json_pack("{so sb}", "heading", json_string(table->columns[i].heading), "right",
                                                 table->columns[i].alignment == ALIGN_RIGHT));
    for (int row = 0; row < table->row_count; row++) {
        json_t *cells = json_array();

        for (int i = 0; i < table->column_count; i++)
            json_array_append_new(cells, json_string(cell_at(&table->columns[i], row)));
        json_array_append_new(rows, cells);
    }
    return json_pack("{so so}", "columns", columns, "rows", rows);
}

struct time_scale time_scale_for(double typical_milliseconds)
{
    const bool is_short = typical_milliseconds < 1;
    const double typical = typical_milliseconds * (is_short ? 1e3 : 1);

    return (struct time_scale){is_short ? "US" : "MS", is_short ? 1e3 : 1, typical < 100 ? 3 : typical < 1000 ? 2 : 1};
}

const char *as_scaled_time(struct arena *arena, struct time_scale scale, double milliseconds)
{
    return arena_printf(arena, "%.*f", scale.decimals, milliseconds * scale.per_millisecond);
}

const char *as_time_change(struct arena *arena, struct time_scale scale, double milliseconds)
{
    const char *size = as_scaled_time(arena, scale, fabs(milliseconds));

    return size[strspn(size, "0.")] ? arena_printf(arena, "%c%s", milliseconds < 0 ? '-' : '+', size) : "0";
}

const char *as_percent_change(struct arena *arena, double before, double after)
{
    return before > 0 ? arena_printf(arena, "%+.1f%%", 100 * (after - before) / before) : "";
}

const char *as_amount(struct arena *arena, const json_t *resource, const char *key)
{
    const double amount = number_at(resource, key);

    return json_object_get(resource, "unit") ? arena_printf(arena, "%.0f", amount)
                                             : as_size(arena, (int64_t)fmin(fmax(amount, 0), 0x1p62));
}
