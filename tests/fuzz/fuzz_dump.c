/* A dump, whose checksum is put right first. */
#include "worlds.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    memory memory;
    memory_init(&memory, FUZZ_MEMORY);
    carom_context *context = carom_context_create(&memory.vital);
    uint8_t *dump = copy_of(data, size);
    mend_checksum(dump, size);

    carom_world *world;
    carom_status status = carom_world_restore(context, dump, size, true, &memory.worlds, &world);
    free(dump);
    if (status == CAROM_OK) {
        use_up(context, world, &memory);
    } else {
        REQUIRE(status == CAROM_BAD_ARGS || status == CAROM_OUT_OF_MEMORY, "a strange status");
    }
    carom_context_destroy(context);
    REQUIRE(memory_used(&memory) == 0, "a leak");
    return 0;
}
