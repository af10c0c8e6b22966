/* The main thread accepts clients, hears signals and keeps house; requests run on the workers. */
#include "server/process.h"

#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>

#include "server/base/clock.h"
#include "server/base/log.h"
#include "server/base/signal_watch.h"
#include "server/cluster/cluster.h"
#include "server/http/http.h"
#include "server/net/listener.h"
#include "server/shutdown.h"
#include "server/store/store.h"

enum { CHORES_MS = 250 };

typedef struct process {
    server server;
    uv_loop_t loop;
    listener listener;
    worker_group workers;
    http *http;
    shutdown_state shutdown;
    uv_signal_t interrupt, terminate, hang_up;
    char default_name[PROTO_MAX_WORLD_NAME];

    uv_timer_t check_timer, chore_timer;
    uv_work_t chores;
} process;

/* ---- Keeping house ---- */

static void on_check_due(uv_timer_t *timer)
{
    process *process = timer->data;
    for (size_t i = 0; i < process->workers.count; i++) worker_check(&process->workers.workers[i]);
}

static void do_chores(uv_work_t *work)
{
    process *process = work->data;
    server_drop_idle(&process->server, roll_call_touch_awaited, &process->workers);
    frozen_expire(&process->server.frozen, clock_now());
    memory_return_pages(&process->server.memory);
}

static void on_chores_due(uv_timer_t *timer);

static void on_chores_done(uv_work_t *work, int status)
{
    (void)status;
    process *process = work->data;
    if (!process->server.stopping) {
        uv_timer_start(&process->chore_timer, on_chores_due, CHORES_MS, 0);
    }
}

static void on_chores_due(uv_timer_t *timer)
{
    process *process = timer->data;
    uv_queue_work(&process->loop, &process->chores, do_chores, on_chores_done);
}

/* ---- Starting ---- */

static void on_signal(uv_signal_t *handle, int number)
{
    process *process = handle->data;
    shutdown_begin(&process->shutdown, &process->server, handle->loop, number);
}

static void on_hang_up(uv_signal_t *handle, int number)
{
    (void)number;
    server *server = &((process *)handle->data)->server;
    if (!tokens_required(&server->tokens)) {
        log_line(LOG_INFO, "SIGHUP: there are no token files to read");
    } else if (tokens_load(&server->tokens, &server->options)) {
        log_line(LOG_INFO, "SIGHUP: read the token files again");
    } else {
        log_line(LOG_WARNING, "SIGHUP: the tokens stay as they were");
    }
}

static bool succeeded(int status, const char *what)
{
    if (status != 0) log_line(LOG_ERROR, "cannot %s: %s", what, uv_strerror(status));
    return status == 0;
}

static bool hear(process *process, uv_signal_t *handle, int number)
{
    handle->data = process;
    return succeeded(uv_signal_init(&process->loop, handle), "handle signals") &&
           succeeded(uv_signal_start(handle, number == SIGHUP ? on_hang_up : on_signal, number),
                     "handle signals");
}

static bool name_node(process *process)
{
    options *options = &process->server.options;
    if (!options->node_name) {
        char host[UV_MAXHOSTNAMESIZE] = "carom";
        size_t size = sizeof host;
        (void)uv_os_gethostname(host, &size);
        (void)snprintf(process->default_name, sizeof process->default_name, "%.64s:%" PRIu64, host,
                       options->port);
        options->node_name = process->default_name;
    }
    if (proto_is_world_name(proto_text_of(options->node_name))) return true;
    log_line(LOG_ERROR, "--node-name must be 1 to 128 bytes of UTF-8 with no control characters");
    return false;
}

static bool start_http(process *process)
{
    const uint64_t port = process->server.options.http_port;
    if (port == OPTIONS_NO_PORT || process->http) return true;
    const struct sockaddr_storage address = listener_address(&process->listener, port);
    process->http = http_start(&process->server, (const struct sockaddr *)&address);
    return process->http;
}

