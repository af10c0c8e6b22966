/* A .tiled-project, beside a map that uses its classes. */
#include "levels.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    check_level("maps/map", fuzz_text(FUZZ_MAP), (fuzz_folder){{data, size}, true},
                (level_options){0});
    return 0;
}
