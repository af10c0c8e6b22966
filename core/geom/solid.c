/* Making solids, and parting them along separating axes. */
#include "geom/solid.h"

/* Unit vectors whose dot product is within this of 1 point the same way. */
#define SAME_WAY 0x1p-44

/* Depths within this share of the coordinates differ only by rounding. */
#define RELATIVE_TIE 0x1p-46

static void start(solid *solid, solid_core core, dvec first, double radius)
{
    solid->core = core;
    solid->upright = false;
    solid->radius = radius;
    solid->magnitude = dvec_magnitude(first) + radius;
    solid->points[0] = first;
    solid->face_count = 0;
}

static void add_corner(solid *solid, int number, dvec corner)
{
    solid->points[number] = corner;
    solid->magnitude = greater(solid->magnitude, dvec_magnitude(corner) + solid->radius);
}

void solid_of_ball(solid *solid, dvec centre, double radius)
{
    start(solid, SOLID_POINT, centre, radius);
}

void solid_of_capsule(solid *solid, dvec a, dvec b, double radius)
{
    start(solid, dvec_is_zero(dvec_sub(a, b)) ? SOLID_POINT : SOLID_SEGMENT, a, radius);
    add_corner(solid, 1, b);
}

static void solid_of_longest_edge(solid *solid, dvec a, dvec b, dvec c)
{
    double ab = dvec_length(dvec_sub(b, a));
    double bc = dvec_length(dvec_sub(c, b));
    double ca = dvec_length(dvec_sub(a, c));
    if (ab >= greater(bc, ca)) {
        solid_of_capsule(solid, a, b, 0);
    } else {
        solid_of_capsule(solid, bc >= ca ? b : a, c, 0);
    }
}

void solid_of_triangle(solid *solid, dvec a, dvec b, dvec c)
{
    dvec normal = triangle_area_normal(a, b, c);
    if (dvec_is_zero(normal)) {
        solid_of_longest_edge(solid, a, b, c);
        return;
    }
    start(solid, SOLID_TRIANGLE, a, 0);
    add_corner(solid, 1, b);
    add_corner(solid, 2, c);
    solid->face_count = 1;
    solid->faces[0] = dvec_unit(normal);
}

void solid_of_turned_box(solid *solid, dvec centre, const dvec unit_axes[3], dvec half)
{
    start(solid, SOLID_BOX, centre, 0);
    solid->face_count = 3;
    solid->half[0] = half.x;
    solid->half[1] = half.y;
    solid->half[2] = half.z;
    dvec furthest = dvec_absolute(centre);
    for (int i = 0; i < 3; i++) {
        solid->faces[i] = unit_axes[i];
        furthest = dvec_along(furthest, dvec_absolute(unit_axes[i]), solid->half[i]);
    }
    solid->magnitude = dvec_magnitude(furthest);
}

void solid_of_upright_box(solid *solid, carom_aabb3 box)
{
    static const dvec world_axes[3] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}};
    dvec half = dvec_scale(dvec_sub(dvec_of(box.max), dvec_of(box.min)), 0.5);
    solid_of_turned_box(solid, dvec_add(dvec_of(box.min), half), world_axes, half);
    solid->upright = true;
    solid->box = box;
}

void solid_of_plane(solid *solid, dvec point, dvec unit_normal)
{
    start(solid, SOLID_PLANE, point, 0);
    solid->face_count = 1;
    solid->faces[0] = unit_normal;
}

void solid_shift(solid *solid, dvec shift)
{
    int count = solid_point_count(solid);
    for (int i = 0; i < count; i++) add_corner(solid, i, dvec_add(solid->points[i], shift));
    solid->upright = false;
}

bool solid_match_face(const solid *solid, dvec *normal)
{
    for (int i = 0; i < solid->face_count; i++) {
        double agreement = dvec_dot(solid->faces[i], *normal);
        if (fabs(agreement) < 1 - SAME_WAY) continue;
        *normal = dvec_scale(solid->faces[i], copysign(1, agreement));
        return true;
    }
    return false;
}

int solid_edges(const solid *solid, dvec edges[3])
{
    switch (solid->core) {
    case SOLID_SEGMENT: edges[0] = dvec_sub(solid->points[1], solid->points[0]); return 1;
    case SOLID_TRIANGLE:
        for (int i = 0; i < 3; i++)
            edges[i] = dvec_sub(solid->points[(i + 1) % 3], solid->points[i]);
        return 3;
    case SOLID_BOX:
        for (int i = 0; i < 3; i++) edges[i] = solid->faces[i];
        return 3;
    default: return 0;
    }
}

