#include "query/pairs.h"

#include "base/sort.h"
#include "geom/ball.h"
#include "query/piles.h"
#include "world/view.h"

static bool is_ancestor(const carom_world *world, uint32_t ancestor, uint32_t slot, work *work)
{
    const body_core *cores = world_cores(world);
    if (!(cores[ancestor].flags & BODY_PARENT)) return false;
    while (slot != ancestor && cores[slot].flags & BODY_CHILD) {
        slot = world_extra(world, slot)->parent;
        work_spend(work, 1);
    }
    return slot == ancestor;
}

bool pair_rules_allow(const carom_world *world, uint32_t a, uint32_t b, work *work)
{
    const body_core *first = &world_cores(world)[a];
    const body_core *second = &world_cores(world)[b];
    if (first->flags & second->flags & BODY_SCENERY) return false;
    if (first->flags & second->flags & BODY_GROUPED &&
        world_extra(world, a)->group == world_extra(world, b)->group) {
        return false;
    }
    return !is_ancestor(world, a, b, work) && !is_ancestor(world, b, a, work);
}

size_t screen_by_layers(const carom_world *world, const uint32_t *members, size_t member_count,
                        uint32_t *handles, size_t count)
{
    if (~(world->filters.unshared_layers | world->filters.unshared_masks)) return count;
    const body_core *cores = world_cores(world);
    uint32_t layers = 0;
    uint32_t masks = 0;
    for (size_t i = 0; i < member_count; i++) {
        layers |= cores[members[i]].layer;
        masks |= cores[members[i]].mask;
    }
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        const body_core *core = &cores[handles[i] & ~FOUND_SURELY];
        handles[kept] = handles[i];
        kept += ((core->layer & masks) != 0) & ((core->mask & layers) != 0);
    }
    return kept;
}

OUT_OF_LINE static bool shapes_touch(const carom_world *world, uint32_t a, uint32_t b,
                                     double margin, work *work)
{
    /* By id, so that no rounding depends on the order in which an index found them. */
    bool in_order = world_cores(world)[a].id < world_cores(world)[b].id;
    placed_shape first;
    placed_shape second;
    view_placed_shape(&world->now, in_order ? a : b, work, &first);
    view_placed_shape(&world->now, in_order ? b : a, work, &second);
    return world->narrow->touches(&first, &second, margin, work);
}

/* For bodies with BODY_ROUND. */
SPECIALISED bool cores_touch(const body_core *a, const body_core *b, double margin)
{
    double reach = (double)a->radius + b->radius;
    return balls_touch(dvec_of(a->pos), dvec_of(b->pos), reach + margin);
}

/* The closed forms that the narrow phase would pick, without making shapes first. */
SPECIALISED bool touch(const carom_world *world, uint32_t a, uint32_t b, double margin, work *work)
{
    const body_core *cores = world_cores(world);
    bool a_is_ball = cores[a].flags & BODY_ROUND;
    const body_core *ball = &cores[a_is_ball ? a : b];
    uint32_t other = a_is_ball ? b : a;
    if (!(ball->flags & BODY_ROUND)) return shapes_touch(world, a, b, margin, work);

    if (cores[other].flags & BODY_ROUND) return cores_touch(ball, &cores[other], margin);

    dvec centre = dvec_of(ball->pos);
    if (cores[other].flags & BODY_ORIENTED) {
        oriented_box box = world_oriented_box(world, other);
        return oriented_box_touches_ball(&box, dvec2_drop(centre), ball->radius + margin);
    }
    if (cores[other].flags & BODY_ALIGNED) {
        carom_aabb3 box =
            bounds_to_aabb(bounds_around(cores[other].pos, world_form(world, other).size, 3));
        return ball_touches_box(centre, ball->radius + margin, &box);
    }
    return shapes_touch(world, a, b, margin, work);
}

bool bodies_touch(const carom_world *world, uint32_t a, uint32_t b, double margin, work *work)
{
    return touch(world, a, b, margin, work);
}

carom_status fail_too_many_pairs(carom_context *context)
{
    return context_fail(context, CAROM_TOO_LARGE, "more than the %zu pairs that max-pairs allows",
                        context->max_pairs);
}

typedef struct pair_search {
    carom_context *context;
    const carom_world *world;
    carom_status status;
    scratch_array keys;
    size_t count;
    pile_budget budget;
    bool touched_only, has_removals;
    uint32_t asking; /* the body whose partners are being found */
} pair_search;

/* Whether nothing but being static can keep any two bodies from pairing. */
static bool all_may_meet(const carom_world *world)
{
    const filter_summary *filters = &world->filters;
    return ~(filters->unshared_layers | filters->unshared_masks) && !filters->has_scenery &&
           !(filters->flags & (BODY_GROUPED | BODY_CHILD));
}

SPECIALISED void prefetch_pair(const body_core *cores, const body_form *forms, handle_pair pair)
{
    __builtin_prefetch(&cores[pair.a]);
    __builtin_prefetch(&cores[pair.b]);
    if (forms) __builtin_prefetch(&forms[pair.a]);
}

