/* What every C66x project has, network or game: the drivers of runtime/c66x/ (core.h, cache.h, dma.h, team.h), chip.c,
 * linker.cmd, a Makefile for all the .c files in the project and its runtime/, and BOOT.md. */
#ifndef CODEGEN_C66X_FIRMWARE_H
#define CODEGEN_C66X_FIRMWARE_H

#include "codegen/project.h"
#include "ir/chip.h"
#include "support/text.h"

/* How the `runtime` bytes of the tiles' memory are spent. The spare bytes may be added to a buffer. */
enum { C66X_STACK_BYTES = 8192, C66X_VARIABLE_BYTES = 2048, C66X_SPARE_BYTES = 2048 };

/* cl6x silently shortens a C object of this size or more: TI's known issue SDSCM00043877. */
enum { C66X_OBJECT_LIMIT = 256 << 20 };

/* Refuses a chip that the drivers cannot run. */
bool c66x_check_chip(struct diag *diag, const struct chip *chip);
/* `longest_wait` is a generous bound, in cycles, on how long one core works while another waits for it. */
void c66x_add_firmware(struct project *project, const struct chip *chip, int64_t longest_wait);

/* A variable with no initial value: `type name extent`, where `extent` is like "[2][N]", or is empty. */
struct c66x_buffer {
    const char *type, *name, *extent;
    int64_t bytes; /* may be 0 for what is always small */
};

/* Its definition, in a memory and with that memory's alignment. */
const char *c66x_define_buffer(struct arena *arena, const struct memory *memory, struct c66x_buffer buffer);

#endif
