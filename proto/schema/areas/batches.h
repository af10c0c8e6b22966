/* Many methods in one request. */
#ifndef CAROM_PROTO_AREAS_BATCHES_H
#define CAROM_PROTO_AREAS_BATCHES_H

#include "proto/schema/args.h"

#define PROTO_BATCHES_METHODS(X) \
    X(BATCH, batch)

enum { GIVEN_IF_TICK = GIVEN_OWN };

typedef struct batch_args {
    proto_list ops;
    uint64_t if_tick;
    bool stop_on_error;
    bool compact;
} batch_args;

#endif
