/* The back end and the runner that serve networks on each family of chips. */
#ifndef COMPILER_TARGETS_H
#define COMPILER_TARGETS_H

#include "codegen/backend.h"
#include "sim/run.h"

struct target {
    const char *family;
    const struct backend *backend;
    network_runner *run;
    bool has_f16;
    /* How far its integers may be from the reference's, as a share of a tensor's largest magnitude: 0 is bit for bit.
     * One is for a whole network, and the other for a group whose inputs the two share. */
    double integer_tolerances[TYPE_COUNT], group_tolerances[TYPE_COUNT];
    /* Optional: refuses a chip that no project of the family could run on, before anything is planned for it. */
    bool (*check_chip)(struct diag *diag, const struct chip *chip);
    /* Optional: fills in what the chip file leaves to the machine. `runs_here` if the project is to run on it now. */
    bool (*resolve)(struct arena *arena, struct diag *diag, struct chip *chip, bool runs_here);
};

/* NULL if the family has no back end for networks. */
const struct target *target_for(const struct chip *chip);
/* False, with the reason reported, for a chip that its family's `check_chip` refuses. */
bool target_accepts(struct diag *diag, const struct chip *chip);

#endif
