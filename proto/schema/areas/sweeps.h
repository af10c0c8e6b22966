/* The methods that move a probe into bodies, or out of them. */
#ifndef CAROM_PROTO_AREAS_SWEEPS_H
#define CAROM_PROTO_AREAS_SWEEPS_H

#include "proto/schema/args.h"

#define PROTO_SWEEPS_METHODS(X) \
    X(SWEEP, sweep) \
    X(SWEEP_MANY, sweep_many) \
    X(OVERLAPS, overlaps)

/* Of a carom_sweep_hit and a carom_overlap. */
extern const proto_record proto_sweep_hit, proto_overlap;

typedef struct sweep_many_args {
    filter_args filter;
    proto_u32s ids, skip;
    proto_f32s deltas;
    bool apply, skip_missing, detail;
} sweep_many_args;

#endif
