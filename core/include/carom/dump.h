/* Keeping a world: whole, as a dump, and change by change, as records to replay on top of one. */
#ifndef CAROM_DUMP_H
#define CAROM_DUMP_H

#include <carom/world.h>

CAROM_BEGIN_DECLS

/* Takes bytes, in pieces of any size. `write` returns false if it cannot. */
typedef struct carom_sink {
    bool (*write)(void *user, const void *bytes, size_t size);
    void *user;
} carom_sink;

/* Writes all that decides the world's later answers, but for its past ticks. The bytes are
 * versioned, checksummed and little-endian, and the same for any two worlds that answer alike and
 * have the same settings. A sink that refuses gives CAROM_OUT_OF_MEMORY. */
CAROM_API carom_status carom_world_dump(carom_context *context, const carom_world *world,
                                        carom_sink sink);

enum {
    CAROM_DUMP_HISTORY = 1 << 0, /* it also holds the past ticks and their events */
    CAROM_DUMP_DURABLE = 1 << 1, /* a note for whoever restores it: the world was kept on disk */
};

/* As carom_world_dump, with CAROM_DUMP_ bits. Worlds that answer alike may give different bytes for
 * their history. */
CAROM_API carom_status carom_world_dump_with(carom_context *context, const carom_world *world,
                                             unsigned flags, carom_sink sink);

/* The CAROM_DUMP_ bits of a dump, for which its first 16 bytes are enough; 0 for anything else. It
 * does not look for damage. */
CAROM_API unsigned carom_dump_flags(const void *dump, size_t size);

/* Makes a world from a dump of this or any earlier release, with any past ticks that it holds. A
 * damaged one is CAROM_BAD_ARGS. `simd` is the one setting that a dump does not hold. */
CAROM_API carom_status carom_world_restore(carom_context *context, const void *dump, size_t size,
                                           bool simd, const carom_allocator *allocator,
                                           carom_world **world);

/* From now on every successful write, tick and clear hands `sink` a record of its effects; a sink
 * whose `write` is NULL ends that. The write stands even if the sink refuses, so a sink that does
 * must remember that its records have a gap. Records have no checksum of their own. */
CAROM_API void carom_world_record(carom_world *world, carom_sink sink);

/* Applies whole records, in order, to a world that is as the recorded one was before them. It
 * repeats their effects and computes none anew, and leaves the world with no past ticks. Damaged
 * records are CAROM_BAD_ARGS; after a failure the earlier ones stay applied. */
CAROM_API carom_status carom_world_replay(carom_context *context, carom_world *world,
                                          const void *records, size_t size);

/* A short record can take long to replay: one move may carry thousands of descendants. This counts
 * such work over the world's life, in the bytes of plain moves that would take as long. Add its
 * growth to the size of a journal, to tell when a new dump would load sooner. */
CAROM_API uint64_t carom_world_replay_work(const carom_world *world);

/* The CRC-32C that ends a dump. Whoever stores records can guard them with it too. */
CAROM_API uint32_t carom_checksum(const void *bytes, size_t size);

CAROM_END_DECLS

#endif
