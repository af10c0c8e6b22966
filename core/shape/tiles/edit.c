#include "shape/tiles/edit.h"

#include <string.h>

enum { RECALL_WORK = 64 }; /* for a change: copying its chunk, and the branches above that */

/* Goes through the changes in turn. */
typedef struct change_cursor {
    const tile_changes *changes;
    size_t next;
    cell_index cell;
    uint32_t value;
} change_cursor;

static inline bool next_change(change_cursor *cursor, const cell_tree *tree)
{
    const tile_changes *changes = cursor->changes;
    if (cursor->next == changes->count) return false;
    if (changes->parts) {
        cursor->cell = cell_of_number(tree, changes->parts[cursor->next]);
    } else if (cursor->next == 0) {
        cursor->cell = changes->block.low;
    } else {
        cell_box_next(&changes->block, &cursor->cell);
    }
    cursor->value = changes->values ? changes->values[cursor->next] : changes->value;
    cursor->next++;
    return true;
}

static void set_source(tile_map *map, const shape *source)
{
    map->source = (uintptr_t)source;
    map->source_hash = source->hash;
}

/* Nodes do not know who shares them, so this is an estimate: a copy counts those that it made, and
 * the rest too once its source has gone. */
void tiles_charge(shape_set *set, const shape *copy)
{
    const shape_use *use = shape_set_use_of(set, copy);
    if (!use->shape || copy->by_content) return;
    const tile_map *map = copy->built;
    charge charge = {.undo = map->undo.capacity, .lender = NO_ACCOUNT};
    if (!map->newer) {
        charge.own = map->own_bytes < map->cells.bytes ? map->own_bytes : map->cells.bytes;
        charge.borrowed = map->cells.bytes - charge.own + map->palette->bytes;
        charge.lender = shape_set_account_of(set, map->source, map->source_hash);
    }
    charges_set(&set->charges, use->account, charge);
}

shape *tiles_copy(shape_set *set, const shape *source)
{
    shape *copy = shape_create(shape_set_allocator(set), &source->given, set->dims);
    if (!copy) return NULL;
    tile_map *map = copy->built;
    map->editor = set;
    set_source(map, source);
    copy->heap.used -= map->cells.bytes + map->palette->bytes;
    bool is_held = shape_set_hold(set, copy);
    shape_release(copy);
    return is_held ? copy : NULL;
}

/* An edit that changes nothing leaves the map shared. */
static shape *edit_copy(shape_set *set, shape *current, const tile_changes *changes)
{
    shape *copy = tiles_copy(set, current);
    if (!copy) return NULL;
    tile_map *map = copy->built;
    heap nodes = heap_make(&map->allocator);
    cell_writer writer = cell_writer_of(&nodes, &map->cells);
    change_cursor cursor = {.changes = changes};
    bool fits = true;
    while (fits && next_change(&cursor, writer.tree)) {
        fits = cell_writer_put(&writer, cursor.cell, cursor.value);
    }
    map->own_bytes = nodes.used;
    if (fits && map->cells.root != ((const tile_map *)current->built)->cells.root) return copy;
    shape_set_release(set, copy);
    return fits ? current : NULL;
}

/* Logs the cells that really change. Chunks are pruned only at the end, so that an edit which runs
 * out of memory can be taken back with none. */
static bool edit_in_place(heap *heap, cell_tree *tree, const tile_changes *changes,
                          cell_change *log, size_t *logged)
{
    cell_writer writer = cell_writer_of(heap, tree);
    change_cursor cursor = {.changes = changes};
    /* In a large map scattered cells are all out of the cache, and are best waited for together. */
    for (size_t i = 0; changes->parts && i < changes->count; i++) {
        cell_tree_prefetch(tree, cell_of_number(tree, changes->parts[i]));
    }
    size_t count = 0;
    bool fits = true;
    bool emptied = false;
    while (fits && next_change(&cursor, tree)) {
        uint32_t old;
        fits = cell_writer_set(&writer, cursor.cell, cursor.value, &old);
        if (!fits || old == cursor.value) continue;
        log[count++] = (cell_change){cell_number(tree, cursor.cell), old};
        emptied |= cell_writer_emptied(&writer);
    }
    for (size_t i = count; !fits && i-- > 0;) {
        cell_writer_set(&writer, cell_of_number(tree, log[i].number), log[i].value, &(uint32_t){0});
    }
    if (!fits) cell_writer_prune(&writer, cursor.cell);
    for (size_t i = 0; (emptied || !fits) && i < count; i++) {
        cell_writer_prune(&writer, cell_of_number(tree, log[i].number));
    }
    *logged = count;
    return fits;
}

