/* Rotations and placements. */
#ifndef CAROM_GEOM_AFFINE_H
#define CAROM_GEOM_AFFINE_H

#include "geom/dvec.h"

/* Takes (u, v, w) to origin + x * u + y * v + z * w. In 2D, z is (0, 0, 1). The scale may be
 * uneven and mirrored. Under a parent a 2D place may be sheared; a 3D one never is. */
typedef struct affine {
    dvec x, y, z;
    dvec origin;
} affine;

static inline affine affine_shift(dvec origin)
{
    return (affine){{1, 0, 0}, {0, 1, 0}, {0, 0, 1}, origin};
}

static inline dvec affine_direction(const affine *place, dvec v)
{
    return dvec_along(dvec_along(dvec_scale(place->x, v.x), place->y, v.y), place->z, v.z);
}

static inline dvec affine_point(const affine *place, dvec point)
{
    return dvec_add(place->origin, affine_direction(place, point));
}

/* `inner` and then `outer`. */
static inline affine affine_compose(const affine *outer, const affine *inner)
{
    return (affine){affine_direction(outer, inner->x), affine_direction(outer, inner->y),
                    affine_direction(outer, inner->z), affine_point(outer, inner->origin)};
}

/* Whether each of its axes lies along the world's axis of that name. */
static inline bool affine_is_upright(const affine *place)
{
    return place->x.y == 0 && place->y.x == 0 && place->x.z == 0 && place->y.z == 0 &&
           place->z.x == 0 && place->z.y == 0;
}

/* Such a place reverses a triangle's winding, so its front is against (b - a) x (c - a). */
static inline bool affine_is_mirrored(const affine *place)
{
    return dvec_dot(dvec_cross(place->x, place->y), place->z) < 0;
}

/* The lengths of a 3D place's axes. Those that only rounding sets apart come back equal. */
static inline dvec affine_scales(const affine *place)
{
    double x = dvec_dot(place->x, place->x);
    double y = dvec_dot(place->y, place->y);
    double z = dvec_dot(place->z, place->z);
    double first = sqrt(x);
    if (fabs(y - x) + fabs(z - x) <= x * 0x1p-40) return (dvec){first, first, first};
    return (dvec){first, sqrt(y), sqrt(z)};
}

/* (cos, sin, 0). libm's last bits differ between systems; these are the same everywhere. */
dvec direction_of_angle(double angle);

/* Scale, rotate until +x points along the unit vector `heading`, then shift. */
static inline affine affine_2d(dvec pos, dvec heading, double scale_x, double scale_y)
{
    return (affine){{heading.x * scale_x, heading.y * scale_x, 0},
                    {-heading.y * scale_y, heading.x * scale_y, 0},
                    {0, 0, 1},
                    pos};
}

/* `rotation` may have any length but zero. */
affine affine_3d(dvec pos, carom_quat rotation, double scale);

/* The same, with a scale for each axis. */
static inline affine affine_3d_stretched(dvec pos, carom_quat rotation, dvec scale)
{
    affine place = affine_3d(pos, rotation, 1);
    return (affine){dvec_scale(place.x, scale.x), dvec_scale(place.y, scale.y),
                    dvec_scale(place.z, scale.z), pos};
}

/* Leaves alone a quaternion that it has returned before. */
carom_quat quat_normalise(carom_quat rotation);

/* `share` of the way from one rotation to another, at an even pace and the short way round. */
float angle_blend(float from, float to, double share);
carom_quat quat_blend(carom_quat from, carom_quat to, double share);

#endif
