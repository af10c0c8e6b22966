/* A probe, placed in the world, with the filter that goes with it. */
#ifndef CAROM_QUERY_PROBE_H
#define CAROM_QUERY_PROBE_H

#include "geom/ball.h"
#include "query/selector.h"

typedef struct probe {
    selector selector;
    placed_shape placed;
    shape *made; /* of a polygon or chain given with the query */
    work *work;
} probe;

/* On success, call probe_close. */
carom_status probe_open(scratch *scratch, probe *probe, const carom_view *view,
                        const carom_probe *given, const carom_filter *filter);
void probe_close(probe *probe);

/* Makes an open probe the shape of the body `id` where that is now, and excludes the body. */
carom_status probe_place_body(carom_context *context, probe *probe, carom_id id);

/* Whether it touches a body that passes its filter. `handle` is as an index gave it for its box. */
bool probe_touches(const probe *probe, uint32_t handle, const body_core *core);

#endif
