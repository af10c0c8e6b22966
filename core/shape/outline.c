#include "shape/outline.h"

#include <string.h>

#include "geom/edge2.h"
#include "geom/point_tree.h"
#include "geom/polygon.h"

enum {
    LEAF_EDGES = 8,
    MOST_WITHOUT_HULL = 16, /* points */
};

_Static_assert(CAROM_MAX_POINTS / LEAF_EDGES < 1 << (OUTLINE_MAX_LEVELS - 1),
               "the search's stack is fixed");

/* ---- Making one ---- */

static bool comes_before(carom_vec2 a, carom_vec2 b)
{
    return a.x < b.x || (a.x == b.x && a.y < b.y);
}

/* Adds the points to the outline's, and returns whether they end where they began. */
static bool append_without_repeats(outline *outline, const carom_vec2 *given, size_t given_count)
{
    carom_vec2 *points = outline->points + outline->point_count;
    uint32_t count = 0;
    for (size_t i = 0; i < given_count; i++) {
        if (count == 0 || !same_point(points[count - 1], given[i])) points[count++] = given[i];
    }
    bool ends_meet = same_point(points[0], points[count - 1]);
    outline->point_count += ends_meet && count > 1 ? count - 1 : count;
    return ends_meet;
}

static void copy_one_ring(outline *outline, const carom_shape *given)
{
    bool ends_meet = append_without_repeats(outline, given->points, given->point_count);
    bool closed = outline->has_interior || given->closed || ends_meet;
    outline->edge_count = closed ? outline->point_count : outline->point_count - 1;
}

static void append_ring(outline *outline, const carom_vec2 *given, size_t count)
{
    uint32_t first = outline->point_count;
    append_without_repeats(outline, given, count);
    uint32_t last = outline->point_count - 1;
    for (uint32_t i = first; i <= last; i++) {
        outline->links[i] = (outline_link){i < last ? i + 1 : first, i > first ? i - 1 : last};
    }
    outline->edge_count = outline->point_count;
}

/* Holes that are near each other go side by side, which keeps the boxes small. Returns false when
 * out of memory. */
static bool copy_with_holes(heap *heap, outline *outline, const carom_shape *given)
{
    const carom_rings *holes = &given->hole_rings;
    uint32_t count = (uint32_t)holes->count;
    size_t size = count * (sizeof(dvec) + 2 * sizeof(uint32_t));
    dvec *places = heap_alloc(heap, size);
    if (!places) return false;
    uint32_t *starts = (uint32_t *)(places + count);
    uint32_t *order = starts + count;
    for (uint32_t i = 0, start = 0; i < count; start += holes->sizes[i++]) {
        starts[i] = start;
        places[i] = dvec2_lift(dvec2_of(holes->points[start]));
    }
    point_tree_order(places, count, order);
    append_ring(outline, given->points, given->point_count);
    for (uint32_t i = 0; i < count; i++) {
        append_ring(outline, holes->points + starts[order[i]], holes->sizes[order[i]]);
    }
    heap_free(heap, places, size);
    return true;
}

/* A polygon's points, read counter-clockwise from its leftmost. */
typedef struct ring {
    const carom_vec2 *points;
    uint32_t count, start, stride;
    double rounding; /* how far a point meant to lie on an edge may have been moved off it */
} ring;

static carom_vec2 ring_point(const ring *ring, uint32_t index)
{
    return ring->points[(ring->start + (uint64_t)index * ring->stride) % ring->count];
}

static ring ring_of(const outline *outline)
{
    ring ring = {.points = outline->points, .count = outline->point_count};
    dvec2 first = dvec2_of(ring.points[0]);
    dbox2 box = {first, first};
    for (uint32_t i = 1; i < ring.count; i++) {
        if (comes_before(ring.points[i], ring.points[ring.start])) ring.start = i;
        box = dbox2_with(box, dvec2_of(ring.points[i]));
    }
    ring.stride = ring2_area(ring.points, ring.count) < 0 ? ring.count - 1 : 1;
    ring.rounding =
        lesser(dbox2_magnitude(box) * 0x1p-22, dvec2_magnitude(dbox2_half(box)) * 0x1p-14);
    return ring;
}

