/* Writing a dump. */
#include "base/crc32c.h"
#include "base/sort.h"
#include "world/body_serializer.h"
#include "world/dump_format.h"
#include "world/history_dump.h"
#include "world/tick_commit.h"
#include "world/view.h"

typedef struct summing_sink {
    carom_sink next;
    crc32c crc;
} summing_sink;

static bool sum_and_pass_on(void *user, const void *bytes, size_t size)
{
    summing_sink *sink = user;
    crc32c_add(&sink->crc, bytes, size);
    return sink->next.write(sink->next.user, bytes, size);
}

/* A stable sort by the 32 bits of each slot's order that start at `shift`. */
static carom_status sort_by_order_bits(carom_context *context, const carom_world *world,
                                       uint32_t *slots, int shift)
{
    size_t count = world->body_count;
    SCRATCH_SCOPE(scratch, context);
    uint64_t *keys = scratch_alloc(scratch, count, sizeof *keys);
    if (!keys) return context_out_of_memory(context);
    for (size_t i = 0; i < count; i++) keys[i] = world_orders(world)[slots[i]] >> shift << 32 | i;
    TRY(sort_keys(context, keys, count));
    for (size_t i = 0; i < count; i++) keys[i] = slots[(uint32_t)keys[i]];
    for (size_t i = 0; i < count; i++) slots[i] = (uint32_t)keys[i];
    return CAROM_OK;
}

/* Lists the bodies' slots in the order in which they were inserted. */
static carom_status list_in_order(carom_context *context, const carom_world *world, uint32_t *slots)
{
    const uint64_t *orders = world_orders(world);
    bool sorted = true;
    size_t count = 0;
    for (uint32_t slot = 0; slot < world->slot_count; slot++) {
        if (world_cores(world)[slot].id == CAROM_NONE) continue;
        sorted = sorted && (count == 0 || orders[slots[count - 1]] < orders[slot]);
        slots[count++] = slot;
    }
    if (sorted) return CAROM_OK;
    TRY(sort_by_order_bits(context, world, slots, 0));
    return world->next_order >> 32 ? sort_by_order_bits(context, world, slots, 32) : CAROM_OK;
}

static void write_head(serializer *writer, const carom_world *world, unsigned flags)
{
    const carom_settings *settings = &world->settings;
    const stored_settings stored = {.dims = (uint32_t)settings->dims,
                                    .history = settings->history,
                                    .index = (uint32_t)settings->index,
                                    .max_depth = settings->max_depth,
                                    .capacity = settings->capacity,
                                    .has_bounds = settings->has_bounds,
                                    .cell = settings->cell,
                                    .bounds = settings->bounds};
    write_array(writer, DUMP_MAGIC, DUMP_MAGIC_WORDS);
    write_word(writer, DUMP_VERSION);
    write_word(writer, flags);
    write_array(writer, &stored, SETTINGS_WORDS);
    write_long(writer, world->tick);
}

static void write_bodies(serializer *writer, const carom_world *world, const uint32_t *slots,
                         const shape_numbers *shapes)
{
    write_word(writer, world->body_count);
    for (uint32_t i = 0; i < world->body_count && !writer->refused; i++) {
        carom_body body;
        view_keys(&world->now, slots[i], &body);
        write_body(writer, &body, shape_number(shapes, world_extra(world, slots[i])->shape),
                   world->dims);
    }
}

/* Where each body that has moved since the last tick set out from. */
static void write_starts(serializer *writer, const carom_world *world, const uint32_t *slots)
{
    size_t dims = (size_t)world->dims;
    for (uint32_t i = 0; world->touched_count && i < world->body_count; i++) {
        if (!(world_marks(world)[slots[i]] & MARK_TOUCHED)) continue;
        const body_core *core = &world_cores(world)[slots[i]];
        const float *start = world_start(world, slots[i], world->dims);
        if (memcmp(start, &core->pos, dims * WORD) == 0) continue;
        write_word(writer, core->id);
        write_array(writer, start, dims);
    }
    write_word(writer, CAROM_NONE);
}

/* A severed contact has its higher id first. */
static void write_contacts(serializer *writer, const carom_world *world)
{
    const contact *contacts = world->contacts.data;
    write_word(writer, (uint32_t)world->contact_count);
    for (size_t i = 0; i < world->contact_count; i++) {
        bool severed = contact_is_severed(world, &contacts[i]);
        uint32_t *ids = writer_take(writer, 2);
        ids[severed] = (carom_id)(contacts[i].key >> 32);
        ids[!severed] = (carom_id)contacts[i].key;
    }
}

carom_status carom_world_dump_with(carom_context *context, const carom_world *world, unsigned flags,
                                   carom_sink sink)
{
    if (flags & ~(unsigned)DUMP_FLAGS) {
        return context_fail(context, CAROM_BAD_ARGS, "flags must be CAROM_DUMP_ bits, got %#x",
                            flags);
    }
    SCRATCH_SCOPE(scratch, context);
    uint32_t *slots = scratch_alloc(scratch, world->body_count, sizeof *slots);
    if (!slots) return context_out_of_memory(context);
    TRY(list_in_order(context, world, slots));

    summing_sink summing;
    summing.next = sink;
    crc32c_init(&summing.crc);
    serializer writer;
    writer_start(&writer, (carom_sink){sum_and_pass_on, &summing});
    write_head(&writer, world, flags);
    shape_numbers shapes;
    TRY(shape_table_write(scratch, &writer, world, slots, flags & CAROM_DUMP_HISTORY, &shapes));
    write_bodies(&writer, world, slots, &shapes);
    write_starts(&writer, world, slots);
    write_contacts(&writer, world);
    if (flags & CAROM_DUMP_HISTORY) TRY(write_history(context, &writer, world, slots, &shapes));
    writer_flush(&writer);
    write_word(&writer, summing.crc.value);
    if (writer_flush(&writer)) return CAROM_OK;
    return context_fail(context, CAROM_OUT_OF_MEMORY, "there is no room for the dump");
}

carom_status carom_world_dump(carom_context *context, const carom_world *world, carom_sink sink)
{
    return carom_world_dump_with(context, world, 0, sink);
}
