/* Appends MessagePack values to a buffer, each in its shortest form. */
#ifndef CAROM_PROTO_WRITE_H
#define CAROM_PROTO_WRITE_H

#include "proto/wire/buffer.h"
#include "proto/wire/head.h"
#include "proto/wire/text.h"

enum { PROTO_LONG_HEAD = 5 };

/* Stores a tag and `width` bytes of `value`, and returns their end. */
static inline uint8_t *proto_store_head(uint8_t *at, unsigned tag, uint64_t value, size_t width)
{
    at[0] = (uint8_t)tag;
    const uint64_t swapped = width ? __builtin_bswap64(value << (64 - 8 * width)) : 0;
    memcpy(at + 1, &swapped, width);
    return at + 1 + width;
}

static inline void proto_put_head(proto_buffer *out, unsigned tag, uint64_t value, size_t width)
{
    if (!proto_buffer_reserve(out, 1 + width)) return;
    const size_t size = out->size;
    proto_store_head(out->data + size, tag, value, width);
    out->size = size + 1 + width;
}

static inline void proto_put_nil(proto_buffer *out)
{
    proto_put_head(out, TAG_NIL, 0, 0);
}

static inline void proto_put_bool(proto_buffer *out, bool value)
{
    proto_put_head(out, value ? TAG_TRUE : TAG_FALSE, 0, 0);
}

/* Needs room for PROTO_LONG_HEAD bytes. */
static inline uint8_t *proto_store_u32(uint8_t *at, uint32_t value)
{
    if (value > UINT16_MAX) return proto_store_head(at, TAG_UINT32, value, 4);
    if (value > UINT8_MAX) return proto_store_head(at, TAG_UINT16, value, 2);
    if (value >= TAG_FIXMAP) return proto_store_head(at, TAG_UINT8, value, 1);
    return proto_store_head(at, value, 0, 0);
}

void proto_put_long_uint(proto_buffer *out, uint64_t value);

static inline void proto_put_uint(proto_buffer *out, uint64_t value)
{
    if (value < TAG_FIXMAP) {
        proto_put_head(out, (unsigned)value, 0, 0);
    } else {
        proto_put_long_uint(out, value);
    }
}

static inline void proto_put_real(proto_buffer *out, float value)
{
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    proto_put_head(out, TAG_FLOAT32, bits, 4);
}

void proto_put_double(proto_buffer *out, double value);

/* Heads: the items, or each key and its value, come next. */
void proto_put_array(proto_buffer *out, size_t count);
void proto_put_map(proto_buffer *out, size_t count);

/* Must be UTF-8. */
void proto_put_text(proto_buffer *out, proto_text text);

/* Inlined so that a literal, such as a key, becomes a store or two. */
__attribute__((always_inline)) static inline void proto_put_string(proto_buffer *out,
                                                                   const char *string)
{
    const size_t length = strlen(string);
    if (length >= 32) {
        proto_put_text(out, (proto_text){string, length});
    } else if (proto_buffer_reserve(out, 1 + length)) {
        uint8_t *at = out->data + out->size;
        out->size += 1 + length;
        *at = (uint8_t)(TAG_FIXSTR | length);
        memcpy(at + 1, string, length); /* NOLINT(bugprone-not-null-terminated-result) */
    }
}

/* A key of a map, and its value. */
static inline void proto_put_uint_key(proto_buffer *out, const char *key, uint64_t value)
{
    proto_put_string(out, key);
    proto_put_uint(out, value);
}

static inline void proto_put_string_key(proto_buffer *out, const char *key, const char *value)
{
    proto_put_string(out, key);
    proto_put_text(out, proto_text_of(value));
}

void proto_put_bin(proto_buffer *out, const void *bytes, size_t size);

/* Returns where the `size` bytes go, unaligned, or NULL if the buffer has failed. */
uint8_t *proto_put_blank_bin(proto_buffer *out, size_t size);

/* `count` numbers of 4 bytes each. */
static inline void proto_put_column(proto_buffer *out, const void *values, size_t count)
{
    proto_put_bin(out, values, 4 * count);
}

void proto_put_vec(proto_buffer *out, carom_vec3 vec, int dims);

/* An array of integers. */
void proto_put_u32s(proto_buffer *out, const uint32_t *values, size_t count);

#endif
