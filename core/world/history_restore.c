/* Reading a world's past ticks. Views of the past trust the frames, so each frame is undone on a
 * model of the slots, and what is left must be a world that could have been: its ids distinct, and
 * its tree whole and not too deep. */
#include "world/body_keys.h"
#include "world/body_serializer.h"
#include "world/history_dump.h"

/* A slot as it was at the tick that the reading has gone back to. */
typedef struct past_slot {
    uint32_t parent, children;
    uint32_t depth;        /* 1 for a root, and 0 if it is empty */
    bool childless;        /* its scale forbids any */
    uint32_t posed, keyed; /* the last frames, counted from 1, to give it a pose and keys */
} past_slot;

typedef struct past_reader {
    carom_context *context;
    deserializer *reader;
    carom_world *world;
    const shape_table *shapes;
    carom_id unused_id;

    uint32_t slot_count;
    past_slot *slots;
    body_core *cores; /* the ids and keyed flags */
    id_table ids;

    uint64_t tick; /* of the frame that is being read */
    uint32_t frames_read;
    history_frame *frame;
} past_reader;

static carom_status refuse(const past_reader *past, const char *fault)
{
    return context_fail(past->context, CAROM_BAD_ARGS, "before tick %llu, %s",
                        (unsigned long long)past->tick, fault);
}

/* ---- Reports ---- */

static carom_status read_report(carom_context *context, deserializer *reader, carom_world *world,
                                uint64_t tick)
{
    const uint32_t overflow = read_word(reader);
    carom_tick report = {.tick = tick, .overflow = overflow};
    report.begin = read_pairs(reader);
    report.end = read_pairs(reader);
    report.crossed = read_pairs(reader);
    report.crossed_t = read_array(reader, report.crossed.count);
    report.expired.count = read_word(reader);
    report.expired.ids = read_array(reader, report.expired.count);
    TRY(reader_check(context, reader));
    if (overflow > 1) return context_fail(context, CAROM_BAD_ARGS, "a tick has an unknown flag");
    if (!history_reserve_report(&world->heap, &world->history, &report)) {
        return context_out_of_memory(context);
    }
    history_close_frame(&world->heap, &world->history, &report, world->dims);
    return CAROM_OK;
}

/* ---- The model ---- */

static void model_keys(past_reader *past, uint32_t slot, const body_core *core,
                       const body_extra *extra)
{
    past->cores[slot] = *core;
    past->slots[slot].parent = extra->parent;
    past->slots[slot].childless = past->world->dims == 3 && !scale_is_even(extra->scale);
}

static void model_vacancy(past_reader *past, uint32_t slot)
{
    if (past->cores[slot].id != CAROM_NONE) id_table_remove(&past->ids, past->cores, slot);
    model_keys(past, slot, &(body_core){.id = CAROM_NONE}, &default_extra);
    past->slots[slot].keyed = past->frames_read;
}

/* False if an ancestor is missing, or there are too many. A cycle has too many. */
static bool measure_depth(const past_reader *past, uint32_t slot, uint32_t *depth)
{
    for (*depth = 0; slot != NO_SLOT; slot = past->slots[slot].parent) {
        if (past->cores[slot].id == CAROM_NONE) return *depth == 0;
        if (++*depth > CAROM_MAX_TREE_DEPTH) return false;
    }
    return true;
}

static carom_status model_present(past_reader *past, scratch *scratch)
{
    const carom_world *world = past->world;
    past->slots = scratch_alloc(scratch, past->slot_count, sizeof *past->slots);
    past->cores = scratch_alloc(scratch, past->slot_count, sizeof *past->cores);
    if (!past->slots || !past->cores) return context_out_of_memory(past->context);
    for (uint32_t slot = 0; slot < past->slot_count; slot++) {
        past->slots[slot] = (past_slot){0};
        model_keys(past, slot, &world_cores(world)[slot], world_extra(world, slot));
    }
    for (uint32_t slot = 0; slot < past->slot_count; slot++) {
        past_slot *modelled = &past->slots[slot];
        (void)measure_depth(past, slot, &modelled->depth);
        if (modelled->parent != NO_SLOT) past->slots[modelled->parent].children++;
    }
    past->ids.seed = world->ids.seed;
    bool room = id_table_reserve(&past->context->heap, &past->ids, past->cores, past->slot_count,
                                 past->slot_count);
    return room ? CAROM_OK : context_out_of_memory(past->context);
}

