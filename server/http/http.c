/* Each connection has a thread, so a request that waits for a world holds up no other. */
#include "server/http/http.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include "server/base/log.h"
#include "server/cluster/cluster.h"
#include "server/http/connection_lru.h"
#include "server/http/guard.h"
#include "server/http/routes.h"
#include "server/http/viewer_json.h"

enum {
    IDLE_SECONDS = 30,
    LOADING_POLL_MS = 10,
    CONNECTION_BYTES = 32 * 1024, /* which bounds a request's line and headers */
    MOST_VIEWING = 8,             /* requests of the viewer at once */
};

struct http {
    server *server;
    struct MHD_Daemon *daemon;
    connection_lru lru;
    atomic_int viewing;
};

/* ---- Routes ---- */

static void report_readiness(exchange *exchange)
{
    if (exchange->server->loading) {
        exchange_refuse(exchange, MHD_HTTP_SERVICE_UNAVAILABLE, "loading worlds");
        return;
    }
    const cluster *cluster = exchange->server->cluster;
    if (atomic_load(&exchange->server->stopping)) {
        exchange_refuse(exchange, MHD_HTTP_SERVICE_UNAVAILABLE, "stopping");
    } else if (cluster && !cluster_is_serving(cluster)) {
        exchange_refuse(exchange, MHD_HTTP_SERVICE_UNAVAILABLE, "no lease in etcd");
    } else if (cluster && cluster_is_draining(cluster)) {
        exchange_refuse(exchange, MHD_HTTP_SERVICE_UNAVAILABLE, "draining");
    } else {
        exchange_print(exchange, "ok\n");
    }
}

/* Both probes share the one path that needs no token. */
static void route_health(exchange *exchange)
{
    if (exchange_has_parameter(exchange, "ready")) {
        report_readiness(exchange);
    } else {
        exchange_print(exchange, "ok\n");
    }
}

typedef enum route_kind {
    ROUTE_OPEN, /* for probes, which have no token */
    ROUTE_GUARDED,
    ROUTE_VIEWING, /* guarded, and counted against MOST_VIEWING */
} route_kind;

typedef struct route_entry {
    const char *path;
    route *answer;
    route_kind kind;
} route_entry;

static const route_entry routes[] = {
    {"/healthz", route_health, ROUTE_OPEN},
    {"/metrics", route_metrics, ROUTE_GUARDED},
    {"/viewer/worlds", route_worlds, ROUTE_VIEWING},
    {"/viewer/extent", route_extent, ROUTE_VIEWING},
    {"/viewer/frame", route_frame, ROUTE_VIEWING},
    {"/viewer/shapes", route_shapes, ROUTE_VIEWING},
    {"/viewer/blocks", route_blocks, ROUTE_VIEWING},
    {"/viewer/calls", route_calls, ROUTE_VIEWING},
    {"/viewer/pause", route_pause, ROUTE_VIEWING},
    {"/viewer/resume", route_resume, ROUTE_VIEWING},
};

static const route_entry *find_route(const char *path)
{
    for (size_t i = 0; i < sizeof routes / sizeof *routes; i++) {
        if (strcmp(routes[i].path, path) == 0) return &routes[i];
    }
    return NULL;
}

static const asset *find_asset(const asset *files, const char *path)
{
    while (files->path && strcmp(files->path, path) != 0) files++;
    return files->path ? files : NULL;
}

static void answer_with_asset(exchange *exchange, const char *path)
{
    const asset *file = find_asset(viewer_assets, path);
    if (!file) file = find_asset(three_assets, path);
    if (!file) {
        exchange_refuse(exchange, MHD_HTTP_NOT_FOUND, "Not found. Try /, /metrics or /healthz.");
        return;
    }
    exchange->type = file->type;
    proto_buffer_append(&exchange->body, file->bytes, file->size);
}

/* As a client's request does, one for anything but a probe waits for the worlds. */
static bool await_worlds(exchange *exchange)
{
    const server *server = exchange->server;
    while (server->loading && !server->stopping) uv_sleep(LOADING_POLL_MS);
    return !server->loading || exchange_refuse(exchange, MHD_HTTP_SERVICE_UNAVAILABLE, "stopping");
}

static void answer(http *http, exchange *exchange, const char *path)
{
    const route_entry *entry = find_route(path);
    const bool is_probe = entry && entry->kind == ROUTE_OPEN;
    if (!is_probe && !(guard_admit(exchange) && await_worlds(exchange))) return;
    if (!entry) {
        answer_with_asset(exchange, path);
    } else if (entry->kind != ROUTE_VIEWING) {
        entry->answer(exchange);
    } else {
        if (atomic_fetch_add(&http->viewing, 1) < MOST_VIEWING) {
            exchange->type = "application/octet-stream";
            exchange->body.allocator = &http->server->memory.buffers;
            entry->answer(exchange);
            if (exchange->status == MHD_HTTP_OK) viewer_make_reply(&exchange->body);
        } else {
            exchange_refuse(exchange, MHD_HTTP_SERVICE_UNAVAILABLE, "Too many are watching.");
        }
        atomic_fetch_sub(&http->viewing, 1);
    }
}

/* ---- The daemon's callbacks ---- */

