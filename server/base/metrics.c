#include "server/base/metrics.h"

#include <string.h>

/* Steps of four times, and between them 2 ms and 8 ms: an alert is only exact at a bucket's edge.
 */
const uint64_t metrics_bounds_ns[METRICS_BUCKETS] = {
    1000,    4000,     16000,    64000,     256000,     1024000,    2000000,   4096000,
    8000000, 16384000, 65536000, 262144000, 1048576000, 4194304000, UINT64_MAX};

void metrics_enlist(metrics_list *list, metrics *set)
{
    set->next = *list;
    while (!atomic_compare_exchange_weak(list, &set->next, set)) continue;
}

static void merge(_Atomic uint64_t *total, const _Atomic uint64_t *part, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        metrics_add(&total[i], atomic_load_explicit(&part[i], memory_order_relaxed));
    }
}

void metrics_sum(const metrics_list *list, metrics *total)
{
    memset(total, 0, sizeof *total);
    for (const metrics *set = *list; set; set = set->next) {
        for (size_t i = 0; i <= METRICS_OTHER; i++) {
            method_metrics *sum = &total->methods[i];
            const method_metrics *part = &set->methods[i];
            merge(sum->outcomes, part->outcomes, PROTO_CODE_COUNT);
            merge(sum->op_outcomes, part->op_outcomes, PROTO_CODE_COUNT);
            merge(sum->buckets, part->buckets, METRICS_BUCKETS);
            merge(&sum->total_ns, &part->total_ns, 1);
        }
        merge(&total->bytes_in, &set->bytes_in, 1);
        merge(&total->bytes_out, &set->bytes_out, 1);
    }
}

uint64_t metrics_requests(const metrics_list *list)
{
    uint64_t sum = 0;
    for (const metrics *set = *list; set; set = set->next) {
        for (size_t i = 0; i <= METRICS_OTHER; i++) {
            for (size_t code = 0; code < PROTO_CODE_COUNT; code++) {
                sum += set->methods[i].outcomes[code];
            }
        }
    }
    return sum;
}
