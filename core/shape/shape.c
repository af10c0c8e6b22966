#include "shape/shape.h"

#include <string.h>

#include "geom/dvec2.h"

carom_status shape_check(carom_context *context, const carom_shape *given, int dims)
{
    const shape_descriptor *descriptor = shape_descriptor_find((uint32_t)given->type);
    if (!descriptor) {
        return context_fail(context, CAROM_BAD_ARGS,
                            "shape.type must be a carom_shape_type, got %d", (int)given->type);
    }
    if (!(descriptor->traits & (dims == 2 ? SHAPE_IN_2D : SHAPE_IN_3D))) {
        return context_fail(context, CAROM_BAD_ARGS, "shape.type %s needs a %dD world",
                            descriptor->name, dims == 2 ? 3 : 2);
    }
    return descriptor->check(context, given, dims);
}

/* A shape's arrays follow it in the same block. */
static size_t block_size(const carom_shape *given)
{
    size_t size = sizeof(shape);
    for (const shape_field *field = shape_descriptor_of(given->type)->fields; field->kind;
         field++) {
        size += shape_field_bytes(given, field);
    }
    return size;
}

/* An array goes to `room`, which then moves past it. */
static void copy_field(carom_shape *kept, const carom_shape *given, const shape_field *field,
                       int dims, char **room)
{
    char *to = (char *)kept + field->offset;
    const char *from = (const char *)given + field->offset;
    memcpy(to, from, shape_field_words(field, dims) * sizeof(uint32_t));
    if (field->kind == FIELD_FLAG) memcpy(to, from, sizeof(bool));
    size_t size = shape_field_bytes(given, field);
    if (size == 0) return;
    shape_array array = shape_field_array(given, field);
    array.items = memcpy(*room, array.items, size);
    shape_field_set_array(kept, field, array);
    if (field->kind == FIELD_MATERIALS) kept->materials.width = given->materials.width;
    *room += size;
}

static double further(double reach_squared, dvec point)
{
    return greater(reach_squared, dvec_dot(point, point));
}

/* Right for a shape that lies within its radius of the hull of its vecs. Any other sets `reach`
 * as it is built. */
static double reach_of(const carom_shape *kept)
{
    if (!shape_is(kept->type, SHAPE_BOUNDED)) return INFINITY;
    double squared = further(further(0, dvec_of(kept->half)), dvec_of(kept->a));
    squared = further(further(squared, dvec_of(kept->b)), dvec_of(kept->c));
    for (size_t i = 0; i < kept->point_count; i++) {
        squared = further(squared, dvec2_lift(dvec2_of(kept->points[i])));
    }
    for (size_t i = 0; i < kept->vertex_count; i++) {
        squared = further(squared, dvec_of(kept->vertices[i]));
    }
    return sqrt(squared) + kept->radius;
}

shape *shape_create(heap *heap, const carom_shape *given, int dims)
{
    const shape_descriptor *descriptor = shape_descriptor_of(given->type);
    shape *made = heap_alloc(heap, block_size(given));
    if (!made) return NULL;
    *made = (shape){.given.type = given->type, .references = 1};
    char *room = (char *)(made + 1);
    for (const shape_field *field = descriptor->fields; field->kind; field++) {
        copy_field(&made->given, given, field, dims, &room);
    }
    made->reach = reach_of(&made->given);
    if (!descriptor->build || descriptor->build(heap, made)) return made;
    heap_free(heap, made, block_size(given));
    return NULL;
}

void shape_release(heap *heap, shape *shape)
{
    if (!shape || --shape->references > 0) return;
    if (shape->built) shape_descriptor_of(shape->given.type)->destroy(heap, shape->built);
    heap_free(heap, shape, block_size(&shape->given));
}
