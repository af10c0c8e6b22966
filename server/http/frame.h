/* A frame: what is in view, flattened into columns that viewer/painter.js paints.
 *
 * Places are in pixels from the frame's least corner, and numbers are little-endian. Every column
 * has a bound, so a frame's size does not grow with the world.
 *
 * shapes, selection  f32: a stroke_kind, a style, how many numbers follow, and those
 * specks             6 bytes for a body too small or too many to outline: x and y as u16 quarter
 *                    pixels, its width and height less one as a low and a high nibble, its style
 * contacts           f32: x, y, and 1 if one of the two is a sensor
 * cells              f32: x, y, width, height, 1 for the grid or 0 for the quadtree, its bodies
 *
 * A style is the lowest layer bit's number, plus 32 times a body_kind, plus STYLE_ROUND. */
#ifndef CAROM_SERVER_HTTP_FRAME_H
#define CAROM_SERVER_HTTP_FRAME_H

#include "server/http/viewer_request.h"

typedef enum stroke_kind {
    STROKE_ROUND, /* a capsule or ellipse: its two ends, then its radius along and across */
    STROKE_AREA,  /* x and y of each corner */
    STROKE_LINE,
} stroke_kind;

typedef enum body_kind { BODY_MOVING, BODY_STATIC, BODY_SENSOR, BODY_FAST } body_kind;

enum { STYLE_ROUND = 128, SPECK_LARGEST = 16 };

typedef enum column {
    COLUMN_SHAPES,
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

typedef struct viewer_frame {
    viewer_request *request;
    spot corner;
    double width, height; /* in pixels */
    double pixel;         /* world units to one */
    double ray_height;    /* in 3D: where the ray runs, and where planes are cut */

    proto_buffer columns[COLUMN_COUNT];
    bool omitted[OMITTED_COUNT];
    uint64_t layers[32];

    /* ---- What drawing may still spend ---- */
    double speck_size; /* bodies no larger than this many pixels are specks */
    size_t outlines_left, sensor_outlines_left, corners_left;
} viewer_frame;

static inline spot frame_place(const viewer_frame *frame, spot at)
{
    return (spot){(at.u - frame->corner.u) / frame->pixel, (at.v - frame->corner.v) / frame->pixel};
}

static inline patch frame_place_box(const viewer_frame *frame, carom_aabb3 box)
{
    const patch flat = viewer_flatten_box(frame->request, box);
    return (patch){frame_place(frame, flat.min), frame_place(frame, flat.max)};
}

/* What the frame shows of the plane. */
static inline patch frame_patch(const viewer_frame *frame)
{
    const spot corner = frame->corner;
    return (patch){
        corner, {corner.u + frame->width * frame->pixel, corner.v + frame->height * frame->pixel}};
}

/* ---- draw_list.c ---- */

/* Draws the bodies that the request has found, and counts their layers. */
proto_code frame_draw_bodies(viewer_frame *frame);

void frame_draw_selection(viewer_frame *frame, const carom_body_state *state);

/* ---- overlays.c ---- */

/* Between the bodies that the request has found. */
proto_code frame_draw_contacts(viewer_frame *frame);

proto_code frame_draw_cells(viewer_frame *frame, bool quadtree, bool grid);

#endif
