/* From a parsed map to a struct, as the schema says. This checks types, keys and what a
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
    uint32_t body_keys; /* the CAROM_KEY_ bits of the keys that the last map gave */
} proto_decoder;

/* Sets all of `args`, to the keys that are given or else the defaults, and `given` to those keys'
 * marks. What `args` then points to lies in the message or in the arena. The cursor ends after the
 * map, unless this fails or the map's last value is a proto_list. */
proto_code proto_decode(proto_decoder *decoder, proto_cursor *at, const proto_fields *fields,
                        void *args, uint32_t *given);

#endif
