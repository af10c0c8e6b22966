/* A box that hides what is behind it, as one eye sees it. It is kept a few eps smaller than the
 * solid that it stands for, so a way that meets it at all is surely blocked. */
#ifndef CAROM_QUERY_OCCLUDER_H
#define CAROM_QUERY_OCCLUDER_H

#include "geom/box2.h"
#include "shape/placed_shape.h"

/* Holds the points, measured from the eye, whose dot product with each axis is from `low` to
 * `high`. */
typedef struct occluder {
    uint32_t slot; /* of the body that it is all or part of */
    int dims;
    dvec axes[3];
    double low[3], high[3];
} occluder;

/* False if the shape is no box, or is too thin to shrink. */
bool occluder_of_box(occluder *made, uint32_t slot, const placed_shape *box, dvec eye);

static inline bool occluder_blocks(const occluder *box, dvec way)
{
    double enter = 0, leave = 1;
    for (int i = 0; i < box->dims; i++) {
        double first;
        clip_to_slab(box->low[i], box->high[i], dvec_dot(box->axes[i], way), &first, &leave);
        enter = greater(enter, first);
    }
    return enter <= leave;
}

#endif
