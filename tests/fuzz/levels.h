/* For the targets that read level files. */
#ifndef CAROM_TESTS_FUZZ_LEVELS_H
#define CAROM_TESTS_FUZZ_LEVELS_H

#include <carom/world.h>

#include "clients/cli/level/level.h"
#include "fuzz.h"

enum { FUZZ_ITEMS = 5000 };

/* A refusal has a reason, and every shape that was read can be offered to a world. */
static inline void check_level(level *level, bool was_read)
{
    REQUIRE(was_read != level_failed(level), level->error);
    if (was_read) {
        carom_context *context = carom_context_create(NULL);
        const carom_settings settings = carom_settings_default(level->dims);
        carom_world *world;
        REQUIRE(!carom_world_create(context, &settings, NULL, &world), "no world");
        for (size_t i = 0; i < level->count && i < 32; i++) {
            carom_body body = carom_body_default((carom_id)i);
            body.shape = level->pieces[i].shape;
            (void)carom_world_insert(context, world, &body, 1, 0);
        }
        carom_world_destroy(world);
        carom_context_destroy(context);
    }
    level_free(level);
}

#endif
