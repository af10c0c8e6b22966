/* The MessagePack-RPC envelope: requests in, responses and errors out. */
#ifndef CAROM_PROTO_MESSAGE_H
#define CAROM_PROTO_MESSAGE_H

#include "proto/wire/read.h"
#include "proto/wire/write.h"

/* The first item of a message. */
enum { PROTO_REQUEST = 0, PROTO_RESPONSE = 1, PROTO_NOTIFICATION = 2 };

typedef struct proto_request {
    bool has_msgid; /* false for a notification */
    uint32_t msgid;
    proto_text method;
    proto_list params;
} proto_request;

/* Reads a parsed message. False if it is neither a request nor a notification; the msgid is then
 * set if it has one. */
static inline bool proto_read_request(proto_cursor at, proto_request *request)
{
    size_t count;
    int64_t type;
    int64_t msgid;
    request->has_msgid = false;
    if (!proto_read_array(&at, &count) || count < 2) return false;
    if (!proto_read_integer(&at, PROTO_REQUEST, PROTO_NOTIFICATION, &type)) return false;
    if (type == PROTO_REQUEST) {
        if (!proto_read_integer(&at, 0, UINT32_MAX, &msgid)) return false;
        request->has_msgid = true;
        request->msgid = (uint32_t)msgid;
        if (count != 4) return false;
    } else if (type != PROTO_NOTIFICATION || count != 3) {
        return false;
    }
    if (!proto_read_text(&at, &request->method)) return false;
    if (!proto_read_array(&at, &request->params.count)) return false;
    request->params.items = at;
    return true;
}

/* Only the msgid, if any, from the first bytes of a message that will not be read whole. */
proto_request proto_peek_request(const void *bytes, size_t available);

/* What the start of a message shows. A text points into the bytes, or is empty if it is not there.
 */
typedef struct proto_preview {
    proto_request request; /* without its params */
    proto_text world;
} proto_preview;

enum {
    PROTO_PREVIEW_SIZE = 256
}; /* holds a method's name and a world's, however they are encoded */

proto_preview proto_preview_request(const void *bytes, size_t available);

/* A successful response, up to its result. */
__attribute__((flatten)) static inline void proto_put_response(proto_buffer *out, uint32_t msgid)
{
    if (!proto_buffer_reserve(out, 3 + PROTO_LONG_HEAD)) return;
    uint8_t *at = out->data + out->size;
    msgpack_pack_array(PROTO_PACKER_AT(at), 4);
    msgpack_pack_uint8(PROTO_PACKER_AT(at), PROTO_RESPONSE);
    msgpack_pack_uint32(PROTO_PACKER_AT(at), msgid);
    msgpack_pack_nil(PROTO_PACKER_AT(at));
    out->size = (size_t)(at - out->data);
}

/* {code, message}, and `address` unless that is NULL. */
void proto_put_error(proto_buffer *out, const proto_error *error, const char *address);

/* A whole message: the response to `request`, or an error notification if it has no msgid. */
void proto_put_failure(proto_buffer *out, const proto_request *request, const proto_error *error,
                       const char *address);

#endif
