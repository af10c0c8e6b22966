/* Who rides on the platform, and taking them along. */
#include "sim/push_crowd.h"
#include "world/tree.h"

static const dvec nowhere = {0, 0, 0};

/* ---- Who rides ---- */

static bool stays_behind(const void *user, uint32_t slot)
{
    const crowd *crowd = user;
    if (platform_has(&crowd->platform, slot)) return false;
    uint32_t owner = crowd_find_owner(crowd, slot);
    return owner == NOBODY || !crowd->characters[owner].is_rider;
}

/* One that has a foot on the quay as well still rides. */
static void board_listed(crowd *crowd)
{
    mover *mover = &crowd->against;
    crowd_sort_list(crowd);
    for (size_t i = 0; i < crowd->list_count && !crowd_has_failed(crowd); i++) {
        uint32_t index = (uint32_t)crowd->list[i];
        if (crowd->characters[index].is_rider) continue;
        crowd_begin(crowd, mover, stays_behind, index, crowd_pos(crowd, index), nowhere);
        if (mover_take_footing(mover, false).footing == FOOTING_NONE) continue;
        crowd->characters[index].is_rider = true;
        crowd_take(crowd, index);
    }
}

static void list_around(crowd *crowd, uint32_t root)
{
    const carom_world *world = crowd->world;
    for (uint32_t slot = root; slot != NO_SLOT; slot = tree_next(world, root, slot)) {
        uint32_t flags = world_cores(world)[slot].flags;
        if (!(flags & BODY_INDEXED) || flags & BODY_SENSOR) continue;
        search_around(world, slot, &crowd->context->work, crowd_list_found, crowd);
    }
}

void crowd_find_riders(crowd *crowd)
{
    if (dvec_is_zero(crowd->among.options.up)) return;
    crowd_clear_list(crowd);
    platform_search(&crowd->platform, crowd_list_found, crowd);
    board_listed(crowd);

    /* Then a storey at a time, those who stand on the last ones found. */
    for (uint32_t next = crowd->first_taken; next != NOBODY && !crowd_has_failed(crowd);) {
        const uint32_t last = crowd->last_taken;
        crowd_clear_list(crowd);
        for (; next != NOBODY; next = crowd->characters[next].next) {
            list_around(crowd, crowd->characters[next].slot);
        }
        board_listed(crowd);
        next = crowd->characters[last].next;
    }
}

/* ---- Taking them along ---- */

/* Slides it toward where its point of the platform is now. If a rider that has yet to go is in the
 * way, returns that one instead, and leaves this one where it was. */
static uint32_t follow(crowd *crowd, uint32_t index, bool (*ignores)(const void *, uint32_t))
{
    const platform *platform = &crowd->platform;
    mover *mover = &crowd->among;
    character *rider = &crowd->characters[index];
    const dvec pos = crowd_pos(crowd, index);
    const dvec goal = platform_follow(platform, &platform->first, dvec_of(rider->start));
    const dvec delta = dvec_sub(goal, pos);
    crowd_begin(crowd, mover, ignores, index, pos, delta);
    const dvec start = mover->pos;
    double share;
    rider->is_held = mover_advance(mover, delta, &share, NULL);
    rider->is_held_by_character = false;
    if (rider->is_held) {
        mover_put(mover, start);
        bool rising = is_rising(delta, mover->options.up);
        support ground = mover_find_support(mover, ground_reach(rising));
        mover_travel(mover, delta, &ground);
    }
    for (size_t i = 0; i < mover->hit_count; i++) {
        uint32_t other = crowd_find_owner(crowd, mover->hits[i].slot);
        if (other != NOBODY && crowd->characters[other].awaits_carry) return other;
        rider->is_held_by_character |= other != NOBODY || crowd_admits(crowd, mover->hits[i].slot);
    }
    crowd_put(crowd, index, mover->pos);
    return NOBODY;
}

/* Whoever is in a rider's way goes before it. */
static void carry_all(crowd *crowd, bool (*ignores)(const void *, uint32_t))
{
    character *characters = crowd->characters;
    for (uint32_t first = crowd->first_taken; first != NOBODY; first = characters[first].next) {
        if (!characters[first].awaits_carry) continue;
        characters[first].waiting = NOBODY;
        for (uint32_t index = first; index != NOBODY && !crowd_has_failed(crowd);) {
            characters[index].awaits_carry = false;
            uint32_t ahead = follow(crowd, index, ignores);
            if (ahead != NOBODY) characters[ahead].waiting = index;
            index = ahead != NOBODY ? ahead : characters[index].waiting;
        }
    }
}

void crowd_carry(crowd *crowd)
{
    for (uint32_t i = crowd->first_taken; i != NOBODY; i = crowd->characters[i].next) {
        character *next = &crowd->characters[i];
        next->awaits_carry = next->is_rider && !next->is_crushed;
        next->before = world_cores(crowd->world)[next->slot].pos;
    }
    carry_all(crowd, crowd_is_of_platform);
}

void crowd_catch_up(crowd *crowd)
{
    for (uint32_t i = crowd->first_taken; i != NOBODY; i = crowd->characters[i].next) {
        character *next = &crowd->characters[i];
        next->awaits_carry = next->is_held_by_character && !next->is_crushed;
    }
    carry_all(crowd, NULL);
}
