#include "base/crc32c.h"

#define REVERSED_POLYNOMIAL 0x82F63B78u

/* tables[n][byte] is what that byte comes to when n zero bytes follow it. */
void crc32c_init(crc32c *crc)
{
    crc->value = 0;
    for (uint32_t byte = 0; byte < 256; byte++) {
        uint32_t rest = byte;
        for (int bit = 0; bit < 8; bit++) rest = rest >> 1 ^ (rest & 1 ? REVERSED_POLYNOMIAL : 0);
        crc->tables[0][byte] = rest;
    }
    for (int zeros = 1; zeros < 8; zeros++) {
        for (int byte = 0; byte < 256; byte++) {
            uint32_t rest = crc->tables[zeros - 1][byte];
            crc->tables[zeros][byte] = rest >> 8 ^ crc->tables[0][rest & 0xFF];
        }
    }
}

void crc32c_add(crc32c *crc, const void *bytes, size_t size)
{
    uint32_t(*tables)[256] = crc->tables;
    const unsigned char *at = bytes;
    uint32_t rest = ~crc->value;
    for (; size >= 8; size -= 8, at += 8) {
        rest = tables[7][(rest & 0xFF) ^ at[0]] ^ tables[6][(rest >> 8 & 0xFF) ^ at[1]] ^
               tables[5][(rest >> 16 & 0xFF) ^ at[2]] ^ tables[4][rest >> 24 ^ at[3]] ^
               tables[3][at[4]] ^ tables[2][at[5]] ^ tables[1][at[6]] ^ tables[0][at[7]];
    }
    for (; size; size--, at++) rest = rest >> 8 ^ tables[0][(rest & 0xFF) ^ *at];
    crc->value = ~rest;
}
