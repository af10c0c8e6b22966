#include "world/bulk_refit.h"

#include <string.h>

#include "world/move.h"

enum {
    FEWEST_BODIES = 512, /* below this, wider searches cost more than a sort */
    MOST_STRAYS = 1024,

    /* In bodies sorted: what a stray costs a tick, and what it costs to have any. */
    STRAY_COST = 64,
    GRID_HASH_COST = 16384
};

SPECIALISED void set_place(body_core *core, const sorted_columns *columns, size_t at,
                           const float *pos)
{
    memcpy(&core->pos, pos, 2 * sizeof *pos);
    columns->x[at] = pos[0];
    columns->y[at] = pos[1];
}

/* Four at a time, since a processor may hold back a read until it knows where earlier writes go. */
static void refit_all(carom_world *world, const uint32_t *slots, carom_moves moves)
{
    enum { GROUP = 4 };
    body_core *cores = world_cores(world);
    const sorted_columns columns = world->index.sorted_movers.columns;
    const uint32_t *places = world->index.sorted_movers.places.data;
    size_t i = 0;
    for (; i + GROUP <= moves.count; i += GROUP) {
        const size_t group[GROUP] = {slots[i], slots[i + 1], slots[i + 2], slots[i + 3]};
        const size_t at[GROUP] = {places[group[0]], places[group[1]], places[group[2]],
                                  places[group[3]]};
        for (size_t j = 0; j < GROUP; j++) {
            set_place(&cores[group[j]], &columns, at[j], moves.pos + 2 * (i + j));
        }
    }
    for (; i < moves.count; i++) {
        set_place(&cores[slots[i]], &columns, places[slots[i]], moves.pos + 2 * i);
    }
}

/* Whether the move has just the grid's bodies, in the order of their slots. It does when a game
 * moves its crowd in the order of insertion. */
static bool is_whole_run(const carom_world *world, const uint32_t *slots, size_t count)
{
    if (count != world->bulk.member_count || count != world->index.sorted_movers.count)
        return false;
    uint32_t differing = 0;
    for (uint32_t i = 0; i < (uint32_t)count; i++) differing |= (slots[i] - i) ^ slots[0];
    return !differing;
}

/* Each place in the columns then fetches its own, and scattered reads cost less than writes. */
static void refit_whole_run(carom_world *world, uint32_t first_slot, carom_moves moves)
{
    body_core *cores = world_cores(world) + first_slot;
#pragma GCC unroll 4
    for (size_t i = 0; i < moves.count; i++) {
        memcpy(&cores[i].pos, moves.pos + 2 * i, 2 * sizeof *moves.pos);
    }
    const sorted_columns columns = world->index.sorted_movers.columns;
#pragma GCC unroll 4
    for (size_t at = 0; at < moves.count; at++) {
        const float *pos = moves.pos + 2 * (size_t)(columns.handles[at] % MAX_HANDLES - first_slot);
        columns.x[at] = pos[0];
        columns.y[at] = pos[1];
    }
}

typedef struct strays {
    float step; /* the longest of the others along an axis */
    size_t count;
    size_t numbers[MOST_STRAYS]; /* in the move, ascending */
} strays;

/* False if there are more than `most`. */
static bool find_strays(const carom_world *world, const uint32_t *slots, carom_moves moves,
                        float leeway, size_t most, strays *strays)
{
    const body_core *cores = world_cores(world);
    float longest = 0;
    size_t count = 0;
    for (size_t i = 0; i < moves.count; i++) {
        if (slots[i] == NO_SLOT) continue;
        const body_core *core = &cores[slots[i]];
        float step = float_max(fabsf(moves.pos[2 * i] - core->pos.x),
                               fabsf(moves.pos[2 * i + 1] - core->pos.y));
        uint32_t flags = core->flags & (BODY_IN_SORTED | BODY_CHILD | BODY_PARENT);
        if (LIKELY(flags == BODY_IN_SORTED && step <= leeway)) {
            longest = float_max(longest, step);
        } else {
            if (count == most) return false;
            strays->numbers[count++] = i;
        }
    }
    strays->step = longest;
    strays->count = count;
    return true;
}

/* An id may come twice, so a body that is no stray at one turn may have left as one at another. */
static void refit_among_strays(carom_world *world, const uint32_t *slots, carom_moves moves,
                               const strays *strays)
{
    const sorted_grid *sorted = &world->index.sorted_movers;
    const uint32_t *places = sorted->places.data;
    size_t passed = 0;
    for (size_t i = 0; i < moves.count; i++) {
        if (slots[i] == NO_SLOT) continue;
        body_core *core = &world_cores(world)[slots[i]];
        const bool is_stray = passed < strays->count && strays->numbers[passed] == i;
        if (UNLIKELY(is_stray || !(core->flags & BODY_IN_SORTED))) {
            passed += is_stray;
            world_shift(world, slots[i], vec_of_column(moves.pos + 2 * i, 2));
        } else {
            set_place(core, &sorted->columns, places[slots[i]], moves.pos + 2 * i);
        }
    }
}

bool bulk_refit(carom_world *world, const movers *movers, carom_moves moves, size_t outsiders)
{
    sorted_grid *sorted = &world->index.sorted_movers;
    size_t affordable = 0;
    if (sorted->count > GRID_HASH_COST) affordable = (sorted->count - GRID_HASH_COST) / STRAY_COST;
    if (affordable > MOST_STRAYS) affordable = MOST_STRAYS;
    if (sorted->count < FEWEST_BODIES || outsiders > affordable) return false;

    const float leeway = sorted_grid_leeway(sorted);
    if (movers_are_sorted(movers, moves.count) && movers->step <= leeway) {
        if (is_whole_run(world, movers->slots, moves.count)) {
            refit_whole_run(world, movers->slots[0], moves);
        } else {
            refit_all(world, movers->slots, moves);
        }
        sorted_grid_widen(sorted, movers->step);
        return true;
    }
    strays strays;
    if (leeway < 0 ||
        !find_strays(world, movers->slots, moves, leeway, affordable - outsiders, &strays)) {
        return false;
    }
    refit_among_strays(world, movers->slots, moves, &strays);
    sorted_grid_widen(sorted, strays.step);
    return true;
}
