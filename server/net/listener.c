#include "server/net/listener.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#include "server/base/log.h"
#include "server/net/connection.h"

enum {
    BACKLOG = 4096,
    MAX_REFUSALS = 64, /* that linger at once; further clients are told and closed */
    SPARE_DESCRIPTORS =
        448 + 2 * MAX_POOL_JOBS, /* for those, and for files, HTTP and other nodes */
};

/* ---- Accepting ---- */

static void hand_over(listener *listener, int descriptor, bool is_tcp)
{
    server *server = listener->server;
    worker *chosen = listener->workers->workers;
    size_t refusals = 0;
    for (size_t i = 0; i < server->options.threads; i++) {
        worker *worker = &listener->workers->workers[i];
        if (worker->admitted < chosen->admitted) chosen = worker;
        refusals += worker->refused;
    }
    const bool admitted = server->connections < server->options.max_connections;
    if (!admitted && server->refused_connections++ % 1000 == 0) {
        log_line(LOG_WARNING, "refusing clients: there are %" PRIu64 ", all that are allowed",
                 server->options.max_connections);
    }
    if (admitted || refusals < MAX_REFUSALS) {
        worker_adopt(chosen, (accepted_socket){descriptor, is_tcp, admitted});
    } else {
        connection_reject(server, descriptor);
    }
}

static void free_handle(uv_handle_t *handle)
{
    free(handle);
}

/* A handle belongs to one loop, so the worker gets a copy of its descriptor. */
static void on_client(uv_stream_t *listening, int status)
{
    if (status != 0) {
        log_line(LOG_WARNING, "cannot accept a client: %s", uv_strerror(status));
        return;
    }
    socket_handle *client = malloc(sizeof *client);
    /* libuv stops listening until this client is taken, so there is no going on without. */
    while (!client) {
        uv_sleep(10);
        client = malloc(sizeof *client);
    }
    const bool is_tcp = listening->type == UV_TCP;
    if (is_tcp) {
        uv_tcp_init(listening->loop, &client->tcp);
    } else {
        uv_pipe_init(listening->loop, &client->pipe, 0);
    }
    int descriptor = -1;
    if (uv_accept(listening, &client->stream) == 0 &&
        uv_fileno(&client->handle, &descriptor) == 0) {
        descriptor = fcntl(descriptor, F_DUPFD_CLOEXEC, 0);
    }
    uv_close(&client->handle, free_handle);
    if (descriptor >= 0) hand_over(listening->data, descriptor, is_tcp);
}

/* ---- Binding ---- */

/* Out of descriptors, libuv would drop clients unseen; so they are refused before that. */
static void claim_descriptors(options *options)
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit) != 0) return;
    const struct rlimit raised = {limit.rlim_max, limit.rlim_max};
    const uint64_t allowed =
        setrlimit(RLIMIT_NOFILE, &raised) == 0 ? limit.rlim_max : limit.rlim_cur;
    const uint64_t spare = SPARE_DESCRIPTORS + 8 * options->threads;
    const uint64_t room = allowed > 2 * spare ? allowed - spare : allowed / 2;
    if (room >= options->max_connections) return;
    log_line(LOG_WARNING, "a limit of %" PRIu64 " open files lowers --max-connections to %" PRIu64,
             allowed, room);
    options->max_connections = room;
}

static bool resolve(listener *listener, const char *host)
{
    const struct addrinfo hints = {.ai_socktype = SOCK_STREAM};
    struct addrinfo *found;
    const int status = getaddrinfo(host, NULL, &hints, &found);
    if (status != 0) {
        log_line(LOG_ERROR, "cannot use --bind %s: %s", host, gai_strerror(status));
        return false;
    }
    /* Clients default to 127.0.0.1, so that is what localhost should mean. */
    const struct addrinfo *chosen = found;
    while (chosen->ai_family != AF_INET && chosen->ai_next) chosen = chosen->ai_next;
    memcpy(&listener->address, chosen->ai_addr, chosen->ai_addrlen);
    freeaddrinfo(found);
    return true;
}

