/* What the viewer's routes share: a request that has a world, or a frozen copy of one, to itself.
 *
 * It has the rights of the read-only token. It is no method call, so it neither keeps a world with
 * an idle_ttl alive nor shows in the metrics, and nothing is given up to find memory for it. */
#ifndef CAROM_SERVER_HTTP_VIEWER_REQUEST_H
#define CAROM_SERVER_HTTP_VIEWER_REQUEST_H

#include <carom/inspect.h>
#include <carom/query.h>
#include <jansson.h>

#include "proto/methods/call.h"
#include "server/http/exchange.h"

typedef struct viewer_request {
    exchange *exchange;
    call call; /* with the exchange's body as `out` */
    uint64_t epoch;
    const carom_view *view;
    double at; /* the moment of `view`; NAN for now */
    carom_filter filter;
    proto_buffer found; /* by viewer_find: carom_id, ascending */

    /* ---- Private ---- */
    world_entry *entry;
    frozen_copy *copy;
    uint64_t locked_at;
} viewer_request;

/* Opens what the parameters `world` or `copy`, `at`, `mask` and `sensors` name, and has `answer`
 * pack the reply. A failure is sent in its place. */
void viewer_run(exchange *exchange, proto_code (*answer)(viewer_request *request));

/* Lets go of the world early, for an answer that has more to do without it. */
void viewer_release(viewer_request *request);

/* Takes the world again after viewer_release. Its name may have passed to another meanwhile. */
proto_code viewer_acquire(viewer_request *request);

/* Leaves `value` alone if the parameter is absent. */
proto_code viewer_number(viewer_request *request, const char *name, double low, double high,
                         double *value);

bool viewer_flag(const viewer_request *request, const char *name);

/* A parameter that holds a JSON array of at most `most` items, for the caller to free. NULL if it
 * is absent. */
proto_code viewer_list(viewer_request *request, const char *name, size_t most, json_t **list);

/* Kept within what a world takes. */
carom_vec3 viewer_point(double x, double y, double z);

/* Fills `found` with the bodies that pass the filter and touch `region`. */
proto_code viewer_find(viewer_request *request, carom_aabb3 region);

static inline carom_aabb3 viewer_everywhere(void)
{
    const float edge = (float)CAROM_MAX_REAL;
    return (carom_aabb3){{-edge, -edge, -edge}, {edge, edge, edge}};
}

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

static inline proto_code viewer_glance(viewer_request *request, carom_id id, carom_glance *glance)
{
    const carom_status status = carom_view_glance(request->call.context, request->view, id, glance);
    return status == CAROM_OK ? PROTO_OK : call_status(&request->call, status);
}

/* Whether it is taken for part of the level, even if it is not static. */
static inline bool viewer_is_scenery(carom_shape_type type)
{
    return type == CAROM_SHAPE_MESH || type == CAROM_SHAPE_HEIGHTFIELD ||
           type == CAROM_SHAPE_TILES || type == CAROM_SHAPE_PLANE;
}

static inline bool viewer_is_level(const carom_glance *body)
{
    return body->is_static || viewer_is_scenery(body->type);
}

/* ---- viewer_calls.c ---- */

/* Runs a method at the request's moment, or now if `args` has an `at` of null, and packs its
 * result. It may change `args`. Afterwards `view` is good, but no state that was read from it. */
proto_code viewer_call(viewer_request *request, const proto_method *method, json_t *args);

/* Packs a map with the `result` or the `error` of each call in the parameter `calls`, which is a
 * JSON array of [name, method, args]. */
proto_code viewer_put_answers(viewer_request *request);

#endif
