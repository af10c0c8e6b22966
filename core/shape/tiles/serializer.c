#include "shape/tiles/serializer.h"

#include "shape/shape_serializer.h"

/* The first word of a palette's entry. */
enum { TILE_SHAPE_TYPE = 0xFF, TILE_CLOSED = 1 << 8, TILE_ONE_WAY = 1 << 9 };

/* The first word of a block. The numbers of its lowest and highest cells follow, and then any
 * values, x fastest. */
enum {
    BLOCK_END,
    BLOCK_BYTES,
    BLOCK_HALF_WORDS,
    BLOCK_FILLED, /* with the value in this word's high half. Of 256 cells at most, to bound its
                     work */
    BLOCK_KIND = 0xFFFF,
};

/* ---- Writing ---- */

static void write_palette(serializer *writer, const carom_shape *given, int dims)
{
    size_t count = given->palette ? given->palette_count : 0;
    write_word(writer, (uint32_t)count);
    for (const carom_tile *tile = given->palette; count > 0; tile++, count--) {
        bool closed = tile->shape.type == CAROM_SHAPE_CHAIN && tile->shape.closed;
        bool is_one_way = !dvec_is_zero(dvec_of(vec_in_dims(tile->one_way, dims)));
        write_word(writer, (uint32_t)tile->shape.type | (closed ? TILE_CLOSED : 0u) |
                               (is_one_way ? TILE_ONE_WAY : 0u));
        if (is_one_way) write_array(writer, &tile->one_way, (size_t)dims);
        shape_write(writer, &tile->shape, dims);
    }
}

static void write_head(serializer *writer, uint32_t head, uint32_t first, uint32_t last)
{
    write_array(writer, (const uint32_t[]){head, first, last}, 3);
}

/* In the narrowest form that holds the values, so that equal cells give equal words. */
static void write_block(serializer *writer, uint32_t first, uint32_t last, const uint32_t *values,
                        size_t count)
{
    uint32_t all = 0;
    uint32_t differences = 0;
    for (size_t i = 0; i < count; i++) {
        all |= values[i];
        differences |= values[i] ^ values[0];
    }
    if (!differences && count <= CHUNK_CELLS) {
        write_head(writer, BLOCK_FILLED | all << 16, first, last);
        return;
    }
    const unsigned bits = all > UINT8_MAX ? 16 : 8;
    write_head(writer, bits == 8 ? BLOCK_BYTES : BLOCK_HALF_WORDS, first, last);
    for (size_t i = 0; i < count;) {
        uint32_t word = 0;
        for (unsigned shift = 0; shift < 32 && i < count; shift += bits)
            word |= values[i++] << shift;
        write_word(writer, word);
    }
}

static void write_change(serializer *writer, cell_change change)
{
    write_block(writer, change.number, change.number, &change.value, 1);
}

typedef struct chunk_writer {
    serializer *writer;
    const cell_tree *tree;
    const cell_tree *base; /* or NULL */
} chunk_writer;

/* A block for each cell that differs from the base. False if so many would take more room. */
static bool write_few_cells(const chunk_writer *state, const cell_box *box, const uint32_t *values)
{
    enum { FEW = 16 };
    cell_change changes[FEW];
    size_t count = 0;
    cell_cursor cursor = cell_cursor_none();
    cell_index cell = box->low;
    do {
        const uint32_t value = *values++;
        if (value == cell_tree_get(state->base, cell, &cursor)) continue;
        if (count == FEW) return false;
        changes[count++] = (cell_change){cell_number(state->tree, cell), value};
    } while (cell_box_next(box, &cell));
    for (size_t i = 0; i < count; i++) write_change(state->writer, changes[i]);
    return true;
}

static bool write_chunk(void *user, const cell_node *chunk, const cell_box *box)
{
    const chunk_writer *state = user;
    uint32_t values[CHUNK_CELLS];
    size_t count = 0;
    cell_index cell = box->low;
    do {
        values[count++] = chunk ? chunk_value(chunk, chunk_offset(state->tree, cell)) : 0;
    } while (cell_box_next(box, &cell));
    if (!state->base || !write_few_cells(state, box, values)) {
        write_block(state->writer, cell_number(state->tree, box->low),
                    cell_number(state->tree, box->high), values, count);
    }
    return !state->writer->refused;
}

static void write_undo(serializer *writer, const tile_map *map)
{
    const cell_change *changes = map->undo.data;
    for (size_t i = map->undo_count; i-- > 0;) write_change(writer, changes[i]);
}

/* With no `base`, the blocks go over zeros. */
static void write_map(serializer *writer, const tile_map *map, const tile_map *base)
{
    const tile_map *version = map;
    while (version != base && version->newer) version = version->newer->built;
    cell_tree zeros = version->cells;
    zeros.root = NULL;
    chunk_writer state = {writer, &version->cells, base ? &base->cells : NULL};
    cell_tree_each_difference(state.tree, base ? &base->cells : &zeros, write_chunk, &state);
    while (version != map) {
        version = version->older;
        write_undo(writer, version);
    }
}

