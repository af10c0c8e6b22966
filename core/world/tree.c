#include "world/tree.h"

#include "world/bulk_moves.h"
#include "world/view.h"

uint32_t tree_next(const carom_world *world, uint32_t root, uint32_t slot)
{
    if (world_cores(world)[slot].flags & BODY_PARENT) return world_extra(world, slot)->first_child;
    for (; slot != root; slot = world_extra(world, slot)->parent) {
        uint32_t sibling = world_extra(world, slot)->next_sibling;
        if (sibling != NO_SLOT) return sibling;
    }
    return NO_SLOT;
}

size_t tree_size(const carom_world *world, uint32_t root)
{
    size_t size = 0;
    for (uint32_t slot = root; slot != NO_SLOT; slot = tree_next(world, root, slot)) size++;
    return size;
}

static void unlink_child(carom_world *world, uint32_t slot)
{
    body_extra *child = world_own_extra(world, slot);
    body_extra *parent = world_own_extra(world, child->parent);
    if (child->previous_sibling == NO_SLOT) {
        parent->first_child = child->next_sibling;
    } else {
        world_own_extra(world, child->previous_sibling)->next_sibling = child->next_sibling;
    }
    if (child->next_sibling != NO_SLOT) {
        world_own_extra(world, child->next_sibling)->previous_sibling = child->previous_sibling;
    }
    body_core *cores = world_cores(world);
    if (parent->first_child == NO_SLOT) cores[child->parent].flags &= ~(uint32_t)BODY_PARENT;
    cores[slot].flags &= ~(uint32_t)BODY_CHILD;
    cores[slot].pos = child->pos;
    child->parent = child->next_sibling = child->previous_sibling = NO_SLOT;
}

static void link_child(carom_world *world, uint32_t slot, uint32_t parent_slot)
{
    body_extra *child = world_own_extra(world, slot);
    body_extra *parent = world_own_extra(world, parent_slot);
    child->parent = parent_slot;
    child->next_sibling = parent->first_child;
    if (child->next_sibling != NO_SLOT) {
        world_own_extra(world, child->next_sibling)->previous_sibling = slot;
    }
    parent->first_child = slot;
    body_core *cores = world_cores(world);
    /* The sorted copy of the static bodies tells which are parents. */
    if ((cores[parent_slot].flags & (BODY_IN_TREE | BODY_PARENT)) == BODY_IN_TREE)
        world->index.tree.version++;
    cores[parent_slot].flags |= BODY_PARENT;
    cores[slot].flags |= BODY_CHILD;
    child->pos = cores[slot].pos;
}

void tree_set_parent(carom_world *world, uint32_t slot, uint32_t parent)
{
    if (world_cores(world)[slot].flags & BODY_CHILD) unlink_child(world, slot);
    if (parent != NO_SLOT) link_child(world, slot, parent);
}

void tree_teleport(carom_world *world, uint32_t root)
{
    for (uint32_t slot = root; slot != NO_SLOT; slot = tree_next(world, root, slot)) {
        world_touch(world, slot, world->dims);
        world_marks(world)[slot] |= MARK_JUMPED;
        vec_to_column(world_cores(world)[slot].pos, world_start(world, slot, world->dims),
                      world->dims);
    }
}

void world_allow_for(carom_world *world, const body_core *core)
{
    filter_summary *filters = &world->filters;
    filters->unshared_layers |= ~core->layer;
    filters->unshared_masks |= ~core->mask;
    filters->flags |= core->flags;
    filters->has_scenery |= (core->flags & BODY_SCENERY) != 0;
}

/* A body leaves the index whenever its keys change, so each set of them comes by here. */
static void enter_index(carom_world *world, uint32_t slot, const bounds *box)
{
    body_core *core = &world_cores(world)[slot];
    world_allow_for(world, core);

    broadphase *index = &world->index;
    bool goes_in_tree = index->tree_is_static ? core->flags & BODY_STATIC
                                              : world->settings.index == CAROM_INDEX_QUADTREE;
    if (goes_in_tree) {
        quadtree_insert(&world->heap, &index->tree, slot, box);
        core->flags |= BODY_IN_TREE;
    } else {
        grid_insert(&index->grid, slot, box);
        core->flags |= BODY_IN_GRID;
    }
}

