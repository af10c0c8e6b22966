#include "shape/surfaces.h"

#include <stdlib.h>
#include <string.h>

#include "geom/edge2.h"
#include "shape/narrow2_parts.h"

/* Where the ray meets one part. These are merged, in the same array, into surface_crossings. */
typedef struct event {
    surface_crossing crossing;
    uint32_t index;
    bool at_rim;   /* on an edge or a corner of a sheet */
    bool of_solid; /* the part has an interior, or bounds one */
} event;

typedef struct walk {
    part_search search;
    const placed_shape *whole;
    const narrow_phase *narrow;
    narrow_ray ray;
    double eps;
    double instant; /* the time that the ray takes to go eps */
    scratch_array events;
    size_t count;
    bool out_of_memory;
} walk;

/* ---- Convex shapes ---- */

static narrow_ray ray_from(const narrow_ray *ray, double t, double sign, double max_t)
{
    return (narrow_ray){.origin = dvec_along(ray->origin, ray->dir, t),
                        .dir = dvec_scale(ray->dir, sign),
                        .max_t = max_t};
}

/* A time at which the ray is well past the shape's box. */
static double time_beyond(const walk *state, const placed_shape *placed)
{
    const narrow_ray *ray = &state->ray;
    dvec low = dvec_sub(dvec_of(placed->box.min), ray->origin);
    dvec high = dvec_sub(dvec_of(placed->box.max), ray->origin);
    dvec reach = dvec_greater(dvec_multiply(low, ray->dir), dvec_multiply(high, ray->dir));
    return (reach.x + reach.y + reach.z) / dvec_dot(ray->dir, ray->dir) + 64 * state->instant;
}

/* The first hit of the ray that goes back from `beyond`, as one of the ray itself. */
static bool cast_back(const walk *state, const placed_shape *placed, double beyond,
                      narrow_ray_hit *hit)
{
    narrow_ray back = ray_from(&state->ray, beyond, -1, INFINITY);
    narrow_ray_hit found;
    if (!state->narrow->raycast(placed, &back, state->search.work, &found)) return false;
    if (dvec_is_zero(found.normal)) return false;
    *hit = (narrow_ray_hit){beyond - found.t, dvec_scale(found.normal, -1), found.part, false};
    return true;
}

static void add_event(walk *state, event next)
{
    work_spend(state->search.work, RAY_TEST_WORK);
    if (next.crossing.hit.t > state->ray.max_t) return;
    event *events = scratch_reserve(state->events, state->count + 1, sizeof *events);
    state->out_of_memory |= !events;
    if (events) events[state->count++] = next;
}

static void cross_convex_solid(walk *state, const placed_shape *solid, uint32_t number)
{
    narrow_ray_hit entry;
    if (!state->narrow->raycast(solid, &state->ray, state->search.work, &entry)) return;
    narrow_ray_hit exit = entry;
    cast_back(state, solid, time_beyond(state, solid), &exit);
    exit.t = greater(exit.t, entry.t);
    entry.part = exit.part = number;
    if (!dvec_is_zero(entry.normal)) add_event(state, (event){{entry, true}, 0, false, true});
    if (!dvec_is_zero(exit.normal)) add_event(state, (event){{exit, false}, 1, false, true});
}

static bool is_at_rim3(const convex3 *triangle, dvec point, double width)
{
    for (int i = 0; triangle->core == CONVEX3_TRIANGLE && i < 3; i++) {
        foot nearest = segment_foot(dvec_sub(triangle->points[i], point),
                                    dvec_sub(triangle->points[(i + 1) % 3], point));
        if (dvec_length(nearest.point) <= width) return true;
    }
    return false;
}

/* A mirror turns a triangle's corners the other way round, and leaves its front where it was. */
static void cross_sheet3(walk *state, const convex3 *sheet, uint32_t number, uint32_t index)
{
    const narrow_ray *ray = &state->ray;
    convex3_hit hit;
    work_spend(state->search.work, RAY_TEST_WORK);
    if (!sheet->face_count || !convex3_raycast(sheet, ray->origin, ray->dir, ray->max_t, &hit))
        return;
    const dvec *corners = sheet->points;
    dvec front = sheet->core == CONVEX3_TRIANGLE
                     ? triangle_area_normal(corners[0], corners[1], corners[2])
                     : sheet->faces[0];
    bool enters = (dvec_dot(front, ray->dir) < 0) != affine_is_mirrored(&state->whole->place);
    bool at_rim = is_at_rim3(sheet, dvec_along(ray->origin, ray->dir, hit.t), state->eps / 64);
    add_event(state, (event){{{hit.t, hit.normal, number, false}, enters}, index, at_rim, false});
}

