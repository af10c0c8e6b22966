/* The way out is that of the part which is sunk into most deeply, as long as it leads out through
 * the surface and not across a joint. */
#include "shape/narrow2_parts_push.h"

#include "geom/edge2.h"
#include "shape/narrow2_parts.h"

typedef struct part_gap {
    gap2 gap;
    uint32_t part;
} part_gap;

/* What it takes for all of `probe` to pass `point`, going along `normal`. */
static gap2 gap_past(const convex2 *probe, dvec2 normal, dvec2 point)
{
    return (gap2){normal, convex2_extent(probe, normal).low - dvec2_dot(normal, point)};
}

/* ---- One convex probe ---- */

typedef struct depth_search {
    part_search search;
    const convex2 *probe;
    part_gap deepest;
    bool is_edge;
    dvec2 edge[2];
    uint32_t index;
} depth_search;

static bool keep_if_deeper(part_search *search, const shape_part *part)
{
    depth_search *state = (depth_search *)search;
    work_spend(search->work, narrow2_walk_work(state->probe));
    gap2 gap = convex2_gap(state->probe, (dvec2){0, 0}, &part->convex2, NULL);
    if (!(gap.distance < state->deepest.gap.distance)) return true;
    state->deepest = (part_gap){gap, part->number};
    state->is_edge = part_is_edge(part);
    if (state->is_edge) {
        state->edge[0] = part->convex2.corners[0];
        state->edge[1] = part->convex2.corners[1];
        state->index = part->index;
    }
    return true;
}

/* Whether the push leaves by one end of the edge, where the next edge carries on in its way. */
static bool leads_across_joint(const placed_shape *whole, const depth_search *state)
{
    dvec2 normal = state->deepest.gap.normal;
    double lean = dvec2_dot(normal, dvec2_unit(dvec2_sub(state->edge[1], state->edge[0])));
    if (fabs(lean) <= RELATIVE_EPS) return false;

    uint32_t index = state->index;
    dvec2 beyond;
    if (!parts_of(whole)->follow(whole, &index, lean > 0, &beyond)) return false;
    dvec2 onward = dvec2_sub(beyond, state->edge[lean > 0]);
    return dvec2_dot(normal, dvec2_unit(onward)) > RELATIVE_EPS;
}

static part_gap gap_from_outside(const placed_shape *whole, const convex2 *probe, dvec2 middle,
                                 double eps, work *work)
{
    depth_search state;
    part_search_start(&state.search, keep_if_deeper, work, 0);
    state.probe = probe;
    state.deepest = (part_gap){{{1, 0}, INFINITY}, CAROM_NONE};
    state.is_edge = false;
    parts_in_region(whole, dbox2_grow(convex2_bounds(probe), eps), &state.search);
    if (state.is_edge && state.deepest.gap.distance < 0 && leads_across_joint(whole, &state)) {
        const dvec2 *edge = state.edge;
        dvec2 normal = edge2_normal_facing(edge[0], edge[1], dvec2_sub(edge[0], middle));
        state.deepest.gap = gap_past(probe, normal, edge[0]);
    }
    return state.deepest;
}

/* For a probe whose middle is in or on the shape: to the nearest point of the surface, and out. */
static gap2 gap_from_inside(const placed_shape *whole, const convex2 *probe, dvec2 middle,
                            double eps, work *work)
{
    parts2_nearest nearest = parts2_find_nearest(whole, middle, work);
    dvec2 way = dvec2_sub(nearest.point, middle);
    dvec2 normal = dvec2_unit(way);
    if (dvec2_length(way) <= eps * RELATIVE_EPS)
        parts2_outward(whole, nearest.edge, middle, work, &normal);
    return gap_past(probe, normal, nearest.point);
}

/* ---- Each part of one shape as a probe into the other ---- */

typedef struct push_search {
    part_search search;
    const placed_shape *whole;
    bool whole_is_a;
    double eps;
    part_gap deepest; /* with the part of `b` */
} push_search;

static bool probe_with_part(part_search *search, const shape_part *part)
{
    push_search *state = (push_search *)search;
    const convex2 *probe = &part->convex2;
    dvec2 middle = convex2_middle(probe);
    part_gap found;
    if (parts_contain(state->whole, dvec2_lift(middle), search->work, &found.part)) {
        found.gap = gap_from_inside(state->whole, probe, middle, state->eps, search->work);
    } else {
        found = gap_from_outside(state->whole, probe, middle, state->eps, search->work);
    }
    if (state->whole_is_a) found.part = part->number;
    if (found.gap.distance < state->deepest.gap.distance) state->deepest = found;
    return true;
}

/* How to push `a` out of `b`. */
static part_gap push_by_parts(const placed_shape *a, const placed_shape *b, bool searches_a,
                              work *work)
{
    push_search state;
    part_search_start(&state.search, probe_with_part, work, 0);
    state.whole = searches_a ? a : b;
    state.whole_is_a = searches_a;
    state.eps = narrow2_eps(a, b);
    state.deepest = (part_gap){{{1, 0}, INFINITY}, CAROM_NONE};
    parts2_each(searches_a ? b : a, dbox2_grow(dbox2_drop(&state.whole->box), state.eps),
                &state.search);
    if (searches_a) state.deepest.gap.normal = dvec2_negate(state.deepest.gap.normal);
    return state.deepest;
}

narrow_push parts2_push(const placed_shape *a, const placed_shape *b, work *work)
{
    bool searches_a = parts2_searches_first(a, b);
    part_gap found = push_by_parts(a, b, searches_a, work);
    /* If nothing came near the parts that were searched, they all lie inside the other shape. */
    if (found.gap.distance > narrow2_eps(a, b) && (searches_a ? b : a)->by_parts) {
        found = push_by_parts(a, b, !searches_a, work);
    }
    return (narrow_push){dvec2_lift(found.gap.normal), greater(-found.gap.distance, 0), found.part};
}
