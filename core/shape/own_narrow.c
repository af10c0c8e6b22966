#include "shape/own_narrow.h"

bool own_narrow_touches(const placed_shape *a, const placed_shape *b, double margin, work *work)
{
    return a->descriptor->narrow ? a->descriptor->narrow->touches(a, b, margin, work)
                                 : b->descriptor->narrow->touches(b, a, margin, work);
}

bool own_narrow_sweep(const placed_shape *mover, const placed_shape *obstacle,
                      const narrow_sweep *sweep, work *work, narrow_impact *impact)
{
    if (obstacle->descriptor->narrow) {
        return obstacle->descriptor->narrow->sweep(mover, obstacle, sweep, work, impact);
    }
    /* As the mover sees it, the obstacle goes the opposite way. */
    const placed_shape *whole = mover;
    const placed_shape *other = obstacle;
    narrow_sweep back = *sweep;
    back.delta = dvec_scale(sweep->delta, -1);
    back.one_way = dvec_scale(sweep->one_way, -1);
    back.one_way_parts = ONE_WAY_PARTS_IGNORED;
    if (!whole->descriptor->narrow->sweep(other, whole, &back, work, impact)) return false;
    impact->part = CAROM_NONE;
    impact->normal = dvec_scale(impact->normal, -1);
    impact->other_normal = dvec_scale(impact->other_normal, -1);
    impact->point = dvec_along(impact->point, sweep->delta, impact->t);
    return true;
}

narrow_push own_narrow_push(const placed_shape *a, const placed_shape *b, work *work)
{
    if (b->descriptor->narrow) return b->descriptor->narrow->push(a, b, work);
    narrow_push back = a->descriptor->narrow->push(b, a, work);
    return (narrow_push){dvec_scale(back.normal, -1), back.depth, CAROM_NONE};
}
