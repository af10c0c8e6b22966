/* Defines the table named BVH_KERNELS, for the instruction set that the including file is built
 * with. */
#include "index/bvh_box_kernel.h"
#include "index/bvh_leaf_test.h"

static void cast_one(const bvh *tree, bvh_cast *cast)
{
    bvh_probe probe;
    bvh_shear shear;
    aim_ray(&probe, &shear, tree, cast->rays);
    float limit = own_time(&probe, cast->rays->max_t);

    bvh_pending pending[BVH_MAX_PENDING];
    bvh_pending *top = pending;
    *top++ = pending_of(0, 0);
    while (top > pending) {
        if (pending_key(*--top) > limit) continue;
        uint32_t child = pending_child(*top);
        uint64_t cost = 0;
        while (child <= BVH_NUMBER_MASK) {
            cost += BVH_NODE_WORK;
            _Alignas(32) float keys[BVH_WIDTH];
            uint32_t lanes = test_along(&probe, node_of(tree, child), limit, keys);
            if (!lanes) break;
            child = take_nearest(&top, node_of(tree, child)->children, lanes, keys);
        }
        if (!work_spend(cast->work, cost + BVH_LEAF_WORK)) return;
        if (child <= BVH_NUMBER_MASK) continue;
        for (uint32_t lanes = test_leaf(&shear, tree, child, limit); lanes; lanes &= lanes - 1) {
            uint32_t triangle = leaf_of(tree, child)->triangles[__builtin_ctz(lanes)];
            double max_t = cast->visit(cast, 0, triangle);
            if (max_t < 0) return;
            limit = own_time(&probe, max_t);
        }
    }
}

/* ---- A traveller's stack ----
 *
 * A key is the bits of a time of entry, with the child's lane in the lowest three. So keys sort as
 * integers, and those of one node all differ.
 *
 * For any hit the time's bits are flipped, so that the furthest child is next. A box that a ray
 * enters is likelier to stop it than the one that it starts in, which has its floor and ceiling. */

/* The child at the bottom of every stack. */
#define FINISHED UINT32_MAX

SPECIALISED int32_t latest_key(float time)
{
    int32_t bits;
    memcpy(&bits, &time, sizeof bits);
    return bits | (BVH_WIDTH - 1);
}

#ifdef __AVX2__
/* One round of a sorting network. Of each two lanes, the one in `later` keeps the lesser key. */
#define EXCHANGE(keys, partners, later)                                                            \
    _mm256_blend_epi32(_mm256_max_epi32(keys, partners), _mm256_min_epi32(keys, partners), later)

/* Bitonic: the halves are sorted in opposite directions, and then merged. */
SPECIALISED __m256i sort_descending(__m256i keys)
{
    keys = EXCHANGE(keys, _mm256_shuffle_epi32(keys, 0xB1), 0x5A);
    keys = EXCHANGE(keys, _mm256_shuffle_epi32(keys, 0x1B), 0x3C);
    keys = EXCHANGE(keys, _mm256_shuffle_epi32(keys, 0xB1), 0x5A);
    keys = EXCHANGE(keys, _mm256_permute2x128_si256(keys, keys, 1), 0xF0);
    keys = EXCHANGE(keys, _mm256_shuffle_epi32(keys, 0x4E), 0xCC);
    return EXCHANGE(keys, _mm256_shuffle_epi32(keys, 0xB1), 0xAA);
}
#endif

/* A key for each child of a node, which is -1 if the ray misses it. */
typedef struct node_keys {
    truths parts[BVH_WIDTH / WIDTH];
} node_keys;

SPECIALISED void find_keys(const bvh_traveller *traveller, const bvh_node *node, bool takes_any,
                           node_keys *keys)
{
#pragma GCC unroll 2
    for (int lane = 0; lane < BVH_WIDTH; lane += WIDTH) {
        floats entry;
        truths met = lanes_met(&traveller->probe, node, lane, traveller->limit, &entry);
        truths time = (truths)entry ^ (takes_any ? INT32_MAX : 0);
        keys->parts[lane / WIDTH] = (time & -BVH_WIDTH) | (lane_numbers() + lane) | ~met;
    }
}

