#include "world/rewind_build.h"

#include <string.h>

#include "base/sort.h"
#include "shape/tiles/edit.h"
#include "world/view.h"

/* ---- Indexing ---- */

static double stretch_of(const body *body, int dims)
{
    return dvec_magnitude(dvec_of(vec_in_dims(body->extra->scale, dims)));
}

/* A ball around the root's way that holds the body however it and its ancestors rotate. Returns
 * false if none of them rotates: then the body goes straight. */
static bool rotating_bounds(const carom_view *start, const carom_view *end, uint32_t slot,
                            bounds *box)
{
    int dims = start->world->dims;
    body from = view_local_body(start, slot);
    double reach =
        from.extra->shape ? from.extra->shape->reach : dvec_length(dvec_of(from.form.size));
    bool rotates = false;
    for (;; from = view_local_body(start, slot)) {
        body to = view_local_body(end, slot);
        rotates =
            rotates || !is_same_rotation(from.form.rotation.parts, to.form.rotation.parts, dims);
        reach *= stretch_of(&from, dims);
        if (from.core.flags & BODY_CHILD) {
            reach += greater(dvec_length(dvec_of(from.pos)), dvec_length(dvec_of(to.pos)));
            slot = from.extra->parent;
            continue;
        }
        if (!rotates) return false;
        float radius = (float)lesser(reach * 1.01, BOUNDLESS);
        bounds last = ball_bounds(to.pos, radius, dims);
        *box = ball_bounds(from.pos, radius, dims);
        bounds_grow(box, &last, 3);
        return true;
    }
}

static bool bounds_in_view(const carom_view *view, uint32_t slot, bounds *box)
{
    affine place;
    body body = view_body(view, slot, &place);
    return body_bounds(&body, &place, view->world->dims, box);
}

SPECIALISED bool plain_ball_bounds(const carom_world *world, const rewind_entry *entry, bounds *box,
                                   int dims)
{
    carom_vec3 from;
    carom_vec3 to;
    const body_core *core = plain_ball_way(world, entry, &from, &to, dims);
    if (!core) return false;
    bounds last = ball_bounds(to, core->radius, dims);
    *box = ball_bounds(from, core->radius, dims);
    bounds_grow(box, &last, dims);
    return true;
}

static bool any_body_bounds(const carom_world *world, rewind_index *past, uint32_t slot, work *work,
                            bounds *box)
{
    const carom_view start = {world, past, 0};
    const carom_view end = {world, past, 1};
    if (!work_spend(work, (past->blends ? 4 : 2) * view_placing_work(&start, slot))) return false;
    if (!bounds_in_view(&start, slot, box)) return false;
    if (!past->blends) return true;

    bounds way;
    if (rotating_bounds(&start, &end, slot, &way) || bounds_in_view(&end, slot, &way)) {
        bounds_grow(box, &way, 3);
    }

    /* A child's blended place is rounded in its parent's space, and may stray by that much. */
    float size = bounds_size(box, 3);
    for (int axis = 0; axis < world->dims && size < BOUNDLESS; axis++) {
        float slack = (fabsf(box->min[axis]) + size) * 0x1p-19f;
        box->min[axis] -= slack;
        box->max[axis] += slack;
    }
    return true;
}

static inline bool is_on(uint32_t layer, uint32_t layers)
{
    return layer & layers || layers == UINT32_MAX;
}

/* Those before `known` are in the grid already if they are on the layers that it had. */
SPECIALISED void insert_entries(const carom_world *world, rewind_index *past, uint32_t known,
                                uint32_t layers, work *work, int dims)
{
    const rewind_entry *entries = past->entries.data;
    const uint32_t first = layers == past->layers ? known : 0;
    work_spend(work, (past->entry_count - first) / 4);
    grid_filing filings[GRID_BATCH];
    size_t count = 0;
    for (const rewind_entry *entry = entries + first; entry < entries + past->entry_count;
         entry++) {
        if (entry->slot & RECORD_EMPTY) continue;
        const uint32_t layer = rewind_entry_keys(world, entry)->layer;
        if (!is_on(layer, layers) || (entry < entries + known && is_on(layer, past->layers)))
            continue;
        work_spend(work, 4);
        grid_filing *filing = &filings[count];
        filing->handle = entry->slot & RECORD_SLOT;
        count += plain_ball_bounds(world, entry, &filing->box, dims) ||
                 any_body_bounds(world, past, filing->handle, work, &filing->box);
        if (count < GRID_BATCH) continue;
        grid_insert_many(&past->grid, filings, count);
        count = 0;
    }
    grid_insert_many(&past->grid, filings, count);
}

/* A shot asks for hitboxes and walls, and is then spared filing every projectile and sensor. */
static bool index_entries(const carom_world *world, rewind_index *past, uint32_t known,
                          uint32_t layers, work *work)
{
    layers |= past->layers;
    if (layers == 0 || past->entry_count == 0) return true;
    if (known == past->entry_count && layers == past->layers) return true;
    if (!grid_reserve(&past->heap, &past->grid, past->entry_count, past->slot_count)) return false;
    if (world->dims == 2) {
        insert_entries(world, past, known, layers, work, 2);
    } else {
        insert_entries(world, past, known, layers, work, 3);
    }
    past->layers = layers;
    grid_settle(&past->heap, &past->grid);
    return true;
}

/* ---- Catching up with the history ---- */

