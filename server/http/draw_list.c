/* The bodies of a 2D world, as the strokes and specks of a frame. */
#include <math.h>
#include <string.h>

#include <carom/tiles.h>

#include "server/http/frame.h"

enum {
    MOST_SPECKS = 400000,
    MOST_OUTLINES = 8000,
    MOST_SENSOR_OUTLINES = 1000,
    MOST_TILES = 6500000, /* that are looked at */
    MOST_STROKE_BYTES = 2 * 1024 * 1024,
    CROWD = 4000, /* with more bodies in view, all that can be specks are */
    SPECK_SIZE = 3,
    SPECK_BYTES = 10,
};

/* Draws one body. */
typedef struct pen {
    viewer_frame *frame;
    const carom_body_state *state;
    proto_buffer *strokes;
    size_t *outlines_left;
    unsigned style;
    carom_vec3 one_way;
    spot origin, axes[2]; /* of the body's own space, in pixels */
} pen;

/* ---- Specks ---- */

/* Plain comparisons, since fmin and fmax are calls and these run for every body. */
static double least(double a, double b)
{
    return a < b ? a : b;
}

static double most(double a, double b)
{
    return a > b ? a : b;
}

static bool is_in_view(const viewer_frame *frame, patch box)
{
    return box.max.u >= 0 && box.max.v >= 0 && box.min.u <= frame->width &&
           box.min.v <= frame->height;
}

static double size_of(patch box)
{
    return most(box.max.u - box.min.u, box.max.v - box.min.v);
}

static unsigned speck_side(double pixels)
{
    return (unsigned)(least(most(pixels, 1), SPECK_LARGEST) - 0.5);
}

static void draw_speck(viewer_frame *frame, patch box, unsigned style, carom_id id)
{
    proto_buffer *specks = &frame->columns[COLUMN_SPECKS];
    if (specks->size >= MOST_SPECKS * SPECK_BYTES) {
        frame->omitted[OMITTED_BODIES] = true;
        return;
    }
    const unsigned x = (unsigned)(4 * least(most((box.min.u + box.max.u) / 2, 0), frame->width));
    const unsigned y = (unsigned)(4 * least(most((box.min.v + box.max.v) / 2, 0), frame->height));
    const unsigned sides = speck_side(box.max.u - box.min.u) | speck_side(box.max.v - box.min.v)
                                                                   << 4;
    uint8_t bytes[SPECK_BYTES] = {(uint8_t)x,        (uint8_t)(x >> 8), (uint8_t)y,
                                  (uint8_t)(y >> 8), (uint8_t)sides,    (uint8_t)style};
    memcpy(bytes + SPECK_BYTES - sizeof id, &id, sizeof id);
    proto_buffer_append(specks, bytes, sizeof bytes);
}

/* ---- Strokes ---- */

static spot rotate(const pen *pen, double x, double y)
{
    const spot *axes = pen->axes;
    return (spot){axes[0].u * x + axes[1].u * y, axes[0].v * x + axes[1].v * y};
}

static spot place(const pen *pen, carom_vec3 local)
{
    const spot rotated = rotate(pen, local.x, local.y);
    return (spot){pen->origin.u + rotated.u, pen->origin.v + rotated.v};
}

/* False if the frame has no room for another stroke. */
static bool begin_stroke(pen *pen, stroke_kind kind, size_t spots)
{
    if (*pen->outlines_left == 0 || pen->strokes->size > MOST_STROKE_BYTES) return false;
    --*pen->outlines_left;
    const float head[] = {(float)kind, (float)pen->style, (float)(2 * spots)};
    const float way = frame_is_one_way(pen->one_way) ? atan2f(pen->one_way.y, pen->one_way.x) : NAN;
    return proto_buffer_append(pen->strokes, head, sizeof head) &&
           proto_buffer_append(pen->strokes, &pen->state->body.id, sizeof(carom_id)) &&
           proto_buffer_append(pen->strokes, &way, sizeof way);
}

static void add_spot(pen *pen, spot at)
{
    const float numbers[] = {(float)at.u, (float)at.v};
    proto_buffer_append(pen->strokes, numbers, sizeof numbers);
}

static bool draw_stroke(pen *pen, stroke_kind kind, const spot *spots, size_t count)
{
    if (!begin_stroke(pen, kind, count)) return false;
    for (size_t i = 0; i < count; i++) add_spot(pen, spots[i]);
    return true;
}

/* ---- Shapes. Each returns false if it did not fit ---- */

static spot unit(spot direction)
{
    const double length = hypot(direction.u, direction.v);
    return length > 0 ? (spot){direction.u / length, direction.v / length} : (spot){1, 0};
}

/* The body's scale may stretch the round ends. */
static bool draw_round(pen *pen, carom_vec3 a, carom_vec3 b, double radius)
{
    const spot along = unit((spot){b.x - a.x, b.y - a.y});
    const spot spots[] = {place(pen, a), place(pen, b),
                          rotate(pen, along.u * radius, along.v * radius),
                          rotate(pen, -along.v * radius, along.u * radius)};
    return draw_stroke(pen, STROKE_ROUND, spots, 4);
}

