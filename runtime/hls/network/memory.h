/* The processes that face DDR. They are C++ because only hls::burst_maxi has explicit bursts and byte enables. */
#ifndef RT_MEMORY_H
#define RT_MEMORY_H

#include "rt_top.h"
#include "runtime/hls/network/banks.h"

#define RT_COMMAND_BEATS  RT_BEATS_OF(rt_command)
#define RT_TRANSFER_BEATS RT_BEATS_OF(rt_transfer)

#define RT_TAKE_FIELD(name) record.name = beats[word / RT_BEAT_WORDS].at[word % RT_BEAT_WORDS], word++;

static rt_transfer rt_transfer_at(const rt_beat *beats, int word)
{
#pragma HLS inline
    rt_transfer record;

    RT_TRANSFER_FIELDS(RT_TAKE_FIELD)
    return record;
}

/* A channel has one reader, so each process gets a copy of the step. Synthesis drops the fields that it ignores. */
static void rt_fetch(rt_port table, uint32_t first, uint32_t index, rt_step to_load[1], rt_step to_stream[1],
                     rt_step to_sequence[1], rt_step to_multiply[1], rt_step to_finish[1], rt_command to_store[1])
{
#pragma HLS inline off
    rt_beat beats[RT_COMMAND_BEATS];
#pragma HLS aggregate variable = beats
#pragma HLS array_partition variable = beats complete
    rt_step record;
    int word = 0;

    table.read_request(first + index * RT_COMMAND_BEATS, RT_COMMAND_BEATS);
    for (int n = 0; n < RT_COMMAND_BEATS; n++) {
#pragma HLS unroll
        beats[n] = table.read();
    }
    RT_STEP_FIELDS(RT_TAKE_FIELD)
    const rt_command command = {record, rt_transfer_at(beats, word)};

    to_load[0] = record;
    to_stream[0] = record;
    to_sequence[0] = record;
    to_multiply[0] = record;
    to_finish[0] = record;
    to_store[0] = command;
}

static void rt_pass_on(rt_port &port, uint32_t first, uint32_t count, rt_beat *beats)
{
#pragma HLS inline
    if (count > 0)
        port.read_request(first, count);
    for (uint32_t n = 0; n < count; n++) {
#pragma HLS pipeline II = 1
        beats[n] = port.read();
    }
}

static void rt_stream(rt_port blob, const rt_step steps[1], rt_beat numbers[RT_MOST_NUMBERS],
                      rt_beat weights[RT_MOST_WEIGHTS])
{
#pragma HLS inline off
    const rt_step step = steps[0];

    rt_pass_on(blob, step.number_beat, step.look_up_beats + step.record_beats, numbers);
    rt_pass_on(blob, step.weight_beat, step.weight_beats, weights);
}

/* Where a beat starts within a run that lies at `address` of DDR. The first may start before it. */
static int32_t rt_position(uint32_t address, uint32_t beat)
{
#pragma HLS inline
    return (int32_t)(beat * RT_BEAT_BYTES - address % RT_BEAT_BYTES);
}

static void rt_move(rt_port &port, const rt_transfer &move, rt_cell tile[RT_PAIR][RT_TILE_DEPTH][RT_BANKS])
{
#pragma HLS inline
    rt_cursor src = {move.ddr, move.cols - 1}, ahead = src, dst = {move.tile, move.cols - 1};
    uint32_t beat_index = 0, run = move.lead;
    const uint32_t last_beat = move.beats - 1;

    for (uint32_t n = 0; n < move.lead; n++) {
#pragma HLS pipeline II = 1
        port.read_request(ahead.at / RT_BEAT_BYTES, move.beats);
        ahead = rt_next(ahead, move.cols, move.ddr_step, move.ddr_wrap);
    }
    for (uint32_t n = 0; n < move.cycles; n++) {
#pragma HLS pipeline II = 1
        const int32_t position = rt_position(src.at, beat_index);
        const uint32_t fill = move.pattern;
        rt_beat beat = {{fill, fill, fill, fill, fill, fill, fill, fill}};
#pragma HLS aggregate variable = beat

        if (!move.is_fill)
            beat = port.read();
        rt_scatter(tile, RT_PAIR, beat, dst.at + (uint32_t)position, -position, (int32_t)move.bytes - position);
        if (beat_index != last_beat) {
            beat_index++;
            continue;
        }
        if (!move.is_fill && run < move.runs)
            port.read_request(ahead.at / RT_BEAT_BYTES, move.beats);
        beat_index = 0;
        run++;
        ahead = rt_next(ahead, move.cols, move.ddr_step, move.ddr_wrap);
        src = rt_next(src, move.cols, move.ddr_step, move.ddr_wrap);
        dst = rt_next(dst, move.cols, move.tile_step, move.tile_wrap);
    }
}