/* Adds the keys of those that pair. Returns how many the filters allowed, touching or not. */
SPECIALISED size_t keep_pairs(pair_search *search, const handle_pair *pairs, size_t count,
                              bool all_meet, uint64_t *restrict keys)
{
    enum { LOOK_AHEAD = 16 };
    const carom_world *world = search->world;
    work *work = &search->context->work;
    const body_core *cores = world_cores(world);
    const body_form *forms = world->forms.data;
    const uint8_t *marks = world_marks(world);
    for (size_t i = 0; i < count && i < LOOK_AHEAD; i++) prefetch_pair(cores, forms, pairs[i]);
    size_t kept = search->count;
    size_t allowed = 0;
    for (size_t i = 0; i < count; i++) {
        if (i + LOOK_AHEAD < count) prefetch_pair(cores, forms, pairs[i + LOOK_AHEAD]);
        uint32_t a = pairs[i].a;
        uint32_t b = pairs[i].b;
        uint32_t shared = cores[a].flags & cores[b].flags;
        if (shared & BODY_STATIC || !(all_meet || may_meet(world, a, b, work))) continue;
        if (!all_meet && search->has_removals && (marks[a] | marks[b]) & MARK_PENDING_REMOVAL)
            continue;
        allowed++;
        keys[kept] = pair_key(cores[a].id, cores[b].id);
        if (shared & BODY_ROUND) {
            kept += cores_touch(&cores[a], &cores[b], 0);
        } else {
            /* Two aligned boxes are their bounds, which the index has found to meet. */
            kept += shared & BODY_ALIGNED || touch(world, a, b, 0, work);
        }
    }
    search->count = kept;
    return allowed;
}

static bool take_pairs(void *user, const handle_pair *pairs, size_t count)
{
    pair_search *search = user;
    carom_context *context = search->context;
    const carom_world *world = search->world;
    uint64_t *keys = scratch_reserve(search->keys, search->count + count, sizeof *keys);
    if (!keys) {
        search->status = context_out_of_memory(context);
        return false;
    }
    size_t allowed = all_may_meet(world) && !search->has_removals
                         ? keep_pairs(search, pairs, count, true, keys)
                         : keep_pairs(search, pairs, count, false, keys);
    if (search->count > context->max_pairs) search->status = fail_too_many_pairs(context);
    pile_budget_earn(&search->budget, allowed);
    return search->status == CAROM_OK && !work_is_spent(&context->work);
}

/* What the sorted grids found: pairs that are settled, and others to be judged like any. */
static bool take_collected(void *user, const collector *found)
{
    pair_search *search = user;
    const carom_world *world = search->world;
    uint64_t *keys = scratch_reserve(search->keys, search->count + found->sure_count, sizeof *keys);
    if (!keys) {
        search->status = context_out_of_memory(search->context);
        return false;
    }
    keys += search->count;
    const size_t sure_count = found->sure_count;
    for (size_t i = 0; i < sure_count; i++) keys[i] = pair_key(found->ids[i], found->probe_ids[i]);
    search->count += sure_count;
    pile_budget_earn(&search->budget, sure_count);

    handle_pair pairs[SEARCH_BATCH + LANES];
    size_t count = 0;
    for (size_t i = 0; i < found->doubtful_count; i++) {
        pairs[count] = found->doubtful[i];
        bounds a = world_bounds(world, pairs[count].a);
        bounds b = world_bounds(world, pairs[count].b);
        count += bounds_meet(&a, &b, 2);
    }
    return take_pairs(search, pairs, count);
}

static size_t screen_partners(void *user, const uint32_t *members, size_t member_count,
                              uint32_t *handles, size_t count)
{
    const pair_search *search = user;
    return screen_by_layers(search->world, members, member_count, handles, count);
}

/* Of two bodies that both ask, the one in the lower slot reports the pair. */
static bool take_partners(void *user, uint32_t *handles, size_t count)
{
    const pair_search *search = user;
    const uint8_t *marks = world_marks(search->world);
    handle_pair pairs[SEARCH_BATCH + LANES];
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        uint32_t other = handles[i] & ~FOUND_SURELY;
        pairs[kept] = (handle_pair){search->asking, other};
        kept += other > search->asking || (search->touched_only && !(marks[other] & MARK_TOUCHED));
    }
    return kept == 0 || take_pairs(user, pairs, kept);
}

