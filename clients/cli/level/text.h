/* Text files as editors save them. */
#ifndef CAROM_CLI_TEXT_H
#define CAROM_CLI_TEXT_H

#include "clients/c/src/bytes.h"

typedef struct text {
    const char *data;
    size_t size;
    bool has_mark; /* it began with a byte order mark, so it is UTF-8 now, whatever it claims */
    bytes converted;
} text;

/* Drops a byte order mark, and turns UTF-16 into UTF-8. Returns NULL, or what is wrong. Either way
 * `converted` is the caller's to free. */
const char *text_decode(const char *data, size_t size, text *text);

#endif
