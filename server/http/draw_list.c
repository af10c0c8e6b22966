/* Bodies as the strokes and specks of a frame. */
#include <math.h>
#include <string.h>

#include <carom/tiles.h>

#include "server/http/frame.h"

enum {
    MOST_BODIES = 250000, /* of more, an even sample is drawn */
    MOST_SPECKS = 400000,
    MOST_OUTLINES = 8000,
    MOST_SENSOR_OUTLINES = 1000,
    MOST_CORNERS = 3 * CAROM_MAX_TRIANGLES + 500000, /* that are looked at */
    MOST_STROKE_BYTES = 2 * 1024 * 1024,
    CROWD = 4000, /* with more bodies in view, all that can be specks are */
    SPECK_SIZE = 3,
    SPECK_BYTES = 6,
};

/* Draws one body. */
typedef struct pen {
    viewer_frame *frame;
    const carom_body_state *state;
    proto_buffer *strokes;
    size_t *outlines_left;
    unsigned style;
    spot origin, axes[3]; /* of the body's own space, in pixels */
} pen;

static unsigned style_of(const carom_body *body)
{
    body_kind kind = body->fast ? BODY_FAST : BODY_MOVING;
    if (body->is_static) kind = BODY_STATIC;
    if (body->sensor) kind = BODY_SENSOR;
    const unsigned bit = body->layer ? (unsigned)__builtin_ctz(body->layer) : 0;
    return bit + 32 * kind + (body->shape.type == CAROM_SHAPE_BALL ? STYLE_ROUND : 0);
}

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

static void draw_speck(viewer_frame *frame, patch box, unsigned style)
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
    const uint8_t bytes[SPECK_BYTES] = {(uint8_t)x,        (uint8_t)(x >> 8), (uint8_t)y,
                                        (uint8_t)(y >> 8), (uint8_t)sides,    (uint8_t)style};
    proto_buffer_append(specks, bytes, sizeof bytes);
}

/* ---- Strokes ---- */

static spot rotate(const pen *pen, double x, double y, double z)
{
    const spot *axes = pen->axes;
    return (spot){axes[0].u * x + axes[1].u * y + axes[2].u * z,
                  axes[0].v * x + axes[1].v * y + axes[2].v * z};
}

static spot place(const pen *pen, carom_vec3 local)
{
    const spot rotated = rotate(pen, local.x, local.y, local.z);
    return (spot){pen->origin.u + rotated.u, pen->origin.v + rotated.v};
}

