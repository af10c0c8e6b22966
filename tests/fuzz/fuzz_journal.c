/* A durable world's file: as it is, and again with every checksum put right. */
#include "server/store/format.h"
#include "worlds.h"

static void mend_file(uint8_t *file, size_t size)
{
    uint32_t version, name_size;
    uint64_t part_size;
    if (size < 24) return;
    memcpy(&version, file + 8, 4);
    memcpy(&name_size, file + 12, 4);
    memcpy(&part_size, file + 16, 8);
    size_t at = 24 + ((size_t)name_size + 3) / 4 * 4 + 4;
    const size_t terms_size = version >= 2 ? sizeof(stop_terms) + 4 : 0;
    if (at + terms_size > size || part_size > size - at - terms_size) return;
    mend_checksum(file, at);
    mend_checksum(file + at, terms_size);
    at += terms_size;
    mend_checksum(file + at, part_size);
    for (at += part_size; size - at >= FRAME_HEAD_SIZE; at += FRAME_HEAD_SIZE + part_size) {
        memcpy(&part_size, file + at, 8);
        if (part_size > size - at - FRAME_HEAD_SIZE) part_size = size - at - FRAME_HEAD_SIZE;
        format_frame(file + at, FRAME_HEAD_SIZE + part_size);
    }
}

static void read_file(const uint8_t *file, size_t size)
{
    memory memory;
    memory_init(&memory, FUZZ_MEMORY);
    carom_context *context = carom_context_create(&memory.vital);
    stored_world stored;
    proto_error error;
    const proto_code code = format_read(context, file, size, true, &memory.worlds, &stored, &error);
    if (code == PROTO_OK) {
        REQUIRE(stored.journal_start <= stored.size && stored.size <= size, "strange sizes");
        use_up(context, stored.world, &memory);
    } else {
        REQUIRE(code == PROTO_OUT_OF_MEMORY || strstr(error.message, "offset"), error.message);
    }
    carom_context_destroy(context);
    REQUIRE(memory_used(&memory) == 0, "a leak");
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    uint8_t *file = copy_of(data, size);
    mend_file(file, size);
    if (memcmp(file, data, size) != 0) read_file(data, size);
    read_file(file, size);
    free(file);
    return 0;
}
