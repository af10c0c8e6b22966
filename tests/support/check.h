/* cmocka, with a comparison of reals that NaN cannot pass, and seeded random numbers. */
#ifndef CAROM_TESTS_CHECK_H
#define CAROM_TESTS_CHECK_H

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#define TEST(name) static void name(void **cmocka_state __attribute__((unused)))

#define assert_near(got, want, tolerance)                                                          \
    check_near((got), (want), (tolerance), #got, __FILE__, __LINE__)

static inline void check_near(double got, double want, double tolerance, const char *what,
                              const char *file, int line)
{
    if (fabs(got - want) <= tolerance) return;
    print_error("%s is %.9g, want %.9g within %g\n", what, got, want, tolerance);
    _fail(file, line);
}

/* Any state is a good seed. The order in which arguments are evaluated differs between compilers,
 * so draw one number a statement where a test pins the outcome. */
typedef struct rng {
    uint64_t state;
} rng;

static inline uint32_t rng_next(rng *rng)
{
    rng->state = rng->state * 0xD1342543DE82EF95u + 1;
    uint64_t mixed = (rng->state ^ rng->state >> 32) * 0x9E3779B97F4A7C15u;
    return (uint32_t)(mixed >> 32);
}

static inline uint32_t rng_below(rng *rng, uint32_t count)
{
    return (uint32_t)((uint64_t)rng_next(rng) * count >> 32);
}

static inline float rng_real(rng *rng, double low, double high)
{
    return (float)(low + (high - low) * rng_next(rng) * 0x1p-32);
}

#endif
