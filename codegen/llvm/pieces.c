#include "codegen/llvm/pieces.h"

#include "support/integers.h"

struct pieces cut_evenly(int length, int most)
{
    const int count = divide_up(length, most), size = divide_up(length, count), smaller = count * size - length;

    return (struct pieces){{size, size - 1}, {count - smaller, smaller}};
}

struct pieces cut_panels(const struct isa *isa, int channels, int most_vectors)
{
    const int vectors = divide_up(channels, isa->lanes);
    const int size = min_int(channels, divide_up(vectors, divide_up(vectors, most_vectors)) * isa->lanes);

    return (struct pieces){{size, channels % size}, {channels / size, channels % size != 0}};
}
