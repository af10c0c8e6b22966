/* Closed forms for boxes in the plane, upright and rotated. */
#ifndef CAROM_GEOM_BOX2_H
#define CAROM_GEOM_BOX2_H

#include "geom/contact2.h"
#include "geom/edge2.h"

/* ---- Rays ---- */

typedef struct box2_entry {
    double t;    /* INFINITY on a miss; 0 from inside */
    bool on_y;   /* it enters by a y face; a corner takes x */
    bool inside; /* the origin is in or on the box */
} box2_entry;

/* Narrows `enter` and `leave` to the times spent between two walls. */
static inline void clip_to_slab(double low, double high, double speed, double *enter, double *leave)
{
    if (speed == 0) {
        *enter = low <= 0 && high >= 0 ? -INFINITY : INFINITY;
        return;
    }
    double first = low / speed;
    double second = high / speed;
    *enter = lesser(first, second);
    *leave = lesser(*leave, greater(first, second));
}

static inline box2_entry ray_enters_box2(dvec2 origin, dvec2 dir, dbox2 box)
{
    double enter_x;
    double enter_y;
    double leave = INFINITY;
    clip_to_slab(box.min.x - origin.x, box.max.x - origin.x, dir.x, &enter_x, &leave);
    clip_to_slab(box.min.y - origin.y, box.max.y - origin.y, dir.y, &enter_y, &leave);
    double enter = greater(greater(enter_x, enter_y), 0);
    if (!(enter <= leave)) return (box2_entry){.t = INFINITY};
    return (box2_entry){enter, enter_y > enter_x, enter == 0};
}

/* The normal of the face of an upright box that a ray entered by; zero from inside. */
static inline dvec2 box2_entry_normal(box2_entry entry, dvec2 dir)
{
    if (entry.inside) return (dvec2){0, 0};
    return entry.on_y ? (dvec2){0, dir.y > 0 ? -1 : 1} : (dvec2){dir.x > 0 ? -1 : 1, 0};
}

/* ---- Upright boxes and balls ---- */

/* For shapes that are each an upright box grown by a radius, as a ball is a point grown by one.
 * `shifts` is their dbox2_difference, and `radius` the sum. A tie takes x, then the positive way.
 */
static inline gap2 box2_gap(dbox2 shifts, double radius)
{
    dvec2 gap = {greater(shifts.min.x, -shifts.max.x), greater(shifts.min.y, -shifts.max.y)};
    dvec2 way = {shifts.min.x > -shifts.max.x ? -1 : 1, shifts.min.y > -shifts.max.y ? -1 : 1};
    if (gap.x > 0 && gap.y > 0) {
        double distance = dvec2_length(gap);
        return (gap2){{way.x * gap.x / distance, way.y * gap.y / distance}, distance - radius};
    }
    if (gap.x >= gap.y) return (gap2){{way.x, 0}, gap.x - radius};
    return (gap2){{0, way.y}, gap.y - radius};
}

/* One upright box moving by `delta` at another; `shifts` is their dbox2_difference. Touching is no
 * hit. */
bool box2_sweep(dbox2 shifts, dvec2 delta, leeway leeway, impact2 *impact);

/* The same for shapes that are grown by a radius, as in box2_gap. Their sum must be above 0. */
bool round_box2_sweep(dbox2 shifts, double radius, dvec2 delta, leeway leeway, impact2 *impact);

/* ---- Turned boxes ---- */

/* The points centre + x * u + y * v with |u| <= half.x and |v| <= half.y. The axes have any length
 * but zero, and under a shear are not square to each other. */
typedef struct oriented_box {
    dvec2 centre, x, y, half;
} oriented_box;

/* Half its width across `way`, times the length of `way`. */
static inline double oriented_box_reach(const oriented_box *box, dvec2 way)
{
    return box->half.x * fabs(dvec2_cross(box->x, way)) +
           box->half.y * fabs(dvec2_cross(box->y, way));
}

static inline bool oriented_boxes_part_along(const oriented_box *a, const oriented_box *b,
                                             dvec2 side)
{
    return fabs(dvec2_cross(dvec2_sub(a->centre, b->centre), side)) >
           oriented_box_reach(a, side) + oriented_box_reach(b, side);
}

static inline bool oriented_boxes_touch(const oriented_box *a, const oriented_box *b)
{
    /* All four, since which side parts them cannot be predicted. */
    int parting = oriented_boxes_part_along(a, b, a->x) + oriented_boxes_part_along(a, b, a->y) +
                  oriented_boxes_part_along(a, b, b->x) + oriented_boxes_part_along(a, b, b->y);
    return parting == 0;
}

static inline bool oriented_box_is_square(const oriented_box *box)
{
    return fabs(dvec2_dot(box->x, box->y)) <= fabs(dvec2_cross(box->x, box->y)) * 0x1p-30;
}

/* For a box that is square. The lengths of its axes are multiplied through, to save their roots. */
static inline bool oriented_box_touches_ball(const oriented_box *box, dvec2 centre, double radius)
{
    dvec2 apart = dvec2_sub(centre, box->centre);
    double x_squared = dvec2_dot(box->x, box->x);
    double y_squared = dvec2_dot(box->y, box->y);
    double past_x = greater(fabs(dvec2_dot(apart, box->x)) - box->half.x * x_squared, 0);
    double past_y = greater(fabs(dvec2_dot(apart, box->y)) - box->half.y * y_squared, 0);
    return past_x * past_x * y_squared + past_y * past_y * x_squared <=
           radius * radius * x_squared * y_squared;
}

/* It works in the box's own axes, times their determinant, which leaves t as it is. */
static inline box2_entry ray_enters_oriented_box(dvec2 origin, dvec2 dir, const oriented_box *box)
{
    dvec2 from = dvec2_sub(origin, box->centre);
    dvec2 half = dvec2_scale(box->half, fabs(dvec2_cross(box->x, box->y)));
    return ray_enters_box2((dvec2){dvec2_cross(from, box->y), dvec2_cross(from, box->x)},
                           (dvec2){dvec2_cross(dir, box->y), dvec2_cross(dir, box->x)},
                           (dbox2){dvec2_negate(half), half});
}

/* The normal of the face that a ray entered by; zero from inside. */
static inline dvec2 oriented_box_entry_normal(const oriented_box *box, box2_entry entry, dvec2 dir)
{
    if (entry.inside) return (dvec2){0, 0};
    return edge2_normal_facing((dvec2){0, 0}, entry.on_y ? box->x : box->y, dir);
}

#endif
