#include "support/files.h"

#include "support/integers.h"
#include "support/text.h"

#include <errno.h>
#include <ftw.h>
#include <glob.h>
#include <limits.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { OPEN_FOLDERS = 16 };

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

const struct source *source_read(struct arena *arena, struct diag *diag, const char *path, size_t limit)
{
    static const char byte_order_mark[] = "\xEF\xBB\xBF";
    struct source *source = ARENA_NEW(arena, struct source, 1);

    source->path = path;
    source->text = file_read(arena, diag, path, limit, &source->length);
    if (!source->text)
        return NULL;
    if (strlen(source->text) != source->length) {
        diag_error(diag, (struct location){.source = source}, "this is a binary or UTF-16 file, where text is needed");
        diag_hint(diag, "check the order of the arguments, or save the file as UTF-8");
        return NULL;
    }
    if (starts_with(source->text, byte_order_mark)) {
        source->text += strlen(byte_order_mark);
        source->length -= strlen(byte_order_mark);
    }
    return source;
}

bool file_write(struct diag *diag, const char *path, const void *data, size_t size)
{
    FILE *file = fopen(path, "wb");
    bool written = file && fwrite(data, 1, size, file) == size;

    if (file)
        written &= fclose(file) == 0;
    return written || DIAG_FAIL(diag, NOWHERE, "cannot write %s: %s", path, strerror(errno));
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
    char *prefix = arena_printf(&arena, "%s/", path);
    int error = *path ? 0 : ENOENT;

    for (char *slash = strchr(prefix + 1, '/'); slash && error == 0; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        if (mkdir(prefix, 0777) != 0 && errno != EEXIST)
            error = errno;
        *slash = '/';
    }
    if (error == 0 && access(prefix, F_OK) != 0)
        error = errno;
    arena_free(&arena);
    return error == 0 || DIAG_FAIL(diag, NOWHERE, "cannot create the folder %s: %s", path, strerror(error));
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *position)
{
    (void)status, (void)kind, (void)position;
    remove(path);
    return 0;
}

void folder_remove(const char *path)
{
    nftw(path, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
}

/* All temporary folders of a process lie in one, so that one removal cleans up however the process ends. */
static struct {
    char path[PATH_MAX];
    pid_t owner;
    int folders;
} temporary;

static void remove_temporary(void)
{
    if (temporary.owner == getpid())
        folder_remove(temporary.path);
}

static void interrupted(int signal_number)
{
    remove_temporary();
    raise(signal_number);
}

static bool create_temporary_root(struct diag *diag)
{
    static const int signals[] = {SIGINT, SIGTERM, SIGHUP, SIGPIPE};
    const struct sigaction action = {.sa_handler = interrupted, .sa_flags = (int)SA_RESETHAND};
    const char *parent = getenv("TMPDIR");

    parent = parent && *parent ? parent : "/tmp";
    snprintf(temporary.path, sizeof temporary.path, "%s/tilec-XXXXXX", parent);
    if (!mkdtemp(temporary.path))
        return DIAG_FAIL(diag, NOWHERE, "cannot create a temporary folder in %s: %s", parent, strerror(errno));
    temporary.owner = getpid();
    atexit(remove_temporary);
    for (size_t i = 0; i < COUNT_OF(signals); i++)
        sigaction(signals[i], &action, NULL);
    return true;
}

const char *folder_create_temporary(struct arena *arena, struct diag *diag)
{
    if (temporary.owner != getpid() && !create_temporary_root(diag))
        return NULL;
    const char *path = arena_printf(arena, "%s/%d", temporary.path, temporary.folders++);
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
