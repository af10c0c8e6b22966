/* Whether a ray or a moving box comes near the shapes of a sorted grid. */
#ifndef CAROM_INDEX_SORTED_CAST_LANES_H
#define CAROM_INDEX_SORTED_CAST_LANES_H

#include "index/sorted_lanes.h"

/* As SORTED_SLACK, and no less than the padding that a cast has in the other indexes. */
#define CAST_SLACK 0x1p-18f

/* One cast, in every lane. Its way is 1 long, and its half size has slack for all rounding. */
typedef struct wide_way {
    floats x, y, way_x, way_y, half_x, half_y;
} wide_way;

/* `value`, negated where `sign` is negative. */
SPECIALISED floats with_sign(floats value, floats sign)
{
    return (floats)((truths)value ^ ((truths)sign & INT32_MIN));
}

/* Narrows `enter` and `leave` to the time between two walls, which are `half` from `middle`. */
SPECIALISED void lanes_clip(floats middle, floats half, floats speed, floats *enter, floats *leave)
{
    floats rate = 1 / floats_max(floats_abs(speed), floats_of(1e-20f));
    floats ahead = with_sign(middle, speed);
    *enter = floats_max(*enter, (ahead - half) * rate);
    *leave = floats_min(*leave, (ahead + half) * rate);
}

/* Which shapes the cast may meet within `length`, and in `entry` no later than when. */
SPECIALISED truths lanes_neared(const wide_shape *shape, const wide_way *way, floats length,
                                floats *entry, sorted_form form)
{
    floats x = shape->x - way->x;
    floats y = shape->y - way->y;
    floats radius = shape->radius + (way->half_x + way->half_y);
    *entry = floats_of(0);
    if (form == SORTED_BALLS) {
        floats ahead = x * way->way_x + y * way->way_y;
        floats aside = floats_abs(x * way->way_y - y * way->way_x);
        *entry = floats_max(*entry, ahead - radius);
        return (floats_max(aside, -ahead) <= radius) & (*entry <= length);
    }
    if (form == SORTED_UPRIGHT) {
        lanes_clip(x, shape->half_x + shape->radius + way->half_x, way->way_x, entry, &length);
        lanes_clip(y, shape->half_y + shape->radius + way->half_y, way->way_y, entry, &length);
    } else {
        lanes_clip(shape->cosine * x + shape->sine * y, shape->half_x + radius,
                   shape->cosine * way->way_x + shape->sine * way->way_y, entry, &length);
        lanes_clip(shape->cosine * y - shape->sine * x, shape->half_y + radius,
                   shape->cosine * way->way_y - shape->sine * way->way_x, entry, &length);
    }
    return *entry <= length;
}

/* Which are circles that a ray surely starts in. */
SPECIALISED truths lanes_hold_origin(const wide_shape *shape, const wide_way *way)
{
    floats x = shape->x - way->x;
    floats y = shape->y - way->y;
    floats radius = shape->radius - (way->half_x + way->half_y);
    return x * x + y * y < radius * floats_abs(radius);
}

#endif
