/* Appends MessagePack values to a buffer, each in its shortest form, with msgpack-c's packer. Its
 * callback is known where it is called, so a small value comes down to a store or two. */
#ifndef CAROM_PROTO_WRITE_H
#define CAROM_PROTO_WRITE_H

#include <msgpack/pack.h>

#include "proto/wire/buffer.h"
#include "proto/wire/text.h"

/* The most that a 32-bit number, or the head of anything, takes. */
enum { PROTO_LONG_HEAD = 5 };

static inline int proto_pack_checked(void *buffer, const char *bytes, size_t size)
{
    proto_buffer *out = buffer;
    if (!proto_buffer_reserve(out, size)) return -1;
    uint8_t *end = out->data + out->size;
    out->size += size;
    memcpy(end, bytes, size);
    return 0;
}

static inline int proto_pack_unchecked(void *position, const char *bytes, size_t size)
{
    uint8_t **at = position;
    memcpy(*at, bytes, size);
    *at += size;
    return 0;
}

/* A packer that appends to a proto_buffer. */
#define PROTO_PACKER(out) (&(msgpack_packer){out, proto_pack_checked})

/* One that writes at a `uint8_t *` and moves it on, where room has been reserved. */
#define PROTO_PACKER_AT(at) (&(msgpack_packer){&(at), proto_pack_unchecked})

static inline void proto_put_nil(proto_buffer *out)
{
    msgpack_pack_nil(PROTO_PACKER(out));
}

static inline void proto_put_bool(proto_buffer *out, bool value)
{
    if (value) {
        msgpack_pack_true(PROTO_PACKER(out));
    } else {
        msgpack_pack_false(PROTO_PACKER(out));
    }
}

void proto_put_any_uint(proto_buffer *out, uint64_t value);

/* Most results are small counts, which take one byte and no call. */
__attribute__((flatten)) static inline void proto_put_uint(proto_buffer *out, uint64_t value)
{
    if (value <= INT8_MAX) {
        msgpack_pack_uint8(PROTO_PACKER(out), (uint8_t)value);
    } else {
        proto_put_any_uint(out, value);
    }
}

__attribute__((flatten)) static inline void proto_put_real(proto_buffer *out, float value)
{
    msgpack_pack_float(PROTO_PACKER(out), value);
}

void proto_put_double(proto_buffer *out, double value);

/* Heads: the items, or each key and its value, come next. */
__attribute__((flatten)) static inline void proto_put_array(proto_buffer *out, size_t count)
{
    msgpack_pack_array(PROTO_PACKER(out), count);
}

__attribute__((flatten)) static inline void proto_put_map(proto_buffer *out, size_t count)
{
    msgpack_pack_map(PROTO_PACKER(out), count);
}

/* Lowers the count in the array's head that lies from `head` to `end`. It keeps its width. */
void proto_shorten_array(proto_buffer *out, size_t head, size_t end, size_t count);

/* Must be UTF-8. */
void proto_put_text(proto_buffer *out, proto_text text);

/* Inlined so that a literal, such as a key, becomes a store or two. */
__attribute__((always_inline, flatten)) static inline void proto_put_string(proto_buffer *out,
                                                                            const char *string)
{
    enum { SHORT = 32 }; /* below this the head is one byte */
    const size_t length = strlen(string);
    if (length >= SHORT) {
        proto_put_text(out, (proto_text){string, length});
    } else if (proto_buffer_reserve(out, 1 + length)) {
        uint8_t *at = out->data + out->size;
        out->size += 1 + length;
        msgpack_pack_str(PROTO_PACKER_AT(at), length);
        msgpack_pack_str_body(PROTO_PACKER_AT(at), string, length);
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

/* A bin whose size is not known yet: append its bytes, and close it with what this returned. */
size_t proto_open_bin(proto_buffer *out);
void proto_close_bin(proto_buffer *out, size_t start);

/* `count` numbers of 4 bytes each. */
static inline void proto_put_column(proto_buffer *out, const void *values, size_t count)
{
    proto_put_bin(out, values, 4 * count);
}

void proto_put_vec(proto_buffer *out, carom_vec3 vec, int dims);

/* An array of integers. */
void proto_put_u32s(proto_buffer *out, const uint32_t *values, size_t count);

#endif
