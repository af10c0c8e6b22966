#include "index/quadtree.h"

#include "index/kernels.h"

void quadtree_init(quadtree *tree, int dims, const quadtree_settings *settings, bool simd)
{
    *tree = (quadtree){.pool = pool_make(dims),
                       .kernels = kernels_for(dims, simd),
                       .settings = *settings,
                       .free_nodes = NO_NODE};
    if (!settings->has_extent) tree->settings.extent = (bounds){{0}, {0}};
}

void quadtree_free(heap *heap, quadtree *tree)
{
    pool_free(heap, &tree->pool);
    buffer_free(heap, &tree->nodes);
    tree->node_count = 0;
    tree->strays = 0;
    if (!tree->settings.has_extent) tree->settings.extent = (bounds){{0}, {0}};
}

static uint32_t fan_out(const quadtree *tree)
{
    return 1u << tree->pool.dims;
}

static block *block_of(const quadtree *tree, uint32_t number)
{
    return pool_block(&tree->pool, number, tree->pool.dims);
}

static void plant_root(quadtree *tree)
{
    const bounds *extent = &tree->settings.extent;
    quadtree_node *root = quadtree_nodes(tree);
    *root = (quadtree_node){
        .zone = {{-INFINITY, -INFINITY, -INFINITY}, {INFINITY, INFINITY, INFINITY}},
        .held = bounds_empty(),
        .size = bounds_size(extent, tree->pool.dims),
        .child_size = -1,
        .children = NO_NODE,
        .head = pool_take(&tree->pool, 0),
        .parent = NO_NODE,
        .split_at = tree->settings.capacity,
    };

    /* Cells are square. Starting them at the extent's corner keeps a flat level off split planes.
     */
    for (int axis = 0; axis < tree->pool.dims; axis++) {
        root->centre[axis] = extent->min[axis] + root->size / 2;
    }
    tree->node_count = 1;
    tree->free_nodes = NO_NODE;
}

bool quadtree_reserve(heap *heap, quadtree *tree, uint32_t room, uint32_t handle_count)
{
    if (room == 0) return true;
    bool rootless = tree->node_count == 0;
    if (!buffer_reserve(heap, &tree->nodes, 1, sizeof(quadtree_node))) return false;
    if (!pool_reserve(heap, &tree->pool, room, handle_count, rootless)) return false;
    if (rootless) plant_root(tree);
    return true;
}

void quadtree_clear(quadtree *tree)
{
    if (tree->node_count == 0) return;
    tree->version++;
    pool_clear(&tree->pool);
    plant_root(tree);
}

/* Copies a node's `held` to where searches read it. */
static void publish_bounds(quadtree *tree, uint32_t number)
{
    const quadtree_node *nodes = quadtree_nodes(tree);
    if (nodes[number].parent == NO_NODE) return;
    const quadtree_node *parent = &nodes[nodes[number].parent];
    block_set(block_of(tree, block_of(tree, parent->head)->below), number - parent->children,
              &nodes[number].held, tree->pool.dims);
}

/* Returns whether the node's bounds had to grow. */
static bool hold(quadtree *tree, uint32_t number, const bounds *box)
{
    bounds *held = &quadtree_nodes(tree)[number].held;
    if (bounds_axes_within(box, held, 3) == 3) return false;
    bounds_grow(held, box, 3);
    publish_bounds(tree, number);
    return true;
}

static uint32_t child_for(const quadtree *tree, const quadtree_node *node, const bounds *box)
{
    uint32_t child = 0;
    for (int axis = 0; axis < tree->pool.dims; axis++) {
        child |= (uint32_t)(bounds_centre(box, axis) >= node->centre[axis]) << axis;
    }
    return node->children + child;
}

/* ---- Splitting and merging ---- */

