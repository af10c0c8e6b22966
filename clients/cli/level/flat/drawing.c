#include "drawing.h"

#include <math.h>

#define PI 3.14159265358979323846

/* Of a sheared round shape. The polygon is within 0.13% of it. */
enum { ROUND_POINTS = 64 };

frame frame_shift(double x, double y)
{
    return (frame){{1, 0}, {0, 1}, {x, y}};
}

frame frame_scale(double x, double y)
{
    return (frame){{x, 0}, {0, y}, {0, 0}};
}

frame frame_turn(double degrees)
{
    double radians = fmod(degrees, 360) * (PI / 180);
    point across = {cos(radians), sin(radians)};
    if (fmod(degrees, 90) == 0) across = (point){round(across.x), round(across.y)};
    return (frame){across, {-across.y, across.x}, {0, 0}};
}

static point frame_way(frame frame, point way)
{
    return (point){frame.across.x * way.x + frame.down.x * way.y,
                   frame.across.y * way.x + frame.down.y * way.y};
}

point frame_point(frame frame, point local)
{
    point way = frame_way(frame, local);
    return (point){frame.origin.x + way.x, frame.origin.y + way.y};
}

frame frame_within(frame outer, frame inner)
{
    return (frame){frame_way(outer, inner.across), frame_way(outer, inner.down),
                   frame_point(outer, inner.origin)};
}

static carom_vec2 rounded(point exact)
{
    return (carom_vec2){(float)exact.x + 0.0f, (float)exact.y + 0.0f};
}

static bool in_range(point place)
{
    return fabs(place.x) <= CAROM_MAX_REAL && fabs(place.y) <= CAROM_MAX_REAL;
}

bool sketch_in_range(const sketch *sketch, frame frame)
{
    frame = frame_within(frame, sketch->frame);
    for (int corner = 0; corner < 4; corner++) {
        point local = {corner & 1 ? sketch->size.x : 0, corner & 2 ? sketch->size.y : 0};
        if (!in_range(frame_point(frame, local))) return false;
    }
    for (size_t i = 0; i < sketch->point_count; i++) {
        if (!in_range(frame_point(frame, sketch->points[i]))) return false;
    }
    return true;
}

static bool draw_points(const point *points, size_t count, bool filled, frame frame,
                        level_shape *shape)
{
    if (count < 2) return true;
    shape->points = malloc(count * sizeof *shape->points);
    if (!shape->points) return false;
    for (size_t i = 0; i < count; i++) shape->points[i] = rounded(frame_point(frame, points[i]));
    shape->type = filled && count > 2 ? LEVEL_POLYGON : LEVEL_CHAIN;
    shape->point_count = count;
    return true;
}

/* A rectangle, an ellipse and a capsule are each a box of half size `core` with corners rounded by
 * an ellipse of `radii`. */
typedef struct rounded_box {
    point core, radii;
} rounded_box;

static rounded_box rounded_box_of(sketch_kind kind, point half)
{
    if (kind == SKETCH_RECTANGLE || half.x == 0 || half.y == 0) return (rounded_box){.core = half};
    if (kind == SKETCH_ELLIPSE) return (rounded_box){.radii = half};
    double radius = fmin(half.x, half.y);
    return (rounded_box){{half.x - radius, half.y - radius}, {radius, radius}};
}

static bool draw_outline(rounded_box box, frame frame, level_shape *shape)
{
    point points[ROUND_POINTS + 4];
    size_t count = 0;
    int steps = box.radii.x > 0 ? ROUND_POINTS / 4 : 0;
    for (int corner = 0; corner < 4; corner++) {
        point core = {corner == 0 || corner == 3 ? box.core.x : -box.core.x,
                      corner < 2 ? box.core.y : -box.core.y};
        for (int step = 0; step <= steps; step++) {
            point way = frame_turn(corner * 90 + step * 360.0 / ROUND_POINTS).across;
            points[count++] = (point){core.x + way.x * box.radii.x, core.y + way.y * box.radii.y};
        }
    }
    return draw_points(points, count, true, frame, shape);
}

static bool is_sheared(frame frame)
{
    double shear = frame.across.x * frame.down.x + frame.across.y * frame.down.y;
    double area = frame.across.x * frame.down.y - frame.across.y * frame.down.x;
    return !(fabs(shear) <= fabs(area) * 1e-9);
}

