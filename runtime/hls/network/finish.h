/* From sums to stored numbers, half a block in each cycle: 2x2 pooling, rescaling, bias and activation. */
#ifndef RT_FINISH_H
#define RT_FINISH_H

#include "runtime/hls/network/banks.h"

#define RT_PARTS       2
#define RT_LANES       (RT_FILTERS / RT_PARTS)
#define RT_RECORD_ROWS (RT_MOST_CHANNELS / RT_LANES)

struct rt_channel_record {
    uint32_t at[RT_RECORD_WORDS];
};

#if RT_ON_FLOATS

#define RT_TRY_ACTIVATION(code, function) activated = step->activation == (code) ? function(value) : activated;

/* Only the activations that the project's networks use are built. Sums and results are in rt_ordered()'s form. */
RT_INLINE int32_t rt_finish_lane(const struct rt_step *step, int64_t sum, struct rt_channel_record record,
                                 const int32_t *table)
{
#pragma HLS inline
    const float value = rt_as_float((uint32_t)rt_ordered((uint32_t)sum)) + rt_as_float(record.at[0]);
    float activated = value;

    (void)step;
    (void)table;
    RT_ACTIVATIONS(RT_TRY_ACTIVATION)
    return rt_ordered(rt_as_bits(activated));
}

#else

RT_INLINE struct rt_rescale rt_rescale_of(uint32_t word)
{
#pragma HLS inline
    const struct rt_rescale rescale = {(int16_t)word, (int16_t)(word >> 16)};

    return rescale;
}

RT_INLINE int32_t rt_finish_lane(const struct rt_step *step, int64_t sum, struct rt_channel_record record,
                                 const int32_t *table)
{
#pragma HLS inline
    const struct rt_channel channel = {(int32_t)record.at[0], rt_rescale_of(record.at[1]), rt_rescale_of(record.at[2]),
                                       rt_rescale_of(record.at[3])};
    const int adds = step->mode == RT_MODE_ADD;
    const int32_t level =
        rt_rescaled(adds ? (int32_t)sum >> 16 : sum, channel.sum) + rt_rescaled(adds ? (int16_t)sum : 0, channel.side);

    if (step->mode == RT_MODE_LARGEST)
        return (int32_t)sum;
    return rt_finish(level, &channel, (int)step->activation, table, step->dst_element == 1 ? 8 : 16);
}

#endif

/* A fused pool's activation never falls, so the largest sum gives the largest result, and only it need be finished. */
RT_INLINE int64_t rt_sum_of(const struct rt_step *step, const struct rt_sums *sums, uint32_t filter, int is_second)
{
#pragma HLS inline
    const int32_t first = rt_ordered(sums->at[0][filter]), second = rt_ordered(sums->at[1][filter]);
    const int64_t wide = (int64_t)((uint64_t)sums->at[1][filter] << 32 | sums->at[0][filter]);

    return step->is_wide ? wide : is_second || (step->pools && second > first) ? second : first;
}

RT_INLINE struct rt_beat rt_pack(const int32_t values[RT_LANES], uint32_t element_bytes)
{
#pragma HLS inline
    struct rt_beat beat = {{0}};

    for (int lane = 0; lane < RT_LANES; lane++) {
#pragma HLS unroll
        const uint32_t value = (uint32_t)rt_ordered((uint32_t)values[lane]);

        if (RT_ON_FLOATS)
            beat.at[lane % RT_BEAT_WORDS] = value;
        else if (element_bytes == 1)
            beat.at[lane / 4] |= (value & 0xFF) << (lane % 4 * 8);
        else
            beat.at[lane / 2] |= (value & 0xFFFF) << (lane % 2 * 16);
    }
    return beat;
}

RT_INLINE void rt_take_numbers(const struct rt_step *step, const struct rt_beat numbers[RT_MOST_NUMBERS],
                               int32_t tables[RT_LANES][RT_LOOK_UP_BEATS * RT_BEAT_WORDS],
                               struct rt_channel_record records[RT_LANES][RT_RECORD_ROWS])
{
#pragma HLS inline
    struct rt_beat beat = {{0}};
#pragma HLS aggregate variable = beat

