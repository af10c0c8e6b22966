#include "shape/local_frame.h"

carom_aabb3 world_box_around(const affine *place, carom_aabb3 local)
{
    const dvec ends[3][2] = {
        {dvec_scale(place->x, local.min.x), dvec_scale(place->x, local.max.x)},
        {dvec_scale(place->y, local.min.y), dvec_scale(place->y, local.max.y)},
        {dvec_scale(place->z, local.min.z), dvec_scale(place->z, local.max.z)}};
    dvec low = {0, 0, 0};
    dvec high = low;
    for (int axis = 0; axis < 3; axis++) {
        low = dvec_add(low, dvec_lesser(ends[axis][0], ends[axis][1]));
        high = dvec_add(high, dvec_greater(ends[axis][0], ends[axis][1]));
    }
    return (carom_aabb3){dvec_round(dvec_add(place->origin, low)),
                         dvec_round(dvec_add(place->origin, high))};
}

carom_aabb3 world_box_by_reach(const affine *place, local_reach reach, const void *shape,
                               work *work)
{
    const dvec rows[3] = {{place->x.x, place->y.x, place->z.x},
                          {place->x.y, place->y.y, place->z.y},
                          {place->x.z, place->y.z, place->z.z}};
    carom_vec3 ends[2];
    for (int end = 0; end < 2; end++) {
        double sign = end ? 1 : -1;
        double along[3];
        for (int i = 0; i < 3; i++) {
            double found = reach(shape, dvec_scale(rows[i], sign), work);
            along[i] = isinf(found) ? 0 : found * sign;
        }
        ends[end] = dvec_round(dvec_add(place->origin, (dvec){along[0], along[1], along[2]}));
    }
    return (carom_aabb3){ends[0], ends[1]};
}
