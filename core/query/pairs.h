/* Which bodies may pair, and which do. */
#ifndef CAROM_QUERY_PAIRS_H
#define CAROM_QUERY_PAIRS_H

#include <carom/query.h>

#include "world/world.h"

/* Keys sort as a pair column does. */
static inline uint64_t pair_key(carom_id a, carom_id b)
{
    /* Written so as to compile without a branch, which would be a toss-up. */
    carom_id lower = a < b ? a : b;
    return (uint64_t)lower << 32 | (a ^ b ^ lower);
}

static inline void pair_key_to_column(uint64_t key, carom_id *ids)
{
    ids[0] = (carom_id)(key >> 32);
    ids[1] = (carom_id)key;
}

/* The rules that few bodies bring into play: groups, ancestors, planes and meshes. */
bool pair_rules_allow(const carom_world *world, uint32_t a, uint32_t b, work *work);

/* Whether two different bodies in the index may pair, leaving aside whether both are static. */
static inline bool may_meet(const carom_world *world, uint32_t a, uint32_t b, work *work)
{
    const body_core *first = &world_cores(world)[a];
    const body_core *second = &world_cores(world)[b];
    if (!(first->layer & second->mask) || !(second->layer & first->mask)) return false;
    bool is_plain = !((first->flags | second->flags) & BODY_PARENT) &&
                    !(first->flags & second->flags & (BODY_GROUPED | BODY_SCENERY));
    return LIKELY(is_plain) || pair_rules_allow(world, a, b, work);
}

static inline bool may_pair(const carom_world *world, uint32_t a, uint32_t b, work *work)
{
    const body_core *cores = world_cores(world);
    return !(cores[a].flags & cores[b].flags & BODY_STATIC) && may_meet(world, a, b, work);
}

/* A pairer's `screen`, by layers and masks. */
size_t screen_by_layers(const carom_world *world, const uint32_t *members, size_t member_count,
                        uint32_t *handles, size_t count);

/* Whether two bodies in the index are no more than `margin` apart. */
bool bodies_touch(const carom_world *world, uint32_t a, uint32_t b, double margin, work *work);

/* Sorted. */
typedef struct pair_keys {
    uint64_t *keys;
    size_t count;
} pair_keys;

/* Finds the bodies that pair, with `has_removals` leaving out those pending removal; with
 * `touched_only`, just the pairs with a body that has changed since the last tick. */
carom_status find_pairs(scratch *scratch, const carom_world *world, bool touched_only,
                        bool has_removals, pair_keys *found);

carom_status fail_too_many_pairs(carom_context *context);

#endif
