#include "compiler/names.h"

#include "support/files.h"
#include "support/integers.h"
#include "support/text.h"

#include <ctype.h>
#include <string.h>

enum { MOST_FILE_BYTES = 1 << 24, MOST_LINES = 1 << 20 };

bool is_classification(const struct manifest_output *output)
{
    return output->is_result && !output->head && output->tensor.shape.rows == 1 && output->tensor.shape.cols == 1;
}

static int class_count(const struct manifest *manifest)
{
    int count = 0;

    for (const struct manifest_output *output = manifest->outputs; output < manifest->outputs + manifest->output_count;
         output++)
        if (output->head || is_classification(output))
            count = max_int(count, output->head ? output->head->classes : output->tensor.shape.channels);
    return count;
}

/* A comment is a `#` and a blank, at the start of a line or after a blank: `C#`, `#` and `ship #2` are names. */
static size_t length_before_comment(const char *line, size_t length)
{
    for (size_t i = 0; i + 2 < length; i++)
        if (line[i] == '#' && isblank((unsigned char)line[i + 1]) && (i == 0 || isblank((unsigned char)line[i - 1])))
            return i;
    return length;
}

static const char *without_outer_blanks(struct arena *arena, const char *text, size_t length)
{
    const size_t indent = strspn(text, " \t");

    while (length > indent && isblank((unsigned char)text[length - 1]))
        length--;
    return arena_copy_text(arena, text + indent, length - indent);
}

/* A line that is all comment names no class; an empty one is a class without a name. */
static bool read_lines(const struct session *session, const struct source *source, struct class_names *names)
{
    struct location where = {source, 1};

    for (const char *line = source->text; *line; where.line++) {
        const size_t length = strcspn(line, "\n"), kept = length_before_comment(line, length);
        const char *name = without_outer_blanks(session->arena, line, kept);

        if (where.line > MOST_LINES)
            return DIAG_FAIL(session->diag, where, "a file of names has at most %d lines", MOST_LINES);
        if (!is_utf8(name)) {
            diag_error(session->diag, where, "this name is not UTF-8");
            diag_hint(session->diag, "save the file as UTF-8");
            return false;
        }
        if (*name || kept == length)
            *ARENA_APPEND(session->arena, names->names, names->count) = as_printable(session->arena, name);
        line += length + (line[length] == '\n');
    }
    return true;
}

/* Empty lines go if they are at the end, or if the others are just as many as the classes. */
static void drop_empty_lines(struct class_names *names, int classes)
{
    int named = 0;

    for (int i = 0; i < names->count; i++)
        named += *names->names[i] != '\0';
    for (int i = 0, kept = 0; named == classes && i < names->count; i++)
        if (*names->names[i])
            names->names[kept++] = names->names[i];
    if (named == classes)
        names->count = named;
    while (names->count > 0 && !*names->names[names->count - 1])
        names->count--;
}

bool names_read(const struct session *session, const char *cfg, const struct manifest *manifest,
                struct class_names *names)
{
    const char *path = session->options->names_path;
    const int classes = class_count(manifest);

    *names = (struct class_names){0};
    if (!path && has_extension(cfg, ".cfg"))
        path = file_beside(session->arena, cfg, ".names");
    if (!path)
        return true;
    const struct source *source = source_read(session->arena, session->diag, path, MOST_FILE_BYTES);
    if (!source || !read_lines(session, source, names))
        return false;
    drop_empty_lines(names, classes);
    if (classes > 0 && names->count != classes) {
        diag_warning(session->diag, (struct location){.source = source},
                     "the file has %d names, and the network has %d classes", names->count, classes);
        diag_hint(session->diag, "the first line names class 0; --names chooses another file");
    }
    return true;
}

const char *names_lookup(struct arena *arena, const struct class_names *names, int index)
{
    return index >= 0 && index < names->count && names->names[index][0] ? names->names[index]
                                                                        : arena_printf(arena, "class %d", index);
}
