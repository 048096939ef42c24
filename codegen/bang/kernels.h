/* The kernels of runtime/bang/, as the planner sees them. */
#ifndef CODEGEN_BANG_KERNELS_H
#define CODEGEN_BANG_KERNELS_H

#include "ir/kernel.h"

/* Ends with NULL. Every op has one in each precision. */
extern const struct kernel *const bang_kernels[];

#endif
