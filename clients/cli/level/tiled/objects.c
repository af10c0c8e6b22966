/* Objects, their templates and their shapes. */
#include <carom/body.h>
#include <math.h>

#include "tiled.h"

bool object_resolve(tiled *tiled, const json_t *own, object *object)
{
    reader *reader = tiled->reader;
    *object = (struct object){.own = own};
    const char *template = field_string(reader, own, "template");
    if (!*template) return !reader_failed(reader);
    object->template_file =
        tiled_open(tiled, reader->at.path, template, "template", &object->template_path);
    if (!object->template_file) return false;
    object->inherited = json_object_get(object->template_file, "object");
    return json_is_object(object->inherited) ||
           reader_fail(reader, "the template %s has no object", object->template_path);
}

double object_number(tiled *tiled, const object *object, const char *key)
{
    reader *reader = tiled->reader;
    if (json_object_get(object->own, key)) return field_number(reader, object->own, key, 0);
    const char *path = reader->at.path;
    if (object->template_path) reader->at.path = object->template_path;
    double number = field_number(reader, object->inherited, key, 0);
    reader->at.path = path;
    return number;
}

subject object_subject(tiled *tiled, const object *object, const tile *tile)
{
    subject subject = {.name = json_string_value(json_object_get(object->own, "name")),
                       .class = tiled_class(object->own)};
    if (!subject.name) subject.name = json_string_value(json_object_get(object->inherited, "name"));
    if (!*subject.class) subject.class = tiled_class(object->inherited);
    if (!*subject.class && tile) subject.class = tiled_class(tile->entry);
    tiled_describe(tiled, &subject, tile ? tile->properties : NULL,
                   json_object_get(object->inherited, "properties"),
                   json_object_get(object->own, "properties"));
    return subject;
}

frame object_frame(tiled *tiled, const object *object, frame view)
{
    frame frame = frame_turn(object_number(tiled, object, "rotation"));
    double x = object_number(tiled, object, "x");
    frame.origin = frame_point(view, (point){x, object_number(tiled, object, "y")});
    return frame;
}

/* XML spells points as "x,y x,y". */
static bool parse_points(reader *reader, const char *text, bytes *points)
{
    while (*(text += strspn(text, " \t\r\n"))) {
        char *comma, *end = NULL;
        point next = {strtod(text, &comma), 0};
        if (comma > text && *comma == ',') next.y = strtod(comma + 1, &end);
        if (!end || end == comma + 1 || !strchr(" \t\r\n", *end) || !isfinite(next.x + next.y)) {
            return reader_fail(reader, "points must be pairs of x,y, got \"%.32s\"", text);
        }
        if (!bytes_append(points, &next, sizeof next)) return level_out_of_memory(reader->level);
        text = end;
    }
    return true;
}

static bool gather_points(reader *reader, const json_t *list, bytes *points)
{
    if (json_is_string(list)) return parse_points(reader, json_string_value(list), points);
    if (!json_is_array(list)) return reader_fail(reader, "its points are missing");
    for (size_t i = 0; i < json_array_size(list); i++) {
        const json_t *item = json_array_get(list, i);
        point next;
        next.x = field_number_of(reader, json_object_get(item, "x"), "a point's x");
        next.y = field_number_of(reader, json_object_get(item, "y"), "a point's y");
        if (!bytes_append(points, &next, sizeof next)) return level_out_of_memory(reader->level);
    }
    return true;
}

static void read_points(reader *reader, const json_t *list, sketch *sketch)
{
    bytes points = {0};
    gather_points(reader, list, &points);
    sketch->points = (point *)(void *)points.data;
    sketch->point_count = points.size / sizeof(point);
    reader_spend(reader, (double)sketch->point_count);
    if (sketch->point_count > CAROM_MAX_POINTS) {
        reader_fail(reader, "it has %zu points; the most is %d", sketch->point_count,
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

/* Tiled turns a shape after it has projected it. */
bool object_sketch(tiled *tiled, const object *object, frame view, sketch *sketch)
{
    const json_t *source = form_of(object->own) ? object->own : object->inherited;
    const form *form = form_of(source);
    frame slant = {view.across, view.down, {0, 0}};
    *sketch = (struct sketch){.kind = form ? form->kind : SKETCH_RECTANGLE,
                              .frame = frame_within(object_frame(tiled, object, view), slant)};
    if (form && (form->kind == SKETCH_POLYGON || form->kind == SKETCH_POLYLINE)) {
        read_points(tiled->reader, json_object_get(source, form->key), sketch);
    } else if (!form || form->has_shape) {
        sketch->size.x = object_number(tiled, object, "width");
        sketch->size.y = object_number(tiled, object, "height");
    }
    if (!reader_failed(tiled->reader)) return true;
    free(sketch->points);
    return false;
}
