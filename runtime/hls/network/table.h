/* The command table that drives the engine. It lies in the card's DDR, like everything that it points to.
 *
 * A step computes one tile. Its transfers build the tile's input in the tile memory. Its channels are then taken in
 * blocks, one for each pass of the array. A block's sum is cut into chunks of at most RT_CHUNK inputs, and each chunk's
 * weights stay in the array while all the tile's pixels go past, two at a time. Results gather in a tile of their own,
 * which one more transfer takes to DDR.
 *
 * Addresses and strides are in bytes unless their names say beats. A `wrap` is the stride from a row's last item to
 * the next row's first, modulo 2^32. */
#ifndef RT_TABLE_H
#define RT_TABLE_H

#include <stdint.h>

#define RT_BEAT_BYTES 32
#define RT_BEAT_WORDS 8

#define RT_SUMS_DEPTH     4096  /* a step's blocks, times its trips for each chunk */
#define RT_QUEUED_SUMS    512   /* finished sums that can wait for their activation */
#define RT_MOST_CHANNELS  512   /* of a step, in whole blocks */
#define RT_MOST_WEIGHTS   32768 /* beats, of a step */
#define RT_MOST_CHUNKS    32768
#define RT_SHORTEST_CHUNK 16 /* cycles; a sum is back in its memory by then */
#define RT_MOST_BURSTS    16 /* that a port has asked for and not finished */
#define RT_BURST_BEATS    16
#define RT_BATCH          8 /* transfers whose records are read in one burst */

/* A sweep takes each pixel once, and line buffers make of them a patch of the window for each channel. */
#define RT_PATCH_ROWS    3
#define RT_SHORTEST_LINE 3 /* pixels */
#define RT_LONGEST_LINE  512

/* A step's numbers are the activation's table, if it has one, and then a record for each channel: a struct rt_channel
 * or, on floats, the bias and padding. */
#define RT_LOOK_UP_BEATS 65
#define RT_RECORD_WORDS  4
#define RT_MOST_NUMBERS  (RT_LOOK_UP_BEATS + RT_MOST_CHANNELS * RT_RECORD_WORDS / RT_BEAT_WORDS)

enum rt_mode { RT_MODE_CONVOLVE, RT_MODE_SWEEP, RT_MODE_LARGEST, RT_MODE_ADD };

/* clang-format off */
/* A step with an `identity_beat` writes RT_IDENTITY there. It is the first field, so that engines of any age agree. */
#define RT_STEP_FIELDS(X) \
    X(identity_beat) X(transfer_beat) X(transfers) \
    X(number_beat) X(look_up_beats) X(record_beats) X(weight_beat) X(weight_beats) \
    X(mode) X(is_wide) /* 16-bit operands: one pixel in a trip */ \
    X(first) X(last)   /* of the steps that share these sums */ \
    X(blocks) X(block_step) X(input_bytes) /* of a cell of the window, for all blocks */ \
    X(window_rows) X(window_row_step) X(window_cols) X(window_col_step) X(run_bytes) /* of a cell, for one block */ \
    X(line_bytes) X(line_skip) /* a run may be several lines, with gaps that are whole stripes of the tile memory */ \
    X(chunks) X(chunk_beats) X(trips) /* of a chunk */ X(chunk_cycles) X(cycles) \
    X(src_cols) X(src_second) X(src_second_left) X(src_step) X(src_wrap) /* the first pixel is at 0 */ \
    X(stride_mask) /* a sweep's stride, less one */ \
    X(activation) X(pools) /* the larger of a pair is kept */ X(pools_parts) /* and of a block's two halves */ \
    X(pixels) /* that a block finishes */ X(pool_mask) /* one less than how many in a row make a result */ \
    X(dst_element) X(dst_part) /* half a block */ X(dst_pixel) X(dst_second) /* in the results' tile */

/* `runs` of `bytes`, in rows of `cols`, between DDR and a tile, or from a repeated `pattern`. Each takes `beats`. */
#define RT_TRANSFER_FIELDS(X) \
    X(is_fill) X(pattern) X(bytes) X(beats) X(runs) X(cols) X(cycles) X(lead) /* runs that are asked for ahead */ \
    X(ddr) X(ddr_step) X(ddr_wrap) X(tile) X(tile_step) X(tile_wrap)
/* clang-format on */

#define RT_DECLARE_FIELD(name) uint32_t name;
#define RT_BEATS_OF(type)      ((int)(sizeof(type) + RT_BEAT_BYTES - 1) / RT_BEAT_BYTES)

struct rt_transfer {
    RT_TRANSFER_FIELDS(RT_DECLARE_FIELD)
};

struct rt_step {
    RT_STEP_FIELDS(RT_DECLARE_FIELD)
};

/* What the table holds for each step. */
struct rt_command {
    struct rt_step step;
    struct rt_transfer store;
};

/* The host asks the engine who it is in DDR's first page, which no network uses. */
#define RT_QUESTION_ADDRESS 0
#define RT_ANSWER_ADDRESS   2048
#define RT_FIRST_ADDRESS    4096

/* The kernel's registers. */
#define RT_REGISTER_CONTROL 0x00
#define RT_REGISTER_FIRST   0x10 /* the beat of the first step */
#define RT_REGISTER_COUNT   0x18
#define RT_CONTROL_START    1U
#define RT_CONTROL_DONE     2U
#define RT_CONTROL_IDLE     4U

#endif
