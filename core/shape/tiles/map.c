#include "shape/tiles/map.h"

#include "shape/placed_shape.h"
#include "shape/tiles/serializer.h"

/* ---- Checking ---- */

carom_status tiles_check_values(carom_context *context, const char *key, const uint32_t *values,
                                size_t count)
{
    uint32_t all = 0;
    for (size_t i = 0; i < count; i++) all |= values[i];
    if (all <= CAROM_MAX_TILE_VALUE) return CAROM_OK;
    while (*values <= CAROM_MAX_TILE_VALUE) values++;
    return context_fail(context, CAROM_BAD_ARGS, "%s must be at most %d, got %u", key,
                        CAROM_MAX_TILE_VALUE, (unsigned)*values);
}

static carom_status check_grid(carom_context *context, const carom_shape *given, int dims,
                               size_t *cell_count)
{
    double count = 1;
    for (int axis = 0; axis < dims; axis++) count *= given->size[axis];
    if (count == 0) {
        return context_fail(context, CAROM_BAD_ARGS, "shape.size must be at least 1 on each axis");
    }
    if (count > CAROM_MAX_CELLS) {
        return context_fail(context, CAROM_TOO_LARGE,
                            "shape.size must make at most %d cells, got %.0f", CAROM_MAX_CELLS,
                            count);
    }
    *cell_count = (size_t)count;
    carom_vec3 cell = given->cell;
    TRY(check_vec(context, "shape.cell", cell, dims));
    double least = lesser(lesser(cell.x, cell.y), dims == 3 ? cell.z : cell.x);
    if (least > 0) return CAROM_OK;
    return context_fail(context, CAROM_BAD_ARGS, "shape.cell must be > 0 on each axis, got %g",
                        least);
}

/* How far a shape reaches from its origin along each axis. */
static carom_status measure_reach(carom_context *context, const carom_shape *given, int dims,
                                  dvec *reach)
{
    shape *made = shape_create(&context->heap.allocator, given, dims);
    if (!made) return context_out_of_memory(context);
    const affine origin = affine_shift((dvec){0, 0, 0});
    placed_shape placed;
    placed_shape_of_shape(&placed, dims, &origin, &made->given, made);
    *reach = dvec_greater(dvec_absolute(dvec_of(placed.box.min)),
                          dvec_absolute(dvec_of(placed.box.max)));
    shape_release(made);
    return CAROM_OK;
}

static carom_status check_tile(carom_context *context, const carom_tile *tile, carom_vec3 cell,
                               int dims)
{
    TRY(check_vec(context, "one_way", tile->one_way, dims));
    if (tile->shape.type == CAROM_SHAPE_NONE) return CAROM_OK;
    const shape_descriptor *descriptor = shape_descriptor_find((uint32_t)tile->shape.type);
    if (descriptor && descriptor->traits & SHAPE_SCENERY) {
        return context_fail(context, CAROM_BAD_ARGS, "shape.type must not be %s", descriptor->name);
    }
    TRY(shape_check(context, &tile->shape, dims));
    dvec reach = {0, 0, 0};
    TRY(measure_reach(context, &tile->shape, dims, &reach));
    dvec half = dvec_scale(dvec_of(vec_in_dims(cell, dims)), 0.5);
    dvec beyond = dvec_along(reach, half, -(1 + RELATIVE_EPS));
    double most = greater(beyond.x, greater(beyond.y, beyond.z));
    if (most <= 0) return CAROM_OK;
    return context_fail(context, CAROM_BAD_ARGS,
                        "shape must stay inside its cell, whose centre is its origin, but it "
                        "reaches %g beyond",
                        most);
}

