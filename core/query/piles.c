#include "query/piles.h"

/* A body's share is about what it would cost in a filter tree. */
enum { BUDGET_OF_BODY = 96, BUDGET_OF_CANDIDATE = 8 };

static void charge_and_add(pile_budget *budget, int64_t units)
{
    work_spend(budget->whole, (uint64_t)(budget->settled - budget->work.left));
    int64_t left = work_is_spent(&budget->work) ? -1 : budget->work.left + units;
    budget->work.left = budget->settled = left < budget->whole->left ? left : budget->whole->left;
}

pile_budget pile_budget_begin(const carom_world *world, work *whole)
{
    pile_budget budget = {.whole = whole};
    charge_and_add(&budget, BUDGET_OF_BODY * ((int64_t)world->body_count + 1));
    return budget;
}

bool pile_budget_earn(pile_budget *budget, size_t candidates)
{
    charge_and_add(budget, BUDGET_OF_CANDIDATE * (int64_t)candidates);
    return !work_is_spent(&budget->work);
}

bool pile_budget_end(pile_budget *budget)
{
    return !pile_budget_earn(budget, 0) && !work_is_spent(budget->whole);
}

pair_filter pair_filter_of(const carom_world *world, uint32_t slot)
{
    const body_core *core = &world_cores(world)[slot];
    return (pair_filter){.layer = core->layer,
                         .mask = core->mask,
                         .group = core->flags & BODY_GROUPED ? world_extra(world, slot)->group : 0,
                         .kinds = core->flags & (BODY_STATIC | BODY_SCENERY)};
}

carom_status filter_tree_of_world(scratch *scratch, const carom_world *world, filter_tree *tree)
{
    filtered_box *boxes = scratch_alloc(scratch, world->body_count, sizeof *boxes);
    if (!boxes) return context_out_of_memory(scratch->context);
    work_spend(&scratch->context->work, world->slot_count);
    uint32_t count = 0;
    for (uint32_t slot = 0; slot < world->slot_count; slot++) {
        if (!(world_cores(world)[slot].flags & BODY_INDEXED)) continue;
        if (world_marks(world)[slot] & MARK_PENDING_REMOVAL) continue;
        boxes[count++] =
            (filtered_box){world_bounds(world, slot), pair_filter_of(world, slot), slot};
    }
    return filter_tree_build(scratch, boxes, count, tree);
}
