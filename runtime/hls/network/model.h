/* What tilec generates for each network, and what the ops that run on the host call. */
#ifndef RT_MODEL_H
#define RT_MODEL_H

#include "runtime/host/network/network.h"

#include <string.h>

/* The host's memory. Its arena mirrors the card's, and each holds the tensors that its own side uses. */
struct rt_frame {
    char *input, *arena, *blob, *tiles;
};

/* A group runs on the card or on the host. Its result then crosses PCIe if the other side needs it. */
struct rt_group {
    void (*run_on_host)(const struct rt_frame *frame, int part);
    uint32_t first_step, steps;           /* the first is an offset in the table */
    uint32_t result_offset, result_bytes; /* in the arena */
    int result_crosses;
};

struct rt_model {
    struct rt_outline outline;
    int input_crosses;
    const struct rt_group *groups;
    const uint32_t *table;
    uint32_t input_address, arena_address, blob_address, table_address; /* in the card's DDR */
    uint32_t table_bytes, tile_bytes;
};

/* The RT_IDENTITY of the engine that the tables are for. */
extern const uint32_t rt_engine_identity;

static inline void rt_copy_3d(char *dst, const char *src, int bytes, int count, int dst_stride, int src_stride,
                              int outer_count, int outer_dst_stride, int outer_src_stride)
{
    for (ptrdiff_t outer = 0; outer < outer_count; outer++)
        for (ptrdiff_t i = 0; i < count; i++)
            memcpy(dst + outer * outer_dst_stride + i * dst_stride, src + outer * outer_src_stride + i * src_stride,
                   (size_t)bytes);
}

static inline void rt_copy_2d(char *dst, const char *src, int bytes, int count, int dst_stride, int src_stride)
{
    rt_copy_3d(dst, src, bytes, count, dst_stride, src_stride, 1, 0, 0);
}

static inline void rt_copy(char *dst, const char *src, int bytes)
{
    memcpy(dst, src, (size_t)bytes);
}

static inline void rt_move(char *dst, const char *src, int bytes)
{
    rt_copy(dst, src, bytes);
}

#define RT_DEFINE_FILL(name, type)                                                                                     \
    static inline void name(char *dst, int elements, int count, int stride, type value)                                \
    {                                                                                                                  \
        for (ptrdiff_t run = 0; run < count; run++)                                                                    \
            for (int i = 0; i < elements; i++)                                                                         \
                memcpy(dst + run * stride + i * sizeof value, &value, sizeof value);                                   \
    }

RT_DEFINE_FILL(rt_fill, float)
RT_DEFINE_FILL(rt_fill_i16, int16_t)
RT_DEFINE_FILL(rt_fill_i8, int8_t)

#endif
