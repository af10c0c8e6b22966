/* A .world file: maps at places of their own, listed or found by a pattern in its folder. */
#include "clients/cli/level/document.h"
#include "tiled.h"

/* Steps of backtracking for one name. */
enum { MATCH_LIMIT = 100000 };

typedef struct world {
    tiled tiled;
    reader *reader;
    size_t map_count;
    json_t *listed; /* has their names as its keys */
    bytes names;    /* in the folder */
} world;

static void add_map(world *world, const char *name, point offset)
{
    reader *reader = world->reader;
    const char *own_path = reader->at.path;
    char *path = reader_path(reader, own_path, name);
    json_t *root = path ? document_load(reader, path, "map") : NULL;
    if (root) {
        reader->at.path = path;
        tiled_add_map(&world->tiled, root, offset, name);
        reader->at.path = own_path;
    }
    world->map_count++;
    json_decref(root);
    free(path);
}

static void read_listed(world *world, const json_t *entry)
{
    reader *reader = world->reader;
    const char *name = field_string(reader, entry, "fileName");
    point offset;
    offset.x = field_number(reader, entry, "x", 0);
    offset.y = field_number(reader, entry, "y", 0);
    if (!*name) reader_fail(reader, "each of its maps needs a fileName");
    if (reader_failed(reader)) return;
    level_put(reader->level, world->listed, name, json_null());
    add_map(world, name, offset);
}

/* Free the result. Tiled's patterns are Qt's, which are PCRE2's. */
static pcre2_code *compile(reader *reader, const char *text)
{
    int error;
    PCRE2_SIZE at;
    pcre2_code *code = pcre2_compile((PCRE2_SPTR)text, PCRE2_ZERO_TERMINATED,
                                     PCRE2_UTF | PCRE2_MATCH_INVALID_UTF, &error, &at, NULL);
    if (!code) {
        PCRE2_UCHAR reason[128];
        pcre2_get_error_message(error, reason, sizeof reason);
        reader_fail(reader, "the pattern \"%.128s\" is damaged: %s", text, (const char *)reason);
        return NULL;
    }
    uint32_t groups = 0;
    pcre2_pattern_info(code, PCRE2_INFO_CAPTURECOUNT, &groups);
    if (groups == 2) return code;
    reader_fail(reader, "the pattern \"%.128s\" must capture x and y, but has %u groups", text,
                groups);
    pcre2_code_free(code);
    return NULL;
}

/* As in Tiled, what is no whole number counts as 0. */
static double captured(pcre2_match_data *match, uint32_t group)
{
    char digits[16], *end;
    PCRE2_SIZE size = sizeof digits;
    if (pcre2_substring_copy_bynumber(match, group, (PCRE2_UCHAR *)digits, &size) != 0) return 0;
    long long number = strtoll(digits, &end, 10);
    return *end ? 0 : (double)number;
}

/* A pattern need not match to the end, so it also finds an editor's backups and pictures. */
static bool is_map_name(const char *name)
{
    static const char *const extensions[] = {".tmx", ".tmj", ".json", ".xml"};
    for (size_t i = 0; i < sizeof extensions / sizeof *extensions; i++) {
        if (name[0] != '.' && path_has_extension(name, extensions[i])) return true;
    }
    return false;
}

static void add_matches(world *world, const json_t *pattern, const pcre2_code *code,
                        pcre2_match_data *match, pcre2_match_context *limits)
{
    reader *reader = world->reader;
    const char *text = field_string(reader, pattern, "regexp");
    frame place = frame_shift(0, 0);
    place.across.x = field_number(reader, pattern, "multiplierX", 1);
    place.down.y = field_number(reader, pattern, "multiplierY", 1);
    place.origin.x = field_number(reader, pattern, "offsetX", 0);
    place.origin.y = field_number(reader, pattern, "offsetY", 0);
    size_t before = world->map_count;
    const bytes *names = &world->names;
    for (size_t at = 0; at < names->size && reader_spend(reader, 1);) {
        const char *name = names->data + at;
        at += strlen(name) + 1;
        if (!is_map_name(name) || json_object_get(world->listed, name)) continue;
        int found = pcre2_match(code, (PCRE2_SPTR)name, PCRE2_ZERO_TERMINATED, 0, 0, match, limits);
        if (found >= 0) {
            add_map(world, name,
                    frame_point(place, (point){captured(match, 1), captured(match, 2)}));
        } else if (found != PCRE2_ERROR_NOMATCH) {
            reader_fail(reader, "the pattern \"%.128s\" takes too long on %s", text, name);
        }
    }
    if (world->map_count == before && !reader_failed(reader)) {
        level_warn(reader->level, "%s: the pattern \"%.128s\" adds no map", reader->at.path, text);
    }
}

static void read_pattern(world *world, const json_t *pattern)
{
    pcre2_code *code = compile(world->reader, field_string(world->reader, pattern, "regexp"));
    pcre2_match_data *match = pcre2_match_data_create(3, NULL);
    pcre2_match_context *limits = pcre2_match_context_create(NULL);
    if (code && match && limits) {
        pcre2_set_match_limit(limits, MATCH_LIMIT);
        add_matches(world, pattern, code, match, limits);
    } else {
        level_out_of_memory(world->reader->level);
    }
    pcre2_match_context_free(limits);
    pcre2_match_data_free(match);
    pcre2_code_free(code);
}

static void list_folder(world *world)
{
    reader *reader = world->reader;
    const level_files *files = &reader->options->files;
    char *folder = reader_path(reader, reader->at.path, ".");
    const char *problem = folder ? files->list(files->user, folder, &world->names) : NULL;
    if (problem) reader_fail(reader, "cannot list its folder: %s", problem);
    free(folder);
}

void tiled_read_world(reader *reader, const json_t *root)
{
    world world = {.tiled = tiled_begin(reader), .reader = reader, .listed = json_object()};
    const json_t *maps = field_list(reader, root, "maps");
    for (size_t i = 0; i < json_array_size(maps) && !reader_failed(reader); i++) {
        read_listed(&world, json_array_get(maps, i));
    }
    const json_t *patterns = field_list(reader, root, "patterns");
    if (json_array_size(patterns)) list_folder(&world);
    for (size_t i = 0; i < json_array_size(patterns) && !reader_failed(reader); i++) {
        read_pattern(&world, json_array_get(patterns, i));
    }
    if (world.map_count == 0) reader_fail(reader, "the world has no maps");
    bytes_free(&world.names);
    json_decref(world.listed);
    tiled_end(&world.tiled);
}
