/* The rows of c66x_kernels that work on halfwords and bytes, and what they share with the rest. */
#ifndef CODEGEN_C66X_INTEGER_KERNELS_H
#define CODEGEN_C66X_INTEGER_KERNELS_H

#include "ir/kernel.h"

#define C66X_WINDOW_FILES                                                                                              \
    "runtime/c66x/windows.h", "runtime/c66x/windows.c", "runtime/c66x/blocking.h", "runtime/integer.h"
#define C66X_PAIR_FILES "runtime/c66x/pairs.h", "runtime/c66x/pairs.c", "runtime/activation.h", C66X_WINDOW_FILES

static inline bool c66x_is_depthwise(const struct node *node)
{
    return node->parameters.group_inputs == 1 && node->parameters.group_outputs == 1;
}

/* X(kernel, FROM, from, TO, to) for each row that has an operand's type and a result's. */
#define C66X_TYPE_PAIRS(X, kernel)                                                                                     \
    X(kernel, I16, i16, I16, i16) X(kernel, I16, i16, I8, i8) X(kernel, I8, i8, I16, i16) X(kernel, I8, i8, I8, i8)
#define C66X_TYPED_KERNELS(X)                                                                                          \
    C66X_TYPE_PAIRS(X, direct)                                                                                         \
    C66X_TYPE_PAIRS(X, depthwise)                                                                                      \
    C66X_TYPE_PAIRS(X, add) X(convert, F32, f32, I16, i16) X(convert, F32, f32, I8, i8) X(convert, I16, i16, F32, f32)

#define C66X_DECLARE_ROW(name, FROM, from, TO, to) extern const struct kernel c66x_##name##_##from##_##to;
C66X_TYPED_KERNELS(C66X_DECLARE_ROW)
extern const struct kernel c66x_maxpool_i16, c66x_maxpool_i8;

#endif