static void cross_edge2(walk *state, const dvec2 ends[2], uint32_t number, uint32_t index)
{
    dvec2 origin = dvec2_drop(state->ray.origin);
    dvec2 dir = dvec2_drop(state->ray.dir);
    double t = ray_meets_edge2(origin, dir, ends[0], ends[1]);
    if (!(t >= 0)) return;
    dvec2 point = dvec2_along(origin, dir, t);
    double to_end =
        lesser(dvec2_length(dvec2_sub(point, ends[0])), dvec2_length(dvec2_sub(point, ends[1])));
    narrow_ray_hit hit = {t, dvec2_lift(edge2_normal_facing(ends[0], ends[1], dir)), number, false};
    bool of_solid = state->whole->type == CAROM_SHAPE_POLYGON;
    add_event(state, (event){{hit, true}, index, to_end <= state->eps / 64, of_solid});
}

static void cross_convex(walk *state, const placed_shape *convex, uint32_t number)
{
    if (placed_shape_is(convex, SHAPE_INTERIOR)) {
        cross_convex_solid(state, convex, number);
    } else if (convex->dims == 2) {
        convex2 edge;
        narrow2_convex(&edge, convex, state->search.work);
        cross_edge2(state, edge.corners, number, 0);
    } else {
        convex3 sheet;
        convex->descriptor->convex3(&sheet, convex);
        cross_sheet3(state, &sheet, number, 0);
    }
}

/* ---- Shapes with parts ---- */

static bool cross_part(part_search *search, const shape_part *part)
{
    walk *state = (walk *)search;
    if (state->whole->dims == 3 && part->convex3.core == CONVEX3_TRIANGLE) {
        cross_sheet3(state, &part->convex3, part->number, part->index);
    } else if (state->whole->dims == 2 && part_is_edge(part)) {
        cross_edge2(state, part->convex2.corners, part->number, part->index);
    } else {
        placed_shape placed;
        parts_of(state->whole)->place(state->whole, part, &placed);
        cross_convex(state, &placed, part->number);
    }
    return !state->out_of_memory;
}

static int compare_events(const void *first, const void *second)
{
    const event *a = first;
    const event *b = second;
    const narrow_ray_hit *one = &a->crossing.hit;
    const narrow_ray_hit *other = &b->crossing.hit;
    if (one->t != other->t) return one->t < other->t ? -1 : 1;
    if (one->part != other->part) return one->part < other->part ? -1 : 1;
    return (a->index > b->index) - (a->index < b->index);
}

static void cross_parts(walk *state)
{
    part_search *search = &state->search;
    double reach = state->eps / 4;
    convex3 start;
    search->limit = state->ray.max_t;
    search->dir = state->ray.dir;
    if (state->whole->dims == 2) {
        search->box = (dbox2){{-reach, -reach}, {reach, reach}};
        search->origin = dvec2_drop(state->ray.origin);
    } else {
        convex3_of_ball(&start, state->ray.origin, 0);
        search->probe = &start;
        search->reach = reach;
        search->skips_convex = false;
    }
    parts_of(state->whole)->along(state->whole, search);
    search->probe = NULL;
    if (state->count < 2) return;
    qsort(scratch_data(state->events), state->count, sizeof(event), compare_events);
}

/* The end of the run of events from `first` that are at one place. */
static size_t end_of_run(const walk *state, size_t first, double instant)
{
    const event *events = scratch_data(state->events);
    size_t end = first + 1;
    while (end < state->count &&
           events[end].crossing.hit.t - events[end - 1].crossing.hit.t <= instant)
        end++;
    return end;
}

/* Of the parts that share an edge or a corner, one is kept: a front if there is one, and then the
 * lowest. Parts that only lie on each other each count. */
static void merge_sheets(walk *state)
{
    event *events = scratch_data(state->events);
    size_t kept = 0;
    for (size_t first = 0, end; first < state->count; first = end) {
        end = end_of_run(state, first, state->instant / 4);
        event *shared = NULL;
        for (size_t i = first; i < end; i++) {
            const surface_crossing next = events[i].crossing;
            if (!events[i].at_rim || !shared) {
                events[kept] = events[i];
                if (events[kept++].at_rim) shared = &events[kept - 1];
            } else if (next.enters != shared->crossing.enters
                           ? next.enters
                           : next.hit.part < shared->crossing.hit.part) {
                shared->crossing = next;
            }
        }
    }
    state->count = kept;
}

