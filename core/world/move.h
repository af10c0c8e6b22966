/* Moving bodies one at a time, for a caller that decides each move from the last. */
#ifndef CAROM_WORLD_MOVE_H
#define CAROM_WORLD_MOVE_H

#include "world/world.h"

carom_status check_moves(carom_context *context, carom_moves moves, int dims);

/* Each of these takes NO_SLOT among its slots, and passes over it. */

/* Reserves all that moving these bodies takes, however often. */
carom_status world_prepare_moves(carom_context *context, carom_world *world, const uint32_t *slots,
                                 size_t count);

/* Sets a prepared body's local position. Setting the old one again undoes that. */
void world_shift(carom_world *world, uint32_t slot, carom_vec3 pos);

/* The same with its rotation, for a real slot in a world that has forms. */
void world_turn_and_shift(carom_world *world, uint32_t slot, body_rotation rotation,
                          carom_vec3 pos);

/* Call once the moves are to stand. */
void world_finish_moves(carom_world *world, const uint32_t *slots, size_t count);

#endif
