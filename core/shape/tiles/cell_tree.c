#include "shape/tiles/cell_tree.h"

#include <string.h>

/* ---- Layout ---- */

/* The share of an axis, in 1/1024, that chunks of 1 << bits cells would add as padding. */
static int64_t padding_of(int32_t size, int bits)
{
    int64_t padded = (((int64_t)size - 1) >> bits) + 1;
    return ((padded << bits) - size) * 1024 / size;
}

/* The axis to double next, or -1 if all are covered. Nodes are kept as square as they can be. But
 * padding in a chunk takes memory, so there an axis that would get over a twelfth goes last. */
static int axis_to_double(const cell_tree *tree, const int bits[3], bool in_chunk)
{
    int chosen = -1;
    int64_t least = INT64_MAX;
    for (int axis = 0; axis < 3; axis++) {
        if ((int64_t)1 << bits[axis] >= tree->size[axis]) continue;
        int64_t padding = in_chunk ? padding_of(tree->size[axis], bits[axis] + 1) : 0;
        int64_t cost = padding > 1024 / 12 ? padding : bits[axis];
        if (cost >= least) continue;
        least = cost;
        chosen = axis;
    }
    return chosen;
}

void cell_tree_init(cell_tree *tree, const uint32_t size[3])
{
    *tree = (cell_tree){.size = {(int32_t)size[0], (int32_t)size[1], (int32_t)size[2]}};
    int bits[3] = {0, 0, 0};
    for (;; tree->height++) {
        bool in_chunk = tree->height == 0;
        cell_level *level = &tree->levels[tree->height];
        for (int axis = 0; axis < 3; axis++) level->item_bits[axis] = (uint8_t)bits[axis];
        for (int i = 0; i < (in_chunk ? CHUNK_BITS : BRANCH_BITS); i++) {
            int axis = axis_to_double(tree, bits, in_chunk);
            if (axis >= 0) bits[axis]++;
        }
        int shift = 0;
        for (int axis = 0; axis < 3; axis++) {
            int own_bits = bits[axis] - level->item_bits[axis];
            level->mask[axis] = (uint8_t)((1 << own_bits) - 1);
            level->shift[axis] = (uint8_t)shift;
            shift += own_bits;
            int place = in_chunk ? 0 : CHUNK_BITS + (tree->height - 1) * BRANCH_BITS;
            tree->key_bits[axis] |= (uint32_t)level->mask[axis] << level->shift[axis] << place;
            if (in_chunk) tree->band_bits[axis] = (uint8_t)(own_bits > 3 ? own_bits - 3 : 0);
            tree->extent[axis] = 1 << bits[axis];
        }
        if (in_chunk) tree->chunk_cells = 1u << shift;
        if (axis_to_double(tree, bits, false) < 0) return;
    }
}

static inline uint32_t child_number(const cell_level *level, cell_index cell)
{
    uint32_t number = (uint32_t)(cell.at[0] >> level->item_bits[0] & level->mask[0]);
    number |= (uint32_t)(cell.at[1] >> level->item_bits[1] & level->mask[1]) << level->shift[1];
    if (!level->mask[2]) return number;
    return number | (uint32_t)(cell.at[2] >> level->item_bits[2] & level->mask[2])
                        << level->shift[2];
}

/* Of the node at that height which has the cell. */
static inline cell_box node_box(const cell_tree *tree, int height, cell_index cell)
{
    const cell_level *level = &tree->levels[height];
    cell_box box;
    for (int axis = 0; axis < 3; axis++) {
        int32_t last = ((level->mask[axis] + 1) << level->item_bits[axis]) - 1;
        box.low.at[axis] = cell.at[axis] & ~last;
        box.high.at[axis] = cell.at[axis] | last;
    }
    return box;
}

