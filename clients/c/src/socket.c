#include "socket.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <netdb.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <time.h>
#include <unistd.h>

#include "error.h"

#define DEFAULT_PORT "7733"

instant instant_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (instant)now.tv_sec * 1000000 + now.tv_nsec / 1000;
}

instant instant_after(instant from, int milliseconds)
{
    return milliseconds < 0 ? NEVER : from + (instant)milliseconds * 1000;
}

int milliseconds_until(instant deadline)
{
    if (deadline == NEVER) return -1;
    instant left = (deadline - instant_now() + 999) / 1000;
    if (left < 0) return 0;
    return left > INT_MAX ? INT_MAX : (int)left;
}

/* NULL for a TCP address. */
static const char *unix_path(const char *address)
{
    size_t length = strlen(UNIX_PREFIX);
    return strncmp(address, UNIX_PREFIX, length) == 0 ? address + length : NULL;
}

static bool is_port(const char *text)
{
    if (text[strspn(text, "0123456789")] != '\0' || strlen(text) > 5) return false;
    long port = strtol(text, NULL, 10);
    return port >= 1 && port <= UINT16_MAX;
}

/* Cuts `text` into its host and port. Several colons with no brackets are a bare IPv6 host. */
static bool split_address(char *text, const char **host, const char **port)
{
    char *colon = strrchr(text, ':');
    *host = text;
    *port = DEFAULT_PORT;
    if (text[0] == '[') {
        char *bracket = strchr(text, ']');
        if (!bracket || (bracket[1] != '\0' && bracket[1] != ':')) return false;
        if (bracket[1] == ':') *port = bracket + 2;
        *bracket = '\0';
        *host = text + 1;
    } else if (colon && colon == strchr(text, ':')) {
        *colon = '\0';
        *port = colon + 1;
    }
    return **host != '\0' && is_port(*port);
}

carom_code address_normalise(const char *text, size_t size, char address[ADDRESS_CAPACITY],
                             carom_error *error)
{
    char copy[ADDRESS_CAPACITY - sizeof "[]:65535"];
    if (size < sizeof copy && size > 0) {
        memcpy(copy, text, size);
        copy[size] = '\0';
        const char *path = unix_path(copy);
        const char *host, *port;
        if (path && *path) {
            memcpy(address, copy, size + 1);
            return CAROM_CODE_OK;
        }
        if (!path && split_address(copy, &host, &port)) {
            (void)snprintf(address, ADDRESS_CAPACITY, strchr(host, ':') ? "[%s]:%s" : "%s:%s", host,
                           port);
            return CAROM_CODE_OK;
        }
    }
    return error_set(error, CAROM_CODE_MISUSE,
                     "an address is HOST, HOST:PORT (1 to 65535) or unix:PATH, got \"%.*s\"",
                     size < sizeof copy ? (int)size : (int)sizeof copy, size ? text : "");
}

carom_code socket_error(carom_error *error, carom_code code, const char *what, const char *address,
                        int cause)
{
    char reason[128];
    if (strerror_r(cause, reason, sizeof reason) != 0) reason[0] = '\0';
    return error_set(error, code, "%s %s: %s", what, address, reason);
}

bool socket_wait(int socket, short events, instant deadline)
{
    struct pollfd watched = {.fd = socket, .events = events};
    int ready;
    do {
        ready = poll(&watched, 1, milliseconds_until(deadline));
    } while (ready < 0 && errno == EINTR);
    return ready > 0;
}

/* Returns 0 or an errno value. */
static int finish_connecting(int socket, instant deadline)
{
    if (errno != EINPROGRESS && errno != EINTR) return errno;
    if (!socket_wait(socket, POLLOUT, deadline)) return ETIMEDOUT;
    int cause;
    socklen_t size = sizeof cause;
    return getsockopt(socket, SOL_SOCKET, SO_ERROR, &cause, &size) == 0 ? cause : errno;
}

/* One that never blocks, and that no child process inherits. */
static int new_socket(int family)
{
#ifdef __APPLE__
    int stream = socket(family, SOCK_STREAM, 0), on = 1;
    if (stream < 0) return stream;
    /* None of these can fail on a new socket. */
    fcntl(stream, F_SETFD, FD_CLOEXEC);
    fcntl(stream, F_SETFL, O_NONBLOCK);
    setsockopt(stream, SOL_SOCKET, SO_NOSIGPIPE, &on, sizeof on);
    return stream;
#else
    return socket(family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
#endif
}

/* Returns the socket, or a negated errno value. */
static int open_stream(const struct sockaddr *peer, socklen_t size, instant deadline)
{
    int stream = new_socket(peer->sa_family);
    if (stream < 0) return -errno;
    int cause = connect(stream, peer, size) == 0 ? 0 : finish_connecting(stream, deadline);
    if (cause) {
        close(stream);
        return -cause;
    }
    if (peer->sa_family != AF_UNIX) {
        int on = 1;
        setsockopt(stream, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
        setsockopt(stream, SOL_SOCKET, SO_KEEPALIVE, &on, sizeof on);
    }
    return stream;
}

static int open_unix(const char *path, instant deadline)
{
    struct sockaddr_un peer = {.sun_family = AF_UNIX};
    size_t size = strlen(path) + 1;
    if (size > sizeof peer.sun_path) return -ENAMETOOLONG;
    memcpy(peer.sun_path, path, size);
    return open_stream((const struct sockaddr *)&peer, sizeof peer, deadline);
}

/* A peer that stays silent gets half of the time that is left, so that the next has a chance. */
static int open_first(const struct addrinfo *peers, instant deadline)
{
    int stream = -EHOSTUNREACH;
    for (const struct addrinfo *peer = peers; peer && stream < 0; peer = peer->ai_next) {
        instant now = instant_now();
        bool share = peer->ai_next && deadline != NEVER;
        stream = open_stream(peer->ai_addr, peer->ai_addrlen,
                             share ? now + (deadline - now) / 2 : deadline);
    }
    return stream;
}

int socket_connect(const char *address, instant deadline, carom_error *error)
{
    int stream;
    const char *path = unix_path(address);
    if (path) {
        stream = open_unix(path, deadline);
    } else {
        char copy[ADDRESS_CAPACITY];
        const char *host, *port;
        (void)snprintf(copy, sizeof copy, "%s", address);
        split_address(copy, &host, &port);
        struct addrinfo wanted = {.ai_socktype = SOCK_STREAM, .ai_flags = AI_NUMERICSERV}, *peers;
        int failure = getaddrinfo(host, port, &wanted, &peers);
        if (failure) {
            error_set(error, CAROM_CODE_UNREACHABLE, "cannot resolve %s: %s", host,
                      gai_strerror(failure));
            return -1;
        }
        stream = open_first(peers, deadline);
        freeaddrinfo(peers);
    }
    if (stream >= 0) return stream;
    socket_error(error, CAROM_CODE_UNREACHABLE, "cannot connect to", address, -stream);
    return -1;
}
