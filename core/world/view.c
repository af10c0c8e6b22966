#include "world/view.h"

enum { PLACED_SHAPE_WORK = 8, LEVEL_WORK = 8, PAST_LEVEL_WORK = 16 };

const carom_view *carom_world_now(const carom_world *world)
{
    return &world->now;
}

/* Composes from the root down, as a refresh does, so that both give the same bits. */
affine view_place(const carom_view *view, const body *body, bool *under_active)
{
    affine local = body_local_place(body, view->world->dims);
    if (!(body->core.flags & BODY_CHILD)) return local;
    struct body parent = view_local_body(view, body->extra->parent);
    if (!(parent.core.flags & BODY_ENABLED)) *under_active = false;
    affine above = view_place(view, &parent, under_active);
    return affine_compose(&above, &local);
}

body view_body(const carom_view *view, uint32_t slot, affine *place)
{
    body body = view_local_body(view, slot);
    bool under_active = true;
    *place = view_place(view, &body, &under_active);
    if (view->past) body_derive(&body, place, under_active, view->world->dims);
    return body;
}

uint64_t view_placing_work(const carom_view *view, uint32_t slot)
{
    uint64_t levels = 1;
    while ((slot = view_extra(view, slot)->parent) != NO_SLOT) levels++;
    return levels * (view->past ? PAST_LEVEL_WORK : LEVEL_WORK);
}

const body_core *view_past_core(const carom_view *view, uint32_t slot, work *work,
                                body_core *storage)
{
    const rewind_entry *entry = rewind_index_find(view->past, slot);
    if (!entry) return &world_cores(view->world)[slot];
    if (!rewind_index_plain_ball(view->world, entry, view->share, storage)) {
        affine place;
        *storage = view_body(view, slot, &place).core;
        work_spend(work, view_placing_work(view, slot));
    }
    return storage;
}

void view_placed_shape(const carom_view *view, uint32_t slot, work *work, placed_shape *placed)
{
    work_spend(work, PLACED_SHAPE_WORK);
    const carom_world *world = view->world;
    const body_core *core = &world_cores(world)[slot];
    if (!view->past && core->flags & BODY_ROUND) {
        affine centre = affine_shift(dvec_of(core->pos));
        placed_shape_of_ball(placed, world->dims, &centre, core->radius);
    } else if (!view->past && (core->flags & (BODY_SHAPE_TYPE | BODY_CHILD)) == CAROM_SHAPE_BOX) {
        const body_form *form = (const body_form *)world->forms.data + slot;
        affine place =
            place_of(core->pos, form->rotation, world_extra(world, slot)->scale, world->dims);
        placed_shape_of_box(placed, world->dims, &place, form->size);
    } else {
        affine place;
        body body = view_body(view, slot, &place);
        body_placed_shape(&body, &place, world->dims, placed);
        placed->simd = world->settings.simd;
        work_spend(work, view_placing_work(view, slot));
    }
}

/* ---- Searching the past: its own grid, and the world's index for unchanged bodies ---- */

/* Keeps the handles of the bodies that are still as they were. */
static size_t drop_changed(const rewind_index *past, uint32_t *handles, size_t count)
{
    const uint32_t *numbers = past->entry_numbers.data;
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        handles[kept] = handles[i];
        kept += numbers[handles[i] & ~FOUND_SURELY] == 0;
    }
    return kept;
}

static bool tree_has_unchanged(const carom_view *view)
{
    return view->past->entry_count < view->world->slot_count;
}

static bool grid_has_unchanged(const carom_view *view)
{
    return tree_has_unchanged(view) && !view->past->covers_grid &&
           broadphase_mover_count(&view->world->index);
}

typedef struct relay {
    const rewind_index *past;
    bool (*take_found)(void *user, uint32_t *handles, size_t count);
    cast_visitor take_crossed;
    void *user;
} relay;

static bool relay_unchanged(void *user, uint32_t *handles, size_t count)
{
    const relay *relay = user;
    return relay->take_found(relay->user, handles, drop_changed(relay->past, handles, count));
}

/* A box around a body's whole way says nothing sure about the body. */
static bool relay_changed(void *user, uint32_t *handles, size_t count)
{
    const relay *relay = user;
    for (size_t i = 0; relay->past->blends && i < count; i++) handles[i] &= ~FOUND_SURELY;
    return relay->take_found(relay->user, handles, count);
}

bool view_search_past(const carom_view *view, finder *finder)
{
    relay relay = {.past = view->past, .take_found = finder->take, .user = finder->user};
    finder->user = &relay;
    finder->take = relay_changed;
    bool going = grid_find(&view->past->grid, finder) && finder_flush(finder);
    finder->take = relay_unchanged;
    const broadphase *index = &view->world->index;
    going = going && (!grid_has_unchanged(view) || broadphase_find_movers(index, finder)) &&
            (!tree_has_unchanged(view) || quadtree_find(&index->tree, finder)) &&
            finder_flush(finder);
    finder->take = relay.take_found;
    finder->user = relay.user;
    return going;
}

static double relay_crossed(void *user, uint32_t *handles, size_t count)
{
    const relay *relay = user;
    return relay->take_crossed(relay->user, handles, drop_changed(relay->past, handles, count));
}

bool view_cast_past(const carom_view *view, cast *cast)
{
    relay relay = {.past = view->past, .take_crossed = cast->take, .user = cast->user};
    cast->take = relay_crossed;
    cast->user = &relay;
    const broadphase *index = &view->world->index;
    bool going = (!tree_has_unchanged(view) || broadphase_cast_tree(index, cast)) &&
                 (!grid_has_unchanged(view) || broadphase_cast_movers(index, cast));
    cast->take = relay.take_crossed;
    cast->user = relay.user;
    return going && grid_cast(&view->past->grid, cast);
}
