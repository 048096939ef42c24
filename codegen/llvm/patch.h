/* The micro-kernel of every convolution and pool, and of Winograd's products: a patch of pixels by a panel of
 * channels, which stays in registers while a window slides over the source. */
#ifndef CODEGEN_LLVM_PATCH_H
#define CODEGEN_LLVM_PATCH_H

#include "codegen/llvm/emitter.h"
#include "ir/graph.h"

enum patch_work {
    PATCH_DENSE,   /* every channel weighs every one of `depth` inputs */
    PATCH_GROUPED, /* each run of `depth` lanes weighs the inputs in the same lanes; 1 is depthwise */
    PATCH_MAX,
    PATCH_MEAN
};
enum patch_start { START_EMPTY, START_FROM_BIAS, START_FROM_DST };

/* Weights are words, [window row][window column / slide][step][slide][channel], with the channels padded to whole
 * vectors. Unless the start is empty, a header comes first: a bias or, for integers, the words of levels.h.
 * Strides count elements of their operand's type. */
struct patch {
    int work, start, activation;
    int type, dst_type; /* enum element_type */
    int rows, cols, channels, depth;
    int window_rows, window_cols, stride_rows, stride_cols, dilation;
    int slide; /* window columns whose weights are in registers together, so that they share loads: 1 or all */
    int pools; /* of each 2 x 2 integers only the first is stored, as the largest; rows and columns are even */
    int src_pixel, src_row, dst_pixel, dst_row;
    /* How many floats to prefetch while it runs, from the two pointers of those names. */
    int next_weights, next_src;
};

struct patch_operands {
    LLVMValueRef dst, src, weights, next_weights, next_src;
    LLVMValueRef table; /* of an activation on integers */
};

void emit_patch(struct emitter *e, struct patch patch, struct patch_operands operands);

/* The inputs that one step takes, and the words of header and weights for each channel. */
int patch_step_inputs(const struct isa *isa, const struct patch *patch);
int patch_header_words(const struct patch *patch);
int64_t patch_filter_words(const struct isa *isa, const struct patch *patch);

/* The most vectors in a panel, and the most pixels that fit in registers beside this patch's channels and weights. */
int patch_most_vectors(const struct isa *isa);
int patch_most_pixels(const struct isa *isa, const struct patch *patch);
/* An estimate, with every operand in the cache. */
int64_t patch_cycles(const struct isa *isa, const struct patch *patch);

#endif
