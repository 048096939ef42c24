/* Compares the tuned way from a sum to a stored number with runtime/integer.h, at every shift and around every limit.
 * main returns 0, or the line of the check that failed. */
#include "integers.h"

#define PIXELS   8
#define CHANNELS 7 /* four together, and three alone */

static uint64_t state = 1;

static uint32_t draw(void)
{
    state = state * 6364136223846793005ULL + 1442695040888963407ULL;
    return (uint32_t)(state >> 32);
}

/* Of any length up to `bits`, and often next to a power of two. */
static int64_t draw_sum(int bits)
{
    const int64_t power = (int64_t)1 << draw() % (uint32_t)bits;
    const int64_t magnitude = draw() % 2 ? power - draw() % 3 : (int64_t)((uint64_t)draw() << 16 ^ draw()) % power;

    return draw() % 2 ? magnitude : -magnitude;
}

/* As runs leave it: the low bits of each are in the low word alone. */
static void store_wide(int32_t *low, int64_t sum)
{
    const uint32_t rest = draw() >> (3 + draw() % 29);

    low[0] = (int32_t)(uint32_t)sum;
    low[2] = (int32_t)((sum - rest) >> RT_LOW_BITS);
}

static int check(struct rt_integer_op *op, int is_wide)
{
    int64_t sums[PIXELS][CHANNELS];
    int32_t words[PIXELS * 2 * RT_OCTET];
    int16_t stored[PIXELS * CHANNELS];
    int offsets[PIXELS], i, c;

    for (i = 0; i < PIXELS; i++) {
        offsets[i] = i * CHANNELS;
        for (c = 0; c < CHANNELS; c++) {
            sums[i][c] = draw_sum(is_wide ? 46 : 31);
            if (is_wide)
                store_wide(words + 2 * RT_OCTET * i + c / 2 * 4 + c % 2, sums[i][c]);
            else
                words[i * RT_OCTET + c] = (int32_t)sums[i][c];
        }
    }
    op->dst = stored;
    rt_store_sums(op, 0, CHANNELS, offsets, PIXELS, words, is_wide);
    op->dst = 0;
    for (i = 0; i < PIXELS; i++)
        for (c = 0; c < CHANNELS; c++)
            if (rt_element(op->dst_bytes, stored, i * CHANNELS + c) !=
                rt_finish(rt_rescaled(sums[i][c], op->channels[c].sum), &op->channels[c], op->activation, 0,
                          8 * op->dst_bytes))
                return __LINE__;
    return 0;
}

static void draw_channel(struct rt_channel *channel, int shift)
{
    channel->sum.shift = (int16_t)shift;
    channel->sum.multiplier = (int16_t)(draw() % 32768 >> draw() % 15);
    channel->side = channel->result = channel->sum;
    /* Some biases bring a saturated sum back within range. */
    channel->bias = draw() % 4 ? (int32_t)draw_sum(22) : channel->sum.multiplier * (draw() % 2 ? 2048 : -2048);
}

int main(void)
{
    struct rt_channel channels[CHANNELS];
    struct rt_integer_op op;
    int shift, trial, c, line = 0;

    op.channels = channels;
    op.table = 0;
    for (shift = 0; shift < 74; shift++) {
        for (trial = 0; trial < 64 && !line; trial++) {
            op.dst_bytes = 1 + trial % 2;
            op.activation = trial / 4 % 4; /* linear, relu, leaky and relie */
            op.slope = rt_negative_slope(op.activation);
            for (c = 0; c < CHANNELS; c++)
                draw_channel(&channels[c], (shift + 9 * c) % 74 - 47);
            line = check(&op, trial / 2 % 2);
        }
    }
    return line;
}
