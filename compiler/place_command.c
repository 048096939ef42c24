/* tilec place: the allocator alone, from a table of buffers to the same table with offsets. */
#include "compiler/commands.h"
#include "compiler/printing.h"
#include "compiler/session.h"
#include "frontend/buffer_table.h"
#include "frontend/csv.h"
#include "passes/allocate.h"

#include <inttypes.h>

struct placement {
    struct buffer_table table;
    struct allocation *buffers; /* one for each row */
    int64_t bound, height;
};

static void print_table(struct arena *arena, const struct placement *placement)
{
    const struct buffer_table *table = &placement->table;
    struct text text = {.arena = arena};

    for (size_t line = 0; line <= table->row_count; line++) {
        for (int column = 0; column < table->column_count; column++) {
            csv_append_cell(&text, line == 0 ? table->columns[column] : table->rows[line - 1].cells[column]);
            text_puts(&text, ",");
        }
        if (line == 0)
            text_puts(&text, "offset\n");
        else
            text_printf(&text, "%" PRId64 "\n", placement->buffers[line - 1].offset);
    }
    fputs(text_string(&text), stdout);
}

static bool print_as_json(const struct session *session, const struct placement *placement)
{
    const struct buffer_table *table = &placement->table;
    json_t *list = json_array();

    for (size_t i = 0; i < table->row_count; i++) {
        const struct buffer_row *row = &table->rows[i];
        json_t *id = table->id_column < 0 ? json_null() : json_string(row->cells[table->id_column]);

        if (!id) {
            json_decref(list);
            diag_error(session->diag, (struct location){table->source, row->line}, "JSON cannot hold this id");
            diag_hint(session->diag, "save the file as UTF-8");
            return false;
        }
        json_array_append_new(list, json_pack("{so sI sI sI sI}", "id", id, "lower", (json_int_t)row->lower, "upper",
                                              (json_int_t)row->upper, "size", (json_int_t)row->size, "offset",
                                              (json_int_t)placement->buffers[i].offset));
    }
    print_json(json_pack("{sI sI so}", "max_live", (json_int_t)placement->bound, "height",
                         (json_int_t)placement->height, "buffers", list));
    return true;
}

static bool place(const struct session *session, struct placement *placement)
{
    const struct buffer_table *table = &placement->table;
    const struct location where = {.source = table->source};
    const int64_t capacity = session->options->capacity ? session->options->capacity : INT64_MAX;

    placement->buffers = ARENA_NEW(session->arena, struct allocation, table->row_count);
    for (size_t i = 0; i < table->row_count; i++)
        placement->buffers[i] = (struct allocation){table->rows[i].lower, table->rows[i].upper, table->rows[i].size};
    placement->bound = allocation_bound(placement->buffers, table->row_count);
    if (placement->bound > capacity) {
        diag_error(session->diag, where,
                   "%" PRId64 " bytes are alive at once, which is %" PRId64 " more than the capacity of %" PRId64,
                   placement->bound, placement->bound - capacity, capacity);
        diag_hint(session->diag, "without --capacity, tilec prints the lowest placement that it finds");
        return false;
    }
    placement->height = allocate(placement->buffers, table->row_count, capacity,
                                 session->options->capacity ? ALLOCATE_FIT : ALLOCATE_TIGHT);
    if (placement->height <= capacity)
        return true;
    diag_error(session->diag, where,
               "found no placement within %" PRId64 " bytes, although at most %" PRId64 " are alive at once", capacity,
               placement->bound);
    diag_hint(session->diag, "the lowest placement found takes %" PRId64 " bytes", placement->height);
    return false;
}

static bool run_place(const struct session *session)
{
    struct placement placement;

    if (session->options->input_count != 1)
        return usage_error(session, "name one CSV file; see `tilec place --help`");
    if (!buffer_table_read(session->arena, session->diag, session->options->inputs[0], &placement.table) ||
        !place(session, &placement))
        return false;
    if (session->options->json)
        return print_as_json(session, &placement);
    print_table(session->arena, &placement);
    return true;
}

const struct command place_command = {
    .name = "place",
    .usage = "FILE.csv [--capacity BYTES] [--json]",
    .summary = "gives each buffer in a table an offset, so that those alive together never overlap",
    .example = "tilec place examples/buffers.csv --capacity 448K",
    .run = run_place,
};
