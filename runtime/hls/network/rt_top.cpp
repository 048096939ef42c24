/* The engine. Its processes work on different steps at once: one tile is loaded while the one before is multiplied,
 * and the results of the one before that are stored.
 *
 *     rt_fetch -+- rt_load ------ tile ----+
 *               +- rt_sequence -- chunks --+- rt_multiply - rt_activate - results - rt_store
 *               +- rt_stream ---- weights -+
 */
#include "rt_top.h"

#include "runtime/hls/network/array.h"
#include "runtime/hls/network/finish.h"
#include "runtime/hls/network/memory.h"

static void rt_run_step(rt_port table, rt_port inputs, rt_port blob, rt_port outputs, uint32_t first, uint32_t index)
{
#pragma HLS dataflow
    rt_step to_load[1], to_stream[1], to_sequence[1], to_multiply[1], to_finish[1];
    rt_command to_store[1];
#pragma HLS aggregate variable = to_load
#pragma HLS stream variable = to_load type = fifo depth = 4
#pragma HLS aggregate variable = to_stream
#pragma HLS stream variable = to_stream type = fifo depth = 4
#pragma HLS aggregate variable = to_sequence
#pragma HLS stream variable = to_sequence type = fifo depth = 4
#pragma HLS aggregate variable = to_multiply
#pragma HLS stream variable = to_multiply type = fifo depth = 4
#pragma HLS aggregate variable = to_finish
#pragma HLS stream variable = to_finish type = fifo depth = 4
#pragma HLS aggregate variable = to_store
#pragma HLS stream variable = to_store type = fifo depth = 4
    rt_beat numbers[RT_MOST_NUMBERS], weights[RT_MOST_WEIGHTS];
#pragma HLS aggregate variable = numbers
#pragma HLS stream variable = numbers type = fifo depth = 512
#pragma HLS aggregate variable = weights
#pragma HLS stream variable = weights type = fifo depth = 128
    rt_chunk chunks[RT_MOST_CHUNKS];
#pragma HLS aggregate variable = chunks
#pragma HLS stream variable = chunks type = fifo depth = 4
    rt_sums finished[RT_SUMS_DEPTH];
#pragma HLS aggregate variable = finished
#pragma HLS stream variable = finished type = fifo depth = RT_QUEUED_SUMS
    rt_cell tile[RT_PAIR][RT_TILE_DEPTH][RT_BANKS], results[1][RT_TILE_DEPTH][RT_BANKS];
#pragma HLS array_partition variable = tile complete dim = 1
#pragma HLS array_partition variable = tile complete dim = 3
#pragma HLS bind_storage variable = tile type = ram_s2p impl = bram
#pragma HLS stream variable = tile type = pipo depth = 2
#pragma HLS array_partition variable = results complete dim = 3
#pragma HLS bind_storage variable = results type = ram_s2p impl = bram
#pragma HLS stream variable = results type = pipo depth = 2

    rt_fetch(table, first, index, to_load, to_stream, to_sequence, to_multiply, to_finish, to_store);
    rt_load(inputs, to_load, tile);
    rt_stream(blob, to_stream, numbers, weights);
    rt_sequence(to_sequence, chunks);
    rt_multiply(to_multiply, chunks, tile, weights, finished);
    rt_activate(to_finish, numbers, finished, results);
    rt_store(outputs, to_store, results);
}

void rt_top(rt_port table, rt_port inputs, rt_port blob, rt_port outputs, uint32_t first, uint32_t count)
{
/* clang-format off */
#pragma HLS interface m_axi port=table bundle=steps offset=off depth=RT_DDR_BEATS num_read_outstanding=2 num_write_outstanding=1
#pragma HLS interface m_axi port=inputs bundle=inputs offset=off depth=RT_DDR_BEATS num_read_outstanding=32 num_write_outstanding=1
#pragma HLS interface m_axi port=blob bundle=blob offset=off depth=RT_DDR_BEATS num_read_outstanding=32 num_write_outstanding=1
#pragma HLS interface m_axi port=outputs bundle=outputs offset=off depth=RT_DDR_BEATS num_read_outstanding=1 num_write_outstanding=32
#pragma HLS interface s_axilite port=first bundle=control offset=0x10
#pragma HLS interface s_axilite port=count bundle=control offset=0x18
#pragma HLS interface s_axilite port=return bundle=control
    /* clang-format on */
    for (uint32_t index = 0; index < count; index++) {
#pragma HLS dataflow
        rt_run_step(table, inputs, blob, outputs, first, index);
    }
}
