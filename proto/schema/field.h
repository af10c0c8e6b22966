/* How the schema describes a value: its type on the wire, and where it lies in a C struct. */
#ifndef CAROM_PROTO_FIELD_H
#define CAROM_PROTO_FIELD_H

#include <carom/body.h>

#include "proto/wire/read.h"

/* A column that has no count_offset. Aligned, and not NULL once given, even if empty. */
typedef struct proto_u32s {
    const uint32_t *values;
    size_t count;
} proto_u32s;

typedef struct proto_f32s {
    const float *values;
    size_t count;
} proto_f32s;

/* The two members of a carom_body that one `scale` stands for. */
typedef struct proto_scale {
    carom_vec3 scale, axis_scale;
} proto_scale;

_Static_assert(offsetof(carom_body, axis_scale) - offsetof(carom_body, scale) ==
                   offsetof(proto_scale, axis_scale),
               "a body's two scales are side by side");

/* A vec from the wire, where a real has been spread over all three parts. */
static inline proto_scale proto_scale_of(carom_vec3 vec, bool is_3d_vec)
{
    const carom_vec3 ones = {1, 1, 1};
    return is_3d_vec ? (proto_scale){ones, vec} : (proto_scale){vec, ones};
}

/* X(constant, the C type that holds it, its name in schema.json, its name in help). */
#define PROTO_TYPES(X)                                                                             \
    X(BOOL, bool, "bool", "boolean")                                                               \
    X(ID, carom_id, "id", "id")                                                                    \
    X(COUNT, uint32_t, "u32", "integer")                                                           \
    X(INTEGER, uint64_t, "integer", "integer") /* below 2^53 */                                    \
    X(BITS, uint32_t, "bits", "bits")          /* a negative int32 stands for the same bits */     \
    X(REAL, float, "real", "real")                                                                 \
    X(DOUBLE, double, "double", "number")                                                          \
    X(VEC, carom_vec3, "vec", "vec")                                                               \
    X(VEC2, carom_vec2, "vec2", "[x, y]")        /* two reals in any world */                      \
    X(UVEC, uint32_t[3], "uvec", "integers")     /* one for each axis; z is 0 in 2D */             \
    X(UVEC2, uint32_t[2], "uvec2", "2 integers") /* two in any world */                            \
    X(SCALE, proto_scale, "scale", "real or vec")                                                  \
    X(QUAT, carom_quat, "quat", "quaternion")                                                      \
    X(BOX, carom_aabb3, "box", "[min, max]")                                                       \
    X(CHOICE, int, "choice", "word") /* an enum: the place of the word among `choices` */          \
    X(STRING, proto_text, "string", "string")                                                      \
    X(BYTES, proto_text, "bytes", "bytes")                                                         \
    X(ANY, proto_text, "any", "any") /* any value, still encoded */                                \
    X(U32_COLUMN, proto_u32s, "u32_column", "u32 column")                                          \
    X(F32_COLUMN, proto_f32s, "f32_column", "f32 column")                                          \
    X(POINTS, proto_f32s, "points", "vecs") /* packed, as carom_vec2 or carom_vec3, and counted */ \
    X(RINGS, carom_rings, "rings", "lists of vecs")                                                \
    X(MATERIALS, carom_materials, "u32_column", "u32 column") /* kept as narrow as they allow */   \
    X(SHAPE, carom_shape, "shape", "shape")                                                        \
    X(RECORD, char, "record", "map") /* the struct of `record` */                                  \
    X(BODIES, proto_list, "record", "bodies")                                                      \
    X(OPS, proto_list, "ops", "ops")                                                               \
    X(OUTCOMES, char, "outcomes", "outcomes") /* only a batch's result */

typedef enum proto_type {
#define X(constant, storage, name, word) PROTO_##constant,
    PROTO_TYPES(X)
#undef X
} proto_type;

/* A word or two for help text, such as "u32 column". */
const char *proto_type_name(proto_type type);

/* What a column is a run of. */
typedef enum proto_element {
    PROTO_OF_SCALARS,
    PROTO_OF_IDS,
    PROTO_OF_PAIRS, /* two ids */
    PROTO_OF_VECS,  /* may also be sent as an array of vecs */
    PROTO_OF_QUATS,
    PROTO_OF_BOXES, /* a min and a max */
    PROTO_OF_BALLS, /* a centre and a radius */
} proto_element;

/* The numbers in one element. */
size_t proto_element_width(proto_element element, int dims);

/* What leaving a key out of a request means. */
typedef enum proto_presence {
    PROTO_OPTIONAL,  /* its help tells; the member is zero, or the none that the row gives */
    PROTO_DEFAULTED, /* the row's default */
    PROTO_REQUIRED,
} proto_presence;

enum {
    /* What a value may be. */
    PROTO_ONLY_2D = 1 << 0,
    PROTO_ONLY_3D = 1 << 1,
    PROTO_CLEARABLE = 1 << 2, /* false stands for none */
    PROTO_OR_NONE = 1 << 3,   /* an id that may be 4294967295 */
    PROTO_NOT_ZERO = 1 << 4,  /* a number above 0, or a vec that has a direction */
    PROTO_ENDLESS = 1 << 5,   /* a real that is a limit: past the range of reals there is none */
    PROTO_ARRAY = 1 << 6,     /* many of the type: a pointer to them, and a size_t count */

