/* A bounding volume hierarchy over triangles that never move. A node holds eight boxes side by
 * side and a leaf eight triangles, so one pass of vector instructions tests them all.
 *
 * Searches work in float, on leaves that keep only a byte for each coordinate, and allow for both:
 * they may yield a triangle that is a little out of range, and never pass over one that is in
 * range. Every instruction set yields the same triangles in the same order. */
#ifndef CAROM_INDEX_BVH_H
#define CAROM_INDEX_BVH_H

#include "base/heap.h"
#include "base/work.h"
#include "geom/dvec.h"

enum {
    BVH_WIDTH = 8,
    BVH_MAX_TRIANGLES = 1 << 24,
    BVH_MAX_DEPTH = 28,
    BVH_MAX_PENDING = (BVH_WIDTH - 1) * (BVH_MAX_DEPTH + 1) + 1,
};

/* A child is a number with a kind above it: 0 for a node, and for a leaf its count of triangles. */
enum { BVH_KIND_SHIFT = 28, BVH_NUMBER_MASK = (1 << BVH_KIND_SHIFT) - 1 };

typedef struct bvh_node {
    /* Min and max x, then y, then z. A lane with no child has its min above its max. */
    _Alignas(64) float sides[6][BVH_WIDTH];
    uint32_t children[BVH_WIDTH];
    uint32_t count;
} bvh_node;

/* Along each axis, a corner is within half a step of origin + step * its byte. */
typedef struct bvh_leaf {
    _Alignas(64) float origin[3];
    float step[3];
    uint8_t corners[3][3][BVH_WIDTH]; /* by axis, corner and lane */
    uint32_t triangles[BVH_WIDTH];
} bvh_leaf;

/* Half a step, and enough more for the rounding of sums of up to 255 steps. */
#define BVH_STEP_ERROR 0.51f

typedef struct bvh {
    buffer nodes; /* the root is first */
    buffer leaves;
    uint32_t node_count, leaf_count;
    const carom_vec3 *vertices;
    const uint32_t *indices; /* three for each triangle */
    carom_aabb3 bounds;
    double magnitude; /* the largest coordinate of `bounds` */
    bool has_avx2;    /* the processor does */
} bvh;

/* Over `count` triangles, at most BVH_MAX_TRIANGLES. The arrays must outlast the tree. False when
 * out of memory. */
bool bvh_build(heap *heap, bvh *tree, const carom_vec3 *vertices, const uint32_t *indices,
               uint32_t count);
void bvh_free(heap *heap, bvh *tree);

static inline carom_vec3 bvh_corner(const bvh *tree, uint32_t triangle, int corner)
{
    return tree->vertices[tree->indices[3 * (size_t)triangle + (size_t)corner]];
}

/* A box, still or on a straight path, as the tests in float need it. */
typedef struct bvh_probe {
    /* Its corners. Along a path, on each axis, the one that leads and the one that trails;
     * otherwise its max and its min. */
    float front[3], back[3];
    float heading[3];        /* the direction, scaled to be 1 along its longest axis */
    float slowness[3];       /* 1 / heading */
    unsigned facing_side[3]; /* the offset in a node of the side that the path meets first */
    double start_t, pace;    /* the probe's own time is (t - start_t) * pace */
    double end;              /* by this time of its own, a path has left the tree */
} bvh_probe;

/* ---- Walks ---- */

/* A child's complement, below the bits of a float that is never negative: no triangle under it is
 * nearer, or met sooner, than that. So these sort as integers, and of equals the last comes first.
 */
typedef uint64_t bvh_pending;

/* A search in progress. It yields triangles roughly nearest first, so that the caller can narrow
 * it. */
typedef struct bvh_walk {
    const bvh *tree;
    bvh_probe probe;
    uint32_t pending_count;
    bvh_pending pending[BVH_MAX_PENDING];
} bvh_walk;

/* The triangles whose boxes the box `centre` +- `half` meets as it moves by `dir * t`, for t up to
 * `max_t`. `dir` may be zero, and `max_t` infinite. */
void bvh_walk_along(bvh_walk *walk, const bvh *tree, dvec centre, dvec half, dvec dir);
bool bvh_next_along(bvh_walk *walk, double max_t, work *work, uint32_t *triangle);

/* Those whose boxes are within `distance` of the box `centre` +- `half`. */
void bvh_walk_near(bvh_walk *walk, const bvh *tree, dvec centre, dvec half);
bool bvh_next_near(bvh_walk *walk, double distance, work *work, uint32_t *triangle);

/* The greatest dvec_dot(dir, corner) of any triangle; minus infinity if there are none. It charges
 * `work`, but always finishes. */
double bvh_reach(const bvh *tree, dvec dir, work *work);

#endif
