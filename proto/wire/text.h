/* Text as it comes off the wire: counted, and not to be trusted. */
#ifndef CAROM_PROTO_TEXT_H
#define CAROM_PROTO_TEXT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

enum { PROTO_MAX_WORLD_NAME = 128 };

/* Bytes with no terminator. Where one is optional, `data` is NULL for absent. */
typedef struct proto_text {
    const char *data;
    size_t size;
} proto_text;

#define PROTO_TEXT(literal)                                                                        \
    {                                                                                              \
        literal, sizeof(literal) - 1                                                               \
    }

static inline proto_text proto_text_of(const char *string)
{
    return (proto_text){string, strlen(string)};
}

/* Names are short and compared on every request, so this takes overlapping loads and no call,
 * which would cost the loops around it their registers. */
__attribute__((always_inline)) static inline bool proto_text_equal(proto_text a, proto_text b)
{
    const size_t size = a.size;
    if (size != b.size) return false;
    if (size < 4) {
        return size == 0 || (a.data[0] == b.data[0] && a.data[size / 2] == b.data[size / 2] &&
                             a.data[size - 1] == b.data[size - 1]);
    }
    if (size <= 8) {
        return memcmp(a.data, b.data, 4) == 0 &&
               memcmp(a.data + size - 4, b.data + size - 4, 4) == 0;
    }
    for (size_t at = 0; at < size - 8; at += 8) {
        if (memcmp(a.data + at, b.data + at, 8) != 0) return false;
    }
    return memcmp(a.data + size - 8, b.data + size - 8, 8) == 0;
}

static inline bool proto_text_is(proto_text text, const char *string)
{
    return proto_text_equal(text, proto_text_of(string));
}

/* How many bytes from the start are valid UTF-8. */
size_t proto_utf8_prefix(proto_text text);

/* 1 to PROTO_MAX_WORLD_NAME bytes of UTF-8 with no control characters. */
bool proto_is_world_name(proto_text name);

typedef struct proto_quoted {
    char text[PROTO_MAX_WORLD_NAME + 16];
} proto_quoted;

/* The text in double quotes, safe in a message or a log line: quotes, backslashes, control
 * characters and what is no UTF-8 are escaped, and a long text is cut short. */
proto_quoted proto_quote(proto_text text);

#endif
