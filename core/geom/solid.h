/* A convex shape in space: a core, grown by a radius. One set of routines serves every pair. */
#ifndef CAROM_GEOM_SOLID_H
#define CAROM_GEOM_SOLID_H

#include "geom/triangle.h"

typedef enum solid_core {
    SOLID_POINT,
    SOLID_SEGMENT,
    SOLID_TRIANGLE,
    SOLID_BOX,
    SOLID_PLANE, /* at most one of a pair */
} solid_core;

typedef struct solid {
    solid_core core;
    bool upright; /* a box whose corners are exactly those of `box` */
    double radius;
    double magnitude; /* about its largest coordinate: what tolerances are a share of */
    dvec points[3];   /* the corners; a box's centre; a point of a plane */
    int face_count;
    dvec faces[3];  /* unit normals, one for each two opposite faces */
    double half[3]; /* of a box, along `faces` */
    carom_aabb3 box;
} solid;

/* Each sets only the fields that its core uses. A degenerate triangle becomes a segment. */
void solid_of_ball(solid *solid, dvec centre, double radius);
void solid_of_capsule(solid *solid, dvec a, dvec b, double radius);
void solid_of_triangle(solid *solid, dvec a, dvec b, dvec c);
void solid_of_upright_box(solid *solid, carom_aabb3 box);
void solid_of_turned_box(solid *solid, dvec centre, const dvec unit_axes[3], dvec half);
void solid_of_plane(solid *solid, dvec point, dvec unit_normal);

/* How many of `points` are in use. */
static inline int solid_point_count(const solid *solid)
{
    return solid->core == SOLID_TRIANGLE ? 3 : solid->core == SOLID_SEGMENT ? 2 : 1;
}

void solid_shift(solid *solid, dvec shift);

typedef struct span {
    double low, high;
} span;

/* The range of dvec_dot(axis, point) over the core. For a plane, `axis` must be its normal. */
static inline span solid_span(const solid *solid, dvec axis)
{
    double first = dvec_dot(solid->points[0], axis);
    if (solid->core == SOLID_BOX) {
        double reach = 0;
        for (int i = 0; i < 3; i++) reach += fabs(dvec_dot(solid->faces[i], axis)) * solid->half[i];
        return (span){first - reach, first + reach};
    }
    if (solid->core == SOLID_POINT || solid->core == SOLID_PLANE) return (span){first, first};
    double second = dvec_dot(solid->points[1], axis);
    double third = solid->core == SOLID_TRIANGLE ? dvec_dot(solid->points[2], axis) : second;
    return (span){lesser(first, lesser(second, third)), greater(first, greater(second, third))};
}

/* Whether a unit vector is, either way round and but for rounding, the normal of a face. If so it
 * is made exactly that. */
bool solid_match_face(const solid *solid, dvec *normal);

/* The directions of the core's edges. Returns their number. */
int solid_edges(const solid *solid, dvec edges[3]);

/* Distances. */

typedef struct solid_gap {
    dvec apart; /* from b's nearest point to a's */
    dvec on_b;
    double distance;
} solid_gap;

/* Between the cores, with a's moved by `shift`. Once the distance is sure to be more than `enough`,
 * any answer that says so may come back. */
solid_gap solid_core_gap(const solid *a, dvec shift, const solid *b, double enough);

/* `point` itself, if that is inside. */
dvec solid_closest(const solid *solid, dvec point);

/* Whether they are no more than `margin` apart. */
bool solids_touch(const solid *a, const solid *b, double margin);

/* Separating axes. */

/* Seen along `axis`, a overlaps b while it is shifted by between `low` and `high`. */
typedef struct slab {
    dvec axis; /* unit */
    double low, high;
} slab;

enum { SOLID_MAX_SLABS = 15 };

static inline slab solid_slab(const solid *a, const solid *b, dvec axis)
{
    span of_a = solid_span(a, axis);
    span of_b = solid_span(b, axis);
    double radii = a->radius + b->radius;
    return (slab){axis, of_b.low - of_a.high - radii, of_b.high - of_a.low + radii};
}

/* Along b's faces, a's faces, and then across each two edges. Returns their number, which is 0 for
 * points and parallel segments. */
int solid_slabs(const solid *a, const solid *b, slab slabs[SOLID_MAX_SLABS]);

typedef struct solid_push {
    dvec normal;
    double depth;
} solid_push;

/* The shorter way out. On a tie, the one whose first coordinate that is not zero is positive. */
solid_push slab_way_out(slab slab, double tie);

/* The shortest move of a that leaves the two just touching; the depth is negative if they are
 * apart. On a tie the earlier slab wins. */
solid_push solid_separation(const solid *a, const solid *b);

/* A point of b that a touches once shifted, where `normal` is b's there. */
dvec solid_contact(const solid *a, dvec shift, const solid *b, dvec normal);

/* Rays and sweeps. */

typedef struct solid_hit {
    double t;
    dvec normal;    /* zero from inside */
    bool at_corner; /* of a sweep: b was met at the rim of its faces */
} solid_hit;

/* Points and segments are balls and capsules here, whatever their radius. */
bool solid_raycast(const solid *solid, dvec origin, dvec dir, double max_t, solid_hit *hit);

/* When a, moving by `delta`, first meets b on a way that goes in by more than `eps` or crosses it.
 * A hit after `max_t` need not be found. */
bool solid_sweep(const solid *a, const solid *b, dvec delta, double max_t, double eps,
                 solid_hit *hit);

#endif