void tiles_write(serializer *writer, const carom_shape *given, int dims)
{
    write_array(writer, given->size, (size_t)dims);
    write_array(writer, &given->cell, (size_t)dims);
    if (given->stored_size) {
        write_array(writer, given->stored, given->stored_size);
        return;
    }
    write_palette(writer, given, dims);
    if (given->stored) {
        write_map(writer, tiles_map_of(given), NULL);
    } else if (given->cells) {
        write_block(writer, 0, (uint32_t)given->cell_count - 1, given->cells, given->cell_count);
    }
    write_word(writer, BLOCK_END);
}

void tiles_write_changes(serializer *writer, const shape *shape, const struct shape *base)
{
    write_map(writer, shape->built, base->built);
    write_word(writer, BLOCK_END);
}

/* ---- Reading ---- */

/* Words that make no sense count as running out. */
static void read_tile(deserializer *words, carom_tile *tile, int dims)
{
    *tile = (carom_tile){0};
    uint32_t head = read_word(words);
    const shape_descriptor *descriptor = shape_descriptor_find(head & TILE_SHAPE_TYPE);
    if (head & ~(uint32_t)(TILE_SHAPE_TYPE | TILE_CLOSED | TILE_ONE_WAY) || !descriptor ||
        descriptor->traits & SHAPE_SCENERY) {
        words->cut_short = true;
        return;
    }
    if (head & TILE_ONE_WAY) read_into(words, &tile->one_way, (size_t)dims);
    tile->shape.type = (carom_shape_type)(head & TILE_SHAPE_TYPE);
    tile->shape.closed = head & TILE_CLOSED;
    shape_read(words, &tile->shape, dims);
}

typedef struct block {
    uint32_t head;
    cell_box box;
    const uint8_t *values;
} block;

/* False at the end, and for a block that is not within the grid. */
static bool read_block(deserializer *words, const cell_tree *grid, block *block)
{
    block->head = read_word(words);
    if (block->head == BLOCK_END) return false;
    const uint32_t first = read_word(words);
    const uint32_t last = read_word(words);
    const cell_box all = cell_tree_box(grid);
    const uint32_t kind = block->head & BLOCK_KIND;
    bool is_sound = first <= last && last <= cell_number(grid, all.high) &&
                    (kind == BLOCK_FILLED || block->head <= BLOCK_HALF_WORDS);
    if (is_sound) {
        block->box = (cell_box){cell_of_number(grid, first), cell_of_number(grid, last)};
        is_sound = cell_box_clip(&block->box, &all) &&
                   (kind != BLOCK_FILLED || cell_box_count(&block->box) <= CHUNK_CELLS);
    }
    words->cut_short |= !is_sound;
    if (words->cut_short) return false;
    const uint64_t bytes = kind == BLOCK_FILLED ? 0 : cell_box_count(&block->box) * kind;
    block->values = read_array(words, (bytes + WORD - 1) / WORD);
    return !words->cut_short;
}

void tiles_read(deserializer *reader, carom_shape *given, int dims)
{
    read_into(reader, given->size, (size_t)dims);
    read_into(reader, &given->cell, (size_t)dims);
    const uint32_t size[3] = {given->size[0], given->size[1], dims == 3 ? given->size[2] : 1};
    const double count = (double)size[0] * size[1] * size[2];
    reader->cut_short |= count == 0 || count > CAROM_MAX_CELLS;
    if (reader->cut_short) return;

    const uint32_t *start = reader->at;
    carom_tile tile;
    for (uint32_t left = read_word(reader); left > 0 && !reader->cut_short; left--) {
        read_tile(reader, &tile, dims);
    }
    cell_tree grid;
    cell_tree_init(&grid, size);
    block block;
    while (read_block(reader, &grid, &block)) continue;
    given->stored = start;
    given->stored_size = (size_t)(reader->at - start);
}

tiles_reader tiles_reader_of(const carom_shape *given, int dims)
{
    tiles_reader reader = {
        .given = given, .dims = dims, .palette_count = given->palette ? given->palette_count : 0};
    if (!given->stored_size) return reader;
    const uint32_t *start = given->stored;
    reader.words = (deserializer){start, start, start + given->stored_size, false};
    reader.palette_count = read_word(&reader.words);
    return reader;
}

void tiles_read_tile(tiles_reader *reader, carom_tile *tile)
{
    if (reader->given->stored_size) {
        read_tile(&reader->words, tile, reader->dims);
    } else {
        *tile = reader->given->palette[reader->tiles_read++];
    }
}

static uint32_t block_value(const block *block, size_t number)
{
    if (block->head == BLOCK_BYTES) return block->values[number];
    if (block->head != BLOCK_HALF_WORDS) return block->head >> 16;
    return block->values[2 * number] | (uint32_t)block->values[2 * number + 1] << 8;
}

bool tiles_read_blocks(deserializer *words, cell_writer *writer)
{
    block block;
    while (read_block(words, writer->tree, &block)) {
        cell_index cell = block.box.low;
        size_t number = 0;
        do {
            if (!cell_writer_put(writer, cell, block_value(&block, number++))) return false;
        } while (cell_box_next(&block.box, &cell));
    }
    return true;
}

bool tiles_read_changes(deserializer *reader, shape *copy)
{
    tile_map *map = copy->built;
    heap nodes = heap_make(&map->allocator);
    cell_writer writer = cell_writer_of(&nodes, &map->cells);
    bool fits = tiles_read_blocks(reader, &writer);
    map->own_bytes = nodes.used;
    return fits;
}
