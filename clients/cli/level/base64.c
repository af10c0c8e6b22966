#include "base64.h"

#include <nettle/base64.h>

const char *base64_decode(const char *text, bytes *decoded)
{
    const size_t length = strlen(text);
    size_t size = BASE64_DECODE_LENGTH(length);
    if (!bytes_reserve(decoded, size)) return "out of memory";
    struct base64_decode_ctx decoder;
    base64_decode_init(&decoder);
    uint8_t *end = (uint8_t *)decoded->data + decoded->size;
    if (!base64_decode_update(&decoder, &size, end, length, text)) return "its base64 is damaged";
    decoded->size += size;
    return NULL;
}
