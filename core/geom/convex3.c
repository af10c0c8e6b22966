/* Making solids, and parting them along separating axes. */
#include "geom/convex3_general.h"

/* Depths within this share of the coordinates differ only by rounding. */
#define RELATIVE_TIE 0x1p-46

static void start(convex3 *convex, convex3_core core, dvec first, double radius)
{
    convex->core = core;
    convex->upright = false;
    convex->radius = radius;
    convex->magnitude = dvec_magnitude(first) + radius;
    convex->points[0] = first;
    convex->face_count = 0;
    convex->work = NULL;
}

static void add_corner(convex3 *convex, int number, dvec corner)
{
    convex->points[number] = corner;
    convex->magnitude = greater(convex->magnitude, dvec_magnitude(corner) + convex->radius);
}

void convex3_of_ball(convex3 *convex, dvec centre, double radius)
{
    start(convex, CONVEX3_POINT, centre, radius);
}

void convex3_of_capsule(convex3 *convex, dvec a, dvec b, double radius)
{
    start(convex, dvec_is_zero(dvec_sub(a, b)) ? CONVEX3_POINT : CONVEX3_SEGMENT, a, radius);
    add_corner(convex, 1, b);
}

static void convex3_of_longest_edge(convex3 *convex, dvec a, dvec b, dvec c)
{
    double ab = dvec_length(dvec_sub(b, a));
    double bc = dvec_length(dvec_sub(c, b));
    double ca = dvec_length(dvec_sub(a, c));
    if (ab >= greater(bc, ca)) {
        convex3_of_capsule(convex, a, b, 0);
    } else {
        convex3_of_capsule(convex, bc >= ca ? b : a, c, 0);
    }
}

void convex3_of_triangle(convex3 *convex, dvec a, dvec b, dvec c)
{
    dvec normal = triangle_area_normal(a, b, c);
    if (dvec_is_zero(normal)) {
        convex3_of_longest_edge(convex, a, b, c);
        return;
    }
    start(convex, CONVEX3_TRIANGLE, a, 0);
    add_corner(convex, 1, b);
    add_corner(convex, 2, c);
    convex->face_count = 1;
    convex->faces[0] = dvec_unit(normal);
}

void convex3_of_oriented_box(convex3 *convex, dvec centre, const dvec unit_axes[3], dvec half)
{
    start(convex, CONVEX3_BOX, centre, 0);
    convex->face_count = 3;
    convex->half[0] = half.x;
    convex->half[1] = half.y;
    convex->half[2] = half.z;
    dvec furthest = dvec_absolute(centre);
    for (int i = 0; i < 3; i++) {
        convex->faces[i] = unit_axes[i];
        furthest = dvec_along(furthest, dvec_absolute(unit_axes[i]), convex->half[i]);
    }
    convex->magnitude = dvec_magnitude(furthest);
}

void convex3_of_upright_box(convex3 *convex, carom_aabb3 box)
{
    static const dvec world_axes[3] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}};
    dvec half = dvec_scale(dvec_sub(dvec_of(box.max), dvec_of(box.min)), 0.5);
    convex3_of_oriented_box(convex, dvec_add(dvec_of(box.min), half), world_axes, half);
    convex->upright = true;
    convex->box = box;
}

void convex3_of_plane(convex3 *convex, dvec point, dvec unit_normal)
{
    start(convex, CONVEX3_PLANE, point, 0);
    convex->face_count = 1;
    convex->faces[0] = unit_normal;
}

void convex3_shift(convex3 *convex, dvec shift)
{
    if (convex3_is_general(convex)) convex->magnitude += dvec_magnitude(shift);
    if (convex->core == CONVEX3_HULL) convex->points[1] = dvec_add(convex->points[1], shift);
    int count = convex3_point_count(convex);
    for (int i = 0; i < count; i++) add_corner(convex, i, dvec_add(convex->points[i], shift));
    convex->upright = false;
}

bool convex3_match_face(const convex3 *convex, dvec *normal)
{
    for (int i = 0; i < convex->face_count; i++) {
        double agreement = dvec_dot(convex->faces[i], *normal);
        if (fabs(agreement) < 1 - SAME_WAY) continue;
        *normal = dvec_scale(convex->faces[i], copysign(1, agreement));
        return true;
    }
    if (!convex3_is_general(convex)) return false;
    return convex->core == CONVEX3_HULL ? hull_match_face(convex, normal)
                                        : cylinder_match_side(convex, normal);
}

int convex3_normal_count(const convex3 *convex)
{
    return convex->core == CONVEX3_HULL ? (int)convex->hull->broad_count : 2 * convex->face_count;
}

dvec convex3_normal(const convex3 *convex, int number)
{
    if (convex->core != CONVEX3_HULL)
        return dvec_scale(convex->faces[number / 2], number % 2 ? -1 : 1);
    return hull_face_normal(convex, convex->hull->broad_faces[number]);
}

