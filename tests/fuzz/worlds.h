/* For the targets that make worlds: what must be true of any world, however it came about. */
#ifndef CAROM_TESTS_FUZZ_WORLDS_H
#define CAROM_TESTS_FUZZ_WORLDS_H

#include <carom/carom.h>

#include "fuzz.h"
#include "proto/wire/buffer.h"
#include "server/base/memory.h"

enum { FUZZ_MEMORY = 64 << 20, FUZZ_WORK = 2000000, FUZZ_PAIRS = 10000 };

/* Makes the last four bytes the checksum of the rest, as a forger would. */
static inline void mend_checksum(uint8_t *bytes, size_t size)
{
    if (size < 4) return;
    const uint32_t checksum = carom_checksum(bytes, size - 4);
    memcpy(bytes + size - 4, &checksum, 4);
}

static inline proto_buffer dump_of(carom_context *context, const carom_world *world, unsigned flags,
                                   memory *memory)
{
    proto_buffer dump = proto_buffer_make(&memory->vital);
    const carom_sink sink = {proto_buffer_append, &dump};
    REQUIRE(carom_world_dump_with(context, world, flags, sink) == CAROM_OK,
            carom_context_error(context));
    return dump;
}

static inline void require_alike(carom_context *context, const carom_world *one,
                                 const carom_world *other, memory *memory)
{
    proto_buffer a = dump_of(context, one, 0, memory), b = dump_of(context, other, 0, memory);
    REQUIRE(a.size == b.size && memcmp(a.data, b.data, a.size) == 0, "the dumps differ");
    proto_buffer_free(&a);
    proto_buffer_free(&b);
}

/* A world that could not be read back would be lost at the next stop. */
static inline void require_storable(carom_context *context, const carom_world *world,
                                    memory *memory)
{
    proto_buffer dump = dump_of(context, world, CAROM_DUMP_HISTORY, memory);
    carom_world *copy;
    carom_status status =
        carom_world_restore(context, dump.data, dump.size, false, &memory->vital, &copy);
    REQUIRE(status == CAROM_OK, carom_context_error(context));
    require_alike(context, world, copy, memory);
    carom_world_destroy(copy);
    proto_buffer_free(&dump);
}

/* Rewinding indexes every body that has changed since. */
static inline void look_back(carom_context *context, carom_world *world)
{
    const carom_stats stats = carom_world_stats(world);
    const carom_probe probe = {.type = CAROM_PROBE_BOX,
                               .box = {{-1e3f, -1e3f, -1e3f}, {1e3f, 1e3f, 1e3f}}};
    const carom_filter filter = carom_filter_default();
    for (int step = 0; stats.oldest_tick && step < 6; step++) {
        const double at = (double)stats.oldest_tick + step / 2.0;
        const carom_view *view;
        carom_context_set_limits(context, (carom_limits){FUZZ_WORK, FUZZ_PAIRS, SIZE_MAX});
        if (carom_world_rewind(context, world, at, true, &view) != CAROM_OK) continue;
        (void)carom_view_query(context, view, &probe, &filter, (carom_query_options){0},
                               &(carom_ids){0});
        for (carom_id id = 0; id < 16; id++) {
            (void)carom_view_get(context, view, id, &(carom_body_state){0});
        }
    }
}

/* Plays on in the world, and destroys it. */
static inline void use_up(carom_context *context, carom_world *world, memory *memory)
{
    require_storable(context, world, memory);
    for (int i = 0; i < 2; i++) {
        look_back(context, world);
        carom_context_set_limits(context, (carom_limits){FUZZ_WORK, FUZZ_PAIRS, SIZE_MAX});
        (void)carom_world_tick(context, world, &(carom_tick){0});
    }
    carom_context_set_limits(context, (carom_limits){UINT64_MAX, SIZE_MAX, SIZE_MAX});
    require_storable(context, world, memory);
    carom_world_destroy(world);
}

#endif
