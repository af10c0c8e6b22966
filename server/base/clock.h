/* Monotonic time, in nanoseconds. */
#ifndef CAROM_SERVER_BASE_CLOCK_H
#define CAROM_SERVER_BASE_CLOCK_H

#include <stdint.h>
#include <time.h>

#define MILLISECOND UINT64_C(1000000)
#define SECOND UINT64_C(1000000000)

static inline uint64_t clock_read(clockid_t clock)
{
    struct timespec time;
    clock_gettime(clock, &time);
    return (uint64_t)time.tv_sec * SECOND + (uint64_t)time.tv_nsec;
}

static inline uint64_t clock_now(void)
{
    return clock_read(CLOCK_MONOTONIC);
}

/* Up to a few milliseconds behind clock_now, and several times as quick to read. */
static inline uint64_t clock_roughly(void)
{
#ifdef CLOCK_MONOTONIC_COARSE
    return clock_read(CLOCK_MONOTONIC_COARSE);
#else
    return clock_now();
#endif
}

static inline uint64_t clock_span(double seconds)
{
    return (uint64_t)(seconds * (double)SECOND);
}

#endif
