/* A Wavefront OBJ file. */
#include "levels.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    check_level("mesh.obj", (fuzz_file){data, size}, (fuzz_folder){0}, (level_options){0});
    return 0;
}
