/* TI's intrinsics in plain C, for GCC, which knows no instruction that the C66x added. */
#ifndef CROSS_C6X_H
#define CROSS_C6X_H

/* Control registers are keywords to cl6x. The output is linked and never run, so variables will do. */
extern volatile unsigned DNUM, TSCL, TSCH;

typedef double __float2_t;
typedef struct {
    __float2_t low, high;
} __attribute__((aligned(16))) __x128_t;

union cross_pair {
    __float2_t pair;
    long long bits;
    float lanes[2];
    unsigned words[2];
    short halves[4];
    unsigned char bytes[8];
};

typedef __float2_t __attribute__((may_alias)) cross_any_pair;
typedef long long __attribute__((may_alias)) cross_any_bits;
typedef unsigned __attribute__((may_alias)) cross_any_word;
typedef cross_any_bits __attribute__((aligned(1))) cross_loose_bits;
typedef cross_any_word __attribute__((aligned(1))) cross_loose_word;

#define _amem8_f2(p)       (*(cross_any_pair *)(p))
#define _amem8_f2_const(p) (*(const cross_any_pair *)(p))
#define _amem8(p)          (*(cross_any_bits *)(p))
#define _amem8_const(p)    (*(const cross_any_bits *)(p))
#define _amem4_const(p)    (*(const cross_any_word *)(p))
#define _mem8(p)           (*(cross_loose_bits *)(p))
#define _mem4(p)           (*(cross_loose_word *)(p))
#define _nassert(promise)  ((void)0)

static __inline__ void _mfence(void)
{
    __asm__ volatile("" ::: "memory");
}

static __inline__ unsigned _disable_interrupts(void)
{
    _mfence();
    return 0;
}

static __inline__ void _restore_interrupts(unsigned state)
{
    (void)state;
    _mfence();
}

static __inline__ __float2_t _ftof2(float high, float low)
{
    return (union cross_pair){.lanes = {low, high}}.pair;
}

static __inline__ float _lof2(__float2_t a)
{
    return (union cross_pair){.pair = a}.lanes[0];
}

static __inline__ float _hif2(__float2_t a)
{
    return (union cross_pair){.pair = a}.lanes[1];
}

static __inline__ long long _f2toll(__float2_t a)
{
    return (union cross_pair){.pair = a}.bits;
}

static __inline__ __float2_t _lltof2(long long bits)
{
    return (union cross_pair){.bits = bits}.pair;
}

static __inline__ __float2_t _lof2_128(__x128_t a)
{
    return a.low;
}

static __inline__ __float2_t _hif2_128(__x128_t a)
{
    return a.high;
}

static __inline__ __float2_t _daddsp(__float2_t a, __float2_t b)
{
    return _ftof2(_hif2(a) + _hif2(b), _lof2(a) + _lof2(b));
}

static __inline__ __float2_t _dsubsp(__float2_t a, __float2_t b)
{
    return _ftof2(_hif2(a) - _hif2(b), _lof2(a) - _lof2(b));
}

static __inline__ __float2_t _dmpysp(__float2_t a, __float2_t b)
{
    return _ftof2(_hif2(a) * _hif2(b), _lof2(a) * _lof2(b));
}

static __inline__ __x128_t _cmpysp(__float2_t a, __float2_t b)
{
    return (__x128_t){_ftof2(-(_lof2(a) * _lof2(b)), _lof2(a) * _hif2(b)),
                      _ftof2(_hif2(a) * _hif2(b), _hif2(a) * _lof2(b))};
}

static __inline__ float _rcpsp(float a)
{
    return 1.0F / a;
}

static __inline__ unsigned _ftoi(float a)
{
    return (union cross_pair){.lanes = {a}}.words[0];
}

static __inline__ long long _itoll(unsigned high, unsigned low)
{
    return (union cross_pair){.words = {low, high}}.bits;
}

static __inline__ unsigned _loll(long long a)
{
    return (unsigned)a;
}

static __inline__ unsigned _hill(long long a)
{
    return (unsigned)(a >> 32);
}

static __inline__ __x128_t _llto128(long long high, long long low)
{
    return (__x128_t){_lltof2(low), _lltof2(high)};
}

static __inline__ long long _lo128(__x128_t a)
{
    return _f2toll(a.low);
}

static __inline__ long long _hi128(__x128_t a)
{
    return _f2toll(a.high);
}

static __inline__ unsigned _get32_128(__x128_t a, unsigned word)
{
    return (union cross_pair){.pair = word < 2 ? a.low : a.high}.words[word % 2];
}

static __inline__ int _sshl(int a, unsigned shift)
{
    const int shifted = (int)((unsigned)a << shift);

    return shifted >> shift == a ? shifted : a >> 31 ^ 0x7FFFFFFF;
}

static __inline__ int _spint(float a)
{
    return (int)(a + 12582912.0F - 12582912.0F); /* adding 1.5 * 2^23 rounds */
}

