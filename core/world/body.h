/* How a body is stored. It is split by how often each part is read, so that a tick over plain
 * circles touches half a cache line a body, and a body pays only for the keys that it uses. */
#ifndef CAROM_WORLD_BODY_H
#define CAROM_WORLD_BODY_H

#include "index/bounds.h"
#include "shape/placed_shape.h"

/* A slot is where a body sits in its world's arrays, and its handle in the indexes. */
#define NO_SLOT UINT32_MAX

enum body_flag {
    BODY_SHAPE_TYPE = 0xF, /* a carom_shape_type */

    /* The keys that body_keys.c marks FLAG. */
    BODY_ENABLED = 1 << 4,
    BODY_STATIC = 1 << 5,
    BODY_SENSOR = 1 << 6,
    BODY_FAST = 1 << 7,
    BODY_VISIBLE = 1 << 8,
    BODY_LISTENING = 1 << 9,
    BODY_FILLED = 1 << 27,

    /* The rest follow from the keys, and save looking those up. */
    BODY_GROUPED = 1 << 10,
    BODY_CHILD = 1 << 11,
    BODY_PARENT = 1 << 12,
    BODY_ACTIVE = 1 << 13,   /* it and all its ancestors are enabled */
    BODY_ROUND = 1 << 14,    /* a true ball, which the core's `pos` and `radius` describe in full */
    BODY_ALIGNED = 1 << 15,  /* a box with no parent, rotation or scale */
    BODY_ORIENTED = 1 << 16, /* a rotated 2D box with no parent or scale */
    BODY_IN_GRID = 1 << 17,
    BODY_IN_TREE = 1 << 18,
    BODY_IN_SORTED = 1 << 23,
    BODY_SCENERY = 1 << 19, /* its shape's type has SHAPE_SCENERY */
    BODY_STROKED = 1 << 28, /* it is counted in the world's `strokes`, under its `stroke_class` */
    BODY_INDEXED = BODY_IN_GRID | BODY_IN_TREE | BODY_IN_SORTED,
};

/* What every query and move reads. */
typedef struct body_core {
    carom_id id; /* CAROM_NONE in a free slot */
    uint32_t flags;
    uint32_t layer; /* in a free slot, the next free one */
    uint32_t mask;
    carom_vec3 pos; /* in world space */
    float radius;   /* in world space */
} body_core;

/* In 2D the angle, its cosine and its sine; in 3D a quaternion. */
typedef struct body_rotation {
    float parts[4];
} body_rotation;

/* What the narrow phase reads of a body that is more than an unrotated ball. */
typedef struct body_form {
    body_rotation rotation;
    carom_vec3 size; /* a box's half size, or in x a ball's radius */
    uint32_t extra;  /* in the world's pool; 0 for all the defaults */
} body_form;

/* A body's `data`, shared with its past versions. */
typedef struct blob {
    uint32_t references;
    uint32_t size;
    unsigned char bytes[];
} blob;

/* All else. */
typedef struct body_extra {
    shape *shape; /* unless it is a box or a ball */
    blob *data;
    uint32_t parent, first_child, next_sibling, previous_sibling; /* slots */
    carom_vec3 pos;                                               /* of a child, in its parent */
    carom_vec3 scale;
    uint32_t group;
    float margin;
    carom_vec3 one_way;
    float z, stroke_width;
    uint8_t stroke_class;
    uint32_t timer;   /* where the world lists its `expires` */
    uint64_t expires; /* the tick that removes it; 0 for none */
} body_extra;

extern const body_extra default_extra;

/* The parts together, as they are now or were at some tick. */
typedef struct body {
    body_core core;
    body_form form;
    carom_vec3 pos; /* in its parent */
    const body_extra *extra;
} body;

static inline carom_shape_type body_type(const body_core *core)
{
    return (carom_shape_type)(core->flags & BODY_SHAPE_TYPE);
}

