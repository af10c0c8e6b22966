/* From a parsed map to a struct of args.h, as the schema says. This checks types, keys and what a
 * number may be before it is narrowed; what values mean is for the core to check. */
#ifndef CAROM_PROTO_DECODE_H
#define CAROM_PROTO_DECODE_H

#include "proto/schema/args.h"
#include "proto/schema/schema.h"
#include "proto/wire/arena.h"
#include "proto/wire/error.h"
#include "proto/wire/read.h"

typedef struct proto_decoder {
    int dims; /* of a vec; if 0, the first vec sets it */
    proto_arena *arena;
    proto_error *error;
} proto_decoder;

/* Fills in the keys that are given, and sets `given` to their marks. What `args` then points to
 * lies in the message or in the arena. The cursor ends after the map, unless this fails or the
 * map's last value is a proto_list. */
proto_code proto_decode(proto_decoder *decoder, proto_cursor *at, const proto_fields *fields,
                        void *args, uint32_t *given);

#endif
