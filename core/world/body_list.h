/* Finds bodies by id in a list that is being gone through, in which an id may come again. */
#ifndef CAROM_WORLD_BODY_LIST_H
#define CAROM_WORLD_BODY_LIST_H

#include <string.h>

#include "world/world.h"

#define NOT_LISTED UINT32_MAX

typedef struct body_list {
    const carom_body *bodies;
    uint32_t *table;
    size_t mask;
    uint64_t seed;
} body_list;

/* With no body entered yet. */
static inline carom_status body_list_open(scratch *scratch, const carom_world *world,
                                          const carom_body *bodies, size_t count, body_list *list)
{
    size_t size = 2;
    while (size < 2 * count) size *= 2;
    uint32_t *table = scratch_alloc(scratch, size, sizeof *table);
    *list = (body_list){bodies, table, size - 1, world->ids.seed};
    if (!table) return context_out_of_memory(scratch->context);
    memset(table, 0xFF, size * sizeof *table);
    return CAROM_OK;
}

/* The number of the last body entered with this id, or NOT_LISTED. Write to it to enter one. */
static inline uint32_t *body_list_entry(const body_list *list, carom_id id)
{
    size_t at = id_hash(list->seed, id) & list->mask;
    while (list->table[at] != NOT_LISTED && list->bodies[list->table[at]].id != id) {
        at = (at + 1) & list->mask;
    }
    return &list->table[at];
}

#endif
