#include "shape/outline_parts.h"

#include "geom/edge2.h"
#include "shape/types/common.h"

enum { EDGE_WORK = 2 };

carom_status outline_check(carom_context *context, const carom_shape *given, size_t least)
{
    size_t count = given->points ? given->point_count : 0;
    if (count < least) {
        return context_fail(context, CAROM_BAD_ARGS,
                            "shape.points must have at least %zu points, got %zu", least, count);
    }
    if (count > CAROM_MAX_POINTS) {
        return context_fail(context, CAROM_TOO_LARGE,
                            "shape.points must have at most %d points, got %zu", CAROM_MAX_POINTS,
                            count);
    }
    return check_reals(context, "shape.points", (const float *)given->points, 2 * count);
}

bool outline_build(heap *heap, shape *shape)
{
    shape->built = outline_create(heap, &shape->given);
    return shape->built != NULL;
}

void outline_release(heap *heap, void *built)
{
    outline_destroy(heap, built);
}

void outline_fit(placed_shape *placed)
{
    dbox2 box = outline_bounds(placed->shape->built, &placed->place);
    placed_shape_set_box(placed, dvec2_lift(box.min), dvec2_lift(box.max));
}

/* ---- Searching ---- */

typedef enum search_kind { IN_REGION, NEAR, ALONG } search_kind;

/* No edge in this world-space box ranks lower. The lower of two boxes is opened first. */
SPECIALISED double rank_of(const part_search *search, search_kind kind, dbox2 box)
{
    if (kind == IN_REGION) return dbox2_meet(box, search->box) ? 0 : INFINITY;
    dbox2 shifts = dbox2_difference(search->box, box);
    if (kind == ALONG) return ray_enters_box2(search->origin, dvec2_drop(search->dir), shifts).t;
    dvec2 gap = dbox2_closest(shifts, (dvec2){0, 0});
    return dvec2_dot(gap, gap);
}

SPECIALISED double rank_limit(const part_search *search, search_kind kind)
{
    return kind == NEAR ? search->limit * search->limit : search->limit;
}

SPECIALISED bool visit_leaf(const placed_shape *whole, uint32_t leaf, part_search *search,
                            search_kind kind, shape_part *edge)
{
    const outline *outline = whole->shape->built;
    uint32_t index = outline_first_edge(outline, leaf);
    uint32_t end = outline_first_edge(outline, leaf + 1);
    work_spend(search->work, (uint64_t)(end - index) * EDGE_WORK);
    dvec2 b = outline_point(outline, &whole->place, index);
    for (uint32_t reached = index; index < end; index++) {
        dvec2 a = reached == index ? b : outline_point(outline, &whole->place, index);
        reached = outline_next(outline, index);
        b = outline_point(outline, &whole->place, reached);
        if (kind == IN_REGION && !dbox2_meet(dbox2_with((dbox2){a, a}, b), search->box)) continue;
        edge->index = index;
        edge->convex2.corners[0] = a;
        edge->convex2.corners[1] = b;
        if (!search->visit(search, edge)) return false;
    }
    return true;
}

typedef struct ranked_box {
    uint32_t node;
    double rank;
} ranked_box;

SPECIALISED bool search_edges(const placed_shape *whole, part_search *search, search_kind kind)
{
    const outline *outline = whole->shape->built;
    shape_part edge;
    edge.number = CAROM_NONE;
    edge.one_way = (dvec){0, 0, 0};
    convex2_start(&edge.convex2, 2, 0);

    ranked_box stack[OUTLINE_MAX_LEVELS];
    size_t depth = 0;
    stack[depth++] = (ranked_box){1, rank_limit(search, kind)};
    while (depth > 0 && !work_is_spent(search->work)) {
        ranked_box top = stack[--depth];
        if (!(top.rank <= rank_limit(search, kind))) continue;
        if (top.node >= outline->first_leaf) {
            if (!visit_leaf(whole, top.node, search, kind, &edge)) return false;
            continue;
        }
        ranked_box halves[2];
        for (uint32_t i = 0; i < 2; i++) {
            uint32_t node = 2 * top.node + i;
            dbox2 box = outline_place_box(&whole->place, outline->boxes[node]);
            halves[i] = (ranked_box){node, rank_of(search, kind, box)};
        }
        bool second_is_nearer = halves[1].rank < halves[0].rank;
        stack[depth++] = halves[!second_is_nearer];
        stack[depth++] = halves[second_is_nearer];
        work_spend(search->work, 2 * (uint64_t)EDGE_WORK);
    }
    return true;
}

static bool edges_near(const placed_shape *whole, part_search *search)
{
    return search->limit == 0 ? search_edges(whole, search, IN_REGION)
                              : search_edges(whole, search, NEAR);
}

static bool edges_along(const placed_shape *whole, part_search *search)
{
    return search_edges(whole, search, ALONG);
}

/* ---- Inside, by the even-odd rule ---- */

typedef struct parity_search {
    part_search search;
    bool inside;
} parity_search;

static bool count_crossing(part_search *search, const shape_part *edge)
{
    const dvec2 *ends = edge->convex2.corners;
    edge2_crossing crossing = edge2_cross_from(ends[0], ends[1], search->box.min);
    ((parity_search *)search)->inside ^= crossing == EDGE2_CROSSED;
    return crossing != EDGE2_HOLDS_POINT;
}

static bool contains(const placed_shape *whole, dvec point, work *work, uint32_t *number)
{
    dvec2 from = dvec2_drop(point);
    dvec2 rounded = dvec2_of(dvec2_round(from));
    if (!dbox2_meet(dbox2_drop(&whole->box), (dbox2){rounded, rounded})) return false;
    parity_search state;
    part_search_start(&state.search, count_crossing, work, 0);
    state.search.box = (dbox2){from, {INFINITY, from.y}};
    state.inside = false;
    if (search_edges(whole, &state.search, IN_REGION) && !state.inside) return false;
    *number = CAROM_NONE;
    return true;
}

/* ---- Single edges ---- */

static void place_edge(const placed_shape *whole, const shape_part *edge, placed_shape *placed)
{
    const outline *outline = whole->shape->built;
    carom_vec2 a = outline->points[edge->index];
    carom_vec2 b = outline->points[outline_next(outline, edge->index)];
    const carom_shape segment = {
        .type = CAROM_SHAPE_SEGMENT, .a = {a.x, a.y, 0}, .b = {b.x, b.y, 0}};
    placed_shape_of_shape(placed, 2, &whole->place, &segment, NULL);
}

static bool follow(const placed_shape *whole, uint32_t *index, bool forward, dvec2 *far_end)
{
    const outline *outline = whole->shape->built;
    uint32_t count = outline->edge_count;
    bool open = count < outline->point_count;
    if (open && *index == (forward ? count - 1 : 0)) return false;
    *index = forward ? outline_next(outline, *index) : outline_previous(outline, *index);
    *far_end =
        outline_point(outline, &whole->place, forward ? outline_next(outline, *index) : *index);
    return true;
}

static bool longest_edge(const placed_shape *whole, uint32_t ring, dvec2 ends[2])
{
    const outline *outline = whole->shape->built;
    if (ring >= outline->ring_count) return false;
    uint32_t edge = outline->longest_edges[ring];
    ends[0] = outline_point(outline, &whole->place, edge);
    ends[1] = outline_point(outline, &whole->place, outline_next(outline, edge));
    return true;
}

const shape_parts outline_parts = {
    .near = edges_near,
    .along = edges_along,
    .place = place_edge,
    .contains = contains,
    .follow = follow,
    .sample_edge = longest_edge,
};
