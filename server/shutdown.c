#include "server/shutdown.h"

#include <signal.h>

#include "server/base/log.h"
#include "server/cluster/cluster.h"
#include "server/store/store.h"

/* Half of what Docker allows before it kills, which leaves the other half for the last replies and
 * for storing. */
enum { DRAIN_MS = 5000 };

static void drain(void *user)
{
    shutdown_state *state = user;
    cluster_drain_to_stop(state->server->cluster);
    uv_async_send(&state->drained);
}

static void on_drained(uv_async_t *handle)
{
    uv_stop(handle->loop);
}

static void on_deadline(uv_timer_t *handle)
{
    log_line(LOG_WARNING, "the drain has had its %d s", DRAIN_MS / 1000);
    uv_stop(handle->loop);
}

/* On a thread of its own, since the pool's may all be busy. */
static bool start_drain(shutdown_state *state, uv_loop_t *loop)
{
    int failure = uv_async_init(loop, &state->drained, on_drained);
    if (!failure) failure = uv_thread_create(&state->drainer, drain, state);
    if (failure) {
        log_line(LOG_ERROR, "cannot start the drain: %s", uv_strerror(failure));
        return false;
    }
    uv_timer_init(loop, &state->deadline);
    uv_timer_start(&state->deadline, on_deadline, DRAIN_MS, 0);
    return true;
}

void shutdown_begin(shutdown_state *state, server *server, uv_loop_t *loop, int signal)
{
    if (server->stopping || (state->signal && signal != SIGINT)) return;
    if (!state->signal) {
        state->server = server;
        state->signal = signal;
        log_line(LOG_INFO, "stopping on %s", signal == SIGINT ? "SIGINT" : "SIGTERM");
        state->draining = signal == SIGTERM && server->cluster && start_drain(state, loop);
        if (state->draining) return;
    }
    uv_stop(loop);
}

void shutdown_end_drain(shutdown_state *state)
{
    if (state->draining) uv_thread_join(&state->drainer);
    state->draining = false;
}

static void log_discarded(server *server)
{
    world_list worlds;
    if (!registry_list(&server->registry, &worlds)) return;
    size_t count = 0;
    for (size_t i = 0; i < worlds.count; i++) count += !worlds.items[i]->durable;
    registry_list_free(&server->registry, &worlds);
    if (count == 0) return;
    log_line(LOG_WARNING, "discarded %zu world%s, since %s", count, count == 1 ? "" : "s",
             server->store ? "SIGINT keeps only the durable ones" : "there is no --data-dir");
}

/* The worlds are stored before etcd is asked anything more, since it may be slow to answer. */
bool shutdown_finish(const shutdown_state *state, server *server)
{
    const store_scope scope = state->signal == SIGINT ? STORE_DURABLE : STORE_EVERYTHING;
    if (server->cluster) cluster_stop_settling(server->cluster);
    if (!server->store || scope == STORE_DURABLE) log_discarded(server);
    const bool stored = !server->store || store_close(server->store, scope);
    if (server->cluster) cluster_stop(server->cluster);
    return stored;
}
