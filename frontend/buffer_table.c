#include "frontend/buffer_table.h"

#include "frontend/csv.h"
#include "support/files.h"
#include "support/integers.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_FILE_BYTES = 64 << 20, MOST_ROWS = 1000000, MOST_TITLE_ROWS = 50, NO_COLUMN = -1 };
#define MOST_BYTES ((int64_t)1 << 40)

enum column { COLUMN_LOWER, COLUMN_UPPER, COLUMN_SIZE, COLUMN_ID, COLUMN_OFFSET, COLUMN_ALIGNMENT, COLUMN_COUNT };

static const struct {
    const char *name;
    bool required;
    const char *instead; /* for a constraint that the allocator would not keep */
} columns[COLUMN_COUNT] = {
    [COLUMN_LOWER] = {"lower", true},
    [COLUMN_UPPER] = {"upper", true},
    [COLUMN_SIZE] = {"size", true},
    [COLUMN_ID] = {"id"},
    [COLUMN_OFFSET] = {"offset", false, "every offset is chosen afresh: remove or rename the column"},
    [COLUMN_ALIGNMENT] = {"alignment", false,
                          "offsets are sums of sizes: round the sizes up to the alignment, and remove the column"},
};

struct table_reader {
    struct csv_reader csv;
    struct diag *diag;
    int positions[COLUMN_COUNT];
};

static int find_cell(const struct csv_reader *csv, const char *name, int from)
{
    for (int i = from; i < csv->cell_count; i++)
        if (strcasecmp(csv->cells[i].text, name) == 0)
            return i;
    return NO_COLUMN;
}

static int count_required(const struct csv_reader *csv)
{
    int count = 0;

    for (int column = 0; column < COLUMN_COUNT; column++)
        count += columns[column].required && find_cell(csv, columns[column].name, 0) != NO_COLUMN;
    return count;
}

/* The header is the first row that names the most of the required columns, and it decides the delimiter. */
static bool find_header(struct arena *arena, const struct source *source, struct csv_reader *header)
{
    int most = 0;

    for (const char *delimiter = ",;\t|"; *delimiter; delimiter++) {
        struct csv_reader csv = csv_start(arena, source, *delimiter);

        for (int row = 0; row <= MOST_TITLE_ROWS && csv_next_row(&csv); row++) {
            if (count_required(&csv) > most) {
                most = count_required(&csv);
                *header = csv;
            }
        }
    }
    return most > 0;
}

static bool hint_format(struct diag *diag)
{
    diag_hint(diag, "the table starts with `id,lower,upper,size`; a buffer is alive from `lower` until just before "
                    "`upper`");
    return false;
}

static bool check_quotes(const struct table_reader *reader)
{
    const struct csv_reader *csv = &reader->csv;

    return !csv->open_quote ||
           DIAG_FAIL(reader->diag, csv->cells[csv->cell_count - 1].where, "this quote never closes");
}

static bool locate_column(struct table_reader *reader, enum column column)
{
    const struct csv_reader *csv = &reader->csv;
    const char *name = columns[column].name;
    const int position = find_cell(csv, name, 0), again = find_cell(csv, name, position + 1);

    reader->positions[column] = position;
    if (again != NO_COLUMN)
        return DIAG_FAIL(reader->diag, csv->cells[again].where, "two columns are named `%s`", name);
    if (position == NO_COLUMN && columns[column].required) {
        diag_error(reader->diag, csv->cells[0].where, "the header has no column `%s`", name);
        return hint_format(reader->diag);
    }
    if (position != NO_COLUMN && columns[column].instead) {
        diag_error(reader->diag, csv->cells[position].where, "the allocator cannot keep to a given %s", name);
        diag_hint(reader->diag, "%s", columns[column].instead);
        return false;
    }
    return true;
}

static const char **copy_cells(const struct csv_reader *csv, int count)
{
    const char **cells = ARENA_NEW(csv->arena, const char *, (size_t)count);

    for (int i = 0; i < count; i++)
        cells[i] = i < csv->cell_count ? csv->cells[i].text : "";
    return cells;
}

static bool read_header(struct table_reader *reader, struct buffer_table *table)
{
    const struct csv_reader *csv = &reader->csv;

    if (!check_quotes(reader))
        return false;
    if (csv->cell_count > CSV_MOST_CELLS)
        return DIAG_FAIL(reader->diag, csv->cells[0].where, "a table may have at most %d columns", CSV_MOST_CELLS);
    for (enum column column = 0; column < COLUMN_COUNT; column++)
        if (!locate_column(reader, column))
            return false;
    reader->csv.last_column = csv->cell_count - 1;
    for (enum column column = 0; column < COLUMN_COUNT; column++)
        reader->csv.ends_in_number |= columns[column].required && reader->positions[column] == csv->last_column;
    table->column_count = csv->cell_count;
    table->columns = copy_cells(csv, csv->cell_count);
    table->id_column = reader->positions[COLUMN_ID];
    return true;
}

/* "4.0" and "4,00" are how a whole number looks in a column of reals. "4.000" might be four thousand. */
static bool is_empty_fraction(const char *text)
{
    if (*text != '.' && *text != ',')
        return false;
    const size_t zeros = strspn(text + 1, "0");
    return text[1 + zeros] == '\0' && zeros != 3;
}

