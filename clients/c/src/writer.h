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

/* Changes the count of an array that has been written. Both counts must be below 16, so that the
 * head stays one byte. */
void writer_recount_array(char *head, size_t count);

/* Starts a map of up to 255 keys, which are counted as they come. Returns where its count is. */
size_t writer_open_map(carom_writer *writer);
void writer_count_key(carom_writer *writer, size_t count_at);

/* Writes all of a request that comes before its params. */
void writer_start_request(carom_writer *writer, uint32_t id, const char *method);

#endif
