#include "server/cluster/member.h"

#include "server/base/log.h"
#include "server/cluster/records.h"

/* A node serves for this share of its lease. The rest allows for clocks that run at different
 * rates, and for a request that is already running. */
#define SERVING_SHARE 0.9

/* An outage that cost this node its lease may have cost the others theirs. They get this long to
 * put their worlds' keys back, before it tells a client that there is no such world. */
#define TIME_TO_RECLAIM (2 * SECOND)

/* A silent endpoint must leave time to try the others before the lease ends. */
static long patience_ms(const cluster *cluster)
{
    const long fifth = (long)cluster->local.options->lease * 200;
    return fifth < 500 ? 500 : fifth > KV_TIMEOUT_MS ? KV_TIMEOUT_MS : fifth;
}

static json_t *call_lease(cluster *cluster, const char *path, const char *key, int64_t value)
{
    json_t *body = json_pack("{so}", key, etcd_integer_of(value));
    const etcd_request request = {path, body, false, patience_ms(cluster)};
    return etcd_call(cluster->etcd, request, &cluster->last_failure);
}

/* ---- The lease ---- */

static void set_term(cluster *cluster, term term)
{
    uv_mutex_lock(&cluster->term_mutex);
    cluster->term = term;
    cluster->lease = term.lease;
    uv_mutex_unlock(&cluster->term_mutex);
}

void member_leave(cluster *cluster)
{
    cluster->serve_until = 0;
    set_term(cluster, (term){0});
    if (cluster->granted) json_decref(call_lease(cluster, "lease/revoke", "ID", cluster->granted));
    cluster->granted = 0;
}

static void lose_lease(cluster *cluster)
{
    member_leave(cluster);
    cluster->last_failure = (etcd_failure){.reason = "the lease has run out"};
}

/* Gets a lease, or renews it. Returns the seconds that etcd gave, or 0. */
static int64_t extend_lease(cluster *cluster)
{
    const int64_t wanted = (int64_t)cluster->local.options->lease;
    json_t *reply = cluster->granted
                        ? call_lease(cluster, "lease/keepalive", "ID", cluster->granted)
                        : call_lease(cluster, "lease/grant", "TTL", wanted);
    if (!reply) {
        cluster->missed_renewals++;
        return 0;
    }
    const int64_t seconds = etcd_integer(reply, "TTL");
    cluster->granted = etcd_integer(reply, "ID");
    json_decref(reply);
    if (seconds > 0) return seconds;
    lose_lease(cluster);
    return 0;
}

enum { NODE_PAIR, TERM_PAIR, OWN_PAIRS };

/* Runs `txn`, and reads the node's two keys. */
static bool read_own_keys(cluster *cluster, kv_txn *txn, kv_pair pairs[OWN_PAIRS])
{
    kv_get(txn, node_key(cluster, cluster->name));
    kv_get(txn, term_key(cluster, &cluster->id));
    kv_outcome outcome = {.pairs = pairs, .timeout_ms = patience_ms(cluster)};
    if (kv_run(cluster->etcd, txn, &outcome)) return true;
    cluster->last_failure = outcome.failure;
    return false;
}

/* Waits out even what looks like this node's own earlier run: it may be a copy of the data folder,
 * in a process that is still serving. */
static bool join(cluster *cluster)
{
    const node_record self = node_record_of_self(cluster);
    kv_value value;
    kv_txn txn = {.broken = !node_record_write(&self, &value)};
    kv_if_revision(&txn, node_key(cluster, cluster->name), 0);
    kv_if_revision(&txn, term_key(cluster, &cluster->id), 0);
    kv_put(&txn, node_key(cluster, cluster->name), value.text, cluster->granted);
    kv_put(&txn, term_key(cluster, &cluster->id), "", cluster->granted);
    kv_pair pairs[OWN_PAIRS];
    if (!read_own_keys(cluster, &txn, pairs)) return false;

    if (pairs[TERM_PAIR].lease != cluster->granted) {
        cluster->last_failure = (etcd_failure){0};
        snprintf(cluster->last_failure.reason, sizeof cluster->last_failure.reason,
                 "a node with %s holds a lease",
                 pairs[NODE_PAIR].revision ? "this --node-name" : "a copy of this --data-dir");
        return false;
    }
    uv_mutex_lock(&cluster->publish_mutex);
    cluster->published = pairs[NODE_PAIR].value;
    uv_mutex_unlock(&cluster->publish_mutex);
    if (cluster->has_joined && cluster->missed_renewals > 1) {
        cluster->doubts_until = clock_now() + TIME_TO_RECLAIM;
    }
    cluster->has_joined = true;
    set_term(cluster, (term){cluster->granted, pairs[TERM_PAIR].revision});
    cluster->unsettled = true;
    return true;
}

/* A renewal is the word of one member of etcd, which may no longer lead. A read takes a quorum. */
static bool confirm(cluster *cluster)
{
    kv_txn txn = {0};
    kv_pair pairs[OWN_PAIRS];
    if (!read_own_keys(cluster, &txn, pairs)) return false;
    const int64_t lease = cluster->granted;
    if (pairs[NODE_PAIR].lease == lease && pairs[TERM_PAIR].lease == lease) return true;
    lose_lease(cluster);
    return false;
}

