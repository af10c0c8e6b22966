#include "palette.h"

#include <math.h>

#include "clients/cli/level/wire.h"

/* The share of a cell that rounding may be off by. */
#define SLACK 1e-6f

json_t *palette_body_keys(reader *reader, json_t *layer_keys)
{
    bool usable = layer_keys && !json_object_get(layer_keys, "shape");
    json_t *keys = usable ? json_copy(layer_keys) : json_object();
    if (!keys) level_out_of_memory(reader->level);
    json_object_del(keys, "one_way");
    return keys;
}

static bool keys_fit(json_t *keys, json_t *body_keys)
{
    size_t count = json_object_size(keys) - (json_object_get(keys, "one_way") != NULL);
    bool fit = count == json_object_size(body_keys);
    const char *key;
    json_t *value;
    json_object_foreach(body_keys, key, value) fit &= json_equal(value, json_object_get(keys, key));
    return fit;
}

/* Keeps a coordinate `radius` inside the cell. False if that is more than undoing a rounding. */
static bool keep_within(float *coordinate, float *radius, float half)
{
    if (!(fabsf(*coordinate) + *radius <= half * (1 + SLACK))) return false;
    *coordinate = fmaxf(-half, fminf(*coordinate, half));
    double room = (double)half - fabsf(*coordinate);
    if (*radius > room) *radius = (float)room;
    if (*radius > room) *radius = nextafterf(*radius, 0);
    return true;
}

static bool keep_point_within(carom_vec2 *point, float *radius, carom_vec2 half)
{
    return keep_within(&point->x, radius, half.x) && keep_within(&point->y, radius, half.y);
}

static bool keep_in_cell(level_shape *shape, carom_vec2 half)
{
    bool inside = keep_point_within(&shape->half, &shape->radius, half) &&
                  keep_point_within(&shape->a, &shape->radius, half) &&
                  keep_point_within(&shape->b, &shape->radius, half);
    for (size_t i = 0; inside && i < shape->point_count; i++) {
        inside = keep_point_within(&shape->points[i], &shape->radius, half);
    }
    return inside;
}

static bool fills_cell(const level_shape *shape, carom_vec2 half)
{
    return shape->type == LEVEL_BOX && shape->half.x >= half.x * (1 - SLACK) &&
           shape->half.y >= half.y * (1 - SLACK);
}

json_t *palette_entry(reader *reader, const stamp *stamp, point cell, json_t *body_keys)
{
    if (stamp_part_count(stamp) != 1) return NULL;
    const stamp_part *part = stamp_part_at(stamp, 0);
    double scale = reader->options->scale;
    frame from_centre =
        frame_within(frame_scale(scale, scale), frame_shift(-cell.x / 2, -cell.y / 2));
    if (!keys_fit(part->verdict.keys, body_keys) || !sketch_in_range(&part->sketch, from_centre)) {
        return NULL;
    }
    carom_vec2 half = {(float)(cell.x * scale) / 2, (float)(cell.y * scale) / 2};
    level_shape shape;
    json_t *entry = NULL;
    if (!sketch_shape(&part->sketch, from_centre, &shape)) {
        level_out_of_memory(reader->level);
    } else if (keep_in_cell(&shape, half)) {
        entry = json_pack("{sO*}", "one_way", json_object_get(part->verdict.keys, "one_way"));
        if (!fills_cell(&shape, half)) {
            level_put(reader->level, entry, "shape", wire_flat_shape(&shape));
        }
    }
    level_shape_free(&shape);
    return entry;
}
