/* Boxes as the indexes see them: with axes that a loop can count through. In 2D, z is 0. */
#ifndef CAROM_INDEX_BOUNDS_H
#define CAROM_INDEX_BOUNDS_H

#include <math.h>

#ifdef __SSE2__
#include <emmintrin.h>
#endif

#include <carom/base.h>

#include "base/compiler.h"

/* A box wider than this, such as a plane's, has no say in how an index is laid out. */
#define BOUNDLESS 1e30f

typedef struct bounds {
    float min[3], max[3];
} bounds;

static inline bounds bounds_of(carom_aabb3 box)
{
    return (bounds){{box.min.x, box.min.y, box.min.z}, {box.max.x, box.max.y, box.max.z}};
}

static inline carom_aabb3 bounds_to_aabb(bounds box)
{
    return (carom_aabb3){{box.min[0], box.min[1], box.min[2]},
                         {box.max[0], box.max[1], box.max[2]}};
}

SPECIALISED float float_max(float a, float b)
{
    return a > b ? a : b;
}

SPECIALISED float float_min(float a, float b)
{
    return a < b ? a : b;
}

/* A box's corner, in one vector register. */
typedef float corner __attribute__((vector_size(16)));

SPECIALISED corner corner_of(const float *values, size_t stride, int dims)
{
    return (corner){values[0], values[stride], dims == 3 ? values[2 * stride] : 0, 0};
}

/* Where `a` is NaN, these give `b`. */
SPECIALISED corner corner_min(corner a, corner b)
{
#ifdef __SSE2__
    return _mm_min_ps(a, b);
#else
    typedef int32_t bits __attribute__((vector_size(16)));
    return (corner)(((bits)a & (a < b)) | ((bits)b & ~(a < b)));
#endif
}

SPECIALISED corner corner_max(corner a, corner b)
{
#ifdef __SSE2__
    return _mm_max_ps(a, b);
#else
    return -corner_min(-a, -b);
#endif
}

static inline bounds bounds_between(corner min, corner max)
{
    return (bounds){{min[0], min[1], min[2]}, {max[0], max[1], max[2]}};
}

/* Holds nothing, and meets no finite box. */
static inline bounds bounds_empty(void)
{
    return (bounds){{INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}};
}

SPECIALISED void bounds_grow(bounds *box, const bounds *other, int dims)
{
    for (int axis = 0; axis < dims; axis++) {
        box->min[axis] = other->min[axis] < box->min[axis] ? other->min[axis] : box->min[axis];
        box->max[axis] = other->max[axis] > box->max[axis] ? other->max[axis] : box->max[axis];
    }
}

SPECIALISED bool bounds_meet(const bounds *a, const bounds *b, int dims)
{
    bool meet = true;
    for (int axis = 0; axis < dims; axis++) {
        meet &= (a->min[axis] <= b->max[axis]) & (b->min[axis] <= a->max[axis]);
    }
    return meet;
}

/* On how many axes `inner` lies within `outer`. */
SPECIALISED int bounds_axes_within(const bounds *inner, const bounds *outer, int dims)
{
    int count = 0;
    for (int axis = 0; axis < dims; axis++) {
        count += (outer->min[axis] <= inner->min[axis]) & (inner->max[axis] <= outer->max[axis]);
    }
    return count;
}

/* The length of the longest side. */
SPECIALISED float bounds_size(const bounds *box, int dims)
{
    float size = box->max[0] - box->min[0];
    for (int axis = 1; axis < dims; axis++) {
        float side = box->max[axis] - box->min[axis];
        size = side > size ? side : size;
    }
    return size;
}

static inline float bounds_centre(const bounds *box, int axis)
{
    return box->min[axis] * 0.5f + box->max[axis] * 0.5f;
}

#endif
