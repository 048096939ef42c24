#include "compiler/targets.h"

#include "codegen/bang/bang.h"
#include "codegen/bang/project.h"
#include "codegen/c66x/backend.h"
#include "codegen/c66x/firmware.h"
#include "codegen/hls/network.h"
#include "codegen/llvm/backend.h"
#include "codegen/llvm/host_chip.h"
#include "sim/bang/run.h"
#include "sim/c66x/network.h"
#include "sim/hls/run_network.h"
#include "sim/host/host.h"

#include <string.h>

static const struct target targets[] = {
    {"bang", &bang_backend, bang_run_network, .has_f16 = true, .check_chip = bang_check_chip,
     .integer_tolerances = {[TYPE_I16] = 2e-3, [TYPE_I8] = 0.1},
     .group_tolerances = {[TYPE_I16] = 2e-3, [TYPE_I8] = 0.05}},
    {"c66x", &c66x_backend, c66x_run_network, .check_chip = c66x_check_chip},
    {"hls", &hls_backend, .run = hls_run_network},
    {"host", &llvm_backend, host_run_network, .resolve = host_chip_resolve},
    {NULL},
};

const struct target *target_for(const struct chip *chip)
{
    for (const struct target *target = targets; target->family; target++)
        if (strcmp(target->family, chip->family) == 0)
            return target;
    return NULL;
}

bool target_accepts(struct diag *diag, const struct chip *chip)
{
    const struct target *target = target_for(chip);

    return !target || !target->check_chip || target->check_chip(diag, chip);
}
