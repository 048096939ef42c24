/* A tile's memory. Its cells are dealt out in turn to banks, each with an address of its own, so a run may start
 * anywhere. Lines whose gaps are whole stripes fall into different banks, and are read together as one run. */
#ifndef RT_BANKS_H
#define RT_BANKS_H

#include "runtime/hls/network/channels.h"

#if RT_ON_FLOATS
typedef uint32_t rt_cell;
#else
typedef uint8_t rt_cell;
#endif

#define RT_CELL_BYTES   ((uint32_t)sizeof(rt_cell))
#define RT_WORD_CELLS   (4 / RT_CELL_BYTES)
#define RT_BEAT_CELLS   (RT_BEAT_BYTES / RT_CELL_BYTES)
#define RT_BANKS        (RT_STRIPE_BYTES / RT_CELL_BYTES)
#define RT_STRIPE_WORDS (RT_STRIPE_BYTES / 4)
#define RT_TILE_DEPTH   (RT_TILE_BYTES / RT_STRIPE_BYTES)

struct rt_stripe {
    uint32_t at[RT_STRIPE_WORDS];
};

/* Bytes `low` to `high` of a run. Each of the two `splits` starts a line that lies `skip` further on. */
struct rt_span {
    uint32_t address;
    int32_t low, high, splits[2];
    uint32_t skip;
};

/* A barrel shifter: byte `by` of `count` words becomes the first. */
RT_INLINE void rt_rotate(uint32_t *words, uint32_t count, uint32_t by)
{
#pragma HLS inline
    uint32_t before[RT_STRIPE_WORDS];
#pragma HLS array_partition variable = before complete

    for (uint32_t stage = 0; stage < 4; stage++) {
#pragma HLS unroll
        for (uint32_t word = 0; word < count; word++) {
#pragma HLS unroll
            const uint32_t own = words[word], further = words[(word + (1U << stage)) % count];

            before[word] = by >> (stage + 2) & 1 ? further : own;
        }
        for (uint32_t word = 0; word < count; word++) {
#pragma HLS unroll
            words[word] = before[word];
        }
    }
    for (uint32_t word = 0; word < (RT_ON_FLOATS ? 0 : count); word++) {
#pragma HLS unroll
        words[word] = (uint32_t)(((uint64_t)before[(word + 1) % count] << 32 | before[word]) >> (by % 4 * 8));
    }
}

/* Whatever lies outside the run reads as zero. */
RT_INLINE struct rt_stripe rt_gather(rt_cell banks[RT_TILE_DEPTH][RT_BANKS], struct rt_span run)
{
#pragma HLS inline
    struct rt_stripe stripe = {{0}};

    for (uint32_t bank = 0; bank < RT_BANKS; bank++) {
#pragma HLS unroll
        const int32_t index = (int32_t)((bank * RT_CELL_BYTES - run.address) % RT_STRIPE_BYTES);
        uint32_t cell = 0;

        if (index >= run.low && index < run.high) {
            const uint32_t skipped = (index >= run.splits[0] ? run.skip : 0) + (index >= run.splits[1] ? run.skip : 0);

            cell = banks[(run.address + (uint32_t)index + skipped) / RT_STRIPE_BYTES][bank];
        }
        stripe.at[bank / RT_WORD_CELLS] |= cell << (bank % RT_WORD_CELLS * 8);
    }
    rt_rotate(stripe.at, RT_STRIPE_WORDS, run.address);
    return stripe;
}

/* Writes bytes `low` to `high` of a beat whose first would go to `address`, into each of a tile's `copies`. */
RT_INLINE void rt_scatter(rt_cell tile[][RT_TILE_DEPTH][RT_BANKS], int copies, struct rt_beat beat, uint32_t address,
                          int32_t low, int32_t high)
{
#pragma HLS inline
    const int32_t end = rt_min(high, RT_BEAT_BYTES);

    rt_rotate(beat.at, RT_BEAT_WORDS, 0 - address);
    for (uint32_t bank = 0; bank < RT_BANKS; bank++) {
#pragma HLS unroll
        const int32_t index = (int32_t)((bank * RT_CELL_BYTES - address) % RT_STRIPE_BYTES);
        const uint32_t word = beat.at[bank % RT_BEAT_CELLS / RT_WORD_CELLS];

        if (index < low || index >= end)
            continue;
        for (int copy = 0; copy < copies; copy++) {
#pragma HLS unroll
            tile[copy][(address + (uint32_t)index) / RT_STRIPE_BYTES][bank] =
                (rt_cell)(word >> (bank % RT_WORD_CELLS * 8));
        }
    }
}

#endif
