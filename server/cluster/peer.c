#include "server/cluster/peer.h"

#include <errno.h>
#include <fcntl.h>
#include <netdb.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <stdlib.h>
#include <unistd.h>

#include "proto/wire/message.h"
#include "proto/wire/parse.h"
#include "server/base/clock.h"
#include "server/cluster/resolver.h"

enum { READ_SIZE = 64 << 10, MAX_REPLY = 16 << 20, CONNECT_PATIENCE_MS = 2000, STOP_CHECK_MS = 50 };

bool peer_split_address(const char *address, char host[PROTO_MAX_ADDRESS], const char **port)
{
    const char *colon = strrchr(address, ':');
    if (!colon || strlen(address) >= PROTO_MAX_ADDRESS) return false;
    *port = colon + 1;
    const long number = strtol(*port, NULL, 10);
    if ((*port)[strspn(*port, "0123456789")] || number < 1 || number > UINT16_MAX) return false;

    const bool bracketed = address[0] == '[' && colon[-1] == ']';
    snprintf(host, PROTO_MAX_ADDRESS, "%.*s", (int)(colon - address) - 2 * bracketed,
             address + bracketed);
    for (const char *at = host; *at; at++) {
        if (*at <= ' ' || *at > '~' || strchr("/[]\"\\", *at)) return false;
    }
    return *host && (bracketed || !strchr(host, ':'));
}

static void hang_up(peer *peer)
{
    if (peer->socket >= 0) close(peer->socket);
    peer->socket = -1;
}

/* These return 0, or an errno. */

static int wait_for(const peer *peer, short events, uint64_t deadline)
{
    while (!*peer->stopping) {
        const uint64_t now = clock_now();
        const uint64_t left_ms = now < deadline ? (deadline - now) / MILLISECOND + 1 : 0;
        struct pollfd watched = {.fd = peer->socket, .events = events};
        const int ready = poll(&watched, 1, left_ms < STOP_CHECK_MS ? (int)left_ms : STOP_CHECK_MS);
        if (ready > 0) return 0;
        if (ready < 0 && errno != EINTR) return errno;
        if (left_ms == 0) return ETIMEDOUT;
    }
    return ECANCELED;
}

