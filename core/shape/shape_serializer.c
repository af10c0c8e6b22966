#include "shape/shape_serializer.h"

#include "shape/materials.h"

/* In the count of a shape's first array: its later arrays are stored too. */
#define HAS_LATER_ARRAYS 0x80000000u

static bool has_later_arrays(const carom_shape *shape)
{
    for (const shape_field *field = shape_descriptor_of(shape->type)->fields; field->kind;
         field++) {
        if (field->is_later && shape_field_array(shape, field).count) return true;
    }
    return false;
}

void shape_write(serializer *writer, const carom_shape *shape, int dims)
{
    if (shape_descriptor_of(shape->type)->write) {
        shape_descriptor_of(shape->type)->write(writer, shape, dims);
        return;
    }
    bool has_later = false;
    for (const shape_field *field = shape_descriptor_of(shape->type)->fields; field->kind;
         field++) {
        if (field->is_later && !has_later) return;
        const char *member = (const char *)shape + field->offset;
        size_t count = shape_field_words(field, dims);
        if (count) {
            uint32_t *words = writer_take(writer, count);
            for (size_t i = 0; i < count; i++) memcpy(words + i, member + i * WORD, WORD);
        } else if (field->kind == FIELD_MATERIALS) {
            write_materials(writer, &shape->materials);
        } else if (shape_field_item_words(field)) {
            shape_array array = shape_field_array(shape, field);
            bool announces = !has_later && has_later_arrays(shape);
            has_later |= announces;
            write_word(writer, (uint32_t)array.count | (announces ? HAS_LATER_ARRAYS : 0));
            write_array(writer, array.items, array.count * shape_field_item_words(field));
        }
    }
}

void shape_read(deserializer *reader, carom_shape *shape, int dims)
{
    if (shape_descriptor_of(shape->type)->read) {
        shape_descriptor_of(shape->type)->read(reader, shape, dims);
        return;
    }
    bool has_later = false;
    for (const shape_field *field = shape_descriptor_of(shape->type)->fields; field->kind;
         field++) {
        if (field->is_later && !has_later) return;
        char *member = (char *)shape + field->offset;
        if (shape_field_words(field, dims)) {
            read_into(reader, member, shape_field_words(field, dims));
        } else if (field->kind == FIELD_MATERIALS) {
            shape->materials = read_materials(reader);
        } else if (shape_field_item_words(field)) {
            uint32_t count = read_word(reader);
            has_later |= (count & HAS_LATER_ARRAYS) != 0;
            shape_array array = {.count = count & ~HAS_LATER_ARRAYS};
            array.items = read_array(reader, (uint64_t)array.count * shape_field_item_words(field));
            shape_field_set_array(shape, field, array);
        }
    }
}
