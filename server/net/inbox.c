#include "server/net/inbox.h"

enum {
    FIRST_CAPACITY = 2 << 10,
    LEAST_ROOM = 512,
    SKIPPING_CAPACITY = 64 << 10,
    PIPELINE_CAPACITY = 256 << 10, /* many small messages gain nothing from longer reads */
    CACHE_LINE = 64,
};

/* Tokens point into the bytes, so a message that waits while either changes is parsed again. */
static void forget_tokens(inbox *inbox)
{
    if (!inbox->scanned || inbox->skipping) return;
    inbox->scanned = false;
    proto_scan_reset(&inbox->scan);
}

static void move_to_front(inbox *inbox)
{
    proto_buffer *bytes = &inbox->bytes;
    bytes->size -= inbox->start;
    if (bytes->size && inbox->start) memmove(bytes->data, bytes->data + inbox->start, bytes->size);
    inbox->start = 0;
}

static size_t wanted_capacity(const inbox *inbox, bool frugal)
{
    const size_t size = inbox->bytes.size;
    const size_t capacity = inbox->bytes.capacity;
    if (capacity == 0) return FIRST_CAPACITY;
    if (inbox->filled && !frugal && capacity < PIPELINE_CAPACITY) return 4 * capacity;
    if (capacity - size >= LEAST_ROOM) return capacity;
    const size_t announced = inbox->scan.size + PIPELINE_CAPACITY;
    const size_t least = size + size / 4 + LEAST_ROOM;
    if (announced > 4 * capacity) return 4 * capacity;
    return announced > least ? announced : least;
}

static void start_skipping(inbox *inbox)
{
    inbox->skipped_request = inbox_peek(inbox);
    inbox->skipping = true;
}

void inbox_skip_whole(inbox *inbox)
{
    start_skipping(inbox);
    inbox->scanned = true;
}

/* Drops what the scan has passed, but for one byte: a scan at offset 0 would start afresh. */
uv_buf_t inbox_skip_unfinished(inbox *inbox)
{
    start_skipping(inbox);
    const size_t size = inbox->bytes.size - inbox->start;
    const size_t dropped = (inbox->scan.size < size ? inbox->scan.size : size) - 1;
    inbox->scan.size -= dropped;
    inbox->skipped += dropped;
    inbox->start += dropped;
    move_to_front(inbox);
    if (inbox->bytes.capacity > SKIPPING_CAPACITY) {
        (void)proto_buffer_resize(&inbox->bytes, SKIPPING_CAPACITY);
    }
    return inbox_spare(inbox);
}

/* Near the limit on memory, less than is wanted may do. */
static void make_room(inbox *inbox, bool frugal)
{
    proto_buffer *bytes = &inbox->bytes;
    if (proto_buffer_resize(bytes, wanted_capacity(inbox, frugal))) return;
    if (bytes->size < bytes->capacity) return;
    (void)proto_buffer_resize(bytes, bytes->size + bytes->size / 4 + LEAST_ROOM);
}

/* A large buffer lies a few bytes into its first page, and over loopback the kernel holds a message
 * from the start of one. AMD's processors copy ten times slower between such places. */
static void start_at_cache_line(inbox *inbox)
{
    inbox->start = inbox->bytes.size = -(uintptr_t)inbox->bytes.data % CACHE_LINE;
}

uv_buf_t inbox_room(inbox *inbox, bool frugal)
{
    forget_tokens(inbox);
    if (inbox->skipping) return inbox_skip_unfinished(inbox);
    const bool is_large = inbox->bytes.capacity >= PIPELINE_CAPACITY;
    if (is_large && inbox_is_empty(inbox)) {
        start_at_cache_line(inbox);
    } else if (!is_large || inbox->start >= CACHE_LINE) {
        move_to_front(inbox);
    }
    make_room(inbox, frugal);
    return inbox_spare(inbox);
}

bool inbox_extend(inbox *inbox, size_t max_bytes)
{
    proto_buffer *bytes = &inbox->bytes;
    if (inbox->skipping) return false;
    if (bytes->size < bytes->capacity) return true;
    forget_tokens(inbox);
    move_to_front(inbox);
    if (bytes->size < bytes->capacity) return true;
    const size_t roomy = 2 * bytes->capacity + FIRST_CAPACITY;
    return bytes->capacity < max_bytes &&
           proto_buffer_resize(bytes, roomy < max_bytes ? roomy : max_bytes);
}

uv_buf_t inbox_spare(const inbox *inbox)
{
    const proto_buffer *bytes = &inbox->bytes;
    if (!bytes->data) return (uv_buf_t){0};
    return (uv_buf_t){.base = (char *)bytes->data + bytes->size,
                      .len = bytes->capacity - bytes->size};
}

proto_request inbox_peek(const inbox *inbox)
{
    if (inbox->skipping) return inbox->skipped_request;
    if (inbox_is_empty(inbox)) return (proto_request){0};
    return proto_peek_request(inbox->bytes.data + inbox->start, inbox->bytes.size - inbox->start);
}

void inbox_clear(inbox *inbox)
{
    proto_buffer_free(&inbox->bytes);
    proto_buffer_free(&inbox->tokens);
    *inbox = inbox_make(inbox->bytes.allocator);
}

void inbox_trim(inbox *inbox, size_t keep_bytes)
{
    if (inbox_is_empty(inbox) && inbox->bytes.capacity > keep_bytes) inbox_clear(inbox);
    inbox_trim_tokens(inbox, keep_bytes);
}

void inbox_trim_tokens(inbox *inbox, size_t keep_bytes)
{
    if (inbox->tokens.capacity <= keep_bytes) return;
    forget_tokens(inbox);
    proto_buffer_free(&inbox->tokens);
}
