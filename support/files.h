/* Files and folders. Failures are reported through `diag` with the path and the system's reason. */
#ifndef SUPPORT_FILES_H
#define SUPPORT_FILES_H

#include "support/diag.h"

/* A whole file, followed by a zero byte. Refuses one of more than `limit` bytes. */
char *file_read(struct arena *arena, struct diag *diag, const char *path, size_t limit, size_t *size);
/* A whole text file, from any system, as a `struct source`. Refuses one that holds zero bytes, as UTF-16 does. */
const struct source *source_read(struct arena *arena, struct diag *diag, const char *path, size_t limit);
/* Logs a file or a folder that the results depend on. The two above do that themselves. */
void note_read(struct diag *diag, const char *path);
/* If it fails or is interrupted, an earlier file of that name stays as it was. */
bool file_write(struct diag *diag, const char *path, const void *data, size_t size);
bool file_exists(const char *path);
/* Not a folder, a pipe or a device. */
bool is_regular_file(const char *path);
bool is_folder(const char *path);
/* Whether both exist and are one, under whatever names. */
bool is_same_file(const char *first, const char *second);

/* Creates `path` and any missing parents. */
bool folder_create(struct diag *diag, const char *path);
/* A new private folder under TMPDIR, which is removed when tilec exits or is interrupted. */
const char *folder_create_temporary(struct arena *arena, struct diag *diag);
/* The paths under `folder` that match the glob(7) `pattern`, sorted. */
const char **folder_list(struct arena *arena, const char *folder, const char *pattern, size_t *count);

const char *path_join(struct arena *arena, const char *folder, const char *name);
/* `path`, spelt so that no program takes it for an option or a file of options. */
const char *path_for_tool(struct arena *arena, const char *path);
/* The folder that holds it; "." for a bare name. */
const char *path_folder(struct arena *arena, const char *path);
/* In any case. `extension` starts with its dot. */
bool has_extension(const char *path, const char *extension);
/* The file that differs from `path` only in having this extension, in lower or upper case; NULL if there is none. */
const char *file_beside(struct arena *arena, const char *path, const char *extension);
/* The last component, and that without its extension. */
const char *path_name(const char *path);
const char *path_stem(struct arena *arena, const char *path);

#endif
