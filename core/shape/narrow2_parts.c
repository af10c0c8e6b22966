/* 2D shapes as the convex parts that the general routine takes. */
#include "shape/narrow2.h"

/* Half an ellipse is drawn with this many sides, which stay within 0.13% of its radius. */
enum { ARC_SIDES = CONVEX2_OWN_CORNERS / 2 - 1 };
static const dvec2 arc_step = {0.99518472667219693, 0.098017140329560604};
_Static_assert(ARC_SIDES == 32, "arc_step is the cosine and sine of pi / 32");

static dvec2 local_point(const placed_shape *placed, int index)
{
    return (dvec2){placed->points[index].x, placed->points[index].y};
}

static bool is_mirrored(const affine *place)
{
    return dvec2_cross(dvec2_drop(place->x), dvec2_drop(place->y)) < 0;
}

/* A ball or capsule under an uneven scale. A ball's two ends are both its origin. */
static void trace_stretched(convex2 *convex, const placed_shape *placed)
{
    dvec2 a = local_point(placed, 0);
    dvec2 b = local_point(placed, 1);
    dvec2 way = dvec2_unit(dvec2_sub(b, a));
    dvec2 out = dvec2_scale(dvec2_is_zero(way) ? (dvec2){0, -1} : dvec2_right(way), placed->radius);
    convex2_start(convex, 2 * (ARC_SIDES + 1), 0);
    convex->clockwise = is_mirrored(&placed->place);
    for (int i = 0; i <= ARC_SIDES; i++) {
        convex->corners[i] = affine_point2(&placed->place, dvec2_add(b, out));
        convex->corners[ARC_SIDES + 1 + i] = affine_point2(&placed->place, dvec2_sub(a, out));
        out = dvec2_along(dvec2_scale(out, arc_step.x), dvec2_right(out), -arc_step.y);
    }
}

void narrow2_convex(convex2 *convex, const placed_shape *placed, work *work)
{
    const affine *place = &placed->place;
    const outline *outline = narrow2_outline(placed);
    if (placed->stretched) {
        trace_stretched(convex, placed);
    } else if (outline) {
        convex2_of_ring(convex, outline->points, outline->point_count, place);
        convex->clockwise = is_mirrored(place);
    } else if (placed->upright) {
        convex2_of_box(convex, dbox2_drop(&placed->box));
    } else if (placed->type == CAROM_SHAPE_BOX) {
        oriented_box box = narrow2_oriented_box(placed);
        convex2_of_oriented_box(convex, &box);
    } else if (placed->type == CAROM_SHAPE_BALL) {
        convex2_of_point(convex, dvec2_drop(placed_shape_ball_centre(placed)),
                         placed->world_radius);
    } else {
        convex2_of_edge(convex, affine_point2(place, local_point(placed, 0)),
                        affine_point2(place, local_point(placed, 1)), placed->world_radius);
    }
    work_spend(work, 4 * (uint64_t)convex->count);
}

typedef struct region_search {
    outline_search search;
    dbox2 region;
    narrow2_edge_visitor visit;
    void *user;
} region_search;

static double rank_by_region(const outline_search *search, dbox2 box)
{
    return dbox2_meet(box, ((const region_search *)search)->region) ? 0 : INFINITY;
}

static void visit_in_region(outline_search *search, const outline_edge *edge)
{
    region_search *state = (region_search *)search;
    if (!dbox2_meet(dbox2_with((dbox2){edge->a, edge->a}, edge->b), state->region)) return;
    if (!state->visit(state->user, edge)) search->limit = -INFINITY;
}

bool narrow2_each_edge(const placed_shape *placed, dbox2 region, work *work,
                       narrow2_edge_visitor visit, void *user)
{
    region_search state = {{rank_by_region, visit_in_region, 0}, region, visit, user};
    outline_run(narrow2_outline(placed), &placed->place, &state.search, work);
    return state.search.limit == 0;
}

typedef struct part_call {
    narrow2_part_visitor visit;
    void *user;
} part_call;

static bool visit_edge_as_part(void *user, const outline_edge *edge)
{
    const part_call *call = user;
    convex2 part;
    convex2_of_edge(&part, edge->a, edge->b, 0);
    return call->visit(call->user, &part);
}

bool narrow2_each_part(const placed_shape *placed, dbox2 region, work *work,
                       narrow2_part_visitor visit, void *user)
{
    if (narrow2_goes_by_edges(placed)) {
        return narrow2_each_edge(placed, region, work, visit_edge_as_part,
                                 &(part_call){visit, user});
    }
    convex2 whole;
    narrow2_convex(&whole, placed, work);
    return visit(user, &whole);
}
