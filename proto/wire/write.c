#include "proto/wire/write.h"

/* Tags that take a count of 1, 2 and 4 bytes follow each other. */
static void put_counted(proto_buffer *out, unsigned tag_of_16, uint64_t count, bool has_tag_of_8)
{
    if (count <= UINT8_MAX && has_tag_of_8) {
        proto_put_head(out, tag_of_16 - 1, count, 1);
    } else if (count <= UINT16_MAX) {
        proto_put_head(out, tag_of_16, count, 2);
    } else {
        proto_put_head(out, tag_of_16 + 1, count, 4);
    }
}

void proto_put_long_uint(proto_buffer *out, uint64_t value)
{
    if (value > UINT32_MAX) {
        proto_put_head(out, TAG_UINT64, value, 8);
    } else {
        put_counted(out, TAG_UINT16, value, true);
    }
}

void proto_put_double(proto_buffer *out, double value)
{
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    proto_put_head(out, TAG_FLOAT64, bits, 8);
}

static void put_container(proto_buffer *out, unsigned fixed_tag, unsigned tag_of_16, size_t count)
{
    if (count < 16) {
        proto_put_head(out, fixed_tag | (unsigned)count, 0, 0);
    } else {
        put_counted(out, tag_of_16, count, false);
    }
}

void proto_put_array(proto_buffer *out, size_t count)
{
    put_container(out, TAG_FIXARRAY, TAG_ARRAY16, count);
}

void proto_put_map(proto_buffer *out, size_t count)
{
    put_container(out, TAG_FIXMAP, TAG_MAP16, count);
}

void proto_put_text(proto_buffer *out, proto_text text)
{
    if (text.size < 32) {
        proto_put_head(out, TAG_FIXSTR | (unsigned)text.size, 0, 0);
    } else {
        put_counted(out, TAG_STR8 + 1, text.size, true);
    }
    (void)proto_buffer_append(out, text.data, text.size);
}

uint8_t *proto_put_blank_bin(proto_buffer *out, size_t size)
{
    put_counted(out, TAG_BIN8 + 1, size, true);
    if (out->failure || !proto_buffer_reserve(out, size)) return NULL;
    out->size += size;
    return out->data + out->size - size;
}

void proto_put_bin(proto_buffer *out, const void *bytes, size_t size)
{
    uint8_t *blank = proto_put_blank_bin(out, size);
    if (blank && size) memcpy(blank, bytes, size);
}

void proto_put_vec(proto_buffer *out, carom_vec3 vec, int dims)
{
    proto_put_array(out, (size_t)dims);
    proto_put_real(out, vec.x);
    proto_put_real(out, vec.y);
    if (dims == 3) proto_put_real(out, vec.z);
}

void proto_put_u32s(proto_buffer *out, const uint32_t *values, size_t count)
{
    proto_put_array(out, count);
    const size_t longest = count * PROTO_LONG_HEAD;
    if (longest > proto_buffer_room(out)) {
        for (size_t i = 0; i < count && !out->failure; i++) proto_put_uint(out, values[i]);
    } else if (count > 0 && proto_buffer_reserve(out, longest)) {
        uint8_t *at = out->data + out->size;
        for (size_t i = 0; i < count; i++) at = proto_store_u32(at, values[i]);
        out->size = (size_t)(at - out->data);
    }
}
