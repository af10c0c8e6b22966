/* The way out of a concave polygon or a chain: that of the edge which is sunk into most deeply, as
 * long as it leads out through the outline and not across a joint. */
#include "geom/edge2.h"
#include "shape/narrow2.h"

typedef struct push_search {
    const placed_shape *edged;
    double eps;
    work *work;
    gap2 deepest; /* of all parts */

    const convex2 *part;
    gap2 part_gap; /* to `edge`, the one that this part is deepest in */
    outline_edge edge;
} push_search;

/* What it takes for all of `part` to pass `point`, going along `normal`. */
static gap2 gap_past(const convex2 *part, dvec2 normal, dvec2 point)
{
    return (gap2){normal, convex2_extent(part, normal).low - dvec2_dot(normal, point)};
}

static bool keep_deepest_edge(void *user, const outline_edge *edge)
{
    push_search *search = user;
    convex2 side;
    convex2_of_edge(&side, edge->a, edge->b, 0);
    work_spend(search->work, narrow2_walk_work(search->part));
    gap2 gap = convex2_gap(search->part, (dvec2){0, 0}, &side, NULL);
    if (gap.distance < search->part_gap.distance) {
        search->part_gap = gap;
        search->edge = *edge;
    }
    return true;
}

/* Whether the push leaves by one end of the edge, where the next edge carries on in its way. */
static bool leads_across_joint(const push_search *search)
{
    const outline *outline = narrow2_outline(search->edged);
    const outline_edge *edge = &search->edge;
    dvec2 normal = search->part_gap.normal;
    double lean = dvec2_dot(normal, dvec2_unit(dvec2_sub(edge->b, edge->a)));
    if (fabs(lean) <= RELATIVE_EPS) return false;

    uint32_t count = outline->point_count;
    bool open = outline->edge_count < count;
    if (open && edge->index == (lean > 0 ? outline->edge_count - 1 : 0)) return false;
    uint32_t beyond = (lean > 0 ? edge->index + 2 : edge->index + count - 1) % count;
    dvec2 onward = dvec2_sub(outline_point(outline, &search->edged->place, beyond),
                             lean > 0 ? edge->b : edge->a);
    return dvec2_dot(normal, dvec2_unit(onward)) > RELATIVE_EPS;
}

/* For a part whose middle is in or on a polygon: to the nearest point of the outline, and out. */
static gap2 gap_from_inside(const push_search *search, dvec2 middle)
{
    outline_edge edge;
    dvec2 nearest = narrow2_outline_nearest(search->edged, middle, search->work, &edge);
    dvec2 way = dvec2_sub(nearest, middle);
    dvec2 normal = dvec2_unit(way);
    if (dvec2_length(way) <= search->eps * RELATIVE_EPS) {
        narrow2_outline_outward(search->edged, &edge, middle, search->work, &normal);
    }
    return gap_past(search->part, normal, nearest);
}

static gap2 gap_from_outside(push_search *search, dvec2 middle)
{
    search->part_gap = (gap2){{1, 0}, INFINITY};
    dbox2 region = dbox2_grow(convex2_bounds(search->part), search->eps);
    narrow2_each_edge(search->edged, region, search->work, keep_deepest_edge, search);
    if (!(search->part_gap.distance < 0) || !leads_across_joint(search)) return search->part_gap;
    const outline_edge *edge = &search->edge;
    dvec2 normal = edge2_normal_facing(edge->a, edge->b, dvec2_sub(edge->a, middle));
    return gap_past(search->part, normal, edge->a);
}

static bool keep_deepest_part(void *user, const convex2 *part)
{
    push_search *search = user;
    search->part = part;
    dvec2 middle = convex2_middle(part);
    gap2 gap = narrow2_outline_contains(search->edged, middle, search->work)
                   ? gap_from_inside(search, middle)
                   : gap_from_outside(search, middle);
    if (gap.distance < search->deepest.distance) search->deepest = gap;
    return true;
}

/* How to push `a` out of `b`, searching the edges of one for each part of the other. */
static gap2 push_by_edges(const placed_shape *a, const placed_shape *b, bool edges_of_a, work *work)
{
    push_search search = {.edged = edges_of_a ? a : b, .eps = narrow2_eps(a, b), .work = work};
    search.deepest = (gap2){{1, 0}, INFINITY};
    dbox2 region = dbox2_grow(dbox2_drop(&search.edged->box), search.eps);
    narrow2_each_part(edges_of_a ? b : a, region, work, keep_deepest_part, &search);
    if (edges_of_a) search.deepest.normal = dvec2_negate(search.deepest.normal);
    return search.deepest;
}

gap2 narrow2_outline_push(const placed_shape *a, const placed_shape *b, work *work)
{
    bool edges_of_a = narrow2_searches_first(a, b);
    gap2 gap = push_by_edges(a, b, edges_of_a, work);
    /* If no part came near those edges, they all lie inside the other placed shape. */
    bool swallowed = gap.distance > narrow2_eps(a, b) && narrow2_goes_by_edges(edges_of_a ? b : a);
    return swallowed ? push_by_edges(a, b, !edges_of_a, work) : gap;
}
