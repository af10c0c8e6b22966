#include "world/shape_table.h"

#include <string.h>

#include "shape/shape_serializer.h"
#include "shape/tiles/edit.h"
#include "shape/tiles/serializer.h"

/* In place of a shape's head: a past version of a tile map follows, as the number of an earlier
 * shape and the cells that differ from it. */
enum { HEAD_OF_CHANGED_TILES = 0x10000 | CAROM_SHAPE_TILES };

/* ---- Writing ---- */

typedef struct listing {
    shape_numbers numbers;
    const shape **shapes;
    uint32_t count;

    /* With history: for each shape, the earlier one that it is written as changes to, or
     * CAROM_NONE; and for each slot, the last tile map listed for it that has its cells. */
    uint32_t *bases;
    const shape **maps;
} listing;

static void list_shape(listing *listing, const shape *shape)
{
    if (!shape || !shape_has_arrays(shape->given.type)) return;
    uint32_t *number = &listing->numbers.by_index[shape_set_index_of(listing->numbers.set, shape)];
    if (*number != CAROM_NONE) return;
    *number = listing->count;
    listing->shapes[listing->count++] = shape;
}

static const tile_map *map_of(const shape *shape)
{
    return shape && shape->given.type == CAROM_SHAPE_TILES ? shape->built : NULL;
}

/* The tile maps listed so far, by the hash of their content. Open addressing, as large as the set.
 */
typedef struct listed_map {
    const shape *shape;
    uint64_t hash;
} listed_map;

/* An edited map may equal another map. A restored world has the two as one, so they are listed as
 * one, and equal worlds give equal dumps. */
static void list_map_once(listing *listing, listed_map *listed, const shape *map)
{
    const shape_set *set = listing->numbers.set;
    uint32_t *number = &listing->numbers.by_index[shape_set_index_of(set, map)];
    if (*number != CAROM_NONE) return;
    const uint64_t hash =
        map->by_content ? map->hash : shape_key_of(set->secret, &map->given, map, set->dims).hash;
    size_t at = hash & (set->capacity - 1);
    for (; listed[at].shape; at = (at + 1) & (set->capacity - 1)) {
        if (listed[at].hash != hash || !tiles_are_equal(listed[at].shape, map)) continue;
        *number = shape_number(&listing->numbers, listed[at].shape);
        return;
    }
    listed[at] = (listed_map){map, hash};
    list_shape(listing, map);
}

static carom_status list_present_shapes(carom_context *context, listing *listing,
                                        const carom_world *world, const uint32_t *slots)
{
    const shape_set *set = &world->shapes;
    SCRATCH_SCOPE(scratch, context);
    listed_map *listed = NULL;
    if (set->edited_count) {
        listed = scratch_alloc(scratch, set->capacity, sizeof *listed);
        if (!listed) return context_out_of_memory(context);
        memset(listed, 0, set->capacity * sizeof *listed);
    }
    for (uint32_t i = 0; set->count && i < world->body_count; i++) {
        const shape *shape = world_extra(world, slots[i])->shape;
        if (listed && map_of(shape)) {
            list_map_once(listing, listed, shape);
        } else {
            list_shape(listing, shape);
        }
    }
    return CAROM_OK;
}

static uint32_t find_base(const listing *listing, const shape *past, uint32_t slot)
{
    if (!map_of(past)) return CAROM_NONE;
    const shape *newer = map_of(past)->newer;
    if (newer && shape_set_use_of(listing->numbers.set, newer)->shape &&
        shape_number(&listing->numbers, newer) != CAROM_NONE) {
        return shape_number(&listing->numbers, newer);
    }
    const shape *later = listing->maps[slot];
    if (!later || !tiles_differ_only_in_cells(past, later)) return CAROM_NONE;
    return shape_number(&listing->numbers, later);
}

static void list_past_shape(listing *listing, const shape *shape, uint32_t slot)
{
    const uint32_t number = listing->count;
    list_shape(listing, shape);
    if (listing->count > number) listing->bases[number] = find_base(listing, shape, slot);
    if (map_of(shape) && !map_of(shape)->newer) listing->maps[slot] = shape;
}

static void list_past_shapes(listing *listing, const carom_world *world)
{
    for (uint32_t slot = 0; slot < world->slot_count; slot++) {
        const shape *shape = world_extra(world, slot)->shape;
        listing->maps[slot] = map_of(shape) ? shape : NULL;
    }
    const uint64_t oldest = history_oldest(&world->history, world->tick);
    for (uint64_t tick = world->tick + 1; oldest && tick > oldest; tick--) {
        const history_frame *frame = history_frame_of(&world->history, tick);
        const body_copy *copies = frame->copies.data;
        for (uint32_t i = 0; i < frame->copy_count; i++) {
            list_past_shape(listing, copies[i].extra.shape, copies[i].slot);
        }
    }
}

static void write_shape(serializer *writer, const shape *shape)
{
    write_word(writer, shape_head(&shape->given));
    shape_write(writer, &shape->given, shape->dims);
}

