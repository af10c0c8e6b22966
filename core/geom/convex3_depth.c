/* The shortest push between cores that overlap, where one is a hull or a cylinder.
 *
 * The shifts of a that leave it in b make a convex set, the difference of the two, and the push is
 * the least reach of that set along any direction. Every direction that is tried gives a push that
 * does part them, so a search that is cut short errs only toward a longer one. */
#include "geom/convex3_general.h"
#include "geom/polytope.h"

/* Depths within this share of the coordinates are a tie, which the direction tried first wins. */
#define RELATIVE_TIE 0x1p-38

/* The searches stop when the depth is sure to within this share. A curve is only ever approached.
 */
#define FLAT_PRECISION 0x1p-36
#define CURVED_PRECISION 0x1p-30

/* How often an arc of directions may be halved, and how many on it may be tried. */
enum { MAX_ARC_LEVELS = 40, MAX_ARC_STEPS = 16384 };

typedef struct depth_search {
    const convex3 *a, *b;
    dvec shift;
    double tie, precision;
    convex3_push shortest; /* between the cores */
    double least;          /* the search may end at a push that is no deeper than this */
    int arc_steps;
} depth_search;

/* A unit direction, and the difference's furthest point along it. */
typedef struct sample {
    dvec dir, point;
} sample;

static depth_search start_search(const convex3 *a, dvec shift, const convex3 *b)
{
    double magnitude = greater(a->magnitude, b->magnitude);
    double precision = magnitude * (either_is_cylinder(a, b) ? CURVED_PRECISION : FLAT_PRECISION);
    return (depth_search){.a = a,
                          .b = b,
                          .shift = shift,
                          .tie = magnitude * RELATIVE_TIE,
                          .precision = precision,
                          .shortest = {{1, 0, 0}, INFINITY}};
}

static bool is_settled(const depth_search *search)
{
    return search->shortest.depth <= search->least + search->precision ||
           !spend_steps(search->a, search->b, 0);
}

static sample try_direction(depth_search *search, dvec dir)
{
    spend_steps(search->a, search->b, 1);
    dvec of_a = dvec_add(furthest_point(search->a, dvec_scale(dir, -1)), search->shift);
    dvec point = dvec_sub(furthest_point(search->b, dir), of_a);
    double depth = dvec_dot(point, dir);
    if (depth < search->shortest.depth - search->tie) search->shortest = (convex3_push){dir, depth};
    return (sample){dir, point};
}

/* ---- Likely directions ---- */

static void try_both_ways(depth_search *search, dvec axis)
{
    /* A slab that ties gives the positive way, which is thus tried first. */
    dvec positive = slab_way_out((slab){axis, 0, 0}, 0).normal;
    try_direction(search, positive);
    try_direction(search, dvec_scale(positive, -1));
}

static void try_faces(depth_search *search, const convex3 *convex)
{
    for (int i = 0; i < convex->face_count && !is_settled(search); i++) {
        try_both_ways(search, convex->faces[i]);
    }
}

static void try_side(depth_search *search)
{
    const convex3 *a = search->a;
    const convex3 *b = search->b;
    dvec axis = (b->core == CONVEX3_CYLINDER ? b : a)->faces[0];
    dvec aside = square_to(axis, cylinder_axes_gap(a, search->shift, b).apart);
    try_direction(search, dvec_length(aside) > search->tie ? dvec_unit(aside) : way_off_axis(axis));
}

/* ---- The expanding polytope algorithm ---- */

/* The ends of the difference along an axis. Returns the one that is further from `from`. */
static dvec further_end(depth_search *search, dvec axis, dvec from)
{
    dvec ahead = try_direction(search, axis).point;
    dvec behind = try_direction(search, dvec_scale(axis, -1)).point;
    bool forward = dvec_dot(dvec_sub(ahead, from), axis) >= dvec_dot(dvec_sub(from, behind), axis);
    return forward ? ahead : behind;
}

static dvec unit_or(dvec v, dvec fallback)
{
    return dvec_length(v) > 0 ? dvec_unit(v) : fallback;
}

/* Three far-apart points of the difference, and the axes that they set. */
static void find_base(depth_search *search, dvec corners[3], dvec axes[3])
{
    static const dvec world_axes[3] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}};
    double longest = -1;
    for (int i = 0; i < 3; i++) {
        dvec ahead = try_direction(search, world_axes[i]).point;
        dvec behind = try_direction(search, dvec_scale(world_axes[i], -1)).point;
        double length = dvec_length(dvec_sub(ahead, behind));
        if (i && length <= longest) continue;
        longest = length;
        corners[0] = behind;
        corners[1] = ahead;
    }
    axes[0] = unit_or(dvec_sub(corners[1], corners[0]), world_axes[0]);

    dvec across = way_off_axis(axes[0]);
    dvec one = further_end(search, across, corners[0]);
    dvec other = further_end(search, dvec_cross(axes[0], across), corners[0]);
    dvec one_aside = square_to(axes[0], dvec_sub(one, corners[0]));
    dvec other_aside = square_to(axes[0], dvec_sub(other, corners[0]));
    bool one_is_further = dvec_length(one_aside) >= dvec_length(other_aside);
    corners[2] = one_is_further ? one : other;
    axes[1] = unit_or(one_is_further ? one_aside : other_aside, across);
    axes[2] = dvec_cross(axes[0], axes[1]);
}

void find_principal_axes(const convex3 *a, const convex3 *b, dvec axes[3])
{
    depth_search search = start_search(a, (dvec){0, 0, 0}, b);
    dvec corners[3];
    find_base(&search, corners, axes);
}

/* Grows a polytope inside the difference, always at its face nearest the origin. No push is shorter
 * than the distance to that face. */
