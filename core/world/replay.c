/* Applying records. They go through the same checks as the writes that made them. */
#include "world/body_serializer.h"
#include "world/record.h"
#include "world/rewind.h"
#include "world/tick_commit.h"

static unsigned options_of(uint32_t head)
{
    return head & EFFECT_TELEPORT ? CAROM_TELEPORT : 0;
}

static carom_status replay_insert(carom_context *context, deserializer *reader, carom_world *world)
{
    size_t count;
    TRY(read_body_count(context, reader, world->dims, &count));
    SCRATCH_SCOPE(scratch, context);
    carom_body *bodies = scratch_alloc(scratch, count, sizeof *bodies);
    if (!bodies) return context_out_of_memory(context);
    for (size_t i = 0; i < count; i++) TRY(read_body(context, reader, world->dims, &bodies[i]));
    return carom_world_insert(context, world, bodies, count, CAROM_REPLACE);
}

static carom_status replay_update(carom_context *context, deserializer *reader, carom_world *world,
                                  uint32_t head)
{
    uint32_t keys = read_word(reader);
    carom_body body;
    TRY(read_body(context, reader, world->dims, &body));
    return carom_world_update(context, world, &body, keys, options_of(head));
}

static carom_status replay_move(carom_context *context, deserializer *reader, carom_world *world,
                                uint32_t head)
{
    uint64_t count = read_word(reader);
    carom_moves moves = {.count = (size_t)count, .ids = read_array(reader, count)};
    if (head & EFFECT_HAS_POS) moves.pos = read_array(reader, count * (uint64_t)world->dims);
    if (head & EFFECT_HAS_ROTATIONS)
        moves.turns = read_array(reader, count * rotation_width(world->dims));
    TRY(reader_check(context, reader));
    return carom_world_move(context, world, moves, options_of(head) | CAROM_SKIP_MISSING, NULL);
}

static carom_status replay_remove(carom_context *context, deserializer *reader, carom_world *world)
{
    size_t count = read_word(reader);
    const carom_id *ids = read_array(reader, count);
    TRY(reader_check(context, reader));
    return carom_world_remove(context, world, ids, count, CAROM_SKIP_MISSING, NULL);
}

static carom_status replay_tiles(carom_context *context, deserializer *reader, carom_world *world,
                                 uint32_t head)
{
    carom_id id = read_word(reader);
    carom_tile_edit edit = {0};
    if (head & EFFECT_HAS_PARTS) {
        edit.part_count = read_word(reader);
        edit.parts = read_array(reader, edit.part_count);
    } else {
        read_into(reader, edit.min, (size_t)world->dims);
        read_into(reader, edit.size, (size_t)world->dims);
    }
    if (head & EFFECT_HAS_VALUES) {
        edit.value_count = read_word(reader);
        edit.values = read_array(reader, edit.value_count);
    } else {
        edit.value = read_word(reader);
    }
    TRY(reader_check(context, reader));
    return carom_world_set_tiles(context, world, id, &edit, NULL);
}

/* ---- Ticks ---- */

/* Above every key once the pairs have run out. */
static uint64_t first_key(carom_pairs pairs)
{
    return pairs.count ? (uint64_t)pairs.ids[0] << 32 | pairs.ids[1] : UINT64_MAX;
}

static void drop_first(carom_pairs *pairs)
{
    pairs->ids += 2;
    pairs->count--;
}

/* A body that was put in since the last tick may have the slot, and so the mark, of a removed one.
 * That severs the slot's old contacts, but not a new one. */
static bool take_begun(const carom_world *world, carom_pairs *begun, contact *taken)
{
    const carom_id *ids = begun->ids;
    *taken = (contact){first_key(*begun), {world_find(world, ids[0]), world_find(world, ids[1])}};
    drop_first(begun);
    if (ids[0] >= ids[1] || taken->slots[0] == NO_SLOT || taken->slots[1] == NO_SLOT) return false;
    const uint8_t *marks = world_marks(world);
    return !((marks[taken->slots[0]] | marks[taken->slots[1]]) & MARK_PENDING_REMOVAL);
}

