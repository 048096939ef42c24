#include "runtime/c66x/integers.h"

#define LIMIT_SPARE_BITS 5  /* above RT_LEVEL_LIMIT and its sign */
#define LEVEL_SPARE_BITS 11 /* above RT_LEVEL_BITS and a sign */

/* A constant in every call, so that no test of it is left in a loop. */
enum ending { TO_HALFWORD, TO_BYTE, BY_TABLE };

/* A wide sum first drops some low bits to fit a word. A shift up saturates at the limit, and one down follows. */
struct rescaling {
    unsigned high_up, up;
    int low_down, down, multiplier;
};

struct finishing {
    int32_t bias, slope;
    int32_t bend; /* the level below which the slope applies */
    const int32_t *table;
    struct rescaling result; /* of the table's value */
    int bits;
};

void rt_open_op(struct rt_integer_op *op, const struct rt_layer *layer, const struct rt_tile *tile, int src_bytes,
                int dst_bytes)
{
    op->src_bytes = src_bytes;
    op->dst_bytes = dst_bytes;
    op->activation = layer->activation;
    op->slope = rt_negative_slope(layer->activation);
    op->channels = (const struct rt_channel *)tile->weights;
    op->table = (const int32_t *)(op->channels + tile->channels);
    op->weights = op->table + rt_table_words(layer->activation);
    op->dst = tile->dst;
}

static inline void find_rescaling(struct rescaling *rescaling, const struct rt_rescale *by, int is_wide)
{
    /* One bit is left for the second shift, so that it saturates whatever the first did. */
    const int dropped = is_wide ? rt_min(rt_max(1 - LIMIT_SPARE_BITS - by->shift, 0), RT_LOW_BITS) : 0;
    const int shift = by->shift + dropped;

    rescaling->multiplier = by->multiplier;
    rescaling->high_up = (unsigned)(RT_LOW_BITS - dropped);
    rescaling->low_down = dropped;
    rescaling->up = (unsigned)rt_max(shift + LIMIT_SPARE_BITS, 0);
    rescaling->down = rt_min(rt_max(-shift, LIMIT_SPARE_BITS), 31);
}

static inline void find_finishing(struct finishing *finishing, const struct rt_integer_op *op, int channel)
{
    finishing->bias = op->channels[channel].bias;
    finishing->slope = op->slope;
    finishing->bend = op->activation == RT_LINEAR ? INT32_MIN : 0;
    finishing->table = op->table;
    find_rescaling(&finishing->result, &op->channels[channel].result, 0);
    finishing->bits = 8 * op->dst_bytes;
}

/* All of rt_rescaled but the multiplication. A wide sum is its high word times 2 ^ RT_LOW_BITS, plus a `rest` below
 * 2 ^ 30. `is_wide` is a constant in every call from a loop. */
static inline int32_t shifted(int is_wide, int32_t rest, int32_t high, const struct rescaling *by)
{
    const int32_t sum = is_wide ? _sadd(_sshl(high, by->high_up), rest >> by->low_down) : rest;

    return rt_max(_sshl(sum, by->up) >> by->down, -RT_LEVEL_LIMIT);
}

static inline int32_t rescaled(int32_t value, const struct rescaling *by)
{
    return _mpylir(by->multiplier, shifted(0, value, 0, by));
}

static inline void store(enum ending ending, void *dst, int at, int32_t level, const struct finishing *by)
{
    const int bits = ending == BY_TABLE ? by->bits : ending == TO_HALFWORD ? 16 : 8;
    int32_t value;

    level += by->bias;
    if (ending == BY_TABLE)
        level = rescaled(rt_look_up(by->table, level), &by->result);
    else if (level < by->bend)
        level = _mpylir(by->slope, level);
    value = _sshl(level + (1 << (RT_LEVEL_BITS - bits)), LEVEL_SPARE_BITS) >> (32 - bits);
    if (bits == 16)
        ((int16_t *)dst)[at] = (int16_t)value;
    else
        ((int8_t *)dst)[at] = (int8_t)value;
}