/* Whether its shape may stop short of a side of its box. Only scenery's does. */
static inline bool body_box_may_be_loose(const body_core *core)
{
    return core->flags & BODY_SCENERY && shape_descriptor_of(body_type(core))->tight_box;
}

static inline body_rotation rotation_none(int dims)
{
    return dims == 2 ? (body_rotation){{0, 1, 0, 0}} : (body_rotation){{0, 0, 0, 1}};
}

/* Floats to a rotation in a column. */
static inline size_t rotation_width(int dims)
{
    return dims == 2 ? 1 : 4;
}

body_rotation rotation_of_column(const float *values, int dims);
body_rotation rotation_of(float angle, carom_quat rotation, int dims);
body_rotation rotation_blend(body_rotation from, body_rotation to, double share, int dims);

static inline carom_quat rotation_quat(body_rotation rotation)
{
    return (carom_quat){rotation.parts[0], rotation.parts[1], rotation.parts[2], rotation.parts[3]};
}

static inline bool rotation_is_none(body_rotation rotation, int dims)
{
    return rotation.parts[0] == 0 &&
           (dims == 2 || (rotation.parts[1] == 0 && rotation.parts[2] == 0));
}

SPECIALISED carom_vec3 vec_of_column(const float *values, int dims)
{
    return (carom_vec3){values[0], values[1], dims == 3 ? values[2] : 0};
}

SPECIALISED void vec_to_column(carom_vec3 vec, float *values, int dims)
{
    values[0] = vec.x;
    values[1] = vec.y;
    if (dims == 3) values[2] = vec.z;
}

/* Of a scale in 3D. */
static inline bool scale_is_even(carom_vec3 scale)
{
    return scale.x == scale.y && scale.x == scale.z && scale.x > 0;
}

SPECIALISED affine place_of(carom_vec3 pos, body_rotation rotation, carom_vec3 scale, int dims)
{
    if (dims == 3 && UNLIKELY(!scale_is_even(scale))) {
        return affine_3d_stretched(dvec_of(pos), rotation_quat(rotation), dvec_of(scale));
    }
    if (dims == 3) return affine_3d(dvec_of(pos), rotation_quat(rotation), scale.x);
    return affine_2d(dvec_of(pos), (dvec){rotation.parts[1], rotation.parts[2], 0}, scale.x,
                     scale.y);
}

/* Whether any shape put there stays within float's range. Only nested scales can prevent that. */
static inline bool place_is_in_range(const affine *place)
{
    dvec origin = place->origin;
    double distance = fabs(origin.x) + fabs(origin.y) + fabs(origin.z);
    double stretch_squared =
        dvec_dot(place->x, place->x) + dvec_dot(place->y, place->y) + dvec_dot(place->z, place->z);
    return distance < 1e28 && stretch_squared < 1e38;
}

/* In its parent. */
static inline affine body_local_place(const body *body, int dims)
{
    return place_of(body->pos, body->form.rotation, body->extra->scale, dims);
}

SPECIALISED bounds bounds_around(carom_vec3 centre, carom_vec3 half, int dims)
{
    return (bounds){{centre.x - half.x, centre.y - half.y, dims == 3 ? centre.z - half.z : 0},
                    {centre.x + half.x, centre.y + half.y, dims == 3 ? centre.z + half.z : 0}};
}

SPECIALISED bounds ball_bounds(carom_vec3 centre, float radius, int dims)
{
    return bounds_around(centre, (carom_vec3){radius, radius, radius}, dims);
}

/* Sets what follows in the core from the body's world `place`, and from whether its ancestors are
 * all enabled. */
void body_derive(body *body, const affine *place, bool under_active, int dims);

/* For a body that has been derived at this place. */
void body_placed_shape(const body *body, const affine *place, int dims, placed_shape *placed);

/* Whether queries can see the body, and if so its box. */
bool body_bounds(const body *body, const affine *place, int dims, bounds *box);

/* Its own shape, in local space. */
carom_shape body_shape(const body *body);

/* Takes NULL. */
void blob_release(heap *heap, blob *blob);

#endif
