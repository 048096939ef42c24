#include "support/files.h"

#include "support/cleanup.h"
#include "support/moves.h"
#include "support/text.h"

#include <errno.h>
#include <glob.h>
#include <libgen.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

static char *read_stream(struct arena *arena, FILE *file, size_t limit, size_t *size)
{
    struct text text = {.arena = arena};
    struct stat status;
    char chunk[1 << 16];
    size_t count;

    *size = fstat(fileno(file), &status) == 0 ? (size_t)status.st_size : 0;
    if (*size > limit)
        return NULL;
    text.capacity = *size + 1;
    text.data = arena_alloc(arena, text.capacity, 1);
    while (text.length <= limit && (count = fread(chunk, 1, sizeof chunk, file)) > 0)
        text_append(&text, chunk, count);
    *size = text.length;
    return text.length <= limit && !ferror(file) ? text.data : NULL;
}

void note_read(struct diag *diag, const char *path)
{
    struct file_log *log = diag->files_read;

    if (log && (log->count == 0 || strcmp(log->paths[log->count - 1], path) != 0))
        *ARENA_APPEND(log->arena, log->paths, log->count) = arena_printf(log->arena, "%s", path);
}

char *file_read(struct arena *arena, struct diag *diag, const char *path, size_t limit, size_t *size)
{
    FILE *file = fopen(path, "rb");

    *size = 0;
    char *data = file ? read_stream(arena, file, limit, size) : NULL;
    if (*size > limit)
        diag_error(diag, NOWHERE, "%s is larger than %s, the limit for this kind of file", path,
                   as_size(arena, (int64_t)limit));
    else if (!data)
        diag_error(diag, NOWHERE, "cannot read %s: %s", path, strerror(errno));
    if (file)
        fclose(file);
    if (data)
        note_read(diag, path);
    return data;
}

/* LF, CR LF, CR, and the CR CR LF of a file that was converted twice. Returns the new length. */
static size_t unify_line_ends(char *text)
{
    char *end = text;

    for (const char *at = text; *at; at++) {
        if (*at == '\r')
            at += at[1] == '\n' ? 1 : at[1] == '\r' && at[2] == '\n' ? 2 : 0;
        *end++ = (char)(*at == '\r' ? '\n' : *at);
    }
    *end = '\0';
    return (size_t)(end - text);
}

const struct source *source_read(struct arena *arena, struct diag *diag, const char *path, size_t limit)
{
    static const char byte_order_mark[] = "\xEF\xBB\xBF";
    struct source *source = ARENA_NEW(arena, struct source, 1);
    char *text = file_read(arena, diag, path, limit, &source->length);

    source->path = path;
    if (!text)
        return NULL;
    if (strlen(text) != source->length) {
        diag_error(diag, (struct location){.source = source}, "this is a binary or UTF-16 file, where text is needed");
        diag_hint(diag, "check the order of the arguments, or save the file as UTF-8");
        return NULL;
    }
    text += starts_with(text, byte_order_mark) ? strlen(byte_order_mark) : 0;
    source->length = unify_line_ends(text);
    source->text = text;
    return source;
}

static bool write_stream(FILE *file, const void *data, size_t size)
{
    const bool written = file && fwrite(data, 1, size, file) == size;

    return file && fclose(file) == 0 && written;
}

/* Writes beside the file and then takes its place. Returns 0, or the reason why not. */
static int replace_file(const char *path, const void *data, size_t size)
{
    struct arena arena = {0};
    const char *draft =
        arena_printf(&arena, "%s/.%.100s.tilec-%d", path_folder(&arena, path), path_name(path), (int)getpid());
    struct stat old;
    const bool exists = stat(path, &old) == 0;

    interrupts_hold();
    remove(draft);
    const bool written = (!exists || access(path, W_OK) == 0) && write_stream(fopen(draft, "wbx"), data, size);

    if (written && exists)
        chmod(draft, old.st_mode); /* some file systems have no modes */
    const int error = written && rename(draft, path) == 0 ? 0 : errno;

    remove(draft);
    interrupts_release();
    arena_free(&arena);
    return error;
}