static carom_status check_palette(carom_context *context, tiles_reader *reader)
{
    if (reader->palette_count > CAROM_MAX_TILE_VALUE) {
        return context_fail(context, CAROM_TOO_LARGE,
                            "shape.palette must have at most %d entries, got %zu",
                            CAROM_MAX_TILE_VALUE, reader->palette_count);
    }
    for (size_t i = 0; i < reader->palette_count; i++) {
        carom_tile tile;
        tiles_read_tile(reader, &tile);
        carom_status status = check_tile(context, &tile, reader->given->cell, reader->dims);
        if (status == CAROM_OK) continue;
        char cause[sizeof context->error];
        memcpy(cause, context->error, sizeof cause);
        return context_fail(context, status, "shape.palette[%zu].%s", i, cause);
    }
    return CAROM_OK;
}

static bool is_of_map(const carom_shape *given, const tile_map *map, int dims)
{
    for (int axis = 0; axis < 3; axis++) {
        if ((axis < dims ? given->size[axis] : 1) != (uint32_t)map->cells.size[axis]) return false;
    }
    return true;
}

/* Whether the palette is a map's own, and so is known to fit its cells. */
static bool keeps_palette(const carom_shape *given, int dims)
{
    const tile_map *map = tiles_map_of(given);
    return map && given->palette == map->palette->given &&
           given->palette_count == map->palette->count &&
           dvec_is_zero(
               dvec_sub(dvec_of(vec_in_dims(given->cell, dims)), dvec_of(map->palette->cell)));
}

carom_status tiles_check(carom_context *context, const carom_shape *given, int dims)
{
    size_t count = 0;
    TRY(check_grid(context, given, dims, &count));
    if (given->stored ? given->cells != NULL : given->cells_omitted) {
        return context_fail(context, CAROM_BAD_ARGS,
                            "shape must have its cells either in cells or in stored");
    }
    if (tiles_map_of(given) && !is_of_map(given, tiles_map_of(given), dims)) {
        return context_fail(context, CAROM_BAD_ARGS, "shape.size must be that of shape.stored");
    }
    if (given->cells && given->cell_count != count) {
        return context_fail(context, CAROM_BAD_ARGS,
                            "shape.cells must have %zu values, one for each cell, got %zu", count,
                            given->cell_count);
    }
    if (given->cells) TRY(tiles_check_values(context, "shape.cells", given->cells, count));
    if (keeps_palette(given, dims)) return CAROM_OK;
    tiles_reader reader = tiles_reader_of(given, dims);
    return check_palette(context, &reader);
}

uint32_t tiles_palette_traits(const carom_shape *given, int dims)
{
    if (keeps_palette(given, dims)) return tiles_map_of(given)->palette->traits;
    uint32_t traits = 0;
    tiles_reader reader = tiles_reader_of(given, dims);
    for (size_t i = 0; i < reader.palette_count; i++) {
        carom_tile tile;
        tiles_read_tile(&reader, &tile);
        traits |= shape_descriptor_of(tile.shape.type)->traits;
    }
    return traits;
}

/* ---- Palettes ---- */

static size_t palette_size(size_t count)
{
    return sizeof(tile_palette) + count * (sizeof(tile_kind) + sizeof(carom_tile));
}

static void release_palette(heap *heap, tile_palette *palette)
{
    if (!palette || atomic_fetch_sub_explicit(&palette->references, 1, memory_order_acq_rel) > 1) {
        return;
    }
    for (uint32_t i = 0; i < palette->count; i++) shape_release(palette->kinds[i].shape);
    heap_free(heap, palette, palette_size(palette->count));
}

static bool fills_cell(const carom_shape *given, carom_vec3 cell, int dims)
{
    dvec half = dvec_of(vec_in_dims(given->half, dims));
    return given->type == CAROM_SHAPE_BOX && dvec_is_zero(dvec_along(dvec_of(cell), half, -2));
}