static void expand_polytope(depth_search *search, double enough)
{
    dvec corners[4];
    dvec axes[3];
    find_base(search, corners, axes);
    corners[3] = further_end(search, axes[2], corners[0]);
    polytope inner;
    if (is_settled(search) || !polytope_start(&inner, corners)) return;
    for (;;) {
        int nearest = polytope_nearest_face(&inner);
        search->least = greater(search->least, inner.faces[nearest].offset);
        if (is_settled(search) || search->least > enough) return;
        dvec point = try_direction(search, inner.faces[nearest].normal).point;
        spend_steps(search->a, search->b, 1 + (uint64_t)inner.face_count / 32);
        if (is_settled(search) || !polytope_add(&inner, nearest, point, search->tie / 64)) return;
    }
}

/* ---- Arcs of directions ---- */

/* Between two samples the reach is at least that of either's point, and so is least, for all that
 * they tell, where the two points reach equally far. */
static void search_arc(depth_search *search, sample from, sample to, int levels)
{
    dvec chord = dvec_sub(to.point, from.point);
    double from_lead = -dvec_dot(chord, from.dir);
    double to_lead = dvec_dot(chord, to.dir);
    if (!(from_lead > 0 && to_lead > 0) || levels == 0 || is_settled(search)) return;
    dvec dir = dvec_unit(dvec_along(dvec_scale(from.dir, to_lead), to.dir, from_lead));
    double bound = dvec_dot(from.point, dir);
    if (dvec_is_zero(dir) || bound >= search->shortest.depth - search->precision) return;
    if (search->arc_steps++ >= MAX_ARC_STEPS) return;
    sample middle = try_direction(search, dir);
    if (dvec_dot(middle.point, dir) <= bound + search->precision) return;
    search_arc(search, from, middle, levels - 1);
    search_arc(search, middle, to, levels - 1);
}

/* All the directions square to a unit axis. */
static void search_circle(depth_search *search, dvec axis)
{
    search->arc_steps = 0;
    sample from = try_direction(search, way_off_axis(axis));
    for (int quarter = 0; quarter < 4; quarter++) {
        sample to = try_direction(search, dvec_cross(axis, from.dir));
        search_arc(search, from, to, MAX_ARC_LEVELS);
        from = to;
    }
}

bool outlines_overlap(const convex3 *a, const convex3 *b, dvec line, double depth)
{
    depth_search search = start_search(a, (dvec){0, 0, 0}, b);
    search.least = depth;
    search.shortest.depth = depth + 4 * search.precision;
    search_circle(&search, line);
    return !is_settled(&search);
}

/* `sign` is 1 for b, and -1 for a. */
static sample try_hull_face(depth_search *search, const convex3 *hull, uint32_t face, double sign)
{
    return try_direction(search, dvec_scale(hull_face_normal(hull, face), sign));
}

/* Each face of the difference is made by a face of one core, or an edge of each. */
static void search_features(depth_search *search, const convex3 *convex, double sign, bool edges)
{
    if (convex->core == CONVEX3_CYLINDER) search_circle(search, convex->faces[0]);
    if (convex->core != CONVEX3_HULL) return;
    const hull3 *hull = convex->hull;
    for (uint32_t i = 0; i < hull->normals.count && !is_settled(search); i++) {
        try_hull_face(search, convex, i, sign);
    }
    search->arc_steps = -(int)hull->edge_count;
    for (uint32_t i = 0; edges && i < hull->edge_count && !is_settled(search); i++) {
        sample from = try_hull_face(search, convex, hull->edges[i].faces[0], sign);
        sample to = try_hull_face(search, convex, hull->edges[i].faces[1], sign);
        search_arc(search, from, to, MAX_ARC_LEVELS);
    }
}

/* For when the polytope fills up, as it does deep in a finely cut globe. */
static void search_all_features(depth_search *search)
{
    const convex3 *a = search->a;
    const convex3 *b = search->b;
    bool b_has_edges = b->core == CONVEX3_HULL && b->hull->edge_count;
    bool both_have_edges = a->core != CONVEX3_POINT && b->core != CONVEX3_POINT;
    search_features(search, b, 1, both_have_edges);
    search_features(search, a, -1, both_have_edges && !b_has_edges);
}

/* ---- The push ---- */

static convex3_push push_between_cores(const convex3 *a, dvec shift, const convex3 *b,
                                       double enough)
{
    depth_search search = start_search(a, shift, b);
    try_faces(&search, b);
    try_faces(&search, a);
    if (either_is_cylinder(a, b) && !is_settled(&search)) {
        try_side(&search);
        if (a->core == CONVEX3_POINT || b->core == CONVEX3_POINT) return search.shortest;
    }
    if (!is_settled(&search)) expand_polytope(&search, enough);
    if (!is_settled(&search) && search.least <= enough) search_all_features(&search);

    /* A tie between opposite ways goes to the positive one. */
    dvec positive = slab_way_out((slab){search.shortest.normal, 0, 0}, 0).normal;
    if (dvec_dot(positive, search.shortest.normal) < 0) {
        search.shortest.depth += 2 * search.tie;
        try_direction(&search, positive);
        if (dvec_dot(positive, search.shortest.normal) < 0) search.shortest.depth -= 2 * search.tie;
    }
    return search.shortest;
}

convex3_push general_separation(const convex3 *a, dvec shift, const convex3 *b, double enough)
{
    double radii = a->radius + b->radius;
    convex3_gap gap = convex3_core_gap(a, shift, b, INFINITY);
    convex3_push push = {dvec_unit(gap.apart), -gap.distance};
    if (gap.distance <= convex3_touch_slack(a, b)) {
        push = push_between_cores(a, shift, b, enough - radii);
    }
    match_either_face(a, b, &push.normal);
    push.depth += radii;
    return push;
}