int convex3_edges(const convex3 *convex, dvec edges[3])
{
    switch (convex->core) {
    case CONVEX3_SEGMENT: edges[0] = dvec_sub(convex->points[1], convex->points[0]); return 1;
    case CONVEX3_TRIANGLE:
        for (int i = 0; i < 3; i++)
            edges[i] = dvec_sub(convex->points[(i + 1) % 3], convex->points[i]);
        return 3;
    case CONVEX3_BOX:
        for (int i = 0; i < 3; i++) edges[i] = convex->faces[i];
        return 3;
    default: return 0;
    }
}

static int slabs_across_edges(const convex3 *a, const convex3 *b, slab *slabs)
{
    dvec of_a[3];
    dvec of_b[3];
    int a_count = convex3_edges(a, of_a);
    int b_count = convex3_edges(b, of_b);
    int count = 0;
    for (int i = 0; i < a_count; i++) {
        for (int k = 0; k < b_count; k++) {
            dvec across = dvec_cross(of_a[i], of_b[k]);
            double parallel = dvec_magnitude(of_a[i]) * dvec_magnitude(of_b[k]) * RELATIVE_HAIR;
            if (dvec_magnitude(across) <= parallel) continue;
            slabs[count++] = convex3_slab(a, b, dvec_unit(across));
        }
    }
    return count;
}

int convex3_slabs(const convex3 *a, const convex3 *b, slab slabs[CONVEX3_MAX_SLABS])
{
    if (a->core == CONVEX3_PLANE || b->core == CONVEX3_PLANE) {
        slabs[0] = convex3_slab(a, b, (a->core == CONVEX3_PLANE ? a : b)->faces[0]);
        return 1;
    }
    int count = 0;
    for (int i = 0; i < b->face_count; i++) slabs[count++] = convex3_slab(a, b, b->faces[i]);
    if (a->upright && b->upright) return count;
    for (int i = 0; i < a->face_count; i++) slabs[count++] = convex3_slab(a, b, a->faces[i]);
    return count + slabs_across_edges(a, b, slabs + count);
}

static bool points_the_positive_way(dvec unit)
{
    if (fabs(unit.x) > RELATIVE_HAIR) return unit.x > 0;
    return fabs(unit.y) > RELATIVE_HAIR ? unit.y > 0 : unit.z > 0;
}

convex3_push slab_way_out(slab slab, double tie)
{
    double longer_forward = slab.high + slab.low;
    bool forward =
        fabs(longer_forward) <= tie ? points_the_positive_way(slab.axis) : longer_forward < 0;
    return forward ? (convex3_push){slab.axis, slab.high}
                   : (convex3_push){dvec_scale(slab.axis, -1), -slab.low};
}

/* For cores that lie along one line: as near to +x as is square to it, or else to +y. */
static dvec way_off_line(const convex3 *a, const convex3 *b)
{
    dvec edges[3];
    if (!convex3_edges(a, edges) && !convex3_edges(b, edges)) return (dvec){1, 0, 0};
    return way_off_axis(dvec_unit(edges[0]));
}

convex3_push convex3_separation(const convex3 *a, const convex3 *b)
{
    if (either_is_general(a, b) && a->core != CONVEX3_PLANE && b->core != CONVEX3_PLANE) {
        return general_separation(a, (dvec){0, 0, 0}, b, INFINITY);
    }
    double magnitude = greater(a->magnitude, b->magnitude);
    double radii = a->radius + b->radius;
    convex3_gap gap = convex3_core_gap(a, (dvec){0, 0, 0}, b, INFINITY);
    if (gap.distance > magnitude * RELATIVE_HAIR) {
        return (convex3_push){dvec_unit(gap.apart), radii - gap.distance};
    }

    slab slabs[CONVEX3_MAX_SLABS];
    int count = convex3_slabs(a, b, slabs);
    if (!count) return (convex3_push){way_off_line(a, b), radii};
    double tie = magnitude * RELATIVE_TIE;
    convex3_push shortest = slab_way_out(slabs[0], tie);
    for (int i = 1; i < count; i++) {
        convex3_push push = slab_way_out(slabs[i], tie);
        if (push.depth < shortest.depth - tie) shortest = push;
    }
    return shortest;
}

/* The middle of what two upright boxes share. */
static dvec middle_of_overlap(const carom_aabb3 *a, dvec shift, const carom_aabb3 *b)
{
    dvec low = dvec_greater(dvec_add(dvec_of(a->min), shift), dvec_of(b->min));
    dvec high = dvec_lesser(dvec_add(dvec_of(a->max), shift), dvec_of(b->max));
    return dvec_scale(dvec_add(low, high), 0.5);
}

dvec convex3_contact(const convex3 *a, dvec shift, const convex3 *b, dvec normal)
{
    if (a->upright && b->upright) return middle_of_overlap(&a->box, shift, &b->box);

    /* Only cores that are apart have nearest points. */
    if (a->radius + b->radius == 0) {
        double depth = convex3_slab(a, b, normal).high - dvec_dot(shift, normal);
        double clear = greater(a->magnitude, b->magnitude) * RELATIVE_EPS / 16;
        shift = dvec_along(shift, normal, greater(depth, 0) + clear);
    }
    return dvec_along(convex3_core_gap(a, shift, b, INFINITY).on_b, normal, b->radius);
}
