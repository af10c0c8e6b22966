#include "sim/crossings.h"

#include "base/sort.h"
#include "sim/crossing_rule.h"

/* The functions that return a bool give false once the tick has failed or is out of work. */

static void earn_budget(crossing_search *search)
{
    pile_budget_earn(&search->budget, search->allowed);
    search->allowed = 0;
}

/* ---- One body at a time ---- */

static double take_crossed(void *user, uint32_t *slots, size_t count)
{
    crossing_search *search = user;
    for (size_t i = 0; i < count; i++) {
        if (!try_crossing(search, search->slot, slots[i])) return -1;
    }
    earn_budget(search);
    return 1;
}

static bool cast_body(void *user, uint32_t slot)
{
    crossing_search *search = user;
    const carom_world *world = search->world;
    dvec way = way_of(world, slot);
    search->slot = slot;
    cast cast;
    cast.take = take_crossed;
    cast.user = search;
    cast.work = search->piles ? &search->context->work : &search->budget.work;
    cast_aim_box(&cast, bounds_to_aabb(crossing_bounds(search, slot)), dvec_scale(way, -1), way);
    if (search->piles) return filter_tree_cast(search->piles, pair_filter_of(world, slot), &cast);
    return broadphase_cast(&world->index, &cast);
}

/* ---- In packets ---- */

static bool take_met(void *user, const handle_pair *pairs, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (!try_crossing(user, pairs[i].a, pairs[i].b)) return false;
    }
    earn_budget(user);
    return true;
}

static size_t screen_obstacles(void *user, const uint32_t *members, size_t member_count,
                               uint32_t *handles, size_t count)
{
    const crossing_search *search = user;
    return screen_by_layers(search->world, members, member_count, handles, count);
}

/* Around a box's way to where it is, with at least the padding that a cast has. */
static bounds swept_bounds(bounds box, dvec way, int dims)
{
    const double ways[] = {way.x, way.y, way.z};
    double size = dvec_magnitude(dvec_of(bounds_to_aabb(box).min)) + bounds_size(&box, 3);
    double padding = 16 * RELATIVE_EPS * (size + dvec_magnitude(way)) + 1e-18;
    for (int axis = 0; axis < (dims == 2 ? 2 : 3); axis++) {
        box.min[axis] = (float)(box.min[axis] - (ways[axis] + fabs(ways[axis])) / 2 - padding);
        box.max[axis] = (float)(box.max[axis] - (ways[axis] - fabs(ways[axis])) / 2 + padding);
    }
    return box;
}

typedef struct level_sweep {
    crossing_search *search;
    const grid_level *level;
    packet packet;
} level_sweep;

/* The box around a way longer than a cell holds too much that the way passes by. */
static inline bool add_or_cast(void *user, uint32_t slot)
{
    level_sweep *sweep = user;
    const carom_world *world = sweep->search->world;
    if (!needs_sweep(world, slot)) return true;
    dvec way = way_of(world, slot);
    float rate = sweep->level->rate;
    if (rate == 0 || dvec_magnitude(way) * rate > 1) return cast_body(sweep->search, slot);
    return packet_add(&sweep->packet, slot,
                      swept_bounds(crossing_bounds(sweep->search, slot), way, world->dims));
}

static inline bool end_bucket(void *user)
{
    return packet_end_cell(&((level_sweep *)user)->packet);
}

static bool sweep_level(crossing_search *search, const grid_level *level)
{
    const broadphase *index = &search->world->index;
    pairer pairer;
    pairer_init(&pairer, take_met, search, &search->budget.work);
    pairer.screen = screen_obstacles;
    level_sweep sweep;
    sweep.search = search;
    sweep.level = level;
    const target_index target = {&index->grid, 0, index->grid.layout.level_count, &index->tree};
    packet_init(&sweep.packet, target, &pairer);
    sweep.packet.search_alone = cast_body;
    return grid_visit_level(&index->grid, level, add_or_cast, end_bucket, &sweep) &&
           packet_flush(&sweep.packet) && pairer_flush(&pairer);
}

/* ---- All of them ---- */

/* Where much of the grid is fast and has moved, a pass over its cells brings neighbours together.
 */
static void sweep_all(crossing_search *search)
{
    const carom_world *world = search->world;
    const grid *grid = &world->index.grid;
    bool by_cells = lesser(world->fast_count, world->touched_count) * 4 > grid->pool.count &&
                    world->index.sorted_movers.count == 0;
    for (uint32_t number = 0; by_cells && number < grid->layout.level_count; number++) {
        if (grid->layout.levels[number].count && !sweep_level(search, &grid->layout.levels[number]))
            return;
    }
    const uint32_t *touched = world->touched.data;
    for (uint32_t i = 0; i < world->touched_count; i++) {
        if (by_cells && world_cores(world)[touched[i]].flags & BODY_IN_GRID) continue;
        if (needs_sweep(world, touched[i]) && !cast_body(search, touched[i])) return;
    }
}

static carom_status sweep_piles(crossing_search *search)
{
    const carom_world *world = search->world;
    SCRATCH_SCOPE(scratch, search->context);
    filter_tree tree;
    TRY(filter_tree_of_world(scratch, world, &tree));
    search->piles = &tree;
    search->count = 0;
    for (const filtered_box *box = tree.boxes; box < tree.boxes + tree.count; box++) {
        if (needs_sweep(world, box->handle) && !cast_body(search, box->handle)) break;
    }
    search->piles = NULL;
    return CAROM_OK;
}

/* Sorts the crossings into columns, with the earliest t of each pair. */
static carom_status report_crossings(carom_context *context, const crossing *found, size_t count,
                                     tick_commit *commit)
{
    uint64_t *keys = scratch_alloc(commit->working, count, sizeof *keys);
    carom_id *ids = scratch_alloc(commit->results, count, 2 * sizeof *ids);
    float *times = scratch_alloc(commit->results, count, sizeof *times);
    if (!keys || !ids || !times) return context_out_of_memory(context);
    for (size_t i = 0; i < count; i++) keys[i] = found[i].key;
    TRY(sort_keys(context, keys, count));

    size_t distinct = 0;
    for (size_t i = 0; i < count; i++) {
        if (distinct && keys[distinct - 1] == keys[i]) continue;
        pair_key_to_column(keys[i], ids + 2 * distinct);
        times[distinct] = 1;
        keys[distinct++] = keys[i];
    }
    if (distinct > context->max_pairs) return fail_too_many_pairs(context);
    for (size_t i = 0; i < count; i++) {
        float *t = &times[keys_lower_bound(keys, distinct, found[i].key)];
        *t = found[i].t < *t ? found[i].t : *t;
    }
    commit->report.crossed = (carom_pairs){ids, distinct};
    commit->report.crossed_t = times;
    return CAROM_OK;
}

carom_status take_crossings(carom_context *context, const carom_world *world, tick_commit *commit)
{
    if (world->fast_count == 0) return CAROM_OK;
    crossing_search search = {.context = context,
                              .world = world,
                              .commit = commit,
                              .found = scratch_array_in(commit->working),
                              .budget = pile_budget_begin(world, &context->work)};
    crossing_measure_speeds(&search);
    sweep_all(&search);
    if (pile_budget_end(&search.budget) && search.status == CAROM_OK) TRY(sweep_piles(&search));
    TRY(search.status);
    TRY(context_check_work(context));
    return report_crossings(context, scratch_data(search.found), search.count, commit);
}