/* Stacks the children that the ray meets, the greatest key first. */
SPECIALISED void stack_children(bvh_traveller *traveller, const bvh_node *node,
                                const node_keys *found)
{
    uint32_t *children = traveller->children + traveller->height;
    int32_t *keys = traveller->keys + traveller->height;
#ifdef __AVX2__
    __m256i sorted = sort_descending((__m256i)found->parts[0]);
    __m256i in_order = _mm256_permutevar8x32_epi32(*(const __m256i *)node->children, sorted);
    memcpy(keys, &sorted, sizeof sorted);
    memcpy(children, &in_order, sizeof in_order);
    traveller->height += BVH_WIDTH - (uint32_t)__builtin_popcount(truths_bits(found->parts[0]));
#else
    uint32_t count = 0;
    uint32_t lanes = truths_bits(found->parts[0] >= 0) | truths_bits(found->parts[1] >= 0) << WIDTH;
    for (; lanes; lanes &= lanes - 1) {
        int lane = __builtin_ctz(lanes);
        int32_t key = found->parts[lane / WIDTH][lane % WIDTH];
        uint32_t at = count++;
        for (; at > 0 && keys[at - 1] < key; at--) {
            keys[at] = keys[at - 1];
            children[at] = children[at - 1];
        }
        keys[at] = key;
        children[at] = node->children[lane];
    }
    traveller->height += count;
#endif
}

/* Drops the children that are entered too late, so that taking the next needs no test. */
SPECIALISED void shorten(bvh_traveller *traveller, double max_t)
{
    traveller->limit = own_time(&traveller->probe, max_t);
    int32_t latest = max_t < 0 ? -1 : latest_key(traveller->limit + 0.0f);
    const truths numbers = lane_numbers();
    uint32_t kept = 1;
    uint32_t at = 1;
    do {
        truths keys;
        truths children;
        memcpy(&keys, traveller->keys + at, sizeof keys);
        memcpy(&children, traveller->children + at, sizeof children);
        truths stays = (keys <= latest) & (numbers < (int32_t)(traveller->height - at));
        truths_gather(stays, keys, (uint32_t *)traveller->keys + kept);
        kept += (uint32_t)truths_gather(stays, children, traveller->children + kept);
        at += WIDTH;
    } while (at < traveller->height);
    traveller->height = kept;
}

/* ---- Bundles ----
 *
 * Each stage is a short loop over many rays, in which no step needs the result of the one before.
 */

/* A tree of no more nodes stays in a near cache, so fetching ahead would only cost time. */
enum { CACHED_NODES = 1024 };

/* Rays, and the child that each is at. */
typedef struct queue {
    size_t count;
    _Alignas(32) uint32_t rays[BVH_BUNDLE_SIZE + BVH_WIDTH];
    _Alignas(32) uint32_t children[BVH_BUNDLE_SIZE + BVH_WIDTH];
} queue;

typedef struct bundle_cast {
    const bvh *tree;
    bvh_traveller *travellers;
    queue at_nodes, at_leaves;
} bundle_cast;

SPECIALISED void enqueue(queue *queue, size_t *count, truths chosen, truths rays, truths children)
{
    truths_gather(chosen, rays, queue->rays + *count);
    *count += truths_gather(chosen, children, queue->children + *count);
}

/* Moves the rays of one of the queues to the children on top of their stacks. */
SPECIALISED void move_on(bundle_cast *bundle, queue *done)
{
    size_t count = done->count;
    for (size_t i = 0; i < count; i++) {
        bvh_traveller *traveller = &bundle->travellers[done->rays[i]];
        done->children[i] = traveller->children[--traveller->height];
    }
    memset(done->children + count, 0xFF, WIDTH * sizeof(uint32_t)); /* FINISHED */
    done->count = 0;
    size_t nodes = bundle->at_nodes.count;
    size_t leaves = bundle->at_leaves.count;
    for (size_t i = 0; i < count; i += WIDTH) {
        truths rays = *(const truths *)(done->rays + i);
        truths children = *(const truths *)(done->children + i);
        truths is_node = children >> BVH_KIND_SHIFT == 0;
        enqueue(&bundle->at_nodes, &nodes, is_node, rays, children);
        enqueue(&bundle->at_leaves, &leaves, ~is_node & (children != -1), rays, children);
    }
    bundle->at_nodes.count = nodes;
    bundle->at_leaves.count = leaves;
}

SPECIALISED void prefetch_lines(const void *start, size_t size)
{
#pragma GCC unroll 4
    for (size_t at = 0; at < size; at += 64) __builtin_prefetch((const char *)start + at);
}

