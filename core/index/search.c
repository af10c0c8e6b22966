#include "index/search.h"

void cast_aim(cast *cast, dvec origin, dvec dir, dvec half, double max_t)
{
    if (dvec_is_zero(dir)) {
        dir.x = 1;
        max_t = 0;
    }
    const double origins[] = {origin.x, origin.y, origin.z};
    const double dirs[] = {dir.x, dir.y, dir.z};
    const double halves[] = {half.x, half.y, half.z};
    cast->speed = dvec_magnitude(dir);
    cast->major = fabs(dir.x) == cast->speed ? 0 : fabs(dir.y) == cast->speed ? 1 : 2;
    cast->length = 4 * BOUNDLESS;
    cast_shorten(cast, max_t);

    /* The padding covers rounding near the origin, and the slack on far_rate covers it further out.
     * Neither it nor a rate is ever zero or infinite, so a ray along a face gives no NaN. */
    double padding = 4 * RELATIVE_EPS * (dvec_magnitude(origin) + dvec_magnitude(half)) + 1e-18;
    double slowing = 1 / cast->speed;
    for (int axis = 0; axis < 3; axis++) {
        double way = dirs[axis] * slowing;
        double lead = copysign(halves[axis] + padding, way);
        float rate = 1 / (float)copysign(greater(fabs(way), 1e-30), way);
        cast->origin[axis] = origins[axis];
        cast->way[axis] = way;
        cast->half[axis] = fabs(lead);
        cast->near_row[axis] = 2 * axis + (signbit(way) != 0);
        cast->near[axis] = (float)(origins[axis] + lead);
        cast->far[axis] = (float)(origins[axis] - lead);
        cast->near_rate[axis] = rate;
        cast->far_rate[axis] = rate * (1 + 0x1p-18f);
    }
}

void cast_aim_box(cast *cast, carom_aabb3 box, dvec offset, dvec delta)
{
    dvec low = dvec_of(box.min);
    dvec half = dvec_scale(dvec_sub(dvec_of(box.max), low), 0.5);
    dvec centre = dvec_add(dvec_add(low, half), offset);

    /* A plane's box would overflow the slab test, and this much of it meets everything too. */
    half = (dvec){lesser(half.x, BOUNDLESS), lesser(half.y, BOUNDLESS), lesser(half.z, BOUNDLESS)};
    cast_aim(cast, centre, delta, half, 1);
}