static void pair_touched(pair_search *search)
{
    const carom_world *world = search->world;
    finder finder;
    finder_init(&finder, take_partners, search, &search->budget.work);
    enum { LOOK_AHEAD = 4 };
    const uint32_t *touched = world->touched.data;
    for (uint32_t i = 0; i < world->touched_count; i++) {
        if (i + LOOK_AHEAD < world->touched_count &&
            world_cores(world)[touched[i + LOOK_AHEAD]].flags & BODY_IN_GRID) {
            bounds soon = world_bounds(world, touched[i + LOOK_AHEAD]);
            grid_prefetch(&world->index.grid, &soon);
        }
        search->asking = touched[i];
        if (!(world_cores(world)[search->asking].flags & BODY_INDEXED)) continue;
        finder.region = world_bounds(world, search->asking);
        if (!broadphase_find(&world->index, &finder)) return;
    }
}

static void pair_all(pair_search *search)
{
    pairer pairer;
    pairer_init(&pairer, take_pairs, search, &search->budget.work);
    pairer.screen = screen_partners;
    collector collector;
    collector_init(&collector, take_collected, search, &search->budget.work);
    const broadphase *index = &search->world->index;
    if (!broadphase_pairs(index, &pairer) || index->sorted_movers.count == 0) return;
    broadphase_sorted_pairs(index, search->has_removals ? SORTED_ANY : 0, &collector);
}

static carom_status pair_piles(pair_search *search)
{
    const carom_world *world = search->world;
    SCRATCH_SCOPE(scratch, search->context);
    filter_tree tree;
    TRY(filter_tree_of_world(scratch, world, &tree));
    finder finder;
    finder_init(&finder, take_partners, search, &search->context->work);
    search->count = 0;
    for (const filtered_box *box = tree.boxes; box < tree.boxes + tree.count; box++) {
        if (search->touched_only && !(world_marks(world)[box->handle] & MARK_TOUCHED)) continue;
        search->asking = box->handle;
        finder.region = box->box;
        if (!filter_tree_find(&tree, box->filter, &finder)) break;
    }
    return CAROM_OK;
}

carom_status find_pairs(scratch *scratch, const carom_world *world, bool touched_only,
                        bool has_removals, pair_keys *found)
{
    carom_context *context = scratch->context;
    pair_search search = {.context = context,
                          .world = world,
                          .keys = scratch_array_in(scratch),
                          .budget = pile_budget_begin(world, &context->work),
                          .touched_only = touched_only,
                          .has_removals = has_removals};
    if (touched_only) {
        pair_touched(&search);
    } else {
        pair_all(&search);
    }
    if (pile_budget_end(&search.budget) && search.status == CAROM_OK) TRY(pair_piles(&search));
    TRY(search.status);
    TRY(context_check_work(context));
    *found = (pair_keys){scratch_data(search.keys), search.count};
    return sort_keys(context, found->keys, found->count);
}

carom_status carom_world_pairs(carom_context *context, const carom_world *world,
                               carom_pairs *result)
{
    SCRATCH_SCOPE(scratch, context);
    RESULT_SCOPE(results, context);
    pair_keys found;
    TRY(find_pairs(scratch, world, false, false, &found));
    TRY(context_check_result(context, found.count * 2 * sizeof(carom_id)));
    carom_id *ids = scratch_alloc(results, found.count, 2 * sizeof *ids);
    if (!ids) return context_out_of_memory(context);
    for (size_t i = 0; i < found.count; i++) pair_key_to_column(found.keys[i], ids + 2 * i);
    *result = (carom_pairs){ids, found.count};
    return CAROM_OK;
}

static narrow_push push_apart(const carom_world *world, uint32_t a, uint32_t b, work *work)
{
    placed_shape first;
    placed_shape second;
    view_placed_shape(&world->now, a, work, &first);
    view_placed_shape(&world->now, b, work, &second);
    return world->narrow->push(&first, &second, work);
}

carom_status carom_world_contacts(carom_context *context, const carom_world *world,
                                  carom_contacts *result)
{
    SCRATCH_SCOPE(scratch, context);
    RESULT_SCOPE(results, context);
    pair_keys found;
    TRY(find_pairs(scratch, world, false, false, &found));
    size_t width = (size_t)world->dims;
    carom_id *ids = scratch_alloc(results, found.count, 2 * sizeof *ids);
    float *normals = scratch_alloc(results, found.count, width * sizeof *normals);
    float *depths = scratch_alloc(results, found.count, sizeof *depths);
    if (!ids || !normals || !depths) return context_out_of_memory(context);

    size_t count = 0;
    for (size_t i = 0; i < found.count && !work_is_spent(&context->work); i++) {
        pair_key_to_column(found.keys[i], ids + 2 * count);
        uint32_t a = world_find(world, ids[2 * count]);
        uint32_t b = world_find(world, ids[2 * count + 1]);
        if ((world_cores(world)[a].flags | world_cores(world)[b].flags) & BODY_SENSOR) continue;
        narrow_push push = push_apart(world, a, b, &context->work);
        vec_to_column(dvec_round(push.normal), normals + count * width, world->dims);
        depths[count++] = (float)push.depth + 0.0f;
    }
    TRY(context_check_work(context));
    *result = (carom_contacts){{ids, count}, normals, depths};
    return context_check_result(context, count * (3 + width) * sizeof(float));
}
