/* Lays out weights and constants for the MLU's kernels. */
#ifndef CODEGEN_BANG_PACKING_H
#define CODEGEN_BANG_PACKING_H

#include "ir/kernel.h"

/* Every project selects this mode with a pragma, and its filters are packed for it. */
enum { WRAM_BANKS = 64 };

/* The convolutions of runtime/bang/kernel_conv.h. */
enum matrix_form { MATRIX_DIRECT, MATRIX_FOLDED, MATRIX_ABREAST };

/* What one call's filters are in WRAM: `count` of `elements`, with one tap `tap_stride` after another. */
struct matrix_filters {
    int count;
    int64_t elements, tap_stride;
    int abreast, cols; /* the pixels that are computed together, and the width of their window */
};

struct matrix_filters matrix_filters_of(const struct node *node, enum matrix_form form, int channels, int depth);
/* The bytes of a call's `bias`, with `taps` runs of weights in it. */
int64_t constant_bytes(const struct node *node, int channels, int64_t taps);

/* Each is a `pack` of ir/kernel.h. */
typedef void packer(const struct chip *chip, const struct node *node, struct weight_block block, void *weights,
                    void *bias);
packer bang_pack_direct, bang_pack_folded, bang_pack_abreast, bang_pack_depthwise, bang_pack_constants;

#endif
