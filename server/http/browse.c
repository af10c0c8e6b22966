/* The viewer's small questions: which worlds there are, and how far one reaches. */
#include <carom/geom3.h>
#include <math.h>
#include <stdlib.h>

#include "server/http/routes.h"
#include "server/http/viewer_request.h"

enum {
    WORLDS_LISTED = 500,
    BODIES_MEASURED = 200000,
    STRAY_FACTOR = 8,    /* a stray is this many times further off than the rest reach */
    LEVEL_WEIGHT = 1000, /* a static body counts as this many others */
};

static bool matches(const world_entry *world, proto_text part)
{
    return !part.data || strcasestr(world->name.data, part.data);
}

void route_worlds(exchange *exchange)
{
    const proto_text part = exchange_parameter(exchange, "match");
    proto_buffer *out = &exchange->body;
    world_list list;
    if (!registry_list(&exchange->server->registry, &list)) {
        out->failure = PROTO_OUT_OF_MEMORY;
        return;
    }
    size_t count = 0;
    for (size_t i = 0; i < list.count && count < WORLDS_LISTED; i++) {
        count += matches(list.items[i], part);
    }
    proto_put_map(out, 2);
    proto_put_string(out, "total");
    proto_put_uint(out, list.count);
    proto_put_string(out, "names");
    proto_put_array(out, count);
    for (size_t i = 0; count > 0; i++) {
        if (!matches(list.items[i], part)) continue;
        proto_put_text(out, list.items[i]->name);
        count--;
    }
    registry_list_free(&exchange->server->registry, &list);
}

/* ---- The extent ---- */

typedef struct measured {
    carom_aabb3 box;
    size_t weight;
    float order;
} measured;

static int compare_measured(const void *left, const void *right)
{
    const float a = ((const measured *)left)->order;
    const float b = ((const measured *)right)->order;
    return (a > b) - (a < b);
}

static float along(carom_vec3 point, size_t axis)
{
    return (float[]){point.x, point.y, point.z}[axis];
}

static float median_along(measured *bodies, size_t count, size_t weight, size_t axis)
{
    for (size_t i = 0; i < count; i++) {
        bodies[i].order = along(carom_aabb3_center(bodies[i].box), axis);
    }
    qsort(bodies, count, sizeof *bodies, compare_measured);
    size_t at = 0;
    for (size_t passed = bodies[0].weight; 2 * passed < weight;) passed += bodies[++at].weight;
    return bodies[at].order;
}

/* To the box's nearest side if `sign` is -1, and to its furthest if it is 1. */
static float distance_to(carom_aabb3 box, const float middle[3], float sign)
{
    float distance = 0;
    for (size_t axis = 0; axis < 3; axis++) {
        const float low = along(box.min, axis), high = along(box.max, axis);
        distance =
            fmaxf(distance, fabsf((low + high) / 2 - middle[axis]) + sign * (high - low) / 2);
    }
    return distance;
}

/* Takes bodies in, from the middle outward, until most are in and a wide gap comes. Returns how
 * many it took. */
static size_t bound_all_but_strays(measured *bodies, size_t count, carom_aabb3 *box)
{
    size_t weight = 0;
    for (size_t i = 0; i < count; i++) weight += bodies[i].weight;
    float middle[3];
    for (size_t axis = 0; axis < 3; axis++)
        middle[axis] = median_along(bodies, count, weight, axis);
    for (size_t i = 0; i < count; i++) bodies[i].order = distance_to(bodies[i].box, middle, -1);
    qsort(bodies, count, sizeof *bodies, compare_measured);
    *box = bodies[0].box;
    size_t taken = 0;
    for (size_t passed = 0; taken < count; passed += bodies[taken++].weight) {
        const float reach = distance_to(*box, middle, 1);
        if (2 * passed > weight && bodies[taken].order > STRAY_FACTOR * reach) break;
        *box = carom_aabb3_merge(*box, bodies[taken].box);
    }
    return taken;
}

/* Sensors count only where there is nothing else, since areas of interest reach far off a level. */
static proto_code measure(viewer_request *request, bool sensors, proto_buffer *bodies)
{
    request->filter.sensors = sensors;
    PROTO_TRY(viewer_find(request, viewer_everywhere()));
    const carom_ids found = viewer_found(request);
    for (size_t i = 0; i < found.count; i += found.count / BODIES_MEASURED + 1) {
        carom_glance seen;
        PROTO_TRY(viewer_glance(request, found.ids[i], &seen));
        const measured body = {seen.box, viewer_is_level(&seen) ? LEVEL_WEIGHT : 1, 0};
        if (seen.has_box && !proto_buffer_append(bodies, &body, sizeof body)) {
            return proto_fail(&request->call.error, PROTO_OUT_OF_MEMORY, "out of memory");
        }
    }
    return PROTO_OK;
}

static void put_extent(const viewer_request *request, measured *bodies, size_t count)
{
    proto_buffer *out = request->call.out;
    carom_aabb3 box = {0};
    const size_t taken = count ? bound_all_but_strays(bodies, count, &box) : 0;
    proto_put_map(out, 4);
    proto_put_uint_key(out, "dims", (uint64_t)request->call.dims);
    proto_put_uint_key(out, "epoch", request->epoch);
    proto_put_uint_key(out, "strays", count - taken);
    proto_put_string(out, "box");
    if (!taken) {
        proto_put_nil(out);
        return;
    }
    proto_put_array(out, 2);
    proto_put_vec(out, box.min, request->call.dims);
    proto_put_vec(out, box.max, request->call.dims);
}

static proto_code answer_extent(viewer_request *request)
{
    const bool sensors = request->filter.sensors;
    proto_buffer bodies = proto_buffer_make(request->call.host->buffers);
    proto_code code = measure(request, false, &bodies);
    if (code == PROTO_OK && sensors && !bodies.size) code = measure(request, true, &bodies);
    viewer_release(request);
    if (code == PROTO_OK) {
        put_extent(request, (measured *)bodies.data, bodies.size / sizeof(measured));
    }
    proto_buffer_free(&bodies);
    return code;
}

void route_extent(exchange *exchange)
{
    viewer_run(exchange, answer_extent);
}
