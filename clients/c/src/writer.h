/* The inside of a carom_writer. */
#ifndef CAROM_CLIENT_WRITER_H
#define CAROM_CLIENT_WRITER_H

#include <carom/value.h>
#include <msgpack.h>

#include "bytes.h"

/* All zero is an empty writer. */
struct carom_writer {
    bytes bytes;
    bool failed; /* something did not fit memory, or MessagePack's 32-bit sizes */
};

/* A packer that appends to `writer`. */
msgpack_packer writer_packer(carom_writer *writer);

/* Writes all of a request that comes before its params. */
void writer_start_request(carom_writer *writer, uint32_t id, const char *method);

#endif
