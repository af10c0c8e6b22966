/* NOLINTBEGIN(misc-no-recursion): both parsers bound the depth. */
#include "server/http/viewer_json.h"

#include <inttypes.h>
#include <msgpack.h>
#include <nettle/base64.h>
#include <stdio.h>

#include "proto/wire/json.h"
#include "proto/wire/write.h"

void viewer_pack_json(proto_buffer *out, json_t *value)
{
    const char *key;
    json_t *item;
    switch (json_typeof(value)) {
    case JSON_OBJECT:
        proto_put_map(out, json_object_size(value));
        json_object_foreach(value, key, item)
        {
            proto_put_string(out, key);
            viewer_pack_json(out, item);
        }
        break;
    case JSON_ARRAY:
        proto_put_array(out, json_array_size(value));
        for (size_t i = 0; (item = json_array_get(value, i)); i++) viewer_pack_json(out, item);
        break;
    case JSON_STRING: proto_put_string(out, json_string_value(value)); break;
    case JSON_INTEGER:
    case JSON_REAL: proto_put_double(out, json_number_value(value)); break;
    case JSON_TRUE:
    case JSON_FALSE: proto_put_bool(out, json_is_true(value)); break;
    case JSON_NULL: proto_put_nil(out); break;
    }
}

typedef struct writer {
    proto_buffer *out;
    proto_buffer *appendix; /* NULL to spell bins in base64 */
} writer;

static const char zeros[4];

static void put(writer writer, const char *text)
{
    proto_buffer_append(writer.out, text, strlen(text));
}

static void write_bytes(writer writer, const char *bytes, size_t size)
{
    char text[64];
    if (writer.appendix) {
        (void)snprintf(text, sizeof text, "{\"$bytes\": [%zu, %zu]}", writer.appendix->size, size);
        put(writer, text);
        if (size) proto_buffer_append(writer.appendix, bytes, size);
        if (size % 4) proto_buffer_append(writer.appendix, zeros, 4 - size % 4);
        return;
    }
    put(writer, "\"");
    for (size_t at = 0; at < size; at += 3) {
        base64_encode_raw(text, size - at < 3 ? size - at : 3, (const uint8_t *)bytes + at);
        proto_buffer_append(writer.out, text, 4);
    }
    put(writer, "\"");
}

static void write_value(writer writer, const msgpack_object *value);

/* Only a body's data can have keys that are no text. */
static void write_key(writer outer, const msgpack_object *key)
{
    const proto_json_sink sink = {proto_buffer_append, outer.out};
    if (key->type == MSGPACK_OBJECT_STR || key->type == MSGPACK_OBJECT_BIN) {
        proto_json_text(sink, (proto_text){key->via.str.ptr, key->via.str.size});
    } else if (key->type == MSGPACK_OBJECT_ARRAY || key->type == MSGPACK_OBJECT_MAP) {
        put(outer, "\"?\"");
    } else {
        const char *quote = key->type == MSGPACK_OBJECT_EXT ? "" : "\"";
        put(outer, quote);
        write_value((writer){outer.out, NULL}, key);
        put(outer, quote);
    }
}

static void write_container(writer writer, const msgpack_object *value)
{
    const bool is_map = value->type == MSGPACK_OBJECT_MAP;
    put(writer, is_map ? "{" : "[");
    for (size_t i = 0; i < (is_map ? value->via.map.size : value->via.array.size); i++) {
        if (i) put(writer, ", ");
        if (is_map) {
            write_key(writer, &value->via.map.ptr[i].key);
            put(writer, ": ");
        }
        write_value(writer, is_map ? &value->via.map.ptr[i].val : &value->via.array.ptr[i]);
    }
    put(writer, is_map ? "}" : "]");
}

static void write_value(writer writer, const msgpack_object *value)
{
    const proto_json_sink sink = {proto_buffer_append, writer.out};
    const msgpack_object_union *via = &value->via;
    char digits[24];
    switch (value->type) {
    case MSGPACK_OBJECT_NIL: put(writer, "null"); break;
    case MSGPACK_OBJECT_BOOLEAN: put(writer, via->boolean ? "true" : "false"); break;
    case MSGPACK_OBJECT_POSITIVE_INTEGER:
        (void)snprintf(digits, sizeof digits, "%" PRIu64, via->u64);
        put(writer, digits);
        break;
    case MSGPACK_OBJECT_NEGATIVE_INTEGER:
        (void)snprintf(digits, sizeof digits, "%" PRId64, via->i64);
        put(writer, digits);
        break;
    case MSGPACK_OBJECT_FLOAT32: proto_json_real(sink, via->f64, true); break;
    case MSGPACK_OBJECT_FLOAT64: proto_json_real(sink, via->f64, false); break;
    case MSGPACK_OBJECT_STR:
        proto_json_text(sink, (proto_text){via->str.ptr, via->str.size});
        break;
    case MSGPACK_OBJECT_BIN: write_bytes(writer, via->bin.ptr, via->bin.size); break;
    case MSGPACK_OBJECT_EXT: write_bytes(writer, via->ext.ptr, via->ext.size); break;
    case MSGPACK_OBJECT_ARRAY:
    case MSGPACK_OBJECT_MAP: write_container(writer, value); break;
    }
}

static void write_packed(writer writer, const void *packed, size_t size)
{
    msgpack_unpacked unpacked;
    msgpack_unpacked_init(&unpacked);
    if (msgpack_unpack_next(&unpacked, packed, size, NULL) == MSGPACK_UNPACK_SUCCESS) {
        write_value(writer, &unpacked.data);
    } else {
        writer.out->failure = PROTO_OUT_OF_MEMORY;
    }
    msgpack_unpacked_destroy(&unpacked);
}

void viewer_spell(proto_buffer *out, const void *packed, size_t size)
{
    write_packed((writer){out, NULL}, packed, size);
}

void viewer_make_reply(proto_buffer *body)
{
    if (body->failure) return;
    proto_buffer reply = proto_buffer_make(body->allocator);
    proto_buffer appendix = proto_buffer_make(body->allocator);
    write_packed((writer){&reply, &appendix}, body->data, body->size);
    proto_buffer_free(body);
    if (appendix.size) {
        proto_buffer_append(&reply, zeros, 4 - reply.size % 4);
        proto_buffer_append(&reply, appendix.data, appendix.size);
    }
    if (appendix.failure) reply.failure = appendix.failure;
    proto_buffer_free(&appendix);
    *body = reply;
}
/* NOLINTEND(misc-no-recursion) */