static bool keep_tile(heap *heap, tile_palette *palette, uint32_t number, const carom_tile *tile,
                      int dims)
{
    tile_kind *kind = &palette->kinds[number];
    carom_tile *kept = &palette->given[number];
    kept->one_way = kind->one_way = vec_in_dims(tile->one_way, dims);
    palette->traits |= shape_descriptor_of(tile->shape.type)->traits;
    if (fills_cell(&tile->shape, palette->cell, dims)) {
        kept->shape.type = CAROM_SHAPE_BOX;
        kept->shape.half = vec_in_dims(tile->shape.half, dims);
    } else if (tile->shape.type != CAROM_SHAPE_NONE) {
        kind->shape = shape_create(&heap->allocator, &tile->shape, dims);
        if (!kind->shape) return false;
        kept->shape = kind->shape->given;
        palette->bytes += shape_memory(kind->shape);
    }
    kind->is_solid = !kind->shape && dvec_is_zero(dvec_of(kind->one_way));
    return true;
}

static tile_palette *create_palette(heap *heap, tiles_reader *reader)
{
    size_t size = palette_size(reader->palette_count);
    tile_palette *palette = heap_alloc(heap, size);
    if (!palette) return NULL;
    memset(palette, 0, size);
    atomic_init(&palette->references, 1);
    palette->count = (uint32_t)reader->palette_count;
    palette->bytes = size;
    palette->cell = vec_in_dims(reader->given->cell, reader->dims);
    palette->given = (carom_tile *)(palette->kinds + palette->count);
    for (uint32_t i = 0; i < palette->count; i++) {
        carom_tile tile;
        tiles_read_tile(reader, &tile);
        if (keep_tile(heap, palette, i, &tile, reader->dims)) continue;
        release_palette(heap, palette);
        return NULL;
    }
    return palette;
}

/* ---- Maps ---- */

static bool copy_chunk(void *user, const cell_node *chunk, const cell_box *box)
{
    cell_writer *writer = user;
    cell_index cell = box->low;
    do {
        uint32_t value = chunk_value(chunk, chunk_offset(writer->tree, cell));
        if (!cell_writer_put(writer, cell, value)) return false;
    } while (cell_box_next(box, &cell));
    return true;
}

static bool may_share(const tile_map *a, const tile_map *b)
{
    return a->allocator.resize == b->allocator.resize && a->allocator.user == b->allocator.user;
}

static bool fill_cells(heap *heap, tile_map *map, const carom_shape *given, tiles_reader *reader)
{
    cell_writer writer = cell_writer_of(heap, &map->cells);
    const cell_box all = cell_tree_box(&map->cells);
    const tile_map *source = tiles_map_of(given);
    if (source && may_share(source, map)) {
        map->cells = cell_tree_share(&source->cells);
        return true;
    }
    if (source) {
        return cell_tree_each_chunk(&source->cells, &all, &(work){INT64_MAX}, copy_chunk, &writer);
    }
    if (given->stored_size) return tiles_read_blocks(&reader->words, &writer);
    if (!given->cells) return true;
    cell_index cell = all.low;
    const uint32_t *value = given->cells;
    do {
        if (*value && !cell_writer_put(&writer, cell, *value)) return false;
        value++;
    } while (cell_box_next(&all, &cell));
    return true;
}

bool tiles_create(heap *heap, shape *made, const carom_shape *given, int dims)
{
    tile_map *map = heap_alloc(heap, sizeof *map);
    if (!map) return false;
    *map = (tile_map){.shape = made, .allocator = heap->allocator};
    struct heap shared = heap_make(&heap->allocator);
    const uint32_t size[3] = {given->size[0], given->size[1], dims == 3 ? given->size[2] : 1};
    cell_tree_init(&map->cells, size);
    tiles_reader reader = tiles_reader_of(given, dims);
    if (keeps_palette(given, dims) && may_share(tiles_map_of(given), map)) {
        map->palette = tiles_map_of(given)->palette;
        atomic_fetch_add_explicit(&map->palette->references, 1, memory_order_relaxed);
    } else {
        map->palette = create_palette(&shared, &reader);
    }
    if (!map->palette || !fill_cells(&shared, map, given, &reader)) {
        tiles_destroy(heap, map);
        return false;
    }
    const carom_vec3 cell = map->palette->cell;
    made->given = (carom_shape){.type = CAROM_SHAPE_TILES,
                                .size = {size[0], size[1], dims == 3 ? size[2] : 0},
                                .cell = cell,
                                .palette = map->palette->given,
                                .palette_count = map->palette->count,
                                .cells_omitted = true,
                                .stored = map};
    made->reach = dvec_length(
        (dvec){(double)cell.x * size[0], (double)cell.y * size[1], (double)cell.z * size[2]});
    made->built = map;
    heap->used += map->cells.bytes + map->palette->bytes;
    return true;
}

