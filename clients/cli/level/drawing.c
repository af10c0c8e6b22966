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

static point frame_point(frame frame, point local)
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

static level_piece piece_at(point pos)
{
    return (level_piece){.pos = rounded(pos), .scale = {1, 1}};
}

static bool draw_points(level *level, const point *points, size_t count, bool filled, frame frame)
{
    if (count < 2) return true;
    carom_vec2 *local = malloc(count * sizeof *local);
    if (!local) return level_out_of_memory(level);
    for (size_t i = 0; i < count; i++) local[i] = rounded(frame_way(frame, points[i]));
    level_piece piece = piece_at(frame.origin);
    piece.shape.type = filled && count > 2 ? CAROM_SHAPE_POLYGON : CAROM_SHAPE_CHAIN;
    piece.shape.points = local;
    piece.shape.point_count = count;
    return level_add(level, piece);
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

static bool draw_sheared(level *level, rounded_box box, frame frame)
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
    return draw_points(level, points, count, true, frame);
}

/* `frame` is centred on the shape, and its axes are square to each other. */
static bool draw_square(level *level, rounded_box box, frame frame)
{
    point stretch = {hypot(frame.across.x, frame.across.y), hypot(frame.down.x, frame.down.y)};
    point core = {box.core.x * stretch.x, box.core.y * stretch.y};
    point radii = {box.radii.x * stretch.x, box.radii.y * stretch.y};
    level_piece piece = piece_at(frame.origin);
    if (frame.across.x == 0) {
        core = (point){core.y, core.x};
        radii = (point){radii.y, radii.x};
    } else if (frame.across.y != 0) {
        piece.angle = (float)atan2(frame.across.y, frame.across.x);
    }
    carom_shape *shape = &piece.shape;
    double radius = fmax(radii.x, radii.y);
    if (fmin(radii.x, radii.y) <= radius * 1e-6) {
        shape->type = CAROM_SHAPE_BOX;
        shape->half = (carom_vec3){(float)(core.x + radii.x), (float)(core.y + radii.y), 0};
        return level_add(level, piece);
    }
    shape->type = core.x > 0 || core.y > 0 ? CAROM_SHAPE_CAPSULE : CAROM_SHAPE_BALL;
    shape->radius = (float)radius;
    piece.scale = rounded((point){radii.x / radius, radii.y / radius});
    shape->b = (carom_vec3){(float)(core.x / piece.scale.x), (float)(core.y / piece.scale.y), 0};
    shape->a = (carom_vec3){-shape->b.x, -shape->b.y, 0};
    return level_add(level, piece);
}

bool sketch_draw(level *level, const sketch *sketch, frame frame)
{
    frame = frame_within(frame, sketch->frame);
    if (sketch->kind == SKETCH_POLYGON || sketch->kind == SKETCH_POLYLINE) {
        return draw_points(level, sketch->points, sketch->point_count,
                           sketch->kind == SKETCH_POLYGON, frame);
    }
    point half = {sketch->size.x / 2, sketch->size.y / 2};
    if (half.x == 0 && half.y == 0) return true;
    frame.origin = frame_point(frame, half);
    rounded_box box = rounded_box_of(sketch->kind, (point){fabs(half.x), fabs(half.y)});
    double shear = frame.across.x * frame.down.x + frame.across.y * frame.down.y;
    double area = frame.across.x * frame.down.y - frame.across.y * frame.down.x;
    return fabs(shear) <= fabs(area) * 1e-9 ? draw_square(level, box, frame)
                                            : draw_sheared(level, box, frame);
}

/* ---- Merging upright boxes ---- */

bool sketch_as_block(const sketch *sketch, frame frame, block *block)
{
    frame = frame_within(frame, sketch->frame);
    bool upright =
        (frame.across.x == 0 && frame.down.y == 0) || (frame.across.y == 0 && frame.down.x == 0);
    if (sketch->kind != SKETCH_RECTANGLE || !upright) return false;
    point from = frame.origin, to = frame_point(frame, sketch->size);
    *block = (struct block){{fmin(from.x, to.x), fmin(from.y, to.y)},
                            {fmax(from.x, to.x), fmax(from.y, to.y)}};
    return from.x != to.x || from.y != to.y;
}

static bool same_lane(const block *a, const block *b, int axis)
{
    return a->min[1 - axis] == b->min[1 - axis] && a->max[1 - axis] == b->max[1 - axis];
}

/* Lengthens `into` along `axis` if together the two make a box. */
static bool join(block *into, const block *next, int axis)
{
    if (!same_lane(into, next, axis)) return false;
    if (next->min[axis] < into->min[axis] || next->min[axis] > into->max[axis]) return false;
    into->max[axis] = fmax(into->max[axis], next->max[axis]);
    return true;
}

bool blocks_add(bytes *blocks, block added)
{
    block *all = (block *)(void *)blocks->data;
    size_t count = blocks->size / sizeof added;
    return (count && join(&all[count - 1], &added, 0)) ||
           bytes_append(blocks, &added, sizeof added);
}

static int compare_along(const block *a, const block *b, int axis)
{
    const double keys[3][2] = {{a->min[1 - axis], b->min[1 - axis]},
                               {a->max[1 - axis], b->max[1 - axis]},
                               {a->min[axis], b->min[axis]}};
    for (int i = 0; i < 3; i++) {
        if (keys[i][0] != keys[i][1]) return keys[i][0] < keys[i][1] ? -1 : 1;
    }
    return 0;
}

static int compare_in_rows(const void *a, const void *b)
{
    return compare_along(a, b, 0);
}

static int compare_in_columns(const void *a, const void *b)
{
    return compare_along(a, b, 1);
}

static size_t merge_along(block *blocks, size_t count, int axis)
{
    if (count == 0) return 0;
    qsort(blocks, count, sizeof *blocks, axis == 0 ? compare_in_rows : compare_in_columns);
    size_t kept = 1;
    for (size_t i = 1; i < count; i++) {
        if (!join(&blocks[kept - 1], &blocks[i], axis)) blocks[kept++] = blocks[i];
    }
    return kept;
}

bool blocks_draw(level *level, bytes *blocks, double scale)
{
    block *all = (block *)(void *)blocks->data;
    size_t count = merge_along(all, merge_along(all, blocks->size / sizeof *all, 0), 1);
    blocks->size = 0;
    for (size_t i = 0; i < count; i++) {
        const block *block = &all[i];
        sketch box = {.kind = SKETCH_RECTANGLE,
                      .frame = frame_shift(block->min[0], block->min[1]),
                      .size = {block->max[0] - block->min[0], block->max[1] - block->min[1]}};
        if (!sketch_draw(level, &box, frame_scale(scale, scale))) return false;
    }
    return true;
}
