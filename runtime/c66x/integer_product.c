#include "runtime/c66x/integer_product.h"

#define FOUR RT_INTEGER_TERMS

/* A pixel's sums for an octet. */
struct sums {
    int32_t f0, f1, f2, f3, f4, f5, f6, f7;
};

/* CMATMPY multiplies two complex numbers by a 2 x 2 matrix of them. Each imaginary part is a sum of four real products,
 * so with the weights packed to suit, it is four terms of one pixel for two filters. */
static inline void accumulate(int32_t *first, int32_t *second, long long terms, __x128_t weights)
{
    const __x128_t products = _cmatmpy(terms, weights);

    *first += (int32_t)_get32_128(products, 0);
    *second += (int32_t)_get32_128(products, 2);
}

/* Each side of the core loads the terms itself, which `volatile` keeps apart: no unit is left to copy them across. */
static inline void accumulate_octet(struct sums *sums, const volatile long long *terms, __x128_t w0, __x128_t w1,
                                    __x128_t w2, __x128_t w3)
{
    long long four = *terms;

    accumulate(&sums->f0, &sums->f1, four, w0);
    accumulate(&sums->f2, &sums->f3, four, w1);
    four = *terms;
    accumulate(&sums->f4, &sums->f5, four, w2);
    accumulate(&sums->f6, &sums->f7, four, w3);
}

static inline __x128_t load_matrix(const int16_t *weights, int index)
{
    return _llto128(_amem8_const(weights + 2 * FOUR * index + FOUR), _amem8_const(weights + 2 * FOUR * index));
}

static inline void store_sums(int32_t *to, const struct sums *sums)
{
    _amem8(to) = _itoll((unsigned)sums->f1, (unsigned)sums->f0);
    _amem8(to + 2) = _itoll((unsigned)sums->f3, (unsigned)sums->f2);
    _amem8(to + 4) = _itoll((unsigned)sums->f5, (unsigned)sums->f4);
    _amem8(to + 6) = _itoll((unsigned)sums->f7, (unsigned)sums->f6);
}

/* Four terms take 16 CMATMPY, 32 additions and 16 loads: 128 multiply-adds in 8 cycles, with all eight units busy.
 * Segments and quads are one loop, and the next turn's addresses are found while this one's sums are stored. */
void rt_multiply_slab(int32_t *runs, const struct rt_windows *windows, const struct rt_segment *head,
                      const int16_t *weights)
{
    const char *const src = windows->src;
    const int *const first = windows->corners, *const last = first + (windows->quads - 1) * RT_QUAD, *corners = first;
    const struct rt_segment *segment = head, *const end = head + head->slab_segments;
    const char *pa = src + head->at + first[0], *pb = src + head->at + first[1];
    const char *pc = src + head->at + first[2], *pd = src + head->at + first[3];
    int fours = head->terms >> 2;

    do {
        const int wraps = corners == last;
        const int16_t *matrices = weights;
        struct sums a = {0, 0, 0, 0, 0, 0, 0, 0}, b = a, c = a, d = a;
        const char *start;
        int i;

#pragma MUST_ITERATE(1)
#pragma UNROLL(1)
        for (i = 0; i != fours; i++, matrices += FOUR * RT_OCTET) {
            const __x128_t w0 = load_matrix(matrices, 0), w1 = load_matrix(matrices, 1);
            const __x128_t w2 = load_matrix(matrices, 2), w3 = load_matrix(matrices, 3);

            accumulate_octet(&a, (const long long *)pa + i, w0, w1, w2, w3);
            accumulate_octet(&b, (const long long *)pb + i, w0, w1, w2, w3);
            accumulate_octet(&c, (const long long *)pc + i, w0, w1, w2, w3);
            accumulate_octet(&d, (const long long *)pd + i, w0, w1, w2, w3);
        }
        weights = wraps ? matrices : weights;
        corners = wraps ? first : corners + RT_QUAD;
        segment += wraps;
        fours = segment->terms >> 2;
        start = src + segment->at;
        pa = start + corners[0];
        pb = start + corners[1];
        pc = start + corners[2];
        pd = start + corners[3];
        store_sums(runs, &a);
        store_sums(runs + RT_OCTET, &b);
        store_sums(runs + 2 * RT_OCTET, &c);
        store_sums(runs + 3 * RT_OCTET, &d);
        runs += RT_QUAD_SUMS;
    } while (segment != end);
}

/* The wide sums of four filters. */
struct totals {
    long long first_low, first_high, second_low, second_high;
};

static inline void add_run(struct totals *totals, const long long *run)
{
    const long long first = _amem8_const(run), second = _amem8_const(run + 1);

    totals->first_low = _dadd(totals->first_low, first);
    totals->first_high = _dadd(totals->first_high, _dshr(first, RT_LOW_BITS));
    totals->second_low = _dadd(totals->second_low, second);
    totals->second_high = _dadd(totals->second_high, _dshr(second, RT_LOW_BITS));
}

static inline void add_three_runs(struct totals *totals, const long long *run, int pairs)
{
    add_run(totals, run);
    add_run(totals, run + pairs);
    add_run(totals, run + 2 * pairs);
}

/* `count` and `starts` are constants in every call. */
static inline void flush(int count, int starts, long long *restrict wide, const long long *restrict runs, int pairs)
{
    int left;

#pragma MUST_ITERATE(8)
    for (left = pairs; left > 0; left -= 2, runs += 2, wide += 4) {
        struct totals totals;

        totals.first_low = _amem8_const(starts ? runs : wide);
        totals.first_high = starts ? _dshr(totals.first_low, RT_LOW_BITS) : _amem8_const(wide + 1);
        totals.second_low = _amem8_const(starts ? runs + 1 : wide + 2);
        totals.second_high = starts ? _dshr(totals.second_low, RT_LOW_BITS) : _amem8_const(wide + 3);
        if (!starts)
            add_run(&totals, runs);
        if (count > 1)
            add_run(&totals, runs + pairs);
        if (count > 2)
            add_run(&totals, runs + 2 * pairs);
        if (count > 3)
            add_three_runs(&totals, runs + 3 * pairs, pairs);
        if (count > 6)
            add_three_runs(&totals, runs + 6 * pairs, pairs);
        _amem8(wide) = totals.first_low;
        _amem8(wide + 1) = totals.first_high;
        _amem8(wide + 2) = totals.second_low;
        _amem8(wide + 3) = totals.second_high;
    }
}

/* Takes as many as one loop can, of the numbers that 3x3 and 1x1 windows give, and returns how many that was. */
static inline int flush_some(int starts, long long *wide, const long long *runs, int count, int pairs)
{
    if (count >= 9) {
        flush(9, starts, wide, runs, pairs);
        return 9;
    }
    if (count >= 6) {
        flush(6, starts, wide, runs, pairs);
        return 6;
    }
    if (count >= 3) {
        flush(3, starts, wide, runs, pairs);
        return 3;
    }
    if (count == 2)
        flush(2, starts, wide, runs, pairs);
    else
        flush(1, starts, wide, runs, pairs);
    return count;
}

void rt_flush_runs(int32_t *wide, const int32_t *runs, int count, int quads, int starts)
{
    const int pairs = quads * (RT_QUAD_SUMS / 2);
    int done = starts ? flush_some(1, (long long *)wide, (const long long *)runs, count, pairs) : 0;

    while (done < count)
        done += flush_some(0, (long long *)wide, (const long long *)runs + done * pairs, count - done, pairs);
}
