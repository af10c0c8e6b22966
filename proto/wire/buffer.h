/* Bytes that grow, up to a limit. A failure to grow sticks, so that a whole reply can be written
 * and checked once. */
#ifndef CAROM_PROTO_BUFFER_H
#define CAROM_PROTO_BUFFER_H

#include <carom/base.h>

#include "proto/wire/error.h"

typedef struct proto_buffer {
    uint8_t *data;
    size_t size, capacity;
    size_t limit;       /* on `size` */
    size_t aside;       /* allocated, but left out of `capacity` and `limit` for now */
    proto_code failure; /* PROTO_TOO_LARGE or PROTO_OUT_OF_MEMORY: the bytes have a gap */
    const carom_allocator *allocator;
} proto_buffer;

/* Empty, with no limit. The allocator must outlast it. */
static inline proto_buffer proto_buffer_make(const carom_allocator *allocator)
{
    return (proto_buffer){.limit = SIZE_MAX, .allocator = allocator};
}

/* Sets the capacity, which must hold the contents. At 0 nothing is left to free. */
bool proto_buffer_resize(proto_buffer *buffer, size_t capacity);

static inline void proto_buffer_free(proto_buffer *buffer)
{
    buffer->size = 0;
    (void)proto_buffer_resize(buffer, 0);
}

bool proto_buffer_grow(proto_buffer *buffer, size_t more);

/* Makes room for `more` bytes after the contents, or sets `failure`. */
static inline bool proto_buffer_reserve(proto_buffer *buffer, size_t more)
{
    const size_t size = buffer->size + more;
    return (size <= buffer->capacity && size <= buffer->limit) || proto_buffer_grow(buffer, more);
}

/* What the limit still allows. */
static inline size_t proto_buffer_room(const proto_buffer *buffer)
{
    return buffer->limit > buffer->size ? buffer->limit - buffer->size : 0;
}

/* Makes sure of `size` bytes that nothing can use until they are handed back, or sets `failure`. */
static inline bool proto_buffer_set_aside(proto_buffer *buffer, size_t size)
{
    if (!proto_buffer_reserve(buffer, size)) return false;
    buffer->aside += size;
    buffer->capacity -= size;
    buffer->limit -= size;
    return true;
}

static inline void proto_buffer_hand_back(proto_buffer *buffer, size_t size)
{
    buffer->aside -= size;
    buffer->capacity += size;
    buffer->limit += size;
}

/* Takes back all after the first `size` bytes, and any failure with it. */
static inline void proto_buffer_rewind(proto_buffer *buffer, size_t size)
{
    buffer->size = size;
    buffer->failure = PROTO_OK;
}

/* `buffer` is a proto_buffer. This is also the `write` of a carom_sink. */
bool proto_buffer_append(void *buffer, const void *bytes, size_t size);

#endif