static int slabs_across_edges(const solid *a, const solid *b, slab *slabs)
{
    dvec of_a[3];
    dvec of_b[3];
    int a_count = solid_edges(a, of_a);
    int b_count = solid_edges(b, of_b);
    int count = 0;
    for (int i = 0; i < a_count; i++) {
        for (int k = 0; k < b_count; k++) {
            dvec across = dvec_cross(of_a[i], of_b[k]);
            double parallel = dvec_magnitude(of_a[i]) * dvec_magnitude(of_b[k]) * RELATIVE_HAIR;
            if (dvec_magnitude(across) <= parallel) continue;
            slabs[count++] = solid_slab(a, b, dvec_unit(across));
        }
    }
    return count;
}

int solid_slabs(const solid *a, const solid *b, slab slabs[SOLID_MAX_SLABS])
{
    if (a->core == SOLID_PLANE || b->core == SOLID_PLANE) {
        slabs[0] = solid_slab(a, b, (a->core == SOLID_PLANE ? a : b)->faces[0]);
        return 1;
    }
    int count = 0;
    for (int i = 0; i < b->face_count; i++) slabs[count++] = solid_slab(a, b, b->faces[i]);
    if (a->upright && b->upright) return count;
    for (int i = 0; i < a->face_count; i++) slabs[count++] = solid_slab(a, b, a->faces[i]);
    return count + slabs_across_edges(a, b, slabs + count);
}

static bool points_the_positive_way(dvec unit)
{
    if (fabs(unit.x) > RELATIVE_HAIR) return unit.x > 0;
    return fabs(unit.y) > RELATIVE_HAIR ? unit.y > 0 : unit.z > 0;
}

solid_push slab_way_out(slab slab, double tie)
{
    double longer_forward = slab.high + slab.low;
    bool forward =
        fabs(longer_forward) <= tie ? points_the_positive_way(slab.axis) : longer_forward < 0;
    return forward ? (solid_push){slab.axis, slab.high}
                   : (solid_push){dvec_scale(slab.axis, -1), -slab.low};
}

/* For cores that lie along one line: as near to +x as is square to it, or else to +y. */
static dvec way_off_line(const solid *a, const solid *b)
{
    dvec edges[3];
    if (!solid_edges(a, edges) && !solid_edges(b, edges)) return (dvec){1, 0, 0};
    dvec line = dvec_unit(edges[0]);
    dvec wanted = fabs(line.x) < 1 - RELATIVE_EPS ? (dvec){1, 0, 0} : (dvec){0, 1, 0};
    return dvec_unit(dvec_cross(line, dvec_cross(wanted, line)));
}

solid_push solid_separation(const solid *a, const solid *b)
{
    double magnitude = greater(a->magnitude, b->magnitude);
    double radii = a->radius + b->radius;
    solid_gap gap = solid_core_gap(a, (dvec){0, 0, 0}, b, INFINITY);
    if (gap.distance > magnitude * RELATIVE_HAIR) {
        return (solid_push){dvec_unit(gap.apart), radii - gap.distance};
    }

    slab slabs[SOLID_MAX_SLABS];
    int count = solid_slabs(a, b, slabs);
    if (!count) return (solid_push){way_off_line(a, b), radii};
    double tie = magnitude * RELATIVE_TIE;
    solid_push shortest = slab_way_out(slabs[0], tie);
    for (int i = 1; i < count; i++) {
        solid_push push = slab_way_out(slabs[i], tie);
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

dvec solid_contact(const solid *a, dvec shift, const solid *b, dvec normal)
{
    if (a->upright && b->upright) return middle_of_overlap(&a->box, shift, &b->box);

    /* Only cores that are apart have nearest points. */
    if (a->radius + b->radius == 0) {
        double depth = solid_slab(a, b, normal).high - dvec_dot(shift, normal);
        double clear = greater(a->magnitude, b->magnitude) * RELATIVE_EPS / 16;
        shift = dvec_along(shift, normal, greater(depth, 0) + clear);
    }
    return dvec_along(solid_core_gap(a, shift, b, INFINITY).on_b, normal, b->radius);
}
