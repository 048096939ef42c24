/* The integer intrinsics of c6x.h. Vectors hold the lanes, lowest first. */
#ifndef BOARD_C6X_INTEGER_H
#define BOARD_C6X_INTEGER_H

typedef __LANES(signed char, 4) __i8x4;
typedef __LANES(unsigned char, 4) __u8x4;
typedef __LANES(unsigned char, 8) __u8x8;
typedef __LANES(short, 2) __i16x2;
typedef __LANES(short, 4) __i16x4;
typedef __LANES(unsigned short, 4) __u16x4;
typedef __LANES(int, 2) __i32x2;
typedef __LANES(int, 4) __i32x4;
typedef __LANES(short, 8) __i16x8;
typedef __LANES(int, 8) __i32x8;
typedef __LANES(long long, 4) __i64x4;

#define __WIDEN(wide, narrow, value)     __builtin_convertvector(__AS(narrow, value), wide)
#define __LANEWISE(type, a, operator, b) __AS(long long, __AS(type, a) operator __AS(type, b))
/* The lanes of `a` that are `operator` those of `b`, and otherwise those of `b`. */
#define __CHOOSE(type, a, operator, b) ((b) ^ (((a) ^ (b)) & __LANEWISE(type, a, operator, b)))

/* clang-format off */

__GLUE long long __clamp(long long value, long long low, long long high) { return value < low ? low : value > high ? high : value; }
__GLUE int __saturate32(long long value) { return (int)__clamp(value, -0x80000000LL, 0x7FFFFFFF); }
__GLUE unsigned __saturate16(int value) { return (unsigned)__clamp(value, -0x8000, 0x7FFF) & 0xFFFF; }
__GLUE int __sum4(__i32x4 lanes) { return lanes[0] + lanes[1] + lanes[2] + lanes[3]; }
__GLUE unsigned __dot2(unsigned a, unsigned b) { return (unsigned)((short)a * (short)b) + (unsigned)(((int)a >> 16) * ((int)b >> 16)); }
__GLUE __i32x4 __products(long long a, long long b) { return __WIDEN(__i32x4, __i16x4, a) * __WIDEN(__i32x4, __i16x4, b); }
__GLUE __i64x4 __long_products(long long a, long long b) { return __builtin_convertvector(__products(a, b), __i64x4); }
__GLUE long long __long_sum4(__i64x4 lanes) { return lanes[0] + lanes[1] + lanes[2] + lanes[3]; }
__GLUE int __dot4(long long a, long long b) { return __saturate32(__long_sum4(__long_products(a, b))); }
__GLUE unsigned __bytes2(int halves) { return (unsigned)(__clamp(halves >> 16, 0, 255) << 8 | __clamp((short)halves, 0, 255)); }

/* ---- Multiplies ---- */

__INTRINSIC int _dotp2(int a, int b) { return (int)__dot2(a, b); }
__INTRINSIC int _dotp4h(long long a, long long b) { return __dot4(a, b); }
__INTRINSIC long long _ddotp4h(__x128_t a, __x128_t b) { return _itoll(__dot4(_hi128(a), _hi128(b)), __dot4(_lo128(a), _lo128(b))); }
/* Halves 1 and 0, and halves 2 and 1, of `a`. */
__INTRINSIC long long _ddotpl2(long long a, unsigned b) { return _itoll(__dot2((unsigned)(a >> 16), b), __dot2((unsigned)a, b)); }
__INTRINSIC int _dotpsu4(int a, unsigned b) { return __sum4(__WIDEN(__i32x4, __i8x4, a) * __WIDEN(__i32x4, __u8x4, b)); }
__INTRINSIC long long _mpy2ll(int a, int b) { return __AS(long long, __WIDEN(__i32x2, __i16x2, a) * __WIDEN(__i32x2, __i16x2, b)); }
__INTRINSIC __x128_t _dmpy2(long long a, long long b) { return __X128(__products(a, b)); }
__INTRINSIC long long _mpysu4ll(int a, unsigned b) { return __AS(long long, __WIDEN(__i16x4, __i8x4, a) * __WIDEN(__i16x4, __u8x4, b)); }
__INTRINSIC long long _mpy32ll(int a, int b) { return (long long)a * b; }
__INTRINSIC int _mpylir(int a, int b) { return (int)(((long long)(short)a * b + 0x4000) >> 15); }
__INTRINSIC __x128_t _qsmpy32r1(__x128_t a, __x128_t b)
{
    const __i64x4 exact = (__WIDEN(__i64x4, __i32x4, a.__lanes) * __WIDEN(__i64x4, __i32x4, b.__lanes) + 0x40000000) >> 31;

    return __X128(__builtin_convertvector(exact + (exact > 0x7FFFFFFF), __i32x4));
}
__INTRINSIC int _mpyhir(int a, int b) { return (int)(((long long)(a >> 16) * b + 0x4000) >> 15); }

