#include "node.h"

#include <errno.h>
#include <poll.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "error.h"
#include "proto/wire/message.h"
#include "value.h"
#include "writer.h"

enum { MIN_READ = 16384 };

proto_scan_result message_scan(proto_scan *scan, const char *message, size_t available)
{
    static const proto_scan_limits limits = {SIZE_MAX / 8, INT32_MAX, PROTO_SCAN_DEPTH};
    return proto_scan_feed(scan, message, available, &limits);
}

carom_code reply_unpack(const char *message, size_t size, msgpack_zone *zone, reply *reply)
{
    msgpack_zone_clear(zone);
    msgpack_object root;
    size_t offset = 0;
    msgpack_unpack_return unpacked = msgpack_unpack(message, size, &offset, zone, &root);
    if (unpacked == MSGPACK_UNPACK_NOMEM_ERROR) return CAROM_CODE_OUT_OF_MEMORY;
    if (unpacked != MSGPACK_UNPACK_SUCCESS || root.type != MSGPACK_OBJECT_ARRAY) {
        return CAROM_CODE_BAD_REPLY;
    }
    const carom_value *parts = value_of(&root);
    int64_t kind = carom_value_int(carom_value_at(parts, 0));
    *reply = (struct reply){.bytes = message, .size = size};
    if (kind == PROTO_RESPONSE && carom_value_count(parts) == 4) {
        reply->has_id = true;
        reply->id = (uint32_t)carom_value_int(carom_value_at(parts, 1));
        reply->error = carom_value_at(parts, 2);
        reply->result = carom_value_at(parts, 3);
        return CAROM_CODE_OK;
    }
    if (kind != PROTO_NOTIFICATION || carom_value_count(parts) != 3) return CAROM_CODE_BAD_REPLY;
    /* A later server may send notices that this library has no use for. */
    if (!carom_value_is(carom_value_at(parts, 1), "error")) return CAROM_CODE_NOT_READY;
    reply->error = carom_value_at(carom_value_at(parts, 2), 0);
    return error_code_of(reply->error) ? CAROM_CODE_OK : CAROM_CODE_BAD_REPLY;
}

carom_code node_open(node *node, const char *token, msgpack_zone *zone, instant deadline)
{
    node->socket = socket_connect(node->address, deadline, &node->failure);
    if (node->socket < 0) return node->failure.code;
    node->heard_at = instant_now();
    const carom_value *greeting;
    carom_code code = token ? node_ask(node, "hello", token, zone, deadline, &greeting) : 0;
    if (code) node_close(node);
    return code;
}

void node_close(node *node)
{
    if (node->socket >= 0) close(node->socket);
    node->socket = -1;
    node->in_flight = node->rest_size = node->consumed = node->input.size = 0;
    proto_scan_reset(&node->scan);
}

size_t node_write(node *node, const char *data, size_t size)
{
    ssize_t written;
    do {
        written = send(node->socket, data, size, MSG_NOSIGNAL);
    } while (written < 0 && errno == EINTR);
    return written < 0 ? 0 : (size_t)written;
}

static carom_code fill_input(node *node)
{
    bytes *input = &node->input;
    bytes_drop_front(input, node->consumed);
    node->consumed = 0;
    if (!bytes_reserve(input, MIN_READ)) return error_out_of_memory(&node->failure);
    ssize_t got;
    do {
        got = recv(node->socket, input->data + input->size, input->capacity - input->size, 0);
    } while (got < 0 && errno == EINTR);
    if (got > 0) {
        input->size += (size_t)got;
        node->heard_at = instant_now();
        node->has_spoken = true;
        return CAROM_CODE_OK;
    }
    if (got == 0) {
        return error_set(&node->failure, CAROM_CODE_DISCONNECTED, "%s closed the connection%s",
                         node->address, node_silence_hint(node));
    }
    if (errno == EAGAIN) return CAROM_CODE_NOT_READY;
    return socket_error(&node->failure, CAROM_CODE_DISCONNECTED, "lost the connection to",
                        node->address, errno);
}

