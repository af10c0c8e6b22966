#include "index/bvh.h"

#define BVH_KERNELS bvh_portable_kernels
#include "index/bvh_ray_kernels.h"

enum { REACH_WORK = 8 };

/* A walk also stacks single triangles, as children of a kind of their own. */
#define TRIANGLE_KIND (15u << BVH_KIND_SHIFT)

/* Gives each lane's key, and returns the lanes that are in range. */
typedef uint32_t (*node_test)(const bvh_probe *probe, const bvh_node *node, float limit,
                              float *keys);

static void start_at_root(bvh_walk *walk, const bvh *tree)
{
    walk->tree = tree;
    walk->pending[0] = pending_of(0, 0);
    walk->pending_count = 1;
}

/* Makes the node whose children are the leaf's triangles. */
SPECIALISED void open_leaf(const bvh *tree, uint32_t child, bvh_node *node)
{
    const bvh_leaf *leaf = leaf_of(tree, child);
    node->count = child >> BVH_KIND_SHIFT;
#pragma GCC unroll 2
    for (int lane = 0; lane < BVH_WIDTH; lane += WIDTH) {
#pragma GCC unroll 3
        for (size_t axis = 0; axis < 3; axis++) {
            const uint8_t(*bytes)[BVH_WIDTH] = leaf->corners[axis];
            const floats steps[] = {floats_of_bytes(&bytes[0][lane]),
                                    floats_of_bytes(&bytes[1][lane]),
                                    floats_of_bytes(&bytes[2][lane])};
            floats low = floats_max(least_of_three(steps) - BVH_STEP_ERROR, floats_of(0));
            floats high = floats_min(greatest_of_three(steps) + BVH_STEP_ERROR, floats_of(255));
            *(floats *)&node->sides[2 * axis][lane] = low * leaf->step[axis] + leaf->origin[axis];
            *(floats *)&node->sides[2 * axis + 1][lane] =
                high * leaf->step[axis] + leaf->origin[axis];
        }
    }
    for (int i = 0; i < BVH_WIDTH; i++) node->children[i] = TRIANGLE_KIND | leaf->triangles[i];
}

SPECIALISED bool next_triangle(bvh_walk *walk, node_test test, float limit, work *work,
                               uint32_t *triangle)
{
    const bvh_node *nodes = walk->tree->nodes.data;
    bvh_pending *top = walk->pending + walk->pending_count;
    uint64_t cost = 0;
    bool found = false;
    while (!found && top > walk->pending) {
        if (pending_key(*--top) > limit) continue;
        uint32_t child = pending_child(*top);
        while (child < TRIANGLE_KIND) {
            bvh_node opened;
            bool is_leaf = child > BVH_NUMBER_MASK;
            if (is_leaf) open_leaf(walk->tree, child, &opened);
            const bvh_node *node = is_leaf ? &opened : &nodes[child];
            cost += is_leaf ? BVH_LEAF_WORK : BVH_NODE_WORK;
            _Alignas(32) float keys[BVH_WIDTH];
            uint32_t lanes = test(&walk->probe, node, limit, keys) & first_lanes(node->count);
            if (!lanes) break;
            child = take_nearest(&top, node->children, lanes, keys);
        }
        found = child >= TRIANGLE_KIND;
        *triangle = child & BVH_NUMBER_MASK;
    }
    walk->pending_count = (uint32_t)(top - walk->pending);
    return work_spend(work, cost) && found;
}

void bvh_walk_along(bvh_walk *walk, const bvh *tree, dvec centre, dvec half, dvec dir)
{
    start_at_root(walk, tree);
    aim_along(&walk->probe, tree, centre, half, dir);
}

bool bvh_next_along(bvh_walk *walk, double max_t, work *work, uint32_t *triangle)
{
    return next_triangle(walk, test_along, own_time(&walk->probe, max_t), work, triangle);
}

void bvh_walk_near(bvh_walk *walk, const bvh *tree, dvec centre, dvec half)
{
    start_at_root(walk, tree);
    double allowance = rounding_allowance(tree, centre, half);
    aim_axis(&walk->probe, 0, centre.x, half.x + allowance, 1);
    aim_axis(&walk->probe, 1, centre.y, half.y + allowance, 1);
    aim_axis(&walk->probe, 2, centre.z, half.z + allowance, 1);
}

/* Keys are squared distances. */
SPECIALISED uint32_t test_near(const bvh_probe *probe, const bvh_node *node, float limit,
                               float *keys)
{
    uint32_t lanes = 0;
#pragma GCC unroll 2
    for (int lane = 0; lane < BVH_WIDTH; lane += WIDTH) {
        floats sum = floats_of(0);
#pragma GCC unroll 3
        for (size_t axis = 0; axis < 3; axis++) {
            floats gap = floats_max(floats_at(node->sides[2 * axis], lane) - probe->front[axis],
                                    probe->back[axis] - floats_at(node->sides[2 * axis + 1], lane));
            gap = floats_max(gap, floats_of(0));
            sum += gap * gap;
        }
        *(floats *)(keys + lane) = sum;
        lanes |= truths_bits(sum <= limit) << lane;
    }
    return lanes;
}

bool bvh_next_near(bvh_walk *walk, double distance, work *work, uint32_t *triangle)
{
    return next_triangle(walk, test_near, (float)(distance * distance) + FLT_MIN, work, triangle);
}

/* ---- Reach ---- */

/* In double, and by the same sum as a corner's reach, so that a tie can be passed over safely: a
 * flat floor is one great tie. */
static double lane_reach(const bvh_node *node, uint32_t lane, dvec dir)
{
    if (lane >= node->count) return -INFINITY;
    dvec corner = {node->sides[dir.x > 0][lane], node->sides[2 + (dir.y > 0)][lane],
                   node->sides[4 + (dir.z > 0)][lane]};
    return dvec_dot(dir, corner);
}

static double reach_in_leaf(const bvh *tree, uint32_t child, dvec dir, double best, work *work)
{
    const bvh_leaf *leaf = leaf_of(tree, child);
    for (uint32_t lane = 0; lane < child >> BVH_KIND_SHIFT; lane++) {
        work_spend(work, REACH_WORK / 4);
        for (int k = 0; k < 3; k++) {
            dvec corner = dvec_of(bvh_corner(tree, leaf->triangles[lane], k));
            best = greater(best, dvec_dot(dir, corner));
        }
    }
    return best;
}

static double reach_under(const bvh *tree, uint32_t child, dvec dir, double best, work *work)
{
    if (child > BVH_NUMBER_MASK) return reach_in_leaf(tree, child, dir, best, work);
    work_spend(work, REACH_WORK);
    const bvh_node *node = node_of(tree, child);
    double reaches[BVH_WIDTH];
    for (uint32_t lane = 0; lane < BVH_WIDTH; lane++) reaches[lane] = lane_reach(node, lane, dir);
    for (;;) {
        int furthest = 0;
        for (int lane = 1; lane < BVH_WIDTH; lane++) {
            if (reaches[lane] > reaches[furthest]) furthest = lane;
        }
        if (!(reaches[furthest] > best)) return best;
        reaches[furthest] = -INFINITY;
        best = reach_under(tree, node->children[furthest], dir, best, work);
    }
}

double bvh_reach(const bvh *tree, dvec dir, work *work)
{
    return reach_under(tree, 0, dir, -INFINITY, work);
}