static inline void store_channel(enum ending ending, int is_wide, const struct rt_integer_op *op, int channel,
                                 const int *offsets, int count, const int32_t *sums)
{
    char *restrict dst = (char *)op->dst + channel * op->dst_bytes;
    struct rescaling by;
    struct finishing finishing;
    int i;

    find_rescaling(&by, &op->channels[channel].sum, is_wide);
    find_finishing(&finishing, op, channel);
#pragma MUST_ITERATE(1)
    for (i = 0; i < count; i++, sums += RT_OCTET << is_wide) {
        const int32_t high = is_wide ? sums[2] : 0,
                      rest = (int32_t)((uint32_t)sums[0] - ((uint32_t)high << RT_LOW_BITS));

        store(ending, dst, offsets[i], _mpylir(by.multiplier, shifted(is_wide, rest, high, &by)), &finishing);
    }
}

static inline long long shifted_pair(int is_wide, const int32_t *sums, const struct rescaling *first,
                                     const struct rescaling *second)
{
    const long long highs = is_wide ? _amem8_const(sums + 2) : 0;
    const long long rests = is_wide ? _dsub(_amem8_const(sums), _dshl(highs, RT_LOW_BITS)) : _amem8_const(sums);

    return _itoll((unsigned)shifted(is_wide, (int32_t)_hill(rests), (int32_t)_hill(highs), second),
                  (unsigned)shifted(is_wide, (int32_t)_loll(rests), (int32_t)_loll(highs), first));
}

static inline unsigned saturated_pair(long long words)
{
    return (unsigned)_spack2((int)_hill(words), (int)_loll(words));
}

static inline long long saturated_four(__x128_t words)
{
    return _itoll(saturated_pair(_hi128(words)), saturated_pair(_lo128(words)));
}

/* Four channels with no table; `bytes` is a constant too. QSMPY32R1 rounds as rt_times_fraction does, with 31 bits of
 * fraction. A slope leaves a negative level greater and any other no greater, and narrowing keeps their order. */
static inline void store_four(int bytes, int is_wide, const struct rt_integer_op *op, int first, const int *offsets,
                              int count, const int32_t *sums)
{
    const struct rt_channel *own = op->channels + first;
    const __x128_t multipliers = _ito128((unsigned)own[3].sum.multiplier << 16, (unsigned)own[2].sum.multiplier << 16,
                                         (unsigned)own[1].sum.multiplier << 16, (unsigned)own[0].sum.multiplier << 16);
    const __x128_t slope = _dup32_128(op->activation == RT_LINEAR ? INT32_MAX : (unsigned)op->slope << 16);
    const __x128_t narrowing = _dup32_128(1U << (30 - RT_LEVEL_BITS + 8 * bytes));
    const long long low_biases = _itoll((unsigned)own[1].bias, (unsigned)own[0].bias);
    const long long high_biases = _itoll((unsigned)own[3].bias, (unsigned)own[2].bias);
    char *restrict dst = (char *)op->dst + first * bytes;
    struct rescaling a, b, c, d;
    int i;

    find_rescaling(&a, &own[0].sum, is_wide);
    find_rescaling(&b, &own[1].sum, is_wide);
    find_rescaling(&c, &own[2].sum, is_wide);
    find_rescaling(&d, &own[3].sum, is_wide);
#pragma MUST_ITERATE(1)
    for (i = 0; i < count; i++, sums += RT_OCTET << is_wide) {
        const __x128_t scaled = _qsmpy32r1(
            _llto128(shifted_pair(is_wide, sums + (2 << is_wide), &c, &d), shifted_pair(is_wide, sums, &a, &b)),
            multipliers);
        const __x128_t levels = _llto128(_dadd(_hi128(scaled), high_biases), _dadd(_lo128(scaled), low_biases));
        const long long four = _dmax2(saturated_four(_qsmpy32r1(levels, narrowing)),
                                      saturated_four(_qsmpy32r1(_qsmpy32r1(levels, slope), narrowing)));

        if (bytes == 2) {
            _mem8(dst + 2 * offsets[i]) = four;
        } else { /* bytes can only be saturated as unsigned */
            const long long raised = _dadd2(four, _itoll(0x00800080U, 0x00800080U));

            _mem4(dst + offsets[i]) = _spacku4((int)_hill(raised), (int)_loll(raised)) ^ 0x80808080U;
        }
    }
}

