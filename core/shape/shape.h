/* A shape that owns its arrays, with whatever speeds up searching them. It never changes once made,
 * so bodies, past ticks and worlds on any thread may share one. */
#ifndef CAROM_SHAPE_SHAPE_H
#define CAROM_SHAPE_SHAPE_H

#include <stdatomic.h>

#include "shape/descriptor.h"

typedef struct shape {
    carom_shape given; /* as the caller gave it, with the fields of other types zeroed */
    double reach;      /* no point of it is further than this from its local origin */
    void *built;       /* by its descriptor's `build`, if it has one */

    heap heap;              /* its own, since it may outlive the world that made it */
    atomic_uint references; /* one for each world, however many of its bodies have it */
    uint8_t dims;
    bool by_content; /* equal shapes are taken for this one */
    uint64_t hash;   /* of its content if so, and else of its address */

    /* While a store lists it. */
    carom_shape_store *store;
    struct shape *next;
    uint64_t serial;
} shape;

/* Whether a world of `dims` dimensions takes this shape. The error names "shape.<key>". */
carom_status shape_check(carom_context *context, const carom_shape *given, int dims);

/* From a shape that passed shape_check, with one reference. NULL when out of memory. */
shape *shape_create(const carom_allocator *allocator, const carom_shape *given, int dims);

/* For whoever has a reference already, or knows that one will last. */
static inline shape *shape_retain(shape *shape)
{
    atomic_fetch_add_explicit(&shape->references, 1, memory_order_relaxed);
    return shape;
}

/* Drops one reference. Takes NULL. */
void shape_release(shape *shape);

static inline size_t shape_memory(const shape *shape)
{
    return shape->heap.used;
}

/* Whether shapes of this type vary in size, and so are worth storing once. */
bool shape_has_arrays(carom_shape_type type);

/* What a shape is looked up by. Shapes are equal if their bits are, so 0 and -0 differ. */
typedef struct shape_key {
    const carom_shape *given;
    const shape *made; /* needed only for a type whose descriptor has a `hash` */
    int dims;
    uint64_t hash;
} shape_key;

shape_key shape_key_of(hash_key secret, const carom_shape *given, const shape *made, int dims);
bool shape_fields_are_equal(const carom_shape *a, const carom_shape *b, int dims);
bool shape_matches(const shape *shape, const shape_key *key);

#endif