static void sample_load(cluster *cluster)
{
    const uint64_t now = clock_now();
    const uint64_t cpu = clock_read(CLOCK_PROCESS_CPUTIME_ID);
    if (now - cluster->sampled_at < SECOND / 2) return;
    const uint64_t available = (now - cluster->sampled_at) * cluster->local.options->threads;
    cluster->load_percent = (unsigned)(100 * (cpu - cluster->sampled_cpu) / available);
    cluster->sampled_at = now;
    cluster->sampled_cpu = cpu;
}

static void report(cluster *cluster)
{
    const bool serving = member_is_serving(cluster);
    if (serving == cluster->was_serving) return;
    cluster->was_serving = serving;
    if (serving) {
        log_line(LOG_INFO, "serving in the cluster as %s at %s",
                 proto_quote(proto_text_of(cluster->name)).text, cluster->local.address);
    } else {
        log_line(LOG_WARNING, "serving no world until the lease is renewed: %s",
                 cluster->last_failure.reason);
    }
}

void member_renew(cluster *cluster)
{
    const uint64_t sent = lease_clock();
    if (sent < cluster->next_renewal && etcd_is_reachable(cluster->etcd)) return;

    const int64_t seconds = extend_lease(cluster);
    if (seconds && (cluster->lease ? confirm(cluster) : join(cluster))) {
        cluster->serve_until = sent + clock_span(SERVING_SHARE * (double)seconds);
        cluster->missed_renewals = 0;
        cluster->next_renewal = sent + (seconds < 4 ? SECOND / 2 : SECOND);
        cluster->last_failure = (etcd_failure){.reason = "etcd answers too slowly"};
        sample_load(cluster);
        member_publish(cluster);
    }
    report(cluster);
}

void member_publish(cluster *cluster)
{
    uv_mutex_lock(&cluster->publish_mutex);
    const node_record self = node_record_of_self(cluster);
    const int64_t lease = cluster->lease;
    kv_value value;
    if (lease && node_record_write(&self, &value) && strcmp(value.text, cluster->published.text)) {
        kv_txn txn = {0};
        kv_if_lease(&txn, node_key(cluster, cluster->name), lease);
        kv_put(&txn, node_key(cluster, cluster->name), value.text, lease);
        kv_outcome outcome = {.timeout_ms = patience_ms(cluster)};
        cluster->published = kv_run(cluster->etcd, &txn, &outcome) ? value : (kv_value){0};
    }
    uv_mutex_unlock(&cluster->publish_mutex);
}

/* ---- Terms ---- */

proto_code member_require(cluster *cluster, proto_error *error)
{
    if (member_is_serving(cluster) && etcd_is_reachable(cluster->etcd)) return PROTO_OK;
    return proto_fail(error, PROTO_UNAVAILABLE, "this node is out of touch with etcd");
}

proto_code member_failed(const etcd_failure *failure, proto_error *error)
{
    return proto_fail(error, PROTO_UNAVAILABLE, "etcd at %s", failure->reason);
}

proto_code member_run(cluster *cluster, kv_txn *txn, kv_outcome *outcome, proto_error *error)
{
    if (member_require(cluster, error)) {
        kv_abandon(txn);
        return PROTO_UNAVAILABLE;
    }
    return kv_run(cluster->etcd, txn, outcome) ? PROTO_OK : member_failed(&outcome->failure, error);
}

static proto_code start_term(cluster *cluster, proto_error *error)
{
    const int64_t lease = cluster->term.lease;
    kv_outcome outcome = {0};
    if (lease) {
        kv_txn txn = {0};
        kv_if_lease(&txn, term_key(cluster, &cluster->id), lease);
        kv_put(&txn, term_key(cluster, &cluster->id), "", lease);
        PROTO_TRY(member_run(cluster, &txn, &outcome, error));
    }
    if (!outcome.held) return proto_fail(error, PROTO_UNAVAILABLE, "this node has lost its lease");
    cluster->term.revision = outcome.revision;
    return PROTO_OK;
}

proto_code member_term(cluster *cluster, term *term, proto_error *error)
{
    PROTO_TRY(member_require(cluster, error));
    uv_mutex_lock(&cluster->term_mutex);
    const proto_code code = cluster->term.revision ? PROTO_OK : start_term(cluster, error);
    *term = cluster->term;
    uv_mutex_unlock(&cluster->term_mutex);
    return code;
}

void member_give_up(cluster *cluster, term term)
{
    uv_mutex_lock(&cluster->term_mutex);
    if (cluster->term.lease == term.lease && cluster->term.revision == term.revision) {
        cluster->term.revision = 0;
    }
    uv_mutex_unlock(&cluster->term_mutex);
}

proto_code member_commit(cluster *cluster, term term, kv_txn *txn, kv_outcome *outcome,
                         proto_error *error)
{
    const size_t last = json_array_size(txn->reads);
    kv_if_lease(txn, term_key(cluster, &cluster->id), term.lease);
    kv_if_revision(txn, term_key(cluster, &cluster->id), term.revision);
    kv_get(txn, term_key(cluster, &cluster->id));
    proto_code code = member_run(cluster, txn, outcome, error);
    if (code == PROTO_OK && outcome->pairs[last].revision != term.revision) {
        code = proto_fail(error, PROTO_UNAVAILABLE, "this node is renewing its standing in etcd");
    }
    if (code) member_give_up(cluster, term);
    return code;
}
