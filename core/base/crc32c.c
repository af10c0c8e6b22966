#include "base/crc32c.h"

#include <string.h>

#include <carom/dump.h>

#define REVERSED_POLYNOMIAL 0x82F63B78u

#ifdef __x86_64__
__attribute__((target("sse4.2"))) static uint32_t
add_by_instruction(uint32_t value, const unsigned char *at, size_t size)
{
    uint64_t rest = ~value;
    for (; size >= 8; size -= 8, at += 8) {
        uint64_t bytes;
        memcpy(&bytes, at, sizeof bytes);
        rest = __builtin_ia32_crc32di(rest, bytes);
    }
    for (; size; size--, at++) rest = __builtin_ia32_crc32qi((uint32_t)rest, *at);
    return ~(uint32_t)rest;
}
#endif

static bool has_instruction(void)
{
#ifdef __x86_64__
    return __builtin_cpu_supports("sse4.2");
#else
    return false;
#endif
}

static uint32_t shift_byte(uint32_t rest)
{
    for (int bit = 0; bit < 8; bit++) rest = rest >> 1 ^ (rest & 1 ? REVERSED_POLYNOMIAL : 0);
    return rest;
}

void crc32c_init(crc32c *crc)
{
    crc->value = 0;
    crc->has_tables = false;
    if (!has_instruction()) crc32c_init_portable(crc);
}

/* tables[n][byte] is what that byte comes to when n zero bytes follow it. */
void crc32c_init_portable(crc32c *crc)
{
    crc->value = 0;
    crc->has_tables = true;
    for (uint32_t byte = 0; byte < 256; byte++) crc->tables[0][byte] = shift_byte(byte);
    for (int zeros = 1; zeros < 8; zeros++) {
        for (int byte = 0; byte < 256; byte++) {
            uint32_t rest = crc->tables[zeros - 1][byte];
            crc->tables[zeros][byte] = rest >> 8 ^ crc->tables[0][rest & 0xFF];
        }
    }
}

void crc32c_add(crc32c *crc, const void *bytes, size_t size)
{
#ifdef __x86_64__
    if (!crc->has_tables) {
        crc->value = add_by_instruction(crc->value, bytes, size);
        return;
    }
#endif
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

uint32_t carom_checksum(const void *bytes, size_t size)
{
    /* For a few bytes, going bit by bit is quicker than making tables. */
    if (size <= 256 && !has_instruction()) {
        uint32_t rest = UINT32_MAX;
        for (size_t i = 0; i < size; i++)
            rest = shift_byte(rest ^ ((const unsigned char *)bytes)[i]);
        return ~rest;
    }
    crc32c crc;
    crc32c_init(&crc);
    crc32c_add(&crc, bytes, size);
    return crc.value;
}
