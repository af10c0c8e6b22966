#include "document.h"

#include <math.h>

#include "proto/wire/text.h"
#include "tiled/xml.h"

static json_t *parse_text(level *level, const char *path, text text)
{
    size_t lines_before = 0;
    for (; text.size && *text.data && strchr(" \t\r\n", *text.data); text.data++, text.size--) {
        lines_before += *text.data == '\n';
    }
    if (text.size && *text.data == '<') return tiled_parse_xml(level, path, text, lines_before);
    if (text.size == 0 || *text.data != '{') {
        level_fail(level, "%s: %s", path,
                   text.size ? "it is neither XML nor a JSON object" : "the file is empty");
        return NULL;
    }
    json_error_t error;
    json_t *root =
        json_loadb(text.data, text.size, JSON_DECODE_INT_AS_REAL | JSON_ALLOW_NUL, &error);
    if (!root) {
        level_fail(level, "%s:%zu: damaged JSON: %s", path, lines_before + (size_t)error.line,
                   error.text);
    }
    return root;
}

json_t *document_parse(level *level, const char *path, const char *data, size_t size)
{
    text text;
    const char *problem = text_decode(data, size, &text);
    if (problem) level_fail(level, "%s: %s", path, problem);
    json_t *root = problem ? NULL : parse_text(level, path, text);
    if (!root) level_out_of_memory(level);
    bytes_free(&text.converted);
    return root;
}

json_t *document_load(reader *reader, const char *path, const char *kind)
{
    bytes contents = {0};
    json_t *root = reader_load(reader, path, kind, &contents)
                       ? document_parse(reader->level, path, contents.data, contents.size)
                       : NULL;
    bytes_free(&contents);
    return root;
}

json_t *document_number(double number)
{
    bool whole = number == floor(number) && fabs(number) <= 0x1p53;
    return whole ? json_integer((json_int_t)number) : json_real(number);
}

/* The parsers bound how deep this goes. */
json_t *document_value(json_t *value)
{
    if (json_is_real(value)) return document_number(json_real_value(value));
    if (!json_is_array(value) && !json_is_object(value)) return json_incref(value);
    json_t *copy = json_copy(value), *item;
    const char *key;
    size_t index;
    int failed = 0;
    json_array_foreach(value, index, item)
    {
        failed |= json_array_set_new(copy, index, document_value(item));
    }
    json_object_foreach(value, key, item)
    {
        failed |= json_object_set_new_nocheck(copy, key, document_value(item));
    }
    if (failed) json_decref(copy);
    return failed ? NULL : copy;
}

json_t *document_string(const char *text)
{
    static const char replacement[] = "\xEF\xBF\xBD";
    bytes mended = {0};
    bool fine = bytes_reserve(&mended, 0);
    for (size_t at = 0, size = strlen(text); fine && at < size; at++) {
        size_t valid = proto_utf8_prefix((proto_text){text + at, size - at});
        fine = bytes_append(&mended, text + at, valid);
        at += valid;
        if (fine && at < size) fine = bytes_append(&mended, replacement, strlen(replacement));
    }
    json_t *string = fine ? json_stringn_nocheck(mended.data, mended.size) : NULL;
    bytes_free(&mended);
    return string;
}
