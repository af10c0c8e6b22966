#include "shape/materials.h"

carom_status materials_check(carom_context *context, const carom_materials *materials, size_t count,
                             const char *things)
{
    if (!materials->values && materials->count == 0) return CAROM_OK;
    size_t given = materials->values ? materials->count : 0;
    if (given != count) {
        return context_fail(context, CAROM_BAD_ARGS,
                            "shape.materials must have one for each of the %zu %s, got %zu", count,
                            things, given);
    }
    if (materials->width != 1 && materials->width != 2 && materials->width != 4) {
        return context_fail(context, CAROM_BAD_ARGS,
                            "shape.materials must be 1, 2 or 4 bytes wide, got %u",
                            (unsigned)materials->width);
    }
    for (size_t i = 0; materials->width == 4 && i < count; i++) {
        uint32_t material = carom_materials_get(materials, i);
        if (material <= CAROM_MAX_MATERIAL) continue;
        return context_fail(context, CAROM_BAD_ARGS, "shape.materials must be at most %d, got %u",
                            CAROM_MAX_MATERIAL, (unsigned)material);
    }
    return CAROM_OK;
}

void write_materials(serializer *writer, const carom_materials *materials)
{
    write_word(writer, (uint32_t)materials->count);
    if (materials->count == 0) return;
    write_word(writer, materials->width);
    size_t size = materials->count * materials->width;
    write_array(writer, materials->values, size / WORD);
    if (size % WORD == 0) return;
    uint32_t last = 0;
    memcpy(&last, (const char *)materials->values + (size - size % WORD), size % WORD);
    write_word(writer, last);
}

carom_materials read_materials(deserializer *reader)
{
    carom_materials materials = {.count = read_word(reader)};
    if (materials.count == 0) return materials;
    materials.width = read_word(reader);
    uint64_t size = (uint64_t)materials.count * materials.width;
    materials.values = read_array(reader, (size + WORD - 1) / WORD);
    return materials;
}