/* Moves the cells on to `next`, which has none, and leaves `map` to be worked out from there. */
static void hand_over(tile_map *map, shape *next)
{
    tile_map *newer = next->built;
    const cell_tree none = newer->cells;
    newer->cells = map->cells;
    newer->older = map;
    newer->source = map->source;
    newer->source_hash = map->source_hash;
    newer->own_bytes = map->own_bytes;
    map->cells = none;
    map->newer = shape_retain(next);
    map->own_bytes = 0;
}

/* Whether one body has it, and no other body, past or present, in any world. */
static bool is_private(const shape_set *set, const shape *shape)
{
    const tile_map *map = shape->built;
    return map->editor == set && shape_set_use_of(set, shape)->count == 1 &&
           atomic_load_explicit(&shape->references, memory_order_acquire) == (map->older ? 2 : 1);
}

static shape *edit_private(shape_set *set, shape *current, bool keeps_current,
                           const tile_changes *changes, cell_change *log)
{
    tile_map *map = current->built;
    tile_map *undoer = keeps_current ? map : map->older;
    const bool logs = keeps_current || map->older;
    size_t most = changes->count + (logs ? undoer->undo_count : 0);
    if (most > MAX_UNDO) return edit_copy(set, current, changes);

    heap other = heap_make(&map->allocator);
    if (logs && !buffer_reserve(&other, &undoer->undo, most, sizeof *log)) return NULL;
    shape *next = NULL;
    if (keeps_current) {
        next = tiles_copy(set, current);
        if (!next) return NULL;
        cell_tree_release(&other, &((tile_map *)next->built)->cells);
    }
    heap nodes = heap_make(&map->allocator);
    size_t logged;
    bool fits = edit_in_place(&nodes, &map->cells, changes, log, &logged);
    map->own_bytes += nodes.used;
    atomic_store_explicit(&map->content_hash, 0, memory_order_relaxed);
    if (!fits) {
        shape_set_release(set, next);
        return NULL;
    }
    if (logs) {
        memcpy((cell_change *)undoer->undo.data + undoer->undo_count, log, logged * sizeof *log);
        undoer->undo_count += logged;
    }
    if (!next) return current;
    hand_over(map, next);
    return next;
}

shape *tiles_edit(shape_set *set, shape *current, bool keeps_current, const tile_changes *changes,
                  cell_change *log)
{
    shape *edited;
    if (is_private(set, current)) {
        edited = edit_private(set, current, keeps_current, changes, log);
        const tile_map *older = ((const tile_map *)current->built)->older;
        if (older) tiles_charge(set, older->shape);
        tiles_charge(set, current);
    } else {
        edited = edit_copy(set, current, changes);
    }
    if (edited && edited != current) tiles_charge(set, edited);
    return edited;
}

uint64_t tiles_content_hash(const shape_set *set, const shape *copy)
{
    tile_map *map = copy->built;
    const bool keeps = map->editor == set && !map->newer;
    uint64_t hash = keeps ? atomic_load_explicit(&map->content_hash, memory_order_relaxed) : 0;
    if (hash) return hash;
    hash = shape_key_of(set->secret, &copy->given, copy, set->dims).hash;
    if (keeps) atomic_store_explicit(&map->content_hash, hash, memory_order_relaxed);
    return hash;
}

/* ---- The past ---- */

/* For a version whose `newer` has its cells. */
static bool undo_edits(tile_map *map)
{
    tile_map *newer = map->newer->built;
    heap heap = heap_make(&map->allocator);
    cell_tree cells = cell_tree_share(&newer->cells);
    cell_writer writer = cell_writer_of(&heap, &cells);
    const cell_change *changes = map->undo.data;
    for (size_t i = map->undo_count; i-- > 0;) {
        if (cell_writer_put(&writer, cell_of_number(&cells, changes[i].number), changes[i].value)) {
            continue;
        }
        cell_tree_release(&heap, &cells);
        return false;
    }
    map->cells = cells;
    map->own_bytes = heap.used;
    set_source(map, map->newer);
    buffer_free(&heap, &map->undo);
    map->undo_count = 0;
    newer->older = NULL;
    shape_release(map->newer);
    map->newer = NULL;
    return true;
}

/* The versions in between get their cells too, so that each edit is undone only once. */
bool tiles_recall(shape_set *set, shape *past, work *work)
{
    tile_map *wanted = past->built;
    if (!wanted->newer) return true;
    tile_map *map = wanted;
    while (((tile_map *)map->newer->built)->newer) map = map->newer->built;
    for (;; map = map->older) {
        work_spend(work, map->undo_count * RECALL_WORK);
        if (!undo_edits(map)) return false;
        tiles_charge(set, map->shape);
        if (map == wanted) return true;
    }
}
