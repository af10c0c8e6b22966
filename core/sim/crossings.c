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
    return broadphase_cast_unsorted(&world->index, &cast);
}

/* ---- In batches, at the sorted grids ---- */

typedef struct batch_sweep {
    crossing_search *search;
    uint32_t slots[CAST_BATCH_SIZE];
} batch_sweep;

static bool take_neared(cast_batch *batch, const uint32_t *casts, uint32_t *slots, size_t count)
{
    const batch_sweep *sweep = batch->user;
    for (size_t i = 0; i < count; i++) {
        if (!try_crossing(sweep->search, sweep->slots[casts[i]], slots[i])) return false;
    }
    earn_budget(sweep->search);
    return true;
}

/* Each goes backward, from where it is. If that is in a circle, such as a wide sensor, the two are
 * in contact. This holds for a body whose centre is part of it, as that of any sorted one is. */
static bool sweep_at_sorted(crossing_search *search, bool those_sorted)
{
    const carom_world *world = search->world;
    batch_sweep sweep = {.search = search};
    cast_batch batch = {
        .take = take_neared, &sweep, &search->budget.work, .skips_inside = those_sorted};
    const uint32_t *touched = world->touched.data;
    for (uint32_t i = 0; i < world->touched_count; i++) {
        const body_core *core = &world_cores(world)[touched[i]];
        bool is_sorted = core->flags & BODY_IN_SORTED;
        if (is_sorted != those_sorted || !needs_sweep(world, touched[i])) continue;
        carom_aabb3 box = bounds_to_aabb(crossing_bounds(search, touched[i]));
        dvec half = dvec_scale(dvec_sub(dvec_of(box.max), dvec_of(box.min)), 0.5);
        dvec centre = dvec_add(dvec_of(box.min), half);
        half = (dvec){lesser(half.x, BOUNDLESS), lesser(half.y, BOUNDLESS), 0};
        sweep.slots[batch.count] = touched[i];
        cast_batch_add(&batch, centre, dvec_scale(way_of(world, touched[i]), -1), half, 1,
                       core->mask);
        if (batch.count < CAST_BATCH_SIZE) continue;
        if (!broadphase_cast_sorted(&world->index, &batch)) return false;
        batch.count = 0;
    }
    return batch.count == 0 || broadphase_cast_sorted(&world->index, &batch);
}

/* ---- In packets, at the other indexes ---- */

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

typedef struct packet_sweep {
    crossing_search *search;
    float rate; /* cells to a unit, where the bodies are */
    packet packet;
} packet_sweep;

/* The box around a way longer than a cell holds too much that the way passes by. */
static inline bool add_or_cast(void *user, uint32_t slot)
{
    packet_sweep *sweep = user;
    const carom_world *world = sweep->search->world;
    if (!needs_sweep(world, slot)) return true;
    dvec way = way_of(world, slot);
    if (sweep->rate == 0 || dvec_magnitude(way) * sweep->rate > 1)
        return cast_body(sweep->search, slot);
    return packet_add(&sweep->packet, slot,
                      swept_bounds(crossing_bounds(sweep->search, slot), way, world->dims));
}

static inline bool end_bucket(void *user)
{
    return packet_end_cell(&((packet_sweep *)user)->packet);
}

static bool sweep_sorted_level(packet_sweep *sweep, const sorted_grid *grid,
                               const sorted_level *level)
{
    sweep->rate = level->rate[1];
    for (uint32_t at = level->begin; at < level->end; at++) {
        if (sorted_is_vacant(grid, at)) continue;
        if (!add_or_cast(sweep, grid->columns.handles[at] % MAX_HANDLES) || !end_bucket(sweep))
            return false;
    }
    return packet_flush(&sweep->packet);
}

/* Takes the bodies of both grids, cell by cell. */
static bool sweep_in_packets(crossing_search *search)
{
    const broadphase *index = &search->world->index;
    const grid *grid = &index->grid;
    const sorted_grid *sorted = &index->sorted_movers;
    pairer pairer;
    pairer_init(&pairer, take_met, search, &search->budget.work);
    pairer.screen = screen_obstacles;
    packet_sweep sweep;
    sweep.search = search;
    const target_index target = {grid, 0, grid->layout.level_count,
                                 broadphase_has_tree_copy(index) ? NULL : &index->tree};
    packet_init(&sweep.packet, target, &pairer);
    sweep.packet.search_alone = cast_body;
    for (uint32_t number = 0; number < grid->layout.level_count; number++) {
        const grid_level *level = &grid->layout.levels[number];
        sweep.rate = level->rate;
        if (level->count && !(grid_visit_level(grid, level, add_or_cast, end_bucket, &sweep) &&
                              packet_flush(&sweep.packet))) {
            return false;
        }
    }
    for (uint32_t number = 0; sorted->count && number < sorted->layout.level_count; number++) {
        if (!sweep_sorted_level(&sweep, sorted, &sorted->layout.levels[number])) return false;
    }
    return pairer_flush(&pairer);
}

/* ---- All of them ---- */

/* Where many movers are fast and have moved, a pass over their cells brings neighbours together. */
static void sweep_all(crossing_search *search)
{
    const carom_world *world = search->world;
    const broadphase *index = &world->index;
    if (index->sorted_movers.count || broadphase_has_tree_copy(index)) {
        if (!sweep_at_sorted(search, true) || !sweep_at_sorted(search, false)) return;
    }
    if (!broadphase_has_unsorted(index)) return;
    size_t movers = broadphase_mover_count(index);
    bool by_cells = movers && lesser(world->fast_count, world->touched_count) * 4 > (double)movers;
    if (by_cells && !sweep_in_packets(search)) return;
    const uint32_t *touched = world->touched.data;
    for (uint32_t i = 0; i < world->touched_count; i++) {
        if (by_cells && !(world_cores(world)[touched[i]].flags & BODY_IN_TREE)) continue;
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
