/* Reading and editing the cells of a body's tile map. */
#include <string.h>

#include <carom/tiles.h>

#include "shape/tiles/edit.h"
#include "world/record.h"
#include "world/view.h"

/* For each cell. A listed one takes a walk down the tree; those of a block are found together. */
enum { LISTED_CELL_WORK = 16, BLOCK_CELL_WORK = 2 };

static carom_status find_tiles(carom_context *context, const carom_view *view, carom_id id,
                               uint32_t *slot)
{
    *slot = view_find(view, id);
    if (*slot == NO_SLOT) return fail_unknown_id(context, id);
    if (body_type(view_keyed_core(view, *slot)) == CAROM_SHAPE_TILES) return CAROM_OK;
    return context_fail(context, CAROM_BAD_ARGS, "id must be a body of tiles, but %u is not", id);
}

/* An empty block has its high corner just below its low one. */
static carom_status check_block(carom_context *context, const cell_tree *tree, int dims,
                                const uint32_t *min, const uint32_t *size, cell_box *block)
{
    *block = cell_tree_box(tree);
    for (int axis = 0; axis < dims; axis++) {
        const uint64_t length = (uint64_t)tree->size[axis];
        const uint64_t start = min ? min[axis] : 0;
        const uint64_t end = size ? start + size[axis] : start < length ? length : start + 1;
        if (end > length) {
            return context_fail(context, CAROM_BAD_ARGS,
                                "min and size must stay in the grid, which is %llu cells along %c, "
                                "but they reach to %llu",
                                (unsigned long long)length, "xyz"[axis], (unsigned long long)end);
        }
        block->low.at[axis] = (int32_t)start;
        block->high.at[axis] = (int32_t)end - 1;
    }
    return CAROM_OK;
}

static carom_status check_parts(carom_context *context, const cell_tree *tree,
                                const carom_tile_edit *edit)
{
    const cell_box all = cell_tree_box(tree);
    const uint64_t count = cell_box_count(&all);
    for (size_t i = 0; i < edit->part_count; i++) {
        if (edit->parts[i] < count) continue;
        return context_fail(context, CAROM_BAD_ARGS,
                            "parts must be below %llu, the number of cells, got %u",
                            (unsigned long long)count, (unsigned)edit->parts[i]);
    }
    return CAROM_OK;
}

static carom_status check_edit(carom_context *context, const cell_tree *tree, int dims,
                               const carom_tile_edit *edit, tile_changes *changes)
{
    *changes = (tile_changes){edit->part_count, edit->parts, edit->values, .value = edit->value};
    if (edit->parts) {
        TRY(check_parts(context, tree, edit));
    } else {
        TRY(check_block(context, tree, dims, edit->min, edit->size, &changes->block));
        changes->count = (size_t)cell_box_count(&changes->block);
    }
    if (!edit->values && !edit->parts) return tiles_check_values(context, "value", &edit->value, 1);
    const size_t given = edit->values ? edit->value_count : 0;
    if (given == changes->count) return tiles_check_values(context, "values", edit->values, given);
    return context_fail(context, CAROM_BAD_ARGS,
                        "values must have %zu, one for each cell given, got %zu", changes->count,
                        given);
}

static carom_status apply(carom_context *context, carom_world *world, uint32_t slot,
                          const tile_changes *changes)
{
    SCRATCH_SCOPE(scratch, context);
    cell_change *log =
        scratch_alloc(scratch, changes->count < MAX_UNDO ? changes->count : MAX_UNDO, sizeof *log);
    if (!log) return context_out_of_memory(context);
    TRY(world_reserve(context, world, &(needs){.touches = 1, .copies = 1}));

    shape *current = world_extra(world, slot)->shape;
    bool will_be_saved = world->history.open && !(world_marks(world)[slot] & MARK_SAVED);
    shape *edited = tiles_edit(&world->shapes, current, will_be_saved, changes, log);
    if (!edited) return context_out_of_memory(context);
    world_save(world, slot);
    if (edited != current) {
        world_own_extra(world, slot)->shape = edited;
        shape_set_release(&world->shapes, current);
    }
    return CAROM_OK;
}

carom_status carom_world_set_tiles(carom_context *context, carom_world *world, carom_id id,
                                   const carom_tile_edit *edit, size_t *count)
{
    uint32_t slot;
    TRY(find_tiles(context, &world->now, id, &slot));
    const tile_map *map = world_extra(world, slot)->shape->built;
    tile_changes changes;
    TRY(check_edit(context, &map->cells, world->dims, edit, &changes));
    work_spend(&context->work,
               (uint64_t)changes.count * (edit->parts ? LISTED_CELL_WORK : BLOCK_CELL_WORK));
    TRY(context_check_work(context));
    if (changes.count) {
        TRY(apply(context, world, slot, &changes));
        record_tiles(world, id, edit);
        world->replay_work += changes.count;
    }
    if (count) *count = changes.count;
    return CAROM_OK;
}

typedef struct block_reader {
    const cell_tree *tree;
    cell_box block;
    uint32_t *values;
} block_reader;

static bool read_chunk(void *user, const cell_node *chunk, const cell_box *box)
{
    const block_reader *reader = user;
    const int32_t *low = reader->block.low.at;
    const int32_t width = reader->block.high.at[0] - low[0] + 1;
    const int32_t height = reader->block.high.at[1] - low[1] + 1;
    cell_box starts = *box;
    starts.high.at[0] = box->low.at[0];
    cell_index start = starts.low;
    do {
        const int32_t row = start.at[1] - low[1] + height * (start.at[2] - low[2]);
        uint32_t *to = reader->values + (start.at[0] - low[0] + width * row);
        uint32_t offset = chunk_offset(reader->tree, start);
        for (int32_t x = start.at[0]; x <= box->high.at[0]; x++)
            *to++ = chunk_value(chunk, offset++);
    } while (cell_box_next(&starts, &start));
    return true;
}

carom_status carom_view_get_tiles(carom_context *context, const carom_view *view, carom_id id,
                                  const uint32_t *min, const uint32_t *size,
                                  carom_tile_values *result)
{
    uint32_t slot;
    TRY(find_tiles(context, view, id, &slot));
    const tile_map *map = view_extra(view, slot)->shape->built;
    block_reader reader = {.tree = &map->cells};
    TRY(check_block(context, reader.tree, view->world->dims, min, size, &reader.block));
    const size_t count = (size_t)cell_box_count(&reader.block);
    TRY(context_check_result(context, count * sizeof(uint32_t)));
    work_spend(&context->work, count / 2);
    TRY(context_check_work(context));

    RESULT_SCOPE(results, context);
    reader.values = scratch_alloc(results, count, sizeof(uint32_t));
    if (!reader.values) return context_out_of_memory(context);
    memset(reader.values, 0, count * sizeof(uint32_t));
    if (count)
        cell_tree_each_chunk(reader.tree, &reader.block, &context->work, read_chunk, &reader);
    *result = (carom_tile_values){reader.values, count};
    return context_check_work(context);
}
