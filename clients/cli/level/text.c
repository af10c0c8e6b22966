#include "text.h"

#include <iconv.h>

static bool starts_with(const char *data, size_t size, const char *mark)
{
    return size >= strlen(mark) && memcmp(data, mark, strlen(mark)) == 0;
}

static const char *convert(const char *encoding, const char *data, size_t size, text *text)
{
    if (!bytes_reserve(&text->converted, size / 2 * 3)) return "out of memory";
    iconv_t converter = iconv_open("UTF-8", encoding);
    if ((intptr_t)converter == -1) return "this system cannot read UTF-16; save it as UTF-8";
    char *from = (char *)data, *to = text->converted.data;
    size_t room = text->converted.capacity;
    bool whole = iconv(converter, &from, &size, &to, &room) != (size_t)-1;
    iconv_close(converter);
    text->data = text->converted.data;
    text->size = (size_t)(to - text->data);
    return whole ? NULL : "its UTF-16 is damaged";
}

const char *text_decode(const char *data, size_t size, text *text)
{
    *text = (struct text){.data = data, .size = size, .has_mark = true};
    if (starts_with(data, size, "\xFF\xFE")) return convert("UTF-16LE", data + 2, size - 2, text);
    if (starts_with(data, size, "\xFE\xFF")) return convert("UTF-16BE", data + 2, size - 2, text);
    text->has_mark = starts_with(data, size, "\xEF\xBB\xBF");
    if (text->has_mark) {
        text->data += 3;
        text->size -= 3;
    }
    return NULL;
}
