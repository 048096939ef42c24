#include "codegen/bang/project.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { OLDEST_ARCH = 300 };

bool bang_check_chip(struct diag *diag, const struct chip *chip)
{
    const char *arch = chip_word(chip, "arch"), *digits = strchr(arch, '_');
    const int *roles = chip->roles;

    if (!digits || digits[1 + strspn(digits + 1, "0123456789")] || strtol(digits + 1, NULL, 10) < OLDEST_ARCH) {
        diag_error(diag, NOWHERE, "%s: units.arch must be an architecture of cncc from 3xx on, not %s", chip->name,
                   arch);
        diag_hint(diag, "for example tp_322, mtp_372 or mtp_592; the matrix unit of earlier ones has no floats");
        return false;
    }
    if (roles[ROLE_FILTERS] == NO_MEMORY || roles[ROLE_FILTERS] == roles[ROLE_TILES])
        return DIAG_FAIL(diag, NOWHERE, "%s: an MLU needs a memory of its own for the role `filters`", chip->name);
    if (roles[ROLE_SHARED] != NO_MEMORY)
        return DIAG_FAIL(diag, NOWHERE, "%s: no memory of an MLU can have the role `shared`", chip->name);
    return roles[ROLE_STAGING] == NO_MEMORY || chip->cluster_cores <= UNION_CORES ||
           DIAG_FAIL(diag, NOWHERE, "%s: cluster_cores must be at most %d on an MLU with a staging memory", chip->name,
                     UNION_CORES);
}

void bang_add_common_files(struct project *project, const struct chip *chip)
{
    static const char *const files[] = {"runtime/bang/mlu_api.h",
                                        "runtime/bang/mlu_lanes.h",
                                        "runtime/bang/mlu_lanes.c",
                                        "runtime/bang/kernel_copy.h",
                                        "runtime/maths.h",
                                        "runtime/tile.h",
                                        NULL};
    const struct substitution words[] = {{"ARCH", chip_word(chip, "arch")}, {"PREFIX", project->prefix}, {NULL}};

    project_add_runtime(project, files);
    project_add_template(project, "Makefile", "runtime/bang/project/Makefile.in", words);
}

const char *bang_number(struct arena *arena, int64_t number)
{
    return arena_printf(arena, "%" PRId64, number);
}
