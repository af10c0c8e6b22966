/* The methods that find the bodies in or near a place. */
#ifndef CAROM_PROTO_AREAS_REGIONS_H
#define CAROM_PROTO_AREAS_REGIONS_H

#include "proto/schema/args.h"

#define PROTO_REGIONS_METHODS(X) \
    X(QUERY, query) \
    X(QUERY_MANY, query_many) \
    X(QUERY_PARTS, query_parts) \
    X(NEAREST, nearest)

/* Of a carom_neighbour. */
extern const proto_record proto_neighbour;

typedef struct query_many_args {
    filter_args filter;
    proto_f32s boxes, circles;
} query_many_args;

typedef struct nearest_args {
    filter_args filter;
    carom_nearest nearest;
    uint64_t k;
} nearest_args;

#endif
