/* Rows of delimited text, as RFC 4180 has them and as spreadsheets and people write them. */
#ifndef FRONTEND_CSV_H
#define FRONTEND_CSV_H

#include "support/diag.h"
#include "support/text.h"

enum { CSV_MOST_CELLS = 64 };

struct csv_cell {
    const char *text; /* without its quotes, or the spaces around them */
    struct location where;
};

/* Start with csv_start. A copy of a reader goes on from the same place. */
struct csv_reader {
    struct arena *arena;
    const struct source *source;
    char delimiter;
    const char *at, *line_start;
    int line, column;
    int last_column; /* from this column on, counting from 0, " #" can start a comment */
    bool ends_in_number;

    /* The row last read, less its trailing empty cells. If it has too many, it ends with the first of the excess. */
    struct csv_cell cells[CSV_MOST_CELLS + 1];
    int cell_count;
    bool open_quote; /* that row's last cell starts a quotation that never ends */
};

struct csv_reader csv_start(struct arena *arena, const struct source *source, char delimiter);
/* Reads the next row that is not empty; false at the end. */
bool csv_next_row(struct csv_reader *reader);

/* Appends `cell`, in quotes if it needs them between commas, and after a `'` if a spreadsheet would take it for a
 * formula. */
void csv_append_cell(struct text *text, const char *cell);

#endif
