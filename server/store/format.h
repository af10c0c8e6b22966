/* A world's file: a head with its name, a snapshot, and a journal of frames that each hold the
 * records of one request. docs/storage.md gives the layout. Nothing here touches the disk. */
#ifndef CAROM_SERVER_STORE_FORMAT_H
#define CAROM_SERVER_STORE_FORMAT_H

#include <carom/dump.h>

#include "proto/wire/buffer.h"
#include "proto/wire/text.h"

enum { FORMAT_VERSION = 2, FORMAT_MAX_HEAD = 48 + PROTO_MAX_WORLD_NAME, FRAME_HEAD_SIZE = 16 };

/* What a stop keeps of a world beside its dump. */
typedef struct stop_terms {
    uint64_t epoch;    /* 0 unless the snapshot is all that the world was, its history included */
    uint64_t idle_ttl; /* in nanoseconds, or 0 */
} stop_terms;

size_t format_head_size(proto_text name);
void format_head(uint8_t *head, proto_text name, stop_terms terms, uint64_t snapshot_size);

/* Fills the empty `file` with the head and the snapshot of a durable world that goes on. */
proto_code format_snapshot(carom_context *context, const carom_world *world, proto_text name,
                           proto_buffer *file, proto_error *error);

/* Fills in the first FRAME_HEAD_SIZE of a frame's `size` bytes, after which its records lie. */
void format_frame(uint8_t *frame, size_t size);

typedef struct stored_world {
    proto_text name; /* points into the file */
    carom_world *world;
    bool durable;
    stop_terms terms; /* with no epoch if the world has been served since */
    size_t journal_start;
    size_t size;   /* what lies beyond is a torn tail */
    bool unsealed; /* its last frame has records */
} stored_world;

/* The name in a file's first bytes. Its `data` is NULL if the head is too damaged to tell. */
proto_text format_name(const uint8_t *file, size_t size);

/* Makes the world that a file holds. Damage is PROTO_STORAGE, with a message that says where. */
proto_code format_read(carom_context *context, const uint8_t *file, size_t size, bool simd,
                       const carom_allocator *allocator, stored_world *stored, proto_error *error);

#endif
