#include "shape/descriptor.h"

#include <string.h>

extern const shape_descriptor none_descriptor;
extern const shape_descriptor box_descriptor;
extern const shape_descriptor ball_descriptor;
extern const shape_descriptor capsule_descriptor;
extern const shape_descriptor segment_descriptor;
extern const shape_descriptor chain_descriptor;
extern const shape_descriptor polygon_descriptor;
extern const shape_descriptor triangle_descriptor;
extern const shape_descriptor plane_descriptor;
extern const shape_descriptor mesh_descriptor;
extern const shape_descriptor hull_descriptor;
extern const shape_descriptor cylinder_descriptor;
extern const shape_descriptor heightfield_descriptor;
extern const shape_descriptor tiles_descriptor;

/* clang-format off */
const shape_descriptor *const shape_descriptors[] = {
    [CAROM_SHAPE_NONE] = &none_descriptor,
    [CAROM_SHAPE_BOX] = &box_descriptor,
    [CAROM_SHAPE_BALL] = &ball_descriptor,
    [CAROM_SHAPE_CAPSULE] = &capsule_descriptor,
    [CAROM_SHAPE_SEGMENT] = &segment_descriptor,
    [CAROM_SHAPE_CHAIN] = &chain_descriptor,
    [CAROM_SHAPE_POLYGON] = &polygon_descriptor,
    [CAROM_SHAPE_TRIANGLE] = &triangle_descriptor,
    [CAROM_SHAPE_PLANE] = &plane_descriptor,
    [CAROM_SHAPE_MESH] = &mesh_descriptor,
    [CAROM_SHAPE_HULL] = &hull_descriptor,
    [CAROM_SHAPE_CYLINDER] = &cylinder_descriptor,
    [CAROM_SHAPE_HEIGHTFIELD] = &heightfield_descriptor,
    [CAROM_SHAPE_TILES] = &tiles_descriptor,
};
/* clang-format on */

enum { TYPE_COUNT = sizeof shape_descriptors / sizeof(const shape_descriptor *) };

_Static_assert(TYPE_COUNT <= 16, "a body's flags have four bits for its shape's type");

const shape_descriptor *shape_descriptor_find(uint32_t type)
{
    return type < TYPE_COUNT ? shape_descriptors[type] : NULL;
}

shape_array shape_field_array(const carom_shape *shape, const shape_field *field)
{
    shape_array array;
    memcpy((void *)&array.items, (const char *)shape + field->offset, sizeof array.items);
    memcpy(&array.count, (const char *)shape + field->count_offset, sizeof array.count);
    return array;
}

size_t shape_field_bytes(const carom_shape *shape, const shape_field *field)
{
    if (field->kind == FIELD_MATERIALS) return shape->materials.count * shape->materials.width;
    size_t words = shape_field_item_words(field);
    return words ? shape_field_array(shape, field).count * words * sizeof(uint32_t) : 0;
}

void shape_field_set_array(carom_shape *shape, const shape_field *field, shape_array array)
{
    memcpy((char *)shape + field->offset, (const void *)&array.items, sizeof array.items);
    memcpy((char *)shape + field->count_offset, &array.count, sizeof array.count);
}