/* Leaves in `corners` the points at which the ring turns left, and returns how many. */
static uint32_t find_corners(const ring *ring, carom_vec2 *corners)
{
    uint32_t count = 0;
    for (uint32_t i = 0; i <= ring->count; i++) {
        carom_vec2 next = ring_point(ring, i);
        while (count >= 2 && edge2_side(dvec2_of(corners[count - 2]), dvec2_of(corners[count - 1]),
                                        dvec2_of(next)) <= 0) {
            count--;
        }
        if (i < ring->count) corners[count++] = next;
    }
    return count;
}

/* Whether the corners go round just once, and every other point lies on the edge between two. */
static bool corners_trace_ring(const ring *ring, const carom_vec2 *corners, uint32_t count)
{
    uint32_t passed = 0;
    uint32_t turns_back = 0;
    for (uint32_t i = 0; i < ring->count; i++) {
        carom_vec2 point = ring_point(ring, i);
        carom_vec2 last = corners[(passed + count - 1) % count];
        carom_vec2 next = corners[passed % count];
        if (passed < count && same_point(point, next)) {
            passed++;
            turns_back += comes_before(last, next) && comes_before(corners[passed % count], next);
            continue;
        }
        dvec2 foot = edge2_closest(dvec2_of(last), dvec2_of(next), dvec2_of(point));
        if (dvec2_length(dvec2_sub(foot, dvec2_of(point))) > ring->rounding) return false;
    }
    return turns_back == 1;
}

/* Returns false when out of memory. */
static bool reduce_if_convex(heap *heap, outline *outline)
{
    size_t size = outline->point_count * sizeof(carom_vec2);
    carom_vec2 *corners = heap_alloc(heap, size);
    if (!corners) return false;
    ring ring = ring_of(outline);
    uint32_t count = find_corners(&ring, corners);
    if (count >= 3 && corners_trace_ring(&ring, corners, count)) {
        memcpy(outline->points, corners, count * sizeof *corners);
        outline->point_count = count;
        outline->edge_count = count;
        outline->convex = true;
    }
    heap_free(heap, corners, size);
    return true;
}

static uint32_t leaves_for(size_t edge_count)
{
    uint32_t leaves = 1;
    while ((size_t)leaves * LEAF_EDGES < edge_count) leaves *= 2;
    return leaves;
}

static dvec2 local_point(const outline *outline, uint32_t index)
{
    return dvec2_of(outline->points[index]);
}

static void build_boxes(outline *outline)
{
    outline->first_leaf = leaves_for(outline->edge_count);
    for (uint32_t node = 2 * outline->first_leaf - 1; node > 0; node--) {
        dbox2 box = {{INFINITY, INFINITY}, {-INFINITY, -INFINITY}};
        if (node < outline->first_leaf) {
            const carom_aabb2 *halves = &outline->boxes[(size_t)2 * node];
            box = dbox2_merge(dbox2_of(halves[0]), dbox2_of(halves[1]));
        } else {
            uint32_t end = outline_first_edge(outline, node + 1);
            for (uint32_t i = outline_first_edge(outline, node); i < end; i++) {
                box = dbox2_with(box, local_point(outline, i));
                box = dbox2_with(box, local_point(outline, outline_next(outline, i)));
            }
        }
        outline->boxes[node] = (carom_aabb2){dvec2_round(box.min), dvec2_round(box.max)};
    }
}

static void find_longest_edges(outline *outline)
{
    uint32_t *found = outline->longest_edges;
    double longest = -1;
    for (uint32_t i = 0; i < outline->edge_count; i++) {
        uint32_t next = outline_next(outline, i);
        dvec2 way = dvec2_sub(local_point(outline, next), local_point(outline, i));
        if (dvec2_dot(way, way) > longest) {
            longest = dvec2_dot(way, way);
            *found = i;
        }
        if (next > i) continue;
        found++;
        longest = -1;
    }
}

