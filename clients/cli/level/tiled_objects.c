/* Objects, their templates and their shapes. */
#include <math.h>

#include "tiled.h"

bool thing_resolve(tiled *tiled, const json_t *object, const char *path, thing *thing)
{
    *thing = (struct thing){.own = object};
    const char *template = tiled_string(tiled, object, "template");
    if (*template) {
        thing->template_file = tiled_open(tiled, path, template, "template", &thing->template_path);
        if (!thing->template_file) return false;
        thing->inherited = json_object_get(thing->template_file, "object");
        if (!json_is_object(thing->inherited)) {
            return tiled_fail(tiled, "the template %s has no object", thing->template_path);
        }
    }
    stance inherited = tiled_stance(json_object_get(thing->inherited, "properties"), (stance){0});
    thing->stance = tiled_stance(json_object_get(object, "properties"), inherited);
    return !level_failed(tiled->level);
}

double thing_number(tiled *tiled, const thing *thing, const char *key)
{
    if (json_object_get(thing->own, key)) return tiled_number(tiled, thing->own, key, 0);
    const char *path = tiled->at.path;
    if (thing->template_path) tiled->at.path = thing->template_path;
    double number = tiled_number(tiled, thing->inherited, key, 0);
    tiled->at.path = path;
    return number;
}

frame thing_frame(tiled *tiled, const thing *thing)
{
    frame frame = frame_turn(thing_number(tiled, thing, "rotation"));
    frame.origin.x = thing_number(tiled, thing, "x");
    frame.origin.y = thing_number(tiled, thing, "y");
    return frame;
}

/* XML spells points as "x,y x,y". */
static bool parse_points(tiled *tiled, const char *text, bytes *points)
{
    while (*(text += strspn(text, " \t\r\n"))) {
        char *comma, *end = NULL;
        point next = {strtod(text, &comma), 0};
        if (comma > text && *comma == ',') next.y = strtod(comma + 1, &end);
        if (!end || end == comma + 1 || !strchr(" \t\r\n", *end) || !isfinite(next.x + next.y)) {
            return tiled_fail(tiled, "points must be pairs of x,y, got \"%.32s\"", text);
        }
        if (!bytes_append(points, &next, sizeof next)) return level_out_of_memory(tiled->level);
        text = end;
    }
    return true;
}

static bool gather_points(tiled *tiled, const json_t *list, bytes *points)
{
    if (json_is_string(list)) return parse_points(tiled, json_string_value(list), points);
    if (!json_is_array(list)) return tiled_fail(tiled, "its points are missing");
    for (size_t i = 0; i < json_array_size(list); i++) {
        const json_t *item = json_array_get(list, i);
        point next;
        next.x = tiled_number_of(tiled, json_object_get(item, "x"), "a point's x");
        next.y = tiled_number_of(tiled, json_object_get(item, "y"), "a point's y");
        if (!bytes_append(points, &next, sizeof next)) return level_out_of_memory(tiled->level);
    }
    return true;
}

static void read_points(tiled *tiled, const json_t *list, sketch *sketch)
{
    bytes points = {0};
    gather_points(tiled, list, &points);
    sketch->points = (point *)(void *)points.data;
    sketch->point_count = points.size / sizeof(point);
    tiled_spend(tiled, (double)sketch->point_count);
    if (sketch->point_count > CAROM_MAX_POINTS) {
        tiled_fail(tiled, "it has %zu points; the most is %d", sketch->point_count,
                   CAROM_MAX_POINTS);
    }
}

typedef struct form {
    const char *key;
    bool has_shape;
    sketch_kind kind;
} form;

/* NULL for an object that names no form, which is a rectangle. */
static const form *form_of(const json_t *object)
{
    static const form forms[] = {
        {"polygon", true, SKETCH_POLYGON},
        {"polyline", true, SKETCH_POLYLINE},
        {"ellipse", true, SKETCH_ELLIPSE},
        {"capsule", true, SKETCH_CAPSULE},
        {.key = "point"},
        {.key = "text"},
    };
    for (size_t i = 0; i < sizeof forms / sizeof *forms; i++) {
        const json_t *value = json_object_get(object, forms[i].key);
        if (value && !json_is_false(value) && !json_is_null(value)) return &forms[i];
    }
    return NULL;
}

bool thing_sketch(tiled *tiled, const thing *thing, sketch *sketch)
{
    const json_t *source = form_of(thing->own) ? thing->own : thing->inherited;
    const form *form = form_of(source);
    if (form && !form->has_shape) return false;
    *sketch = (struct sketch){.kind = form ? form->kind : SKETCH_RECTANGLE,
                              .frame = thing_frame(tiled, thing)};
    if (form && (form->kind == SKETCH_POLYGON || form->kind == SKETCH_POLYLINE)) {
        read_points(tiled, json_object_get(source, form->key), sketch);
    } else {
        sketch->size.x = thing_number(tiled, thing, "width");
        sketch->size.y = thing_number(tiled, thing, "height");
    }
    if (!level_failed(tiled->level)) return true;
    free(sketch->points);
    return false;
}

bool tiled_draw(tiled *tiled, const sketch *sketch, frame frame, bool merge)
{
    /* A body takes about as much memory as this many cells or points. */
    enum { BODY_COST = 16 };
    double scale = tiled->options->scale;
    struct frame scaled = frame_within(frame_scale(scale, scale), frame);
    if (!sketch_in_range(sketch, scaled)) {
        return tiled_fail(tiled, "a shape lies beyond 1e9, the largest coordinate of a world");
    }
    /* Blocks stay in pixels, where the edges of neighbours are equal to the bit. */
    block block;
    if (!merge || !sketch_as_block(sketch, frame, &block)) {
        return tiled_spend(tiled, (double)(BODY_COST + sketch->point_count)) &&
               sketch_draw(tiled->level, sketch, scaled);
    }
    size_t before = tiled->blocks.size;
    if (!blocks_add(&tiled->blocks, block)) return level_out_of_memory(tiled->level);
    return tiled_spend(tiled, tiled->blocks.size > before ? BODY_COST : 1);
}
