/* The methods that carry a world as bytes. */
#ifndef CAROM_PROTO_AREAS_DUMPS_H
#define CAROM_PROTO_AREAS_DUMPS_H

#include "proto/schema/args.h"

#define PROTO_DUMPS_METHODS(X) \
    X(DUMP, dump) \
    X(RESTORE, restore) \
    X(DUMP_CHUNK, dump_chunk) \
    X(RESTORE_CHUNK, restore_chunk)

enum { GIVEN_DURABLE = GIVEN_OWN };

/* Also of restore_chunk. */
typedef struct restore_args {
    proto_text dump;
    uint64_t size, offset;
    bool durable;
} restore_args;

/* Also of dump_chunk. */
typedef struct dump_args {
    uint64_t offset, limit;
    bool history;
} dump_args;

#endif
