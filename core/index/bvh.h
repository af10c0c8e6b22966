/* A bounding volume hierarchy over boxes that never move. A node holds four boxes side by side, so
 * one pass of vector instructions tests them all; each is another node's or a single item's.
 *
 * Walks work in float and allow for its rounding: they may yield an item that is a hair out of
 * range, and never pass over one that is in range. */
#ifndef CAROM_INDEX_BVH_H
#define CAROM_INDEX_BVH_H

#include "base/heap.h"
#include "base/work.h"
#include "geom/dvec.h"
#include "index/float4.h"

enum {
    BVH_WIDTH = 4,
    BVH_MAX_ITEMS = 1 << 24,
    BVH_MAX_DEPTH = 40,
};

/* Marks a child that is an item's handle rather than a node's number. */
#define BVH_ITEM 0x80000000u

typedef struct bvh_node {
    _Alignas(64) float4 sides[6]; /* min x, y and z, then max x, y and z */
    uint32_t children[BVH_WIDTH];
    uint32_t lanes; /* a bit for each child that there is */
} bvh_node;

typedef struct bvh {
    buffer nodes; /* the root is first */
    uint32_t node_count;
    carom_aabb3 bounds;
    double magnitude; /* the largest coordinate of `bounds` */
} bvh;

typedef carom_aabb3 (*bvh_box_of)(const void *user, uint32_t handle);

/* Over the handles below `count`, which is at most BVH_MAX_ITEMS. False when out of memory. */
bool bvh_build(heap *heap, bvh *tree, uint32_t count, bvh_box_of box_of, const void *user);
void bvh_free(heap *heap, bvh *tree);

/* A search in progress. It yields items roughly nearest first, so that the caller can narrow it. */
typedef struct bvh_walk {
    /* The probe's corners. Along a path, on each axis, the one that leads and the one that trails;
     * otherwise its max and its min. */
    float4 front[3], back[3];
    float4 slowness[3];      /* 1 / direction */
    unsigned facing_side[3]; /* which of a node's `sides` the path meets first */
    double start_t, pace;    /* the walk's own time is (t - start_t) * pace */

    double end; /* by this time of its own, a path has left the tree */

    const bvh_node *nodes;
    uint32_t pending_count;
    struct bvh_pending {
        uint32_t child;
        float key; /* no item under it is nearer, or met sooner, than this */
    } pending[(BVH_WIDTH - 1) * BVH_MAX_DEPTH + 1];
} bvh_walk;

/* The items that the box `centre` +- `half` meets as it moves by `dir * t`, for t up to `max_t`.
 * `dir` may be zero, and `max_t` infinite. */
void bvh_walk_along(bvh_walk *walk, const bvh *tree, dvec centre, dvec half, dvec dir);
bool bvh_next_along(bvh_walk *walk, double max_t, work *work, uint32_t *handle);

/* The items within `distance` of the box `centre` +- `half`. */
void bvh_walk_near(bvh_walk *walk, const bvh *tree, dvec centre, dvec half);
bool bvh_next_near(bvh_walk *walk, double distance, work *work, uint32_t *handle);

/* The greatest dvec_dot(dir, point) over the points of an item. */
typedef double (*bvh_reach_of)(const void *user, uint32_t handle, dvec dir);

/* The greatest reach of any item; minus infinity if there are none. It charges `work`, but
 * always finishes. */
double bvh_reach(const bvh *tree, dvec dir, bvh_reach_of reach_of, const void *user, work *work);

#endif
