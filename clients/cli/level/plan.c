#include "plan.h"

#include "wire.h"

enum { BODY_COST = 400, VALUE_COST = 16, UNUSED = 0 };

/* ---- Costs ---- */

static size_t json_cost(json_t *value)
{
    size_t cost = value ? VALUE_COST + json_string_length(value) : 0, index;
    const char *key;
    json_t *item;
    json_array_foreach(value, index, item) cost += json_cost(item);
    json_object_foreach(value, key, item) cost += VALUE_COST + strlen(key) + json_cost(item);
    return cost;
}

static size_t mesh_cost(const level_mesh *mesh)
{
    return mesh->vertices.size + mesh->indices.size + mesh->materials.size;
}

static size_t cells_cost(const level_grid *grid)
{
    return (size_t)grid->width * grid->height * sizeof *grid->cells;
}

static size_t shape_cost(const plan_step *step)
{
    const level_shape *shape = &step->body->shape;
    if (step->like != CAROM_NONE) return 0;
    if (shape->grid) {
        return json_cost(shape->grid->palette) + (step->cells_follow ? 0 : cells_cost(shape->grid));
    }
    if (!step->mesh) return shape->point_count * 3 * VALUE_COST;
    if (shape->type == LEVEL_MESH) return mesh_cost(step->mesh);
    return step->mesh->vertices.size / sizeof(carom_vec3) * 4 * VALUE_COST;
}

bool plan_step_divides(const plan_step *step)
{
    if (step->body->shape.grid) return !step->cells_follow;
    return step->body->shape.type == LEVEL_MESH && step->mesh &&
           step->mesh->indices.size > 3 * sizeof(uint32_t);
}

/* ---- Cutting meshes ---- */

static bool has_room(const level_mesh *part, size_t budget)
{
    const size_t dearest_triangle = 3 * sizeof(carom_vec3) + 4 * sizeof(uint32_t);
    return part->indices.size / (3 * sizeof(uint32_t)) < CAROM_MAX_TRIANGLES &&
           BODY_COST + mesh_cost(part) + dearest_triangle <= budget;
}

/* Gives `part` the triangles from corner `first` on that fit, with just the vertices that they use.
 * `numbers` has for each vertex its place in the part plus 1, and is all UNUSED before and after.
 */
static bool cut_part(const level_mesh *mesh, size_t first, size_t budget, uint32_t *numbers,
                     level_mesh *part)
{
    const uint32_t *corners = (const uint32_t *)(void *)mesh->indices.data;
    const uint32_t *materials = (const uint32_t *)(void *)mesh->materials.data;
    const carom_vec3 *vertices = (const carom_vec3 *)(void *)mesh->vertices.data;
    size_t at = first;
    bool fine = true;
    do {
        if (materials)
            fine &= bytes_append(&part->materials, &materials[at / 3], sizeof *materials);
        for (size_t end = at + 3; at < end; at++) {
            uint32_t *number = &numbers[corners[at]];
            if (*number == UNUSED) {
                fine &= bytes_append(&part->vertices, &vertices[corners[at]], sizeof *vertices);
                *number = (uint32_t)(part->vertices.size / sizeof *vertices);
            }
            fine &= bytes_append(&part->indices, &(uint32_t){*number - 1}, sizeof *corners);
        }
    } while (fine && at < mesh->indices.size / sizeof *corners && has_room(part, budget));
    while (at > first) numbers[corners[--at]] = UNUSED;
    return fine;
}

static bool cut_mesh(const level_mesh *mesh, size_t budget, bytes *parts)
{
    uint32_t *numbers = calloc(mesh->vertices.size / sizeof(carom_vec3), sizeof *numbers);
    bool fine = numbers != NULL;
    for (size_t done = 0; fine && done < mesh->indices.size;) {
        level_mesh part = {0};
        fine = cut_part(mesh, done / sizeof *numbers, budget, numbers, &part) &&
               bytes_append(parts, &part, sizeof part);
        done += part.indices.size;
        if (!fine) level_mesh_free(&part);
    }
    free(numbers);
    return fine;
}

/* ---- Steps ---- */

typedef struct planner {
    plan *plan;
    size_t budget;
    bytes steps;
    size_t *first_steps; /* for each mesh, the step that first has it plus 1; or UNUSED */
} planner;

static bool add_step(planner *planner, plan_step step)
{
    step.cost = BODY_COST + json_cost(step.body->keys);
    step.cells_follow = step.body->shape.grid && step.cost + shape_cost(&step) > planner->budget;
    step.cost += shape_cost(&step);
    planner->plan->cost += step.cost + (step.cells_follow ? cells_cost(step.body->shape.grid) : 0);
    planner->plan->count++;
    return bytes_append(&planner->steps, &step, sizeof step);
}