/* The frame's axes are square to each other. */
static void draw_square(rounded_box box, frame frame, level_body *body)
{
    point stretch = {hypot(frame.across.x, frame.across.y), hypot(frame.down.x, frame.down.y)};
    point core = {box.core.x * stretch.x, box.core.y * stretch.y};
    point radii = {box.radii.x * stretch.x, box.radii.y * stretch.y};
    if (frame.across.x == 0) {
        core = (point){core.y, core.x};
        radii = (point){radii.y, radii.x};
    } else if (frame.across.y != 0) {
        body->angle = (float)atan2(frame.across.y, frame.across.x);
    }
    level_shape *shape = &body->shape;
    double radius = fmax(radii.x, radii.y);
    if (fmin(radii.x, radii.y) <= radius * 1e-6) {
        shape->type = LEVEL_BOX;
        shape->half = rounded((point){core.x + radii.x, core.y + radii.y});
        return;
    }
    shape->type = core.x > 0 || core.y > 0 ? LEVEL_CAPSULE : LEVEL_CIRCLE;
    shape->radius = (float)radius;
    body->scale = (carom_vec3){(float)(radii.x / radius), (float)(radii.y / radius), 1};
    shape->b = rounded((point){core.x / body->scale.x, core.y / body->scale.y});
    shape->a = (carom_vec2){-shape->b.x, -shape->b.y};
}

static bool has_points(const sketch *sketch)
{
    return sketch->kind == SKETCH_POLYGON || sketch->kind == SKETCH_POLYLINE;
}

/* Also moves the frame's origin to the middle of the box. */
static rounded_box centred_box(const sketch *sketch, frame *frame)
{
    point half = {sketch->size.x / 2, sketch->size.y / 2};
    frame->origin = frame_point(*frame, half);
    return rounded_box_of(sketch->kind, (point){fabs(half.x), fabs(half.y)});
}

bool sketch_is_point(const sketch *sketch)
{
    if (has_points(sketch)) return sketch->point_count < 2;
    return sketch->size.x == 0 && sketch->size.y == 0;
}

bool sketch_body(const sketch *sketch, frame frame, level_body *body)
{
    frame = frame_within(frame, sketch->frame);
    rounded_box box = centred_box(sketch, &frame);
    *body = level_body_at(frame.origin.x, frame.origin.y, 0);
    frame.origin = (point){0, 0};
    if (sketch_is_point(sketch)) return true;
    if (has_points(sketch)) {
        return draw_points(sketch->points, sketch->point_count, sketch->kind == SKETCH_POLYGON,
                           frame, &body->shape);
    }
    if (is_sheared(frame)) return draw_outline(box, frame, &body->shape);
    draw_square(box, frame, body);
    return true;
}

bool sketch_shape(const sketch *sketch, frame frame, level_shape *shape)
{
    *shape = (level_shape){0};
    frame = frame_within(frame, sketch->frame);
    if (sketch_is_point(sketch)) return true;
    if (has_points(sketch)) {
        return draw_points(sketch->points, sketch->point_count, sketch->kind == SKETCH_POLYGON,
                           frame, shape);
    }
    rounded_box box = centred_box(sketch, &frame);
    if (is_sheared(frame)) return draw_outline(box, frame, shape);
    level_body body = level_body_at(0, 0, 0);
    draw_square(box, frame, &body);
    double reach = fmaxf(body.shape.half.x, body.shape.half.y) + body.shape.radius;
    bool centred = hypot(frame.origin.x, frame.origin.y) <= reach * 1e-9;
    bool needs_a_body =
        body.shape.type == LEVEL_BOX ? !centred || body.angle != 0 : body.scale.x != body.scale.y;
    if (needs_a_body) return draw_outline(box, frame, shape);
    *shape = body.shape;
    if (shape->type == LEVEL_BOX || (shape->type == LEVEL_CIRCLE && centred)) return true;
    shape->type = LEVEL_CAPSULE;
    shape->a = rounded(frame_point(frame, (point){-box.core.x, -box.core.y}));
    shape->b = rounded(frame_point(frame, box.core));
    return true;
}