static inline void store_channels(enum ending ending, int is_wide, const struct rt_integer_op *op, int first,
                                  int channels, const int *offsets, int count, const int32_t *sums)
{
    int i = 0;

    for (; ending != BY_TABLE && i + RT_INTEGER_TERMS <= channels; i += RT_INTEGER_TERMS)
        store_four(ending == TO_HALFWORD ? 2 : 1, is_wide, op, first + i, offsets, count, sums + (i << is_wide));
    for (; i < channels; i++)
        store_channel(ending, is_wide, op, first + i, offsets, count, sums + i + (is_wide ? i & ~1 : 0));
}

void rt_store_sums(const struct rt_integer_op *op, int first, int channels, const int *offsets, int count,
                   const int32_t *sums, int is_wide)
{
    if (op->slope == RT_BY_TABLE && is_wide)
        store_channels(BY_TABLE, 1, op, first, channels, offsets, count, sums);
    else if (op->slope == RT_BY_TABLE)
        store_channels(BY_TABLE, 0, op, first, channels, offsets, count, sums);
    else if (op->dst_bytes == 2 && is_wide)
        store_channels(TO_HALFWORD, 1, op, first, channels, offsets, count, sums);
    else if (op->dst_bytes == 2)
        store_channels(TO_HALFWORD, 0, op, first, channels, offsets, count, sums);
    else if (is_wide)
        store_channels(TO_BYTE, 1, op, first, channels, offsets, count, sums);
    else
        store_channels(TO_BYTE, 0, op, first, channels, offsets, count, sums);
}

static inline void store_added(enum ending ending, int bytes, const struct rt_integer_op *op, int channel,
                               const int *offsets, int count, const void *src, const int *src_offsets, const void *side,
                               const int *side_offsets)
{
    char *restrict dst = (char *)op->dst + channel * op->dst_bytes;
    struct rescaling by_src, by_side;
    struct finishing finishing;
    int i;

    find_rescaling(&by_src, &op->channels[channel].sum, 0);
    find_rescaling(&by_side, &op->channels[channel].side, 0);
    find_finishing(&finishing, op, channel);
    src = (const char *)src + channel * bytes;
    side = (const char *)side + channel * bytes;
#pragma MUST_ITERATE(1)
    for (i = 0; i < count; i++) {
        const int32_t level = rescaled(rt_element(bytes, src, src_offsets[i]), &by_src) +
                              rescaled(rt_element(bytes, side, side_offsets[i]), &by_side);

        store(ending, dst, offsets[i], level, &finishing);
    }
}

void rt_store_added(const struct rt_integer_op *op, int channel, const int *offsets, int count, const void *src,
                    const int *src_offsets, const void *side, const int *side_offsets)
{
    if (op->slope == RT_BY_TABLE)
        store_added(BY_TABLE, op->src_bytes, op, channel, offsets, count, src, src_offsets, side, side_offsets);
    else if (op->src_bytes == 2 && op->dst_bytes == 2)
        store_added(TO_HALFWORD, 2, op, channel, offsets, count, src, src_offsets, side, side_offsets);
    else if (op->src_bytes == 2)
        store_added(TO_BYTE, 2, op, channel, offsets, count, src, src_offsets, side, side_offsets);
    else if (op->dst_bytes == 2)
        store_added(TO_HALFWORD, 1, op, channel, offsets, count, src, src_offsets, side, side_offsets);
    else
        store_added(TO_BYTE, 1, op, channel, offsets, count, src, src_offsets, side, side_offsets);
}
