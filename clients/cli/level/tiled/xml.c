#include "xml.h"

#include <expat.h>

enum { MAX_DEPTH = 128, XML_STEP = 1 << 24 };

typedef struct builder {
    XML_Parser parser;
    json_t *root;
    json_t *open[MAX_DEPTH];
    size_t depth;
    bytes characters; /* since the last tag */
    const char *problem;
} builder;

static bool is(const char *text, const char *wanted)
{
    return text && strcmp(text, wanted) == 0;
}

static const char *tag_of(const json_t *node)
{
    return json_string_value(json_object_get(node, "#tag"));
}

static void stop(builder *builder, const char *problem)
{
    builder->problem = problem;
    XML_StopParser(builder->parser, XML_FALSE);
}

static void put(builder *builder, json_t *node, const char *key, json_t *value)
{
    if (json_object_set_new(node, key, value) != 0) stop(builder, "out of memory");
}

static void append(builder *builder, json_t *node, const char *key, json_t *value)
{
    if (!json_is_array(json_object_get(node, key))) put(builder, node, key, json_array());
    if (json_array_append_new(json_object_get(node, key), value)) stop(builder, "out of memory");
}

static void copy_key(builder *builder, json_t *to, const char *new_key, const json_t *from,
                     const char *key)
{
    json_t *value = json_object_get(from, key);
    if (value) put(builder, to, new_key, json_incref(value));
}

/* The list that holds such children in the JSON form, or NULL if there is one at most. */
static const char *list_name(const char *parent, const char *tag)
{
    if (is(parent, "template") || (is(parent, "tile") && is(tag, "objectgroup"))) return NULL;
    static const char *const lists[][2] = {
        {"layer", "layers"},      {"objectgroup", "layers"},  {"group", "layers"},
        {"imagelayer", "layers"}, {"tileset", "tilesets"},    {"tile", "tiles"},
        {"object", "objects"},    {"property", "properties"}, {"chunk", "chunks"},
        {"item", "value"},
    };
    for (size_t i = 0; i < sizeof lists / sizeof *lists; i++) {
        if (is(tag, lists[i][0])) return lists[i][1];
    }
    return NULL;
}

/* The JSON form has fewer levels: some elements only lend their contents to their parent. */
static void adopt(builder *builder, json_t *parent, json_t *child, const char *tag)
{
    const char *list = list_name(tag_of(parent), tag);
    if (is(tag, "tile") && (is(tag_of(parent), "data") || is(tag_of(parent), "chunk"))) {
        json_t *gid = json_object_get(child, "gid");
        append(builder, parent, "data", gid ? json_incref(gid) : json_integer(0));
    } else if (list) {
        append(builder, parent, list, json_incref(child));
    } else if (is(tag, "data")) {
        static const char *const keys[] = {"encoding", "compression", "chunks", "data"};
        for (size_t i = 0; i < 4; i++) copy_key(builder, parent, keys[i], child, keys[i]);
    } else if (is(tag, "image")) {
        copy_key(builder, parent, "imagewidth", child, "width");
        copy_key(builder, parent, "imageheight", child, "height");
    } else if (is(tag, "properties")) {
        copy_key(builder, parent, tag, child, tag);
    } else if (is(tag, "polygon") || is(tag, "polyline")) {
        put(builder, parent, tag, json_true());
        copy_key(builder, parent, tag, child, "points");
    } else {
        put(builder, parent, tag, json_incref(child));
    }
}

static void on_start(void *user, const char *tag, const char **attributes)
{
    builder *builder = user;
    if (builder->problem) return;
    if (builder->depth == MAX_DEPTH) {
        stop(builder, "elements are nested too deeply");
        return;
    }
    json_t *node = builder->open[builder->depth++] = json_object();
    builder->characters.size = 0;
    for (; *attributes; attributes += 2) {
        put(builder, node, attributes[0], json_string(attributes[1]));
    }
    put(builder, node, "#tag", json_string(tag));
}

static void keep_characters(builder *builder, json_t *node, const char *key)
{
    const bytes *run = &builder->characters;
    if (json_object_get(node, key)) return;
    put(builder, node, key, json_stringn_nocheck(run->data ? run->data : "", run->size));
}

static void on_end(void *user, const char *tag)
{
    builder *builder = user;
    if (builder->problem) return;
    json_t *node = builder->open[--builder->depth];
    if ((is(tag, "data") || is(tag, "chunk")) && !json_object_get(node, "chunks")) {
        keep_characters(builder, node, "data");
    }
    /* A value of several lines is no attribute. */
    if (is(tag, "property") || is(tag, "item")) keep_characters(builder, node, "value");
    if (builder->depth == 0) {
        put(builder, node, "type", json_string(tag));
        builder->root = node;
        return;
    }
    adopt(builder, builder->open[builder->depth - 1], node, tag);
    json_decref(node);
}

static void on_characters(void *user, const char *characters, int size)
{
    builder *builder = user;
    if (!bytes_append(&builder->characters, characters, (size_t)size)) {
        stop(builder, "out of memory");
    }
}

/* The newest expat deprecates this call for one that older versions lack. */
static size_t current_line(XML_Parser parser)
{
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"
    return XML_GetCurrentLineNumber(parser);
#pragma GCC diagnostic pop
}

json_t *tiled_parse_xml(level *level, const char *path, text text, size_t lines_before)
{
    builder builder = {.parser = XML_ParserCreate(text.has_mark ? "UTF-8" : NULL)};
    if (!builder.parser) return NULL;
    XML_SetUserData(builder.parser, &builder);
    XML_SetElementHandler(builder.parser, on_start, on_end);
    XML_SetCharacterDataHandler(builder.parser, on_characters);
    bool fine = true;
    for (size_t at = 0; fine && at < text.size; at += XML_STEP) {
        bool last = text.size - at <= XML_STEP;
        int size = last ? (int)(text.size - at) : XML_STEP;
        fine = XML_Parse(builder.parser, text.data + at, size, last) == XML_STATUS_OK;
    }
    if (!fine) {
        level_fail(
            level, "%s:%zu: damaged XML: %s", path, lines_before + current_line(builder.parser),
            builder.problem ? builder.problem : XML_ErrorString(XML_GetErrorCode(builder.parser)));
        json_decref(builder.root);
    }
    while (builder.depth) json_decref(builder.open[--builder.depth]);
    bytes_free(&builder.characters);
    XML_ParserFree(builder.parser);
    return fine ? builder.root : NULL;
}
