/* The methods about pairs, ticks and their events. */
#ifndef CAROM_PROTO_AREAS_TICKS_H
#define CAROM_PROTO_AREAS_TICKS_H

#include "proto/schema/args.h"

#define PROTO_TICKS_METHODS(X) \
    X(PAIRS, pairs) \
    X(CONTACTS, contacts) \
    X(TICK, tick) \
    X(TOUCHING, touching) \
    X(EVENTS, events)

typedef struct touching_args {
    carom_id id;
} touching_args;

typedef struct events_args {
    uint64_t since;
} events_args;

#endif