static bool is_inside_at(const walk *state, double t)
{
    uint32_t part;
    dvec point = dvec_along(state->ray.origin, state->ray.dir, t);
    work_spend(state->search.work, RAY_TEST_WORK);
    return parts_contain(state->whole, point, state->search.work, &part);
}

/* Where the ray comes in after being outside at `before`. At a seam between parts only the whole
 * shape knows which face is surface. */
static event entry_after(const walk *state, double before, event part)
{
    double room = part.crossing.hit.t - before + 2 * state->instant;
    narrow_ray ahead = ray_from(&state->ray, before, 1, room);
    narrow_ray_hit hit;
    if (state->narrow->raycast(state->whole, &ahead, state->search.work, &hit) &&
        !dvec_is_zero(hit.normal)) {
        part.crossing.hit = (narrow_ray_hit){part.crossing.hit.t, hit.normal, hit.part, false};
    }
    part.crossing.enters = true;
    return part;
}

static event exit_before(const walk *state, double after, event part)
{
    narrow_ray_hit hit;
    if (cast_back(state, state->whole, after, &hit) &&
        fabs(hit.t - part.crossing.hit.t) <= 2 * state->instant) {
        part.crossing.hit = (narrow_ray_hit){part.crossing.hit.t, hit.normal, hit.part, false};
    }
    part.crossing.enters = false;
    return part;
}

/* The parts say where the ray may pass in or out, and the interior between them whether it does. */
static void merge_interior(walk *state)
{
    const size_t count = state->count;
    bool was_inside = is_inside_at(state, 0);
    double before = 0;
    size_t made = 0;
    event *events = scratch_reserve(state->events, 3 * count, sizeof *events);
    state->out_of_memory |= !events;
    for (size_t first = 0, end; events && first < count; first = end) {
        if (work_is_spent(state->search.work)) break;
        end = end_of_run(state, first, state->instant);
        double next = end < count ? events[end].crossing.hit.t : state->ray.max_t;
        double after = (events[end - 1].crossing.hit.t + next) / 2;
        bool is_inside = is_inside_at(state, after);
        event *out = events + count;
        if (!was_inside && !is_inside && !events[first].of_solid) {
            out[made++] = events[first];
        } else {
            if (!was_inside) out[made++] = entry_after(state, before, events[first]);
            if (!is_inside) out[made++] = exit_before(state, after, events[end - 1]);
        }
        was_inside = is_inside;
        before = after;
    }
    for (size_t i = 0; i < made; i++) events[i] = events[count + i];
    state->count = made;
}

/* ---- Any shape ---- */

/* What a ray with `skip_inside` passes over: as for its first hit, tiles only until it is out. */
static size_t events_skipped(const walk *state, const narrow_ray *ray)
{
    if (!ray->skip_inside || !placed_shape_is(state->whole, SHAPE_INTERIOR)) return 0;
    const event *events = scratch_data(state->events);
    if (state->count == 0 || events[0].crossing.enters) return 0;
    return placed_shape_is(state->whole, SHAPE_NUMBERED_PARTS) ? 1 : state->count;
}

bool surfaces_crossed(const placed_shape *target, const narrow_ray *ray, work *work,
                      scratch_array crossings, size_t *count)
{
    *count = 0;
    if (dvec_is_zero(ray->dir)) return true;
    walk state = {.search = {.visit = cross_part, .work = work},
                  .whole = target,
                  .narrow = narrow_phase_of(target->dims),
                  .ray = ray_from(ray, 0, 1, ray->max_t),
                  .events = crossings};
    state.eps = greater(placed_shape_magnitude(target), dvec_magnitude(ray->origin)) * RELATIVE_EPS;
    state.instant = state.eps / dvec_length(ray->dir);
    if (!target->concave) {
        cross_convex(&state, target, CAROM_NONE);
    } else {
        /* A little past its end, to tell what the last crossing leads to. */
        state.ray.max_t = lesser(ray->max_t + 64 * state.instant, time_beyond(&state, target));
        if (state.ray.max_t < 0) return true;
        cross_parts(&state);
        (placed_shape_is(target, SHAPE_INTERIOR) ? merge_interior : merge_sheets)(&state);
    }
    if (state.out_of_memory) return false;

    char *bytes = scratch_data(crossings);
    for (size_t i = events_skipped(&state, ray); i < state.count; i++) {
        event next;
        memcpy(&next, bytes + i * sizeof next, sizeof next);
        if (next.crossing.hit.t > ray->max_t) continue;
        memcpy(bytes + (*count)++ * sizeof next.crossing, &next.crossing, sizeof next.crossing);
    }
    return true;
}