static bool is_loopback(const struct sockaddr_storage *address)
{
    if (address->ss_family == AF_INET6) {
        return IN6_IS_ADDR_LOOPBACK(&((const struct sockaddr_in6 *)address)->sin6_addr);
    }
    return ntohl(((const struct sockaddr_in *)address)->sin_addr.s_addr) >> 24 == IN_LOOPBACKNET;
}

static in_port_t *port_of(struct sockaddr_storage *address)
{
    return address->ss_family == AF_INET6 ? &((struct sockaddr_in6 *)address)->sin6_port
                                          : &((struct sockaddr_in *)address)->sin_port;
}

struct sockaddr_storage listener_address(const listener *listener, uint64_t port)
{
    struct sockaddr_storage address = listener->address;
    *port_of(&address) = htons((uint16_t)port);
    return address;
}

static bool open_tcp(listener *listener, uv_loop_t *loop)
{
    options *options = &listener->server->options;
    if (!resolve(listener, options->bind)) return false;
    if (!is_loopback(&listener->address) && !tokens_required(&listener->server->tokens) &&
        !options->no_auth) {
        log_line(LOG_ERROR, "--bind %s is open to other machines: give --token-file, or --no-auth",
                 options->bind);
        return false;
    }
    socket_handle *socket = &listener->tcp;
    uv_tcp_init(loop, &socket->tcp);
    socket->handle.data = listener;
    listener->address = listener_address(listener, options->port);
    struct sockaddr *address = (struct sockaddr *)&listener->address;
    int size = sizeof listener->address;
    int status = uv_tcp_bind(&socket->tcp, address, 0);
    if (status == 0) status = uv_listen(&socket->stream, BACKLOG, on_client);
    if (status == 0) status = uv_tcp_getsockname(&socket->tcp, address, &size);
    if (status != 0) {
        log_line(LOG_ERROR, "cannot listen at %s, port %" PRIu64 ": %s", options->bind,
                 options->port, uv_strerror(status));
        return false;
    }
    options->port = ntohs(*port_of(&listener->address));
    return true;
}

/* A server that was killed leaves its socket's file behind. Any other file is left alone. */
static void remove_if_stale(const struct sockaddr_un *address)
{
    struct stat status;
    if (lstat(address->sun_path, &status) != 0 || !S_ISSOCK(status.st_mode)) return;
    const int probe = socket(AF_UNIX, SOCK_STREAM, 0);
    if (probe < 0) return;
    if (fcntl(probe, F_SETFL, O_NONBLOCK) == 0 &&
        connect(probe, (const struct sockaddr *)address, sizeof *address) != 0 &&
        errno == ECONNREFUSED) {
        unlink(address->sun_path);
    }
    close(probe);
}

static bool open_unix(listener *listener, uv_loop_t *loop, const char *path)
{
    socket_handle *socket = &listener->unix_socket;
    uv_pipe_init(loop, &socket->pipe, 0);
    socket->handle.data = listener;
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    int status = UV_ENAMETOOLONG; /* libuv would cut the path short */
    if (strlen(path) < sizeof address.sun_path) {
        memcpy(address.sun_path, path, strlen(path) + 1);
        remove_if_stale(&address);
        status = uv_pipe_bind(&socket->pipe, path);
    }
    if (status == 0) status = uv_listen(&socket->stream, BACKLOG, on_client);
    if (status != 0) log_line(LOG_ERROR, "cannot listen at %s: %s", path, uv_strerror(status));
    return status == 0;
}

bool listener_open(listener *listener, uv_loop_t *loop, server *server, worker_group *workers)
{
    *listener = (struct listener){.server = server, .workers = workers};
    claim_descriptors(&server->options);
    const char *path = server->options.unix_path;
    return open_tcp(listener, loop) && (!path || open_unix(listener, loop, path));
}

void listener_announce(const listener *listener)
{
    const options *options = &listener->server->options;
    const bool six = listener->address.ss_family == AF_INET6;
    char host[INET6_ADDRSTRLEN] = "";
    uv_ip_name((const struct sockaddr *)&listener->address, host, sizeof host);
    log_line(LOG_INFO, "listening on %s%s%s:%" PRIu64 "%s%s", six ? "[" : "", host, six ? "]" : "",
             options->port, options->unix_path ? " and " : "",
             options->unix_path ? options->unix_path : "");
}
