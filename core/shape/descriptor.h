/* All that the rest of the core knows about a shape type. Each type has a file in types/ that
 * defines its descriptor, and a row in descriptor.c. */
#ifndef CAROM_SHAPE_DESCRIPTOR_H
#define CAROM_SHAPE_DESCRIPTOR_H

#include <carom/body.h>

#include "base/context.h"
#include "base/hash.h"

struct convex2;
struct convex3;
struct deserializer;
struct narrow_ray;
struct narrow_ray_hit;
struct own_narrow_phase;
struct placed_shape;
struct ray_bundle;
struct serializer;
struct shape;
struct shape_parts;

typedef enum shape_trait {
    SHAPE_IN_2D = 1 << 0,
    SHAPE_IN_3D = 1 << 1,
    SHAPE_INTERIOR = 1 << 2,        /* it is solid, so a ray or a probe can start inside it */
    SHAPE_BOUNDED = 1 << 3,         /* it has a finite box */
    SHAPE_PROBES = 1 << 4,          /* a query may use it as its probe */
    SHAPE_SLIDES = 1 << 5,          /* the character mover takes it */
    SHAPE_SCENERY = 1 << 6,         /* two such never pair, and never meet in the narrow phase */
    SHAPE_INLINE = 1 << 7,          /* a body holds it in its own fields, with no `shape` object */
    SHAPE_EVEN_SCALE = 1 << 8,      /* in 3D its scale must be even and positive */
    SHAPE_NUMBERED_PARTS = 1 << 12, /* results say which of its parts was met */
} shape_trait;

typedef enum shape_field_kind {
    FIELD_END,
    FIELD_REAL,
    FIELD_VEC,     /* a carom_vec3, whose z counts only in 3D */
    FIELD_FLAG,    /* a bool; a stored body keeps it in its head word */
    FIELD_VEC2,    /* the x and y of a carom_vec3 */
    FIELD_COUNTS2, /* two uint32_t */
    FIELD_VEC2_ARRAY,
    FIELD_VEC3_ARRAY,
    FIELD_WORD_ARRAY,
    FIELD_MATERIALS, /* the values and count of `materials` */
} shape_field_kind;

/* A member of carom_shape. An array is a pointer there, and a size_t count. */
typedef struct shape_field {
    shape_field_kind kind;
    uint16_t offset, count_offset;
    bool is_later;
} shape_field;

#define SHAPE_FIELD(kind, member)                                                                  \
    {                                                                                              \
        kind, offsetof(carom_shape, member), 0, false                                              \
    }
#define SHAPE_ARRAY(kind, member, count)                                                           \
    {                                                                                              \
        kind, offsetof(carom_shape, member), offsetof(carom_shape, count), false                   \
    }

/* An array that a type gained after its first release. Such fields go last, after some plain array,
 * and are stored only if one of them has items. */
#define SHAPE_LATER_ARRAY(kind, member, count)                                                     \
    {                                                                                              \
        kind, offsetof(carom_shape, member), offsetof(carom_shape, count), true                    \
    }

enum { SHAPE_MAX_FIELDS = 7 };

typedef struct shape_descriptor {
    const char *name;
    uint32_t traits;

    /* The members that it reads, which are the ones that are copied and stored. Their order is the
     * stored one, so it is part of the format. */
    shape_field fields[SHAPE_MAX_FIELDS + 1];

    /* The error names "shape.<key>". `dims` is one that the type allows. */
    carom_status (*check)(carom_context *context, const carom_shape *given, int dims);

    /* Optional. Sets `built` from `given`; false when out of memory. */
    bool (*build)(heap *heap, struct shape *shape);
    void (*destroy)(heap *heap, void *built);

    /* Both or neither, for a type that keeps in `built` what its fields do not hold. Such a shape
     * is built first, and looked up afterwards. `equal` gets shapes whose fields are the same. */
    void (*hash)(const struct shape *shape, hasher *hasher);
    bool (*equal)(const struct shape *shape, const struct shape *other);

    /* In place of `fields` and `build`, for a type that keeps its content in a form of its own.
     * `create` sets all of `made`'s `given`, `reach` and `built`. */
    bool (*create)(heap *heap, struct shape *made, const carom_shape *given, int dims);
    void (*write)(struct serializer *writer, const carom_shape *given, int dims);
    void (*read)(struct deserializer *reader, carom_shape *given, int dims);

    /* Fills in a placed shape's local geometry. `made` may be NULL for a type with no `build`. */
    void (*load)(struct placed_shape *placed, const carom_shape *given, const struct shape *made);

    /* Sets `box`, and whatever else follows from that geometry and the place. */
    void (*fit)(struct placed_shape *placed);

    /* Only for scenery whose `fit` may leave the box loose. Any other touches all sides of it. */
    carom_aabb3 (*tight_box)(const struct placed_shape *placed, work *work);

    /* A convex type gives its convex form in world space, for each dimension that it is in. Any
     * other gives `parts`. The polygon gives both, since it may be either. */
    void (*convex2)(struct convex2 *convex, const struct placed_shape *placed);
    void (*convex3)(struct convex3 *convex, const struct placed_shape *placed);
    const struct shape_parts *parts;

    /* With SHAPE_NUMBERED_PARTS: a part's material, or CAROM_NONE if the shape has none. */
    uint32_t (*material)(const struct shape *shape, uint32_t part);

    /* Optional, for a type with parts: a ray cast of its own, in place of the general one. */
    bool (*raycast)(const struct placed_shape *target, const struct narrow_ray *ray, work *work,
                    struct narrow_ray_hit *hit);

    /* Optional, with `raycast`: the same for many rays at once, in `bundle_room` bytes. */
    void (*raycast_bundle)(const struct placed_shape *target, struct ray_bundle *bundle,
                           work *work);
    size_t bundle_room;

    /* Optional, with `raycast`: all the rest of the narrow phase. */
    const struct own_narrow_phase *narrow;
} shape_descriptor;

/* By carom_shape_type. */
extern const shape_descriptor *const shape_descriptors[];

/* For a number from outside. NULL if it is no type's. */
const shape_descriptor *shape_descriptor_find(uint32_t type);

/* For a type that has been checked. */
static inline const shape_descriptor *shape_descriptor_of(carom_shape_type type)
{
    return shape_descriptors[type];
}

static inline bool shape_is(carom_shape_type type, shape_trait trait)
{
    return shape_descriptor_of(type)->traits & trait;
}

/* The 32-bit words in an item of an array; 0 for a field that is no array. */
static inline size_t shape_field_item_words(const shape_field *field)
{
    switch (field->kind) {
    case FIELD_VEC2_ARRAY: return 2;
    case FIELD_VEC3_ARRAY: return 3;
    case FIELD_WORD_ARRAY: return 1;
    default: return 0;
    }
}

/* The 32-bit words in a field that is neither an array nor a flag; otherwise 0. */
static inline size_t shape_field_words(const shape_field *field, int dims)
{
    switch (field->kind) {
    case FIELD_REAL: return 1;
    case FIELD_VEC2:
    case FIELD_COUNTS2: return 2;
    case FIELD_VEC: return (size_t)dims;
    default: return 0;
    }
}

/* Of all of an array's items; 0 for a field that is no array. */
size_t shape_field_bytes(const carom_shape *shape, const shape_field *field);

typedef struct shape_array {
    const void *items;
    size_t count;
} shape_array;

shape_array shape_field_array(const carom_shape *shape, const shape_field *field);
void shape_field_set_array(carom_shape *shape, const shape_field *field, shape_array array);

#endif
