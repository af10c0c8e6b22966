#include "world/bulk_moves.h"

#include "index/sorted_build.h"
#include "world/bulk_refit.h"

enum {
    MOVERS_A_MOVED_BODY = 3, /* a sort takes them all, so it pays only up to this many */
    FEW_OTHERS = 192, /* the grid hash takes so many in and out without being laid out anew */
    MOST_VACANCIES_A_BODY = 8,
    FEW_VACANCIES = 256,
    FIRST_PAUSE = 16,
    LONGEST_PAUSE = 4096
};

/* ---- Bodies as a sorted grid sees them ---- */

/* Copies of the world's pointers, which a loop need not load anew after each store. */
typedef struct body_arrays {
    const body_core *cores;
    const body_form *forms;
    const pool *tree;
} body_arrays;

static body_arrays arrays_of(const carom_world *world)
{
    return (body_arrays){world_cores(world), world->forms.data, &world->index.tree.pool};
}

static inline sorted_shape shape_of_ball(const void *user, uint32_t slot)
{
    const body_core *core = &((const body_arrays *)user)->cores[slot];
    return (sorted_shape){
        .x = core->pos.x,
        .y = core->pos.y,
        .radius = core->radius,
        .cosine = 1,
        .id = core->id,
        .layer = core->layer,
        .mask = core->mask,
        .tags = SORTED_ANY | (core->flags & BODY_SENSOR ? SORTED_SENSOR : 0) |
                (core->flags & (BODY_GROUPED | BODY_CHILD | BODY_PARENT) ? SORTED_KIN : 0)};
}

static inline sorted_shape shape_of_mover(const void *user, uint32_t slot)
{
    const body_arrays *bodies = user;
    sorted_shape shape = shape_of_ball(user, slot);
    float is_box = (float)!(bodies->cores[slot].flags & BODY_ROUND);
    shape.half_x = bodies->forms[slot].size.x * is_box;
    shape.half_y = bodies->forms[slot].size.y * is_box;
    return shape;
}

static inline void prefetch_ball(const void *user, uint32_t slot)
{
    __builtin_prefetch(&((const body_arrays *)user)->cores[slot]);
}

static inline void prefetch_mover(const void *user, uint32_t slot)
{
    prefetch_ball(user, slot);
    __builtin_prefetch(&((const body_arrays *)user)->forms[slot]);
}

static inline sorted_shape shape_of_static(const void *user, uint32_t slot)
{
    const body_arrays *bodies = user;
    uint32_t flags = bodies->cores[slot].flags;
    if (flags & BODY_ROUND) return shape_of_ball(user, slot);
    sorted_shape shape = shape_of_mover(user, slot);
    if (flags & BODY_ORIENTED) {
        shape.cosine = bodies->forms[slot].rotation.parts[1];
        shape.sine = bodies->forms[slot].rotation.parts[2];
    } else if (!(flags & BODY_ALIGNED)) {
        bounds box = pool_get_in(bodies->tree, slot, 2);
        shape.x = bounds_centre(&box, 0);
        shape.y = bounds_centre(&box, 1);
        shape.radius = 0;
        shape.half_x = box.max[0] * 0.5f - box.min[0] * 0.5f;
        shape.half_y = box.max[1] * 0.5f - box.min[1] * 0.5f;
        shape.tags |= SORTED_LOOSE;
    }
    return shape;
}

static bool needs_filters(const carom_world *world)
{
    const filter_summary *filters = &world->filters;
    return !~(filters->unshared_layers | filters->unshared_masks) || filters->flags & BODY_SENSOR;
}

/* ---- Static bodies ---- */

