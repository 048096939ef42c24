/* The multiplier array: RT_FILTERS filters by RT_CHUNK inputs, for two pixels in each cycle. One chunk's weights stay
 * in registers while the pixels go past, and the next chunk's arrive meanwhile. All filters take the same inputs,
 * except in a sweep, where each takes a patch of its own channel from the line buffers. */
#ifndef RT_ARRAY_H
#define RT_ARRAY_H

#include "runtime/hls/network/products.h"

#define RT_CHUNK_BYTES ((int32_t)(RT_CHUNK * RT_CELL_BYTES)) /* from one copy of the tile */

/* The pixels above the latest one. */
struct rt_column {
    rt_twin at[RT_PATCH_ROWS - 1][RT_FILTERS];
};

/* Lists the chunks, so that the array's own loop has only pixels to count. */
static void rt_sequence(const struct rt_step steps[1], struct rt_chunk chunks[RT_MOST_CHUNKS])
{
#pragma HLS inline off
    const struct rt_step step = steps[0];
    const int32_t chunk_bytes = step.is_wide ? 2 * RT_CHUNK_BYTES : RT_CHUNK_BYTES, run = (int32_t)step.run_bytes;
    uint32_t count = 0;

    for (uint32_t block = 0, start = 0, sums_at = 0; block < step.blocks;
         block++, start += step.block_step, sums_at += step.trips) {
        const int32_t bytes = rt_min(run, (int32_t)(step.input_bytes - start));

        for (uint32_t row = 0, line = start; row < step.window_rows; row++, line += step.window_row_step) {
            for (uint32_t col = 0, cell = line; col < step.window_cols; col++, cell += step.window_col_step) {
                const int starts = step.first && row == 0 && col == 0;
                const int ends = step.last && row + 1 == step.window_rows && col + 1 == step.window_cols;
                uint32_t offset = cell;
                int32_t split = (int32_t)step.line_bytes;

                for (int32_t done = 0; done < run; done += chunk_bytes) {
                    const struct rt_chunk chunk = {offset,
                                                   bytes - done,
                                                   split,
                                                   sums_at,
                                                   (uint16_t)(starts && done == 0),
                                                   (uint16_t)(ends && done + chunk_bytes >= run)};

                    chunks[count++] = chunk;
                    offset += (uint32_t)chunk_bytes;
                    split -= chunk_bytes;
                    for (int gap = 0; gap < 2; gap++) {
#pragma HLS unroll
                        offset += split <= 0 ? step.line_skip : 0;
                        split += split <= 0 ? (int32_t)step.line_bytes : 0;
                    }
                }
            }
        }
    }
}

/* A chunk's inputs for the pixel at `address`, from its byte `start`. */
RT_INLINE struct rt_span rt_span_of(const struct rt_step *step, const struct rt_chunk *chunk, uint32_t address,
                                    int32_t start)
{
#pragma HLS inline
    const int32_t split = chunk->split - start;
    const struct rt_span run = {address + chunk->offset + (uint32_t)start,
                                0,
                                rt_min(chunk->bytes - start, RT_CHUNK_BYTES),
                                {split, split + (int32_t)step->line_bytes},
                                step->line_skip};

    return run;
}

RT_INLINE void rt_take_weights(const uint32_t words[RT_MOST_CHUNK_BEATS * RT_BEAT_WORDS], uint32_t is_wide,
                               rt_weight weights[RT_CHUNK][RT_FILTERS])
{
#pragma HLS inline
    for (uint32_t i = 0; i < RT_CHUNK; i++) {
#pragma HLS unroll
        rt_weight row[RT_FILTERS];
#pragma HLS array_partition variable = row complete

        for (uint32_t filter = 0; filter < RT_FILTERS; filter++) {
#pragma HLS unroll
            row[filter] = rt_weight_of(words, is_wide, i, filter);
        }
        for (uint32_t filter = 0; filter < RT_FILTERS; filter++) {
#pragma HLS unroll
            weights[i][filter] = row[filter];
        }
    }
}

/* Moves each channel's patch on by a pixel, and the column in the line buffers up by one. */
RT_INLINE void rt_slide(const rt_twin inputs[RT_CHUNK], uint32_t is_wide, struct rt_column *line,
                        struct rt_taps taps[RT_TAPS])
{
#pragma HLS inline
    const struct rt_column above = *line;
    struct rt_column column;
    struct rt_taps arrivals[RT_PATCH_ROWS];
#pragma HLS aggregate variable = arrivals
#pragma HLS array_partition variable = arrivals complete

    for (int filter = 0; filter < RT_FILTERS; filter++) {
#pragma HLS unroll
        column.at[0][filter] = above.at[1][filter];
        column.at[1][filter] = inputs[filter];
        arrivals[0].at[filter] = rt_operand_of(above.at[0][filter], is_wide);
        arrivals[1].at[filter] = rt_operand_of(above.at[1][filter], is_wide);
        arrivals[2].at[filter] = rt_operand_of(inputs[filter], is_wide);
    }
    *line = column;
    for (int tap = 0; tap < RT_TAPS - RT_PATCH_ROWS; tap++) {
#pragma HLS unroll
        taps[tap] = taps[tap + RT_PATCH_ROWS];
    }
    for (int row = 0; row < RT_PATCH_ROWS; row++) {
#pragma HLS unroll
        taps[RT_TAPS - RT_PATCH_ROWS + row] = arrivals[row];
    }
}