static void rt_load(rt_port inputs, const rt_step steps[1], rt_cell tile[RT_PAIR][RT_TILE_DEPTH][RT_BANKS])
{
#pragma HLS inline off
    const rt_step step = steps[0];
    rt_beat batch[RT_BATCH * RT_TRANSFER_BEATS];
#pragma HLS aggregate variable = batch
#pragma HLS bind_storage variable = batch type = ram_s2p impl = lutram

    for (uint32_t n = 0; n < step.transfers; n++) {
        if (n % RT_BATCH == 0)
            rt_pass_on(inputs, step.transfer_beat + n * RT_TRANSFER_BEATS,
                       (uint32_t)rt_min((int)(step.transfers - n), RT_BATCH) * RT_TRANSFER_BEATS, batch);
        rt_move(inputs, rt_transfer_at(&batch[n % RT_BATCH * RT_TRANSFER_BEATS], 0), tile);
    }
}

static void rt_write_part(rt_port &port, rt_cell results[RT_TILE_DEPTH][RT_BANKS], uint32_t address, int32_t low,
                          int32_t high)
{
#pragma HLS inline
    const rt_span run = {address, low, rt_min(high, RT_BEAT_BYTES), {0, 0}, 0};
    const rt_stripe stripe = rt_gather(results, run);
    rt_beat beat;
    uint32_t enables = 0;

    for (int32_t lane = 0; lane < RT_BEAT_BYTES; lane++) {
#pragma HLS unroll
        beat.at[lane / 4] = stripe.at[lane / 4];
        enables |= (uint32_t)(lane >= low && lane < high) << lane;
    }
    port.write(beat, (int32_t)enables);
}

static void rt_store(rt_port outputs, const rt_command commands[1], rt_cell results[1][RT_TILE_DEPTH][RT_BANKS])
{
#pragma HLS inline off
    const rt_command command = commands[0];
    const rt_transfer move = command.store;
    const uint32_t last_beat = move.beats - 1;
    rt_cursor src = {move.tile, move.cols - 1}, dst = {move.ddr, move.cols - 1};
    uint32_t beat_index = 0, asked = 0;

    if (command.step.identity_beat) {
        const rt_beat identity = {{RT_IDENTITY}};

        outputs.write_request(command.step.identity_beat, 1);
        outputs.write(identity, -1);
        asked++;
    }
    for (uint32_t n = 0; n < move.cycles; n++) {
#pragma HLS pipeline II = 1
        const int32_t position = rt_position(dst.at, beat_index);

        if (beat_index == 0) {
            if (++asked > RT_MOST_BURSTS)
                outputs.write_response();
            outputs.write_request(dst.at / RT_BEAT_BYTES, move.beats);
        }
        rt_write_part(outputs, results[0], src.at + (uint32_t)position, -position, (int32_t)move.bytes - position);
        if (beat_index != last_beat) {
            beat_index++;
            continue;
        }
        beat_index = 0;
        src = rt_next(src, move.cols, move.tile_step, move.tile_wrap);
        dst = rt_next(dst, move.cols, move.ddr_step, move.ddr_wrap);
    }
    for (int unanswered = rt_min((int)asked, RT_MOST_BURSTS); unanswered > 0; unanswered--) {
#pragma HLS pipeline II = 1
        outputs.write_response();
    }
}

#endif
