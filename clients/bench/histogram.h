/* Durations counted in buckets less than 1% wide, so that a run of any length takes fixed room. */
#ifndef CAROM_BENCH_HISTOGRAM_H
#define CAROM_BENCH_HISTOGRAM_H

#include <stdint.h>

enum { HISTOGRAM_BITS = 7, HISTOGRAM_BUCKETS = (65 - HISTOGRAM_BITS) << HISTOGRAM_BITS };

/* All zero is empty. */
typedef struct histogram {
    uint64_t count, max;
    uint64_t buckets[HISTOGRAM_BUCKETS];
} histogram;

void histogram_add(histogram *histogram, uint64_t nanoseconds);
void histogram_merge(histogram *into, const histogram *from);

/* The microseconds that this share of the durations did not exceed, rounded up to a bucket's end.
 */
double histogram_us(const histogram *histogram, double share);

#endif