    for (uint32_t n = 0; !RT_ON_FLOATS && n < step->look_up_beats * RT_BEAT_WORDS; n++) {
#pragma HLS pipeline II = 1
        if (n % RT_BEAT_WORDS == 0)
            beat = numbers[n / RT_BEAT_WORDS];
        for (int lane = 0; lane < RT_LANES; lane++) {
#pragma HLS unroll
            tables[lane][n] = (int32_t)beat.at[n % RT_BEAT_WORDS];
        }
    }
    for (uint32_t n = 0; n < step->record_beats; n++) {
#pragma HLS pipeline II = 1
        const struct rt_beat two = numbers[step->look_up_beats + n];

        for (uint32_t lane = 0; lane < RT_LANES; lane++) {
#pragma HLS unroll
            const uint32_t *words = &two.at[lane % 2 * RT_RECORD_WORDS];
            const struct rt_channel_record record = {{words[0], words[1], words[2], words[3]}};

            if (n % (RT_LANES / 2) == lane / 2)
                records[lane][n / (RT_LANES / 2)] = record;
        }
    }
}

static void rt_activate(const struct rt_step steps[1], const struct rt_beat numbers[RT_MOST_NUMBERS],
                        const struct rt_sums finished[RT_SUMS_DEPTH], rt_cell results[1][RT_TILE_DEPTH][RT_BANKS])
{
#pragma HLS inline off
    static int32_t tables[RT_LANES][RT_LOOK_UP_BEATS * RT_BEAT_WORDS];
#pragma HLS array_partition variable = tables complete dim = 1
#pragma HLS bind_storage variable = tables type = ram_2p impl = bram
    static struct rt_channel_record records[RT_LANES][RT_RECORD_ROWS];
#pragma HLS aggregate variable = records
#pragma HLS array_partition variable = records complete dim = 1
#pragma HLS bind_storage variable = records type = ram_s2p impl = lutram
    int32_t kept[RT_PARTS][RT_LANES] = {{0}};
#pragma HLS array_partition variable = kept complete dim = 0
    const struct rt_step step = steps[0];
    const int in_pairs = !step.is_wide && !step.pools;
    struct rt_sums sums = {{{0}}};
#pragma HLS aggregate variable = sums
    uint32_t taken = 0;

    rt_take_numbers(&step, numbers, tables, records);
    for (uint32_t block = 0, start = 0; step.last && block < step.blocks; block++, start += RT_PARTS * step.dst_part) {
        const uint32_t has_two_parts = step.dst_pixel - start > step.dst_part, trips = step.pixels << has_two_parts;
        uint32_t address = start;

        for (uint32_t n = 0; n < trips; n++) {
#pragma HLS pipeline II = 1
            const uint32_t part = n & has_two_parts, pixel = n >> has_two_parts, skipped = part ? step.dst_part : 0;
            const int is_second = in_pairs && pixel % RT_PAIR, is_pooled = (~pixel & step.pool_mask) == 0;
            int32_t values[RT_LANES];
#pragma HLS array_partition variable = values complete

            if (part == 0 && !is_second)
                sums = finished[taken++];
            for (uint32_t lane = 0; lane < RT_LANES; lane++) {
#pragma HLS unroll
                const int64_t low = rt_sum_of(&step, &sums, lane, is_second);
                const int64_t high = rt_sum_of(&step, &sums, RT_LANES + lane, is_second);
                const int32_t before[RT_PARTS] = {kept[0][lane], kept[1][lane]};
                struct rt_channel_record record = {{0}};

                if (step.record_beats > 0)
                    record = records[lane][block * RT_PARTS + part];
                const int32_t value =
                    rt_finish_lane(&step, part || (step.pools_parts && high > low) ? high : low, record, tables[lane]);

                values[lane] = pixel & step.pool_mask ? rt_max(part ? before[1] : before[0], value) : value;
                kept[0][lane] = part ? before[0] : values[lane];
                kept[1][lane] = part ? values[lane] : before[1];
            }
            if (is_pooled) {
                const struct rt_beat beat = rt_pack(values, step.dst_element);

                rt_scatter(results, 1, beat, address + skipped + (is_second ? step.dst_second : 0), 0,
                           rt_min((int)step.dst_part, (int)(step.dst_pixel - start - skipped)));
            }
            address += is_pooled && part == has_two_parts && is_second == in_pairs ? step.dst_pixel : 0;
        }
    }
}

#endif
