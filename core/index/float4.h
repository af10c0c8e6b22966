/* Four floats at once, in the vector instructions that every supported processor has. */
#ifndef CAROM_INDEX_FLOAT4_H
#define CAROM_INDEX_FLOAT4_H

#include <stdint.h>

#ifdef __wasm_simd128__
#include <wasm_simd128.h>
#endif

typedef float float4 __attribute__((vector_size(16)));

/* What a comparison gives: all ones in each lane where it holds. */
typedef int32_t truth4 __attribute__((vector_size(16)));

static inline float4 float4_all(float value)
{
    return (float4){value, value, value, value};
}

static inline float4 float4_choose(truth4 first, float4 a, float4 b)
{
    return (float4)((first & (truth4)a) | (~first & (truth4)b));
}

static inline float4 float4_lesser(float4 a, float4 b)
{
#ifdef __SSE__
    return __builtin_ia32_minps(a, b);
#elif defined(__wasm_simd128__)
    return (float4)wasm_f32x4_pmin((v128_t)b, (v128_t)a);
#else
    return float4_choose(a < b, a, b);
#endif
}

static inline float4 float4_greater(float4 a, float4 b)
{
#ifdef __SSE__
    return __builtin_ia32_maxps(a, b);
#elif defined(__wasm_simd128__)
    return (float4)wasm_f32x4_pmax((v128_t)b, (v128_t)a);
#else
    return float4_choose(a > b, a, b);
#endif
}

/* Bit i is lane i. */
static inline unsigned truth4_bits(truth4 truth)
{
#ifdef __SSE__
    return (unsigned)__builtin_ia32_movmskps((float4)truth);
#elif defined(__wasm_simd128__)
    return wasm_i32x4_bitmask((v128_t)truth);
#else
    return (unsigned)((truth[0] & 1) | (truth[1] & 2) | (truth[2] & 4) | (truth[3] & 8));
#endif
}

#endif
