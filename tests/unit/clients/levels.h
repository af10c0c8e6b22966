/* Reading levels from strings and fixtures, and looking at what would be sent. */
#ifndef CAROM_TESTS_LEVELS_H
#define CAROM_TESTS_LEVELS_H

#include <stdio.h>

#include "clients/cli/level/plan.h"
#include "support/check.h"

#define LEVELS FIXTURES "/levels/"

/* JSON, written with no quoting. */
#define JSON(...) #__VA_ARGS__

#define MAP_WITH(keys, body) "<map " keys " tilewidth='16' tileheight='16'>" body "</map>"
#define MAP(body) MAP_WITH("orientation='orthogonal'", body)
#define SET_WITH(keys, body) "<tileset firstgid='1' " keys ">" body "</tileset>"
#define SET(body) SET_WITH("tilewidth='16' tileheight='16'", body)
#define PROPERTY(name, type, value)                                                                \
    "<properties><property name='" name "' type='" type "' value='" value "'/></properties>"
#define FLAG(name, value) PROPERTY(name, "bool", value)
#define ROW(name, width, data)                                                                     \
    "<layer name='" name "' width='" #width "' height='1'>" data "</layer>"
#define CSV(gids) "<data encoding='csv'>" gids "</data>"
#define OBJECTS(name, body) "<objectgroup name='" name "'>" body "</objectgroup>"
#define GROUP(keys, body) "<group " keys ">" body "</group>"
#define THING(x, keys, body)                                                                       \
    "<object id='7' x='" #x "' width='16' height='16' " keys ">" body "</object>"
#define SQUARE(x, body) THING(x, "", body)
#define SHAPES(body) "<objectgroup>" body "</objectgroup>"
#define TILE(id, keys, body) "<tile id='" #id "' " keys ">" body "</tile>"
#define SHAPED_TILE TILE(0, "", SHAPES("<object x='1' y='2' width='6' height='3'/>"))

/* ---- Files. `user` is paths and contents in turn, ending with NULL. ---- */

static inline const char *load_from_list(void *user, const char *path, bytes *contents)
{
    for (const char *const *file = user; file && *file; file += 2) {
        if (strcmp(*file, path) != 0) continue;
        assert_true(bytes_append(contents, file[1], strlen(file[1])));
        return NULL;
    }
    FILE *fixture = strstr(path, LEVELS) == path ? fopen(path, "rb") : NULL;
    if (!fixture) return "no such file";
    char block[4096];
    for (size_t size = sizeof block; size == sizeof block;) {
        size = fread(block, 1, sizeof block, fixture);
        assert_true(bytes_append(contents, block, size));
    }
    assert_int_equal(fclose(fixture), 0);
    return NULL;
}

static inline const char *list_from_list(void *user, const char *folder, bytes *names)
{
    size_t length = (size_t)(strrchr(folder, '/') + 1 - folder);
    for (const char *const *file = user; file && *file; file += 2) {
        if (strncmp(*file, folder, length) != 0 || strchr(*file + length, '/')) continue;
        assert_true(bytes_append(names, *file + length, strlen(*file + length) + 1));
    }
    return NULL;
}

/* `folder` ends in "/.". */
static inline const char *resolve_as_it_is(void *user, const char *folder, bytes *path)
{
    (void)user;
    assert_true(bytes_append(path, folder, strlen(folder) - 2) && bytes_append(path, "", 1));
    return NULL;
}

static inline level_options with_files(const char **files)
{
    return (level_options){
        .scale = 1,
        .max_items = 100000,
        .files = {load_from_list, list_from_list, resolve_as_it_is, (void *)files}};
}

static inline level_options usual_options(void)
{
    return with_files(NULL);
}

#define NAMES(...)                                                                                 \
    (name_list)                                                                                    \
    {                                                                                              \
        (const char *[]){__VA_ARGS__}, sizeof((const char *[]){__VA_ARGS__}) / sizeof(char *)      \
    }

/* ---- Reading. The level lasts until the next is read. ---- */

static inline level *read_sized(const char *path, const char *data, size_t size,
                                level_options options)
{
    static level got;
    level_free(&got);
    bool fine = level_read(&got, path, data, size, &options);
    assert_int_equal(fine, !level_failed(&got));
    return &got;
}

static inline level *read_text(const char *path, const char *text, level_options options)
{
    return read_sized(path, text, strlen(text), options);
}

static inline level *read_ruled(const char *path, const char *text, level_options options,
                                name_list texts)
{
    rule rules[8];
    rule_problem problem;
    for (size_t i = 0; i < texts.count; i++) {
        assert_true(rule_parse(texts.names[i], &rules[i], &problem));
    }
    options.rules = rules;
    options.rule_count = texts.count;
    level *level = read_text(path, text, options);
    for (size_t i = 0; i < texts.count; i++) rule_free(&rules[i]);
    return level;
}

