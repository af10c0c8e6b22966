/* Rays through a BVH: one at a time, or in a bundle. One ray spends most of its time waiting, for
 * memory and for branches that cannot be predicted. The rays of a bundle take turns, a step each,
 * so that neither wait holds up the rest. They need have nothing in common. */
#ifndef CAROM_INDEX_BVH_RAY_H
#define CAROM_INDEX_BVH_RAY_H

#include "index/bvh.h"

enum { BVH_BUNDLE_SIZE = 64 };

typedef struct bvh_ray {
    dvec origin, dir; /* `dir` may be zero */
    double width;     /* how far aside a triangle may be, along each axis */
    double max_t;     /* may be infinite */
} bvh_ray;

/* The first member of a struct that holds the rest of one cast's state. */
typedef struct bvh_cast {
    /* Takes a triangle that a ray may hit, roughly nearest first. Returns the latest t still of
     * interest to that ray, or a negative to stop it; a few more may come even so. */
    double (*visit)(struct bvh_cast *cast, uint32_t ray, uint32_t triangle);
    work *work;
    const bvh_ray *rays;
    uint32_t count;
    bool takes_any; /* `visit` stops a ray or leaves it as it is, and needs no order */
} bvh_cast;

/* What makes a ray run along an axis, through (0, 0). */
typedef struct bvh_shear {
    unsigned axes[3]; /* the last is the ray's longest */
    float origin[3];  /* along those */
    float slope[2];   /* of the first two over the last */
    float forward;    /* 1 or -1, as the ray runs along the last */
    float slack;      /* the ray's width, and all that rounding can add to it */
} bvh_shear;

/* One ray of a bundle. Its stack has the next child on top. */
typedef struct bvh_traveller {
    bvh_probe probe;
    bvh_shear shear;
    float limit;
    uint32_t height;
    uint32_t children[BVH_MAX_PENDING + BVH_WIDTH];
    int32_t keys[BVH_MAX_PENDING + BVH_WIDTH];
} bvh_traveller;

/* Room for a bundle to work in, which is too large for a thread's stack. */
typedef struct bvh_bundle {
    bvh_traveller travellers[BVH_BUNDLE_SIZE];
} bvh_bundle;

typedef struct bvh_ray_kernels {
    void (*cast_one)(const bvh *tree, bvh_cast *cast);
    void (*cast_bundle)(const bvh *tree, bvh_cast *cast, bvh_bundle *room);

    /* Writes the triangles whose boxes may meet the box `centre` +- `half`, and returns how many.
     * It stops at `most`. Several times quicker than a walk, which keeps them in order. */
    uint32_t (*list_in_box)(const bvh *tree, dvec centre, dvec half, work *work,
                            uint32_t *triangles, uint32_t most);
} bvh_ray_kernels;

extern const bvh_ray_kernels bvh_portable_kernels;
extern const bvh_ray_kernels bvh_avx2_kernels;

/* The best that this processor runs, or without `simd` the portable ones. */
static inline const bvh_ray_kernels *bvh_kernels_for(const bvh *tree, bool simd)
{
#ifdef __x86_64__
    if (simd && tree->has_avx2) return &bvh_avx2_kernels;
#endif
    (void)tree;
    (void)simd;
    return &bvh_portable_kernels;
}

#endif
