/* A frame: what is in view, as columns for the page to draw and to pick from.
 *
 * Numbers are little-endian. Every column has a bound, so a frame's size does not grow with the
 * world. A style is the lowest layer bit's number, plus 32 times a body_kind, plus STYLE_ROUND.
 * The level is the static bodies and the scenery, and is sent only when it has changed.
 *
 * In 2D, places are in pixels from the frame's least corner:
 *
 * shapes, level,     f32: a stroke_kind, a style, how many numbers it has, its u32 id, the angle of
 * selection          its `one_way` or NaN, and those numbers
 * specks             10 bytes for a body too small or too many to outline: x and y as u16 quarter
 *                    pixels, its width and height less one as a low and a high nibble, its style,
 *                    its id
 *
 * In 3D they are in the world:
 *
 * shapes, level      a `solid` for each body
 * specks             a `speck` for a body too small or too many for that
 *
 * In both:
 *
 * contacts           f32: x, y, z, and 1 if one of the two is a sensor
 * cells              f32: the least and the greatest corner, 1 for the grid or 0 for the quadtree,
 *                    its bodies */
#ifndef CAROM_SERVER_HTTP_FRAME_H
#define CAROM_SERVER_HTTP_FRAME_H

#include <carom/inspect.h>

#include "server/http/viewer_request.h"

typedef enum stroke_kind {
    STROKE_ROUND, /* a capsule or ellipse: its two ends, then its radius along and across */
    STROKE_AREA,  /* x and y of each corner, with two NaNs before each hole */
    STROKE_LINE,
} stroke_kind;

typedef enum body_kind { BODY_MOVING, BODY_STATIC, BODY_SENSOR, BODY_FAST } body_kind;

/* Only a solid's style has room for STYLE_ONE_WAY. */
enum { STYLE_ROUND = 128, STYLE_ONE_WAY = 256, SPECK_LARGEST = 16 };

/* Each but the last is a shape that reaches from -1 to 1, with y as its axis or its normal. */
typedef enum solid_form {
    FORM_BOX,
    FORM_ROUND, /* a sphere whose halves are each `stretch` from its centre */
    FORM_CYLINDER,
    FORM_SEGMENT,
    FORM_TRIANGLE, /* the origin, and the ends of x and y */
    FORM_PLANE,
    FORM_STAMPED, /* the shape that has `stamp`, which the page fetches once */
} solid_form;

typedef struct solid {
    carom_id id;
    uint16_t style, form;
    union {
        float stretch;
        uint64_t stamp;
    };
    carom_vec3 axes[3], origin;
} solid;

typedef struct speck {
    carom_id id;
    uint32_t style;
    carom_vec3 centre;
    float radius;
} speck;

typedef enum column {
    COLUMN_SHAPES,
    COLUMN_LEVEL,
    COLUMN_SPECKS,
    COLUMN_CONTACTS,
    COLUMN_CELLS,
    COLUMN_SELECTION,
    COLUMN_COUNT,
} column;

/* What a frame had to leave out. */
typedef enum omission {
    OMITTED_BODIES,
    OMITTED_OUTLINES,
    OMITTED_CONTACTS,
    OMITTED_CELLS,
    OMITTED_SMALL_CELLS,
    OMITTED_COUNT,
} omission;

typedef struct spot {
    double u, v;
} spot;

typedef struct patch {
    spot min, max;
} patch;

typedef struct viewer_frame {
    viewer_request *request;
    carom_aabb3 region;
    spot corner;          /* 2D */
    double width, height; /* 2D: in pixels */
    carom_vec3 eye;       /* 3D */
    double pixel;         /* world units to one; in 3D, one unit from the eye */

    proto_buffer columns[COLUMN_COUNT];
    bool omitted[OMITTED_COUNT];
    uint64_t layers[32];

    /* ---- What drawing may still spend ---- */
    double speck_size; /* bodies no larger than this many pixels are specks */
    size_t outlines_left, sensor_outlines_left, tiles_left;
} viewer_frame;

static inline spot frame_place(const viewer_frame *frame, carom_vec3 at)
{
    return (spot){(at.x - frame->corner.u) / frame->pixel, (at.y - frame->corner.v) / frame->pixel};
}

static inline patch frame_place_box(const viewer_frame *frame, carom_aabb3 box)
{
    return (patch){frame_place(frame, box.min), frame_place(frame, box.max)};
}

static inline unsigned frame_style_of(const carom_glance *body)
{
    body_kind kind = body->fast ? BODY_FAST : BODY_MOVING;
    if (body->is_static) kind = BODY_STATIC;
    if (body->sensor) kind = BODY_SENSOR;
    const unsigned bit = body->layer ? (unsigned)__builtin_ctz(body->layer) : 0;
    return bit + 32 * kind + (body->type == CAROM_SHAPE_BALL ? STYLE_ROUND : 0);
}

static inline bool frame_is_one_way(carom_vec3 one_way)
{
    return one_way.x != 0 || one_way.y != 0 || one_way.z != 0;
}

/* Draws the bodies that the request has found, and counts their layers. The match waits meanwhile,
 * so `draw` reads a body in full only if it is more than a speck. */
proto_code frame_each_body(viewer_frame *frame,
                           proto_code (*draw)(viewer_frame *frame, const carom_glance *body));

/* ---- draw_list.c, for 2D ---- */

proto_code frame_draw_flat(viewer_frame *frame);
void frame_draw_selection(viewer_frame *frame, const carom_body_state *state);

/* ---- solid_list.c, for 3D ---- */

proto_code frame_draw_solids(viewer_frame *frame);

/* ---- overlays.c ---- */

/* Between the bodies that the request has found. */
void frame_draw_contacts(viewer_frame *frame);

/* Packs what one body touches, in view or not. */
void frame_put_touches(viewer_request *request, carom_id id);

proto_code frame_draw_cells(viewer_frame *frame, bool quadtree, bool grid);

/* ---- selection.c ---- */

/* Packs all that is shown of the body in the parameter `selected`, or nil. */
proto_code frame_put_selected(viewer_frame *frame);

#endif