static bool add_children(heap *heap, quadtree *tree, uint32_t number)
{
    uint32_t count = fan_out(tree);
    if (!pool_reserve(heap, &tree->pool, 0, 0, count + 1)) return false;
    uint32_t first = tree->free_nodes;
    if (first == NO_NODE) {
        first = tree->node_count;
        if (!buffer_reserve(heap, &tree->nodes, first + count, sizeof(quadtree_node))) return false;
        tree->node_count += count;
    } else {
        tree->free_nodes = quadtree_nodes(tree)[first].children;
    }

    quadtree_node *node = &quadtree_nodes(tree)[number];
    uint32_t below = pool_take(&tree->pool, number);
    for (uint32_t i = 0; i < count; i++) {
        quadtree_node *child = &quadtree_nodes(tree)[first + i];
        *child = (quadtree_node){.zone = node->zone,
                                 .held = bounds_empty(),
                                 .size = node->size / 2,
                                 .child_size = -1,
                                 .children = NO_NODE,
                                 .head = pool_take(&tree->pool, first + i),
                                 .parent = number,
                                 .split_at = tree->settings.capacity,
                                 .depth = node->depth + 1};
        for (int axis = 0; axis < tree->pool.dims; axis++) {
            bool upper = i >> axis & 1;
            (upper ? child->zone.min : child->zone.max)[axis] = node->centre[axis];
            child->centre[axis] = node->centre[axis] + (upper ? node->size : -node->size) / 4;
        }
        block_of(tree, below)->handles[i] = child->head;
    }
    block_of(tree, node->head)->below = below;
    node->children = first;
    node->child_size = node->size / 2;
    return true;
}

/* Splitting is of no use unless some boxes would go down, and not all to the same spot. */
static bool is_worth_splitting(const quadtree *tree, const quadtree_node *node)
{
    bounds centres = bounds_empty();
    for (uint32_t at = node->head; at != NO_BLOCK; at = block_of(tree, at)->next) {
        for (uint32_t lane = 0; lane < block_of(tree, at)->count; lane++) {
            bounds box = block_get(block_of(tree, at), lane, tree->pool.dims);
            if (bounds_size(&box, 3) > node->size / 2) continue;
            for (int axis = 0; axis < 3; axis++) {
                box.min[axis] = box.max[axis] = bounds_centre(&box, axis);
            }
            bounds_grow(&centres, &box, 3);
        }
    }
    return node->size > 0 && bounds_size(&centres, 3) > 0;
}

/* Hands the box in a lane of a newly split node to its child, if it fits there. */
static void hand_down(quadtree *tree, uint32_t number, const block *holder, uint32_t lane)
{
    quadtree_node *nodes = quadtree_nodes(tree);
    bounds box = block_get(holder, lane, tree->pool.dims);
    if (bounds_size(&box, 3) > nodes[number].child_size) return;
    uint32_t handle = holder->handles[lane];
    uint32_t child = child_for(tree, &nodes[number], &box);
    pool_remove(&tree->pool, nodes[number].head, handle);
    pool_add(&tree->pool, nodes[child].head, 0, handle, &box);
    nodes[child].count++;
    hold(tree, child, &box);
}

/* Goes from the chain's last box to its first, so that what fills a hole has been seen already. */
static void hand_all_down(quadtree *tree, uint32_t number)
{
    uint32_t head = quadtree_nodes(tree)[number].head;
    for (uint32_t at = block_of(tree, head)->next;;) {
        const block *holder = block_of(tree, at == NO_BLOCK ? head : at);
        uint32_t next = holder->next;
        for (uint32_t lane = holder->count; lane--;) hand_down(tree, number, holder, lane);
        if (at == NO_BLOCK) return;
        at = next;
    }
}

static void split_if_full(heap *heap, quadtree *tree, uint32_t number)
{
    quadtree_node *node = &quadtree_nodes(tree)[number];
    if (node->children != NO_NODE || node->count <= node->split_at) return;
    node->split_at = 2 * node->count;
    if (node->depth >= tree->settings.max_depth || !is_worth_splitting(tree, node)) return;
    if (!add_children(heap, tree, number)) return;

    hand_all_down(tree, number);
    uint32_t first = quadtree_nodes(tree)[number].children;
    for (uint32_t i = 0; i < fan_out(tree); i++) split_if_full(heap, tree, first + i);
}

