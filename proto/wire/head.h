/* What the first byte of a MessagePack value says about it. */
#ifndef CAROM_PROTO_HEAD_H
#define CAROM_PROTO_HEAD_H

#include <stddef.h>
#include <stdint.h>
#include <string.h>

#if __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__
#error "columns are used in place, which needs a little-endian machine"
#endif

enum {
    TAG_FIXMAP = 0x80,
    TAG_FIXARRAY = 0x90,
    TAG_FIXSTR = 0xA0,
    TAG_NIL = 0xC0,
    TAG_FALSE = 0xC2,
    TAG_TRUE = 0xC3,
    TAG_BIN8 = 0xC4,
    TAG_BIN32 = 0xC6,
    TAG_FLOAT32 = 0xCA,
    TAG_FLOAT64 = 0xCB,
    TAG_UINT8 = 0xCC,
    TAG_UINT16 = 0xCD,
    TAG_UINT32 = 0xCE,
    TAG_UINT64 = 0xCF,
    TAG_STR8 = 0xD9,
    TAG_ARRAY16 = 0xDC,
    TAG_ARRAY32 = 0xDD,
    TAG_MAP16 = 0xDE,
    TAG_NEGATIVE = 0xE0,
};

typedef enum proto_kind {
    KIND_INVALID,
    KIND_NIL,
    KIND_BOOL,
    KIND_UINT,
    KIND_INT,
    KIND_FLOAT,
    KIND_BYTES, /* str or bin */
    KIND_EXT,
    KIND_ARRAY,
    KIND_MAP,
} proto_kind;

typedef struct proto_head {
    uint8_t kind;
    uint8_t size;  /* of the whole value, but for counted bytes and children */
    uint8_t width; /* of the big-endian count that follows the tag; 0 if there is none */
    uint8_t count; /* of bytes, items or keys, where the tag itself holds it */
} proto_head;

extern const proto_head proto_heads[256];

/* `width` is 1, 2, 4 or 8. */
static inline uint64_t proto_load_big_endian(const uint8_t *bytes, size_t width)
{
    if (width == 4) {
        uint32_t value;
        memcpy(&value, bytes, sizeof value);
        return __builtin_bswap32(value);
    }
    if (width == 8) {
        uint64_t value;
        memcpy(&value, bytes, sizeof value);
        return __builtin_bswap64(value);
    }
    return width == 2 ? (uint64_t)bytes[0] << 8 | bytes[1] : bytes[0];
}

/* The count of the value at `at`, whose head has arrived. */
static inline size_t proto_head_count(proto_head head, const uint8_t *at)
{
    return head.width ? (size_t)proto_load_big_endian(at + 1, head.width) : head.count;
}

#endif
