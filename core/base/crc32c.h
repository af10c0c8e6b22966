/* CRC-32C (Castagnoli), eight bytes a step. The core has no globals to fill in, so each checksum
 * carries its own tables; making them costs a few microseconds. */
#ifndef CAROM_BASE_CRC32C_H
#define CAROM_BASE_CRC32C_H

#include <carom/base.h>

typedef struct crc32c {
    uint32_t value; /* of the bytes added so far */
    uint32_t tables[8][256];
} crc32c;

void crc32c_init(crc32c *crc);
void crc32c_add(crc32c *crc, const void *bytes, size_t size);

#endif
