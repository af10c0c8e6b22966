/* A Tiled map. After a form feed comes what any tileset or template that it names holds. */
#include "levels.h"

typedef struct named_file {
    const uint8_t *data;
    size_t size;
} named_file;

static const char *load(void *user, const char *path, bytes *contents)
{
    const named_file *file = user;
    if (!file->data || !*path) return "no such file";
    return bytes_append(contents, file->data, file->size) ? NULL : "out of memory";
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const uint8_t *cut = memchr(data, '\f', size);
    const size_t map_size = cut ? (size_t)(cut - data) : size;
    named_file named = {cut ? cut + 1 : NULL, cut ? size - map_size - 1 : 0};
    const level_options options = {
        .scale = 1, .max_items = FUZZ_ITEMS, .load = load, .user = &named};

    uint8_t *map = copy_of(data, map_size);
    level level = {0};
    check_level(&level, level_read_tiled(&level, "maps/map", (char *)map, map_size, &options));
    free(map);
    return 0;
}
