#include "base64.h"

#define BLANKS " \t\r\n"

const char *base64_decode(const char *text, bytes *decoded)
{
    static const char digits[] = BASE64_DIGITS;
    if (!bytes_reserve(decoded, strlen(text))) return "out of memory";
    unsigned bits = 0, bit_count = 0;
    for (; *text; text++) {
        const char *digit = strchr(digits, *text);
        if (!digit && strchr(BLANKS, *text)) continue;
        if (!digit) break;
        bits = (bits << 6 | (unsigned)(digit - digits)) & 0xFFFF;
        bit_count += 6;
        if (bit_count < 8) continue;
        bit_count -= 8;
        decoded->data[decoded->size++] = (char)(bits >> bit_count);
    }
    return text[strspn(text, "=" BLANKS)] == '\0' ? NULL : "its base64 is damaged";
}
