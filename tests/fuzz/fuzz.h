/* What every fuzz target has. */
#ifndef CAROM_TESTS_FUZZ_H
#define CAROM_TESTS_FUZZ_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

#define REQUIRE(condition, why) require((condition), #condition, (why), __FILE__, __LINE__)

static inline void require(bool holds, const char *condition, const char *why, const char *file,
                           int line)
{
    if (holds) return;
    fprintf(stderr, "%s:%d: %s does not hold: %s\n", file, line, condition, why);
    abort();
}

/* Of just that size, so that reading past it is caught. */
static inline uint8_t *copy_of(const uint8_t *data, size_t size)
{
    uint8_t *copy = malloc(size ? size : 1);
    REQUIRE(copy, "out of memory");
    return memcpy(copy, data, size);
}

#endif
