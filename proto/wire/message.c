#include "proto/wire/message.h"

#include "proto/wire/parse.h"

proto_preview proto_preview_request(const void *bytes, size_t available)
{
    proto_token tokens[PROTO_PREVIEW_SIZE + 1];
    proto_parse_start(tokens, bytes,
                      available < PROTO_PREVIEW_SIZE ? available : PROTO_PREVIEW_SIZE);

    proto_preview preview = {0};
    proto_cursor at = tokens;
    size_t count;
    int64_t number;
    if (!proto_read_array(&at, &count) || count < 3 || count > 4) return preview;
    const int64_t type = count == 4 ? PROTO_REQUEST : PROTO_NOTIFICATION;
    if (!proto_read_integer(&at, type, type, &number)) return preview;
    if (type == PROTO_REQUEST) {
        if (!proto_read_integer(&at, 0, UINT32_MAX, &number)) return preview;
        preview.request = (proto_request){.has_msgid = true, .msgid = (uint32_t)number};
    }
    if (proto_read_text(&at, &preview.request.method) && proto_read_array(&at, &count) && count) {
        (void)proto_read_text(&at, &preview.world);
    }
    return preview;
}

proto_request proto_peek_request(const void *bytes, size_t available)
{
    const proto_request request = proto_preview_request(bytes, available).request;
    return (proto_request){.has_msgid = request.has_msgid, .msgid = request.msgid};
}

void proto_put_error(proto_buffer *out, const proto_error *error, const char *address)
{
    proto_put_map(out, address ? 3 : 2);
    proto_put_string(out, "code");
    proto_put_text(out, proto_text_of(proto_code_name(error->code)));
    proto_put_string(out, "message");
    proto_put_text(out, proto_text_of(error->message));
    if (!address) return;
    proto_put_string(out, "address");
    proto_put_text(out, proto_text_of(address));
}

void proto_put_failure(proto_buffer *out, const proto_request *request, const proto_error *error,
                       const char *address)
{
    if (request->has_msgid) {
        proto_put_array(out, 4);
        proto_put_uint(out, PROTO_RESPONSE);
        proto_put_uint(out, request->msgid);
        proto_put_error(out, error, address);
        proto_put_nil(out);
    } else {
        proto_put_array(out, 3);
        proto_put_uint(out, PROTO_NOTIFICATION);
        proto_put_string(out, "error");
        proto_put_array(out, 1);
        proto_put_error(out, error, address);
    }
}