/* `wanted` is RECORD_WOKEN where no other record can be the first of its slot to be read. */
static void read_poses(const carom_world *world, rewind_index *past, const history_frame *frame,
                       uint32_t begin, uint32_t end, uint32_t wanted)
{
    rewind_entry *entries = past->entries.data;
    uint32_t *numbers = past->entry_numbers.data;
    uint32_t ring = (uint32_t)(frame - world->history.frames);
    uint32_t still = past->blends && past->read_tick == past->tick + 1 ? 0 : RECORD_JUMPED;
    for (uint32_t number = begin; number < end; number++) {
        uint32_t word = frame_record(frame, number, world->dims)->slot;
        if ((word & wanted) != wanted) continue;
        uint32_t *known = &numbers[word & RECORD_SLOT];
        if (*known == 0) {
            entries[past->entry_count++] =
                (rewind_entry){word | still, {ring, number}, {NO_FRAME, 0}, {NO_FRAME, 0}};
            *known = past->entry_count;
        } else if (entries[*known - 1].next_pose.frame == NO_FRAME) {
            entries[*known - 1].next_pose = (reference){ring, number};
        }
    }
}

static bool read_copies(const carom_world *world, rewind_index *past, const history_frame *frame,
                        work *work)
{
    if (past->read_copies == frame->copy_count) return true;
    size_t most = past->former_count + frame->copy_count - past->read_copies;
    if (!buffer_reserve(&past->heap, &past->former_ids, most, sizeof(uint64_t))) return false;
    const body_copy *copies = frame->copies.data;
    const uint32_t *numbers = past->entry_numbers.data;
    for (uint32_t number = past->read_copies; number < frame->copy_count; number++) {
        rewind_entry *entry =
            (rewind_entry *)past->entries.data + (numbers[copies[number].slot] - 1);
        if (entry->slot & RECORD_EMPTY || entry->keys.frame != NO_FRAME) continue;
        if (body_type(&copies[number].core) == CAROM_SHAPE_TILES &&
            !tiles_recall(world->history.shapes, copies[number].extra.shape, work)) {
            return false;
        }
        entry->keys = (reference){(uint32_t)(frame - world->history.frames), number};
        ((uint64_t *)past->former_ids.data)[past->former_count++] =
            (uint64_t)copies[number].core.id << 32 | copies[number].slot;
    }
    past->read_copies = frame->copy_count;
    return true;
}

static bool read_frame(const carom_world *world, rewind_index *past, work *work)
{
    const history_frame *frame = history_frame_of(&world->history, past->read_tick);
    bool whole = past->read_tick <= past->tick + 1 + past->blends;
    uint32_t begin = past->read_poses;
    uint32_t end = frame->pose_count;
    if (!whole) {
        begin = begin > frame->woken_begin ? begin : frame->woken_begin;
        end = frame->woken_end;
    }
    if (begin < end) {
        size_t most = (size_t)past->entry_count + (end - begin);
        if (!buffer_reserve(&past->heap, &past->entries,
                            most < past->slot_count ? most : past->slot_count,
                            sizeof(rewind_entry))) {
            return false;
        }
        read_poses(world, past, frame, begin, end, whole ? 0 : RECORD_WOKEN);
        work_spend(work, (end - begin) / 4);
    }
    past->read_poses = frame->pose_count;
    return read_copies(world, past, frame, work);
}

static bool cover_slots(rewind_index *past, uint32_t slot_count)
{
    if (!buffer_reserve(&past->heap, &past->entry_numbers, slot_count, sizeof(uint32_t)))
        return false;
    memset((uint32_t *)past->entry_numbers.data + past->slot_count, 0,
           (slot_count - past->slot_count) * sizeof(uint32_t));
    past->slot_count = slot_count;
    return true;
}

static bool covers_grid(const carom_world *world, const rewind_index *past)
{
    size_t movers = broadphase_mover_count(&world->index);
    if (past->entry_count < movers) return false;
    const rewind_entry *entries = past->entries.data;
    uint32_t covered = 0;
    for (uint32_t i = 0; i < past->entry_count; i++) {
        uint32_t flags = world_cores(world)[entries[i].slot & RECORD_SLOT].flags;
        covered += (flags & (BODY_IN_GRID | BODY_IN_SORTED)) != 0;
    }
    return covered == movers;
}

carom_status rewind_index_catch_up(carom_context *context, const carom_world *world,
                                   rewind_index *past, uint32_t layers)
{
    uint32_t known_entries = past->entry_count;
    uint32_t known_ids = past->former_count;
    if (!cover_slots(past, world->slot_count)) return context_out_of_memory(context);
    for (;; past->read_tick++, past->read_poses = past->read_copies = 0) {
        if (!read_frame(world, past, &context->work)) return context_out_of_memory(context);
        if (past->read_tick > world->tick) break;
    }
    if (past->former_count > known_ids) {
        work_spend(&context->work, 2 * (uint64_t)past->former_count);
        TRY(sort_keys(context, past->former_ids.data, past->former_count));
    }
    if (known_entries == 0)
        past->covers_grid = past->entry_count == world->slot_count || covers_grid(world, past);
    if (!index_entries(world, past, known_entries, layers, &context->work))
        return context_out_of_memory(context);
    return context_check_work(context);
}

void rewind_index_restart(rewind_index *past, uint64_t tick, bool blends)
{
    const rewind_entry *entries = past->entries.data;
    for (uint32_t i = 0; i < past->entry_count; i++) {
        ((uint32_t *)past->entry_numbers.data)[entries[i].slot & RECORD_SLOT] = 0;
    }
    grid_clear(&past->grid);
    past->layers = 0;
    past->entry_count = 0;
    past->former_count = 0;
    past->tick = tick;
    past->blends = blends;
    past->read_tick = tick + 1;
    past->read_poses = 0;
    past->read_copies = 0;
}
