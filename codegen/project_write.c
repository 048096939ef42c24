/* Puts a project on disk without losing anything. Its files are first written to a private folder on the same disk;
 * only when all are whole are they moved in. The folder's ledger holds the hash of each file as tilec left it. */
#include "codegen/project.h"

#include "support/cleanup.h"
#include "support/files.h"
#include "support/hash.h"
#include "support/moves.h"
#include "support/process.h"
#include "support/text.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char ledger_name[] = ".tilec-files";
enum { LEDGER_LIMIT = 256 << 20, HASH_DIGITS = 16, DIFF_LINES = 12 };

struct entry {
    const char *name;
    uint64_t hash;
    const char *draft;
};

struct update {
    struct arena *arena;
    struct diag *diag;
    const char *folder, *drafts;
    struct entry *before, *after; /* both sorted by name, once they are complete */
    size_t before_count, after_count;
};

static const char *final_path(const struct update *update, const char *name)
{
    return path_join(update->arena, update->folder, name);
}

/* 0 if there is no such file. */
static uint64_t hash_file(const char *path)
{
    FILE *file = is_regular_file(path) ? fopen(path, "rb") : NULL;
    char chunk[1 << 16];
    uint64_t hash = 0;
    size_t count;

    if (!file)
        return 0;
    do {
        count = fread(chunk, 1, sizeof chunk, file);
        hash = hash_bytes(hash, chunk, count);
    } while (count == sizeof chunk);
    fclose(file);
    return hash;
}

static int by_name(const void *first, const void *second)
{
    return strcmp(((const struct entry *)first)->name, ((const struct entry *)second)->name);
}

static const struct entry *find_entry(const struct entry *entries, size_t count, const char *name)
{
    return count > 0 ? bsearch(&(struct entry){.name = name}, entries, count, sizeof *entries, by_name) : NULL;
}

static void read_ledger(struct update *update)
{
    struct diag quiet = {0};
    size_t size;
    char *text = file_read(update->arena, &quiet, final_path(update, ledger_name), LEDGER_LIMIT, &size);

    for (char *line; (line = strsep(&text, "\r\n"));) {
        char *name;
        const uint64_t hash = strtoumax(line, &name, 16);

        /* A name that leads out of the folder was not written by tilec. */
        if (name - line == HASH_DIGITS && *name++ == ' ' && !strstr(name, "../"))
            *ARENA_APPEND(update->arena, update->before, update->before_count) = (struct entry){name, hash};
    }
    if (update->before)
        qsort(update->before, update->before_count, sizeof *update->before, by_name);
}

/* In the project's folder or, so that a failure leaves none, in the nearest one above it that exists. */
static bool create_drafts_folder(struct update *update)
{
    const char *home = update->folder;

    while (!file_exists(home) && strcmp(home, path_folder(update->arena, home)) != 0)
        home = path_folder(update->arena, home);
    update->drafts = private_folder_create(update->arena, home, ".tilec-drafts-");
    return update->drafts || DIAG_FAIL(update->diag, NOWHERE, "cannot write in %s: %s", home, strerror(errno));
}

static bool write_draft(struct update *update, const struct project_file *file)
{
    const char *path = arena_printf(update->arena, "%s/%zu", update->drafts, update->after_count);
    FILE *stream = fopen(path, "wb");
    bool written = stream && (file->write ? file->write(file->context, stream)
                                          : fwrite(file->data, 1, file->size, stream) == file->size);

    if (stream)
        written &= fclose(stream) == 0;
    if (!written)
        return DIAG_FAIL(update->diag, NOWHERE, "cannot write %s: %s", final_path(update, file->name), strerror(errno));
    *ARENA_APPEND(update->arena, update->after, update->after_count) =
        (struct entry){file->name, hash_file(path), path};
    return true;
}

static bool write_drafts(struct update *update, const struct project *project)
{
    struct text ledger = {.arena = update->arena};

    for (size_t i = 0; i < project->file_count; i++) {
        if (!write_draft(update, &project->files[i]))
            return false;
        text_printf(&ledger, "%0*" PRIx64 " %s\n", HASH_DIGITS, update->after[i].hash, update->after[i].name);
    }
    if (!write_draft(update,
                     &(struct project_file){.name = ledger_name, .data = text_string(&ledger), .size = ledger.length}))
        return false;
    qsort(update->after, update->after_count, sizeof *update->after, by_name);
    return true;
}

/* Not even --force removes a folder, which may hold anything. */
static bool no_folder_is_in_the_way(const struct update *update)
{
    for (size_t i = 0; i < update->after_count; i++) {
        const char *path = final_path(update, update->after[i].name);

        if (is_folder(path))
            return DIAG_FAIL(update->diag, NOWHERE,
                             "%s is a folder, and the project has a file of that name; move it away", path);
    }
    return true;
}

static bool may_replace(const struct update *update, const char *name)
{
    const struct entry *before = find_entry(update->before, update->before_count, name);
    const struct entry *after = find_entry(update->after, update->after_count, name);
    const char *path = final_path(update, name);

    if (!is_regular_file(path) || strcmp(name, ledger_name) == 0)
        return true;
    const uint64_t hash = hash_file(path);
    if ((before && before->hash == hash) || (after && after->hash == hash))
        return true;
    return DIAG_FAIL(update->diag, NOWHERE, "%s %s, and would be %s", path,
                     before ? "was edited after tilec wrote it" : "was not written by tilec",
                     after ? "replaced" : "removed");
}

