/* What a 2D body draws: its outline under a round pen, and its interior. Hit tests and selections
 * both work in the body's local space, where an ellipse is a circle and a stroke has one width. */
#ifndef CAROM_QUERY_INK_H
#define CAROM_QUERY_INK_H

#include "geom/edge2.h"
#include "world/view.h"

/* As a share of the coordinates: more than going to local space loses, so an exact touch counts. */
#define ROUNDING_SHARE 0x1p-44

/* A body that a walk has come to. */
typedef struct pick_target {
    uint32_t slot;
    body body;
    affine place;
    placed_shape placed;
} pick_target;

/* Half the stroke's width, in local units. */
static inline double ink_pen(const pick_target *target)
{
    return 0.5 * target->body.extra->stroke_width;
}

/* How far a local radius goes along each world axis. */
static inline dvec2 ink_reach(const affine *place, double radius)
{
    return (dvec2){radius * dvec2_length((dvec2){place->x.x, place->y.x}),
                   radius * dvec2_length((dvec2){place->x.y, place->y.y})};
}

static inline double place_determinant(const affine *place)
{
    return dvec2_cross(dvec2_drop(place->x), dvec2_drop(place->y));
}

static inline dvec2 place_to_local(const affine *place, dvec2 point)
{
    dvec2 offset = dvec2_sub(point, dvec2_drop(place->origin));
    return (dvec2){dvec2_cross(offset, dvec2_drop(place->y)) / place_determinant(place),
                   dvec2_cross(dvec2_drop(place->x), offset) / place_determinant(place)};
}

typedef struct ink {
    const pick_target *target;
    work *work;
    carom_shape shape;
    dbox2 box; /* of the shape, in local space */
} ink;

/* False if nested scales have flattened the body to nothing. */
bool ink_open(ink *ink, const pick_target *target, work *work);

/* In the order that a box's vertices are numbered. */
static inline dvec2 box_corner(dbox2 box, size_t number)
{
    number %= 4;
    return (dvec2){number == 1 || number == 2 ? box.max.x : box.min.x,
                   number >= 2 ? box.max.y : box.min.y};
}

/* A piece of an outline, in local space: the rim of the capsule around the line from `a` to `b`,
 * which with no radius is that line. */
typedef struct ink_path {
    dvec2 a, b;
    double radius;
} ink_path;

/* From the line at its middle. */
static inline double ink_path_distance(const ink_path *path, dvec2 point)
{
    return dvec2_length(dvec2_sub(point, edge2_closest(path->a, path->b, point)));
}

/* Returns false to stop. */
typedef bool (*ink_path_visitor)(void *user, const ink_path *path);

/* Visits the paths that meet the local region, and may visit others. False if a visit stopped it.
 */
bool ink_each_path(const ink *ink, dbox2 region, ink_path_visitor visit, void *user);

/* Whether the body is filled and its interior holds the point, which is given in both spaces.
 * `slack` is in local units. */
bool ink_fills(const ink *ink, dvec2 world, dvec2 local, double slack);

#endif
