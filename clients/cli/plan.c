#include "plan.h"

enum { BODY_COST = 400, POINT_COST = 48, UNUSED = 0 };

size_t body_cost(const carom_body *body)
{
    const carom_shape *shape = &body->shape;
    return BODY_COST + shape->point_count * POINT_COST +
           shape->vertex_count * sizeof *shape->vertices +
           shape->index_count * sizeof *shape->indices;
}

static bool has_room(const carom_body *part, size_t budget)
{
    const size_t dearest_triangle = 3 * (sizeof(carom_vec3) + sizeof(uint32_t));
    size_t triangles = part->shape.index_count / 3;
    return (triangles < CAROM_MAX_TRIANGLES && body_cost(part) + dearest_triangle <= budget);
}

/* Gives `part` the triangles from `first` on that fit, with just the vertices that they use.
 * `numbers` has for each vertex its place in the part plus 1, and is all UNUSED before and after.
 */
static bool cut_part(const carom_shape *mesh, size_t first, size_t budget, uint32_t *numbers,
                     carom_body *part)
{
    carom_shape *shape = &part->shape;
    *shape = (carom_shape){.type = CAROM_SHAPE_MESH};
    const uint32_t *old = mesh->indices + first;
    do {
        for (int corner = 0; corner < 3; corner++) {
            uint32_t *number = &numbers[old[shape->index_count++]];
            if (*number == UNUSED) *number = (uint32_t)++shape->vertex_count;
        }
    } while (first + shape->index_count < mesh->index_count && has_room(part, budget));

    carom_vec3 *vertices = calloc(shape->vertex_count + 1, sizeof *vertices);
    uint32_t *indices = calloc(shape->index_count, sizeof *indices);
    shape->vertices = vertices;
    shape->indices = indices;
    if (!vertices || !indices) return false;
    for (size_t i = 0; i < shape->index_count; i++) {
        indices[i] = numbers[old[i]] - 1;
        vertices[indices[i]] = mesh->vertices[old[i]];
    }
    for (size_t i = 0; i < shape->index_count; i++) numbers[old[i]] = UNUSED;
    return true;
}

static bool add_mesh(bytes *bodies, carom_body body, size_t budget)
{
    const carom_shape mesh = body.shape;
    uint32_t *numbers = calloc(mesh.vertex_count, sizeof *numbers);
    bool fine = numbers != NULL;
    for (size_t first = 0; fine && first < mesh.index_count; first += body.shape.index_count) {
        fine = cut_part(&mesh, first, budget, numbers, &body) &&
               bytes_append(bodies, &body, sizeof body);
        if (!fine) level_free_shape(&body.shape);
    }
    free(numbers);
    return fine;
}

bool plan_make(const level *level, const carom_body *model, size_t budget, plan *plan)
{
    bytes bodies = {0};
    bool fine = bytes_reserve(&bodies, level->count * sizeof *model);
    for (size_t i = 0; fine && i < level->count; i++) {
        const level_piece *piece = &level->pieces[i];
        carom_body body = *model;
        body.shape = piece->shape;
        body.pos = (carom_vec3){piece->pos.x, piece->pos.y, 0};
        body.scale = (carom_vec3){piece->scale.x, piece->scale.y, 1};
        body.angle = piece->angle;
        fine = body.shape.type == CAROM_SHAPE_MESH ? add_mesh(&bodies, body, budget)
                                                   : bytes_append(&bodies, &body, sizeof body);
    }
    *plan = (struct plan){(carom_body *)(void *)bodies.data, bodies.size / sizeof *model, 0};
    for (size_t i = 0; i < plan->count; i++) {
        plan->bodies[i].id += (carom_id)i;
        plan->cost += body_cost(&plan->bodies[i]);
    }
    return fine;
}

void plan_free(plan *plan)
{
    for (size_t i = 0; i < plan->count; i++) {
        carom_shape *shape = &plan->bodies[i].shape;
        if (shape->type == CAROM_SHAPE_MESH) level_free_shape(shape);
    }
    free(plan->bodies);
}
