/* What a debugger or a renderer asks of a view, beyond the queries of a game. */
#ifndef CAROM_INSPECT_H
#define CAROM_INSPECT_H

#include <carom/world.h>

CAROM_BEGIN_DECLS

/* Enough of a body to draw it from afar. Each field is as in carom_body_state. */
typedef struct carom_glance {
    carom_id id;
    uint32_t layer;
    carom_shape_type type;
    bool is_static, sensor, fast, has_box;
    carom_aabb3 box;
} carom_glance;

/* Several times quicker than carom_view_get. */
CAROM_API carom_status carom_view_glance(carom_context *context, const carom_view *view,
                                         carom_id id, carom_glance *glance);

/* Moving `a` by normal * depth leaves it just touching `b`. */
typedef struct carom_contact {
    carom_vec3 point;        /* where it then touches, on `b`; if `a` cannot probe, on `a` */
    carom_vec3 normal;       /* of unit length */
    float depth;             /* negative if they are apart */
    uint32_t part, material; /* of whichever body has parts; otherwise CAROM_NONE */
} carom_contact;

/* How two bodies meet, whether or not they may pair. Where they touch, the normal and the depth are
 * those of carom_view_overlaps. Where they are apart, the answer is for a short way between them,
 * which need not be the shortest. With a hull or a cylinder the point may be a little off
 * along the surface. It is CAROM_BAD_ARGS unless both have shapes and one can probe. */
CAROM_API carom_status carom_view_contact(carom_context *context, const carom_view *view,
                                          carom_id a, carom_id b, carom_contact *contact);

/* A 48-bit number by which to cache what is made from a body's shape. Equal shapes have the same
 * one, in all the worlds of a shape store, and others do not. It is 0 for a shape with no points,
 * triangles, heights or cells. It reads a tile map once after each edit, and else costs nothing. */
CAROM_API carom_status carom_view_shape_stamp(carom_context *context, const carom_view *view,
                                              carom_id id, uint64_t *stamp);

CAROM_END_DECLS

#endif
