#include "server/net/inbox.h"

enum {
    FIRST_CAPACITY = 2 << 10,
    LEAST_ROOM = 512,
    PIPELINE_CAPACITY = 256 << 10, /* many small messages gain nothing from longer reads */
};

static void move_to_front(inbox *inbox)
{
    proto_buffer *bytes = &inbox->bytes;
    bytes->size -= inbox->start;
    if (bytes->size && inbox->start) memmove(bytes->data, bytes->data + inbox->start, bytes->size);
    inbox->start = 0;
}

static size_t wanted_capacity(const inbox *inbox)
{
    const size_t size = inbox->bytes.size;
    const size_t capacity = inbox->bytes.capacity;
    if (capacity == 0) return FIRST_CAPACITY;
    if (inbox->filled && capacity < PIPELINE_CAPACITY) return 4 * capacity;
    if (capacity - size >= LEAST_ROOM) return capacity;
    const size_t announced = inbox->scan.size + PIPELINE_CAPACITY;
    const size_t least = size + size / 4 + LEAST_ROOM;
    if (announced > 4 * capacity) return 4 * capacity;
    return announced > least ? announced : least;
}

/* Drops what the scan has passed, but for one byte: a scan at offset 0 would start afresh. */
static void skip_scanned(inbox *inbox)
{
    if (!inbox->skipping) inbox->skipped_request = inbox_peek(inbox);
    inbox->skipping = true;
    const size_t size = inbox->bytes.size;
    const size_t dropped = (inbox->scan.size < size ? inbox->scan.size : size) - 1;
    inbox->scan.size -= dropped;
    inbox->skipped += dropped;
    inbox->start = dropped;
    move_to_front(inbox);
}

uv_buf_t inbox_room(inbox *inbox)
{
    proto_buffer *bytes = &inbox->bytes;
    move_to_front(inbox);
    if (inbox->skipping) {
        skip_scanned(inbox);
    } else if (!proto_buffer_resize(bytes, wanted_capacity(inbox)) && bytes->size &&
               bytes->size == bytes->capacity &&
               !proto_buffer_resize(bytes, bytes->size + bytes->size / 4)) {
        skip_scanned(inbox);
    }
    if (!bytes->data) return (uv_buf_t){0};
    return (uv_buf_t){.base = (char *)bytes->data + bytes->size,
                      .len = bytes->capacity - bytes->size};
}

proto_request inbox_peek(const inbox *inbox)
{
    if (inbox->skipping) return inbox->skipped_request;
    if (inbox_is_empty(inbox)) return (proto_request){0};
    return proto_peek_request(inbox_message(inbox), inbox->bytes.size - inbox->start);
}

void inbox_clear(inbox *inbox)
{
    proto_buffer_free(&inbox->bytes);
    *inbox = inbox_make(inbox->bytes.allocator);
}

void inbox_trim(inbox *inbox, size_t keep_bytes)
{
    if (inbox_is_empty(inbox) && inbox->bytes.capacity > keep_bytes) inbox_clear(inbox);
}
