#include "query/occluder.h"

/* In eps. A sweep hits what it would go 1 deep into; the rest is for rounding. */
enum { SHRINK = 4 };

bool occluder_of_box(occluder *made, uint32_t slot, const placed_shape *box, dvec eye)
{
    if (box->type != CAROM_SHAPE_BOX) return false;
    affine place = box->place;
    dvec half = dvec_of(box->points[0]);
    if (box->upright) {
        half = dvec_scale(dvec_sub(dvec_of(box->box.max), dvec_of(box->box.min)), 0.5);
        place = affine_shift(dvec_add(dvec_of(box->box.min), half));
    }
    const dvec edges[] = {place.x, place.y, place.z};
    const double halves[] = {half.x, half.y, half.z};
    double shrink =
        SHRINK * RELATIVE_EPS * greater(placed_shape_magnitude(box), dvec_magnitude(eye));
    made->slot = slot;
    const int dims = made->dims = box->dims == 2 ? 2 : 3;
    for (int i = 0; i < dims; i++) {
        /* Under a shear, a face's normal is not along the third edge. */
        dvec axis = dvec_unit(dvec_cross(edges[(i + 1) % 3], edges[(i + 2) % 3]));
        double middle = dvec_dot(axis, dvec_sub(place.origin, eye));
        double reach = fabs(dvec_dot(axis, edges[i])) * halves[i] - shrink;
        if (!(reach > 0)) return false;
        made->axes[i] = axis;
        made->low[i] = middle - reach;
        made->high[i] = middle + reach;
    }
    return true;
}
