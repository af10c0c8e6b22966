#include "index/bvh.h"

#include <float.h>

#include "base/compiler.h"

enum { NODE_WORK = 2, REACH_WORK = 8 };

/* Each float step of a test errs by 2^-24 of the coordinates; growing the probe by this share of
 * them covers all the steps. */
#define ROUNDING 0x1p-21

/* A slower component of a direction is taken to be this, so that no product is 0 * infinity. */
#define SLOWEST 0x1p-60

/* Gives each lane's key, and returns the lanes that are in range. */
typedef unsigned (*node_test)(const bvh_walk *walk, const bvh_node *node, float limit,
                              float4 *keys);

static void start_at_root(bvh_walk *walk, const bvh *tree)
{
    walk->nodes = tree->nodes.data;
    walk->pending[0] = (struct bvh_pending){0, 0};
    walk->pending_count = 1;
}

/* Stacks the children in `lanes` so that the least key is on top. Returns the new top. */
SPECIALISED struct bvh_pending *stack_children(struct bvh_pending *top, const bvh_node *node,
                                               unsigned lanes, float4 keys)
{
    struct bvh_pending *first = top;
    for (; lanes; lanes &= lanes - 1) {
        int lane = __builtin_ctz(lanes);
        struct bvh_pending *at = top++;
        for (; at > first && at[-1].key < keys[lane]; at--) *at = at[-1];
        *at = (struct bvh_pending){node->children[lane], keys[lane]};
    }
    return top;
}

SPECIALISED bool next_item(bvh_walk *walk, node_test test, float limit, work *work,
                           uint32_t *handle)
{
    struct bvh_pending *top = walk->pending + walk->pending_count;
    uint64_t visited = 0;
    bool found = false;
    while (!found && top > walk->pending) {
        top--;
        if (top->key > limit) continue;
        uint32_t child = top->child;
        while (!(child & BVH_ITEM)) {
            const bvh_node *node = &walk->nodes[child];
            float4 keys;
            unsigned lanes = test(walk, node, limit, &keys) & node->lanes;
            visited++;
            if (!lanes) break;
            if (lanes & (lanes - 1)) {
                top = stack_children(top, node, lanes, keys) - 1;
                child = top->child;
            } else {
                child = node->children[__builtin_ctz(lanes)];
            }
        }
        found = child & BVH_ITEM;
        *handle = child & ~BVH_ITEM;
    }
    walk->pending_count = (uint32_t)(top - walk->pending);
    return work_spend(work, visited * NODE_WORK) && found;
}

static double rounding_allowance(const bvh *tree, dvec centre, dvec half)
{
    return ROUNDING * (tree->magnitude + dvec_magnitude(centre) + dvec_magnitude(half)) + FLT_MIN;
}

SPECIALISED void aim_axis(bvh_walk *walk, unsigned axis, double centre, double half, double speed)
{
    double ahead = copysign(half, speed);
    walk->front[axis] = float4_all((float)(centre + ahead));
    walk->back[axis] = float4_all((float)(centre - ahead));
    walk->slowness[axis] = float4_all(1 / (float)copysign(greater(fabs(speed), SLOWEST), speed));
    walk->facing_side[axis] = signbit(speed) ? axis + 3 : axis;
}

void bvh_walk_along(bvh_walk *walk, const bvh *tree, dvec centre, dvec half, dvec dir)
{
    start_at_root(walk, tree);
    walk->pace = greater(dvec_magnitude(dir), 0x1p-500);
    walk->start_t = 0;
    dvec heading = dvec_scale(dir, 1 / walk->pace);

    /* From far away float could not tell the items apart, so skip most of the way there. */
    double reach = tree->magnitude + dvec_magnitude(half);
    double distance = dvec_magnitude(centre);
    double allowance = distance * 0x1p-30;
    if (distance > 4 * reach) {
        double skipped = greater(distance - 2 * (reach + allowance), 0);
        centre = dvec_along(centre, heading, skipped);
        walk->start_t = skipped / walk->pace;
    }
    allowance += rounding_allowance(tree, centre, half);
    walk->end = 8 * (reach + allowance);
    aim_axis(walk, 0, centre.x, half.x + allowance, heading.x);
    aim_axis(walk, 1, centre.y, half.y + allowance, heading.y);
    aim_axis(walk, 2, centre.z, half.z + allowance, heading.z);
}