static uint32_t recorded_slot(const past_reader *past, const history_frame *frame, uint32_t number)
{
    return frame_record(frame, number, past->world->dims)->slot & RECORD_SLOT;
}

/* Adds `step` to the count of children of each recorded slot's parent. */
static void count_children(past_reader *past, uint32_t step)
{
    for (uint32_t i = 0; i < past->frame->pose_count; i++) {
        uint32_t parent = past->slots[recorded_slot(past, past->frame, i)].parent;
        if (parent != NO_SLOT) past->slots[parent].children += step;
    }
}

/* `children` now counts just those that the frame leaves alone. Their depths are not measured
 * again, so their parents' must not have changed. */
static carom_status check_tree(past_reader *past)
{
    for (uint32_t i = 0; i < past->frame->pose_count; i++) {
        const uint32_t slot = recorded_slot(past, past->frame, i);
        past_slot *modelled = &past->slots[slot];
        const body_core *core = &past->cores[slot];
        if (core->id == CAROM_NONE &&
            !(frame_record(past->frame, i, past->world->dims)->slot & RECORD_EMPTY)) {
            return refuse(past, "a body has a pose and no keys");
        }
        uint32_t depth;
        if (!measure_depth(past, slot, &depth) ||
            (depth != modelled->depth && modelled->children)) {
            return refuse(past, "the tree is broken or too deep");
        }
        if ((modelled->childless && modelled->children) ||
            (modelled->parent != NO_SLOT && past->slots[modelled->parent].childless)) {
            return refuse(past, "a body with an uneven scale has a child");
        }
        modelled->depth = depth;
        if (core->flags & BODY_ENABLED && body_type(core) != CAROM_SHAPE_NONE) {
            world_allow_for(past->world, core);
        }
    }
    return CAROM_OK;
}

/* ---- Frames ---- */

static carom_status reserve_frame(past_reader *past, size_t poses, size_t copies)
{
    if (poses + copies > reader_left(past->reader)) past->reader->cut_short = true;
    TRY(reader_check(past->context, past->reader));
    carom_world *world = past->world;
    world->history.open = past->frame;
    bool room = history_reserve(&world->heap, &world->history, poses, copies, world->dims);
    world->history.open = NULL;
    return room ? CAROM_OK : context_out_of_memory(past->context);
}

static carom_status check_pose(carom_context *context, const float *values, int dims)
{
    TRY(check_vec(context, "pos", vec_of_column(values, dims), dims));
    if (dims == 2) return check_reals(context, "angle", values + 2, 1);
    const carom_quat rotation = {values[3], values[4], values[5], values[6]};
    return check_rotation(context, "rotation", rotation);
}

static carom_status read_pose(past_reader *past, pose_record *record)
{
    const int dims = past->world->dims;
    const uint32_t word = read_word(past->reader);
    const uint32_t slot = word & POSE_SLOT;
    memset(record->values, 0, (size_t)dims * sizeof(float));
    memcpy(record->values + dims, rotation_none(dims).parts, rotation_width(dims) * sizeof(float));
    if (!(word & POSE_EMPTY)) {
        read_into(past->reader, record->values, (size_t)dims + rotation_width(dims));
    }
    TRY(reader_check(past->context, past->reader));
    if (word & ~(uint32_t)(POSE_SLOT | POSE_EMPTY | POSE_JUMPED) || slot >= past->slot_count ||
        past->slots[slot].posed == past->frames_read) {
        return refuse(past, "a pose is repeated, or is of no slot");
    }
    past->slots[slot].posed = past->frames_read;
    record->slot =
        slot | (word & POSE_EMPTY ? RECORD_EMPTY : 0u) | (word & POSE_JUMPED ? RECORD_JUMPED : 0u);
    return check_pose(past->context, record->values, dims);
}

