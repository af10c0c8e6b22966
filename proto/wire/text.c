#include "proto/wire/text.h"

#include <stdio.h>

/* The size of the first character, or 0 if it is cut short, overlong, a surrogate or too high. */
static size_t read_character(const char *text, size_t available, uint32_t *character)
{
    static const uint32_t lowest[] = {0, 0, 0x80, 0x800, 0x10000};
    const uint8_t lead = (uint8_t)text[0];
    *character = lead;
    if (lead < 0x80) return 1;

    const size_t size = lead < 0xE0 ? 2 : lead < 0xF0 ? 3 : 4;
    if (lead < 0xC0 || lead >= 0xF8 || size > available) return 0;
    uint32_t value = lead & (0x7FU >> size);
    for (size_t i = 1; i < size; i++) {
        if (((uint8_t)text[i] & 0xC0) != 0x80) return 0;
        value = value << 6 | ((uint8_t)text[i] & 0x3FU);
    }
    if (value < lowest[size] || value > 0x10FFFF || (value >= 0xD800 && value < 0xE000)) return 0;
    *character = value;
    return size;
}

static bool is_control(uint32_t character)
{
    return character < 0x20 || (character >= 0x7F && character < 0xA0);
}

size_t proto_utf8_prefix(proto_text text)
{
    size_t at = 0;
    while (at < text.size) {
        uint32_t character;
        size_t size = read_character(text.data + at, text.size - at, &character);
        if (size == 0) break;
        at += size;
    }
    return at;
}

bool proto_is_world_name(proto_text name)
{
    if (name.size == 0 || name.size > PROTO_MAX_WORLD_NAME) return false;
    for (size_t at = 0; at < name.size;) {
        uint32_t character;
        size_t size = read_character(name.data + at, name.size - at, &character);
        if (size == 0 || is_control(character)) return false;
        at += size;
    }
    return true;
}

proto_quoted proto_quote(proto_text text)
{
    proto_quoted quoted = {"\""};
    size_t length = 1;
    size_t at = 0;
    while (at < text.size && length <= PROTO_MAX_WORLD_NAME) {
        uint32_t character;
        size_t size = read_character(text.data + at, text.size - at, &character);
        if (size == 0 || is_control(character)) {
            length += (size_t)snprintf(quoted.text + length, 5, "\\x%02x", (uint8_t)text.data[at]);
            at++;
            continue;
        }
        if (character == '"' || character == '\\') quoted.text[length++] = '\\';
        memcpy(quoted.text + length, text.data + at, size);
        length += size;
        at += size;
    }
    (void)snprintf(quoted.text + length, 5, "%s", at < text.size ? "...\"" : "\"");
    return quoted;
}
