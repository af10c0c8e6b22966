/* A convex shape in space: a core, grown by a radius. One set of routines serves every pair. */
#ifndef CAROM_GEOM_CONVEX3_H
#define CAROM_GEOM_CONVEX3_H

#include "base/work.h"
#include "geom/affine.h"
#include "geom/triangle.h"

struct hull3;

typedef enum convex3_core {
    CONVEX3_POINT,
    CONVEX3_SEGMENT,
    CONVEX3_TRIANGLE,
    CONVEX3_BOX,
    CONVEX3_PLANE, /* at most one of a pair */
    CONVEX3_HULL,
    CONVEX3_CYLINDER,
} convex3_core;

typedef struct convex3 {
    convex3_core core;
    bool upright; /* a box whose corners are exactly those of `box` */
    double radius;
    double magnitude; /* about its largest coordinate: what tolerances are a share of */
    dvec points[3]; /* the corners; a point of a plane; else a point inside, and a hull's origin */
    int face_count;
    union {
        dvec faces[3]; /* unit normals, one for each two opposite faces */
        dvec axes[3];  /* of a hull, which lists no faces here: its own axes, as scaled */
    };
    double half[3]; /* of a box, along `faces`; of a cylinder, half its length and its radius */
    union {
        carom_aabb3 box;
        const struct hull3 *hull;
    };

    /* NULL at first. A test with a hull or a cylinder in it has no fixed cost, and charges its
     * steps here, to whichever of the pair has this set. */
    work *work;
} convex3;

/* Each sets only the fields that its core uses. A degenerate triangle becomes a segment. */
void convex3_of_ball(convex3 *convex, dvec centre, double radius);
void convex3_of_capsule(convex3 *convex, dvec a, dvec b, double radius);
void convex3_of_triangle(convex3 *convex, dvec a, dvec b, dvec c);
void convex3_of_upright_box(convex3 *convex, carom_aabb3 box);
void convex3_of_oriented_box(convex3 *convex, dvec centre, const dvec unit_axes[3], dvec half);
void convex3_of_plane(convex3 *convex, dvec point, dvec unit_normal);
void convex3_of_cylinder(convex3 *convex, dvec centre, dvec half_axis, double radius);

/* The place's axes are at right angles. `hull` must outlast the result. */
void convex3_of_hull(convex3 *convex, const struct hull3 *hull, const affine *place,
                     double magnitude);

/* How far a disc reaches from its centre along each of the world's axes. */
dvec convex3_disc_reach(dvec unit_axis, double radius);

/* Whether it has too many faces and edges to list. Then `convex3_edges` and, but against a plane,
 * `convex3_slabs` do not serve; all else does. */
static inline bool convex3_is_general(const convex3 *convex)
{
    return convex->core >= CONVEX3_HULL;
}

static inline bool convex3_has_faces(const convex3 *convex)
{
    return convex->face_count || convex->core == CONVEX3_HULL;
}

/* How many of `points` are in use. */
static inline int convex3_point_count(const convex3 *convex)
{
    return convex->core == CONVEX3_TRIANGLE ? 3 : convex->core == CONVEX3_SEGMENT ? 2 : 1;
}

void convex3_shift(convex3 *convex, dvec shift);

typedef struct span {
    double low, high;
} span;

span convex3_hull_span(const convex3 *hull, dvec axis);

/* The range of dvec_dot(axis, point) over the core. For a plane, `axis` must be its normal. */
static inline span convex3_span(const convex3 *convex, dvec axis)
{
    double first = dvec_dot(convex->points[0], axis);
    if (convex->core == CONVEX3_BOX) {
        double reach = 0;
        for (int i = 0; i < 3; i++)
            reach += fabs(dvec_dot(convex->faces[i], axis)) * convex->half[i];
        return (span){first - reach, first + reach};
    }
    if (convex->core == CONVEX3_POINT || convex->core == CONVEX3_PLANE) return (span){first, first};
    if (convex3_is_general(convex)) {
        if (convex->core == CONVEX3_HULL) return convex3_hull_span(convex, axis);
        double reach = fabs(dvec_dot(convex->faces[0], axis)) * convex->half[0] +
                       dvec_length(dvec_cross(convex->faces[0], axis)) * convex->half[1];
        return (span){first - reach, first + reach};
    }
    double second = dvec_dot(convex->points[1], axis);
    double third = convex->core == CONVEX3_TRIANGLE ? dvec_dot(convex->points[2], axis) : second;
    return (span){lesser(first, lesser(second, third)), greater(first, greater(second, third))};
}

