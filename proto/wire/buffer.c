#include "proto/wire/buffer.h"

#include <string.h>

enum { SMALLEST = 1024 };

bool proto_buffer_resize(proto_buffer *buffer, size_t capacity)
{
    if (capacity == buffer->capacity) return true;
    const carom_allocator *allocator = buffer->allocator;
    const size_t size = capacity + buffer->aside;
    uint8_t *data =
        allocator->resize(allocator->user, buffer->data, buffer->capacity + buffer->aside, size);
    if (!data && size) return false;
    buffer->data = data;
    buffer->capacity = capacity;
    return true;
}

bool proto_buffer_grow(proto_buffer *buffer, size_t more)
{
    if (buffer->failure) return false;
    if (more > proto_buffer_room(buffer)) {
        buffer->failure = PROTO_TOO_LARGE;
        return false;
    }
    const size_t needed = buffer->size + more;
    size_t roomy = needed + needed / 2 + SMALLEST;
    if (roomy > buffer->limit) roomy = buffer->limit;
    if (proto_buffer_resize(buffer, roomy)) return true;
    /* Near a cap on memory, less may still fit. */
    if (roomy - needed > 2 * (size_t)SMALLEST && proto_buffer_resize(buffer, needed + SMALLEST)) {
        return true;
    }
    buffer->failure = PROTO_OUT_OF_MEMORY;
    return false;
}

bool proto_buffer_append(void *buffer, const void *bytes, size_t size)
{
    proto_buffer *out = buffer;
    if (size == 0) return true;
    if (!proto_buffer_reserve(out, size)) return false;
    memcpy(out->data + out->size, bytes, size);
    out->size += size;
    return true;
}
