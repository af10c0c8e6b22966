/* Counts of requests, by method. Each loop has a set that it alone writes. */
#ifndef CAROM_SERVER_BASE_METRICS_H
#define CAROM_SERVER_BASE_METRICS_H

#include <stdatomic.h>

#include "proto/schema/schema.h"
#include "proto/wire/error.h"

enum {
    METRICS_OTHER = METHOD_COUNT, /* unknown methods, and messages that name none */
    METRICS_BUCKETS = 12,
};

/* Bucket `i` counts the times above the bound before it and up to its own: 1, 4, 16 microseconds
 * and so on. The last has no bound. */
static inline uint64_t metrics_bound_ns(int bucket)
{
    return UINT64_C(1000) << (2 * bucket);
}

typedef struct method_metrics {
    _Atomic uint64_t outcomes[PROTO_CODE_COUNT]; /* by proto_code; a batch is one request */
    _Atomic uint64_t buckets[METRICS_BUCKETS];
    _Atomic uint64_t total_ns;
} method_metrics;

typedef struct metrics {
    method_metrics methods[METRICS_OTHER + 1];
    _Atomic uint64_t bytes_in, bytes_out;
} metrics;

/* With one writer, a plain load and store is enough, and much cheaper than a locked add. */
static inline void metrics_add(_Atomic uint64_t *counter, uint64_t amount)
{
    const uint64_t value = atomic_load_explicit(counter, memory_order_relaxed);
    atomic_store_explicit(counter, value + amount, memory_order_relaxed);
}

static inline void metrics_count(method_metrics *method, proto_code code, uint64_t ns)
{
    int bucket = 0;
    while (bucket < METRICS_BUCKETS - 1 && ns > metrics_bound_ns(bucket)) bucket++;
    metrics_add(&method->outcomes[code], 1);
    metrics_add(&method->buckets[bucket], 1);
    metrics_add(&method->total_ns, ns);
}

/* Adds `part`, which may be in use, to `total`, which is the caller's alone. */
void metrics_merge(metrics *total, const metrics *part);

uint64_t metrics_requests(const metrics *metrics);

#endif
