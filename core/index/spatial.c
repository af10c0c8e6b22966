/* The public grid and quadtree: the worlds' own, with a store of the caller's items beside them. */
#include <string.h>

#include <carom/spatial.h>

#include "index/broadphase.h"

#define LIVE (UINT32_MAX - 1)
#define NO_HANDLE UINT32_MAX

typedef struct catalogue {
    heap heap;
    bool uses_tree;
    broadphase index; /* one half of it stays empty */
    size_t item_size;
    buffer items;
    buffer links; /* by handle: LIVE, or the next free one */
    uint32_t handle_count, free, count;
} catalogue;

struct carom_grid {
    catalogue catalogue;
};

struct carom_quadtree {
    catalogue catalogue;
};

static bool read_box(carom_aabb2 box, bounds *read)
{
    *read = (bounds){{box.min.x, box.min.y, 0}, {box.max.x, box.max.y, 0}};
    bounds reals = {{-CAROM_MAX_REAL, -CAROM_MAX_REAL, 0}, {CAROM_MAX_REAL, CAROM_MAX_REAL, 0}};
    return bounds_meet(read, read, 2) && bounds_axes_within(read, &reals, 2) == 2;
}

static void *create(size_t item_size, const carom_allocator *allocator, float cell,
                    const quadtree_settings *tree)
{
    heap heap = heap_make(allocator);
    catalogue *made = heap_alloc(&heap, sizeof *made);
    if (!made) return NULL;
    *made = (catalogue){.heap = heap, .uses_tree = tree, .item_size = item_size, .free = NO_HANDLE};
    grid_init(&made->index.grid, 2, cell, true);
    quadtree_init(&made->index.tree, 2, tree ? tree : &(quadtree_settings){0}, true);
    return made;
}

static void destroy(catalogue *catalogue)
{
    heap heap = catalogue->heap;
    grid_free(&heap, &catalogue->index.grid);
    quadtree_free(&heap, &catalogue->index.tree);
    buffer_free(&heap, &catalogue->items);
    buffer_free(&heap, &catalogue->links);
    heap_free(&heap, catalogue, sizeof *catalogue);
}

static void *room_of(const catalogue *catalogue, carom_handle handle)
{
    return (char *)catalogue->items.data + handle * catalogue->item_size;
}

/* NULL if the handle is not live. */
static void *item_at(const catalogue *catalogue, carom_handle handle)
{
    bool live =
        handle < catalogue->handle_count && ((uint32_t *)catalogue->links.data)[handle] == LIVE;
    return live ? room_of(catalogue, handle) : NULL;
}

static bool reserve(catalogue *catalogue)
{
    heap *heap = &catalogue->heap;
    uint32_t room = catalogue->count + 1;
    uint32_t handles = catalogue->handle_count + (catalogue->free == NO_HANDLE);
    size_t item_size = catalogue->item_size ? catalogue->item_size : 1;
    return buffer_reserve(heap, &catalogue->items, handles, item_size) &&
           buffer_reserve(heap, &catalogue->links, handles, sizeof(uint32_t)) &&
           (catalogue->uses_tree ? quadtree_reserve(heap, &catalogue->index.tree, room, handles)
                                 : grid_reserve(heap, &catalogue->index.grid, room, handles));
}

static carom_status insert(catalogue *catalogue, const void *item, carom_aabb2 given,
                           carom_handle *inserted)
{
    bounds box;
    if (!read_box(given, &box) || (catalogue->item_size && !item)) return CAROM_BAD_ARGS;
    if (catalogue->count == MAX_HANDLES) return CAROM_TOO_LARGE;

    /* The item may be one of those stored, which making room can move. */
    uintptr_t offset = (uintptr_t)item - (uintptr_t)catalogue->items.data;
    bool is_stored = offset < catalogue->items.capacity;
    if (!reserve(catalogue)) return CAROM_OUT_OF_MEMORY;
    if (is_stored) item = (char *)catalogue->items.data + offset;

    uint32_t *links = catalogue->links.data;
    carom_handle handle =
        catalogue->free == NO_HANDLE ? catalogue->handle_count++ : catalogue->free;
    if (handle == catalogue->free) catalogue->free = links[handle];
    links[handle] = LIVE;
    if (item) memmove(room_of(catalogue, handle), item, catalogue->item_size);
    catalogue->count++;
    if (inserted) *inserted = handle;

    grid *grid = &catalogue->index.grid;
    if (catalogue->uses_tree) {
        quadtree_insert(&catalogue->heap, &catalogue->index.tree, handle, &box);
    } else {
        grid_insert(grid, handle, &box);
        /* A grid that is being filled again after a clear has not shrunk. */
        if (catalogue->count >= grid->layout.tuned.count) grid_settle(&catalogue->heap, grid);
    }
    return CAROM_OK;
}