static inline level *read_with(const char *text, level_options options)
{
    return read_text("maps/one.tmx", text, options);
}

static inline level *read_map(const char *text)
{
    return read_with(text, usual_options());
}

/* A fixture's text, with `from` changed to `to` unless it is NULL. It lasts until the next call. */
static inline const char *fixture_with(const char *path, const char *from, const char *to)
{
    static char text[8192];
    bytes whole = {0};
    assert_null(load_from_list(NULL, path, &whole));
    assert_true(bytes_append(&whole, "", 1));
    const char *found = from ? strstr(whole.data, from) : whole.data;
    assert_non_null(found);
    int size = snprintf(text, sizeof text, "%.*s%s%s", (int)(found - whole.data), whole.data,
                        from ? to : "", found + (from ? strlen(from) : 0));
    assert_in_range(size, 0, sizeof text - 1);
    bytes_free(&whole);
    return text;
}

/* ---- Judging. Texts last until the next call. ---- */

#define assert_holds(text, words) check_holds(text, words, __FILE__, __LINE__)
#define assert_refused(level, words) assert_holds((level)->error, words)
#define assert_warned(level, words) assert_holds(warnings_of(level), words)

static inline void check_holds(const char *text, const char *words, const char *file, int line)
{
    if (strstr(text, words)) return;
    print_error("got \"%s\", want \"%s\" in it\n", text, words);
    _fail(file, line);
}

static inline const char *warnings_of(const level *level)
{
    static char text[2048];
    text[0] = '\0';
    for (size_t i = 0; i < json_array_size(level->warnings); i++) {
        (void)snprintf(text + strlen(text), sizeof text - strlen(text), "%s;",
                       json_string_value(json_array_get(level->warnings, i)));
    }
    return text;
}

/* `want` is "x0 y0 x1 y1," for each body, all of them upright boxes. */
#define assert_boxes(level, want) assert_string_equal(describe_boxes(level), want)

static inline const char *describe_boxes(const level *level)
{
    static char text[1024];
    if (level_failed(level)) return level->error;
    text[0] = '\0';
    for (size_t i = 0; i < level->count; i++) {
        const level_body *body = &level->bodies[i];
        carom_vec2 half = body->shape.half;
        assert_int_equal(body->shape.type, LEVEL_BOX);
        assert_near(body->angle, 0, 0);
        (void)snprintf(text + strlen(text), sizeof text - strlen(text), "%g %g %g %g,",
                       body->pos.x - half.x, body->pos.y - half.y, body->pos.x + half.x,
                       body->pos.y + half.y);
    }
    return text;
}

/* The keys of a body as it would be sent, with ids from 0. */
static inline json_t *sent_body(const level *level, size_t index)
{
    static json_t *body;
    json_decref(body);
    assert_string_equal(level->error, "");
    plan plan;
    json_t *usual = json_object();
    assert_true(plan_make(level, 0, 1 << 20, &plan));
    assert_in_range(index, 0, plan.count - 1);
    body = plan_describe(&plan, index, usual);
    json_decref(usual);
    plan_free(&plan);
    return body;
}

static inline json_t *sent_key(const level *level, size_t index, const char *key)
{
    return json_object_get(sent_body(level, index), key);
}

static inline json_t *sent_shape_key(const level *level, size_t index, const char *key)
{
    return json_object_get(sent_key(level, index, "shape"), key);
}

/* A missing value is "". Reals have a point, and count to five digits. */
#define assert_json(value, want) check_json(value, want, __FILE__, __LINE__)

static inline void check_json(const json_t *value, const char *want, const char *file, int line)
{
    const size_t flags = JSON_ENCODE_ANY | JSON_SORT_KEYS | JSON_REAL_PRECISION(5);
    json_t *wanted = json_loads(want, JSON_DECODE_ANY, NULL);
    assert_true(wanted || !*want);
    char got_text[2048] = "", wanted_text[2048] = "";
    json_dumpb(value, got_text, sizeof got_text - 1, flags);
    json_dumpb(wanted, wanted_text, sizeof wanted_text - 1, flags);
    json_decref(wanted);
    if (strcmp(got_text, wanted_text) == 0) return;
    print_error("got %s, want %s\n", got_text, wanted_text);
    _fail(file, line);
}

/* `want` is "1 2 3 ". */
#define assert_u32s(column, want) assert_string_equal(u32s_text(column), want)

static inline const char *u32s_text(const json_t *column)
{
    static char text[1024];
    text[0] = '\0';
    for (size_t at = 0; at < json_string_length(column); at += sizeof(uint32_t)) {
        uint32_t value;
        memcpy(&value, json_string_value(column) + at, sizeof value);
        (void)snprintf(text + strlen(text), sizeof text - strlen(text), "%u ", value);
    }
    return text;
}

#endif
