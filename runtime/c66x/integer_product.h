/* The micro-kernel on halfwords: the exact sums of quads of pixels and an octet of filters. */
#ifndef RT_INTEGER_PRODUCT_H
#define RT_INTEGER_PRODUCT_H

#include "runtime/c66x/integers.h"

/* A block of pixels. */
struct rt_windows {
    const char *src;
    int quads;
    int corners[RT_MOST_PIXELS]; /* in bytes */
};

/* Sums each segment of the slab that starts with `head` apart, into `runs`: [segment][pixel][filter]. */
void rt_multiply_slab(int32_t *runs, const struct rt_windows *windows, const struct rt_segment *head,
                      const int16_t *weights);

/* Adds `count` segments' runs to the wide sums (blocking.h), or `starts` those with them. */
void rt_flush_runs(int32_t *wide, const int32_t *runs, int count, int quads, int starts);

#endif
