#include "proto/wire/write.h"

/* Only with the packer inlined does the compiler see which callback it calls. */
#define FLAT __attribute__((flatten))

FLAT void proto_put_any_uint(proto_buffer *out, uint64_t value)
{
    msgpack_pack_uint64(PROTO_PACKER(out), value);
}

FLAT void proto_put_double(proto_buffer *out, double value)
{
    msgpack_pack_double(PROTO_PACKER(out), value);
}

void proto_shorten_array(proto_buffer *out, size_t head, size_t end, size_t count)
{
    uint8_t *at = out->data + head;
    if (end - head == PROTO_LONG_HEAD) {
        _msgpack_store32(at + 1, (uint32_t)count);
    } else if (end - head > 1) {
        _msgpack_store16(at + 1, (uint16_t)count);
    } else {
        msgpack_pack_array(PROTO_PACKER_AT(at), count);
    }
}

FLAT void proto_put_text(proto_buffer *out, proto_text text)
{
    msgpack_pack_str(PROTO_PACKER(out), text.size);
    (void)proto_buffer_append(out, text.data, text.size);
}

size_t proto_open_bin(proto_buffer *out)
{
    msgpack_pack_bin(PROTO_PACKER(out), UINT32_MAX);
    return out->size;
}

void proto_close_bin(proto_buffer *out, size_t start)
{
    if (out->failure) return;
    _msgpack_store32(out->data + start - sizeof(uint32_t), (uint32_t)(out->size - start));
}

FLAT uint8_t *proto_put_blank_bin(proto_buffer *out, size_t size)
{
    msgpack_pack_bin(PROTO_PACKER(out), size);
    if (out->failure || !proto_buffer_reserve(out, size)) return NULL;
    out->size += size;
    return out->data + out->size - size;
}

void proto_put_bin(proto_buffer *out, const void *bytes, size_t size)
{
    uint8_t *blank = proto_put_blank_bin(out, size);
    if (blank && size) memcpy(blank, bytes, size);
}

FLAT void proto_put_vec(proto_buffer *out, carom_vec3 vec, int dims)
{
    const size_t size = 1 + (dims == 3 ? 3U : 2U) * PROTO_LONG_HEAD;
    if (!proto_buffer_reserve(out, size)) return;
    uint8_t *at = out->data + out->size;
    out->size += size;
    msgpack_pack_array(PROTO_PACKER_AT(at), dims == 3 ? 3 : 2);
    msgpack_pack_float(PROTO_PACKER_AT(at), vec.x);
    msgpack_pack_float(PROTO_PACKER_AT(at), vec.y);
    if (dims == 3) msgpack_pack_float(PROTO_PACKER_AT(at), vec.z);
}

FLAT void proto_put_u32s(proto_buffer *out, const uint32_t *values, size_t count)
{
    proto_put_array(out, count);
    const size_t longest = count * PROTO_LONG_HEAD;
    if (longest > proto_buffer_room(out)) {
        for (size_t i = 0; i < count && !out->failure; i++) proto_put_uint(out, values[i]);
    } else if (count > 0 && proto_buffer_reserve(out, longest)) {
        uint8_t *at = out->data + out->size;
        for (size_t i = 0; i < count; i++) msgpack_pack_uint32(PROTO_PACKER_AT(at), values[i]);
        out->size = (size_t)(at - out->data);
    }
}