static carom_status read_poses(past_reader *past)
{
    const uint32_t count = read_word(past->reader);
    TRY(reserve_frame(past, count, 0));
    history_frame *frame = past->frame;
    for (; frame->pose_count < count; frame->pose_count++) {
        TRY(read_pose(past, frame_record(frame, frame->pose_count, past->world->dims)));
    }
    count_children(past, UINT32_MAX);
    for (uint32_t i = 0; i < count; i++) {
        const uint32_t word = frame_record(frame, i, past->world->dims)->slot;
        if (word & RECORD_EMPTY) model_vacancy(past, word & RECORD_SLOT);
    }
    return CAROM_OK;
}

/* A past body is checked and built as any other is: it stands in the world for a moment, disabled,
 * alone and under another id, and the history takes its copy from there. */
static carom_status keep_copy(past_reader *past, uint32_t slot, const carom_body *given)
{
    carom_world *world = past->world;
    carom_body stand_in = *given;
    stand_in.id = past->unused_id;
    stand_in.parent = CAROM_NONE;
    stand_in.enabled = false;
    stand_in.ttl = 0;
    shape_source source;
    TRY(shape_table_resolve(past->context, past->shapes, &stand_in, &source));
    TRY(world_insert(past->context, world, &(put_list){&stand_in, &source, 1}, 0));

    body built = world_body(world, world_find(world, stand_in.id));
    body_extra extra = *built.extra;
    built.extra = &extra;
    built.core.id = given->id;
    built.core.flags |=
        (given->enabled ? BODY_ENABLED : 0u) | (given->parent != NO_SLOT ? BODY_CHILD : 0u);
    extra.parent = given->parent;
    extra.expires = given->ttl ? past->tick - 1 + given->ttl : 0;
    world->history.open = past->frame;
    history_save_copy(&world->history, slot, &built);
    world->history.open = NULL;
    return carom_world_remove(past->context, world, &stand_in.id, 1, 0, NULL);
}

static carom_status read_copy(past_reader *past)
{
    const uint32_t slot = read_word(past->reader);
    carom_body body;
    TRY(read_body(past->context, past->reader, past->world->dims, &body));
    if (slot >= past->slot_count || past->slots[slot].posed != past->frames_read ||
        past->slots[slot].keyed == past->frames_read) {
        return refuse(past, "a body is repeated, or has no pose");
    }
    if (body.id == CAROM_NONE || (body.parent != NO_SLOT && body.parent >= past->slot_count)) {
        return refuse(past, "a body's id or parent is out of range");
    }
    model_vacancy(past, slot);
    return keep_copy(past, slot, &body);
}

/* Ids may have changed hands within the frame, so all are given up before any is taken. */
static carom_status read_copies(past_reader *past)
{
    const uint32_t count = read_word(past->reader);
    TRY(reserve_frame(past, 0, count));
    for (uint32_t i = 0; i < count; i++) TRY(read_copy(past));
    const body_copy *copies = past->frame->copies.data;
    for (uint32_t i = 0; i < count; i++) {
        if (id_table_find(&past->ids, past->cores, copies[i].core.id) != NO_SLOT) {
            return refuse(past, "two bodies have one id");
        }
        model_keys(past, copies[i].slot, &copies[i].core, &copies[i].extra);
        id_table_add(&past->ids, past->cores, copies[i].slot);
    }
    return CAROM_OK;
}

/* Marks the records of `frame` whose slots have none in the frame before, which is the last read.
 */
static void mark_woken(const past_reader *past, history_frame *frame)
{
    for (uint32_t i = 0; i < frame->pose_count; i++) {
        if (past->slots[recorded_slot(past, frame, i)].posed == past->frames_read) continue;
        frame_record(frame, i, past->world->dims)->slot |= RECORD_WOKEN;
        if (frame->woken_end == 0) frame->woken_begin = i;
        frame->woken_end = i + 1;
    }
}