static void sort_statics(carom_world *world)
{
    broadphase *index = &world->index;
    const pool *pool = &index->tree.pool;
    const body_arrays bodies = arrays_of(world);
    uint32_t *slots = heap_alloc(&world->heap, pool->count * sizeof *slots);
    uint32_t count = slots ? pool_list_handles(pool, slots) : 0;
    uint32_t flags = 0;
    for (uint32_t i = 0; i < count; i++) flags |= bodies.cores[slots[i]].flags;
    const sorted_source source = {.handles = slots,
                                  .count = count,
                                  .handle_count = world->slot_count,
                                  .form = flags & BODY_ORIENTED ? SORTED_ROTATED : SORTED_UPRIGHT,
                                  .has_filters = needs_filters(world),
                                  .shape_of = shape_of_static,
                                  .user = &bodies};
    sorted_grid_free(&world->heap, &index->sorted_statics);
    if (!slots || !sorted_grid_sort(&world->heap, &index->sorted_statics, source)) {
        sorted_grid_free(&world->heap, &index->sorted_statics);
    }
    index->sorted_version = index->tree.version;
    heap_free(&world->heap, slots, pool->count * sizeof *slots);
}

/* The copy costs about what sorting as many movers does, so it waits until that many have been. */
static void consider_statics(carom_world *world)
{
    const broadphase *index = &world->index;
    bulk_state *bulk = &world->bulk;
    if (bulk->tree_version != index->tree.version) {
        bulk->tree_version = index->tree.version;
        bulk->sorted_since = 0;
        return;
    }
    bulk->sorted_since += bulk->member_count;
    bool is_due = index->sorted_version != index->tree.version ||
                  (index->sorted_statics.count &&
                   index->sorted_statics.has_filters != index->sorted_movers.has_filters);
    if (is_due && index->tree.pool.count && bulk->sorted_since >= index->tree.pool.count) {
        sort_statics(world);
    }
}

/* ---- Moving bodies ---- */

bool bulk_move_begin(carom_world *world, size_t count)
{
    const carom_settings *settings = &world->settings;
    bulk_state *bulk = &world->bulk;
    if (count * MOVERS_A_MOVED_BODY < broadphase_mover_count(&world->index)) return false;
    if (world->dims != 2 || settings->index == CAROM_INDEX_QUADTREE || settings->cell > 0)
        return false;
    if (bulk->pause_left) {
        bulk->pause_left--;
        return false;
    }
    /* The move itself may bring bodies into range, and so into the index. */
    size_t most = world->body_count - world->static_count;
    return buffer_reserve(&world->heap, &bulk->members, most, sizeof(uint32_t));
}

static void forget_leavers(carom_world *world)
{
    bulk_state *bulk = &world->bulk;
    if (bulk->member_count == world->index.sorted_movers.count) return;
    uint32_t *members = bulk->members.data;
    uint32_t kept = 0;
    for (uint32_t i = 0; i < bulk->member_count; i++) {
        members[kept] = members[i];
        kept += (world_cores(world)[members[i]].flags & BODY_IN_SORTED) != 0;
    }
    bulk->member_count = kept;
}

static void admit_newcomers(carom_world *world, const uint32_t *slots, size_t count)
{
    bulk_state *bulk = &world->bulk;
    for (size_t i = 0; i < count; i++) {
        if (slots[i] == NO_SLOT) continue;
        body_core *core = &world_cores(world)[slots[i]];
        if (!(core->flags & BODY_IN_GRID) || !body_is_sortable(core->flags)) continue;
        grid_remove(&world->index.grid, slots[i]);
        core->flags ^= BODY_IN_GRID | BODY_IN_SORTED;
        ((uint32_t *)bulk->members.data)[bulk->member_count++] = slots[i];
        bulk->has_boxes |= !(core->flags & BODY_ROUND);
    }
}

/* A few that are moved one by one, such as the players, are worth taking along: every search is
 * then spared the grid hash. */
static uint32_t few_others(const carom_world *world)
{
    const pool *pool = &world->index.grid.pool;
    return pool->count <= FEW_OTHERS && pool->used <= 4 * FEW_OTHERS ? pool->count : 0;
}