static carom_status move(catalogue *catalogue, carom_handle handle, carom_aabb2 given)
{
    bounds box;
    if (!item_at(catalogue, handle)) return CAROM_UNKNOWN_ID;
    if (!read_box(given, &box)) return CAROM_BAD_ARGS;
    if (catalogue->uses_tree) {
        quadtree_move(&catalogue->heap, &catalogue->index.tree, handle, &box);
    } else {
        grid_move(&catalogue->index.grid, handle, &box, 2);
        grid_settle(&catalogue->heap, &catalogue->index.grid);
    }
    return CAROM_OK;
}

static carom_status remove_item(catalogue *catalogue, carom_handle handle, void *item)
{
    const void *stored = item_at(catalogue, handle);
    if (!stored) return CAROM_UNKNOWN_ID;
    if (item) memcpy(item, stored, catalogue->item_size);
    ((uint32_t *)catalogue->links.data)[handle] = catalogue->free;
    catalogue->free = handle;
    catalogue->count--;
    if (catalogue->uses_tree) {
        quadtree_remove(&catalogue->index.tree, handle);
    } else {
        grid_remove(&catalogue->index.grid, handle);
        grid_settle(&catalogue->heap, &catalogue->index.grid);
    }
    return CAROM_OK;
}

static void clear(catalogue *catalogue)
{
    grid_clear(&catalogue->index.grid);
    quadtree_clear(&catalogue->index.tree);
    catalogue->handle_count = 0;
    catalogue->count = 0;
    catalogue->free = NO_HANDLE;
}

static carom_status box_of(const catalogue *catalogue, carom_handle handle, carom_aabb2 *box)
{
    if (!item_at(catalogue, handle)) return CAROM_UNKNOWN_ID;
    const broadphase *index = &catalogue->index;
    bounds held = pool_get(catalogue->uses_tree ? &index->tree.pool : &index->grid.pool, handle);
    *box = (carom_aabb2){{held.min[0], held.min[1]}, {held.max[0], held.max[1]}};
    return CAROM_OK;
}

typedef struct tour {
    const catalogue *catalogue;
    carom_item_visitor visit_item;
    carom_pair_visitor visit_pair;
    void *user;
} tour;

static bool visit_items(void *user, uint32_t *handles, size_t count)
{
    const tour *tour = user;
    for (size_t i = 0; i < count; i++) {
        carom_handle handle = handles[i] & ~FOUND_SURELY;
        if (!tour->visit_item(tour->user, handle, item_at(tour->catalogue, handle))) return false;
    }
    return true;
}

static carom_status query(const catalogue *catalogue, carom_aabb2 box, carom_item_visitor visit,
                          void *user)
{
    tour tour = {.catalogue = catalogue, .visit_item = visit, .user = user};
    work unlimited = {INT64_MAX};
    finder finder;
    finder_init(&finder, visit_items, &tour, &unlimited);
    if (!read_box(box, &finder.region)) return CAROM_BAD_ARGS;
    broadphase_find(&catalogue->index, &finder);
    return CAROM_OK;
}

static bool visit_pairs(void *user, const handle_pair *pairs, size_t count)
{
    const tour *tour = user;
    for (const handle_pair *pair = pairs; pair < pairs + count; pair++) {
        bool in_order = pair->a < pair->b;
        if (!tour->visit_pair(tour->user, in_order ? pair->a : pair->b,
                              in_order ? pair->b : pair->a)) {
            return false;
        }
    }
    return true;
}

static void pairs(const catalogue *catalogue, carom_pair_visitor visit, void *user)
{
    tour tour = {.visit_pair = visit, .user = user};
    work unlimited = {INT64_MAX};
    pairer pairer;
    pairer_init(&pairer, visit_pairs, &tour, &unlimited);
    broadphase_pairs(&catalogue->index, &pairer);
}

/* ---- The grid ---- */