static inline cell_box chunk_box(const cell_tree *tree, cell_index cell)
{
    const uint8_t *mask = tree->levels[0].mask;
    return (cell_box){{{cell.at[0] & ~mask[0], cell.at[1] & ~mask[1], cell.at[2] & ~mask[2]}},
                      {{cell.at[0] | mask[0], cell.at[1] | mask[1], cell.at[2] | mask[2]}}};
}

cell_box cell_tree_child_box(const cell_tree *tree, int height, cell_index low, uint32_t child)
{
    const cell_level *level = &tree->levels[height];
    cell_box box;
    for (int axis = 0; axis < 3; axis++) {
        int32_t place = (int32_t)(child >> level->shift[axis] & level->mask[axis]);
        box.low.at[axis] = low.at[axis] + (place << level->item_bits[axis]);
        box.high.at[axis] = box.low.at[axis] + (1 << level->item_bits[axis]) - 1;
    }
    return box;
}

/* ---- Nodes ---- */

static size_t node_size(const cell_tree *tree, int height, bool wide)
{
    return height ? sizeof(cell_branch) : sizeof(cell_node) + ((size_t)tree->chunk_cells << wide);
}

static cell_node **children_of(cell_node *branch)
{
    return ((cell_branch *)branch)->children;
}

static const cell_node *child_of(const cell_node *branch, uint32_t number)
{
    return branch ? ((const cell_branch *)branch)->children[number] : NULL;
}

static void retain_node(cell_node *node)
{
    if (node) atomic_fetch_add_explicit(&node->references, 1, memory_order_relaxed);
}

static bool is_shared(cell_node *node)
{
    return atomic_load_explicit(&node->references, memory_order_acquire) > 1;
}

static void release_node(heap *heap, const cell_tree *tree, cell_node *node, int height)
{
    if (!node || atomic_fetch_sub_explicit(&node->references, 1, memory_order_acq_rel) > 1) return;
    for (int i = 0; height && i < BRANCH_CHILDREN; i++) {
        release_node(heap, tree, children_of(node)[i], height - 1);
    }
    heap_free(heap, node, node_size(tree, height, node->wide));
}

cell_tree cell_tree_share(const cell_tree *tree)
{
    retain_node(tree->root);
    return *tree;
}

void cell_tree_release(heap *heap, cell_tree *tree)
{
    release_node(heap, tree, tree->root, tree->height);
    tree->root = NULL;
    tree->bytes = 0;
}

void cell_tree_seek(const cell_tree *tree, cell_index cell, cell_cursor *cursor)
{
    cell_node *node = tree->root;
    int height = tree->height;
    for (; node && height; height--) {
        node = children_of(node)[child_number(&tree->levels[height], cell)];
    }
    cursor->chunk = node;
    cursor->box = LIKELY(height == 0) ? chunk_box(tree, cell) : node_box(tree, height, cell);
}

void cell_tree_prefetch(const cell_tree *tree, cell_index cell)
{
    const cell_node *node = tree->root;
    for (int height = tree->height; node && height; height--) {
        node = child_of(node, child_number(&tree->levels[height], cell));
    }
    if (!node) return;
    __builtin_prefetch(node, 1);
    __builtin_prefetch((const uint8_t *)(node + 1) + chunk_offset(tree, cell), 1);
}

/* ---- Writing ---- */

static void copy_items(const cell_tree *tree, cell_node *to, cell_node *from, int height)
{
    to->filled = from->filled;
    memcpy(to->bands, from->bands, sizeof to->bands);
    if (height) {
        for (int i = 0; i < BRANCH_CHILDREN; i++) {
            children_of(to)[i] = children_of(from)[i];
            retain_node(children_of(to)[i]);
        }
    } else if (to->wide == from->wide) {
        memcpy(to + 1, from + 1, (size_t)tree->chunk_cells << to->wide);
    } else {
        uint16_t *values = (uint16_t *)(to + 1);
        for (uint32_t i = 0; i < tree->chunk_cells; i++) values[i] = (uint16_t)chunk_value(from, i);
    }
}

