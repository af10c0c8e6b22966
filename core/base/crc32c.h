/* CRC-32C (Castagnoli), eight bytes a step: by an instruction where there is one, else by tables.
 * The core has no globals to fill in, so each checksum makes its own in a few microseconds. */
#ifndef CAROM_BASE_CRC32C_H
#define CAROM_BASE_CRC32C_H

#include <carom/base.h>

typedef struct crc32c {
    uint32_t value; /* of the bytes added so far */
    bool has_tables;
    uint32_t tables[8][256];
} crc32c;

void crc32c_init(crc32c *crc);
void crc32c_init_portable(crc32c *crc);
void crc32c_add(crc32c *crc, const void *bytes, size_t size);

#endif