/* The oldest frame's records are not marked: any rewind that reaches them reads them all. */
static carom_status read_frames(past_reader *past, uint64_t oldest)
{
    for (past->tick = past->world->tick + 1; past->tick > oldest; past->tick--) {
        history_frame *later = past->frame;
        past->frame = history_frame_of(&past->world->history, past->tick);
        past->frames_read++;
        TRY(read_poses(past));
        TRY(read_copies(past));
        TRY(check_tree(past));
        count_children(past, 1);
        if (later) mark_woken(past, later);
    }
    return CAROM_OK;
}

/* ---- Going on from the open frame ---- */

/* Of the slots that are touched so far, the bodies have starts, and the rest held stand-ins. */
static carom_status reopen(const past_reader *past)
{
    carom_world *world = past->world;
    const int dims = world->dims;
    history_frame *open = history_frame_of(&world->history, world->tick + 1);
    uint8_t *marks = world_marks(world);
    uint32_t unlisted_starts = 0;
    for (uint32_t slot = 0; slot < world->slot_count; slot++) {
        if (world_cores(world)[slot].id == CAROM_NONE) marks[slot] = 0;
        unlisted_starts += marks[slot] != 0;
    }
    for (uint32_t i = 0; i < open->pose_count; i++) {
        const uint32_t word = frame_record(open, i, dims)->slot;
        const uint32_t slot = word & RECORD_SLOT;
        unlisted_starts -= marks[slot] != 0;
        if (!marks[slot]) {
            vec_to_column(world_cores(world)[slot].pos, world_start(world, slot, dims), dims);
        }
        marks[slot] = MARK_TOUCHED | (word & RECORD_EMPTY ? MARK_SAVED : 0) |
                      (word & RECORD_JUMPED ? MARK_JUMPED : 0);
        ((uint32_t *)world->touched.data)[i] = slot;
    }
    if (unlisted_starts) {
        return context_fail(past->context, CAROM_BAD_ARGS, "a body has moved, but has no pose");
    }
    const body_copy *copies = open->copies.data;
    for (uint32_t i = 0; i < open->copy_count; i++) marks[copies[i].slot] |= MARK_SAVED;
    const history_frame *closed = history_frame_of(&world->history, world->tick);
    for (uint32_t i = 0; i < closed->pose_count; i++) {
        marks[recorded_slot(past, closed, i)] |= MARK_RECORDED;
    }
    world->touched_count = open->pose_count;
    world->history.open = open;
    return CAROM_OK;
}

static carom_status add_vacant_slots(carom_context *context, deserializer *reader,
                                     carom_world *world)
{
    const size_t count = read_word(reader);
    if (count > reader_left(reader)) reader->cut_short = true;
    TRY(reader_check(context, reader));
    if (count) TRY(world_reserve(context, world, &(needs){.bodies = count, .movers = 1}));
    for (size_t i = 0; i < count; i++) world_add_free_slot(world);
    return CAROM_OK;
}

carom_status read_history(carom_context *context, deserializer *reader, carom_world *world,
                          const shape_table *shapes)
{
    const uint32_t ticks = read_word(reader);
    if (ticks == 0) return reader_check(context, reader);
    if (ticks > world->settings.history || ticks > world->tick) {
        return context_fail(context, CAROM_BAD_ARGS, "it has more past ticks than its world could");
    }
    TRY(add_vacant_slots(context, reader, world));
    const uint64_t oldest = world->tick - ticks + 1;
    for (uint64_t tick = oldest; tick <= world->tick; tick++) {
        TRY(read_report(context, reader, world, tick));
    }

    /* Nothing that is done to a stand-in belongs in a frame. */
    world->history.open = NULL;
    past_reader past = {context, reader, world, shapes, .slot_count = world->slot_count};
    while (world_find(world, past.unused_id) != NO_SLOT) past.unused_id++;
    SCRATCH_SCOPE(scratch, context);
    carom_status status = model_present(&past, scratch);
    if (status == CAROM_OK) status = read_frames(&past, oldest);
    id_table_free(&context->heap, &past.ids);
    return status == CAROM_OK ? reopen(&past) : status;
}
