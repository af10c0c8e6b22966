/* Records: the effects of each write, for a world that has a journal. Each of these does nothing
 * for one that has none. Call them once the write can no longer fail. */
#ifndef CAROM_WORLD_RECORD_H
#define CAROM_WORLD_RECORD_H

#include <carom/tick.h>
#include <carom/tiles.h>

#include "world/world.h"

/* A record's first word. These values are stored, so a record whose layout has to change gets a new
 * kind. */
enum record_head {
    EFFECT_INSERT = 1,
    EFFECT_UPDATE = 2,
    EFFECT_MOVE = 3,
    EFFECT_REMOVE = 4,
    EFFECT_TICK = 5,
    EFFECT_CLEAR = 6,
    EFFECT_TILES = 7,
    EFFECT_KIND = 0xFF,

    EFFECT_TELEPORT = 1 << 8,
    EFFECT_HAS_POS = 1 << 9,
    EFFECT_HAS_ROTATIONS = 1 << 10,
    EFFECT_OVERFLOW = 1 << 11,
    EFFECT_HAS_PARTS = 1 << 12,
    EFFECT_HAS_VALUES = 1 << 13,
};

/* An insert, or the update of one body. Call before the change, which may free what the bodies
 * point to. `likes`, unless NULL, has for each body the id to record in place of its shape, or
 * CAROM_NONE. */
void record_put(const carom_world *world, const carom_body *bodies, const carom_id *likes,
                size_t count, uint32_t keys, unsigned options);

void record_move(const carom_world *world, carom_moves moves, unsigned options);

/* Where these bodies now are. Takes NO_SLOT among them. */
void record_positions(const carom_world *world, const uint32_t *slots, size_t count);

void record_remove(const carom_world *world, const carom_id *ids, size_t count);
void record_tiles(const carom_world *world, carom_id id, const carom_tile_edit *edit);
void record_tick(const carom_world *world, const carom_tick *report);
void record_clear(const carom_world *world);

#endif