static void index_body(carom_world *world, uint32_t slot, const bounds *box)
{
    body_core *core = &world_cores(world)[slot];
    broadphase *index = &world->index;
    if (core->flags & BODY_IN_GRID) {
        world->dims == 2 ? grid_move(&index->grid, slot, box, 2)
                         : grid_move(&index->grid, slot, box, 3);
    } else if (core->flags & BODY_IN_TREE) {
        quadtree_move(&world->heap, &index->tree, slot, box);
    } else if (core->flags & BODY_IN_SORTED) {
        world_unsort(world, slot, box);
    } else {
        enter_index(world, slot, box);
    }
}

/* The bound holds however the body is then rotated, which may happen without a refresh. */
static void count_stroke(carom_world *world, uint32_t slot, const affine *place)
{
    double stretch = sqrt(dvec_dot(place->x, place->x) + dvec_dot(place->y, place->y));
    world_uncount_stroke(world, slot);
    body_extra *extra = world_own_extra(world, slot);
    extra->stroke_class = stroke_class_of(0.5 * extra->stroke_width * stretch);
    world->strokes.counts[extra->stroke_class]++;
    world_cores(world)[slot].flags |= BODY_STROKED;
}

static void count_width(carom_world *world, uint32_t slot, const bounds *box)
{
    if (world_cores(world)[slot].flags & BODY_SENSOR) return;
    float width =
        box->max[0] - box->min[0] + (box->max[1] - box->min[1]) + (box->max[2] - box->min[2]);
    if (width > world->widths.widest && width < BOUNDLESS) world->widths.widest = width;
}

void world_count_wide_finds(carom_world *world, size_t finds)
{
    world->widths.finds += finds;
    if (world->widths.finds <= world->slot_count) return;
    world->widths = (width_bound){0};
    for (uint32_t slot = 0; slot < world->slot_count; slot++) {
        if (!(world_cores(world)[slot].flags & BODY_INDEXED)) continue;
        const bounds box = world_bounds(world, slot);
        count_width(world, slot, &box);
    }
}

static void refresh_at(carom_world *world, uint32_t slot, body *own, const affine *place,
                       bool under_active)
{
    world_touch(world, slot, world->dims);
    body_derive(own, place, under_active, world->dims);
    world_cores(world)[slot] = own->core;
    bounds box;
    if (body_bounds(own, place, world->dims, &box)) {
        index_body(world, slot, &box);
        count_width(world, slot, &box);
        if (own->extra->stroke_width > 0) count_stroke(world, slot, place);
    } else {
        world_unindex(world, slot);
    }

    for (uint32_t next = own->extra->first_child; next != NO_SLOT;) {
        body child = world_body(world, next);
        affine local = body_local_place(&child, world->dims);
        affine placed = affine_compose(place, &local);
        refresh_at(world, next, &child, &placed, own->core.flags & BODY_ACTIVE);
        next = child.extra->next_sibling;
        world->replay_work += REPLAY_WORK_OF_MOVE;
    }
}

void world_refresh(carom_world *world, uint32_t slot)
{
    body body = world_body(world, slot);
    bool under_active = true;
    affine place = view_place(&world->now, &body, &under_active);
    refresh_at(world, slot, &body, &place, under_active);
    while ((slot = world_extra(world, slot)->parent) != NO_SLOT) {
        world->replay_work += REPLAY_WORK_OF_MOVE;
    }
}

void world_settle(carom_world *world)
{
    bulk_settle(world);
    grid_settle(&world->heap, &world->index.grid);
    quadtree_settle(&world->heap, &world->index.tree);
}
