/* An LDtk project, with its level files. */
#include "levels.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    check_with_named("cave.ldtk", data, size, "{\"layerInstances\": []}");
    return 0;
}
