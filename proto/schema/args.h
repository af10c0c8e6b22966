/* What the arguments of several areas' methods are decoded into. */
#ifndef CAROM_PROTO_ARGS_H
#define CAROM_PROTO_ARGS_H

#include <carom/query.h>

#include "proto/schema/field.h"

/* Marks of the keys that were given. Those of a body are reported apart, as CAROM_KEY_ bits. */
enum {
    GIVEN_AT = 1 << 0,
    GIVEN_ID = 1 << 1,
    GIVEN_POINT = 1 << 2,
    GIVEN_BOX = 1 << 3,
    GIVEN_SHAPE = 1 << 4,
    GIVEN_POS = 1 << 5,
    GIVEN_TURN = 1 << 6,
    GIVEN_LIMIT = 1 << 7,
    GIVEN_FROM = 1 << 8,
    GIVEN_OWN = 1 << 16, /* from here up, each area has its own */
};

typedef struct moment_args {
    double at;
    bool clamp;
} moment_args;

typedef struct filter_args {
    carom_filter bodies;
    moment_args moment;
} filter_args;

/* Of query, sweep and overlaps. */
typedef struct probe_args {
    filter_args filter;
    carom_probe probe;
    carom_shape shape;
    carom_vec3 delta;
    uint64_t limit;
    bool sort, within;
    carom_id of;
} probe_args;

#endif