    /* In results. */
    PROTO_SOMETIMES = 1 << 7, /* the key is left out, or the result is nil, if it has no value */
    PROTO_ONLY_SENT = 1 << 8, /* these two are for what goes both ways, as a shape does */
    PROTO_ONLY_RETURNED = 1 << 9,

    /* For the clients' signatures. The handler checks how keys combine. */
    PROTO_SUBJECT = 1 << 10,  /* what the method acts on: a parameter of its own in any client */
    PROTO_LEADING = 1 << 11,  /* like a required key, it may go by position where keys can */
    PROTO_ONE_OF = 1 << 12,   /* a request has exactly one of the keys with this flag */
    PROTO_TOGETHER = 1 << 13, /* required, where the key that it goes `with` is given */
};

typedef struct proto_field {
    proto_text name; /* `data` is also a C string */
    proto_type type;
    uint16_t flags;
    uint16_t offset;       /* of its member */
    uint32_t mark;         /* the GIVEN_ bit that reports it, where a handler must know */
    uint32_t body_key;     /* the CAROM_KEY_ bit that does so for a key of a body */
    uint16_t count_offset; /* of a size_t that counts its elements; its member is then a pointer */
    uint16_t has_offset;   /* of a bool that says whether a result has it, if no value does */
    uint32_t most;         /* items in a PROTO_ARRAY, unless 0; more is too_large */
    proto_presence presence;
    proto_element element;
    const char *const *choices; /* ends with NULL */
    const struct proto_record *record;
    const char *with;  /* the key that it is only given with */
    const char *group; /* the name of a set of keys that methods share */
    const char *alias; /* the name of its type in clients */
    const char *help;
} proto_field;

/* The keys of a map, at most 64, and the struct that holds their values. */
typedef struct proto_fields {
    const proto_field *items;
    size_t count;
    uint64_t required;    /* a bit for each item that is; those come first */
    const void *defaults; /* the struct as an empty map leaves it; NULL if there is no struct */
    size_t size;
} proto_fields;

/* NULL if there is none, or if `fields` is NULL. */
const proto_field *proto_field_find(const proto_fields *fields, proto_text name);

/* The bytes of one value of the field's type, in a struct or as an item of an array. */
size_t proto_value_size(const proto_field *field);

/* The value of a column, points, text, bytes or an array. Its count follows its pointer, unless the
 * field has a count_offset. */
typedef struct proto_run {
    const void *items;
    size_t count;
} proto_run;

static inline size_t proto_count_offset(const proto_field *field)
{
    return field->count_offset ? field->count_offset : field->offset + offsetof(proto_run, count);
}

static inline proto_run proto_load_run(const proto_field *field, const void *base)
{
    proto_run run;
    memcpy((void *)&run.items, (const char *)base + field->offset, sizeof run.items);
    memcpy(&run.count, (const char *)base + proto_count_offset(field), sizeof run.count);
    return run;
}

static inline void proto_store_run(const proto_field *field, void *base, proto_run run)
{
    memcpy((char *)base + field->offset, (const void *)&run.items, sizeof run.items);
    memcpy((char *)base + proto_count_offset(field), &run.count, sizeof run.count);
}

/* Describes one item of a PROTO_ARRAY, as the only member of its struct. */
static inline proto_field proto_item_of(const proto_field *array)
{
    proto_field item = *array;
    item.flags &= (uint16_t)~PROTO_ARRAY;
    item.offset = item.count_offset = 0;
    return item;
}

/* The numbers in a column for each that its count counts. */
static inline size_t proto_count_unit(const proto_field *field, int dims)
{
    return field->count_offset ? proto_element_width(field->element, dims) : 1;
}

/* A map that has a name. */
typedef struct proto_record {
    const char *name;
    const char *help;
    bool report; /* read by people as much as by programs, so a plain map where a client can choose
                  */
    proto_fields fields;
} proto_record;

/* A shape is a map with a `type`, which chooses the other keys. They fill a carom_shape. */
typedef struct proto_shape_form {
    proto_text name;
    carom_shape_type type;
    unsigned flags; /* PROTO_ONLY_2D, PROTO_ONLY_3D, PROTO_ONLY_SENT */
    int named_in;   /* of two names for one type, replies use this one in worlds of these dims */
    const char *help;
    proto_fields fields;
} proto_shape_form;

extern const proto_shape_form proto_shape_forms[];
extern const size_t proto_shape_form_count;

/* NULL if there is none. */
const proto_shape_form *proto_shape_form_find(proto_text name);
const proto_shape_form *proto_shape_form_of(carom_shape_type type, int dims);

/* The flag of the keys and shapes that a world of `dims` does not have. */
static inline unsigned proto_other_dims(int dims)
{
    return dims == 3 ? PROTO_ONLY_2D : PROTO_ONLY_3D;
}

#endif
