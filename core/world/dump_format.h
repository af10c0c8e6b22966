/* What writing a dump and reading one agree on. A dump is:
 *
 *     magic, version, flags, settings, tick, shapes, bodies, starts, contacts, the history if the
 *     flags say so, CRC-32C of all the rest
 *
 * Version 1 has no flags and no shapes. Outside the history it says nothing of slots or indexes, so
 * worlds that answer alike have the same dump. */
#ifndef CAROM_WORLD_DUMP_FORMAT_H
#define CAROM_WORLD_DUMP_FORMAT_H

#include <carom/dump.h>

#define DUMP_MAGIC "CAROMDMP"

enum { DUMP_VERSION = 2, DUMP_MAGIC_WORDS = 2 };

/* The public bits are stored as they are. */
enum { DUMP_FLAGS = CAROM_DUMP_HISTORY | CAROM_DUMP_DURABLE };

typedef struct stored_settings {
    uint32_t dims, history, index, max_depth, capacity, has_bounds;
    float cell;
    carom_aabb3 bounds;
} stored_settings;

enum { SETTINGS_WORDS = 13 };

_Static_assert(sizeof(stored_settings) == SETTINGS_WORDS * sizeof(uint32_t), "it has no padding");

#endif