carom_status carom_grid_create(float cell_size, size_t item_size, const carom_allocator *allocator,
                               carom_grid **grid)
{
    if (!(cell_size > 0 && cell_size <= CAROM_MAX_REAL)) return CAROM_BAD_ARGS;
    *grid = create(item_size, allocator, cell_size, NULL);
    return *grid ? CAROM_OK : CAROM_OUT_OF_MEMORY;
}

float carom_grid_cell_size(const carom_grid *grid)
{
    return grid->catalogue.index.grid.layout.cell;
}

void carom_grid_destroy(carom_grid *grid)
{
    if (grid) destroy(&grid->catalogue);
}

carom_status carom_grid_insert(carom_grid *grid, const void *item, carom_aabb2 box,
                               carom_handle *handle)
{
    return insert(&grid->catalogue, item, box, handle);
}

carom_status carom_grid_move(carom_grid *grid, carom_handle handle, carom_aabb2 box)
{
    return move(&grid->catalogue, handle, box);
}

carom_status carom_grid_remove(carom_grid *grid, carom_handle handle, void *item)
{
    return remove_item(&grid->catalogue, handle, item);
}

void carom_grid_clear(carom_grid *grid)
{
    clear(&grid->catalogue);
}

const void *carom_grid_get(const carom_grid *grid, carom_handle handle)
{
    return item_at(&grid->catalogue, handle);
}

carom_status carom_grid_box_of(const carom_grid *grid, carom_handle handle, carom_aabb2 *box)
{
    return box_of(&grid->catalogue, handle, box);
}

size_t carom_grid_count(const carom_grid *grid)
{
    return grid->catalogue.count;
}

carom_status carom_grid_query(const carom_grid *grid, carom_aabb2 box, carom_item_visitor visit,
                              void *user)
{
    return query(&grid->catalogue, box, visit, user);
}

void carom_grid_pairs(const carom_grid *grid, carom_pair_visitor visit, void *user)
{
    pairs(&grid->catalogue, visit, user);
}

/* ---- The quadtree ---- */

carom_status carom_quadtree_create(carom_aabb2 bounds, uint32_t max_depth, uint32_t capacity,
                                   size_t item_size, const carom_allocator *allocator,
                                   carom_quadtree **tree)
{
    quadtree_settings settings = {.has_extent = true, .max_depth = max_depth, .capacity = capacity};
    if (!read_box(bounds, &settings.extent) || max_depth > QUADTREE_MAX_DEPTH || capacity == 0) {
        return CAROM_BAD_ARGS;
    }
    *tree = create(item_size, allocator, 0, &settings);
    return *tree ? CAROM_OK : CAROM_OUT_OF_MEMORY;
}

size_t carom_quadtree_node_count(const carom_quadtree *tree)
{
    /* The root has a head, and each split adds one for each child and one for their bounds. */
    return 1 + tree->catalogue.index.tree.pool.heads / 5 * 4;
}

void carom_quadtree_destroy(carom_quadtree *tree)
{
    if (tree) destroy(&tree->catalogue);
}

carom_status carom_quadtree_insert(carom_quadtree *tree, const void *item, carom_aabb2 box,
                                   carom_handle *handle)
{
    return insert(&tree->catalogue, item, box, handle);
}

carom_status carom_quadtree_move(carom_quadtree *tree, carom_handle handle, carom_aabb2 box)
{
    return move(&tree->catalogue, handle, box);
}

carom_status carom_quadtree_remove(carom_quadtree *tree, carom_handle handle, void *item)
{
    return remove_item(&tree->catalogue, handle, item);
}

void carom_quadtree_clear(carom_quadtree *tree)
{
    clear(&tree->catalogue);
}

const void *carom_quadtree_get(const carom_quadtree *tree, carom_handle handle)
{
    return item_at(&tree->catalogue, handle);
}

carom_status carom_quadtree_box_of(const carom_quadtree *tree, carom_handle handle,
                                   carom_aabb2 *box)
{
    return box_of(&tree->catalogue, handle, box);
}

size_t carom_quadtree_count(const carom_quadtree *tree)
{
    return tree->catalogue.count;
}

carom_status carom_quadtree_query(const carom_quadtree *tree, carom_aabb2 box,
                                  carom_item_visitor visit, void *user)
{
    return query(&tree->catalogue, box, visit, user);
}

void carom_quadtree_pairs(const carom_quadtree *tree, carom_pair_visitor visit, void *user)
{
    pairs(&tree->catalogue, visit, user);
}
