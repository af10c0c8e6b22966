/* A look at a world from above, which the viewer's routes share.
 *
 * The world is seen on a plane with the axes u and v: x and y, or in 3D the two that are not `up`.
 * A look has the rights of the read-only token. It is no request to the world, so it neither keeps
 * one with an idle_ttl alive nor shows in the metrics. */
#ifndef CAROM_SERVER_HTTP_LOOK_H
#define CAROM_SERVER_HTTP_LOOK_H

#include <carom/query.h>

#include "server/http/exchange.h"
#include "server/methods/call.h"

typedef struct spot {
    double u, v;
} spot;

typedef struct patch {
    spot min, max;
} patch;

typedef struct look {
    exchange *exchange;
    call call; /* with the world locked, and the exchange's body as `out` */
    const carom_view *view;
    double at; /* the moment of `view`; NAN for now */
    bool y_is_up;
    carom_filter filter;
    proto_buffer found; /* by look_find: carom_id, ascending */
} look;

/* Opens what the parameters `world`, `at`, `up`, `mask` and `sensors` name, and has `answer` write
 * the reply. A failure is sent in its place. */
void look_run(exchange *exchange, proto_code (*answer)(look *look));

/* Leaves `value` alone if the parameter is absent. */
proto_code look_number(look *look, const char *name, double low, double high, double *value);

bool look_flag(const look *look, const char *name);

/* Fills `found` with the bodies that pass the filter and are over or under `patch`. */
proto_code look_find(look *look, patch patch);

static inline carom_ids look_found(const look *look)
{
    return (carom_ids){(const carom_id *)look->found.data, look->found.size / sizeof(carom_id)};
}

static inline proto_code look_get(look *look, carom_id id, carom_body_state *state)
{
    return call_status(&look->call, carom_view_get(look->call.context, look->view, id, state));
}

/* ---- Between the world and the plane ---- */

static inline spot look_flatten(const look *look, carom_vec3 point)
{
    return (spot){point.x, look->y_is_up ? point.z : point.y};
}

static inline patch look_flatten_box(const look *look, carom_aabb3 box)
{
    return (patch){look_flatten(look, box.min), look_flatten(look, box.max)};
}

static inline float look_height(const look *look, carom_vec3 point)
{
    return look->y_is_up ? point.y : point.z;
}

/* Kept within what a world takes. */
carom_vec3 look_raise(const look *look, spot spot, double height);

/* All that is over or under `patch`. */
carom_aabb3 look_column(const look *look, patch patch);

void look_put_spot(look *look, spot spot);

#endif