static int dial(peer *peer, const struct addrinfo *target)
{
    const int on = 1;
    peer->socket = socket(target->ai_family, SOCK_STREAM, 0);
    if (peer->socket < 0 || fcntl(peer->socket, F_SETFL, O_NONBLOCK)) return errno;
    (void)setsockopt(peer->socket, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
    if (connect(peer->socket, target->ai_addr, target->ai_addrlen) == 0) return 0;
    if (errno != EINPROGRESS && errno != EINTR) return errno;

    int cause = wait_for(peer, POLLOUT, clock_now() + CONNECT_PATIENCE_MS * MILLISECOND);
    socklen_t size = sizeof cause;
    if (!cause && getsockopt(peer->socket, SOL_SOCKET, SO_ERROR, &cause, &size)) return errno;
    return cause;
}

/* Cuts `addresses`, a resolution's, into pieces. */
static int dial_any(peer *peer, char *addresses, const char *port)
{
    const struct addrinfo hints = {.ai_flags = AI_NUMERICHOST, .ai_socktype = SOCK_STREAM};
    int cause = EHOSTUNREACH;
    char *rest;
    for (const char *each = strtok_r(addresses, ",[]", &rest); each && cause;
         each = strtok_r(NULL, ",[]", &rest)) {
        struct addrinfo *target;
        if (getaddrinfo(each, port, &hints, &target)) continue;
        hang_up(peer);
        cause = dial(peer, target);
        freeaddrinfo(target);
    }
    return cause;
}

static int send_request(peer *peer, uint64_t deadline)
{
    if (peer->request.failure) return ENOMEM;
    for (size_t sent = 0; sent < peer->request.size;) {
        const int cause = wait_for(peer, POLLOUT, deadline);
        if (cause) return cause;
        const ssize_t size =
            write(peer->socket, peer->request.data + sent, peer->request.size - sent);
        if (size < 0 && errno != EAGAIN && errno != EINTR) return errno;
        if (size > 0) sent += (size_t)size;
    }
    return 0;
}

static int read_reply(peer *peer, uint64_t deadline)
{
    const proto_scan_limits limits = {MAX_REPLY, PROTO_MAX_VALUES, PROTO_SCAN_DEPTH};
    proto_buffer *reply = &peer->reply;
    proto_scan scan = {0};
    proto_buffer_rewind(reply, 0);
    for (;;) {
        if (!proto_buffer_reserve(reply, READ_SIZE)) return ENOMEM;
        const int cause = wait_for(peer, POLLIN, deadline);
        if (cause) return cause;
        const ssize_t size = read(peer->socket, reply->data + reply->size, READ_SIZE);
        if (size == 0) return ECONNRESET;
        if (size < 0 && errno != EAGAIN && errno != EINTR) return errno;
        if (size < 0) continue;
        reply->size += (size_t)size;
        const proto_scan_result result =
            proto_parse(&peer->tokens, &scan, reply->data, reply->size, &limits);
        if (result == PROTO_SCAN_NO_MEMORY) return ENOMEM;
        if (result != PROTO_SCAN_MORE) return result == PROTO_SCAN_DONE ? 0 : EPROTO;
    }
}

static proto_code lose(peer *peer, const char *cause, proto_error *error)
{
    hang_up(peer);
    return proto_fail(error, PROTO_UNAVAILABLE, "the node at %s does not answer: %s", peer->address,
                      cause);
}

static proto_text text_field(proto_cursor map, const char *key)
{
    proto_text text = PROTO_TEXT("");
    proto_cursor at = proto_find(map, key);
    if (at) proto_read_text(&at, &text);
    return text;
}

proto_code peer_ask(peer *peer, uint64_t timeout_ms, proto_cursor *result, proto_error *error)
{
    const uint64_t deadline = clock_now() + timeout_ms * MILLISECOND;
    int cause = peer->socket < 0 ? ENOTCONN : send_request(peer, deadline);
    if (!cause) cause = read_reply(peer, deadline);
    if (cause) return lose(peer, uv_strerror(uv_translate_sys_error(cause)), error);

    proto_cursor at = proto_first_token(&peer->tokens);
    size_t count;
    if (!proto_read_array(&at, &count) || count != 4) return lose(peer, "it gave no reply", error);
    proto_skip(&at);
    proto_skip(&at);
    if (proto_peek(at) == KIND_NIL) {
        *result = at + 1;
        return PROTO_OK;
    }
    const proto_text name = text_field(at, "code");
    const proto_text message = text_field(at, "message");
    const proto_code code = proto_code_find(name.data, name.size);
    const bool passed_on = code != PROTO_OK && code != PROTO_MOVED && code != PROTO_CODE_COUNT;
    return proto_fail(error, passed_on ? code : PROTO_UNAVAILABLE, "the node at %s says: %.*s",
                      peer->address, (int)proto_utf8_prefix(message), message.data);
}

proto_buffer *peer_begin(peer *peer, proto_method_id method, proto_text world)
{
    proto_buffer *out = &peer->request;
    proto_buffer_rewind(out, 0);
    proto_put_array(out, 4);
    proto_put_uint(out, PROTO_REQUEST);
    proto_put_uint(out, 0);
    proto_put_text(out, proto_methods[method]->name);
    proto_put_array(out, world.data ? 2 : 1);
    if (world.data) proto_put_text(out, world);
    return out;
}

static proto_code greet(peer *peer, const secret *token, proto_error *error)
{
    proto_buffer *out = peer_begin(peer, METHOD_HELLO, (proto_text){0});
    proto_put_map(out, token->size ? 1 : 0);
    if (token->size) {
        proto_put_string(out, "token");
        proto_put_bin(out, token->text, token->size);
    }
    proto_cursor result;
    const proto_code code = peer_ask(peer, CONNECT_PATIENCE_MS, &result, error);
    if (code) hang_up(peer);
    return code;
}

proto_code peer_open(peer *peer, const local_node *local, const char *address, proto_error *error)
{
    /* A node whose memory is full must still be able to give worlds away. */
    const proto_buffer empty = proto_buffer_make(&local->memory->vital);
    *peer = (struct peer){.socket = -1,
                          .stopping = local->stopping,
                          .request = empty,
                          .reply = empty,
                          .tokens = empty};
    snprintf(peer->address, sizeof peer->address, "%s", address);

    char host[PROTO_MAX_ADDRESS];
    const char *port;
    if (!peer_split_address(address, host, &port)) return lose(peer, "that is no address", error);
    resolution found = resolve_once(host, peer->stopping);
    if (!*found.addresses) return lose(peer, found.failure, error);

    const int cause = dial_any(peer, found.addresses, port);
    if (cause) return lose(peer, uv_strerror(uv_translate_sys_error(cause)), error);
    const secret token = shared_secret_get(local->token);
    return greet(peer, &token, error);
}

void peer_close(peer *peer)
{
    hang_up(peer);
    proto_buffer_free(&peer->request);
    proto_buffer_free(&peer->reply);
    proto_buffer_free(&peer->tokens);
}
