/* The storage of bodies: reserving it, and handing out slots, extras and timers. */
#include "world/world.h"

static bool reserve_columns(carom_world *world, size_t slots)
{
    if (slots <= world->slot_room) return true;
    size_t roomy = world->slot_room + world->slot_room / 2 + 8;
    size_t room = slots > roomy ? slots : roomy < MAX_BODIES ? roomy : MAX_BODIES;
    const struct {
        buffer *column;
        size_t item_size;
    } columns[] = {{&world->cores, sizeof(body_core)},
                   {&world->forms, world->forms.data ? sizeof(body_form) : 0},
                   {&world->marks, sizeof(uint8_t)},
                   {&world->starts, (size_t)world->dims * sizeof(float)},
                   {&world->orders, sizeof(uint64_t)},
                   {&world->touched, sizeof(uint32_t)}};
    for (size_t i = 0; i < sizeof columns / sizeof *columns; i++) {
        size_t size = room * columns[i].item_size;
        if (size && !buffer_resize(&world->heap, columns[i].column, size)) return false;
    }
    world->slot_room = (uint32_t)room;
    return true;
}

static bool reserve_forms(carom_world *world)
{
    if (world->forms.data) return true;
    buffer forms = {0};
    if (!buffer_resize(&world->heap, &forms, world->slot_room * sizeof(body_form))) return false;
    for (uint32_t slot = 0; slot < world->slot_count; slot++) {
        ((body_form *)forms.data)[slot] = world_form(world, slot);
    }
    world->forms = forms;
    return true;
}

static bool reserve_index(carom_world *world, const needs *needs, uint32_t slots)
{
    uint32_t in_tree = world->static_count + (uint32_t)needs->statics;
    uint32_t in_grid = world->body_count - world->static_count + (uint32_t)needs->movers;
    if (world->settings.index != CAROM_INDEX_AUTO) {
        uint32_t all = world->body_count + (uint32_t)needs->bodies;
        in_tree = world->settings.index == CAROM_INDEX_QUADTREE ? all : 0;
        in_grid = all - in_tree;
    }
    return grid_reserve(&world->heap, &world->index.grid, in_grid, slots) &&
           quadtree_reserve(&world->heap, &world->index.tree, in_tree, slots);
}

static bool reserve_history(carom_world *world, const needs *needs, size_t slots)
{
    const history_frame *open = world->history.open;
    if (!open) return true;
    size_t poses = open->pose_count + needs->touches;
    size_t copies = open->copy_count + needs->copies;
    return history_reserve(&world->heap, &world->history, poses < slots ? poses : slots,
                           copies < slots ? copies : slots, world->dims);
}

static bool reserve_extras(carom_world *world, const needs *needs)
{
    size_t extras = world->extra_count + needs->extras - world->free_extra_count;
    size_t timers = world->timer_count + needs->timers;
    return (needs->extras <= world->free_extra_count ||
            buffer_reserve(&world->heap, &world->extras, extras, sizeof(body_extra))) &&
           (needs->timers == 0 ||
            buffer_reserve(&world->heap, &world->timers, timers, sizeof(timer)));
}

carom_status world_reserve(carom_context *context, carom_world *world, const needs *needs)
{
    size_t bodies = world->body_count + needs->bodies;
    if (bodies > MAX_BODIES) {
        return context_fail(context, CAROM_TOO_LARGE, "a world holds at most %u bodies",
                            MAX_BODIES);
    }
    uint32_t slots = bodies > world->slot_count ? (uint32_t)bodies : world->slot_count;
    bool reserved = reserve_history(world, needs, slots);
    if (needs->statics || needs->movers) {
        reserved = reserved && reserve_columns(world, slots) &&
                   id_table_reserve(&world->heap, &world->ids, world_cores(world),
                                    world->slot_count, bodies) &&
                   reserve_index(world, needs, slots) && reserve_extras(world, needs);
    }
    reserved = reserved && (!needs->forms || reserve_forms(world));
    return reserved ? CAROM_OK : context_out_of_memory(context);
}

