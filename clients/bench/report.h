/* All that is printed: progress and complaints on stderr, the report on stdout. */
#ifndef CAROM_BENCH_REPORT_H
#define CAROM_BENCH_REPORT_H

#include "run.h"

/* Returns false, to end a check with. */
bool complain(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* As of the last line shown. Starts as all zero. */
typedef struct progress {
    double seconds;
    uint64_t requests;
} progress;

void report_progress(progress *progress, double seconds, const tally *tally);
void report_end_progress(const progress *progress);

/* One try of a search. */
void report_step(const outcome *outcome, bool holds);

/* `matches` is what a search found. Returns false if the report could not be written. */
bool report_outcome(const options *options, const outcome *outcome, size_t matches);

#endif
