#include "proto/wire/json.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static void put(proto_json_sink sink, const char *text)
{
    sink.write(sink.user, text, strlen(text));
}

void proto_json_real(proto_json_sink sink, double number, bool single)
{
    char digits[40] = "null";
    for (int count = single ? 6 : 15; isfinite(number) && count <= 17; count++) {
        (void)snprintf(digits, sizeof digits, "%.*g", count, number);
        if ((single ? strtof(digits, NULL) : strtod(digits, NULL)) == number) break;
    }
    put(sink, digits);
}

static void put_valid_text(proto_json_sink sink, const uint8_t *text, size_t size)
{
    for (size_t i = 0; i < size; i++) {
        const bool high_control = text[i] == 0xC2 && text[i + 1] < 0xA0;
        const uint8_t byte = high_control ? text[++i] : text[i];
        char spelt[8] = {(char)byte};
        if (byte == '"' || byte == '\\') {
            (void)snprintf(spelt, sizeof spelt, "\\%c", byte);
        } else if (byte == '\n' || byte == '\t') {
            (void)snprintf(spelt, sizeof spelt, "\\%c", byte == '\n' ? 'n' : 't');
        } else if (high_control || byte < ' ' || byte == 0x7F) {
            (void)snprintf(spelt, sizeof spelt, "\\u%04x", byte);
        }
        put(sink, spelt);
    }
}

void proto_json_text(proto_json_sink sink, proto_text text)
{
    put(sink, "\"");
    for (size_t at = 0; at < text.size; at++) {
        const size_t valid = proto_utf8_prefix((proto_text){text.data + at, text.size - at});
        put_valid_text(sink, (const uint8_t *)text.data + at, valid);
        at += valid;
        if (at < text.size) put(sink, "\\ufffd");
    }
    put(sink, "\"");
}
