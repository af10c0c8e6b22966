/* /metrics, in Prometheus's text format. No label holds text from a client. */
#include <inttypes.h>

#include "server/base/clock.h"
#include "server/cluster/cluster.h"
#include "server/http/routes.h"
#include "server/store/store.h"

static void print_head(exchange *exchange, const char *name, const char *type, const char *help)
{
    exchange_print(exchange, "# HELP %s %s\n# TYPE %s %s\n", name, help, name, type);
}

static void print_gauge(exchange *exchange, const char *name, const char *help, double value)
{
    print_head(exchange, name, "gauge", help);
    exchange_print(exchange, "%s %.16g\n", name, value);
}

static void print_counter(exchange *exchange, const char *name, const char *help, double value)
{
    print_head(exchange, name, "counter", help);
    exchange_print(exchange, "%s %.16g\n", name, value);
}

static double in_seconds(uint64_t ns)
{
    return (double)ns / (double)SECOND;
}

/* ---- Requests ---- */

static const char *method_name(size_t method)
{
    return method == METRICS_OTHER ? "other" : proto_methods[method]->name.data;
}

static bool has_trait(size_t method, unsigned traits)
{
    return method != METRICS_OTHER && proto_methods[method]->flags & traits;
}

static uint64_t sum_of(const _Atomic uint64_t outcomes[PROTO_CODE_COUNT])
{
    uint64_t sum = 0;
    for (int code = 0; code < PROTO_CODE_COUNT; code++) sum += outcomes[code];
    return sum;
}

static void print_requests(exchange *exchange, const metrics *total)
{
    const char *name = "carom_requests_total";
    print_head(exchange, name, "counter", "Requests and notifications. A batch counts as one.");
    for (size_t method = 0; method <= METRICS_OTHER; method++) {
        exchange_print(exchange, "%s{method=\"%s\"} %" PRIu64 "\n", name, method_name(method),
                       sum_of(total->methods[method].outcomes));
    }
}

static void print_ops(exchange *exchange, const metrics *total)
{
    const char *name = "carom_batch_ops_total";
    print_head(exchange, name, "counter", "Ops inside batches.");
    for (size_t method = 0; method <= METRICS_OTHER; method++) {
        const uint64_t count = sum_of(total->methods[method].op_outcomes);
        if (count == 0 && !has_trait(method, PROTO_IN_BATCH)) continue;
        exchange_print(exchange, "%s{method=\"%s\"} %" PRIu64 "\n", name, method_name(method),
                       count);
    }
}

/* Prometheus cannot see the step with which a series begins, so those that alerts read begin at 0.
 */
static void print_errors(exchange *exchange, const metrics *total)
{
    const char *name = "carom_request_errors_total";
    print_head(exchange, name, "counter",
               "Requests and ops of batches that failed, by error code.");
    for (size_t method = 0; method <= METRICS_OTHER; method++) {
        const method_metrics *counts = &total->methods[method];
        for (int code = PROTO_OK + 1; code < PROTO_CODE_COUNT; code++) {
            const uint64_t count = counts->outcomes[code] + counts->op_outcomes[code];
            if (count == 0 && code != PROTO_STORAGE && code != PROTO_OUT_OF_MEMORY) continue;
            exchange_print(exchange, "%s{method=\"%s\",code=\"%s\"} %" PRIu64 "\n", name,
                           method_name(method), proto_code_name((proto_code)code), count);
        }
    }
}

static void print_durations(exchange *exchange, const metrics *total)
{
    const char *name = "carom_request_duration_seconds";
    print_head(exchange, name, "histogram", "From reading a request to having its reply.");
    for (size_t method = 0; method <= METRICS_OTHER; method++) {
        const method_metrics *counts = &total->methods[method];
        const char *label = method_name(method);
        if (sum_of(counts->outcomes) == 0 && !has_trait(method, PROTO_URGENT)) continue;
        uint64_t sum = 0;
        for (int bucket = 0; bucket < METRICS_BUCKETS - 1; bucket++) {
            sum += counts->buckets[bucket];
            exchange_print(exchange, "%s_bucket{method=\"%s\",le=\"%.10g\"} %" PRIu64 "\n", name,
                           label, in_seconds(metrics_bounds_ns[bucket]), sum);
        }
        sum += counts->buckets[METRICS_BUCKETS - 1];
        exchange_print(exchange, "%s_bucket{method=\"%s\",le=\"+Inf\"} %" PRIu64 "\n", name, label,
                       sum);
        exchange_print(exchange, "%s_sum{method=\"%s\"} %.9f\n", name, label,
                       in_seconds(counts->total_ns));
        exchange_print(exchange, "%s_count{method=\"%s\"} %" PRIu64 "\n", name, label, sum);
    }
}