/* Makes the node a leaf, with all the boxes of its subtree. */
static void merge(quadtree *tree, uint32_t number)
{
    quadtree_node *nodes = quadtree_nodes(tree);
    quadtree_node *node = &nodes[number];
    if (node->children == NO_NODE) return;
    for (uint32_t child = node->children; child < node->children + fan_out(tree); child++) {
        merge(tree, child);
        const block *head = block_of(tree, nodes[child].head);
        while (head->count) {
            uint32_t handle = head->handles[0];
            bounds box = block_get(head, 0, tree->pool.dims);
            pool_remove(&tree->pool, nodes[child].head, handle);
            pool_add(&tree->pool, node->head, 0, handle, &box);
        }
        pool_give_back(&tree->pool, nodes[child].head);
    }
    block *head = block_of(tree, node->head);
    pool_give_back(&tree->pool, head->below);
    head->below = NO_BLOCK;
    nodes[node->children].children = tree->free_nodes;
    tree->free_nodes = node->children;
    node->children = NO_NODE;
    node->child_size = -1;
    node->split_at = tree->settings.capacity;
}

/* ---- Boxes coming and going ---- */

static void count_if_stray(quadtree *tree, const bounds *box)
{
    if (!bounds_meet(box, &tree->settings.extent, 3) || quadtree_nodes(tree)->size == 0) {
        tree->strays++;
    }
}

void quadtree_insert(heap *heap, quadtree *tree, uint32_t handle, const bounds *box)
{
    quadtree_node *nodes = quadtree_nodes(tree);
    tree->version++;
    float size = bounds_size(box, 3);
    uint32_t number = 0;
    for (;; number = child_for(tree, &nodes[number], box)) {
        nodes[number].count++;
        hold(tree, number, box);
        if (size > nodes[number].child_size) break;
    }
    pool_add(&tree->pool, nodes[number].head, 0, handle, box);
    count_if_stray(tree, box);
    split_if_full(heap, tree, number);
}

static uint32_t node_holding(const quadtree *tree, uint32_t handle)
{
    return block_of(tree, place_block(pool_places(&tree->pool)[handle]))->owner;
}

/* A subtree that falls to `merge_at` boxes becomes a leaf. */
static void take_out(quadtree *tree, uint32_t handle, uint32_t merge_at)
{
    quadtree_node *nodes = quadtree_nodes(tree);
    uint32_t number = node_holding(tree, handle);
    pool_remove(&tree->pool, nodes[number].head, handle);

    uint32_t sparse = NO_NODE;
    for (; number != NO_NODE; number = nodes[number].parent) {
        if (--nodes[number].count <= merge_at) sparse = number;
        if (nodes[number].count) continue;
        nodes[number].held = bounds_empty();
        nodes[number].split_at = tree->settings.capacity;
        publish_bounds(tree, number);
    }
    if (sparse != NO_NODE) merge(tree, sparse);
}

void quadtree_remove(quadtree *tree, uint32_t handle)
{
    tree->version++;
    take_out(tree, handle, tree->settings.capacity);
}

SPECIALISED void move(heap *heap, quadtree *tree, uint32_t handle, const bounds *box, int dims)
{
    uint32_t place = pool_places(&tree->pool)[handle];
    block *holder = pool_block(&tree->pool, place_block(place), dims);
    const quadtree_node *nodes = quadtree_nodes(tree);
    const quadtree_node *node = &nodes[holder->owner];

    float size = bounds_size(box, dims);
    bool stays = (size > node->child_size) & ((size <= node->size) | (node == nodes));
    for (int axis = 0; axis < dims; axis++) {
        float centre = bounds_centre(box, axis);
        stays &= (node->zone.min[axis] <= centre) & (centre < node->zone.max[axis]);
    }
    if (UNLIKELY(!stays)) {
        /* Merging late keeps a crowd's comings and goings from splitting one node over and over. */
        take_out(tree, handle, tree->settings.capacity / 2);
        quadtree_insert(heap, tree, handle, box);
        return;
    }
    block_set(holder, place % LANES, box, dims);
    if (LIKELY(bounds_axes_within(box, &node->held, dims) == dims)) return;
    count_if_stray(tree, box);
    uint32_t number = holder->owner;
    while (number != NO_NODE && hold(tree, number, box)) number = nodes[number].parent;
}

