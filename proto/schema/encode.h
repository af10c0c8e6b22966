/* From a struct to a map, as the schema says: the way back of decode.h. It writes bodies and shapes
 * for the server, and arguments for the C client. A set of keys is a bit for each of the fields. */
#ifndef CAROM_PROTO_ENCODE_H
#define CAROM_PROTO_ENCODE_H

#include <msgpack/pack.h>

#include "proto/schema/values.h"

typedef struct proto_encoder {
    msgpack_packer *packer; /* remembers a failure by itself */
    int dims;
    bool is_result;
    bool only_shape_types;
} proto_encoder;

/* The keys that a request needs: the required ones, and those that are not at their defaults. */
uint64_t proto_keys_to_send(const proto_fields *fields, const void *base, int dims);

/* A field's value. One that is PROTO_CLEARABLE and none is false. */
void proto_encode_value(const proto_encoder *encoder, const proto_field *field, const void *base);

/* A whole map: in a result each key that has a value, and otherwise those to send. */
void proto_encode(const proto_encoder *encoder, const proto_fields *fields, const void *base);

/* With its `type`, which is "none" if the schema has no name for it. */
void proto_encode_shape(const proto_encoder *encoder, const carom_shape *shape);

#endif
