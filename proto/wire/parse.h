/* Turns a MessagePack value into a flat array of tokens, with msgpack-c's parser. */
#ifndef CAROM_PROTO_PARSE_H
#define CAROM_PROTO_PARSE_H

#include "proto/wire/buffer.h"
#include "proto/wire/read.h"
#include "proto/wire/scan.h"

/* As proto_scan_feed, and with PROTO_SCAN_DONE `tokens` holds the value: see proto_first_token.
 *
 * A value that is all there, and fits `tokens` as it is, takes one pass. Any other is scanned to
 * its end first, so `tokens` grows only for a whole value within the limits, never for what a
 * header announces, and holds nothing between calls. */
proto_scan_result proto_parse(proto_buffer *tokens, proto_scan *scan, const void *bytes,
                              size_t available, const proto_scan_limits *limits);

/* The tokens point into the bytes, and are good for as long as both stay where they are. */
static inline proto_cursor proto_first_token(const proto_buffer *tokens)
{
    return (proto_cursor)(const void *)tokens->data;
}

/* For bytes that this program packed. NULL when out of memory, or if they are no whole value. */
proto_cursor proto_parse_whole(proto_buffer *tokens, const void *bytes, size_t size);

/* As much of a value as the bytes hold, and then KIND_END. `tokens` has room for `size` + 1. Counts
 * may promise more than follows, so nothing there may be skipped. */
void proto_parse_start(proto_token *tokens, const void *bytes, size_t size);

#endif