static bool add_body(planner *planner, const level_body *body)
{
    plan *plan = planner->plan;
    const level_shape *shape = &body->shape;
    bool has_mesh = shape->type == LEVEL_MESH || shape->type == LEVEL_HULL;
    if (!has_mesh || json_object_get(body->keys, "shape")) {
        return add_step(planner, (plan_step){.body = body, .like = CAROM_NONE});
    }
    const level_mesh *parts = &plan->level->meshes[shape->mesh];
    size_t count = 1, first = planner->first_steps[shape->mesh];
    if (first == UNUSED) planner->first_steps[shape->mesh] = plan->count + 1;
    if (shape->type == LEVEL_MESH) {
        bytes *cut = &plan->parts[shape->mesh];
        if (first == UNUSED && !cut_mesh(parts, planner->budget, cut)) return false;
        parts = (const level_mesh *)(void *)cut->data;
        count = cut->size / sizeof *parts;
    }
    for (size_t i = 0; i < count; i++) {
        carom_id like = first == UNUSED ? CAROM_NONE : plan->first_id + (carom_id)(first - 1 + i);
        if (!add_step(planner, (plan_step){.body = body, .mesh = &parts[i], .like = like})) {
            return false;
        }
    }
    return true;
}

bool plan_make(const level *level, carom_id first_id, size_t budget, plan *plan)
{
    *plan = (struct plan){.level = level,
                          .first_id = first_id,
                          .parts = calloc(level->mesh_count + 1, sizeof *plan->parts)};
    planner planner = {.plan = plan,
                       .budget = budget,
                       .first_steps = calloc(level->mesh_count + 1, sizeof(size_t))};
    bool fine = plan->parts && planner.first_steps;
    for (size_t i = 0; fine && i < level->count; i++) fine = add_body(&planner, &level->bodies[i]);
    plan->steps = (plan_step *)(void *)planner.steps.data;
    free(planner.first_steps);
    return fine;
}

void plan_free(plan *plan)
{
    for (size_t i = 0; plan->parts && i < plan->level->mesh_count; i++) {
        level_mesh *parts = (level_mesh *)(void *)plan->parts[i].data;
        for (size_t n = 0; n < plan->parts[i].size / sizeof *parts; n++) level_mesh_free(&parts[n]);
        free(parts);
    }
    free(plan->parts);
    free(plan->steps);
}

static json_t *describe_shape(const plan_step *step)
{
    const level_shape *shape = &step->body->shape;
    if (step->like != CAROM_NONE) {
        return json_pack("{ss sI}", "type", "like", "id", (json_int_t)step->like);
    }
    switch (shape->type) {
    case LEVEL_TILES: return wire_tiles(shape->grid, !step->cells_follow);
    case LEVEL_MESH: return wire_mesh(step->mesh);
    case LEVEL_HULL: return wire_hull(step->mesh);
    default: return wire_flat_shape(shape);
    }
}

json_t *plan_describe(const plan *plan, size_t index, json_t *usual)
{
    const plan_step *step = &plan->steps[index];
    const level_body *body = step->body;
    bool has_shape = body->shape.type != LEVEL_NO_SHAPE && !json_object_get(body->keys, "shape");
    json_t *keys = json_pack("{sI}", "id", (json_int_t)plan->first_id + (json_int_t)index);
    if (json_object_update(keys, usual) == 0 &&
        (!has_shape || json_object_set_new(keys, "shape", describe_shape(step)) == 0) &&
        wire_put_body(keys, body, plan->level->dims)) {
        return keys;
    }
    json_decref(keys);
    return NULL;
}

json_t *plan_summary(const plan *plan, carom_id parent)
{
    json_int_t first_id = plan->first_id, count = (json_int_t)plan->count, triangles = 0;
    json_t *summary = json_pack("{sI sI sI}", "bodies", count, "first_id", first_id, "last_id",
                                first_id + count - 1);
    json_t *grids = json_array();
    int failed =
        parent != CAROM_NONE && json_object_set_new(summary, "parent", json_integer(parent));
    for (json_int_t i = 0; i < count; i++) {
        const plan_step *step = &plan->steps[i];
        if (step->mesh && step->body->shape.type == LEVEL_MESH) {
            triangles += (json_int_t)(step->mesh->indices.size / (3 * sizeof(uint32_t)));
        } else if (step->body->shape.grid) {
            json_t *entry = json_pack("{sI}", "id", first_id + i);
            failed |= json_object_update(entry, step->body->shape.grid->source);
            failed |= json_array_append_new(grids, entry);
        }
    }
    if (plan->level->has_tiles) failed |= json_object_set(summary, "tiles", grids);
    json_decref(grids);
    if (plan->level->dims == 3) {
        json_t *materials = plan->level->materials;
        failed |= json_object_set_new(summary, "triangles", json_integer(triangles));
        failed |= json_object_set_new(summary, "materials",
                                      materials ? json_incref(materials) : json_array());
    }
    if (failed) json_decref(summary);
    return failed ? NULL : summary;
}

bool plan_next_fill(const level_grid *grid, size_t budget, plan_fill *fill)
{
    fill->x += fill->width;
    if (fill->x == grid->width) *fill = (plan_fill){.y = fill->y + fill->height};
    if (fill->y == grid->height) return false;
    size_t cells = budget > BODY_COST ? (budget - BODY_COST) / sizeof *grid->cells + 1 : 1;
    size_t columns = grid->width - fill->x, rows = cells / grid->width;
    fill->width = (uint32_t)(cells < columns ? cells : columns);
    if (rows > grid->height - fill->y) rows = grid->height - fill->y;
    fill->height = rows ? (uint32_t)rows : 1;
    return true;
}
