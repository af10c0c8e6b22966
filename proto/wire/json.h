/* The two kinds of value that carom-cli and the viewer must spell alike in JSON. Jansson's writer
 * would show a float32 with digits that it never had, and refuses text that is not UTF-8. */
#ifndef CAROM_PROTO_JSON_H
#define CAROM_PROTO_JSON_H

#include "proto/wire/text.h"

typedef struct proto_json_sink {
    bool (*write)(void *user, const void *bytes, size_t size);
    void *user;
} proto_json_sink;

/* With the fewest digits that read back as the same number. JSON has no NaN, so that is null. */
void proto_json_real(proto_json_sink sink, double number, bool single);

/* In quotes, with control characters escaped, and U+FFFD for each byte that is not UTF-8. */
void proto_json_text(proto_json_sink sink, proto_text text);

#endif