void quadtree_move(heap *heap, quadtree *tree, uint32_t handle, const bounds *box)
{
    tree->version++;
    if (tree->pool.dims == 2) {
        move(heap, tree, handle, box, 2);
    } else {
        move(heap, tree, handle, box, 3);
    }
}

/* Around the boxes, of which those larger than `largest` count only with their centres. */
static bounds measure_boxes(const quadtree *tree, float largest)
{
    bounds extent = bounds_empty();
    for (uint32_t number = 0; number < tree->pool.used; number++) {
        for (uint32_t lane = 0; lane < block_of(tree, number)->count; lane++) {
            bounds box = block_get(block_of(tree, number), lane, tree->pool.dims);
            float size = bounds_size(&box, 3);
            for (int axis = 0; size > largest && axis < 3; axis++) {
                box.min[axis] = box.max[axis] = bounds_centre(&box, axis);
            }
            if (size <= BOUNDLESS) bounds_grow(&extent, &box, 3);
        }
    }
    return extent;
}

bounds quadtree_measure_extent(const quadtree *tree)
{
    bounds centres = measure_boxes(tree, 0);
    if (centres.min[0] > centres.max[0]) return (bounds){{0}, {0}};

    /* A floor far wider than the level sits in the root anyway, and must not use up the depth. */
    float spread = bounds_size(&centres, 3);
    bounds extent = measure_boxes(tree, spread > 0 ? 16 * spread : INFINITY);
    float margin = bounds_size(&extent, 3) / 32;
    float side = bounds_size(&extent, 3) + 2 * margin;
    for (int axis = 0; axis < tree->pool.dims; axis++) {
        extent.min[axis] -= margin;
        extent.max[axis] = extent.min[axis] + side;
    }
    return extent;
}

void quadtree_settle(heap *heap, quadtree *tree)
{
    const quadtree_settings *settings = &tree->settings;
    if (settings->has_extent || tree->strays <= tree->pool.count / 4 + settings->capacity) return;
    tree->strays = 0;

    quadtree new = *tree;
    new.settings.extent = quadtree_measure_extent(tree);
    new.nodes = (buffer){0};
    new.node_count = 0;
    new.pool.blocks = (buffer){0};
    pool_clear(&new.pool);
    if (!quadtree_reserve(heap, &new, tree->pool.room, tree->pool.handle_count)) {
        buffer_free(heap, &new.nodes);
        return;
    }
    for (uint32_t number = 0; number < tree->pool.used; number++) {
        const block *holder = block_of(tree, number);
        for (uint32_t lane = 0; lane < holder->count; lane++) {
            bounds box = block_get(holder, lane, tree->pool.dims);
            quadtree_insert(heap, &new, holder->handles[lane], &box);
        }
    }
    buffer_free(heap, &tree->nodes);
    buffer_free(heap, &tree->pool.blocks);
    *tree = new;
    tree->strays = 0;
}

bool quadtree_find(const quadtree *tree, finder *finder)
{
    return tree->pool.count == 0 || tree->kernels->quadtree_find(tree, finder);
}

bool quadtree_cast(const quadtree *tree, cast *cast)
{
    return tree->pool.count == 0 || tree->kernels->quadtree_cast(tree, cast);
}

bool quadtree_pairs(const quadtree *tree, pairer *pairer)
{
    return tree->pool.count == 0 || tree->kernels->quadtree_pairs(tree, pairer);
}