/* Puts a node of the tree's own in the place of one that is missing, shared or too narrow. */
static bool replace_node(cell_writer *writer, cell_node **place, int height, bool wide)
{
    cell_tree *tree = writer->tree;
    cell_node *old = *place;
    wide |= old && old->wide;
    size_t size = node_size(tree, height, wide);
    cell_node *made = heap_alloc(writer->heap, size);
    if (!made) return false;
    memset(made, 0, size);
    atomic_init(&made->references, 1);
    made->wide = wide;
    tree->bytes += size;
    *place = made;
    if (!old) return true;
    copy_items(tree, made, old, height);
    tree->bytes -= node_size(tree, height, old->wide);
    release_node(writer->heap, tree, old, height);
    return true;
}

static OUT_OF_LINE bool own_chunk(cell_writer *writer, cell_index cell, bool wide)
{
    cell_tree *tree = writer->tree;
    cell_node *parent = NULL;
    cell_node **place = &tree->root;
    for (int height = tree->height;; height--) {
        bool is_new = !*place;
        bool widens = wide && height == 0;
        if ((is_new || is_shared(*place) || widens > (*place)->wide) &&
            !replace_node(writer, place, height, widens)) {
            return false;
        }
        if (is_new && parent) parent->filled++;
        if (height == 0) break;
        parent = *place;
        place = &children_of(parent)[child_number(&tree->levels[height], cell)];
    }
    writer->cursor = (cell_cursor){node_box(tree, 0, cell), *place};
    writer->owns_chunk = true;
    return true;
}

/* As cell_tree_seek, and it notes whether any node on the way is shared. */
static void seek_to_write(cell_writer *writer, cell_index cell)
{
    const cell_tree *tree = writer->tree;
    cell_node *node = tree->root;
    int height = tree->height;
    bool shared = false;
    for (; node && height; height--) {
        shared |= is_shared(node);
        node = children_of(node)[child_number(&tree->levels[height], cell)];
    }
    writer->cursor = (cell_cursor){node_box(tree, height, cell), node};
    writer->owns_chunk = node && !shared && !is_shared(node);
}

static void mark_bands(const cell_tree *tree, cell_node *chunk, cell_index cell)
{
    for (int axis = 0; axis < 3; axis++) {
        const int mask = tree->levels[0].mask[axis];
        chunk->bands[axis][0] |= (uint8_t)(1 << ((cell.at[axis] & mask) >> tree->band_bits[axis]));
        chunk->bands[axis][1] |= (uint8_t)(1 << ((~cell.at[axis] & mask) >> tree->band_bits[axis]));
    }
}

bool cell_writer_set(cell_writer *writer, cell_index cell, uint32_t value, uint32_t *old_value)
{
    if (!cell_box_holds(&writer->cursor.box, cell)) seek_to_write(writer, cell);
    uint32_t offset = chunk_offset(writer->tree, cell);
    uint32_t old = writer->cursor.chunk ? chunk_value(writer->cursor.chunk, offset) : 0;
    *old_value = old;
    if (old == value) return true;
    bool wide = value > UINT8_MAX;
    if ((!writer->cursor.chunk || !writer->owns_chunk || wide > writer->cursor.chunk->wide) &&
        !own_chunk(writer, cell, wide)) {
        return false;
    }
    cell_node *chunk = writer->cursor.chunk;
    chunk->filled = (uint16_t)(chunk->filled + (old == 0) - (value == 0));
    if (old == 0) mark_bands(writer->tree, chunk, cell);
    if (chunk->wide) {
        ((uint16_t *)(chunk + 1))[offset] = (uint16_t)value;
    } else {
        ((uint8_t *)(chunk + 1))[offset] = (uint8_t)value;
    }
    return true;
}