void world_save(carom_world *world, uint32_t slot)
{
    world_touch(world, slot, world->dims);
    if (world_marks(world)[slot] & MARK_SAVED) return;
    world_marks(world)[slot] |= MARK_SAVED;
    if (!world->history.open || world_cores(world)[slot].id == CAROM_NONE) return;
    body body = world_body(world, slot);
    history_save_copy(&world->history, slot, &body);
}

static void blank_slot(carom_world *world, uint32_t slot, uint32_t next_free)
{
    world_cores(world)[slot] = (body_core){.id = CAROM_NONE, .layer = next_free};
    if (!world->forms.data) return;
    ((body_form *)world->forms.data)[slot] = (body_form){.rotation = rotation_none(world->dims)};
}

void world_add_free_slot(carom_world *world)
{
    blank_slot(world, world->slot_count, world->free_slot);
    world_marks(world)[world->slot_count] = 0;
    world->free_slot = world->slot_count++;
}

uint32_t world_add_slot(carom_world *world, carom_id id)
{
    if (world->free_slot == NO_SLOT) world_add_free_slot(world);
    uint32_t slot = world->free_slot;
    body_core *core = &world_cores(world)[slot];
    world->free_slot = core->layer;
    world_save(world, slot);

    *core = (body_core){.id = id, .flags = BODY_ENABLED};
    id_table_add(&world->ids, world_cores(world), slot);
    world_orders(world)[slot] = world->next_order++;
    world->body_count++;
    return slot;
}

body_extra *world_own_extra(carom_world *world, uint32_t slot)
{
    body_form *form = (body_form *)world->forms.data + slot;
    body_extra *extras = world->extras.data;
    if (form->extra) return &extras[form->extra];
    if (world->free_extra_count) {
        form->extra = world->free_extra;
        world->free_extra = extras[form->extra].parent;
        world->free_extra_count--;
    } else {
        form->extra = world->extra_count++;
    }
    extras[form->extra] = default_extra;
    return &extras[form->extra];
}

void world_set_timer(carom_world *world, uint32_t slot, uint64_t expires)
{
    timer *timers = world->timers.data;
    body_extra *extra = world_own_extra(world, slot);
    if (extra->expires) {
        timer last = timers[--world->timer_count];
        timers[extra->timer] = last;
        world_own_extra(world, last.slot)->timer = extra->timer;
    }
    extra->expires = expires;
    if (expires) {
        extra->timer = world->timer_count++;
        timers[extra->timer] = (timer){expires, slot};
    }
}

static void drop_extra(carom_world *world, uint32_t slot)
{
    uint32_t number = world_form(world, slot).extra;
    if (number == 0) return;
    world_set_timer(world, slot, 0);
    body_extra *extra = world_own_extra(world, slot);
    shape_set_release(&world->shapes, extra->shape);
    blob_release(&world->heap, extra->data);
    *extra = (body_extra){.parent = world->free_extra};
    world->free_extra = number;
    world->free_extra_count++;
}

void world_uncount_stroke(carom_world *world, uint32_t slot)
{
    body_core *core = &world_cores(world)[slot];
    if (core->flags & BODY_STROKED) world->strokes.counts[world_extra(world, slot)->stroke_class]--;
    core->flags &= ~(uint32_t)BODY_STROKED;
}

void world_unindex(carom_world *world, uint32_t slot)
{
    world_uncount_stroke(world, slot);
    body_core *core = &world_cores(world)[slot];
    if (core->flags & BODY_IN_GRID) grid_remove(&world->index.grid, slot);
    if (core->flags & BODY_IN_TREE) quadtree_remove(&world->index.tree, slot);
    if (core->flags & BODY_IN_SORTED) sorted_grid_remove(&world->index.sorted_movers, slot);
    core->flags &= ~(uint32_t)BODY_INDEXED;
}

void world_drop_slot(carom_world *world, uint32_t slot)
{
    world_unindex(world, slot);
    drop_extra(world, slot);
    id_table_remove(&world->ids, world_cores(world), slot);
    world->static_count -= (world_cores(world)[slot].flags & BODY_STATIC) != 0;
    world->fast_count -= (world_cores(world)[slot].flags & BODY_FAST) != 0;
    world->body_count--;
    blank_slot(world, slot, world->free_slot);
    world->free_slot = slot;
}
