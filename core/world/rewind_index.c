#include "world/rewind_index.h"

#include <string.h>

#include "base/sort.h"
#include "world/view.h"

enum {
    IDLE_TICKS = 64, /* a rewind index that goes unused for this long is freed */
    ENTRY_BUDGET =
        2 * 1000000 /* past this many entries in all, a new past takes an old one's place */
};

/* ---- Reading bodies ---- */

SPECIALISED const pose_record *record_at(const carom_world *world, reference at, int dims)
{
    return frame_record(&world->history.frames[at.frame], at.number, dims);
}

static const body_copy *copy_at(const carom_world *world, reference at)
{
    return (const body_copy *)world->history.frames[at.frame].copies.data + at.number;
}

static bool is_same_rotation(const float *a, const float *b, int dims)
{
    return a[0] == b[0] && (dims == 2 || (a[1] == b[1] && a[2] == b[2] && a[3] == b[3]));
}

/* A recorded turn was normalised already, and is mostly the one that the body still has. */
static body_rotation recorded_rotation(const pose_record *record, body_rotation likely, int dims)
{
    const float *values = record->values + dims;
    return is_same_rotation(values, likely.parts, dims) ? likely : rotation_of_column(values, dims);
}

static carom_vec3 blend(carom_vec3 from, carom_vec3 to, double share)
{
    return dvec_round(dvec_along(dvec_of(from), dvec_sub(dvec_of(to), dvec_of(from)), share));
}

body rewind_index_body(const carom_world *world, const rewind_entry *entry, double share)
{
    int dims = world->dims;
    body body = world_body(world, entry->slot & RECORD_SLOT);
    carom_vec3 next_pos = body.pos;
    body_rotation next_rotation = body.form.rotation;
    if (entry->keys.frame != NO_FRAME) {
        const body_copy *copy = copy_at(world, entry->keys);
        body = (struct body){.core = copy->core, .form = copy->form, .extra = &copy->extra};
    }
    const pose_record *record = record_at(world, entry->pose, dims);
    body.pos = vec_of_column(record->values, dims);
    body.form.rotation = recorded_rotation(record, body.form.rotation, dims);
    if (share == 0 || entry->slot & RECORD_JUMPED) return body;

    if (entry->next_pose.frame != NO_FRAME) {
        record = record_at(world, entry->next_pose, dims);
        next_pos = vec_of_column(record->values, dims);
        next_rotation = recorded_rotation(record, body.form.rotation, dims);
    }
    body.pos = blend(body.pos, next_pos, share);
    if (!is_same_rotation(body.form.rotation.parts, next_rotation.parts, dims)) {
        body.form.rotation = rotation_blend(body.form.rotation, next_rotation, share, dims);
    }
    return body;
}

uint32_t rewind_index_find_id(const carom_world *world, const rewind_index *past, carom_id id)
{
    const uint64_t *former = past->former_ids.data;
    size_t at = keys_lower_bound(former, past->former_count, (uint64_t)id << 32);
    if (at < past->former_count && former[at] >> 32 == id) return (uint32_t)former[at];

    uint32_t slot = world_find(world, id);
    const rewind_entry *entry = slot == NO_SLOT ? NULL : rewind_index_find(past, slot);
    bool is_newer = entry && (entry->slot & RECORD_EMPTY || entry->keys.frame != NO_FRAME);
    return is_newer ? NO_SLOT : slot;
}

/* ---- Indexing ---- */

static double stretch_of(const body *body)
{
    return greater(fabs((double)body->extra->scale.x), fabs((double)body->extra->scale.y));
}

/* A ball around the root's way that holds the body however it and its ancestors turn. Returns false
 * if none of them turns: then the body goes straight. */
