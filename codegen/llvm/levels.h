/* The arithmetic of runtime/integer.h on whole vectors, bit for bit: from sums, or from the operands of an elementwise
 * op, to stored numbers. */
#ifndef CODEGEN_LLVM_LEVELS_H
#define CODEGEN_LLVM_LEVELS_H

#include "codegen/llvm/map.h"
#include "ir/graph.h"

/* Each vector of channels has these vectors of words among its weights. All but the first are a struct rt_channel. */
enum channel_word {
    CHANNEL_START, /* what a convolution's sum starts from, or a conversion's factor */
    CHANNEL_BIAS,
    CHANNEL_SUM,
    CHANNEL_SIDE,
    CHANNEL_RESULT,
    CHANNEL_WORDS
};

/* Sets the words of lane number `lane`, counted through all the vectors at `words`, from the op's channel. */
void levels_pack_channel(const struct isa *isa, const struct node *node, int channel, int32_t start, int32_t *words,
                         int lane);
/* A block of weights starts with the activation's table, if it has one. Packing yields what follows. */
int levels_table_words(const struct node *node);
int32_t *levels_pack_table(const struct node *node, int32_t *out);

/* With MAP_KEEP the source holds sums, or else one of the two types is TYPE_F32 and this converts. */
struct levels {
    struct map map; /* its strides are in bytes */
    int type, dst_type;
    int sum_bytes;            /* 4 or 8; 0 if the source does not hold sums */
    int pool_pixel, pool_row; /* if not 0, each sum is the largest of 2 x 2 that are so many bytes apart */
};

struct levels_operands {
    LLVMValueRef at[MAP_OPERANDS], channels, table;
};

void emit_levels(struct emitter *e, struct levels levels, struct levels_operands operands);

/* An estimate for one vector. */
int levels_cycles(enum rt_activation activation);

#endif
