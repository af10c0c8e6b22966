/* One of Tiled's .world files, with its maps. */
#include "levels.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    check_with_named("maps/all.world", data, size, FUZZ_MAP);
    return 0;
}
