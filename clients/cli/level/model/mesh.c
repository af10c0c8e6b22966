#include "mesh.h"

#include <carom/polygon.h>
#include <math.h>
#include <xxhash.h>

#include "clients/cli/level/document.h"

enum { MAX_MATERIALS = 65536 };

uint32_t mesh_material(reader *reader, const char *key, const char *name)
{
    level *level = reader->level;
    const json_t *known = json_object_get(reader->material_numbers, key);
    if (known) return (uint32_t)json_integer_value(known);
    if (!level->materials) level->materials = json_array();
    if (!reader->material_numbers) reader->material_numbers = json_object();
    size_t number = json_array_size(level->materials);
    if (number == MAX_MATERIALS) {
        return reader_fail(reader, "it has more than %d materials", MAX_MATERIALS);
    }
    level_push(level, level->materials, document_string(name));
    level_put(level, reader->material_numbers, key, json_integer((json_int_t)number));
    return (uint32_t)number;
}

void meshes_finish(reader *reader)
{
    level *level = reader->level;
    if (json_array_size(level->materials) > 1 || !json_object_get(reader->material_numbers, "")) {
        return;
    }
    json_array_clear(level->materials);
    for (size_t i = 0; i < level->mesh_count; i++) bytes_free(&level->meshes[i].materials);
}

/* ---- Triangles ---- */

/* Looks at a face along `axis`, from behind if `mirrored`. */
static void flatten(const level_mesh *mesh, const uint32_t *corners, size_t count, int axis,
                    bool mirrored, carom_vec2 *flat)
{
    const float *coordinates = (const float *)(void *)mesh->vertices.data;
    for (size_t i = 0; i < count; i++) {
        const float *vertex = coordinates + 3 * (size_t)corners[i];
        float across = vertex[(axis + 1) % 3];
        flat[i] = (carom_vec2){mirrored ? -across : across, vertex[(axis + 2) % 3]};
    }
}

/* Takes the view in which the face looks largest, from the side where it runs counter-clockwise, so
 * that its triangles keep its winding. The halves of a face that crosses itself may cancel in every
 * view; then its first corner decides. */
static void flatten_best(const level_mesh *mesh, const uint32_t *corners, size_t count,
                         carom_vec2 *flat)
{
    int best = 0;
    float largest = 0;
    for (int view = 0; view < 6 && (view != 3 || largest == 0); view++) {
        flatten(mesh, corners, count, view % 3, false, flat);
        float area = carom_polygon_area(flat, view < 3 ? count : 3);
        if (fabsf(area) <= fabsf(largest)) continue;
        largest = area;
        best = view % 3;
    }
    flatten(mesh, corners, count, best, largest < 0, flat);
}

static bool triangulate(level_mesh *mesh, const uint32_t *corners, size_t count)
{
    carom_vec2 *flat = malloc(count * sizeof *flat);
    bool fine = flat && bytes_reserve(&mesh->indices, 3 * (count - 2) * sizeof *corners);
    if (fine) {
        uint32_t *indices = (uint32_t *)(void *)(mesh->indices.data + mesh->indices.size);
        size_t index_count = 0;
        flatten_best(mesh, corners, count, flat);
        fine = carom_polygon_triangulate(flat, count, NULL, indices, &index_count) == CAROM_OK;
        for (size_t i = 0; i < index_count; i++) indices[i] = corners[indices[i]];
        mesh->indices.size += index_count * sizeof *indices;
    }
    free(flat);
    return fine;
}

bool mesh_add_face(level *level, level_mesh *mesh, const uint32_t *corners, size_t count,
                   uint32_t material)
{
    bool fine = count == 3 ? bytes_append(&mesh->indices, corners, 3 * sizeof *corners)
                           : triangulate(mesh, corners, count);
    while (fine && 3 * mesh->materials.size < mesh->indices.size) {
        fine = bytes_append(&mesh->materials, &material, sizeof material);
    }
    return fine || level_out_of_memory(level);
}

/* ---- Welding ---- */

/* A table of vertex numbers plus 1, with a power of two of slots. Returns the slot that has the
 * vertex, or the empty one where it belongs. */
static uint32_t *slot_of(uint32_t *slots, size_t count, const bytes *vertices, const char *vertex)
{
    for (size_t at = XXH3_64bits(vertex, sizeof(carom_vec3));; at++) {
        uint32_t *slot = &slots[at & (count - 1)];
        if (!*slot) return slot;
        const char *held = vertices->data + (*slot - 1) * sizeof(carom_vec3);
        if (memcmp(held, vertex, sizeof(carom_vec3)) == 0) return slot;
    }
}

bool mesh_weld(level *level, level_mesh *mesh)
{
    size_t slot_count = 2;
    while (slot_count < 2 * mesh_vertex_count(mesh)) slot_count *= 2;
    uint32_t *slots = calloc(slot_count, sizeof *slots);
    uint32_t *indices = (uint32_t *)(void *)mesh->indices.data;
    bytes kept = {0};
    bool fine = slots && bytes_reserve(&kept, mesh->vertices.size);
    for (size_t i = 0; fine && i < mesh->indices.size / sizeof *indices; i++) {
        const char *vertex = mesh->vertices.data + indices[i] * sizeof(carom_vec3);
        uint32_t *slot = slot_of(slots, slot_count, &kept, vertex);
        if (!*slot) {
            fine = bytes_append(&kept, vertex, sizeof(carom_vec3));
            *slot = (uint32_t)(kept.size / sizeof(carom_vec3));
        }
        indices[i] = *slot - 1;
    }
    free(slots);
    bytes_free(&mesh->vertices);
    mesh->vertices = kept;
    return fine || level_out_of_memory(level);
}