static bool start_parts(process *process)
{
    server *server = &process->server;
    const options *options = &server->options;
    if (options->data_dir) {
        /* Loading may take minutes, in which probes must see a process that lives. */
        server->loading = true;
        if (!start_http(process)) return false;
        server->store = store_open(options, &server->memory, &server->registry);
        if (!server->store) return false;
    }
    server_set_address(server);
    if (options->etcd) {
        server->cluster = cluster_start(
            (local_node){options, server->address, &server->tokens.write, &server->memory,
                         &server->registry, server->store, &server->stopping});
        if (!server->cluster) return false;
    }
    server_become_host(server);
    server->loading = false;
    return start_http(process);
}

static bool start(process *process)
{
    server *server = &process->server;
    const options *options = &server->options;
    if (!hear(process, &process->interrupt, SIGINT) ||
        !hear(process, &process->terminate, SIGTERM) || !hear(process, &process->hang_up, SIGHUP) ||
        !tokens_load(&server->tokens, options) ||
        !listener_open(&process->listener, &process->loop, server, &process->workers) ||
        !name_node(process) || !start_parts(process)) {
        return false;
    }
    if (!succeeded(worker_group_start(&process->workers, server), "start a thread")) return false;
    uv_timer_init(&process->loop, &process->chore_timer);
    uv_timer_init(&process->loop, &process->check_timer);
    process->check_timer.data = process->chore_timer.data = process->chores.data = process;
    uv_timer_start(&process->check_timer, on_check_due, WORKER_CHECK_MS, WORKER_CHECK_MS);
    uv_timer_start(&process->chore_timer, on_chores_due, 0, 0);

    log_line(LOG_INFO, "carom %s, node %s, %" PRIu64 " thread%s, %s kernels", CAROM_VERSION,
             options->node_name, options->threads, options->threads == 1 ? "" : "s",
             carom_simd_name(options->simd));
    return true;
}

/* ---- Stopping ---- */

/* `spare_signals` leaves those handled, so that a second one cannot cut the storing short. */
static void close_handle(uv_handle_t *handle, void *spare_signals)
{
    if (spare_signals && handle->type == UV_SIGNAL) {
        uv_unref(handle);
    } else if (!uv_is_closing(handle)) {
        uv_close(handle, NULL);
    }
}

static void close_handles(uv_loop_t *loop, bool spare_signals)
{
    uv_walk(loop, close_handle, spare_signals ? loop : NULL);
    while (uv_run(loop, UV_RUN_DEFAULT)) {
    }
}

static bool stop(process *process)
{
    server *server = &process->server;
    server->stopping = true;
    shutdown_end_drain(&process->shutdown);
    close_handles(&process->loop, true);
    worker_group_stop(&process->workers);
    if (process->http) http_stop(process->http);
    const bool stored = shutdown_finish(&process->shutdown, server);
    close_handles(&process->loop, false);
    uv_loop_close(&process->loop);
    return stored;
}

/* A start that is called off leaves the last stop's files alone, whichever the signal. */
static bool start_and_run(process *process)
{
    signal_watch watch;
    if (!signal_watch_start(&watch)) return false;
    const bool started = start(process);
    const bool called_off = signal_watch_poll(&watch);
    signal_watch_stop(&watch);
    if (called_off) log_line(LOG_INFO, "stopping on a signal that came during the start");
    if (called_off || !started) return started;

    if (process->server.store) store_begin_serving(process->server.store);
    listener_announce(&process->listener);
    uv_run(&process->loop, UV_RUN_DEFAULT);
    return true;
}

static bool serve(process *process)
{
    if (!succeeded(uv_loop_init(&process->loop), "start a loop")) return false;
    const bool started = start_and_run(process);
    return stop(process) && started;
}

bool process_run(const options *options)
{
    /* A peer that has gone, or a file at its size limit, is an error for the one who writes. */
    (void)signal(SIGPIPE, SIG_IGN);
    (void)signal(SIGXFSZ, SIG_IGN);
    setenv("UV_THREADPOOL_SIZE", "1", 1); /* only the chores run there */
    memory_tune_process(options->threads);

    process process = {0};
    if (!succeeded(server_init(&process.server, options) ? 0 : UV_ENOMEM, "start")) return false;
    memory *memory = &process.server.memory;
    memory->shapes = carom_shape_store_create(&memory->worlds);
    const bool served = succeeded(memory->shapes ? 0 : UV_ENOMEM, "start") && serve(&process);
    worker_group_free(&process.workers);
    server_free(&process.server);
    carom_shape_store_destroy(memory->shapes);
    return served;
}
