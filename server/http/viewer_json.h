/* The page speaks JSON and the methods MessagePack. These translate. */
#ifndef CAROM_SERVER_HTTP_VIEWER_JSON_H
#define CAROM_SERVER_HTTP_VIEWER_JSON_H

#include <jansson.h>

#include "proto/wire/buffer.h"

void viewer_pack_json(proto_buffer *out, json_t *value);

/* Appends a packed value as carom-cli would print it. */
void viewer_spell(proto_buffer *out, const void *packed, size_t size);

/* Turns a packed value into a reply, which is its JSON. A bin becomes {"$bytes": [offset, size]}:
 * a place in an appendix, which follows one to four zero bytes. It and each bin start at a multiple
 * of four, so the page reads columns where they lie. */
void viewer_make_reply(proto_buffer *body);

#endif
