/* Cutting a length into pieces of at most two sizes, so that each size is compiled once. */
#ifndef CODEGEN_LLVM_PIECES_H
#define CODEGEN_LLVM_PIECES_H

#include "codegen/llvm/isa.h"

/* A length cut into count[0] pieces of size[0] and then count[1], perhaps none, of size[1]. */
struct pieces {
    int size[2], count[2];
};

/* The fewest pieces of at most `most`, as equal as they can be. */
struct pieces cut_evenly(int length, int most);
/* Channels cut into panels of whole vectors, and what is left. */
struct pieces cut_panels(const struct isa *isa, int channels, int most_vectors);

/* Where the pieces of one of the two sizes begin. */
static inline int pieces_start(struct pieces pieces, int kind)
{
    return kind * pieces.count[0] * pieces.size[0];
}

#endif
