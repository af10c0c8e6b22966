/* A world's file: a head with its name, a snapshot, and a journal of frames that each hold the
 * records of one request. docs/storage.md gives the layout. Nothing here touches the disk. */
#ifndef CAROM_SERVER_STORE_FORMAT_H
#define CAROM_SERVER_STORE_FORMAT_H

#include <carom/dump.h>

#include "proto/wire/buffer.h"
#include "proto/wire/text.h"

enum { FORMAT_VERSION = 1, FRAME_HEAD_SIZE = 16 };

/* Fills the empty `file` with the head and the snapshot. */
proto_code format_snapshot(carom_context *context, const carom_world *world, proto_text name,
                           proto_buffer *file, proto_error *error);

/* Fills in the first FRAME_HEAD_SIZE of a frame's `size` bytes, after which its records lie. */
void format_frame(uint8_t *frame, size_t size);

typedef struct stored_world {
    proto_text name; /* points into the file */
    carom_world *world;
    size_t journal_start;
    size_t size;   /* what lies beyond is a torn tail */
    bool unsealed; /* its last frame has records */
} stored_world;

/* Makes the world that a file holds. Damage is PROTO_STORAGE, with a message that says where. */
proto_code format_read(carom_context *context, const uint8_t *file, size_t size, bool simd,
                       const carom_allocator *allocator, stored_world *stored, proto_error *error);

#endif