/* The first round only takes in weights. Every other round is a chunk. */
static void rt_multiply(const struct rt_step steps[1], const struct rt_chunk chunks[RT_MOST_CHUNKS],
                        rt_cell tile[RT_PAIR][RT_TILE_DEPTH][RT_BANKS], const struct rt_beat stream[RT_MOST_WEIGHTS],
                        struct rt_sums finished[RT_SUMS_DEPTH])
{
#pragma HLS inline off
    static struct rt_sums partial[RT_SUMS_DEPTH];
#pragma HLS aggregate variable = partial
#pragma HLS bind_storage variable = partial type = ram_s2p impl = RT_SUMS_RAM
    static struct rt_column lines[RT_LONGEST_LINE];
#pragma HLS aggregate variable = lines
#pragma HLS bind_storage variable = lines type = ram_s2p impl = RT_SUMS_RAM
    static uint32_t arriving[RT_MOST_CHUNK_BEATS * RT_BEAT_WORDS];
#pragma HLS array_partition variable = arriving complete
    rt_weight weights[RT_CHUNK][RT_FILTERS];
#pragma HLS array_partition variable = weights complete dim = 0
    struct rt_taps taps[RT_TAPS] = {{{0}}};
#pragma HLS aggregate variable = taps
#pragma HLS array_partition variable = taps complete
    const struct rt_step step = steps[0];
    const struct rt_cursor origin = {0, step.src_cols - 1}, second_origin = {step.src_second, step.src_second_left};
    const uint32_t last_cycle = step.chunk_cycles - 1, alternates = step.is_wide && step.pools;
    struct rt_cursor first = origin, second = second_origin;
    struct rt_chunk chunk = {0, 0, 0, 0, 0, 0};
    uint32_t trip = 0, left = step.chunk_beats, round = 0, taken = 0, given = 0, row = 0;

    for (uint32_t cycle = 0; cycle < step.cycles; cycle++) {
#pragma HLS pipeline II = 1
#pragma HLS dependence variable = partial inter distance = RT_SHORTEST_CHUNK true
#pragma HLS dependence variable = lines inter distance = RT_SHORTEST_LINE true
        if (trip == 0 && round > 0) {
            chunk = chunks[round - 1];
            rt_take_weights(arriving, step.is_wide, weights);
        }
        if (trip < step.chunk_beats && round < step.chunks) {
            const struct rt_beat beat = stream[taken++];

            for (uint32_t word = 0; word < RT_BEAT_WORDS; word++) {
#pragma HLS unroll
                arriving[trip * RT_BEAT_WORDS + word] = beat.at[word];
            }
        }
        if (trip < step.trips && round > 0) {
            const uint32_t address = alternates && trip % 2 ? second.at : first.at, col = origin.left - first.left;
            const struct rt_stripe pair[RT_PAIR] = {
                rt_gather(tile[0], rt_span_of(&step, &chunk, address, 0)),
                rt_gather(tile[1], rt_span_of(&step, &chunk, step.is_wide ? address : second.at,
                                              step.is_wide ? RT_CHUNK_BYTES : 0))};
            const int has_patch = row >= RT_PATCH_ROWS - 1 && col + 1 >= RT_PATCH_COLS &&
                                  ((row | (col + 1 - RT_PATCH_COLS)) & step.stride_mask) == 0;
            rt_twin inputs[RT_CHUNK];
#pragma HLS array_partition variable = inputs complete
            struct rt_sums sums = {{{0}}};

            for (uint32_t i = 0; i < RT_CHUNK; i++) {
#pragma HLS unroll
                inputs[i] = rt_twin_of(pair, step.is_wide, i);
            }
            if (step.mode == RT_MODE_SWEEP)
                rt_slide(inputs, step.is_wide, &lines[col], taps);
            if (!chunk.starts)
                sums = partial[chunk.sums_at + trip];
            rt_accumulate(&step, chunk.starts, inputs, taps, weights, &sums);
            partial[chunk.sums_at + trip] = sums;
            if (chunk.ends && (step.mode != RT_MODE_SWEEP || has_patch))
                finished[given++] = sums;
        }
        if (!alternates || trip % 2) {
            row += first.left == 0;
            first = rt_next(first, step.src_cols, step.src_step, step.src_wrap);
            second = rt_next(second, step.src_cols, step.src_step, step.src_wrap);
        }
        if (left == 0) {
            first = origin;
            second = second_origin;
            trip = row = 0;
            left = last_cycle;
            round++;
        } else {
            trip++;
            left--;
        }
    }
}

#endif
