/* What is solid of a tile, and where that lands when it is sized, flipped and placed. */
#include <math.h>

#include "tiled.h"

#define FLIP_X 0x80000000u
#define FLIP_Y 0x40000000u
#define FLIP_DIAGONAL 0x20000000u /* on a hexagonal map, a turn of 60 degrees */
#define TILE_BITS 0x0FFFFFFFu

typedef struct found_tile {
    const tileset *set;
    const tile *tile;
    uint32_t gid;         /* with its flips */
    const object *object; /* NULL in a cell */
} found_tile;

/* The last of the sets that starts at or below `gid`. */
static const numbering *numbering_of(const numbering *sets, size_t count, uint32_t gid)
{
    size_t low = 0;
    while (low < count) {
        size_t middle = low + (count - low) / 2;
        if (sets[middle].first_gid <= gid) {
            low = middle + 1;
        } else {
            count = middle;
        }
    }
    return low ? &sets[low - 1] : NULL;
}

/* False if there is nothing to it. */
static bool find_tile(tiled *tiled, const tile_use *use, found_tile *found)
{
    uint32_t gid = use->gid & TILE_BITS;
    if (gid == 0) return false;
    const numbering *numbering = numbering_of(use->sets, use->set_count, gid);
    if (!numbering) {
        reader_fail(tiled->reader, "no tileset has the tile with gid %u", gid);
        return false;
    }
    if (!numbering->tileset->source) return false;
    *found = (found_tile){.set = numbering->tileset,
                          .tile = tileset_tile(numbering->tileset, gid - numbering->first_gid),
                          .gid = use->gid};
    return true;
}

static point drawn_size(tiled *tiled, const found_tile *found)
{
    point own = found->tile->size;
    if (!found->object) return found->set->fits_grid ? tiled->projection.tile : own;
    double width = object_number(tiled, found->object, "width");
    double height = object_number(tiled, found->object, "height");
    return (point){width != 0 ? width : own.x, height != 0 ? height : own.y};
}

/* From a tile's image to the bottom left of its cell, or to its object's origin. Flips and turns
 * are about the image's centre. The diagonal flip comes first, and keeps the bottom left corner
 * where it was. */
static frame image_frame(tiled *tiled, const found_tile *found)
{
    const tileset *set = found->set;
    point own = found->tile->size, size = drawn_size(tiled, found);
    point scale = {size.x / own.x, size.y / own.y};
    if (set->keeps_aspect) scale.x = scale.y = fmin(scale.x, scale.y);
    point alignment = found->object ? set->alignment : (point){0, 1};
    point centre = {size.x * (0.5 - alignment.x) + set->offset.x * scale.x,
                    size.y * (0.5 - alignment.y) + set->offset.y * scale.y};

    uint32_t gid = found->gid;
    frame frame = frame_within(frame_scale(scale.x, scale.y), frame_shift(-own.x / 2, -own.y / 2));
    struct frame flips = frame_scale(gid & FLIP_X ? -1 : 1, gid & FLIP_Y ? -1 : 1);
    if (tiled->projection.orientation == HEXAGONAL) {
        double degrees = (gid & FLIP_DIAGONAL ? 60 : 0) + (gid & GID_TURN_120 ? 120 : 0);
        flips = frame_within(frame_turn(degrees), flips);
    } else if (gid & FLIP_DIAGONAL) {
        double shift = (size.y - size.x) / 2;
        frame = frame_within((struct frame){{0, 1}, {1, 0}, {0, 0}}, frame);
        centre = (point){centre.x + shift, centre.y + shift};
    }
    flips.origin = centre;
    return frame_within(flips, frame);
}

/* `sketch` is on the tile's image, and `anchor` is where image_frame leads. */
static void add_part(tiled *tiled, const found_tile *found, stamp_part part, frame anchor,
                     stamp *stamp)
{
    if (!(found->tile->size.x > 0 && found->tile->size.y > 0)) {
        reader_fail(tiled->reader, "the tile with gid %u has no size", found->gid & TILE_BITS);
        return;
    }
    frame image = frame_within(anchor, image_frame(tiled, found));
    part.sketch.frame = frame_within(image, part.sketch.frame);
    level_append(tiled->reader->level, &stamp->parts, &part, sizeof part);
}

static void add_whole(tiled *tiled, const found_tile *found, verdict verdict, frame anchor,
                      stamp *stamp)
{
    stamp_part part = {{.frame = frame_shift(0, 0)}, verdict};
    projection *projection = &tiled->projection;
    if (found->object || projection->orientation == ORTHOGONAL) {
        part.sketch.size = found->tile->size;
        add_part(tiled, found, part, anchor, stamp);
        return;
    }
    part.sketch.kind = SKETCH_POLYGON;
    part.sketch.points = projection->outline;
    part.sketch.point_count = projection->corner_count;
    level_append(tiled->reader->level, &stamp->parts, &part, sizeof part);
}

static void fill_stamp(tiled *tiled, const found_tile *found, const subject *whole, frame anchor,
                       stamp *stamp)
{
    const tile_shape *shapes = (const tile_shape *)(void *)found->tile->shapes.data;
    size_t count = found->tile->shapes.size / sizeof *shapes;
    stamp->class = whole->class;
    if (!reader_spend(tiled->reader, (double)count)) return;
    if (count == 0) {
        verdict verdict = selection_judge(tiled->reader, whole, false);
        if (verdict.taken) add_whole(tiled, found, verdict, anchor, stamp);
        stamp->left_out = !verdict.taken && (found->object || *whole->class);
    }
    for (size_t i = 0; i < count; i++) {
        subject shape = shapes[i].subject;
        shape.within = whole;
        stamp_part part = {shapes[i].sketch, selection_judge(tiled->reader, &shape, true)};
        if (part.verdict.taken) add_part(tiled, found, part, anchor, stamp);
        stamp->left_out |= !part.verdict.taken;
    }
}

void tile_stamp(tiled *tiled, const tile_use *use, stamp *stamp)
{
    found_tile found;
    if (!find_tile(tiled, use, &found)) return;
    subject subject = {.class = tiled_class(found.tile->entry), .within = use->layer};
    tiled_describe(tiled, &subject, found.tile->properties, NULL, NULL);
    fill_stamp(tiled, &found, &subject, frame_shift(0, tiled->projection.cell.y), stamp);
    json_decref(subject.properties);
}

void tile_add_object(tiled *tiled, const tile_use *use, const object *object, frame layer)
{
    reader *reader = tiled->reader;
    found_tile found;
    if (!find_tile(tiled, use, &found)) return;
    found.object = object;
    subject subject = object_subject(tiled, object, found.tile);
    subject.within = use->layer;
    stamp stamp = {0};
    fill_stamp(tiled, &found, &subject, object_frame(tiled, object, tiled->projection.view),
               &stamp);
    if (stamp.left_out) selection_count_left_out(reader, "objects", subject.class, 1);
    for (size_t i = 0; i < stamp_part_count(&stamp) && !reader_failed(reader); i++) {
        const stamp_part *part = stamp_part_at(&stamp, i);
        json_t *keys = selection_keys(reader, &subject, part->verdict.keys);
        canvas_draw(reader, &part->sketch, layer, keys);
        json_decref(keys);
    }
    bytes_free(&stamp.parts);
    json_decref(subject.properties);
}