SPECIALISED void step_at_nodes(bundle_cast *bundle, bool takes_any)
{
    const bvh_node *nodes = node_of(bundle->tree, 0);
    bvh_traveller *travellers = bundle->travellers;
    const uint32_t *rays = bundle->at_nodes.rays;
    const uint32_t *children = bundle->at_nodes.children;
    size_t count = bundle->at_nodes.count;
    node_keys keys[BVH_BUNDLE_SIZE];
    if (bundle->tree->node_count > CACHED_NODES) {
        for (size_t i = 0; i < count; i++) prefetch_lines(&nodes[children[i]], sizeof(bvh_node));
    }
    for (size_t i = 0; i < count; i++) {
        find_keys(&travellers[rays[i]], &nodes[children[i]], takes_any, &keys[i]);
    }
    for (size_t i = 0; i < count; i++) {
        stack_children(&travellers[rays[i]], &nodes[children[i]], &keys[i]);
    }
    move_on(bundle, &bundle->at_nodes);
}

/* Writes the triangles that pass, and their rays, and returns how many. */
SPECIALISED size_t filter_leaves(const bundle_cast *bundle, uint32_t *rays, uint32_t *triangles)
{
    const bvh *tree = bundle->tree;
    const queue *queue = &bundle->at_leaves;
    uint32_t passed[BVH_BUNDLE_SIZE];
    for (size_t i = 0; i < queue->count; i++) {
        prefetch_lines(leaf_of(tree, queue->children[i]), sizeof(bvh_leaf));
    }
    for (size_t i = 0; i < queue->count; i++) {
        const bvh_traveller *traveller = &bundle->travellers[queue->rays[i]];
        passed[i] = test_leaf(&traveller->shear, tree, queue->children[i], traveller->limit);
    }
    size_t found = 0;
    for (size_t i = 0; i < queue->count; i++) {
        const bvh_leaf *leaf = leaf_of(tree, queue->children[i]);
        truths ray = (int32_t)queue->rays[i] + (truths){0};
        for (int lane = 0; lane < BVH_WIDTH; lane += WIDTH) {
            truths chosen = ((int32_t)(passed[i] >> lane) & lane_bits()) != 0;
            truths numbers = *(const truths *)(leaf->triangles + lane);
            memcpy(rays + found, &ray, sizeof ray);
            found += truths_gather(chosen, numbers, triangles + found);
        }
    }
    return found;
}

SPECIALISED void step_at_leaves(bundle_cast *bundle, bvh_cast *cast)
{
    const bvh *tree = bundle->tree;
    uint32_t rays[BVH_BUNDLE_SIZE * BVH_WIDTH];
    uint32_t triangles[BVH_BUNDLE_SIZE * BVH_WIDTH];
    double times[BVH_BUNDLE_SIZE * BVH_WIDTH];
    size_t found = filter_leaves(bundle, rays, triangles);
    for (size_t i = 0; i < found; i++) {
        const uint32_t *indices = tree->indices + 3 * (size_t)triangles[i];
        for (int k = 0; k < 3; k++) __builtin_prefetch(tree->vertices + indices[k]);
    }
    for (size_t i = 0; i < found; i++) times[i] = cast->visit(cast, rays[i], triangles[i]);
    if (cast->takes_any) {
        for (size_t i = 0; i < found; i++) {
            uint32_t *height = &bundle->travellers[rays[i]].height;
            *height -= (*height - 1) * (times[i] < 0);
        }
    } else {
        for (size_t i = 0; i < found; i++) shorten(&bundle->travellers[rays[i]], times[i]);
    }
    move_on(bundle, &bundle->at_leaves);
}

static void cast_bundle(const bvh *tree, bvh_cast *cast, bvh_bundle *room)
{
    bundle_cast bundle = {.tree = tree, .travellers = room->travellers};
    bundle.at_nodes.count = cast->count;
    for (uint32_t ray = 0; ray < cast->count; ray++) {
        bvh_traveller *traveller = &room->travellers[ray];
        aim_ray(&traveller->probe, &traveller->shear, tree, &cast->rays[ray]);
        traveller->limit = own_time(&traveller->probe, cast->rays[ray].max_t);
        traveller->children[0] = FINISHED;
        traveller->height = 1;
        bundle.at_nodes.rays[ray] = ray;
    }
    /* The longer queue goes next, since a step costs less a ray the more it has. */
    while (bundle.at_nodes.count + bundle.at_leaves.count && !work_is_spent(cast->work)) {
        if (bundle.at_nodes.count >= bundle.at_leaves.count) {
            work_spend(cast->work, bundle.at_nodes.count * BVH_NODE_WORK);
            step_at_nodes(&bundle, cast->takes_any);
        } else {
            work_spend(cast->work, bundle.at_leaves.count * BVH_LEAF_WORK);
            step_at_leaves(&bundle, cast);
        }
    }
}

const bvh_ray_kernels BVH_KERNELS = {cast_one, cast_bundle, list_in_box};
