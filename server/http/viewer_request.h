/* What the viewer's routes share: a request that sees a world from above.
 *
 * The world is seen on a plane with the axes u and v: x and y, or in 3D the two that are not `up`.
 * The request has the rights of the read-only token. It is no method call, so it neither keeps
 * a world with an idle_ttl alive nor shows in the metrics. */
#ifndef CAROM_SERVER_HTTP_VIEWER_REQUEST_H
#define CAROM_SERVER_HTTP_VIEWER_REQUEST_H

#include <carom/query.h>

#include "proto/methods/call.h"
#include "server/http/exchange.h"

typedef struct spot {
    double u, v;
} spot;

typedef struct patch {
    spot min, max;
} patch;

typedef struct viewer_request {
    exchange *exchange;
    call call; /* with the world locked, and the exchange's body as `out` */
    const carom_view *view;
    double at; /* the moment of `view`; NAN for now */
    bool y_is_up;
    carom_filter filter;
    proto_buffer found; /* by viewer_find: carom_id, ascending */
} viewer_request;

/* Opens what the parameters `world`, `at`, `up`, `mask` and `sensors` name, and has `answer` write
 * the reply. A failure is sent in its place. */
void viewer_run(exchange *exchange, proto_code (*answer)(viewer_request *request));

/* Leaves `value` alone if the parameter is absent. */
proto_code viewer_number(viewer_request *request, const char *name, double low, double high,
                         double *value);

bool viewer_flag(const viewer_request *request, const char *name);

/* Fills `found` with the bodies that pass the filter and are over or under `patch`. */
proto_code viewer_find(viewer_request *request, patch patch);

static inline carom_ids viewer_found(const viewer_request *request)
{
    return (carom_ids){(const carom_id *)request->found.data,
                       request->found.size / sizeof(carom_id)};
}

static inline proto_code viewer_get(viewer_request *request, carom_id id, carom_body_state *state)
{
    return call_status(&request->call,
                       carom_view_get(request->call.context, request->view, id, state));
}

/* ---- Between the world and the plane ---- */

static inline spot viewer_flatten(const viewer_request *request, carom_vec3 point)
{
    return (spot){point.x, request->y_is_up ? point.z : point.y};
}

static inline patch viewer_flatten_box(const viewer_request *request, carom_aabb3 box)
{
    return (patch){viewer_flatten(request, box.min), viewer_flatten(request, box.max)};
}

static inline float viewer_height(const viewer_request *request, carom_vec3 point)
{
    return request->y_is_up ? point.y : point.z;
}

/* Kept within what a world takes. */
carom_vec3 viewer_raise(const viewer_request *request, spot spot, double height);

/* All that is over or under `patch`. */
carom_aabb3 viewer_column(const viewer_request *request, patch patch);

void viewer_put_spot(viewer_request *request, spot spot);

#endif
