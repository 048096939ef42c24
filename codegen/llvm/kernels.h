/* The host's kernels. None is a function in the runtime: each is generated for one tile whose sizes are all known. */
#ifndef CODEGEN_LLVM_KERNELS_H
#define CODEGEN_LLVM_KERNELS_H

#include "codegen/llvm/emitter.h"
#include "ir/program.h"

struct operands {
    LLVMValueRef dst, src, side, weights, scratch;
};

/* Emits one call. `tile` has its numbers, but no pointers and no place in the output. */
typedef void kernel_emitter(struct emitter *e, const struct node *node, const struct rt_tile *tile,
                            struct operands operands);

struct generated_kernel {
    struct kernel kernel; /* first, so that the planner's choice leads back here */
    kernel_emitter *emit;
};

extern const struct generated_kernel host_direct, host_integer_direct, host_depthwise, host_pool, host_elementwise,
    host_integer_elementwise, host_winograd2, host_winograd4;

/* The emitter of a call to one of those, given its neighbours in its group, or NULL where it has none. An integer
 * convolution takes over the work of a maxpool that halves it, so the tile between the two is not the convolution's. */
kernel_emitter *emitter_between(const struct isa *isa, const struct kernel_call *before, const struct kernel_call *call,
                                const struct kernel_call *after);

/* The size of the largest cache that a core has to itself. */
static inline int64_t private_cache_bytes(const struct chip *chip)
{
    return chip->memories[chip->roles[ROLE_INNER]].size;
}

#endif