static bool rotating_bounds(const carom_view *start, const carom_view *end, uint32_t slot,
                            bounds *box)
{
    int dims = start->world->dims;
    body from = view_local_body(start, slot);
    double reach =
        from.extra->shape ? from.extra->shape->reach : dvec_length(dvec_of(from.form.size));
    bool rotations = false;
    for (;; from = view_local_body(start, slot)) {
        body to = view_local_body(end, slot);
        rotations =
            rotations || !is_same_rotation(from.form.rotation.parts, to.form.rotation.parts, dims);
        reach *= stretch_of(&from);
        if (from.core.flags & BODY_CHILD) {
            reach += greater(dvec_length(dvec_of(from.pos)), dvec_length(dvec_of(to.pos)));
            slot = from.extra->parent;
            continue;
        }
        if (!rotations) return false;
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

/* A ball with no parent that has only moved is most of what a past holds, and needs just its two
 * positions. Returns its core of now, or NULL for any other body. */
SPECIALISED const body_core *plain_ball_way(const carom_world *world, const rewind_entry *entry,
                                            carom_vec3 *from, carom_vec3 *to, int dims)
{
    const uint32_t plain = BODY_ROUND | BODY_ACTIVE;
    const body_core *core = &world_cores(world)[entry->slot & RECORD_SLOT];
    if (entry->keys.frame != NO_FRAME || (core->flags & (plain | BODY_CHILD)) != plain) return NULL;
    *from = vec_of_column(record_at(world, entry->pose, dims)->values, dims);
    if (entry->slot & RECORD_JUMPED) {
        *to = *from;
    } else if (entry->next_pose.frame == NO_FRAME) {
        *to = core->pos;
    } else {
        *to = vec_of_column(record_at(world, entry->next_pose, dims)->values, dims);
    }
    return core;
}

bool rewind_index_plain_ball(const carom_world *world, const rewind_entry *entry, double share,
                             body_core *ball)
{
    carom_vec3 from;
    carom_vec3 to;
    const body_core *core = plain_ball_way(world, entry, &from, &to, world->dims);
    if (!core) return false;
    *ball = *core;
    ball->pos = share == 0 || entry->slot & RECORD_JUMPED ? from : blend(from, to, share);
    return true;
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

static bool any_body_bounds(const carom_world *world, const rewind_index *past, uint32_t slot,
                            work *work, bounds *box)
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

SPECIALISED void insert_entries(const carom_world *world, rewind_index *past, uint32_t first,
                                work *work, int dims)
{
    const rewind_entry *entries = past->entries.data;
    grid_filing filings[GRID_BATCH];
    size_t count = 0;
    for (const rewind_entry *entry = entries + first; entry < entries + past->entry_count;
         entry++) {
        if (entry->slot & RECORD_EMPTY) continue;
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

static bool index_entries(const carom_world *world, rewind_index *past, uint32_t first, work *work)
{
    if (first == past->entry_count) return true;
    if (!grid_reserve(&past->heap, &past->grid, past->entry_count, past->slot_count)) return false;
    if (world->dims == 2) {
        insert_entries(world, past, first, work, 2);
    } else {
        insert_entries(world, past, first, work, 3);
    }
    grid_settle(&past->heap, &past->grid);
    return true;
}

/* ---- Catching up with the history ---- */

/* `wanted` is RECORD_WOKEN where no other record can be the first of its slot to be read. */
static void read_poses(const carom_world *world, rewind_index *past, const frame *frame,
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

static bool read_copies(const carom_world *world, rewind_index *past, const frame *frame)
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
        entry->keys = (reference){(uint32_t)(frame - world->history.frames), number};
        ((uint64_t *)past->former_ids.data)[past->former_count++] =
            (uint64_t)copies[number].core.id << 32 | copies[number].slot;
    }
    past->read_copies = frame->copy_count;
    return true;
}

static bool read_frame(const carom_world *world, rewind_index *past, work *work)
{
    const frame *frame = history_frame(&world->history, past->read_tick);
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
    return read_copies(world, past, frame);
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
    if (past->entry_count < world->index.grid.pool.count) return false;
    const rewind_entry *entries = past->entries.data;
    uint32_t covered = 0;
    for (uint32_t i = 0; i < past->entry_count; i++) {
        covered += (world_cores(world)[entries[i].slot & RECORD_SLOT].flags & BODY_IN_GRID) != 0;
    }
    return covered == world->index.grid.pool.count;
}

static carom_status catch_up(carom_context *context, const carom_world *world, rewind_index *past)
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
    work_spend(&context->work, 4 * (uint64_t)(past->entry_count - known_entries));
    if (!index_entries(world, past, known_entries, &context->work))
        return context_out_of_memory(context);
    return context_check_work(context);
}

/* ---- Keeping rewind indexes ---- */

/* Keeps the memory, and the grid's layout, which will suit the next tick too. */
static void restart(rewind_index *past, uint64_t tick, bool blends)
{
    const rewind_entry *entries = past->entries.data;
    for (uint32_t i = 0; i < past->entry_count; i++) {
        ((uint32_t *)past->entry_numbers.data)[entries[i].slot & RECORD_SLOT] = 0;
    }
    grid_clear(&past->grid);
    past->entry_count = 0;
    past->former_count = 0;
    past->tick = tick;
    past->blends = blends;
    past->read_tick = tick + 1;
    past->read_poses = 0;
    past->read_copies = 0;
}

static rewind_index *create_rewind_index(const carom_world *world)
{
    heap heap = heap_make(&world->heap.allocator);
    rewind_index *past = heap_alloc(&heap, sizeof *past);
    if (!past) return NULL;
    *past = (struct rewind_index){.heap = heap};
    grid_init(&past->grid, world->dims, 0, world->settings.simd);
    return past;
}

static void destroy_rewind_index(rewind_index **holder)
{
    rewind_index *past = *holder;
    if (!past) return;
    heap heap = past->heap;
    buffer_free(&heap, &past->entries);
    buffer_free(&heap, &past->entry_numbers);
    buffer_free(&heap, &past->former_ids);
    grid_free(&heap, &past->grid);
    heap_free(&heap, past, sizeof *past);
    *holder = NULL;
}

/* The past of this tick; or else, restarted for it, a new one or the one longest unused. */
static rewind_index *choose_rewind_index(carom_world *world, uint64_t tick, bool blends)
{
    rewind_index *stalest = NULL;
    rewind_index **vacancy = NULL;
    size_t entries = 0;
    for (rewind_index **holder = world->rewind_indexes;
         holder < world->rewind_indexes + MAX_REWIND_INDEXES; holder++) {
        rewind_index *past = *holder;
        if (!past) {
            vacancy = vacancy ? vacancy : holder;
            continue;
        }
        if (past->tick == tick && past->blends == blends) return past;
        if (!stalest || past->used_rewind < stalest->used_rewind) stalest = past;
        entries += past->entry_count + past->slot_count / 16;
    }
    bool is_spare = stalest && (stalest->used_tick + 1 < world->tick || entries > ENTRY_BUDGET);
    if (vacancy && !is_spare) *vacancy = create_rewind_index(world);
    rewind_index *chosen = vacancy && *vacancy ? *vacancy : stalest;
    if (chosen) restart(chosen, tick, blends);
    return chosen;
}

void rewind_indexes_age(carom_world *world)
{
    for (rewind_index **holder = world->rewind_indexes;
         holder < world->rewind_indexes + MAX_REWIND_INDEXES; holder++) {
        if (*holder && (*holder)->used_tick + IDLE_TICKS < world->tick)
            destroy_rewind_index(holder);
    }
}

void rewind_indexes_free(carom_world *world)
{
    for (int i = 0; i < MAX_REWIND_INDEXES; i++) destroy_rewind_index(&world->rewind_indexes[i]);
}

size_t rewind_indexes_memory(const carom_world *world)
{
    size_t bytes = 0;
    for (int i = 0; i < MAX_REWIND_INDEXES; i++)
        bytes += world->rewind_indexes[i] ? world->rewind_indexes[i]->heap.used : 0;
    return bytes;
}

/* ---- Rewinding ---- */

static carom_status check_moment(carom_context *context, const carom_world *world, bool clamp,
                                 double *at)
{
    double oldest = (double)history_oldest(&world->history, world->tick);
    double newest = (double)world->tick;
    if (!isfinite(*at)) return context_fail(context, CAROM_BAD_ARGS, "at must be finite");
    if (clamp && oldest > 0) *at = lesser(greater(*at, oldest), newest);
    if (*at > newest) {
        return context_fail(context, CAROM_BAD_ARGS, "at is %.15g, but the last tick is %.0f", *at,
                            newest);
    }
    if (oldest == 0) {
        return context_fail(context, CAROM_EXPIRED, "at is %.15g, but the history holds no tick%s",
                            *at, world->settings.history ? "" : "; create the world with history");
    }
    if (*at >= oldest) return CAROM_OK;
    return context_fail(context, CAROM_EXPIRED, "at is %.15g, but the oldest tick held is %.0f",
                        *at, oldest);
}

carom_status carom_world_rewind(carom_context *context, carom_world *world, double at, bool clamp,
                                const carom_view **view)
{
    TRY(check_moment(context, world, clamp, &at));
    TRY(context_check_work(context));
    double share = at - floor(at);
    rewind_index *past = choose_rewind_index(world, (uint64_t)at, share > 0);
    if (!past) return context_out_of_memory(context);
    past->used_rewind = ++world->rewinds;
    past->used_tick = world->tick;

    carom_status status = catch_up(context, world, past);
    if (status != CAROM_OK) {
        restart(past, 0, false);
        return status;
    }
    world->then = (carom_view){world, past, share};
    *view = &world->then;
    return CAROM_OK;
}
