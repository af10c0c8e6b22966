/* Writing a world's past ticks. */
#include "world/history_dump.h"

#include "world/body_serializer.h"
#include "world/view.h"

/* Gives each slot in use its number in the dump, and returns how many of them are vacant. */
static uint32_t number_slots(const carom_world *world, const uint32_t *slots, uint64_t oldest,
                             uint32_t *numbers)
{
    for (uint32_t slot = 0; slot < world->slot_count; slot++) numbers[slot] = NO_SLOT;
    uint32_t count = 0;
    for (; count < world->body_count; count++) numbers[slots[count]] = count;
    for (uint64_t tick = world->tick + 1; tick > oldest && count < world->slot_count; tick--) {
        const history_frame *frame = history_frame_of(&world->history, tick);
        for (uint32_t i = 0; i < frame->pose_count; i++) {
            uint32_t slot = frame_record(frame, i, world->dims)->slot & RECORD_SLOT;
            if (numbers[slot] == NO_SLOT) numbers[slot] = count++;
        }
    }
    return count - world->body_count;
}

static void write_report(serializer *writer, const carom_tick *report)
{
    write_word(writer, report->overflow);
    write_pairs(writer, report->begin);
    write_pairs(writer, report->end);
    write_pairs(writer, report->crossed);
    write_array(writer, report->crossed_t, report->crossed.count);
    write_word(writer, (uint32_t)report->expired.count);
    write_array(writer, report->expired.ids, report->expired.count);
}

/* Until a frame closes, its jumps are in the marks. */
SPECIALISED void write_poses(serializer *writer, const carom_world *world,
                             const history_frame *frame, const uint32_t *numbers, int dims)
{
    const size_t values = (size_t)dims + rotation_width(dims);
    const bool open = frame == world->history.open;
    write_word(writer, frame->pose_count);
    for (uint32_t i = 0; i < frame->pose_count; i++) {
        const pose_record *record = frame_record(frame, i, dims);
        const uint32_t slot = record->slot & RECORD_SLOT;
        if (record->slot & RECORD_EMPTY) {
            write_word(writer, numbers[slot] | POSE_EMPTY);
            continue;
        }
        bool jumped = open ? world_marks(world)[slot] & MARK_JUMPED : record->slot & RECORD_JUMPED;
        uint32_t *words = writer_take(writer, 1 + values);
        words[0] = numbers[slot] | (jumped ? POSE_JUMPED : 0u);
        memcpy(words + 1, record->values, values * WORD);
    }
}

/* A past body's `parent` is a slot's number, since the parent's id may have changed hands too. */
static void write_copies(serializer *writer, const carom_world *world, uint64_t tick,
                         const uint32_t *numbers, const shape_numbers *shapes)
{
    const history_frame *frame = history_frame_of(&world->history, tick);
    const body_copy *copies = frame->copies.data;
    write_word(writer, frame->copy_count);
    for (uint32_t i = 0; i < frame->copy_count && !writer->refused; i++) {
        carom_body body;
        body_copy_keys(&copies[i], world->dims, tick - 1, &body);
        body.parent = copies[i].core.flags & BODY_CHILD ? numbers[copies[i].extra.parent] : NO_SLOT;
        write_word(writer, numbers[copies[i].slot]);
        write_body(writer, &body, shape_number(shapes, copies[i].extra.shape), world->dims);
    }
}

carom_status write_history(carom_context *context, serializer *writer, const carom_world *world,
                           const uint32_t *slots, const shape_numbers *shapes)
{
    const history *history = &world->history;
    const uint64_t oldest = history_oldest(history, world->tick);
    write_word(writer, oldest ? (uint32_t)(world->tick - oldest + 1) : 0);
    if (oldest == 0) return CAROM_OK;

    SCRATCH_SCOPE(scratch, context);
    uint32_t *numbers = scratch_alloc(scratch, world->slot_count, sizeof *numbers);
    if (!numbers) return context_out_of_memory(context);
    write_word(writer, number_slots(world, slots, oldest, numbers));
    for (uint64_t tick = oldest; tick <= world->tick; tick++) {
        write_report(writer, &history_frame_of(history, tick)->report);
    }
    for (uint64_t tick = world->tick + 1; tick > oldest && !writer->refused; tick--) {
        const history_frame *frame = history_frame_of(history, tick);
        if (world->dims == 2) {
            write_poses(writer, world, frame, numbers, 2);
        } else {
            write_poses(writer, world, frame, numbers, 3);
        }
        write_copies(writer, world, tick, numbers, shapes);
    }
    return CAROM_OK;
}