static __inline__ long long _dspint(__float2_t a)
{
    return _itoll(_spint(_hif2(a)), _spint(_lof2(a)));
}

static __inline__ __float2_t _dintsp(long long a)
{
    return _ftof2((float)(int)_hill(a), (float)(int)_loll(a));
}

static __inline__ long long _dshl(long long a, unsigned shift)
{
    return _itoll(_hill(a) << shift, _loll(a) << shift);
}

static __inline__ int _mpylir(int a, int b)
{
    return (int)(((long long)(short)a * b + 0x4000) >> 15);
}

static __inline__ long long _dadd(long long a, long long b)
{
    return _itoll(_hill(a) + _hill(b), _loll(a) + _loll(b));
}

static __inline__ long long _dsub(long long a, long long b)
{
    return _itoll(_hill(a) - _hill(b), _loll(a) - _loll(b));
}

static __inline__ long long _dshr(long long a, unsigned shift)
{
    return _itoll((int)_hill(a) >> shift, (int)_loll(a) >> shift);
}

static __inline__ int cross_clamp(long long value, int low, int high)
{
    return value < low ? low : value > high ? high : (int)value;
}

static __inline__ int _sadd(int a, int b)
{
    return cross_clamp((long long)a + b, -0x7FFFFFFF - 1, 0x7FFFFFFF);
}

static __inline__ int _spack2(int a, int b)
{
    return (int)((unsigned)cross_clamp(a, -32768, 32767) << 16 | (cross_clamp(b, -32768, 32767) & 0xFFFF));
}

static __inline__ unsigned _spacku4(int a, int b)
{
    return (unsigned)cross_clamp(a >> 16, 0, 255) << 24 | cross_clamp((short)a, 0, 255) << 16 |
           cross_clamp(b >> 16, 0, 255) << 8 | cross_clamp((short)b, 0, 255);
}

static __inline__ __x128_t _ito128(unsigned w3, unsigned w2, unsigned w1, unsigned w0)
{
    return _llto128(_itoll(w3, w2), _itoll(w1, w0));
}

static __inline__ __x128_t _dup32_128(unsigned word)
{
    return _ito128(word, word, word, word);
}

static __inline__ unsigned cross_fraction(__x128_t a, __x128_t b, unsigned word)
{
    return cross_clamp(((long long)(int)_get32_128(a, word) * (int)_get32_128(b, word) + 0x40000000) >> 31,
                       -0x7FFFFFFF - 1, 0x7FFFFFFF);
}

static __inline__ __x128_t _qsmpy32r1(__x128_t a, __x128_t b)
{
    return _ito128(cross_fraction(a, b, 3), cross_fraction(a, b, 2), cross_fraction(a, b, 1), cross_fraction(a, b, 0));
}

#define CROSS_LANEWISE(name, field, result)                                                                            \
    static __inline__ long long name(long long left, long long right)                                                  \
    {                                                                                                                  \
        union cross_pair a = {.bits = left}, b = {.bits = right};                                                      \
        unsigned i;                                                                                                    \
        for (i = 0; i < sizeof a / sizeof a.field[0]; i++)                                                             \
            a.field[i] = (result);                                                                                     \
        return a.bits;                                                                                                 \
    }
#define CROSS_LARGER(x, y) ((x) > (y) ? (x) : (y))

CROSS_LANEWISE(_dadd2, halves, (short)(a.halves[i] + b.halves[i]))
CROSS_LANEWISE(_dmax2, halves, (short)CROSS_LARGER(a.halves[i], b.halves[i]))
CROSS_LANEWISE(_dmaxu4, bytes, CROSS_LARGER(a.bytes[i], b.bytes[i]))

static __inline__ long long _unpkbu4(unsigned a)
{
    return _itoll((a >> 16 & 0xFF) | (a >> 24) << 16, (a & 0xFF) | (a >> 8 & 0xFF) << 16);
}

static __inline__ __x128_t _dmpy2(long long left, long long right)
{
    const union cross_pair a = {.bits = left}, b = {.bits = right};

    return _llto128(_itoll(a.halves[3] * b.halves[3], a.halves[2] * b.halves[2]),
                    _itoll(a.halves[1] * b.halves[1], a.halves[0] * b.halves[0]));
}

/* Only the imaginary parts, which are all that the kernels read. */
static __inline__ __x128_t _cmatmpy(long long vector, __x128_t matrix)
{
    const union cross_pair v = {.bits = vector}, top = {.pair = matrix.low}, bottom = {.pair = matrix.high};
    long long columns[2];
    int i;

    for (i = 0; i < 2; i++)
        columns[i] = _itoll(0, v.halves[0] * top.halves[2 * i + 1] + v.halves[1] * top.halves[2 * i] +
                                   v.halves[2] * bottom.halves[2 * i + 1] + v.halves[3] * bottom.halves[2 * i]);
    return _llto128(columns[1], columns[0]);
}

#endif
