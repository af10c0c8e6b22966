#include "tile_layer.h"

#include <search.h>

#include "blocks.h"
#include "clients/cli/level/document.h"
#include "palette.h"

/* One of the numbers in the layer. */
typedef struct tile_kind {
    uint32_t number;
    uint32_t place; /* among the layer's kinds, from 1; the cells hold this until the end */
    uint32_t value; /* what they hold then */
    size_t uses;
    stamp stamp;
    json_t *entry; /* in the palette, or NULL if it is no cell */
} tile_kind;

struct tile_layer {
    reader *reader;
    tile_layer_setup setup;
    bytes kinds;     /* pointers, in the order of their first use */
    void *by_number; /* the same, for tsearch */
    tile_kind *latest;
    bytes blocks;      /* for each set of keys, the upright boxes that wait to be merged */
    json_t *body_keys; /* of the grid; NULL without --tiles */
    json_t *one_way;   /* of the whole layer, or NULL */
    uint32_t *cells;   /* NULL until something is solid */
};

static size_t kind_count(const tile_layer *layer)
{
    return layer->kinds.size / sizeof(tile_kind *);
}

static tile_kind *kind_at(const tile_layer *layer, size_t index)
{
    return ((tile_kind **)(void *)layer->kinds.data)[index];
}

static int compare_numbers(const void *a, const void *b)
{
    uint32_t left = ((const tile_kind *)a)->number, right = ((const tile_kind *)b)->number;
    return (left > right) - (left < right);
}

static tile_kind *kind_of(tile_layer *layer, uint32_t number)
{
    if (layer->latest && layer->latest->number == number) return layer->latest;
    void *found = tfind(&(tile_kind){.number = number}, &layer->by_number, compare_numbers);
    if (found) return layer->latest = *(tile_kind **)found;
    reader *reader = layer->reader;
    tile_kind *kind = calloc(1, sizeof *kind);
    if (!kind || !bytes_append(&layer->kinds, (void *)&kind, sizeof(tile_kind *))) {
        free(kind);
        level_out_of_memory(reader->level);
        return NULL;
    }
    *kind = (tile_kind){.number = number, .place = (uint32_t)kind_count(layer)};
    if (!tsearch(kind, &layer->by_number, compare_numbers)) level_out_of_memory(reader->level);
    layer->setup.describe(layer->setup.user, number, &kind->stamp);
    if (!reader_spend(reader, READER_BODY_COST)) return NULL;
    if (layer->body_keys) {
        kind->entry = palette_entry(reader, &kind->stamp, layer->setup.cell, layer->body_keys);
    }
    return kind;
}

tile_layer *tile_layer_begin(reader *reader, const tile_layer_setup *setup)
{
    tile_layer *layer = calloc(1, sizeof *layer);
    if (!layer) {
        level_out_of_memory(reader->level);
        return NULL;
    }
    *layer = (tile_layer){.reader = reader, .setup = *setup};
    if (reader->options->tiles) {
        json_t *keys = selection_judge(reader, setup->layer, false).keys;
        layer->body_keys = palette_body_keys(reader, keys);
        layer->one_way = json_object_get(keys, "one_way");
    }
    return layer;
}

/* ---- Boxes ---- */

/* A face that a one-way tile blocks at must not vanish into a neighbour, and what moves or gets
 * another shape is a thing by itself. */
static bool may_join(json_t *keys, size_t axis)
{
    return json_number_value(json_array_get(json_object_get(keys, "one_way"), axis)) == 0 &&
           !json_object_get(keys, "shape") && !json_is_false(json_object_get(keys, "static"));
}

typedef struct keyed_blocks {
    blocks blocks;
    json_t *keys;
} keyed_blocks;

static keyed_blocks *blocks_for(tile_layer *layer, const verdict *verdict)
{
    while (layer->blocks.size <= verdict->key_set * sizeof(keyed_blocks)) {
        if (!bytes_append(&layer->blocks, &(keyed_blocks){0}, sizeof(keyed_blocks))) return NULL;
    }
    keyed_blocks *set = (keyed_blocks *)(void *)layer->blocks.data + verdict->key_set;
    if (set->blocks.list.size == 0) {
        set->keys = verdict->keys;
        for (size_t axis = 0; axis < 2; axis++) {
            set->blocks.may_join[axis] = may_join(set->keys, axis);
        }
    }
    return set;
}

