#include "frontend/labels.h"

#include "support/files.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { LARGEST_FILE = 1 << 20, FIELDS = 5, MOST_CLASSES = 1 << 24 };

#define BLANKS " \t"

const char *labels_beside(struct arena *arena, const char *image_path)
{
    return file_beside(arena, image_path, ".txt");
}

static bool read_label(const char *line, struct rt_detection *label)
{
    const float largest_fraction = 2; /* a box may reach past the image, but one in pixels is a mistake */
    float numbers[FIELDS];

    for (int i = 0; i < FIELDS; i++) {
        char *end;

        numbers[i] = strtof(line, &end);
        if (end == line || !(numbers[i] >= (i == 1 || i == 2 ? -1 : 0)) ||
            numbers[i] > (i == 0 ? MOST_CLASSES : largest_fraction))
            return false;
        line = end;
    }
    *label = (struct rt_detection){(int)numbers[0], 1, numbers[1], numbers[2], numbers[3], numbers[4]};
    return numbers[0] == floorf(numbers[0]) && !line[strspn(line, BLANKS)];
}

bool labels_read(struct arena *arena, struct diag *diag, const char *path, const struct rt_detection **labels,
                 int *count)
{
    struct location where = {source_read(arena, diag, path, LARGEST_FILE), .line = 1, .column = 1};
    struct rt_detection *items = NULL;

    if (!where.source)
        return false;
    *count = 0;
    for (const char *at = where.source->text; *at; where.line++) {
        const char *line = arena_copy_text(arena, at, strcspn(at, "#\n"));

        if (line[strspn(line, BLANKS)] && !read_label(line, ARENA_APPEND(arena, items, *count))) {
            diag_error(diag, where,
                       "a label is a class, then a centre and a size as fractions of the image: 16 0.5 0.5 0.2 0.3");
            diag_hint_decimal_comma(diag, line);
            return false;
        }
        at += strcspn(at, "\n");
        at += *at == '\n';
    }
    *labels = items;
    return true;
}