static bool nothing_is_lost(const struct update *update)
{
    bool safe = true;

    for (size_t i = 0; i < update->after_count; i++)
        safe &= may_replace(update, update->after[i].name);
    for (size_t i = 0; i < update->before_count; i++)
        if (!find_entry(update->after, update->after_count, update->before[i].name))
            safe &= may_replace(update, update->before[i].name);
    if (!safe)
        diag_hint(update->diag, "choose another folder, or add --force");
    return safe;
}

/* What is replaced or removed goes among the drafts, so that it can be put back. */
static bool set_aside(const struct update *update, struct moves *moves, const char *path)
{
    return !is_regular_file(path) ||
           moves_rename(moves, path, arena_printf(update->arena, "%s/old-%zu", update->drafts, moves->count));
}

static bool move_in(const struct update *update, struct moves *moves)
{
    for (const struct entry *entry = update->after; entry < update->after + update->after_count; entry++) {
        const char *path = final_path(update, entry->name);

        if (is_regular_file(path) && hash_file(path) == entry->hash)
            continue;
        if (!moves_create_folder(moves, path_folder(update->arena, path)) || !set_aside(update, moves, path) ||
            !moves_rename(moves, entry->draft, path))
            return DIAG_FAIL(update->diag, NOWHERE, "cannot write %s: %s", path, strerror(errno));
    }
    for (size_t i = 0; i < update->before_count; i++) {
        const char *name = update->before[i].name, *path = final_path(update, name);

        if (!find_entry(update->after, update->after_count, name) && !set_aside(update, moves, path))
            return DIAG_FAIL(update->diag, NOWHERE, "cannot remove %s: %s", path, strerror(errno));
    }
    return true;
}

static bool commit(const struct update *update)
{
    struct moves moves = {.arena = update->arena};

    interrupts_hold();
    const bool moved = move_in(update, &moves);

    if (!moved)
        moves_undo(&moves);
    for (size_t i = 0; moved && i < update->before_count; i++) /* the folders that are now empty */
        if (strchr(update->before[i].name, '/'))
            rmdir(path_folder(update->arena, final_path(update, update->before[i].name)));
    interrupts_release();
    return moved;
}

/* The project's folder is on the include path, so the header named after the prefix could hide another. */
static bool has_distinct_headers(const struct project *project, struct diag *diag)
{
    static const char standard[] = " assert c6x complex ctype errno features fenv float inttypes limits locale math "
                                   "pthread sched setjmp signal stdarg stdatomic stdbool stddef stdint stdio stdlib "
                                   "string strings time unistd wchar ";
    const char *own = arena_printf(project->arena, "%s.h", project->prefix);
    int count = 0;

    if (strstr(standard, arena_printf(project->arena, " %s ", project->prefix)))
        return DIAG_FAIL(diag, NOWHERE, "the project's %s would hide the C library's; choose another --prefix", own);
    for (size_t i = 0; i < project->file_count; i++)
        count += strcmp(path_name(project->files[i].name), own) == 0;
    return count <= 1 || DIAG_FAIL(diag, NOWHERE, "the runtime has a %s of its own; choose another --prefix", own);
}

bool project_write(const struct project *project, struct diag *diag, const char *folder, bool force)
{
    struct update update = {.arena = project->arena, .diag = diag, .folder = folder};

    if (!has_distinct_headers(project, diag) || !create_drafts_folder(&update))
        return false;
    read_ledger(&update);
    const bool done = write_drafts(&update, project) && no_folder_is_in_the_way(&update) &&
                      (force || nothing_is_lost(&update)) && commit(&update);
    folder_remove(update.drafts);
    return done;
}

static void show_difference(const struct update *stored, const struct update *fresh, const char *name)
{
    const char *const arguments[] = {"diff",
                                     "-U1",
                                     "--label",
                                     name,
                                     "--label",
                                     "what tilec would write",
                                     "--",
                                     final_path(stored, name),
                                     final_path(fresh, name),
                                     NULL};
    struct process_result diff;

    if (!stored->diag->stream || !process_run(stored->arena, stored->diag, arguments, &diff) ||
        !starts_with(diff.output, "---"))
        return;
    const char *end = diff.output;
    for (int line = 0; line < DIFF_LINES && *end; line++)
        end += strcspn(end, "\n") + 1;
    fprintf(stored->diag->stream, "%.*s%s", (int)(end - diff.output), diff.output, *end ? "...\n" : "");
}

bool project_check(const struct project *project, struct diag *diag, const char *folder)
{
    enum { MOST_DIFFS = 3 };
    struct update stored = {.arena = project->arena, .diag = diag, .folder = folder}, fresh = stored;
    int stale = 0;

    if (!file_exists(folder))
        return DIAG_FAIL(diag, NOWHERE, "there is no project in %s to check", folder);
    fresh.folder = folder_create_temporary(project->arena, diag);
    if (!fresh.folder || !project_write(project, diag, fresh.folder, false))
        return false;
    read_ledger(&stored);
    read_ledger(&fresh);
    for (const struct entry *entry = fresh.before; entry < fresh.before + fresh.before_count; entry++) {
        const char *path = final_path(&stored, entry->name);

        if (hash_file(path) == entry->hash)
            continue;
        diag_error(diag, NOWHERE, "%s is %s", path, file_exists(path) ? "stale" : "missing");
        if (++stale <= MOST_DIFFS)
            show_difference(&stored, &fresh, entry->name);
    }
    for (const struct entry *entry = stored.before; entry < stored.before + stored.before_count; entry++) {
        if (!find_entry(fresh.before, fresh.before_count, entry->name) &&
            file_exists(final_path(&stored, entry->name))) {
            diag_error(diag, NOWHERE, "%s is no longer part of the project", final_path(&stored, entry->name));
            stale++;
        }
    }
    if (stale > 0)
        diag_hint(diag, "run the same command without --check");
    return stale == 0;
}
