#include "shape/shape.h"

#include <string.h>

#include "geom/dvec2.h"
#include "shape/shape_store.h"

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

/* Of a field that is no array. */
static size_t value_size(const shape_field *field, int dims)
{
    return field->kind == FIELD_FLAG ? sizeof(bool)
                                     : shape_field_words(field, dims) * sizeof(uint32_t);
}

/* An array goes to `room`, which then moves past it. */
static void copy_field(carom_shape *kept, const carom_shape *given, const shape_field *field,
                       int dims, char **room)
{
    char *to = (char *)kept + field->offset;
    const char *from = (const char *)given + field->offset;
    memcpy(to, from, value_size(field, dims));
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

shape *shape_create(const carom_allocator *allocator, const carom_shape *given, int dims)
{
    const shape_descriptor *descriptor = shape_descriptor_of(given->type);
    heap heap = heap_make(allocator);
    shape *made = heap_alloc(&heap, block_size(given));
    if (!made) return NULL;
    *made = (shape){.given.type = given->type,
                    .heap = heap,
                    .references = 1,
                    .dims = (uint8_t)dims,
                    .hash = (uint64_t)(uintptr_t)made * 0x9E3779B97F4A7C15u >> 32};
    char *room = (char *)(made + 1);
    for (const shape_field *field = descriptor->fields; field->kind; field++) {
        copy_field(&made->given, given, field, dims, &room);
    }
    made->reach = reach_of(&made->given);
    bool is_built = descriptor->create ? descriptor->create(&made->heap, made, given, dims)
                                       : !descriptor->build || descriptor->build(&made->heap, made);
    if (is_built) return made;
    heap_free(&heap, made, block_size(given));
    return NULL;
}

void shape_release(shape *shape)
{
    if (!shape || atomic_fetch_sub_explicit(&shape->references, 1, memory_order_acq_rel) > 1)
        return;
    if (shape->store) shape_store_remove(shape);
    heap heap = shape->heap;
    if (shape->built) shape_descriptor_of(shape->given.type)->destroy(&heap, shape->built);
    heap_free(&heap, shape, block_size(&shape->given));
}

/* ---- Content ---- */

static bool is_array(const shape_field *field)
{
    return value_size(field, 2) == 0;
}

bool shape_has_arrays(carom_shape_type type)
{
    const shape_descriptor *descriptor = shape_descriptor_of(type);
    for (const shape_field *field = descriptor->fields; field->kind; field++) {
        if (is_array(field)) return true;
    }
    return descriptor->hash != NULL;
}

typedef struct field_bytes {
    const void *start;
    size_t size;
} field_bytes;

static field_bytes bytes_of(const carom_shape *given, const shape_field *field, int dims)
{
    if (!is_array(field)) {
        return (field_bytes){(const char *)given + field->offset, value_size(field, dims)};
    }
    return (field_bytes){shape_field_array(given, field).items, shape_field_bytes(given, field)};
}

shape_key shape_key_of(hash_key secret, const carom_shape *given, const shape *made, int dims)
{
    const shape_descriptor *descriptor = shape_descriptor_of(given->type);
    hasher hasher = hasher_start(secret);
    hasher_add_word(&hasher, (uint64_t)given->type << 2 | (uint64_t)dims);
    for (const shape_field *field = descriptor->fields; field->kind; field++) {
        const field_bytes bytes = bytes_of(given, field, dims);
        if (is_array(field)) hasher_add_word(&hasher, bytes.size);
        hasher_add(&hasher, bytes.start, bytes.size);
    }
    if (descriptor->hash) descriptor->hash(made, &hasher);
    return (shape_key){given, made, dims, hasher_finish(&hasher)};
}

bool shape_fields_are_equal(const carom_shape *a, const carom_shape *b, int dims)
{
    if (a->type != b->type) return false;
    for (const shape_field *field = shape_descriptor_of(a->type)->fields; field->kind; field++) {
        const field_bytes own = bytes_of(a, field, dims);
        const field_bytes other = bytes_of(b, field, dims);
        if (own.size != other.size) return false;
        if (own.size && memcmp(own.start, other.start, own.size) != 0) return false;
    }
    return true;
}

bool shape_matches(const shape *shape, const shape_key *key)
{
    if (!shape->by_content || shape->hash != key->hash || shape->dims != key->dims) return false;
    if (!shape_fields_are_equal(&shape->given, key->given, key->dims)) return false;
    const shape_descriptor *descriptor = shape_descriptor_of(shape->given.type);
    return !descriptor->equal || descriptor->equal(shape, key->made);
}