/* Blocks stay in pixels, where the edges of neighbours are equal to the bit. */
static bool place_part(tile_layer *layer, const stamp_part *part, frame frame)
{
    reader *reader = layer->reader;
    block block;
    if (!sketch_as_block(&part->sketch, frame, &block)) {
        return canvas_draw(reader, &part->sketch, frame, part->verdict.keys);
    }
    if (!canvas_check_range(reader, &part->sketch, frame)) return false;
    keyed_blocks *set = blocks_for(layer, &part->verdict);
    size_t before = set ? set->blocks.list.size : 0;
    if (!set || !blocks_add(&set->blocks, block)) return level_out_of_memory(reader->level);
    return reader_spend(reader, set->blocks.list.size > before ? READER_BODY_COST : 1);
}

static void draw_blocks(reader *reader, keyed_blocks *set)
{
    /* Each was paid for when it was placed. */
    reader->items_left += set->blocks.list.size / sizeof(block) * READER_BODY_COST;
    size_t count;
    const block *all = blocks_merge(&set->blocks, &count);
    for (size_t i = 0; i < count && !reader_failed(reader); i++) {
        sketch box = {.kind = SKETCH_RECTANGLE,
                      .frame = frame_shift(all[i].min[0], all[i].min[1]),
                      .size = {all[i].max[0] - all[i].min[0], all[i].max[1] - all[i].min[1]}};
        canvas_draw(reader, &box, frame_shift(0, 0), set->keys);
    }
}

/* ---- The grid ---- */

static bool make_cells(tile_layer *layer)
{
    const tile_layer_setup *setup = &layer->setup;
    sketch whole = {.frame = frame_shift(setup->corner.x, setup->corner.y),
                    .size = {setup->width * setup->cell.x, setup->height * setup->cell.y}};
    double count = setup->width * setup->height;
    if (count > (double)layer->reader->options->max_items) {
        return reader_fail(layer->reader,
                           "--tiles needs a grid of %.0f by %.0f; the most is %zu cells",
                           setup->width, setup->height, layer->reader->options->max_items);
    }
    if (!canvas_check_range(layer->reader, &whole, frame_shift(0, 0))) return false;
    layer->cells = calloc((size_t)count, sizeof *layer->cells);
    return layer->cells || level_out_of_memory(layer->reader->level);
}

static void set_entry(tile_layer *layer, json_t *palette, uint32_t value, json_t *entry)
{
    level *level = layer->reader->level;
    if (json_object_size(entry) == 0 && value > json_array_size(palette)) return;
    while (json_array_size(palette) < value) {
        if (!level_push(level, palette, json_object())) return;
    }
    json_array_set(palette, value - 1, entry);
}

/* Free values are sought above the numbers that an edit may come to use, and then from 1 up. */
static void assign_values(tile_layer *layer, bool *used)
{
    for (size_t i = 0; i < kind_count(layer); i++) {
        tile_kind *kind = kind_at(layer, i);
        if (kind->number > PALETTE_MAX_VALUE) continue;
        used[kind->number] = true;
        if (kind->entry) kind->value = kind->number;
    }
    uint32_t last = layer->setup.last_number, tried = 0;
    for (size_t i = 0; i < kind_count(layer); i++) {
        tile_kind *kind = kind_at(layer, i);
        for (; kind->entry && !kind->value && tried < PALETTE_MAX_VALUE; tried++) {
            uint32_t value = (last % PALETTE_MAX_VALUE + tried) % PALETTE_MAX_VALUE + 1;
            if (!used[value]) kind->value = value;
        }
        if (kind->entry && !kind->value) {
            reader_fail(layer->reader, "--tiles takes at most %d kinds of tile", PALETTE_MAX_VALUE);
        }
    }
}

