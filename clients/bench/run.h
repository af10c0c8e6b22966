/* One run: making the worlds, loading them, and dropping them. */
#ifndef CAROM_BENCH_RUN_H
#define CAROM_BENCH_RUN_H

#include <stdatomic.h>

#include "options.h"
#include "tally.h"

typedef struct outcome {
    size_t connections;
    bool started;
    bool server_full; /* it did not start, because the server has no room for so much */
    double seconds;
    double busy; /* the share of their time that this program's threads used */
    tally tally;
} outcome;

/* Ends early, but in good order, once `stop` is set. */
void run_load(const options *options, const atomic_int *stop, outcome *outcome);

#endif