bool file_write(struct diag *diag, const char *path, const void *data, size_t size)
{
    const bool is_stream = file_exists(path) && (!is_regular_file(path) || is_same_file(path, "/dev/stdout"));
    char behind_links[PATH_MAX];
    int error;

    if (is_stream)
        error = write_stream(fopen(path, "ab"), data, size) ? 0 : errno;
    else
        error = replace_file(realpath(path, behind_links) ? behind_links : path, data, size);
    return error == 0 || DIAG_FAIL(diag, NOWHERE, "cannot write %s: %s", path, strerror(error));
}

bool file_exists(const char *path)
{
    return access(path, F_OK) == 0;
}

bool is_regular_file(const char *path)
{
    struct stat status;

    return stat(path, &status) == 0 && S_ISREG(status.st_mode);
}

bool is_folder(const char *path)
{
    struct stat status;

    return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

bool is_same_file(const char *first, const char *second)
{
    struct stat a, b;

    return stat(first, &a) == 0 && stat(second, &b) == 0 && a.st_dev == b.st_dev && a.st_ino == b.st_ino;
}

bool folder_create(struct diag *diag, const char *path)
{
    struct arena arena = {0};
    const int error = moves_create_folder(&(struct moves){.arena = &arena}, path) ? 0 : errno;

    arena_free(&arena);
    return error == 0 || DIAG_FAIL(diag, NOWHERE, "cannot create the folder %s: %s", path, strerror(error));
}

const char *folder_create_temporary(struct arena *arena, struct diag *diag)
{
    /* Those of a process all lie in one, whose path lasts as long. */
    static struct arena lasting;
    static const char *root;
    static pid_t owner;
    static int count;
    const char *parent = getenv("TMPDIR");

    if (!root || owner != getpid()) {
        parent = parent && *parent ? parent : "/tmp";
        root = private_folder_create(&lasting, path_for_tool(arena, parent), "tilec-");
        owner = getpid();
    }
    if (!root) {
        diag_error(diag, NOWHERE, "cannot create a temporary folder in %s, which TMPDIR chooses: %s", parent,
                   strerror(errno));
        return NULL;
    }
    const char *path = arena_printf(arena, "%s/%d", root, count++);
    return folder_create(diag, path) ? path : NULL;
}

const char **folder_list(struct arena *arena, const char *folder, const char *pattern, size_t *count)
{
    struct text escaped = {.arena = arena};
    glob_t matches = {0};

    for (const char *at = folder; *at; at++)
        text_printf(&escaped, strchr("*?[\\", *at) ? "\\%c" : "%c", *at);
    *count = glob(path_join(arena, text_string(&escaped), pattern), 0, NULL, &matches) == 0 ? matches.gl_pathc : 0;
    const char **paths = ARENA_NEW(arena, const char *, *count);
    for (size_t i = 0; i < *count; i++)
        paths[i] = arena_printf(arena, "%s", matches.gl_pathv[i]);
    globfree(&matches);
    return paths;
}

const char *path_join(struct arena *arena, const char *folder, const char *name)
{
    return arena_printf(arena, "%s%s%s", folder, ends_with(folder, "/") ? "" : "/", name);
}

const char *path_for_tool(struct arena *arena, const char *path)
{
    return path[0] == '/' ? path : path_join(arena, ".", path);
}

const char *path_folder(struct arena *arena, const char *path)
{
    return dirname(arena_printf(arena, "%s", path));
}

bool has_extension(const char *path, const char *extension)
{
    const char *dot = strrchr(path, '.');

    return dot && strcasecmp(dot, extension) == 0;
}

const char *file_beside(struct arena *arena, const char *path, const char *extension)
{
    for (int upper = 0; upper < 2; upper++) {
        const char *beside = arena_printf(arena, "%.*s%s%s", (int)(path_name(path) - path), path,
                                          path_stem(arena, path), upper ? as_upper_case(arena, extension) : extension);

        if (is_regular_file(beside))
            return beside;
    }
    return NULL;
}

const char *path_name(const char *path)
{
    const char *slash = strrchr(path, '/');

    return slash ? slash + 1 : path;
}

const char *path_stem(struct arena *arena, const char *path)
{
    const char *name = path_name(path), *dot = strrchr(name, '.');

    return arena_copy_text(arena, name, dot && dot != name ? (size_t)(dot - name) : strlen(name));
}
