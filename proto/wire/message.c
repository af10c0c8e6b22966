#include "proto/wire/message.h"

#include "proto/wire/parse.h"

proto_request proto_peek_request(const void *bytes, size_t available)
{
    enum { PEEK_SIZE = 32 }; /* holds an array's head and two numbers, however they are encoded */
    proto_token tokens[PEEK_SIZE + 1];
    proto_parse_start(tokens, bytes, available < PEEK_SIZE ? available : PEEK_SIZE);

    proto_cursor at = tokens;
    size_t count;
    int64_t type;
    int64_t msgid = 0;
    const bool found = proto_read_array(&at, &count) && count == 4 &&
                       proto_read_integer(&at, PROTO_REQUEST, PROTO_REQUEST, &type) &&
                       proto_read_integer(&at, 0, UINT32_MAX, &msgid);
    return (proto_request){.has_msgid = found, .msgid = (uint32_t)msgid};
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
