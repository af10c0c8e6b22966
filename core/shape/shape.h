/* A shape that owns its arrays, with whatever speeds up searching them. It never changes once made,
 * so a body and its past versions share one. */
#ifndef CAROM_SHAPE_SHAPE_H
#define CAROM_SHAPE_SHAPE_H

#include "shape/descriptor.h"

typedef struct shape {
    carom_shape given; /* as the caller gave it, with the fields of other types zeroed */
    uint32_t references;
    double reach; /* no point of it is further than this from its local origin */
    void *built;  /* by its descriptor's `build`, if it has one */
} shape;

/* Whether a world of `dims` dimensions takes this shape. The error names "shape.<key>". */
carom_status shape_check(carom_context *context, const carom_shape *given, int dims);

/* From a shape that passed shape_check, with one reference. NULL when out of memory. */
shape *shape_create(heap *heap, const carom_shape *given, int dims);

/* Drops one reference. Takes NULL. */
void shape_release(heap *heap, shape *shape);

#endif
