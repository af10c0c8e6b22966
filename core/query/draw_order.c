#include "query/draw_order.h"

carom_status draw_walk_find_root(carom_context *context, const carom_world *world, carom_id id,
                                 uint32_t *root)
{
    *root = NO_SLOT;
    return id == CAROM_NONE ? CAROM_OK : world_require(context, world, id, root);
}

/* ---- Finding the bodies ---- */

static uint32_t parent_of(const carom_world *world, uint32_t slot)
{
    return world_extra(world, slot)->parent;
}

static void load_target(const draw_walk *walk, uint32_t slot, uint32_t depth, pick_target *target)
{
    work_spend(&walk->context->work, 16 + 8 * (uint64_t)depth);
    target->slot = slot;
    target->body = view_body(&walk->world->now, slot, &target->place);
    body_placed_shape(&target->body, &target->place, 2, &target->placed);
}

/* Whether a walk from the root would come to the body. Sets its depth. */
static bool is_reached(const draw_walk *walk, uint32_t slot, uint32_t *depth)
{
    const uint32_t shown = BODY_VISIBLE | BODY_LISTENING;
    bool under_root = false;
    for (*depth = 0;; ++*depth) {
        work_spend(&walk->context->work, 4);
        if ((world_cores(walk->world)[slot].flags & shown) != shown) return false;
        slot = parent_of(walk->world, slot);
        if (slot == walk->root) under_root = walk->deep || *depth == 0;
        if (slot == NO_SLOT) return under_root;
    }
}

static bool is_near(const draw_walk *walk, const pick_target *target)
{
    dvec2 reach = dvec2_add(walk->half, ink_reach(&target->place, ink_pen(target)));
    return dbox2_meet(dbox2_drop(&target->placed.box), dbox2_around(walk->centre, reach));
}

static bool gather(void *user, uint32_t *handles, size_t count)
{
    draw_walk *walk = user;
    walk->entries = scratch_reserve(walk->array, walk->count + count, sizeof(draw_entry));
    if (!walk->entries) return false;
    for (size_t i = 0; i < count; i++) {
        uint32_t slot = handles[i] & ~FOUND_SURELY;
        uint32_t depth;
        if (!is_reached(walk, slot, &depth)) continue;
        if (!selector_takes(&walk->selector, slot, &world_cores(walk->world)[slot])) continue;
        pick_target target;
        load_target(walk, slot, depth, &target);
        if (is_near(walk, &target)) walk->entries[walk->count++] = (draw_entry){slot, depth};
    }
    return true;
}

/* Rounding to nearest keeps the order of values, so the region loses no box by it. */
static carom_status find_entries(draw_walk *walk)
{
    double strokes = stroke_census_reach(&walk->world->strokes);
    dvec2 reach = {lesser((walk->half.x + strokes) * (1 + RELATIVE_EPS), BOUNDLESS),
                   lesser((walk->half.y + strokes) * (1 + RELATIVE_EPS), BOUNDLESS)};
    dbox2 region = dbox2_around(walk->centre, reach);
    finder finder;
    finder_init(&finder, gather, walk, &walk->context->work);
    finder.region = bounds_of(
        (carom_aabb3){dvec_round(dvec2_lift(region.min)), dvec_round(dvec2_lift(region.max))});
    bool finished = view_search(&walk->world->now, &finder);
    TRY(context_check_work(walk->context));
    return finished ? CAROM_OK : context_out_of_memory(walk->context);
}

/* ---- Putting them in order ---- */

static bool is_above(const draw_walk *walk, draw_entry a, draw_entry b)
{
    const carom_world *world = walk->world;
    work_spend(&walk->context->work, 4 + 2 * ((uint64_t)a.depth + b.depth));
    for (uint32_t depth = a.depth; depth > b.depth; depth--) a.slot = parent_of(world, a.slot);
    for (uint32_t depth = b.depth; depth > a.depth; depth--) b.slot = parent_of(world, b.slot);
    if (a.slot == b.slot) return a.depth > b.depth;

    while (parent_of(world, a.slot) != parent_of(world, b.slot)) {
        a.slot = parent_of(world, a.slot);
        b.slot = parent_of(world, b.slot);
    }
    float a_z = world_extra(world, a.slot)->z;
    float b_z = world_extra(world, b.slot)->z;
    return a_z != b_z ? a_z > b_z : world_orders(world)[a.slot] > world_orders(world)[b.slot];
}

static void sift_down(draw_walk *walk, size_t at)
{
    draw_entry *heap = walk->entries;
    draw_entry sinking = heap[at];
    for (size_t child = 2 * at + 1; child < walk->count; child = 2 * at + 1) {
        if (child + 1 < walk->count && is_above(walk, heap[child + 1], heap[child])) child++;
        if (!is_above(walk, heap[child], sinking)) break;
        heap[at] = heap[child];
        at = child;
    }
    heap[at] = sinking;
}

carom_status draw_walk_open(scratch *scratch, draw_walk *walk, const carom_filter *filter)
{
    walk->array = scratch_array_in(scratch);
    walk->count = 0;
    TRY(selector_init(scratch, &walk->selector, &walk->world->now, filter));
    TRY(find_entries(walk));
    for (size_t i = walk->count / 2; i > 0 && !work_is_spent(&walk->context->work); i--) {
        sift_down(walk, i - 1);
    }
    return CAROM_OK;
}

bool draw_walk_next(draw_walk *walk, pick_target *target)
{
    if (walk->count == 0 || work_is_spent(&walk->context->work)) return false;
    draw_entry topmost = walk->entries[0];
    walk->entries[0] = walk->entries[--walk->count];
    sift_down(walk, 0);
    load_target(walk, topmost.slot, topmost.depth, target);
    return true;
}
