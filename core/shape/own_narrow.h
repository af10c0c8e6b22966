/* For scenery whose parts are solid and flush, and which therefore brings its own narrow phase. Its
 * functions are those of narrow.h, with `whole` always in the same place. */
#ifndef CAROM_SHAPE_OWN_NARROW_H
#define CAROM_SHAPE_OWN_NARROW_H

#include "shape/narrow.h"

typedef struct own_narrow_phase {
    bool (*touches)(const placed_shape *whole, const placed_shape *other, double margin,
                    work *work);
    narrow_closest (*closest)(const placed_shape *whole, dvec point, work *work);
    bool (*sweep)(const placed_shape *mover, const placed_shape *whole, const narrow_sweep *sweep,
                  work *work, narrow_impact *impact);
    narrow_push (*push)(const placed_shape *probe, const placed_shape *whole, work *work);
    void (*each_part)(const placed_shape *whole, const carom_aabb3 *region, work *work,
                      narrow_part_visitor visit, void *user);

    /* A piece of it that holds the part that a ray hit, and is as broad as is quickly found. */
    void (*solid_around)(const placed_shape *whole, const narrow_ray_hit *hit, work *work,
                         placed_shape *solid);
} own_narrow_phase;

static inline bool either_has_own_narrow(const placed_shape *a, const placed_shape *b)
{
    return UNLIKELY(a->descriptor->narrow || b->descriptor->narrow);
}

/* For two shapes, either of which has one. */
bool own_narrow_touches(const placed_shape *a, const placed_shape *b, double margin, work *work);
bool own_narrow_sweep(const placed_shape *mover, const placed_shape *obstacle,
                      const narrow_sweep *sweep, work *work, narrow_impact *impact);
narrow_push own_narrow_push(const placed_shape *a, const placed_shape *b, work *work);

#endif