SPECIALISED unsigned test_along(const bvh_walk *walk, const bvh_node *node, float limit,
                                float4 *keys)
{
    float4 enter = float4_all(0);
    float4 leave = float4_all(limit);
#pragma GCC unroll 3
    for (unsigned axis = 0; axis < 3; axis++) {
        unsigned facing = walk->facing_side[axis];
        float4 before = node->sides[facing] - walk->front[axis];
        unsigned opposite = 2 * axis + 3 - facing; /* the two are `axis` and `axis + 3` */
        float4 beyond = node->sides[opposite] - walk->back[axis];
        enter = float4_greater(before * walk->slowness[axis], enter);
        leave = float4_lesser(beyond * walk->slowness[axis], leave);
    }
    *keys = enter;
    return truth4_bits(enter <= leave);
}

bool bvh_next_along(bvh_walk *walk, double max_t, work *work, uint32_t *handle)
{
    double limit = lesser((max_t - walk->start_t) * walk->pace, walk->end);
    return next_item(walk, test_along, (float)limit, work, handle);
}

void bvh_walk_near(bvh_walk *walk, const bvh *tree, dvec centre, dvec half)
{
    start_at_root(walk, tree);
    double allowance = rounding_allowance(tree, centre, half);
    aim_axis(walk, 0, centre.x, half.x + allowance, 1);
    aim_axis(walk, 1, centre.y, half.y + allowance, 1);
    aim_axis(walk, 2, centre.z, half.z + allowance, 1);
}

/* Keys are squared distances. */
SPECIALISED unsigned test_near(const bvh_walk *walk, const bvh_node *node, float limit,
                               float4 *keys)
{
    float4 sum = float4_all(0);
#pragma GCC unroll 3
    for (unsigned axis = 0; axis < 3; axis++) {
        float4 gap = float4_greater(node->sides[axis] - walk->front[axis],
                                    walk->back[axis] - node->sides[axis + 3]);
        gap = float4_greater(gap, float4_all(0));
        sum += gap * gap;
    }
    *keys = sum;
    return truth4_bits(sum <= float4_all(limit));
}

bool bvh_next_near(bvh_walk *walk, double distance, work *work, uint32_t *handle)
{
    return next_item(walk, test_near, (float)(distance * distance) + FLT_MIN, work, handle);
}

typedef struct reach_search {
    const bvh_node *nodes;
    dvec dir;
    bvh_reach_of reach_of;
    const void *user;
    work *work;
    double best;
} reach_search;

/* In double, and by the same sum as an item's reach, so that a tie can be passed over safely: a
 * flat floor is one great tie. */
static double lane_reach(const bvh_node *node, int lane, dvec dir)
{
    if (!(node->lanes >> lane & 1)) return -INFINITY;
    dvec corner = {node->sides[dir.x > 0 ? 3 : 0][lane], node->sides[dir.y > 0 ? 4 : 1][lane],
                   node->sides[dir.z > 0 ? 5 : 2][lane]};
    return dvec_dot(dir, corner);
}

static void search_reach(reach_search *search, uint32_t child)
{
    work_spend(search->work, REACH_WORK);
    if (child & BVH_ITEM) {
        double reach = search->reach_of(search->user, child & ~BVH_ITEM, search->dir);
        search->best = greater(search->best, reach);
        return;
    }
    const bvh_node *node = &search->nodes[child];
    double reaches[BVH_WIDTH];
    for (int lane = 0; lane < BVH_WIDTH; lane++)
        reaches[lane] = lane_reach(node, lane, search->dir);
    for (;;) {
        int furthest = 0;
        for (int lane = 1; lane < BVH_WIDTH; lane++) {
            if (reaches[lane] > reaches[furthest]) furthest = lane;
        }
        if (!(reaches[furthest] > search->best)) return;
        reaches[furthest] = -INFINITY;
        search_reach(search, node->children[furthest]);
    }
}

double bvh_reach(const bvh *tree, dvec dir, bvh_reach_of reach_of, const void *user, work *work)
{
    reach_search search = {tree->nodes.data, dir, reach_of, user, work, -INFINITY};
    search_reach(&search, 0);
    return search.best;
}
