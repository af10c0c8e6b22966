/* The main thread accepts clients, hears signals and keeps house; requests run
 * on the workers, and on libuv's pool when they may block. */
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

enum {
    CHORES_MS = 250,
    WORTH_RETURNING = 16 << 20, /* bytes freed */
};

typedef struct process {
    server server;
    uv_loop_t loop;
    listener listener;
    worker *workers;
    size_t workers_started;
    http *http;
    uv_signal_t interrupt, terminate;
    shutdown_state shutdown;
    char default_name[PROTO_MAX_WORLD_NAME];

    uv_timer_t check_timer, chore_timer;
    uv_work_t chores;
    size_t peak_memory; /* since pages were last returned */
} process;

/* ---- Keeping house ---- */

static void on_check_due(uv_timer_t *timer)
{
    process *process = timer->data;
    for (size_t i = 0; i < process->workers_started; i++) worker_check(&process->workers[i]);
}

static void do_chores(uv_work_t *work)
{
    process *process = work->data;
    server_drop_idle(&process->server);
    const size_t used = memory_used(&process->server.memory);
    if (used > process->peak_memory) process->peak_memory = used;
    if (process->peak_memory - used < WORTH_RETURNING + used / 4) return;
    memory_return_pages();
    process->peak_memory = used;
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

static bool succeeded(int status, const char *what)
{
    if (status != 0) log_line(LOG_ERROR, "cannot %s: %s", what, uv_strerror(status));
    return status == 0;
}

static bool hear(process *process, uv_signal_t *handle, int number)
{
    handle->data = process;
    return succeeded(uv_signal_init(&process->loop, handle), "handle signals") &&
           succeeded(uv_signal_start(handle, on_signal, number), "handle signals");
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

static bool start_parts(process *process)
{
    server *server = &process->server;
    const options *options = &server->options;
    if (options->data_dir) {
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
    if (options->http_port == OPTIONS_NO_PORT) return true;
    const struct sockaddr_storage address =
        listener_address(&process->listener, options->http_port);
    process->http = http_start(server, (const struct sockaddr *)&address);
    return process->http;
}

static bool start(process *process)
{
    server *server = &process->server;
    const options *options = &server->options;
    if (!hear(process, &process->interrupt, SIGINT) ||
        !hear(process, &process->terminate, SIGTERM) || !tokens_load(&server->tokens, options) ||
        !listener_open(&process->listener, &process->loop, server, process->workers) ||
        !name_node(process) || !start_parts(process)) {
        return false;
    }
    for (size_t i = 0; i < options->threads; i++) {
        const int status = worker_start(&process->workers[i], server, &server->metrics[i]);
        if (!succeeded(status, "start a thread")) return false;
        process->workers_started++;
    }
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
    for (size_t i = 0; i < process->workers_started; i++) worker_stop(&process->workers[i]);
    for (size_t i = 0; i < process->workers_started; i++) worker_join(&process->workers[i]);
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
    setenv("UV_THREADPOOL_SIZE", "16", 0);
    memory_tune_process(options->threads);

    process process = {.server = {.options = *options, .started = clock_now()}};
    server *server = &process.server;
    memory_init(&server->memory, options->max_memory);
    server->memory.shapes = carom_shape_store_create(&server->memory.worlds);
    server->metrics = calloc(options->threads, sizeof *server->metrics);
    process.workers = calloc(options->threads, sizeof *process.workers);
    const bool ready = server->memory.shapes && server->metrics && process.workers &&
                       registry_init(&server->registry, &server->memory, options->max_worlds);
    const bool served = succeeded(ready ? 0 : UV_ENOMEM, "start") && serve(&process);
    if (ready) registry_free(&server->registry);
    carom_shape_store_destroy(server->memory.shapes);
    free(process.workers);
    free(server->metrics);
    return served;
}
