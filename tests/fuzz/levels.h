/* For the targets that read level files. */
#ifndef CAROM_TESTS_FUZZ_LEVELS_H
#define CAROM_TESTS_FUZZ_LEVELS_H

#include "clients/cli/level/plan.h"
#include "clients/cli/level/wire.h"
#include "fuzz.h"

enum { FUZZ_ITEMS = 5000, FUZZ_BUDGET = 1000 };

typedef struct fuzz_file {
    const void *data;
    size_t size;
} fuzz_file;

static inline fuzz_file fuzz_text(const char *text)
{
    return (fuzz_file){text, strlen(text)};
}

/* The folder of the level. Every file that the level names has the same bytes. */
typedef struct fuzz_folder {
    fuzz_file named;
    bool has_project;
} fuzz_folder;

static inline const char *fuzz_load(void *user, const char *path, bytes *contents)
{
    const fuzz_folder *folder = user;
    if (!folder->named.data || !*path) return "no such file";
    return bytes_append(contents, folder->named.data, folder->named.size) ? NULL : "out of memory";
}

static inline const char *fuzz_list(void *user, const char *path, bytes *names)
{
    (void)path;
    static const char maps[] = "room-0-0.tmx\0room-2--1.tmj\0r\xC3\xA4um-\xFF.tmx";
    static const char project[] = "game.tiled-project";
    const fuzz_folder *folder = user;
    bool fine = bytes_append(names, maps, sizeof maps) &&
                (!folder->has_project || bytes_append(names, project, sizeof project));
    return fine ? NULL : "out of memory";
}

static inline const char *fuzz_resolve(void *user, const char *path, bytes *resolved)
{
    (void)user, (void)path;
    return bytes_append(resolved, "/maps", sizeof "/maps") ? NULL : "out of memory";
}

/* A refusal has a reason, and every body that was read can be sent, with data that fits. */
static inline void check_level(const char *path, fuzz_file file, fuzz_folder folder,
                               level_options options)
{
    options.scale = 1;
    options.max_items = FUZZ_ITEMS;
    options.files = (level_files){fuzz_load, fuzz_list, fuzz_resolve, &folder};
    uint8_t *copy = copy_of(file.data, file.size);
    level level = {0};
    bool was_read = level_read(&level, path, (const char *)copy, file.size, &options);
    free(copy);
    REQUIRE(was_read != level_failed(&level), level.error);
    REQUIRE(strcmp(level.error, "out of memory") != 0, "that hides the true cause");
    if (was_read) {
        plan plan;
        json_t *usual = json_object();
        REQUIRE(plan_make(&level, 0, FUZZ_BUDGET, &plan) && plan.count, "no plan");
        for (size_t i = 0; i < plan.count; i++) {
            json_t *body = plan_describe(&plan, i, usual), *data = json_object_get(body, "data");
            REQUIRE(body, "a number is not finite");
            REQUIRE(!data || options.rules || wire_size(data) <= CAROM_MAX_DATA, "too much data");
            json_decref(body);
        }
        json_decref(usual);
        plan_free(&plan);
    }
    level_free(&level);
}

/* After a form feed come the bytes of the files that the level names, in place of `named`. An odd
 * size of a 2D level asks for --tiles. */
static inline void check_with_named(const char *path, const uint8_t *data, size_t size,
                                    const char *named)
{
    const uint8_t *cut = memchr(data, '\f', size);
    const size_t own_size = cut ? (size_t)(cut - data) : size;
    fuzz_folder folder = {0};
    if (named) folder.named = fuzz_text(named);
    if (cut) folder.named = (fuzz_file){cut + 1, size - own_size - 1};
    bool tiles = size % 2 && !level_needs_assimp(path);
    check_level(path, (fuzz_file){data, own_size}, folder, (level_options){.tiles = tiles});
}

/* It has one of each thing that a class or a rule can bear on. */
#define FUZZ_MAP                                                                                   \
    "<map tilewidth='8' tileheight='8'><tileset firstgid='1' tilewidth='8' tileheight='8'>"        \
    "<tile id='0' type='Wall'/></tileset><group name='All' class='Loot'>"                          \
    "<layer name='Solid' width='2' height='1'><data encoding='csv'>1,2</data></layer>"             \
    "<objectgroup name='Things'><object name='door' type='Wall' width='2' height='3'><properties>" \
    "<property name='drops' type='class' propertytype='Loot'/>"                                    \
    "<property name='wet' value='true'/></properties></object>"                                    \
    "<object type='Spawn'><point/></object></objectgroup></group></map>"

#endif