/* Merges the report's events into the world's contacts. False if they cannot both be right. */
static bool merge_events(const carom_world *world, tick_commit *commit, contact *kept)
{
    carom_pairs begun = commit->report.begin;
    carom_pairs ended = commit->report.end;
    const contact *old = world->contacts.data;
    size_t next = 0, count = 0;
    while (next < world->contact_count || begun.count) {
        if (next == world->contact_count || first_key(begun) < old[next].key) {
            if (!take_begun(world, &begun, &kept[count])) return false;
        } else if (first_key(ended) == old[next].key) {
            drop_first(&ended);
            next++;
            continue;
        } else {
            kept[count] = old[next++];
            if (contact_is_severed(world, &kept[count])) return false;
        }
        if (count && kept[count].key <= kept[count - 1].key) return false;
        count++;
    }
    commit->contacts = kept;
    commit->contact_count = count;
    return ended.count == 0;
}

static carom_status commit_as_recorded(carom_context *context, deserializer *reader,
                                       carom_world *world, uint32_t head, tick_commit *commit)
{
    TRY(tick_commit_begin(context, world, commit));
    carom_tick *report = &commit->report;
    uint64_t tick = read_long(reader);
    report->begin = read_pairs(reader);
    report->end = read_pairs(reader);
    report->overflow = head & EFFECT_OVERFLOW;
    TRY(reader_check(context, reader));
    if (tick != report->tick) {
        return context_fail(context, CAROM_BAD_ARGS, "tick %llu does not follow tick %llu",
                            (unsigned long long)tick, (unsigned long long)world->tick);
    }
    if (!report->overflow) {
        size_t most = world->contact_count + report->begin.count;
        contact *kept = scratch_alloc(commit->working, most, sizeof *kept);
        if (!kept) return context_out_of_memory(context);
        if (!merge_events(world, commit, kept)) {
            return context_fail(context, CAROM_BAD_ARGS, "a tick's events do not fit the contacts");
        }
    }
    return tick_commit_finish(context, world, commit);
}

static carom_status replay_tick(carom_context *context, deserializer *reader, carom_world *world,
                                uint32_t head)
{
    SCRATCH_SCOPE(scratch, context);
    tick_commit commit = {.working = scratch, .results = scratch};
    carom_status status = commit_as_recorded(context, reader, world, head, &commit);
    if (status != CAROM_OK) pending_removal_cancel(world, &commit.removal);
    return status;
}

/* ---- Runs of records ---- */

static carom_status replay_one(carom_context *context, deserializer *reader, carom_world *world)
{
    uint32_t head = read_word(reader);
    switch (head & EFFECT_KIND) {
    case EFFECT_INSERT: return replay_insert(context, reader, world);
    case EFFECT_UPDATE: return replay_update(context, reader, world, head);
    case EFFECT_MOVE: return replay_move(context, reader, world, head);
    case EFFECT_REMOVE: return replay_remove(context, reader, world);
    case EFFECT_TILES: return replay_tiles(context, reader, world, head);
    case EFFECT_TICK: return replay_tick(context, reader, world, head);
    case EFFECT_CLEAR: carom_world_clear(world); return CAROM_OK;
    default:
        return context_fail(context, CAROM_BAD_ARGS, "this release knows no record of kind %u",
                            head & EFFECT_KIND);
    }
}

static carom_status replay_all(carom_context *context, deserializer *reader, void *world)
{
    while (reader_left(reader)) TRY(replay_one(context, reader, world));
    return CAROM_OK;
}

static void forget_history(carom_world *world)
{
    if (!world->history.open) return;
    history_clear(&world->heap, &world->history);
    rewind_indexes_free(world);
    for (uint32_t slot = 0; slot < world->slot_count; slot++) {
        world_marks(world)[slot] &= (uint8_t)~MARK_RECORDED;
    }
}

carom_status carom_world_replay(carom_context *context, carom_world *world, const void *records,
                                size_t size)
{
    /* A tick's record is less than its report, so the history is set aside meanwhile. */
    forget_history(world);
    history set_aside = world->history;
    world->history = (history){0};
    carom_status status = deserialize(context, "a record", records, size, replay_all, world);
    world->history = set_aside;

    /* Another release may have taken these contacts, and judged a near thing otherwise. */
    world->contacts_stale = true;
    return status;
}
