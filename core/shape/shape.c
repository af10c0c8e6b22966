#include "shape/shape.h"

#include <string.h>

#include "shape/mesh.h"
#include "shape/outline.h"

/* ---- Checking ---- */

static carom_status check_dims(carom_context *context, const char *type, int needed, int dims)
{
    if (dims == needed) return CAROM_OK;
    return context_fail(context, CAROM_BAD_ARGS, "shape.type %s needs a %dD world", type, needed);
}

static carom_status check_half(carom_context *context, carom_vec3 half, int dims)
{
    TRY(check_not_negative(context, "shape.half", half.x));
    TRY(check_not_negative(context, "shape.half", half.y));
    return check_not_negative(context, "shape.half", dims == 3 ? half.z : 0);
}

static carom_status check_ends(carom_context *context, const carom_shape *given, int dims)
{
    TRY(check_vec(context, "shape.a", given->a, dims));
    return check_vec(context, "shape.b", given->b, dims);
}

static carom_status check_points(carom_context *context, const carom_shape *given, size_t least)
{
    size_t count = given->points ? given->point_count : 0;
    if (count < least) {
        return context_fail(context, CAROM_BAD_ARGS,
                            "shape.points must have at least %zu points, got %zu", least, count);
    }
    if (count > CAROM_MAX_POINTS) {
        return context_fail(context, CAROM_TOO_LARGE,
                            "shape.points must have at most %d points, got %zu", CAROM_MAX_POINTS,
                            count);
    }
    return check_reals(context, "shape.points", (const float *)given->points, 2 * count);
}

static carom_status check_plane(carom_context *context, const carom_shape *given)
{
    TRY(check_vec(context, "shape.normal", given->normal, 3));
    TRY(check_vec(context, "shape.point", given->point, 3));
    if (!dvec_is_zero(dvec_of(given->normal))) return CAROM_OK;
    return context_fail(context, CAROM_BAD_ARGS, "shape.normal must not be zero");
}

static carom_status check_mesh(carom_context *context, const carom_shape *given)
{
    size_t count = given->indices ? given->index_count : 0;
    size_t vertex_count = given->vertices ? given->vertex_count : 0;
    if (count / 3 > CAROM_MAX_TRIANGLES) {
        return context_fail(context, CAROM_TOO_LARGE,
                            "shape.indices must have at most %d triangles, got %zu",
                            CAROM_MAX_TRIANGLES, count / 3);
    }
    if (count == 0 || count % 3 != 0) {
        return context_fail(context, CAROM_BAD_ARGS,
                            "shape.indices must have 3 for each of 1 or more triangles, got %zu",
                            count);
    }
    for (size_t i = 0; i < count; i++) {
        if (given->indices[i] < vertex_count) continue;
        return context_fail(context, CAROM_BAD_ARGS,
                            "shape.indices must be below %zu, the number of shape.vertices, got %u",
                            vertex_count, (unsigned)given->indices[i]);
    }
    return check_reals(context, "shape.vertices", (const float *)given->vertices, 3 * vertex_count);
}

carom_status shape_check(carom_context *context, const carom_shape *given, int dims)
{
    switch (given->type) {
    case CAROM_SHAPE_NONE: return CAROM_OK;
    case CAROM_SHAPE_BOX: return check_half(context, given->half, dims);
    case CAROM_SHAPE_BALL: return check_not_negative(context, "shape.radius", given->radius);
    case CAROM_SHAPE_CAPSULE:
        TRY(check_ends(context, given, dims));
        return check_not_negative(context, "shape.radius", given->radius);
    case CAROM_SHAPE_SEGMENT: return check_ends(context, given, dims);
    case CAROM_SHAPE_CHAIN:
        TRY(check_dims(context, "chain", 2, dims));
        return check_points(context, given, 2);
    case CAROM_SHAPE_POLYGON:
        TRY(check_dims(context, "polygon", 2, dims));
        return check_points(context, given, 3);
    case CAROM_SHAPE_TRIANGLE:
        TRY(check_dims(context, "triangle", 3, dims));
        TRY(check_ends(context, given, dims));
        return check_vec(context, "shape.c", given->c, dims);
    case CAROM_SHAPE_PLANE:
        TRY(check_dims(context, "plane", 3, dims));
        return check_plane(context, given);
    case CAROM_SHAPE_MESH:
        TRY(check_dims(context, "mesh", 3, dims));
        return check_mesh(context, given);
    }
    return context_fail(context, CAROM_BAD_ARGS, "shape.type must be a carom_shape_type, got %d",
                        (int)given->type);
}

