/* The bodies that count for one sweep or ray. */
#ifndef CAROM_QUERY_OBSTACLES_H
#define CAROM_QUERY_OBSTACLES_H

#include "query/selector.h"

typedef struct obstacles {
    const selector *selector;
    bool (*ignores)(void *user, uint32_t slot); /* NULL, or what to leave out besides */
    void *user;
    bool two_way; /* `one_way` plays no part, a tile's included */
} obstacles;

static inline bool obstacles_take(const obstacles *obstacles, uint32_t slot)
{
    const selector *selector = obstacles->selector;
    return selector_takes(selector, slot, view_keyed_core(selector->view, slot)) &&
           !(obstacles->ignores && obstacles->ignores(obstacles->user, slot));
}

static inline dvec obstacles_one_way(const obstacles *obstacles, uint32_t slot)
{
    if (obstacles->two_way) return (dvec){0, 0, 0};
    return dvec_of(view_extra(obstacles->selector->view, slot)->one_way);
}

#endif