static void print_traffic(exchange *exchange)
{
    const server *server = exchange->server;
    metrics total;
    metrics_sum(&server->metrics, &total);
    print_requests(exchange, &total);
    print_ops(exchange, &total);
    print_errors(exchange, &total);
    print_durations(exchange, &total);
    print_counter(exchange, "carom_received_bytes_total", "Bytes read from clients.",
                  (double)total.bytes_in);
    print_counter(exchange, "carom_sent_bytes_total", "Bytes written to clients.",
                  (double)total.bytes_out);
    print_gauge(exchange, "carom_connections", "Open connections, those of HTTP aside.",
                (double)server->connections);
    print_gauge(exchange, "carom_connections_limit", "The value of --max-connections.",
                (double)server->options.max_connections);
    print_counter(exchange, "carom_refused_connections_total", "Connections turned away.",
                  (double)server->refused_connections);
    print_counter(exchange, "carom_overflowed_ticks_total", "Ticks that closed with no events.",
                  (double)server->overflowed_ticks);
}

/* ---- What the server holds ---- */

/* Out of memory these are left out, since the rest matters most just then. */
static void print_worlds(exchange *exchange)
{
    registry *registry = &exchange->server->registry;
    world_list list;
    if (!registry_list(registry, &list)) return;
    const size_t worlds = list.count;
    uint64_t bodies = 0;
    uint64_t bytes = 0;
    uint64_t durable = 0;
    for (size_t i = 0; i < list.count; i++) {
        bodies += list.items[i]->bodies;
        bytes += list.items[i]->memory;
        durable += list.items[i]->durable;
    }
    registry_list_free(registry, &list);
    print_gauge(exchange, "carom_worlds", "Worlds on this node.", (double)worlds);
    print_gauge(exchange, "carom_durable_worlds", "Worlds kept on disk.", (double)durable);
    store *store = exchange->server->store;
    print_gauge(exchange, "carom_worlds_unwritable", "Worlds that are read-only or damaged.",
                store ? (double)store_unwritable(store) : 0);
    print_gauge(exchange, "carom_bodies", "Bodies in all worlds.", (double)bodies);
    print_gauge(exchange, "carom_world_memory_bytes", "Memory of all worlds and their history.",
                (double)bytes);
}

static void print_process(exchange *exchange)
{
    const server *server = exchange->server;
    print_gauge(exchange, "carom_worlds_limit", "The value of --max-worlds.",
                (double)server->options.max_worlds);
    print_gauge(exchange, "carom_memory_bytes", "Memory that counts against --max-memory.",
                (double)memory_used(&server->memory));
    print_gauge(exchange, "carom_memory_limit_bytes", "The value of --max-memory; 0 for none.",
                (double)server->options.max_memory);
    print_counter(exchange, "carom_shed_connections_total", "Clients closed for want of memory.",
                  (double)server->shedding.closed_clients);
    print_counter(exchange, "carom_shed_history_bytes_total", "History lost for want of memory.",
                  (double)server->shedding.history_bytes);
    print_gauge(exchange, "carom_threads", "The value of --threads.",
                (double)server->options.threads);
    print_gauge(exchange, "carom_uptime_seconds", "Time since the server started.",
                in_seconds(clock_now() - server->started));
    print_head(exchange, "carom_build_info", "gauge", "The version and its kernels. Always 1.");
    exchange_print(exchange, "carom_build_info{version=\"%s\",simd=\"%s\"} 1\n", carom_version(),
                   carom_simd_name(server->options.simd));

    print_counter(exchange, "process_cpu_seconds_total", "User and system processor time.",
                  in_seconds(clock_read(CLOCK_PROCESS_CPUTIME_ID)));
    size_t resident;
    if (uv_resident_set_memory(&resident) == 0) {
        print_gauge(exchange, "process_resident_memory_bytes", "Resident memory.",
                    (double)resident);
    }
}

static void print_cluster(exchange *exchange)
{
    const cluster *cluster = exchange->server->cluster;
    if (!cluster) return;
    print_gauge(exchange, "carom_cluster_serving", "1 while this node's lease in etcd is good.",
                cluster_is_serving(cluster));
    print_gauge(exchange, "carom_cluster_draining", "1 once this node was told to drain.",
                cluster_is_draining(cluster));
}

void route_metrics(exchange *exchange)
{
    exchange->type = "text/plain; version=0.0.4; charset=utf-8";
    print_traffic(exchange);
    print_worlds(exchange);
    print_cluster(exchange);
    print_process(exchange);
}
