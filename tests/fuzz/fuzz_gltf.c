/* A glTF or GLB file, with its buffer. */
#include "levels.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    check_with_named("scene.gltf", data, size, NULL);
    return 0;
}
