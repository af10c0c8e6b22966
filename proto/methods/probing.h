/* Decoding a request that has a probe. */
#ifndef CAROM_PROTO_METHODS_PROBING_H
#define CAROM_PROTO_METHODS_PROBING_H

#include "proto/methods/shared.h"

typedef struct probing {
    const carom_view *view;
    uint32_t given;
    probe_args args;
} probing;

static inline proto_code choose_probe(call *call, uint32_t given, carom_probe_type *type)
{
    switch (given & (GIVEN_POINT | GIVEN_BOX | GIVEN_SHAPE | GIVEN_ID)) {
    case GIVEN_POINT: *type = CAROM_PROBE_POINT; break;
    case GIVEN_BOX: *type = CAROM_PROBE_BOX; break;
    case GIVEN_ID: *type = CAROM_PROBE_BODY; break;
    case GIVEN_SHAPE: *type = CAROM_PROBE_SHAPE; return PROTO_OK;
    default: return call_refuse(call, "exactly one of point, box, shape and id is required");
    }
    if (given & GIVEN_POS) return call_refuse(call, "pos goes only with shape");
    if (!(given & GIVEN_TURN)) return PROTO_OK;
    return call_refuse(call, call->dims == 3 ? "rotation goes only with shape"
                                             : "angle goes only with shape");
}

static inline proto_code decode_probing(call *call, probing *request)
{
    probe_args *args = &request->args;
    PROTO_TRY(call_decode(call, args, &request->given));
    PROTO_TRY(choose_probe(call, request->given, &args->probe.type));
    args->probe.shape = &args->shape;
    return call_view(call, args->filter.moment, request->given, args->filter.bodies.mask,
                     &request->view);
}

#endif
