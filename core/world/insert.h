/* Putting in bodies whose shapes may have been made already. */
#ifndef CAROM_WORLD_INSERT_H
#define CAROM_WORLD_INSERT_H

#include "world/body_list.h"

/* Where a body's shape is to be had, which spares checking and hashing it. With none of these it is
 * found by its content. */
typedef struct shape_source {
    shape *made;    /* one that shape_set_hold takes */
    uint32_t entry; /* an earlier body of the same list, or NOT_LISTED */
    carom_id like;  /* the id by which the caller named either, or CAROM_NONE */
} shape_source;

/* Takes NULL. */
static inline shape_source shape_source_of(shape *made)
{
    return (shape_source){made, NOT_LISTED, CAROM_NONE};
}

typedef struct put_list {
    const carom_body *bodies;    /* each with its real shape, whatever its source */
    const shape_source *sources; /* one for each, or NULL */
    size_t count;
} put_list;

/* What a body owns, made ahead so that putting it in cannot fail. */
typedef struct owned_resources {
    shape *shape;
    blob *data;
    uint32_t slot; /* once it is in */
} owned_resources;

/* As carom_world_insert. */
carom_status world_insert(carom_context *context, carom_world *world, const put_list *list,
                          unsigned options);

#endif