/* Every message is an array of 3 or 4, so another protocol's greeting is told by its first byte. */
static bool starts_like_reply(const char *message)
{
    proto_scan scan;
    proto_scan_reset(&scan);
    return message_scan(&scan, message, 1) == PROTO_SCAN_MORE &&
           (scan.values == 3 || scan.values == 4);
}

/* Looks only at what has been read. */
static carom_code take_reply(node *node, msgpack_zone *zone, reply *reply)
{
    while (node_has_input(node)) {
        const char *message = node->input.data + node->consumed;
        proto_scan_result scanned =
            message_scan(&node->scan, message, node->input.size - node->consumed);
        if (scanned == PROTO_SCAN_MORE && starts_like_reply(message)) break;
        if (scanned != PROTO_SCAN_DONE) return CAROM_CODE_BAD_REPLY;
        size_t size = node->scan.size;
        zone_fit(zone, node->scan.values * sizeof(msgpack_object));
        proto_scan_reset(&node->scan);
        node->consumed += size;
        carom_code code = reply_unpack(message, size, zone, reply);
        if (code != CAROM_CODE_NOT_READY) return code;
    }
    return CAROM_CODE_NOT_READY;
}

carom_code node_read(node *node, msgpack_zone *zone, reply *reply)
{
    carom_code code;
    while ((code = take_reply(node, zone, reply)) == CAROM_CODE_NOT_READY) {
        code = fill_input(node);
        if (code) return code;
    }
    if (code == CAROM_CODE_OUT_OF_MEMORY) return error_out_of_memory(&node->failure);
    if (code) error_set(&node->failure, code, "%s does not speak Carom's protocol", node->address);
    return code;
}

/* An HTTP server hangs up on a request, or waits in silence for the end of a line. */
const char *node_silence_hint(const node *node)
{
    if (node->has_spoken || strncmp(node->address, "unix:", strlen("unix:")) == 0) return "";
    return "; check that this is the server's --port, not its --http-port";
}

bool node_has_input(const node *node)
{
    return node->consumed < node->input.size;
}

bool node_hung_up(const node *node)
{
    char byte;
    ssize_t got = recv(node->socket, &byte, 1, MSG_PEEK);
    return got == 0 || (got < 0 && errno != EAGAIN && errno != EINTR);
}

static carom_code exchange(node *node, const bytes *request, msgpack_zone *zone, instant deadline,
                           reply *reply)
{
    for (size_t sent = 0;;) {
        if (sent < request->size) {
            sent += node_write(node, request->data + sent, request->size - sent);
        }
        carom_code code = node_read(node, zone, reply);
        if (code != CAROM_CODE_NOT_READY) return code;
        if (!socket_wait(node->socket, sent < request->size ? POLLIN | POLLOUT : POLLIN,
                         deadline)) {
            return error_set(&node->failure, CAROM_CODE_TIMEOUT, "%s did not answer in time%s",
                             node->address, node_silence_hint(node));
        }
    }
}

carom_code node_ask(node *node, const char *method, const char *token, msgpack_zone *zone,
                    instant deadline, const carom_value **result)
{
    carom_writer request = {0};
    writer_start_request(&request, 0, method);
    carom_write_array(&request, token ? 1 : 0);
    if (token) {
        carom_write_map(&request, 1);
        carom_write_string(&request, "token");
        carom_write_string(&request, token);
    }
    reply reply = {0};
    carom_code code = request.failed ? error_out_of_memory(&node->failure)
                                     : exchange(node, &request.bytes, zone, deadline, &reply);
    bytes_free(&request.bytes);
    if (code) return code;
    *result = reply.result;
    return error_code_of(reply.error) ? error_from_wire(&node->failure, reply.error) : code;
}