carom_status shape_table_write(scratch *scratch, serializer *writer, const carom_world *world,
                               const uint32_t *slots, bool history, shape_numbers *numbers)
{
    const shape_set *set = &world->shapes;
    *numbers = (shape_numbers){set, scratch_alloc(scratch, set->capacity, sizeof(uint32_t))};
    SCRATCH_SCOPE(working, scratch->context);
    listing listing = {
        *numbers, .shapes = (const shape **)scratch_alloc(working, set->count, sizeof(shape *))};
    if (!numbers->by_index || !listing.shapes) return context_out_of_memory(scratch->context);
    for (size_t i = 0; i < set->capacity; i++) numbers->by_index[i] = CAROM_NONE;
    TRY(list_present_shapes(scratch->context, &listing, world, slots));
    const uint32_t present_count = listing.count;
    if (history && set->count) {
        listing.bases = scratch_alloc(working, set->count, sizeof(uint32_t));
        listing.maps = (const shape **)scratch_alloc(working, world->slot_count, sizeof(shape *));
        if (!listing.bases || !listing.maps) return context_out_of_memory(scratch->context);
        list_past_shapes(&listing, world);
    }

    write_word(writer, listing.count);
    for (uint32_t i = 0; i < listing.count && !writer->refused; i++) {
        const uint32_t base = i < present_count ? CAROM_NONE : listing.bases[i];
        if (base == CAROM_NONE) {
            write_shape(writer, listing.shapes[i]);
            continue;
        }
        write_array(writer, (const uint32_t[]){HEAD_OF_CHANGED_TILES, base}, 2);
        tiles_write_changes(writer, listing.shapes[i], listing.shapes[base]);
    }
    return CAROM_OK;
}

uint32_t shape_number(const shape_numbers *numbers, const shape *shape)
{
    return shape ? numbers->by_index[shape_set_index_of(numbers->set, shape)] : CAROM_NONE;
}

/* ---- Reading ---- */

static carom_status read_changed_tiles(carom_context *context, deserializer *reader,
                                       carom_world *world, const shape_table *table, shape **made)
{
    const uint32_t base = read_word(reader);
    if (base >= table->count || table->shapes[base]->given.type != CAROM_SHAPE_TILES) {
        return context_fail(context, CAROM_BAD_ARGS, "its table has changes to no tile map");
    }
    *made = tiles_copy(&world->shapes, table->shapes[base]);
    bool fits = *made && tiles_read_changes(reader, *made);
    carom_status status = fits ? reader_check(context, reader) : context_out_of_memory(context);
    if (status == CAROM_OK) {
        tiles_charge(&world->shapes, *made);
    } else {
        shape_set_release(&world->shapes, *made);
    }
    return status;
}

static carom_status read_shape(carom_context *context, deserializer *reader, carom_world *world,
                               const shape_table *table, shape **made)
{
    carom_shape given = {0};
    const uint32_t head = read_word(reader);
    if (head == HEAD_OF_CHANGED_TILES)
        return read_changed_tiles(context, reader, world, table, made);
    if (!shape_read_head(head, &given) || head & ~(uint32_t)SHAPE_HEAD_BITS ||
        given.type == CAROM_SHAPE_LIKE || !shape_has_arrays(given.type)) {
        return context_fail(context, CAROM_BAD_ARGS, "its table has a shape of a wrong type");
    }
    shape_read(reader, &given, world->dims);
    TRY(reader_check(context, reader));
    TRY(shape_check(context, &given, world->dims));
    *made = shape_set_intern(&world->shapes, &given);
    return *made ? CAROM_OK : context_out_of_memory(context);
}

carom_status shape_table_read(scratch *scratch, deserializer *reader, carom_world *world,
                              shape_table *table)
{
    carom_context *context = scratch->context;
    const size_t count = read_word(reader);
    if (count > reader_left(reader) / 2) reader->cut_short = true;
    TRY(reader_check(context, reader));
    table->shapes = (shape **)scratch_alloc(scratch, count, sizeof(shape *));
    if (!table->shapes) return context_out_of_memory(context);
    for (; table->count < count; table->count++) {
        TRY(read_shape(context, reader, world, table, &table->shapes[table->count]));
    }
    return CAROM_OK;
}

void shape_table_release(carom_world *world, shape_table *table)
{
    while (table->count) shape_set_release(&world->shapes, table->shapes[--table->count]);
}

carom_status shape_table_resolve(carom_context *context, const shape_table *table, carom_body *body,
                                 shape_source *source)
{
    *source = shape_source_of(NULL);
    if (body->shape.type != CAROM_SHAPE_LIKE) return CAROM_OK;
    if (body->shape.id >= table->count) {
        return context_fail(context, CAROM_BAD_ARGS, "the shape of body %u is not in its table",
                            body->id);
    }
    source->made = table->shapes[body->shape.id];
    body->shape = source->made->given;
    return CAROM_OK;
}