/* ---- Making and releasing ---- */

/* The fields that its type reads, and zero in the rest. */
static carom_shape fields_in_use(const carom_shape *given, int dims)
{
    carom_shape kept = {.type = given->type};
    switch (given->type) {
    case CAROM_SHAPE_NONE: break;
    case CAROM_SHAPE_BOX: kept.half = vec_in_dims(given->half, dims); break;
    case CAROM_SHAPE_BALL: kept.radius = given->radius; break;
    case CAROM_SHAPE_CAPSULE:
    case CAROM_SHAPE_SEGMENT:
    case CAROM_SHAPE_TRIANGLE:
        kept.a = vec_in_dims(given->a, dims);
        kept.b = vec_in_dims(given->b, dims);
        if (given->type == CAROM_SHAPE_CAPSULE) kept.radius = given->radius;
        if (given->type == CAROM_SHAPE_TRIANGLE) kept.c = given->c;
        break;
    case CAROM_SHAPE_CHAIN:
    case CAROM_SHAPE_POLYGON:
        kept.closed = given->type == CAROM_SHAPE_CHAIN && given->closed;
        kept.point_count = given->point_count;
        break;
    case CAROM_SHAPE_PLANE:
        kept.normal = given->normal;
        kept.point = given->point;
        break;
    case CAROM_SHAPE_MESH:
        kept.vertex_count = given->vertex_count;
        kept.index_count = given->index_count;
        break;
    }
    return kept;
}

/* A shape's arrays follow it in the same block. */
static size_t block_size(const carom_shape *kept)
{
    return sizeof(shape) + kept->point_count * sizeof(carom_vec2) +
           kept->vertex_count * sizeof(carom_vec3) + kept->index_count * sizeof(uint32_t);
}

static const void *copy_array(char **room, const void *items, size_t size)
{
    if (size == 0) return NULL;
    const void *copy = memcpy(*room, items, size);
    *room += size;
    return copy;
}

static double further(double reach_squared, dvec point)
{
    return greater(reach_squared, dvec_dot(point, point));
}

static double reach_of(const carom_shape *kept)
{
    if (kept->type == CAROM_SHAPE_PLANE) return INFINITY;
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
    carom_shape kept = fields_in_use(given, dims);
    shape *made = heap_alloc(heap, block_size(&kept));
    if (!made) return NULL;
    char *room = (char *)(made + 1);
    kept.points = copy_array(&room, given->points, kept.point_count * sizeof(carom_vec2));
    kept.vertices = copy_array(&room, given->vertices, kept.vertex_count * sizeof(carom_vec3));
    kept.indices = copy_array(&room, given->indices, kept.index_count * sizeof(uint32_t));
    *made = (shape){.given = kept, .references = 1, .reach = reach_of(&kept)};

    if (kept.points) made->outline = outline_create(heap, &made->given);
    if (kept.indices) made->mesh = mesh_create(heap, &made->given);
    if ((kept.points && !made->outline) || (kept.indices && !made->mesh)) {
        shape_release(heap, made);
        return NULL;
    }
    return made;
}

void shape_release(heap *heap, shape *shape)
{
    if (!shape || --shape->references > 0) return;
    outline_destroy(heap, shape->outline);
    mesh_destroy(heap, shape->mesh);
    heap_free(heap, shape, block_size(&shape->given));
}
