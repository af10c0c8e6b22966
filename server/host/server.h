/* The parts of a running server, put together as a host of the methods. */
#ifndef CAROM_SERVER_HOST_SERVER_H
#define CAROM_SERVER_HOST_SERVER_H

#include "proto/methods/dispatch.h"
#include "server/base/metrics.h"
#include "server/base/options.h"
#include "server/host/shedding.h"
#include "server/host/tokens.h"
#include "server/worlds/frozen.h"
#include "server/worlds/registry.h"

/* Nothing here changes once requests are served, but for what has a lock or is atomic. */
typedef struct server {
    host host;
    options options; /* `port` is the one that was bound */
    tokens tokens;
    memory memory;
    registry registry;
    frozen_copies frozen;
    char address[PROTO_MAX_ADDRESS]; /* --advertise, or else where it listens */
    uint64_t started;                /* by clock_now */

    atomic_size_t connections;
    _Atomic uint64_t refused_connections, overflowed_ticks;
    atomic_bool loading; /* until this is cleared, only `options` and `tokens` may be used */
    atomic_bool stopping;
    shedding shedding;
    log_limit overflow_log;
    metrics_list metrics;
    metrics pool_metrics; /* has many writers, and counts only the ops of batches */

    struct store *store;     /* NULL without --data-dir */
    struct cluster *cluster; /* NULL without --etcd */
} server;

static inline server *server_of(const call *call)
{
    return (server *)call->host;
}

/* Sets up all but the store, the cluster and the host. After a failure there is nothing to free. */
bool server_init(server *server, const options *options);
void server_free(server *server);

/* Fills in `address`, once the port is bound. */
void server_set_address(server *server);

/* Fills in `host`, once the store and the cluster have started. */
void server_become_host(server *server);

/* A request's place at the gate of the world that it waits for. */
typedef struct gate_pass {
    world_entry *entry; /* with a reference, or NULL */
    bool refused;       /* the request did nothing, and must run again once it has passed */
} gate_pass;

/* What the `user` of a call points to, unless it is NULL. So may either member be. */
typedef struct call_extras {
    metrics *metrics; /* that the calling thread alone writes */
    gate_pass *pass;
} call_extras;

/* ---- These block, so they are never called on a loop ---- */

/* Answers a scanned message. One that comes with no gate may try that of a world that it copies. */
outcome server_answer(server *server, session *session, gate_pass *pass, proto_cursor message,
                      proto_buffer *out);

/* Drops the worlds that have outlived their idle_ttl. If there seem to be any, it first calls
 * `touch_awaited`, which touches those that requests wait for, and drops none if that fails. */
void server_drop_idle(server *server, bool (*touch_awaited)(void *user), void *user);

#endif
