/* Joining and leaving, and the two threads that keep a node in the cluster. */
#include <stdlib.h>

#include "server/base/log.h"
#include "server/base/signal_watch.h"
#include "server/cluster/folder.h"
#include "server/cluster/member.h"
#include "server/cluster/peer.h"
#include "server/cluster/settle.h"

#define BEAT (100 * MILLISECOND)

/* Returns false once `over` is set. */
static bool rest(cluster *cluster, const atomic_bool *over)
{
    uv_mutex_lock(&cluster->mutex);
    if (!*over) (void)uv_cond_timedwait(&cluster->closed, &cluster->mutex, BEAT);
    uv_mutex_unlock(&cluster->mutex);
    return !*over;
}

/* Apart from settling, so that no slow disk holds up a renewal. */
static void keep_renewing(void *user)
{
    cluster *cluster = user;
    while (rest(cluster, &cluster->leaving)) member_renew(cluster);
}

static void keep_settling(void *user)
{
    cluster *cluster = user;
    while (rest(cluster, &cluster->closing)) settle_all(cluster);
}

static bool start_routine(cluster *cluster, routine *routine, uv_thread_cb work)
{
    const int failure = uv_thread_create(&routine->thread, work, cluster);
    if (failure) log_line(LOG_ERROR, "cannot start a thread: %s", uv_strerror(failure));
    routine->started = !failure;
    return routine->started;
}

static bool read_names(cluster *cluster)
{
    const options *options = cluster->local.options;
    proto_text prefix = proto_text_of(options->etcd_prefix);
    while (prefix.size > 1 && prefix.data[prefix.size - 1] == '/') prefix.size--;
    char host[PROTO_MAX_ADDRESS];
    const char *port;

    if (prefix.size > CLUSTER_MAX_PREFIX || !proto_is_world_name(prefix)) {
        log_line(LOG_ERROR, "--etcd-prefix must be 1 to %d bytes of text", CLUSTER_MAX_PREFIX);
    } else if (!peer_split_address(cluster->local.address, host, &port)) {
        log_line(LOG_ERROR, "--advertise must be HOST:PORT, got %s",
                 proto_quote(proto_text_of(cluster->local.address)).text);
    } else if (strcmp(host, "0.0.0.0") == 0 || strcmp(host, "::") == 0) {
        log_line(LOG_ERROR, "--etcd needs --advertise HOST:PORT, where others can reach this node");
    } else if (options->read_token_file && !options->token_file) {
        log_line(LOG_ERROR, "--etcd needs --token-file too, since nodes use it with each other");
    } else {
        memcpy(cluster->prefix, prefix.data, prefix.size);
        snprintf(cluster->name, sizeof cluster->name, "%s", options->node_name);
        return true;
    }
    return false;
}

/* Waits long enough for etcd to start, or for the lease of this node's last run to end. A signal
 * ends the wait and is no failure: the server acts on it next. */
static bool wait_to_join(cluster *cluster, signal_watch *watch)
{
    enum { EXTRA_SECONDS = 5 };
    const uint64_t patience = (cluster->local.options->lease + EXTRA_SECONDS) * SECOND;
    const uint64_t deadline = clock_now() + patience;
    const etcd_failure *failure = &cluster->last_failure;
    cluster->sampled_at = clock_now();
    cluster->sampled_cpu = clock_read(CLOCK_PROCESS_CPUTIME_ID);

    for (bool first = true;; first = false) {
        member_renew(cluster);
        if (member_is_serving(cluster) || signal_watch_poll(watch)) return true;
        if (failure->refused || clock_now() > deadline) break;
        if (first) log_line(LOG_INFO, "waiting to join the cluster: %s", failure->reason);
        rest(cluster, &cluster->leaving);
    }
    log_line(LOG_ERROR, "cannot join the cluster through etcd: %s", failure->reason);
    return false;
}

static bool join(cluster *cluster)
{
    signal_watch watch;
    if (!signal_watch_start(&watch)) return false;
    const bool going_on = wait_to_join(cluster, &watch);
    signal_watch_stop(&watch);
    return going_on;
}

cluster *cluster_start(local_node local)
{
    cluster *cluster = calloc(1, sizeof *cluster);
    if (!cluster || uv_mutex_init(&cluster->mutex) || uv_mutex_init(&cluster->term_mutex) ||
        uv_mutex_init(&cluster->publish_mutex) || uv_cond_init(&cluster->closed)) {
        log_line(LOG_ERROR, "out of memory");
        free(cluster);
        return NULL;
    }
    cluster->local = local;
    if (read_names(cluster) && folder_read_id(local.options->data_dir, &cluster->id) &&
        (cluster->etcd = etcd_open(local.options, local.stopping)) && join(cluster) &&
        start_routine(cluster, &cluster->renewing, keep_renewing)) {
        settle_held(cluster);
        if (start_routine(cluster, &cluster->settling, keep_settling)) return cluster;
    }
    cluster_stop(cluster);
    return NULL;
}

static void end_routine(cluster *cluster, routine *routine, atomic_bool *over)
{
    uv_mutex_lock(&cluster->mutex);
    *over = true;
    uv_cond_broadcast(&cluster->closed);
    uv_mutex_unlock(&cluster->mutex);
    if (routine->started) uv_thread_join(&routine->thread);
    routine->started = false;
}

void cluster_stop_settling(cluster *cluster)
{
    end_routine(cluster, &cluster->settling, &cluster->closing);
}

void cluster_stop(cluster *cluster)
{
    cluster_stop_settling(cluster);
    end_routine(cluster, &cluster->renewing, &cluster->leaving);
    settle_finish(cluster);
    if (cluster->etcd) {
        member_leave(cluster);
        etcd_close(cluster->etcd);
    }
    uv_cond_destroy(&cluster->closed);
    uv_mutex_destroy(&cluster->publish_mutex);
    uv_mutex_destroy(&cluster->term_mutex);
    uv_mutex_destroy(&cluster->mutex);
    free(cluster);
}
