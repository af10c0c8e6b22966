/* Reads values straight from bytes that the scan has passed, which is why nothing here checks a
 * bound. Each call takes a cursor, and moves it over what it read. */
#ifndef CAROM_PROTO_READ_H
#define CAROM_PROTO_READ_H

#include "proto/wire/head.h"
#include "proto/wire/text.h"

typedef const uint8_t *proto_cursor;

static inline proto_kind proto_peek(proto_cursor at)
{
    return (proto_kind)proto_heads[*at].kind;
}

void proto_skip(proto_cursor *at);

/* The rest return false, and stay where they are, if the value is of another kind. */

static inline bool proto_read_counted(proto_cursor *at, proto_kind kind, size_t *count)
{
    const proto_head head = proto_heads[**at];
    if (head.kind != kind) return false;
    *count = proto_head_count(head, *at);
    *at += head.size;
    return true;
}

/* Reads the head: the items come next. */
static inline bool proto_read_array(proto_cursor *at, size_t *count)
{
    if ((**at & 0xF0) != TAG_FIXARRAY) return proto_read_counted(at, KIND_ARRAY, count);
    *count = *(*at)++ & 0x0FU;
    return true;
}

/* An empty array does for an empty map. */
static inline bool proto_read_map(proto_cursor *at, size_t *count)
{
    if ((**at & 0xF0) == TAG_FIXMAP) {
        *count = *(*at)++ & 0x0FU;
        return true;
    }
    if (proto_read_counted(at, KIND_MAP, count)) return true;
    proto_cursor after = *at;
    if (!proto_read_array(&after, count) || *count != 0) return false;
    *at = after;
    return true;
}

/* A str or a bin. */
static inline bool proto_read_text(proto_cursor *at, proto_text *text)
{
    if ((**at & 0xE0) == TAG_FIXSTR) {
        text->size = *(*at)++ & 0x1FU;
    } else if (!proto_read_counted(at, KIND_BYTES, &text->size)) {
        return false;
    }
    text->data = (const char *)*at;
    *at += text->size;
    return true;
}

static inline bool proto_read_bool(proto_cursor *at, bool *value)
{
    if (**at != TAG_TRUE && **at != TAG_FALSE) return false;
    *value = *(*at)++ == TAG_TRUE;
    return true;
}

bool proto_read_rare_number(proto_cursor *at, double *value);

/* Any integer or float. A double holds every integer that the protocol takes exactly. */
static inline bool proto_read_number(proto_cursor *at, double *value)
{
    const uint8_t tag = **at;
    if (tag < TAG_FIXMAP) {
        *value = tag;
        *at += 1;
    } else if (tag == TAG_FLOAT32) {
        const uint32_t bits = (uint32_t)proto_load_big_endian(*at + 1, 4);
        float single;
        memcpy(&single, &bits, sizeof single);
        *value = single;
        *at += 5;
    } else if (tag == TAG_UINT32) {
        *value = (uint32_t)proto_load_big_endian(*at + 1, 4);
        *at += 5;
    } else {
        return proto_read_rare_number(at, value);
    }
    return true;
}

/* A whole number from `low` to `high`, however it is encoded. */
static inline bool proto_read_integer(proto_cursor *at, double low, double high, int64_t *value)
{
    proto_cursor after = *at;
    double number;
    if (!proto_read_number(&after, &number) || !(number >= low && number <= high)) return false;
    *value = (int64_t)number;
    if ((double)*value != number) return false;
    *at = after;
    return true;
}

#endif
