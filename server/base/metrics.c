#include "server/base/metrics.h"

static void merge(_Atomic uint64_t *total, const _Atomic uint64_t *part, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        metrics_add(&total[i], atomic_load_explicit(&part[i], memory_order_relaxed));
    }
}

void metrics_merge(metrics *total, const metrics *part)
{
    for (size_t i = 0; i <= METRICS_OTHER; i++) {
        merge(total->methods[i].outcomes, part->methods[i].outcomes, PROTO_CODE_COUNT);
        merge(total->methods[i].buckets, part->methods[i].buckets, METRICS_BUCKETS);
        merge(&total->methods[i].total_ns, &part->methods[i].total_ns, 1);
    }
    merge(&total->bytes_in, &part->bytes_in, 1);
    merge(&total->bytes_out, &part->bytes_out, 1);
}

uint64_t metrics_requests(const metrics *metrics)
{
    uint64_t sum = 0;
    for (size_t i = 0; i <= METRICS_OTHER; i++) {
        for (size_t code = 0; code < PROTO_CODE_COUNT; code++) {
            sum += metrics->methods[i].outcomes[code];
        }
    }
    return sum;
}