static bool draw_box(pen *pen, carom_vec3 half)
{
    const spot corners[] = {place(pen, half), place(pen, (carom_vec3){-half.x, half.y, 0}),
                            place(pen, (carom_vec3){-half.x, -half.y, 0}),
                            place(pen, (carom_vec3){half.x, -half.y, 0})};
    return draw_stroke(pen, STROKE_AREA, corners, 4);
}

static void add_points(pen *pen, const carom_vec2 *points, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        add_spot(pen, place(pen, (carom_vec3){points[i].x, points[i].y, 0}));
    }
}

static bool draw_chain(pen *pen, const carom_shape *chain)
{
    if (!begin_stroke(pen, STROKE_LINE, chain->point_count + chain->closed)) return false;
    add_points(pen, chain->points, chain->point_count);
    add_points(pen, chain->points, chain->closed);
    return true;
}

static bool draw_polygon(pen *pen, const carom_shape *polygon)
{
    const carom_rings *holes = &polygon->hole_rings;
    const size_t spots = polygon->point_count + holes->count + holes->point_count;
    if (!begin_stroke(pen, STROKE_AREA, spots)) return false;
    add_points(pen, polygon->points, polygon->point_count);
    const carom_vec2 *points = holes->points;
    for (size_t i = 0; i < holes->count; points += holes->sizes[i++]) {
        add_spot(pen, (spot){NAN, NAN});
        add_points(pen, points, holes->sizes[i]);
    }
    return true;
}

/* Any but tiles, which are made of these. */
static bool draw_plain_shape(pen *pen, const carom_shape *shape)
{
    const carom_vec3 centre = {0, 0, 0};
    switch (shape->type) {
    case CAROM_SHAPE_BOX: return draw_box(pen, shape->half);
    case CAROM_SHAPE_BALL: return draw_round(pen, centre, centre, shape->radius);
    case CAROM_SHAPE_CAPSULE: return draw_round(pen, shape->a, shape->b, shape->radius);
    case CAROM_SHAPE_SEGMENT:
        return draw_stroke(pen, STROKE_LINE, (spot[]){place(pen, shape->a), place(pen, shape->b)},
                           2);
    case CAROM_SHAPE_CHAIN: return draw_chain(pen, shape);
    case CAROM_SHAPE_POLYGON: return draw_polygon(pen, shape);
    default: return true;
    }
}

/* ---- Tiles ---- */

enum { MOST_BLOCK_CELLS = 4096 };

typedef struct tile_block {
    uint32_t min[3], size[3];
} tile_block;

/* Moves the pen to the block's centre, and gives the block's half size and its box in pixels. */
static patch enter_block(pen *pen, const tile_block *block, carom_vec3 *half)
{
    const carom_vec3 cell = pen->state->body.shape.cell;
    *half = (carom_vec3){cell.x * (float)block->size[0] / 2, cell.y * (float)block->size[1] / 2, 0};
    const spot at = pen->origin =
        place(pen, (carom_vec3){cell.x * (float)block->min[0] + half->x,
                                cell.y * (float)block->min[1] + half->y, 0});
    const spot *axes = pen->axes;
    const spot reach = {fabs(axes[0].u) * half->x + fabs(axes[1].u) * half->y,
                        fabs(axes[0].v) * half->x + fabs(axes[1].v) * half->y};
    return (patch){{at.u - reach.u, at.v - reach.v}, {at.u + reach.u, at.v + reach.v}};
}

static const carom_shape *shape_of_tile(const carom_shape *tiles, uint32_t value)
{
    const carom_shape *own =
        value <= tiles->palette_count ? &tiles->palette[value - 1].shape : NULL;
    return own && own->type != CAROM_SHAPE_NONE ? own : NULL;
}

static void draw_run(pen pen, const tile_block *run, uint32_t value)
{
    carom_shape whole = {.type = CAROM_SHAPE_BOX};
    const patch box = enter_block(&pen, run, &whole.half);
    const carom_shape *tiles = &pen.state->body.shape;
    const carom_shape *own = shape_of_tile(tiles, value);
    if (value <= tiles->palette_count && frame_is_one_way(tiles->palette[value - 1].one_way)) {
        pen.one_way = tiles->palette[value - 1].one_way;
    }
    if (!is_in_view(pen.frame, box) || draw_plain_shape(&pen, own ? own : &whole)) return;
    pen.frame->omitted[OMITTED_OUTLINES] = true;
    draw_speck(pen.frame, box, pen.style, pen.state->body.id);
}

/* Equal whole cells along x make one box. */
static void draw_rows(const pen *pen, const tile_block *block, const uint32_t *values)
{
    const uint32_t width = block->size[0];
    for (uint32_t y = 0; y < block->size[1]; y++, values += width) {
        for (uint32_t x = 0, end; x < width; x = end) {
            const bool joins = !values[x] || !shape_of_tile(&pen->state->body.shape, values[x]);
            for (end = x + 1; joins && end < width && values[end] == values[x];) end++;
            const tile_block run = {{block->min[0] + x, block->min[1] + y, 0}, {end - x, 1, 1}};
            if (values[x]) draw_run(*pen, &run, values[x]);
        }
    }
}

