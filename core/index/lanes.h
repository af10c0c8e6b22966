/* Vectors of floats: a whole block row with AVX2, and elsewhere half of one, which every x86-64 and
 * arm64 processor can do. Arithmetic and comparisons are the compiler's own operators. */
#ifndef CAROM_INDEX_LANES_H
#define CAROM_INDEX_LANES_H

#include <string.h>

#include "index/blocks.h"

#if defined(__AVX2__)
#include <immintrin.h>
enum { WIDTH = 8 };
#elif defined(__SSE2__)
#include <emmintrin.h>
enum { WIDTH = 4 };
#elif defined(__aarch64__)
#include <arm_neon.h>
enum { WIDTH = 4 };
#elif defined(__wasm_simd128__)
#include <wasm_simd128.h>
enum { WIDTH = 4 };
#else
enum { WIDTH = 4 };
#endif

typedef float floats __attribute__((vector_size(WIDTH * 4), may_alias));
typedef int32_t truths __attribute__((vector_size(WIDTH * 4), may_alias)); /* 0 or -1 */

/* From a row of a block; `lane` is a multiple of WIDTH. */
SPECIALISED floats floats_at(const float *row, int lane)
{
    return *(const floats *)(row + lane);
}

/* From and to memory that need not be aligned. */
SPECIALISED floats floats_from(const float *values)
{
    floats lanes;
    memcpy(&lanes, values, sizeof lanes);
    return lanes;
}

SPECIALISED truths truths_from(const uint32_t *values)
{
    truths lanes;
    memcpy(&lanes, values, sizeof lanes);
    return lanes;
}

SPECIALISED void truths_to(uint32_t *values, truths lanes)
{
    typedef uint32_t unaligned __attribute__((vector_size(WIDTH * 4), aligned(4)));
    *(unaligned *)values = (unaligned)lanes;
}

SPECIALISED void floats_to(float *values, floats lanes)
{
    typedef float unaligned __attribute__((vector_size(WIDTH * 4), aligned(4)));
    *(unaligned *)values = lanes;
}

SPECIALISED floats floats_abs(floats values)
{
    return (floats)((truths)values & INT32_MAX);
}

SPECIALISED floats floats_of(float value)
{
    return value - (floats){0};
}

/* Neither operand is ever NaN. */
SPECIALISED floats floats_min(floats a, floats b)
{
#if defined(__AVX2__)
    return _mm256_min_ps(a, b);
#elif defined(__SSE2__)
    return _mm_min_ps(a, b);
#elif defined(__aarch64__)
    return vminq_f32(a, b);
#elif defined(__wasm_simd128__)
    return (floats)wasm_f32x4_pmin((v128_t)b, (v128_t)a);
#else
    return (floats)(((truths)a & (a < b)) | ((truths)b & ~(a < b)));
#endif
}

SPECIALISED floats floats_max(floats a, floats b)
{
#if defined(__AVX2__)
    return _mm256_max_ps(a, b);
#elif defined(__SSE2__)
    return _mm_max_ps(a, b);
#elif defined(__aarch64__)
    return vmaxq_f32(a, b);
#elif defined(__wasm_simd128__)
    return (floats)wasm_f32x4_pmax((v128_t)b, (v128_t)a);
#else
    return (floats)(((truths)a & (a > b)) | ((truths)b & ~(a > b)));
#endif
}

SPECIALISED truths lane_numbers(void)
{
    static const _Alignas(32) int32_t numbers[] = {0, 1, 2, 3, 4, 5, 6, 7};
    return *(const truths *)numbers;
}

/* A bit for each lane. */
SPECIALISED uint32_t truths_bits(truths lanes)
{
#if defined(__AVX2__)
    return (uint32_t)_mm256_movemask_ps((__m256)lanes);
#elif defined(__SSE2__)
    return (uint32_t)_mm_movemask_ps((__m128)lanes);
#elif defined(__aarch64__)
    return (uint32_t)vaddvq_s32(lanes & (truths){1, 2, 4, 8});
#elif defined(__wasm_simd128__)
    return wasm_i32x4_bitmask((v128_t)lanes);
#else
    return (uint32_t)((lanes[0] & 1) | (lanes[1] & 2) | (lanes[2] & 4) | (lanes[3] & 8));
#endif
}

#ifdef __AVX2__
/* For each set of lanes, their numbers packed to the front, four bits each. */
#define PACK_LANE(bits, lane)                                                                      \
    (((bits) >> (lane)&1u) * (lane) << 4 * __builtin_popcount((bits) & ((1u << (lane)) - 1)))
#define PACK_1(b)                                                                                  \
    (PACK_LANE(b, 1) | PACK_LANE(b, 2) | PACK_LANE(b, 3) | PACK_LANE(b, 4) | PACK_LANE(b, 5) |     \
     PACK_LANE(b, 6) | PACK_LANE(b, 7))
#define PACK_4(b) PACK_1(b), PACK_1((b) + 1), PACK_1((b) + 2), PACK_1((b) + 3)
#define PACK_16(b) PACK_4(b), PACK_4((b) + 4), PACK_4((b) + 8), PACK_4((b) + 12)
#define PACK_64(b) PACK_16(b), PACK_16((b) + 16), PACK_16((b) + 32), PACK_16((b) + 48)
static const uint32_t packed_lanes[256] = {PACK_64(0u), PACK_64(64u), PACK_64(128u), PACK_64(192u)};
#endif

/* Writes the chosen lanes of `values` to `out`, which has room for WIDTH, and returns how many. It
 * does not branch: which boxes meet a region is not something a processor can predict. */
SPECIALISED size_t bits_gather(uint32_t bits, truths values, uint32_t *out)
{
#ifdef __AVX2__
    __m256i order = _mm256_srlv_epi32(_mm256_set1_epi32((int)packed_lanes[bits]),
                                      _mm256_setr_epi32(0, 4, 8, 12, 16, 20, 24, 28));
    truths_to(out, (truths)_mm256_permutevar8x32_epi32((__m256i)values, order));
    return (size_t)__builtin_popcount(bits);
#else
    size_t count = 0;
    for (int lane = 0; lane < WIDTH; lane++) {
        out[count] = (uint32_t)values[lane];
        count += bits >> lane & 1;
    }
    return count;
#endif
}

SPECIALISED size_t truths_gather(truths chosen, truths values, uint32_t *out)
{
    return bits_gather(truths_bits(chosen), values, out);
}

#endif
