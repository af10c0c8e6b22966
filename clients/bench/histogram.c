#include "histogram.h"

#include <math.h>

/* A bucket's number is how far a value must be shifted to keep its top bits, then those bits. */
void histogram_add(histogram *histogram, uint64_t nanoseconds)
{
    int shift = 63 - HISTOGRAM_BITS - __builtin_clzll(nanoseconds | 1 << HISTOGRAM_BITS);
    histogram->buckets[((uint64_t)shift << HISTOGRAM_BITS) + (nanoseconds >> shift)]++;
    histogram->count++;
    if (nanoseconds > histogram->max) histogram->max = nanoseconds;
}

static uint64_t highest_in(uint64_t bucket)
{
    uint64_t shift = bucket >> HISTOGRAM_BITS ? (bucket >> HISTOGRAM_BITS) - 1 : 0;
    return ((bucket - (shift << HISTOGRAM_BITS) + 1) << shift) - 1;
}

void histogram_merge(histogram *into, const histogram *from)
{
    for (int i = 0; i < HISTOGRAM_BUCKETS; i++) into->buckets[i] += from->buckets[i];
    into->count += from->count;
    if (from->max > into->max) into->max = from->max;
}

double histogram_us(const histogram *histogram, double share)
{
    uint64_t wanted = (uint64_t)ceil(share * (double)histogram->count);
    uint64_t bucket = 0;
    for (uint64_t seen = histogram->buckets[0]; seen < wanted;)
        seen += histogram->buckets[++bucket];
    uint64_t highest = highest_in(bucket);
    return (double)(highest < histogram->max ? highest : histogram->max) / 1000;
}
