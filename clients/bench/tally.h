/* What a run, or one of its threads, has seen. All zero is nothing yet. */
#ifndef CAROM_BENCH_TALLY_H
#define CAROM_BENCH_TALLY_H

#include "histogram.h"

typedef struct tally {
    uint64_t requests; /* that were answered, or failed */
    uint64_t checked;  /* by brute force */
    uint64_t errors;
    uint64_t missed; /* were due and never sent */
    char first_error[640];
    histogram latency;
    histogram lag; /* from when a request was due until it was sent */
} tally;

void tally_fail(tally *tally, const char *format, ...) __attribute__((format(printf, 2, 3)));
void tally_merge(tally *into, const tally *from);

#endif