/* Whether a unit vector is, either way round and but for rounding, the normal of a face. If so it
 * is made exactly that. A cylinder's side is a face, and a hull's faces count only outward. */
bool convex3_match_face(const convex3 *convex, dvec *normal);

/* Its flat faces' outward normals, to be tried in turn. A hull gives only its few broadest. */
int convex3_normal_count(const convex3 *convex);
dvec convex3_normal(const convex3 *convex, int number);

/* The directions of the core's edges. Returns their number. */
int convex3_edges(const convex3 *convex, dvec edges[3]);

/* Distances. */

typedef struct convex3_gap {
    dvec apart; /* from b's nearest point to a's */
    dvec on_b;
    double distance;
} convex3_gap;

/* Between the cores, with a's moved by `shift`. Once the distance is sure to be more than `enough`,
 * any answer that says so may come back. */
convex3_gap convex3_core_gap(const convex3 *a, dvec shift, const convex3 *b, double enough);

/* `point` itself, if that is inside. */
dvec convex3_closest(const convex3 *convex, dvec point);

/* A gap this small may be only rounding, or the last of a search round a curve. */
static inline double convex3_touch_slack(const convex3 *a, const convex3 *b)
{
    bool curved = a->core == CONVEX3_CYLINDER || b->core == CONVEX3_CYLINDER;
    return greater(a->magnitude, b->magnitude) * (curved ? 16 * RELATIVE_HAIR : RELATIVE_HAIR);
}

/* Whether they are no more than `margin` apart. */
bool convex3_touches(const convex3 *a, const convex3 *b, double margin);

/* Separating axes. */

/* Seen along `axis`, a overlaps b while it is shifted by between `low` and `high`. */
typedef struct slab {
    dvec axis; /* unit */
    double low, high;
} slab;

enum { CONVEX3_MAX_SLABS = 15 };

static inline slab convex3_slab(const convex3 *a, const convex3 *b, dvec axis)
{
    span of_a = convex3_span(a, axis);
    span of_b = convex3_span(b, axis);
    double radii = a->radius + b->radius;
    return (slab){axis, of_b.low - of_a.high - radii, of_b.high - of_a.low + radii};
}

/* Along b's faces, a's faces, and then across each two edges. Returns their number, which is 0 for
 * points and parallel segments. */
int convex3_slabs(const convex3 *a, const convex3 *b, slab slabs[CONVEX3_MAX_SLABS]);

typedef struct convex3_push {
    dvec normal;
    double depth;
} convex3_push;

/* The shorter way out. On a tie, the one whose first coordinate that is not zero is positive. */
convex3_push slab_way_out(slab slab, double tie);

/* The shortest move of a that leaves the two just touching; the depth is negative if they are
 * apart. On a tie the earlier slab wins. */
convex3_push convex3_separation(const convex3 *a, const convex3 *b);

/* A point of b that a touches once shifted, where `normal` is b's there. */
dvec convex3_contact(const convex3 *a, dvec shift, const convex3 *b, dvec normal);

/* Rays and sweeps. */

typedef struct convex3_hit {
    double t;
    dvec normal;    /* zero from inside */
    bool at_corner; /* of a sweep: b was met at the rim of its faces */
} convex3_hit;

/* Points and segments are balls and capsules here, whatever their radius. */
bool convex3_raycast(const convex3 *convex, dvec origin, dvec dir, double max_t, convex3_hit *hit);

/* When a, moving by `delta`, first meets b on a way that goes in by more than `eps` or crosses it.
 * A hit after `max_t` need not be found. */
bool convex3_sweep(const convex3 *a, const convex3 *b, dvec delta, double max_t, double eps,
                   convex3_hit *hit);

#endif