/* Halves the block until it is small enough to read, and until it is a speck if its cells are. */
static bool draw_tiles(const pen *whole, tile_block block) /* NOLINT(misc-no-recursion) */
{
    viewer_frame *frame = whole->frame;
    pen pen = *whole;
    carom_vec3 half;
    const patch box = enter_block(&pen, &block, &half);
    if (!is_in_view(frame, box)) return true;
    const size_t count = (size_t)block.size[0] * block.size[1];
    const size_t longest = block.size[1] > block.size[0];
    const bool is_speck = size_of(box) <= 2 * SPECK_SIZE;
    if (count > MOST_BLOCK_CELLS ||
        (!is_speck && size_of(box) < block.size[longest] * SPECK_SIZE)) {
        tile_block second = block;
        block.size[longest] /= 2;
        second.min[longest] += block.size[longest];
        second.size[longest] -= block.size[longest];
        return draw_tiles(whole, block) && draw_tiles(whole, second);
    }
    const viewer_request *request = frame->request;
    carom_tile_values cells;
    if (count > frame->tiles_left ||
        carom_view_get_tiles(request->call.context, request->view, pen.state->body.id, block.min,
                             block.size, &cells) != CAROM_OK) {
        return false;
    }
    frame->tiles_left -= count;
    uint32_t any = 0;
    for (size_t i = 0; i < count; i++) any |= cells.values[i];
    if (any && is_speck) draw_speck(frame, box, pen.style, pen.state->body.id);
    if (any && !is_speck) draw_rows(whole, &block, cells.values);
    return true;
}

static bool draw_shape(pen *pen)
{
    const carom_shape *shape = &pen->state->body.shape;
    pen->origin = frame_place(pen->frame, pen->state->world_pos);
    for (int i = 0; i < 2; i++) {
        const carom_vec3 axis = pen->state->world_axes[i];
        pen->axes[i] = (spot){axis.x / pen->frame->pixel, axis.y / pen->frame->pixel};
    }
    if (shape->type != CAROM_SHAPE_TILES) return draw_plain_shape(pen, shape);
    return draw_tiles(pen, (tile_block){.size = {shape->size[0], shape->size[1], 1}});
}

/* ---- Bodies ---- */

static proto_code draw_body(viewer_frame *frame, const carom_glance *body)
{
    const unsigned style = frame_style_of(body);
    const bool sensor = body->sensor;
    const patch box = frame_place_box(frame, body->box);
    if (body->has_box && !is_in_view(frame, box)) return PROTO_OK;
    if (body->has_box && size_of(box) <= (sensor ? SPECK_SIZE : frame->speck_size)) {
        draw_speck(frame, box, style, body->id);
        return PROTO_OK;
    }
    carom_body_state state;
    PROTO_TRY(viewer_get(frame->request, body->id, &state));
    pen pen = {.frame = frame,
               .state = &state,
               .strokes = &frame->columns[viewer_is_level(body) ? COLUMN_LEVEL : COLUMN_SHAPES],
               .outlines_left = sensor ? &frame->sensor_outlines_left : &frame->outlines_left,
               .style = style,
               .one_way = state.body.one_way};
    if (draw_shape(&pen)) return PROTO_OK;
    frame->omitted[OMITTED_OUTLINES] = true;
    if (body->has_box && !sensor) draw_speck(frame, box, style, body->id);
    return PROTO_OK;
}

proto_code frame_draw_flat(viewer_frame *frame)
{
    frame->speck_size = viewer_found(frame->request).count > CROWD ? SPECK_LARGEST : SPECK_SIZE;
    frame->outlines_left = MOST_OUTLINES;
    frame->sensor_outlines_left = MOST_SENSOR_OUTLINES;
    frame->tiles_left = MOST_TILES;
    return frame_each_body(frame, draw_body);
}

/* A body too small to make out, and one of many parts, get a box around them instead. */
void frame_draw_selection(viewer_frame *frame, const carom_body_state *state)
{
    size_t outlines_left = 1;
    pen pen = {.frame = frame,
               .state = state,
               .strokes = &frame->columns[COLUMN_SELECTION],
               .outlines_left = &outlines_left};
    const patch box = frame_place_box(frame, state->box);
    const bool has_parts = state->body.shape.type == CAROM_SHAPE_TILES;
    if (state->has_box && (has_parts || size_of(box) <= 2 * SPECK_SIZE)) {
        const spot low = {box.min.u - SPECK_SIZE, box.min.v - SPECK_SIZE};
        const spot high = {box.max.u + SPECK_SIZE, box.max.v + SPECK_SIZE};
        draw_stroke(&pen, STROKE_AREA, (spot[]){low, {high.u, low.v}, high, {low.u, high.v}}, 4);
    } else {
        draw_shape(&pen);
    }
}
