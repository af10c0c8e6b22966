/* A Tiled map, with a tileset or template. */
#include "levels.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    check_with_named("maps/map", data, size, NULL);
    return 0;
}
