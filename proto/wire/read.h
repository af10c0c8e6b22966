/* Reads the tokens of a parsed value. They are whole, which is why nothing here checks a bound.
 * Each call takes a cursor, and moves it over what it read. */
#ifndef CAROM_PROTO_READ_H
#define CAROM_PROTO_READ_H

#include "proto/wire/text.h"

#if __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__
#error "columns are used in place, which needs a little-endian machine"
#endif

typedef enum proto_kind {
    KIND_NIL,
    KIND_FALSE,
    KIND_TRUE,
    KIND_U32,    /* an integer that came unsigned, in 32 bits or fewer */
    KIND_NUMBER, /* any other. A double holds every integer that the protocol takes exactly */
    KIND_BYTES,  /* str or bin */
    KIND_EXT,
    KIND_END, /* follows the last token */
    KIND_ARRAY,
    KIND_MAP,
} proto_kind;

/* One value. The items of an array, or each key and value of a map, are the tokens after it. */
typedef struct proto_token {
    proto_kind kind;
    uint32_t count; /* of bytes, items or keys; or the KIND_U32 itself */
    union {
        double number;
        const char *bytes; /* in the message; for KIND_END, its end */
    };
} proto_token;

typedef const proto_token *proto_cursor;

/* An array whose items are still tokens. */
typedef struct proto_list {
    proto_cursor items;
    size_t count;
} proto_list;

static inline proto_kind proto_peek(proto_cursor at)
{
    return at->kind;
}

void proto_skip(proto_cursor *at);

/* The value under `key` in a map, or NULL. */
proto_cursor proto_find(proto_cursor map, const char *key);

/* A map's value as it was sent, byte for byte. Its key must be text, and not empty. The size is 0
 * for a value past a request's limits. */
proto_text proto_read_encoded(proto_cursor *at);

/* The rest return false, and stay where they are, if the value is of another kind. */

/* Reads the head: the items come next. */
static inline bool proto_read_array(proto_cursor *at, size_t *count)
{
    if ((*at)->kind != KIND_ARRAY) return false;
    *count = (*at)++->count;
    return true;
}

/* An empty array does for an empty map. */
static inline bool proto_read_map(proto_cursor *at, size_t *count)
{
    if ((*at)->kind != KIND_MAP && ((*at)->kind != KIND_ARRAY || (*at)->count != 0)) return false;
    *count = (*at)++->count;
    return true;
}

/* A str or a bin. */
static inline bool proto_read_text(proto_cursor *at, proto_text *text)
{
    const proto_cursor token = *at;
    if (token->kind != KIND_BYTES) return false;
    *text = (proto_text){token->bytes, token->count};
    *at = token + 1;
    return true;
}

static inline bool proto_read_bool(proto_cursor *at, bool *value)
{
    if ((*at)->kind != KIND_TRUE && (*at)->kind != KIND_FALSE) return false;
    *value = (*at)++->kind == KIND_TRUE;
    return true;
}

/* Any integer or float. */
static inline bool proto_read_number(proto_cursor *at, double *value)
{
    const proto_cursor token = *at;
    if (token->kind == KIND_NUMBER) {
        *value = token->number;
    } else if (token->kind == KIND_U32) {
        *value = token->count;
    } else {
        return false;
    }
    *at = token + 1;
    return true;
}

/* A whole number from `low` to `high`, however it is encoded. Both lie within +-2^53. */
static inline bool proto_read_integer(proto_cursor *at, int64_t low, int64_t high, int64_t *value)
{
    const proto_cursor token = *at;
    int64_t integer;
    if (__builtin_expect(token->kind == KIND_U32, 1)) {
        integer = token->count;
    } else {
        if (token->kind != KIND_NUMBER || !(__builtin_fabs(token->number) <= 0x1p53)) return false;
        integer = (int64_t)token->number;
        if ((double)integer != token->number) return false;
    }
    if (integer < low || integer > high) return false;
    *value = integer;
    *at = token + 1;
    return true;
}

#endif