static bool only_reads(exchange *exchange, const char *method)
{
    if (strcmp(method, "GET") != 0 && strcmp(method, "HEAD") != 0) {
        return exchange_refuse(exchange, MHD_HTTP_METHOD_NOT_ALLOWED, "Only GET and HEAD work.");
    }
    const char *length = exchange_header(exchange, "Content-Length");
    if (exchange_header(exchange, "Transfer-Encoding") || (length && strcmp(length, "0") != 0)) {
        return exchange_refuse(exchange, MHD_HTTP_BAD_REQUEST, "A request may have no body.");
    }
    return true;
}

/* Runs after the headers and again at the request's end. An answer at the first of those closes
 * the connection with its body unread. */
static enum MHD_Result on_request(void *user, struct MHD_Connection *connection, const char *path,
                                  const char *method, const char *version, const char *upload,
                                  size_t *upload_size, void **state)
{
    (void)version;
    (void)upload;
    (void)upload_size;
    http *http = user;
    exchange exchange = {.server = http->server,
                         .connection = connection,
                         .status = MHD_HTTP_OK,
                         .body = proto_buffer_make(&http->server->memory.vital)};
    if (!*state) {
        *state = http;
        return only_reads(&exchange, method) ? MHD_YES : exchange_send(&exchange);
    }
    connection_lru_touch(
        &http->lru,
        MHD_get_connection_info(connection, MHD_CONNECTION_INFO_SOCKET_CONTEXT)->socket_context);
    answer(http, &exchange, path);
    return exchange_send(&exchange);
}

static void on_connection(void *user, struct MHD_Connection *connection, void **slot,
                          enum MHD_ConnectionNotificationCode event)
{
    http *http = user;
    if (event == MHD_CONNECTION_NOTIFY_STARTED) {
        *slot = connection_lru_add(
            &http->lru,
            MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd);
    } else {
        connection_lru_remove(&http->lru, *slot);
    }
}

/* ---- Starting and stopping ---- */

static void log_address(log_level level, const char *before, const struct sockaddr *address,
                        const char *reason)
{
    const bool is_v6 = address->sa_family == AF_INET6;
    const in_port_t port = is_v6 ? ((const struct sockaddr_in6 *)address)->sin6_port
                                 : ((const struct sockaddr_in *)address)->sin_port;
    char host[INET6_ADDRSTRLEN] = "";
    uv_ip_name(address, host, sizeof host);
    log_line(level, "%s %s%s%s:%u%s%s", before, is_v6 ? "[" : "", host, is_v6 ? "]" : "",
             ntohs(port), reason ? ": " : "", reason ? reason : "");
}

/* The socket is made here because the daemon would not say why it failed. -1 if it did. */
static int listen_at(const struct sockaddr *address, struct sockaddr_storage *bound)
{
    const int on = 1;
    socklen_t size =
        address->sa_family == AF_INET6 ? sizeof(struct sockaddr_in6) : sizeof(struct sockaddr_in);
    const int listener = socket(address->sa_family, SOCK_STREAM, 0);
    if (listener >= 0 && fcntl(listener, F_SETFD, FD_CLOEXEC) == 0 &&
        fcntl(listener, F_SETFL, O_NONBLOCK) == 0 &&
        setsockopt(listener, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on) == 0 &&
        bind(listener, address, size) == 0 && listen(listener, SOMAXCONN) == 0 &&
        getsockname(listener, (struct sockaddr *)bound, &size) == 0) {
        return listener;
    }
    log_address(LOG_ERROR, "--http-port: cannot listen on", address,
                uv_strerror(uv_translate_sys_error(errno)));
    if (listener >= 0) close(listener);
    return -1;
}

static struct MHD_Daemon *start_daemon(http *http, int listener)
{
    const unsigned flags =
        MHD_USE_POLL_INTERNAL_THREAD | MHD_USE_THREAD_PER_CONNECTION | MHD_USE_ITC;
    /* clang-format off */
    return MHD_start_daemon(flags, 0, NULL, NULL, on_request, http,
        MHD_OPTION_LISTEN_SOCKET, listener,
        MHD_OPTION_NOTIFY_CONNECTION, on_connection, http,
        MHD_OPTION_CONNECTION_LIMIT, (unsigned)LRU_MOST,
        MHD_OPTION_CONNECTION_TIMEOUT, (unsigned)IDLE_SECONDS,
        MHD_OPTION_CONNECTION_MEMORY_LIMIT, (size_t)CONNECTION_BYTES,
        MHD_OPTION_END);
    /* clang-format on */
}

http *http_start(server *server, const struct sockaddr *address)
{
    struct sockaddr_storage bound = {0};
    const int listener = listen_at(address, &bound);
    if (listener < 0) return NULL;

    http *http = calloc(1, sizeof *http);
    if (http && uv_mutex_init(&http->lru.mutex) == 0) {
        http->server = server;
        http->daemon = start_daemon(http, listener);
        if (http->daemon) {
            log_address(LOG_INFO, "http on", (struct sockaddr *)&bound, NULL);
            return http;
        }
        uv_mutex_destroy(&http->lru.mutex);
    } else {
        close(listener);
    }
    log_line(LOG_ERROR, "--http-port: out of memory or threads");
    free(http);
    return NULL;
}

void http_stop(http *http)
{
    if (!http) return;
    MHD_stop_daemon(http->daemon);
    uv_mutex_destroy(&http->lru.mutex);
    free(http);
}