/* Returns false when out of memory. */
static bool find_hull(heap *heap, outline *outline)
{
    if (outline->point_count <= MOST_WITHOUT_HULL) return true;
    const carom_vec2 *points = outline->points;
    uint32_t *hull = outline->hull;
    size_t count;
    if (carom_polygon_convex_hull(points, outline->point_count, &heap->allocator, hull, &count) !=
        CAROM_OK) {
        return false;
    }
    uint32_t last = 0;
    while (last + 1 < count && comes_before(points[hull[last]], points[hull[last + 1]])) last++;
    outline->hull_count = (uint32_t)count;
    outline->hull_rightmost = last;
    return true;
}

static bool copy_points(heap *heap, outline *outline, const carom_shape *given)
{
    if (outline->links) return copy_with_holes(heap, outline, given);
    copy_one_ring(outline, given);
    return !outline->has_interior || reduce_if_convex(heap, outline);
}

outline *outline_create(heap *heap, const carom_shape *given)
{
    bool is_polygon = given->type == CAROM_SHAPE_POLYGON;
    size_t hole_count = is_polygon ? given->hole_rings.count : 0;
    size_t count = given->point_count + (hole_count ? given->hole_rings.point_count : 0);
    size_t box_count = (size_t)2 * leaves_for(count);
    size_t hull_room = count > MOST_WITHOUT_HULL ? count : 0;
    size_t size = sizeof(outline) + box_count * sizeof(carom_aabb2) + count * sizeof(carom_vec2) +
                  (hull_room + 1 + hole_count) * sizeof(uint32_t) +
                  (hole_count ? count * sizeof(outline_link) : 0);
    outline *made = heap_alloc(heap, size);
    if (!made) return NULL;
    *made =
        (outline){.ring_count = 1 + (uint32_t)hole_count, .has_interior = is_polygon, .size = size};
    made->boxes = (carom_aabb2 *)(made + 1);
    made->points = (carom_vec2 *)(made->boxes + box_count);
    made->hull = (uint32_t *)(made->points + count);
    made->longest_edges = made->hull + hull_room;
    if (hole_count) made->links = (outline_link *)(made->longest_edges + made->ring_count);
    if (!copy_points(heap, made, given) || !find_hull(heap, made)) {
        outline_destroy(heap, made);
        return NULL;
    }
    build_boxes(made);
    find_longest_edges(made);
    return made;
}

void outline_destroy(heap *heap, outline *outline)
{
    if (outline) heap_free(heap, outline, outline->size);
}

/* ---- Bounds ---- */

/* `number` may be one past the last corner, which means the first. */
static dvec2 hull_corner(const outline *outline, uint32_t number)
{
    return dvec2_of(outline->points[outline->hull[number < outline->hull_count ? number : 0]]);
}

/* The point that is furthest along a local direction. On the half of the hull that faces that way,
 * the edges gain ground up to it and lose ground after it. */
static dvec2 furthest_point(const outline *outline, dvec2 direction)
{
    bool on_top = direction.y > 0;
    uint32_t low = on_top ? outline->hull_rightmost : 0;
    uint32_t high = on_top ? outline->hull_count : outline->hull_rightmost;
    while (low < high) {
        uint32_t middle = (low + high) / 2;
        dvec2 edge = dvec2_sub(hull_corner(outline, middle + 1), hull_corner(outline, middle));
        if (dvec2_dot(edge, direction) >= 0) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return hull_corner(outline, low);
}

dbox2 outline_bounds(const outline *outline, const affine *place)
{
    if (place->x.y == 0 && place->y.x == 0) return outline_place_box(place, outline->boxes[1]);

    dvec2 first = outline_point(outline, place, 0);
    dbox2 box = {first, first};
    if (outline->hull_count == 0) {
        for (uint32_t i = 1; i < outline->point_count; i++) {
            box = dbox2_with(box, outline_point(outline, place, i));
        }
        return box;
    }
    const dvec2 rows[] = {{place->x.x, place->y.x}, {place->x.y, place->y.y}};
    for (int axis = 0; axis < 2; axis++) {
        dvec2 highest = furthest_point(outline, rows[axis]);
        dvec2 lowest = furthest_point(outline, dvec2_negate(rows[axis]));
        box = dbox2_with(box, affine_point2(place, highest));
        box = dbox2_with(box, affine_point2(place, lowest));
    }
    return box;
}
