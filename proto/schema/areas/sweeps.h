/* The methods that move a probe into bodies, or out of them. */
#ifndef CAROM_PROTO_AREAS_SWEEPS_H
#define CAROM_PROTO_AREAS_SWEEPS_H

#include "proto/schema/args.h"

#define PROTO_SWEEPS_METHODS(X) \
    X(SWEEP, sweep) \
    X(OVERLAPS, overlaps)

/* Of a carom_sweep_hit and a carom_overlap. */
extern const proto_record proto_sweep_hit, proto_overlap;

#endif
