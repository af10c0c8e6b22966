/* Counts of requests, by method. A set has one writer at a time, and any number of readers. */
#ifndef CAROM_SERVER_BASE_METRICS_H
#define CAROM_SERVER_BASE_METRICS_H

#include <stdatomic.h>

#include "proto/schema/schema.h"
#include "proto/wire/error.h"

enum {
    METRICS_OTHER = METHOD_COUNT, /* unknown methods, and messages that name none */
    METRICS_BUCKETS = 15,
};

/* Bucket `i` counts the times above the bound before it and up to its own. */
extern const uint64_t metrics_bounds_ns[METRICS_BUCKETS];

typedef struct method_metrics {
    _Atomic uint64_t outcomes[PROTO_CODE_COUNT]; /* by proto_code; a batch is one request */
    _Atomic uint64_t op_outcomes[PROTO_CODE_COUNT];
    _Atomic uint64_t buckets[METRICS_BUCKETS];
    _Atomic uint64_t total_ns;
} method_metrics;

typedef struct metrics {
    method_metrics methods[METRICS_OTHER + 1];
    _Atomic uint64_t bytes_in, bytes_out;
    struct metrics *next; /* in its list */
} metrics;

/* With one writer, a plain load and store is enough, and much cheaper than a locked add. */
static inline void metrics_add(_Atomic uint64_t *counter, uint64_t amount)
{
    const uint64_t value = atomic_load_explicit(counter, memory_order_relaxed);
    atomic_store_explicit(counter, value + amount, memory_order_relaxed);
}

static inline method_metrics *metrics_of(metrics *metrics, const proto_method *method)
{
    return &metrics->methods[method ? method->id : METRICS_OTHER];
}

static inline void metrics_time(method_metrics *method, uint64_t ns)
{
    int bucket = 0;
    while (ns > metrics_bounds_ns[bucket]) bucket++;
    metrics_add(&method->buckets[bucket], 1);
    metrics_add(&method->total_ns, ns);
}

/* The sets of a server. Any thread may add to the list or sum it. */
typedef _Atomic(metrics *) metrics_list;

/* It must outlast the list's readers. */
void metrics_enlist(metrics_list *list, metrics *set);

/* `total` is the caller's alone. */
void metrics_sum(const metrics_list *list, metrics *total);

uint64_t metrics_requests(const metrics_list *list);

#endif