static json_t *make_palette(tile_layer *layer)
{
    json_t *palette = json_array(), *usual = json_pack("{sO*}", "one_way", layer->one_way);
    bool *used = calloc(PALETTE_MAX_VALUE + 1, sizeof *used);
    if (palette && usual && used) {
        assign_values(layer, used);
    } else {
        level_out_of_memory(layer->reader->level);
    }
    uint32_t last = layer->one_way ? layer->setup.last_number : 0;
    for (uint32_t value = 1; value <= last && value <= PALETTE_MAX_VALUE; value++) {
        set_entry(layer, palette, value, usual);
    }
    for (size_t i = 0; i < kind_count(layer); i++) {
        const tile_kind *kind = kind_at(layer, i);
        if (kind->value) set_entry(layer, palette, kind->value, kind->entry);
    }
    reader_spend(layer->reader, (double)json_array_size(palette));
    free(used);
    json_decref(usual);
    return palette;
}

static void add_grid(tile_layer *layer)
{
    const tile_layer_setup *setup = &layer->setup;
    level *level = layer->reader->level;
    level_grid *grid = malloc(sizeof *grid);
    if (!grid) {
        level_out_of_memory(level);
        return;
    }
    double scale = layer->reader->options->scale;
    *grid = (level_grid){.width = (uint32_t)setup->width,
                         .height = (uint32_t)setup->height,
                         .cell = {(float)(setup->cell.x * scale), (float)(setup->cell.y * scale)},
                         .cells = layer->cells,
                         .palette = make_palette(layer),
                         .source = json_object()};
    layer->cells = NULL;
    level_put(level, grid->source, "layer", document_string(setup->layer->name));
    if (setup->source) {
        level_put(level, grid->source, setup->source_key, document_string(setup->source));
    }
    for (size_t i = 0; i < (size_t)grid->width * grid->height; i++) {
        if (grid->cells[i]) grid->cells[i] = kind_at(layer, grid->cells[i] - 1)->value;
    }
    point pos = frame_point(canvas_view(layer->reader), setup->corner);
    level_body body = level_body_at(pos.x, pos.y, 0);
    body.shape = (level_shape){.type = LEVEL_TILES, .grid = grid};
    body.keys = json_incref(layer->body_keys);
    level_add(level, body);
}

/* ---- The layer ---- */

bool tile_layer_place(tile_layer *layer, uint32_t number, point corner, size_t cell)
{
    tile_kind *kind = kind_of(layer, number);
    if (!kind) return false;
    kind->uses++;
    size_t count = stamp_part_count(&kind->stamp);
    if (count && layer->body_keys && !layer->cells && !make_cells(layer)) return false;
    if (kind->entry && layer->cells) {
        layer->cells[cell] = kind->place;
        return true;
    }
    for (size_t i = 0; i < count; i++) {
        const stamp_part *part = stamp_part_at(&kind->stamp, i);
        if (!place_part(layer, part, frame_shift(corner.x, corner.y))) return false;
    }
    return true;
}

bool tile_layer_has_grid(const tile_layer *layer)
{
    return layer->cells != NULL;
}

void tile_layer_declare(tile_layer *layer, uint32_t number)
{
    if (number > 0 && number <= PALETTE_MAX_VALUE) kind_of(layer, number);
}

void tile_layer_end(tile_layer *layer)
{
    reader *reader = layer->reader;
    if (layer->cells && !reader_failed(reader)) add_grid(layer);
    keyed_blocks *sets = (keyed_blocks *)(void *)layer->blocks.data;
    for (size_t i = 0; i < layer->blocks.size / sizeof *sets; i++) {
        draw_blocks(reader, &sets[i]);
        bytes_free(&sets[i].blocks.list);
    }
    for (size_t i = 0; i < kind_count(layer); i++) {
        tile_kind *kind = kind_at(layer, i);
        if (kind->uses && kind->stamp.left_out) {
            selection_count_left_out(reader, "tiles", kind->stamp.class, kind->uses);
        }
        tdelete(kind, &layer->by_number, compare_numbers);
        bytes_free(&kind->stamp.parts);
        json_decref(kind->entry);
        free(kind);
    }
    bytes_free(&layer->kinds);
    bytes_free(&layer->blocks);
    json_decref(layer->body_keys);
    free(layer->cells);
    free(layer);
}