/* Returns whether it freed the node. An empty node is never shared, and nor are those above it. */
static bool prune(cell_writer *writer, cell_node **place, int height, cell_index cell)
{
    cell_tree *tree = writer->tree;
    cell_node *node = *place;
    if (!node) return false;
    if (height) {
        cell_node **child = &children_of(node)[child_number(&tree->levels[height], cell)];
        if (prune(writer, child, height - 1, cell)) node->filled--;
    }
    if (node->filled) return false;
    size_t size = node_size(tree, height, node->wide);
    tree->bytes -= size;
    heap_free(writer->heap, node, size);
    *place = NULL;
    return true;
}

void cell_writer_prune(cell_writer *writer, cell_index cell)
{
    prune(writer, &writer->tree->root, writer->tree->height, cell);
    *writer = cell_writer_of(writer->heap, writer->tree);
}

/* ---- Searching ---- */

typedef struct chunk_search {
    const cell_tree *tree;
    work *work;
    chunk_visitor visit;
    void *user;
} chunk_search;

/* `box` lies within the node. */
static bool visit_chunks(const chunk_search *search, const cell_node *node, int height,
                         const cell_box *box)
{
    if (height == 0) return search->visit(search->user, node, box);
    const cell_level *level = &search->tree->levels[height];
    cell_box items;
    for (int axis = 0; axis < 3; axis++) {
        items.low.at[axis] = box->low.at[axis] >> level->item_bits[axis];
        items.high.at[axis] = box->high.at[axis] >> level->item_bits[axis];
    }
    cell_index item = items.low;
    do {
        cell_box within;
        for (int axis = 0; axis < 3; axis++) {
            within.low.at[axis] = item.at[axis] << level->item_bits[axis];
            within.high.at[axis] = within.low.at[axis] + (1 << level->item_bits[axis]) - 1;
        }
        const cell_node *child = child_of(node, child_number(level, within.low));
        if (!child) continue;
        cell_box_clip(&within, box);
        if (!visit_chunks(search, child, height - 1, &within)) return false;
    } while (work_spend(search->work, 2) && cell_box_next(&items, &item));
    return true;
}

bool cell_tree_each_chunk(const cell_tree *tree, const cell_box *box, work *work,
                          chunk_visitor visit, void *user)
{
    const chunk_search search = {tree, work, visit, user};
    return !tree->root || visit_chunks(&search, tree->root, tree->height, box);
}

static bool chunks_are_equal(const cell_tree *tree, const cell_node *a, const cell_node *b)
{
    if (!a || !b || a->filled != b->filled) return false;
    if (a->wide == b->wide) return !memcmp(a + 1, b + 1, (size_t)tree->chunk_cells << a->wide);
    for (uint32_t i = 0; i < tree->chunk_cells; i++) {
        if (chunk_value(a, i) != chunk_value(b, i)) return false;
    }
    return true;
}

static bool visit_differences(const chunk_search *search, const cell_node *node,
                              const cell_node *other, int height, cell_box box)
{
    const cell_tree *tree = search->tree;
    if (node == other) return true;
    if (height == 0) {
        cell_box grid = cell_tree_box(tree);
        cell_box_clip(&box, &grid);
        return chunks_are_equal(tree, node, other) || search->visit(search->user, node, &box);
    }
    for (uint32_t i = 0; i < BRANCH_CHILDREN; i++) {
        if (child_of(node, i) == child_of(other, i)) continue;
        if (!visit_differences(search, child_of(node, i), child_of(other, i), height - 1,
                               cell_tree_child_box(tree, height, box.low, i))) {
            return false;
        }
    }
    return true;
}

bool cell_tree_each_difference(const cell_tree *tree, const cell_tree *other, chunk_visitor visit,
                               void *user)
{
    const chunk_search search = {tree, NULL, visit, user};
    return visit_differences(&search, tree->root, other->root, tree->height,
                             node_box(tree, tree->height, (cell_index){{0, 0, 0}}));
}
