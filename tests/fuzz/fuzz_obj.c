/* A Wavefront OBJ file. */
#include "levels.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const level_options options = {.scale = 1, .max_items = FUZZ_ITEMS};
    level level = {0};
    check_level(&level, level_read_obj(&level, "mesh.obj", (const char *)data, size, &options));
    return 0;
}