static void admit_others(carom_world *world)
{
    if (!few_others(world)) return;
    uint32_t slots[FEW_OTHERS];
    admit_newcomers(world, slots, pool_list_handles(&world->index.grid.pool, slots));
}

SPECIALISED bool sort_movers(carom_world *world, sorted_form form)
{
    const body_arrays bodies = arrays_of(world);
    const sorted_source source = {.handles = world->bulk.members.data,
                                  .count = world->bulk.member_count,
                                  .handle_count = world->slot_count,
                                  .form = form,
                                  .has_filters = needs_filters(world),
                                  .shape_of = form == SORTED_BALLS ? shape_of_ball : shape_of_mover,
                                  .prefetch = form == SORTED_BALLS ? prefetch_ball : prefetch_mover,
                                  .user = &bodies};
    return sorted_grid_sort(&world->heap, &world->index.sorted_movers, source);
}

/* Leaves all to the grid hash, for longer each time unless sorts have served in between. */
static void give_up_sorting(carom_world *world)
{
    bulk_state *bulk = &world->bulk;
    for (uint32_t i = 0; i < bulk->member_count; i++) {
        uint32_t slot = ((const uint32_t *)bulk->members.data)[i];
        bounds box = world_bounds(world, slot);
        world_cores(world)[slot].flags ^= BODY_IN_GRID | BODY_IN_SORTED;
        grid_insert(&world->index.grid, slot, &box);
    }
    sorted_grid_free(&world->heap, &world->index.sorted_movers);
    bulk->member_count = 0;
    bulk->has_boxes = false;
    bulk->pause = bulk->pause < LONGEST_PAUSE / 2 ? 2 * bulk->pause : LONGEST_PAUSE;
    if (bulk->pause < FIRST_PAUSE) bulk->pause = FIRST_PAUSE;
    bulk->pause_left = bulk->pause;
}

static bool sort_members(carom_world *world)
{
    const bool serves = world->bulk.has_boxes ? sort_movers(world, SORTED_UPRIGHT)
                                              : sort_movers(world, SORTED_BALLS);
    if (!serves) give_up_sorting(world);
    return serves;
}

bool bulk_move_in_place(carom_world *world, const movers *movers, carom_moves moves)
{
    /* Only a sort adds the filters, and the copy of the statics is of no use until both agree. */
    if (world->index.sorted_movers.has_filters != needs_filters(world)) return false;
    const size_t leavers = world->bulk.member_count - world->index.sorted_movers.count;
    if (!bulk_refit(world, movers, moves, leavers + few_others(world))) return false;
    consider_statics(world);
    return true;
}

void bulk_move_end(carom_world *world, const uint32_t *slots, size_t count)
{
    forget_leavers(world);
    admit_newcomers(world, slots, count);
    admit_others(world);
    grid_settle(&world->heap, &world->index.grid);
    if (world->bulk.member_count == 0 || !sort_members(world)) return;
    if (world->bulk.pause) world->bulk.pause--;
    consider_statics(world);
}

/* Searches skip an empty grid, but pass every vacant place of any other. */
void bulk_settle(carom_world *world)
{
    const size_t count = world->index.sorted_movers.count;
    const size_t vacancies = world->bulk.member_count - count;
    if (count == 0 || vacancies <= FEW_VACANCIES + MOST_VACANCIES_A_BODY * count) return;
    forget_leavers(world);
    sort_members(world);
}

/* One call may send many here, and search after each, so the grid hash must keep up meanwhile. */
void world_unsort(carom_world *world, uint32_t slot, const bounds *box)
{
    sorted_grid_remove(&world->index.sorted_movers, slot);
    world_cores(world)[slot].flags ^= BODY_IN_GRID | BODY_IN_SORTED;
    grid_insert(&world->index.grid, slot, box);
    grid_settle(&world->heap, &world->index.grid);
}