/* ---- Sums, shifts, comparisons and packing ---- */

__INTRINSIC long long _dadd(long long a, long long b) { return __LANEWISE(__u32x2, a, +, b); }
__INTRINSIC long long _dsub(long long a, long long b) { return __LANEWISE(__u32x2, a, -, b); }
__INTRINSIC long long _dadd2(long long a, long long b) { return __LANEWISE(__u16x4, a, +, b); }
__INTRINSIC long long _dshl(long long a, unsigned count) { return __AS(long long, __AS(__u32x2, a) << (count & 31)); }
__INTRINSIC int _sadd(int a, int b) { return __saturate32((long long)a + b); }
__INTRINSIC int _sshl(int a, unsigned count) { return __saturate32(a * (1LL << (count & 31))); }
__INTRINSIC long long _dshr(long long a, unsigned count) { return __AS(long long, __AS(__i32x2, a) >> (int)(count & 31)); }
__INTRINSIC long long _dmax2(long long a, long long b) { return __CHOOSE(__i16x4, a, >, b); }
__INTRINSIC long long _dmin2(long long a, long long b) { return __CHOOSE(__i16x4, a, <, b); }
__INTRINSIC long long _dmaxu4(long long a, long long b) { return __CHOOSE(__u8x8, a, >, b); }
__INTRINSIC long long _dminu4(long long a, long long b) { return __CHOOSE(__u8x8, a, <, b); }
__INTRINSIC unsigned _pack2(unsigned a, unsigned b) { return a << 16 | (b & 0xFFFF); }
__INTRINSIC unsigned _packh2(unsigned a, unsigned b) { return (a & 0xFFFF0000U) | b >> 16; }
__INTRINSIC unsigned _packlh2(unsigned a, unsigned b) { return a << 16 | b >> 16; }
__INTRINSIC unsigned _shrmb(unsigned a, unsigned b) { return a << 24 | b >> 8; }
__INTRINSIC unsigned _shlmb(unsigned a, unsigned b) { return b << 8 | a >> 24; }
__INTRINSIC int _ext(int a, unsigned left, unsigned right) { return (int)((unsigned)a << (left & 31)) >> (right & 31); }
__INTRINSIC int _spack2(int a, int b) { return (int)(__saturate16(a) << 16 | __saturate16(b)); }
__INTRINSIC unsigned _spacku4(int a, int b) { return __bytes2(a) << 16 | __bytes2(b); }
__INTRINSIC long long _unpkbu4(unsigned a) { return __AS(long long, __WIDEN(__u16x4, __u8x4, a)); }
__INTRINSIC long long _unpkh2(unsigned a) { return __AS(long long, __WIDEN(__i32x2, __i16x2, a)); }

/* clang-format on */

/* The real part of one column of CMATMPY. */
__GLUE int __real_dot(long long vector, unsigned first, unsigned second)
{
    const __i64x4 like = __long_products(vector, _itoll(second, first));

    return __saturate32(like[1] - like[0] + like[3] - like[2]);
}

/* Both columns' imaginary parts, in a form that the host does in a few vector instructions. A sum of two products is
 * above -2^31 and at most 2^31, so less one it fits a word. */
__GLUE __i32x2 __imaginary_dots(long long vector, __x128_t matrix)
{
    const __i16x4 terms = __AS(__i16x4, vector);
    const __i32x8 products =
        __builtin_convertvector(__builtin_shufflevector(terms, terms, 1, 0, 1, 0, 3, 2, 3, 2), __i32x8) *
        __WIDEN(__i32x8, __i16x8, matrix.__lanes);
    const __u32x4 pairs = __AS(__u32x4, __builtin_shufflevector(products, products, 0, 2, 4, 6)) +
                          __AS(__u32x4, __builtin_shufflevector(products, products, 1, 3, 5, 7));
    const __i64x4 less_one = __WIDEN(__i64x4, __i32x4, pairs - 1);
    __i64x2 sums =
        __builtin_shufflevector(less_one, less_one, 0, 1) + __builtin_shufflevector(less_one, less_one, 2, 3) + 2;

    sums = __builtin_elementwise_max(sums, (__i64x2){-0x80000000LL, -0x80000000LL});
    return __builtin_convertvector(__builtin_elementwise_min(sums, (__i64x2){0x7FFFFFFF, 0x7FFFFFFF}), __i32x2);
}

/* Each word is a complex number, with its real part in the high half. */
__INTRINSIC __x128_t _cmatmpy(long long vector, __x128_t matrix)
{
    const __i32x2 imaginary = __imaginary_dots(vector, matrix);

    return _ito128(__real_dot(vector, _get32_128(matrix, 1), _get32_128(matrix, 3)), imaginary[1],
                   __real_dot(vector, _get32_128(matrix, 0), _get32_128(matrix, 2)), imaginary[0]);
}

#endif
