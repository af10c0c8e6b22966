#include "proto/wire/read.h"

#include "proto/wire/scan.h"

void proto_skip(proto_cursor *at)
{
    proto_cursor next = *at;
    for (proto_cursor end = next + 1; next < end; next++) {
        if (next->kind < KIND_ARRAY) continue;
        end += next->kind == KIND_MAP ? 2 * (size_t)next->count : next->count;
    }
    *at = next;
}

proto_cursor proto_find(proto_cursor map, const char *key)
{
    size_t count;
    if (!proto_read_map(&map, &count)) return NULL;
    for (proto_text name; count && proto_read_text(&map, &name); count--) {
        if (proto_text_is(name, key)) return map;
        proto_skip(&map);
    }
    return NULL;
}

static bool has_position(proto_cursor token)
{
    return token->kind == KIND_END || (token->kind == KIND_BYTES && token->count > 0);
}

/* Only text knows where it lies in the message. The value starts where its key ends, and is over
 * before the next text. */
proto_text proto_read_encoded(proto_cursor *at)
{
    const proto_cursor key = *at - 1;
    const char *start = key->bytes + key->count;
    proto_skip(at);
    proto_cursor bound = *at;
    while (!has_position(bound)) bound++;
    return (proto_text){start, proto_measure(start, (size_t)(bound->bytes - start))};
}
