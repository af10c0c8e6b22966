/* 2D figures as the convex parts that the general routine takes. */
#include "shape/flat.h"

/* Half an ellipse is drawn with this many sides, which stay within 0.13% of its radius. */
enum { ARC_SIDES = CONVEX2_OWN_CORNERS / 2 - 1 };
static const dvec2 arc_step = {0.99518472667219693, 0.098017140329560604};
_Static_assert(ARC_SIDES == 32, "arc_step is the cosine and sine of pi / 32");

static dvec2 local_point(const figure *figure, int index)
{
    return (dvec2){figure->points[index].x, figure->points[index].y};
}

static bool is_mirrored(const affine *place)
{
    return dvec2_cross(dvec2_drop(place->x), dvec2_drop(place->y)) < 0;
}

/* A ball or capsule under an uneven scale. A ball's two ends are both its origin. */
static void trace_stretched(convex2 *convex, const figure *figure)
{
    dvec2 a = local_point(figure, 0);
    dvec2 b = local_point(figure, 1);
    dvec2 way = dvec2_unit(dvec2_sub(b, a));
    dvec2 out = dvec2_scale(dvec2_is_zero(way) ? (dvec2){0, -1} : dvec2_right(way), figure->radius);
    convex2_start(convex, 2 * (ARC_SIDES + 1), 0);
    convex->clockwise = is_mirrored(&figure->place);
    for (int i = 0; i <= ARC_SIDES; i++) {
        convex->corners[i] = affine_point2(&figure->place, dvec2_add(b, out));
        convex->corners[ARC_SIDES + 1 + i] = affine_point2(&figure->place, dvec2_sub(a, out));
        out = dvec2_along(dvec2_scale(out, arc_step.x), dvec2_right(out), -arc_step.y);
    }
}

void flat_convex(convex2 *convex, const figure *figure, work *work)
{
    const affine *place = &figure->place;
    const outline *outline = flat_outline(figure);
    if (figure->stretched) {
        trace_stretched(convex, figure);
    } else if (outline) {
        convex2_of_ring(convex, outline->points, outline->point_count, place);
        convex->clockwise = is_mirrored(place);
    } else if (figure->upright) {
        convex2_of_box(convex, dbox2_drop(&figure->box));
    } else if (figure->type == CAROM_SHAPE_BOX) {
        turned_box box = flat_turned_box(figure);
        convex2_of_turned_box(convex, &box);
    } else if (figure->type == CAROM_SHAPE_BALL) {
        convex2_of_point(convex, dvec2_drop(figure_ball_centre(figure)), figure->world_radius);
    } else {
        convex2_of_edge(convex, affine_point2(place, local_point(figure, 0)),
                        affine_point2(place, local_point(figure, 1)), figure->world_radius);
    }
    work_spend(work, 4 * (uint64_t)convex->count);
}

typedef struct region_search {
    outline_search search;
    dbox2 region;
    flat_edge_visitor visit;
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

bool flat_each_edge(const figure *figure, dbox2 region, work *work, flat_edge_visitor visit,
                    void *user)
{
    region_search state = {{rank_by_region, visit_in_region, 0}, region, visit, user};
    outline_run(flat_outline(figure), &figure->place, &state.search, work);
    return state.search.limit == 0;
}

typedef struct part_call {
    flat_part_visitor visit;
    void *user;
} part_call;

static bool visit_edge_as_part(void *user, const outline_edge *edge)
{
    const part_call *call = user;
    convex2 part;
    convex2_of_edge(&part, edge->a, edge->b, 0);
    return call->visit(call->user, &part);
}

bool flat_each_part(const figure *figure, dbox2 region, work *work, flat_part_visitor visit,
                    void *user)
{
    if (flat_goes_by_edges(figure)) {
        return flat_each_edge(figure, region, work, visit_edge_as_part, &(part_call){visit, user});
    }
    convex2 whole;
    flat_convex(&whole, figure, work);
    return visit(user, &whole);
}