void tiles_destroy(heap *heap, void *built)
{
    tile_map *map = built;
    if (map->newer) ((tile_map *)map->newer->built)->older = NULL;
    shape_release(map->newer);
    buffer_free(heap, &map->undo);
    cell_tree_release(heap, &map->cells);
    release_palette(heap, map->palette);
    heap_free(heap, map, sizeof *map);
}

/* ---- Content ---- */

typedef struct chunk_hasher {
    const cell_tree *tree;
    hasher *hasher;
} chunk_hasher;

/* A chunk that has been edited may be wider than its values need. */
static bool hash_chunk(void *user, const cell_node *chunk, const cell_box *box)
{
    const chunk_hasher *state = user;
    const uint32_t count = state->tree->chunk_cells;
    uint8_t narrowed[CHUNK_CELLS];
    uint32_t all = 0;
    for (uint32_t i = 0; chunk->wide && i < count; i++) {
        all |= chunk_value(chunk, i);
        narrowed[i] = (uint8_t)chunk_value(chunk, i);
    }
    const bool needs_width = all > UINT8_MAX;
    hasher_add_word(state->hasher, (uint64_t)cell_number(state->tree, box->low) << 1 | needs_width);
    hasher_add(state->hasher, chunk->wide == needs_width ? (const void *)(chunk + 1) : narrowed,
               (size_t)count << needs_width);
    return true;
}

void tiles_hash(const shape *shape, hasher *hasher)
{
    const carom_shape *given = &shape->given;
    hasher_add(hasher, given->size, sizeof given->size);
    hasher_add(hasher, &given->cell, sizeof given->cell);
    hasher_add_word(hasher, given->palette_count);
    for (size_t i = 0; i < given->palette_count; i++) {
        const carom_tile *tile = &given->palette[i];
        const hash_key secret = {{hasher->v[0], hasher->v[1]}};
        hasher_add_word(hasher, shape_key_of(secret, &tile->shape, NULL, shape->dims).hash);
        hasher_add(hasher, &tile->one_way, sizeof tile->one_way);
    }
    const cell_tree *tree = &((const tile_map *)shape->built)->cells;
    const cell_box all = cell_tree_box(tree);
    cell_tree_each_chunk(tree, &all, &(work){INT64_MAX}, hash_chunk, &(chunk_hasher){tree, hasher});
}

static bool vecs_are_equal(carom_vec3 a, carom_vec3 b)
{
    return a.x == b.x && a.y == b.y && a.z == b.z;
}

bool tiles_differ_only_in_cells(const shape *a, const shape *b)
{
    const carom_shape *one = &a->given;
    const carom_shape *other = &b->given;
    if (memcmp(one->size, other->size, sizeof one->size) != 0 ||
        !vecs_are_equal(one->cell, other->cell) || one->palette_count != other->palette_count) {
        return false;
    }
    for (size_t i = 0; one->palette != other->palette && i < one->palette_count; i++) {
        if (!vecs_are_equal(one->palette[i].one_way, other->palette[i].one_way) ||
            !shape_fields_are_equal(&one->palette[i].shape, &other->palette[i].shape, a->dims)) {
            return false;
        }
    }
    return true;
}

static bool stop(void *user, const cell_node *chunk, const cell_box *box)
{
    (void)user, (void)chunk, (void)box;
    return false;
}

bool tiles_are_equal(const shape *a, const shape *b)
{
    return tiles_differ_only_in_cells(a, b) &&
           cell_tree_each_difference(&((const tile_map *)a->built)->cells,
                                     &((const tile_map *)b->built)->cells, stop, NULL);
}