/* 1e+2 and 1.5e3 mean what they say, and so does 2.56e+02. 1.05E+06 is how a spreadsheet rounds 1048576. */
static bool parse_scientific(const char *text, int64_t *number)
{
    const size_t mantissa = strspn(text, "+-.0123456789");
    const char *point = memchr(text, '.', mantissa);
    const ptrdiff_t decimals = point ? text + mantissa - point - 1 : 0;
    char *end;
    const double real = strtod(text, &end);

    if (tolower((unsigned char)text[mantissa]) != 'e' || *end || !(fabs(real) < 0x1p53))
        return false;
    *number = (int64_t)real;
    return (double)*number == real && (decimals < 2 || decimals >= strtol(text + mantissa + 1, NULL, 10));
}

static bool parse_whole(const char *text, int64_t *number)
{
    char *end;

    errno = 0;
    *number = strtoimax(text, &end, strncasecmp(text, "0x", 2) == 0 ? 16 : 10);
    if (end == text || errno != 0)
        return false;
    while (isspace((unsigned char)*end))
        end++;
    return *end == '\0' || is_empty_fraction(end) || parse_scientific(text, number);
}

static bool read_number(const struct table_reader *reader, enum column column, int64_t *number)
{
    const struct csv_reader *csv = &reader->csv;
    const int position = reader->positions[column];
    const char *name = columns[column].name;

    if (position >= csv->cell_count || !*csv->cells[position].text)
        return DIAG_FAIL(reader->diag, csv->cells[0].where, "this row has no `%s`", name);

    const struct csv_cell *cell = &csv->cells[position];
    if (!parse_whole(cell->text, number) && !(column == COLUMN_SIZE && parse_size(cell->text, number))) {
        diag_error(reader->diag, cell->where, "`%s` must be a whole number, not `%.40s`", name, cell->text);
        if (!diag_hint_decimal_comma(reader->diag, cell->text))
            diag_hint(reader->diag, "write it with all its digits, and no separators between thousands%s",
                      column == COLUMN_SIZE ? "; a size may end in K, M or G" : "");
        return false;
    }
    return column != COLUMN_SIZE || (*number >= 0 && *number <= MOST_BYTES) ||
           DIAG_FAIL(reader->diag, cell->where, "`size` must be from 0 to 2^40, not %" PRId64, *number);
}

static bool read_row(const struct table_reader *reader, struct buffer_table *table)
{
    const struct csv_reader *csv = &reader->csv;
    struct buffer_row row = {.cells = copy_cells(csv, table->column_count), .line = csv->cells[0].where.line};

    if (table->row_count == MOST_ROWS)
        return DIAG_FAIL(reader->diag, csv->cells[0].where, "a table may have at most %d buffers", MOST_ROWS);
    if (csv->cell_count > table->column_count) {
        diag_error(reader->diag, csv->cells[table->column_count].where,
                   "this row has more cells than the header, which has %d", table->column_count);
        if (csv->delimiter == ',')
            diag_hint(reader->diag,
                      "a decimal comma, a comma between thousands, or one in an id without quotes starts another cell");
        return false;
    }
    if (!read_number(reader, COLUMN_LOWER, &row.lower) || !read_number(reader, COLUMN_UPPER, &row.upper) ||
        !read_number(reader, COLUMN_SIZE, &row.size))
        return false;
    if (row.upper <= row.lower) {
        diag_error(reader->diag, csv->cells[reader->positions[COLUMN_UPPER]].where,
                   "`upper` must be greater than `lower`, which is %" PRId64, row.lower);
        diag_hint(reader->diag, "`upper` is the first instant at which the buffer is dead, not the last of its life");
        return false;
    }
    *ARENA_APPEND(csv->arena, table->rows, table->row_count) = row;
    return true;
}

/* An id may start with `#` too, so a row that has a size is no comment. */
static bool is_comment(const struct table_reader *reader)
{
    const struct csv_reader *csv = &reader->csv;

    return csv->cells[0].text[0] == '#' && csv->cell_count <= max_int(1, reader->positions[COLUMN_SIZE]);
}

/* A spreadsheet's row of totals reads as one more buffer. */
static void warn_of_totals(struct diag *diag, const struct buffer_table *table)
{
    uint64_t uppers = 0;
    int64_t sizes = 0;

    if (table->row_count < 3)
        return;
    const struct buffer_row *last = &table->rows[table->row_count - 1];
    for (const struct buffer_row *row = table->rows; row < last; row++) {
        uppers += (uint64_t)row->upper;
        sizes += row->size;
    }
    if (last->size == sizes && (uint64_t)last->upper == uppers)
        diag_warning(diag, (struct location){table->source, last->line},
                     "this row holds the totals of those above, but is placed as a buffer; remove it if it is none");
}

bool buffer_table_read(struct arena *arena, struct diag *diag, const char *path, struct buffer_table *table)
{
    struct table_reader reader = {.diag = diag};

    *table = (struct buffer_table){.source = source_read(arena, diag, path, MOST_FILE_BYTES)};
    if (!table->source)
        return false;
    if (!find_header(arena, table->source, &reader.csv)) {
        diag_error(diag, (struct location){.source = table->source}, "no row names the columns of a table of buffers");
        return hint_format(diag);
    }
    if (!read_header(&reader, table))
        return false;
    while (csv_next_row(&reader.csv))
        if (!check_quotes(&reader) || (!is_comment(&reader) && !read_row(&reader, table)))
            return false;
    warn_of_totals(diag, table);
    return true;
}
