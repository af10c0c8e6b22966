/* The bytes that a client has sent, cut into messages. It grows with what arrives, never with what
 * a header announces. */
#ifndef CAROM_SERVER_NET_INBOX_H
#define CAROM_SERVER_NET_INBOX_H

#include <uv.h>

#include "proto/wire/message.h"
#include "proto/wire/parse.h"

typedef struct inbox {
    proto_buffer bytes;
    size_t start; /* of the next message */
    proto_scan scan;
    proto_buffer tokens; /* of the next message, once it is whole */
    bool scanned;        /* the next message is whole */
    bool filled;         /* the last read took all the room, so more is likely waiting */

    /* A message that there is no memory for is followed to its end without being kept. */
    bool skipping;
    size_t skipped;
    proto_request skipped_request;
} inbox;

static inline inbox inbox_make(const carom_allocator *allocator)
{
    return (inbox){.bytes = proto_buffer_make(allocator), .tokens = proto_buffer_make(allocator)};
}

static inline bool inbox_is_empty(const inbox *inbox)
{
    return inbox->start == inbox->bytes.size;
}

/* Where to read to, once no whole message is left. Of length 0 when out of memory: ask again once
 * there is more, or call inbox_skip_unfinished. With `frugal` the buffer grows only to hold a
 * message, and not to take many in one read. */
uv_buf_t inbox_room(inbox *inbox, bool frugal);

/* Makes room to read on while whole messages wait, with a buffer of up to `max_bytes`. False if
 * there is none; otherwise inbox_spare has it. */
bool inbox_extend(inbox *inbox, size_t max_bytes);
uv_buf_t inbox_spare(const inbox *inbox);

static inline void inbox_received(inbox *inbox, size_t size)
{
    inbox->bytes.size += size;
    inbox->filled = inbox->bytes.size == inbox->bytes.capacity;
}

/* Gives up on keeping the next message, and returns where to read the rest of it to. */
uv_buf_t inbox_skip_unfinished(inbox *inbox);

/* After PROTO_SCAN_NO_MEMORY: gives up on the next message, which then counts as scanned. */
void inbox_skip_whole(inbox *inbox);

/* With PROTO_SCAN_DONE the message is at inbox_message, unless it was skipped. It lasts until the
 * inbox is next asked for room, or trimmed. After PROTO_SCAN_NO_MEMORY, reset the scan to try
 * again. */
static inline proto_scan_result inbox_scan(inbox *inbox, size_t max_bytes)
{
    if (inbox->scanned) return PROTO_SCAN_DONE;
    if (inbox_is_empty(inbox)) return PROTO_SCAN_MORE;
    const proto_scan_limits limits = {max_bytes - inbox->skipped, PROTO_MAX_VALUES,
                                      PROTO_MAX_NESTING};
    const uint8_t *bytes = inbox->bytes.data + inbox->start;
    const size_t size = inbox->bytes.size - inbox->start;
    const proto_scan_result result =
        inbox->skipping ? proto_scan_feed(&inbox->scan, bytes, size, &limits)
                        : proto_parse(&inbox->tokens, &inbox->scan, bytes, size, &limits);
    inbox->scanned = result == PROTO_SCAN_DONE;
    return result;
}

static inline proto_cursor inbox_message(const inbox *inbox)
{
    return proto_first_token(&inbox->tokens);
}

/* The msgid of a next message that cannot be read whole, if it has one. */
proto_request inbox_peek(const inbox *inbox);

/* Moves on from a whole message. */
static inline void inbox_advance(inbox *inbox)
{
    inbox->start += inbox->scan.size;
    inbox->scanned = inbox->skipping = false;
    inbox->skipped = 0;
    proto_scan_reset(&inbox->scan);
}

/* Forgets all that has arrived. */
void inbox_clear(inbox *inbox);

/* Gives up what is larger than `keep_bytes`: the tokens, and the bytes if there are none. */
void inbox_trim(inbox *inbox, size_t keep_bytes);
void inbox_trim_tokens(inbox *inbox, size_t keep_bytes);

#endif