/* False if the frame has no room for another stroke. */
static bool begin_stroke(pen *pen, stroke_kind kind, size_t spots)
{
    if (*pen->outlines_left == 0 || pen->strokes->size > MOST_STROKE_BYTES) return false;
    --*pen->outlines_left;
    const float head[] = {(float)kind, (float)pen->style, (float)(2 * spots)};
    return proto_buffer_append(pen->strokes, head, sizeof head);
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

/* In 2D the body's scale may stretch the round ends; in 3D they are circles from any side. */
static bool draw_round(pen *pen, carom_vec3 a, carom_vec3 b, double radius)
{
    spot spots[4] = {place(pen, a), place(pen, b)};
    if (pen->frame->request->call.dims == 2) {
        const spot along = unit((spot){b.x - a.x, b.y - a.y});
        spots[2] = rotate(pen, along.u * radius, along.v * radius, 0);
        spots[3] = rotate(pen, -along.v * radius, along.u * radius, 0);
    } else {
        const carom_vec3 axis = pen->state->world_axes[0];
        const double pixels = radius * hypotf(hypotf(axis.x, axis.y), axis.z) / pen->frame->pixel;
        const spot along = unit((spot){spots[1].u - spots[0].u, spots[1].v - spots[0].v});
        spots[2] = (spot){along.u * pixels, along.v * pixels};
        spots[3] = (spot){-along.v * pixels, along.u * pixels};
    }
    return draw_stroke(pen, STROKE_ROUND, spots, 4);
}

/* A box's shadow has each of its three edges twice, in the order of their slopes. */
static bool draw_box(pen *pen, carom_vec3 half)
{
    spot edges[] = {rotate(pen, half.x, 0, 0), rotate(pen, 0, half.y, 0),
                    rotate(pen, 0, 0, half.z)};
    size_t count = 0;
    spot corner = pen->origin;
    for (size_t i = 0; i < 3; i++) {
        spot edge = edges[i];
        if (edge.u == 0 && edge.v == 0) continue;
        if (edge.v < 0 || (edge.v == 0 && edge.u < 0)) edge = (spot){-edge.u, -edge.v};
        corner = (spot){corner.u - edge.u, corner.v - edge.v};
        size_t at = count++;
        for (; at > 0 && edges[at - 1].u * edge.v < edges[at - 1].v * edge.u; at--) {
            edges[at] = edges[at - 1];
        }
        edges[at] = edge;
    }
    if (!begin_stroke(pen, STROKE_AREA, 2 * count)) return false;
    for (size_t i = 0; i < 2 * count; i++) {
        const double step = i < count ? 2 : -2;
        add_spot(pen, corner);
        corner = (spot){corner.u + step * edges[i % count].u, corner.v + step * edges[i % count].v};
    }
    return true;
}

static bool draw_holes(pen *pen, const carom_rings *holes)
{
    const carom_vec2 *points = holes->points;
    for (size_t i = 0; i < holes->count; points += holes->sizes[i++]) {
        if (!begin_stroke(pen, STROKE_LINE, holes->sizes[i] + 1)) return false;
        for (size_t k = 0; k <= holes->sizes[i]; k++) {
            const carom_vec2 point = points[k % holes->sizes[i]];
            add_spot(pen, place(pen, (carom_vec3){point.x, point.y, 0}));
        }
    }
    return true;
}

static bool draw_points(pen *pen, const carom_shape *shape)
{
    const bool is_chain = shape->type == CAROM_SHAPE_CHAIN;
    const bool is_line = is_chain || shape->hole_rings.count; /* a fill would cover the holes */
    const size_t count = shape->point_count + (is_chain ? shape->closed : is_line);
    if (!begin_stroke(pen, is_line ? STROKE_LINE : STROKE_AREA, count)) return false;
    for (size_t i = 0; i < count; i++) {
        const carom_vec2 point = shape->points[i % shape->point_count];
        add_spot(pen, place(pen, (carom_vec3){point.x, point.y, 0}));
    }
    return draw_holes(pen, &shape->hole_rings);
}

enum { SHADOW_CORNERS = 48 };

static double reach_along(spot at, spot way)
{
    return at.u * way.u + at.v * way.v;
}

static spot furthest_of_hull(const pen *pen, const carom_shape *hull, spot way)
{
    const double along[3] = {reach_along(pen->axes[0], way), reach_along(pen->axes[1], way),
                             reach_along(pen->axes[2], way)};
    const carom_vec3 *furthest = hull->vertices;
    double best = -INFINITY;
    for (const carom_vec3 *at = hull->vertices; at < hull->vertices + hull->vertex_count; at++) {
        const double reach = along[0] * at->x + along[1] * at->y + along[2] * at->z;
        if (reach <= best) continue;
        best = reach;
        furthest = at;
    }
    return place(pen, *furthest);
}

static spot furthest_of_cylinder(const pen *pen, const carom_shape *cylinder, spot way)
{
    const carom_vec3 a = cylinder->a, b = cylinder->b;
    const double axis[3] = {(double)b.x - a.x, (double)b.y - a.y, (double)b.z - a.z};
    double out[3], ahead = 0, squared = 0;
    for (size_t i = 0; i < 3; i++) {
        out[i] = reach_along(pen->axes[i], way);
        ahead += out[i] * axis[i];
        squared += axis[i] * axis[i];
    }
    for (size_t i = 0; i < 3; i++) out[i] -= axis[i] * ahead / squared;
    const double length = hypot(hypot(out[0], out[1]), out[2]);
    const double stretch = length > 0 ? cylinder->radius / length : 0;
    const spot end = place(pen, ahead > 0 ? b : a);
    const spot rim = rotate(pen, out[0] * stretch, out[1] * stretch, out[2] * stretch);
    return (spot){end.u + rim.u, end.v + rim.v};
}

/* A convex solid's shadow, through its furthest point in each of a ring of directions. They are set
 * half a step off the screen's axes, which faces often lie square to. */
static bool draw_shadow(pen *pen, const carom_shape *shape,
                        spot (*furthest)(const struct pen *, const carom_shape *, spot))
{
    const size_t looked_at = SHADOW_CORNERS * shape->vertex_count / 8;
    if (looked_at > pen->frame->corners_left) return false;
    pen->frame->corners_left -= looked_at;
    spot spots[SHADOW_CORNERS];
    size_t count = 0;
    for (size_t i = 0; i < SHADOW_CORNERS; i++) {
        const double angle = ((double)i + 0.5) * 6.283185307179586 / SHADOW_CORNERS;
        const spot at = furthest(pen, shape, (spot){cos(angle), sin(angle)});
        if (!count || at.u != spots[count - 1].u || at.v != spots[count - 1].v) spots[count++] = at;
    }
    return draw_stroke(pen, STROKE_AREA, spots, count);
}

/* A plane is drawn as the line where it passes the ray's height, so a floor is not drawn. */
static bool draw_plane(pen *pen, const carom_shape *shape)
{
    const viewer_frame *frame = pen->frame;
    const viewer_request *request = frame->request;
    const carom_vec3 normal = shape->normal;
    const carom_vec3 point = shape->point;
    double rises[3];
    for (size_t i = 0; i < 3; i++) rises[i] = viewer_height(request, pen->state->world_axes[i]);
    const double rise = rises[0] * normal.x + rises[1] * normal.y + rises[2] * normal.z;
    const double height = viewer_height(request, pen->state->world_pos) + rises[0] * point.x +
                          rises[1] * point.y + rises[2] * point.z;
    const spot slope = rotate(pen, normal.x, normal.y, normal.z);
    const double steepness = hypot(slope.u, slope.v) * frame->pixel;
    if (steepness <= 1e-6 * fabs(rise)) return true;

    const spot across = unit(slope);
    const spot on = place(pen, point);
    const spot middle = {frame->width / 2, frame->height / 2};
    const double away = (on.u - middle.u) * across.u + (on.v - middle.v) * across.v +
                        (height - frame->ray_height) * rise / steepness / frame->pixel;
    const spot foot = {middle.u + across.u * away, middle.v + across.v * away};
    const double reach = frame->width + frame->height;
    const spot ends[] = {{foot.u - across.v * reach, foot.v + across.u * reach},
                         {foot.u + across.v * reach, foot.v - across.u * reach}};
    return draw_stroke(pen, STROKE_LINE, ends, 2);
}

/* One that is tiny, or past the frame's strokes, becomes a single pixel. */
static void draw_triangle(pen *pen, carom_vec3 a, carom_vec3 b, carom_vec3 c)
{
    viewer_frame *frame = pen->frame;
    const spot spots[] = {place(pen, a), place(pen, b), place(pen, c)};
    patch box = {spots[0], spots[0]};
    for (size_t corner = 1; corner < 3; corner++) {
        const spot at = spots[corner];
        box = (patch){{least(box.min.u, at.u), least(box.min.v, at.v)},
                      {most(box.max.u, at.u), most(box.max.v, at.v)}};
    }
    if (!is_in_view(frame, box)) return;
    if (size_of(box) > SPECK_SIZE) {
        if (draw_stroke(pen, STROKE_AREA, spots, 3)) return;
        frame->omitted[OMITTED_OUTLINES] = true;
    }
    draw_speck(frame, (patch){spots[0], spots[0]}, pen->style);
}

static bool draw_mesh(pen *pen, const carom_shape *shape)
{
    if (shape->index_count > pen->frame->corners_left) return false;
    pen->frame->corners_left -= shape->index_count;
    const carom_vec3 *vertices = shape->vertices;
    for (const uint32_t *at = shape->indices; at < shape->indices + shape->index_count; at += 3) {
        draw_triangle(pen, vertices[at[0]], vertices[at[1]], vertices[at[2]]);
    }
    return true;
}

static carom_vec3 sample_at(const carom_shape *field, uint32_t x, uint32_t z)
{
    return (carom_vec3){(float)x * field->cell.x, field->heights[x + (size_t)field->size[0] * z],
                        (float)z * field->cell.y};
}

static bool draw_heightfield(pen *pen, const carom_shape *field)
{
    if (6 * field->height_count > pen->frame->corners_left) return false;
    pen->frame->corners_left -= 6 * field->height_count;
    for (uint32_t z = 0; z + 1 < field->size[1]; z++) {
        for (uint32_t x = 0; x + 1 < field->size[0]; x++) {
            const carom_vec3 first = sample_at(field, x, z), last = sample_at(field, x + 1, z + 1);
            draw_triangle(pen, first, last, sample_at(field, x + 1, z));
            draw_triangle(pen, first, sample_at(field, x, z + 1), last);
        }
    }
    return true;
}

/* Any but tiles, which are made of these. */
static bool draw_plain_shape(pen *pen, const carom_shape *shape)
{
    const spot corners[] = {place(pen, shape->a), place(pen, shape->b), place(pen, shape->c)};
    const carom_vec3 centre = {0, 0, 0};
    switch (shape->type) {
    case CAROM_SHAPE_BOX: return draw_box(pen, shape->half);
    case CAROM_SHAPE_BALL: return draw_round(pen, centre, centre, shape->radius);
    case CAROM_SHAPE_CAPSULE: return draw_round(pen, shape->a, shape->b, shape->radius);
    case CAROM_SHAPE_SEGMENT: return draw_stroke(pen, STROKE_LINE, corners, 2);
    case CAROM_SHAPE_TRIANGLE: return draw_stroke(pen, STROKE_AREA, corners, 3);
    case CAROM_SHAPE_CHAIN:
    case CAROM_SHAPE_POLYGON: return draw_points(pen, shape);
    case CAROM_SHAPE_PLANE: return draw_plane(pen, shape);
    case CAROM_SHAPE_MESH: return draw_mesh(pen, shape);
    case CAROM_SHAPE_HEIGHTFIELD: return draw_heightfield(pen, shape);
    case CAROM_SHAPE_HULL: return draw_shadow(pen, shape, furthest_of_hull);
    case CAROM_SHAPE_CYLINDER: return draw_shadow(pen, shape, furthest_of_cylinder);
    case CAROM_SHAPE_TILES:
    case CAROM_SHAPE_LIKE:
    case CAROM_SHAPE_NONE: break;
    }
    return true;
}

/* ---- Tiles ---- */

enum { MOST_BLOCK_CELLS = 4096 };

typedef struct tile_block {
    uint32_t min[3], size[3];
} tile_block;

/* Moves the pen to the block's centre, and gives the block's half size and its shadow's box. */
static patch enter_block(pen *pen, const tile_block *block, carom_vec3 *half)
{
    const carom_vec3 cell = pen->state->body.shape.cell;
    *half = (carom_vec3){cell.x * (float)block->size[0] / 2, cell.y * (float)block->size[1] / 2,
                         cell.z * (float)block->size[2] / 2};
    const spot at = pen->origin = place(pen, (carom_vec3){cell.x * (float)block->min[0] + half->x,
                                                          cell.y * (float)block->min[1] + half->y,
                                                          cell.z * (float)block->min[2] + half->z});
    const spot *axes = pen->axes;
    const spot reach = {
        fabs(axes[0].u) * half->x + fabs(axes[1].u) * half->y + fabs(axes[2].u) * half->z,
        fabs(axes[0].v) * half->x + fabs(axes[1].v) * half->y + fabs(axes[2].v) * half->z};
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
    const carom_shape *own = shape_of_tile(&pen.state->body.shape, value);
    if (!is_in_view(pen.frame, box) || draw_plain_shape(&pen, own ? own : &whole)) return;
    pen.frame->omitted[OMITTED_OUTLINES] = true;
    draw_speck(pen.frame, box, pen.style);
}

/* Equal whole cells along x make one box. A row that is the same as the one behind it, as seen
 * along an axis of the grid, would only be drawn over that. */
static void draw_rows(const pen *pen, const tile_block *block, const uint32_t *values)
{
    const size_t width = block->size[0];
    const size_t strides[3] = {1, width, width * block->size[1]};
    const size_t depth_axis = pen->axes[1].u == 0 && pen->axes[1].v == 0 ? 1 : 2;
    const bool is_edge_on = pen->axes[depth_axis].u == 0 && pen->axes[depth_axis].v == 0;
    for (uint32_t row = 0; row < block->size[1] * block->size[2]; row++, values += width) {
        const uint32_t at[3] = {0, row % block->size[1], row / block->size[1]};
        if (is_edge_on && at[depth_axis] > 0 &&
            !memcmp(values, values - strides[depth_axis], width * sizeof *values)) {
            continue;
        }
        for (uint32_t x = 0, end; x < width; x = end) {
            const bool joins = !values[x] || !shape_of_tile(&pen->state->body.shape, values[x]);
            for (end = x + 1; joins && end < width && values[end] == values[x];) end++;
            const tile_block run = {
                {block->min[0] + x, block->min[1] + at[1], block->min[2] + at[2]}, {end - x, 1, 1}};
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
    const size_t count = (size_t)block.size[0] * block.size[1] * block.size[2];
    size_t longest = 0;
    for (size_t i = 1; i < 3; i++) longest = block.size[i] > block.size[longest] ? i : longest;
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
    if (count > frame->corners_left ||
        carom_view_get_tiles(request->call.context, request->view, pen.state->body.id, block.min,
                             block.size, &cells) != CAROM_OK) {
        return false;
    }
    frame->corners_left -= count;
    uint32_t any = 0;
    for (size_t i = 0; i < count; i++) any |= cells.values[i];
    if (any && is_speck) draw_speck(frame, box, pen.style);
    if (any && !is_speck) draw_rows(whole, &block, cells.values);
    return true;
}

static bool draw_shape(pen *pen)
{
    const viewer_request *request = pen->frame->request;
    const carom_shape *shape = &pen->state->body.shape;
    pen->origin = frame_place(pen->frame, viewer_flatten(request, pen->state->world_pos));
    for (int i = 0; i < request->call.dims; i++) {
        const spot axis = viewer_flatten(request, pen->state->world_axes[i]);
        pen->axes[i] = (spot){axis.u / pen->frame->pixel, axis.v / pen->frame->pixel};
    }
    if (shape->type != CAROM_SHAPE_TILES) return draw_plain_shape(pen, shape);
    const uint32_t layers = request->call.dims == 3 ? shape->size[2] : 1;
    return draw_tiles(pen, (tile_block){.size = {shape->size[0], shape->size[1], layers}});
}

/* ---- Bodies ---- */

static void draw_body(viewer_frame *frame, const carom_body_state *state)
{
    const unsigned style = style_of(&state->body);
    const bool sensor = state->body.sensor;
    const patch box = frame_place_box(frame, state->box);
    if (state->has_box && !is_in_view(frame, box)) return;
    if (state->has_box && size_of(box) <= (sensor ? SPECK_SIZE : frame->speck_size)) {
        draw_speck(frame, box, style);
        return;
    }
    pen pen = {.frame = frame,
               .state = state,
               .strokes = &frame->columns[COLUMN_SHAPES],
               .outlines_left = sensor ? &frame->sensor_outlines_left : &frame->outlines_left,
               .style = style};
    if (draw_shape(&pen)) return;
    frame->omitted[OMITTED_OUTLINES] = true;
    if (state->has_box && !sensor) draw_speck(frame, box, style);
}

proto_code frame_draw_bodies(viewer_frame *frame)
{
    const carom_ids found = viewer_found(frame->request);
    const size_t stride = found.count / (MOST_BODIES + 1) + 1;
    frame->omitted[OMITTED_BODIES] = stride > 1;
    frame->speck_size = found.count > CROWD ? SPECK_LARGEST : SPECK_SIZE;
    frame->outlines_left = MOST_OUTLINES;
    frame->sensor_outlines_left = MOST_SENSOR_OUTLINES;
    frame->corners_left = MOST_CORNERS;
    for (size_t i = 0; i < found.count; i += stride) {
        carom_body_state state;
        PROTO_TRY(viewer_get(frame->request, found.ids[i], &state));
        frame->layers[style_of(&state.body) % 32] += stride;
        draw_body(frame, &state);
    }
    return PROTO_OK;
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
    const carom_shape_type type = state->body.shape.type;
    const bool has_parts =
        type == CAROM_SHAPE_MESH || type == CAROM_SHAPE_HEIGHTFIELD || type == CAROM_SHAPE_TILES;
    if (state->has_box && (has_parts || size_of(box) <= 2 * SPECK_SIZE)) {
        const spot low = {box.min.u - SPECK_SIZE, box.min.v - SPECK_SIZE};
        const spot high = {box.max.u + SPECK_SIZE, box.max.v + SPECK_SIZE};
        draw_stroke(&pen, STROKE_AREA, (spot[]){low, {high.u, low.v}, high, {low.u, high.v}}, 4);
    } else {
        draw_shape(&pen);
    }
}
