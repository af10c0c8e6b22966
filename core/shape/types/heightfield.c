/* A grid of heights, which answers as the mesh of two triangles a cell would. It has no interior.
 */
#include <carom/geom3.h>

#include "index/height_ray.h"
#include "shape/local_frame.h"
#include "shape/materials.h"
#include "shape/narrow.h"
#include "shape/parts.h"
#include "shape/triangle_ray.h"

static size_t cell_count(const carom_shape *given)
{
    return (size_t)(given->size[0] - 1) * (given->size[1] - 1);
}

static carom_status check_grid(carom_context *context, const carom_shape *given)
{
    const uint32_t *size = given->size;
    if (size[0] < 2 || size[1] < 2) {
        return context_fail(context, CAROM_BAD_ARGS,
                            "shape.size must be 2 or more samples each way, got [%u, %u]",
                            (unsigned)size[0], (unsigned)size[1]);
    }
    if ((uint64_t)size[0] * size[1] > CAROM_MAX_SAMPLES) {
        return context_fail(context, CAROM_TOO_LARGE,
                            "shape.size must make at most %d samples, got [%u, %u]",
                            CAROM_MAX_SAMPLES, (unsigned)size[0], (unsigned)size[1]);
    }
    TRY(check_vec(context, "shape.cell", given->cell, 2));
    double x = given->cell.x;
    double z = given->cell.y;
    if (x <= 0 || z <= 0) {
        return context_fail(context, CAROM_BAD_ARGS, "shape.cell must be > 0, got [%g, %g]", x, z);
    }
    double reach = greater(x * (size[0] - 1), z * (size[1] - 1));
    if (reach <= CAROM_MAX_REAL) return CAROM_OK;
    return context_fail(context, CAROM_BAD_ARGS,
                        "shape.cell times shape.size must be at most 1e9, got %g", reach);
}

static carom_status check(carom_context *context, const carom_shape *given, int dims)
{
    (void)dims;
    TRY(check_grid(context, given));
    size_t samples = (size_t)given->size[0] * given->size[1];
    size_t heights = given->heights ? given->height_count : 0;
    if (heights != samples) {
        return context_fail(context, CAROM_BAD_ARGS,
                            "shape.heights must have one for each of the %zu samples, got %zu",
                            samples, heights);
    }
    if (given->hole_count && !given->holes) {
        return context_fail(context, CAROM_BAD_ARGS, "shape.holes is NULL, but has a count");
    }
    for (size_t i = 0; i < given->hole_count; i++) {
        if (given->holes[i] < cell_count(given)) continue;
        return context_fail(context, CAROM_BAD_ARGS,
                            "shape.holes must be below %zu, the number of cells, got %u",
                            cell_count(given), (unsigned)given->holes[i]);
    }
    TRY(materials_check(context, &given->materials, cell_count(given), "cells"));
    return check_reals(context, "shape.heights", given->heights, samples);
}

/* ---- Building ---- */

static bool build(heap *heap, shape *shape)
{
    const carom_shape *given = &shape->given;
    const height_grid grid = {given->size[0] - 1, given->size[1] - 1, given->cell.x,
                              given->cell.y,      given->heights,     given->holes,
                              given->hole_count};
    height_tree *tree = heap_alloc(heap, sizeof *tree);
    if (!tree) return false;
    if (!height_tree_build(heap, tree, &grid)) {
        heap_free(heap, tree, sizeof *tree);
        return false;
    }
    dvec low = dvec_of(tree->bounds.min);
    shape->reach = dvec_length(dvec_greater(dvec_scale(low, -1), dvec_of(tree->bounds.max)));
    shape->built = tree;
    return true;
}

static void destroy(heap *heap, void *built)
{
    height_tree_free(heap, built);
    heap_free(heap, built, sizeof(height_tree));
}

/* ---- Bounds ---- */

static void fit(placed_shape *placed)
{
    const height_tree *tree = placed->shape->built;
    placed->box = world_box_around(&placed->place, tree->bounds);
}

static double reach_along(const void *built, dvec dir, work *work)
{
    return height_tree_reach(built, dir, work);
}

static carom_aabb3 tight_box(const placed_shape *placed, work *work)
{
    return world_box_by_reach(&placed->place, reach_along, placed->shape->built, work);
}

/* ---- Parts ---- */

/* Both of a cell's triangles have its diagonal. Half 0 has the corner along x, and half 1 that
 * along z. Their fronts face up. */
static inline void triangle_corners(const height_tree *tree, const height_cell *cell, uint32_t half,
                                    carom_vec3 corners[3])
{
    corners[0] = height_cell_corner(tree, cell, 0, 0);
    corners[1] = height_cell_corner(tree, cell, 1 - half, 1);
    corners[2] = height_cell_corner(tree, cell, 1, half);
}

static inline uint32_t triangle_number(const height_tree *tree, const height_cell *cell,
                                       uint32_t half)
{
    return 2 * (cell->column + tree->levels[0].columns * cell->row) + half;
}

/* Whether the walk's box stays on one side of the triangle's plane between the two times. */
static inline bool stays_clear(const height_tree *tree, const height_walk *walk,
                               const height_cell *cell, uint32_t half, double from, double to)
{
    const float(*corners)[2] = cell->corners;
    double rise_x = (double)corners[half][1] - corners[half][0];
    double rise_z = (double)corners[1][1 - half] - corners[0][1 - half];
    dvec normal = {-rise_x * tree->cell_z, tree->cell_x * tree->cell_z, -rise_z * tree->cell_x};
    dvec on_plane = {cell->column * tree->cell_x, corners[0][0], cell->row * tree->cell_z};
    double above = dvec_dot(normal, dvec_sub(walk->centre, on_plane));
    double rate = dvec_dot(normal, walk->dir);
    double first = above + rate * from;
    double last = above + rate * to;
    double reach =
        fabs(normal.x) * walk->half.x + normal.y * walk->half.y + fabs(normal.z) * walk->half.z;
    return lesser(first, last) > reach || greater(first, last) < -reach;
}

typedef struct triangle_walk {
    height_walk walk;
    const height_tree *tree;
    local_frame frame;
    part_search *search;
    bool along;
} triangle_walk;

static bool visit_triangles(height_walk *walk, const height_cell *cell, double from, double to)
{
    triangle_walk *state = (triangle_walk *)walk;
    part_search *search = state->search;
    shape_part part;
    part.one_way = (dvec){0, 0, 0};
    for (uint32_t half = 0; half < 2; half++) {
        if (state->along && stays_clear(state->tree, walk, cell, half, from, to)) continue;
        part.number = part.index = triangle_number(state->tree, cell, half);
        if (!search->skips_convex) {
            carom_vec3 corners[3];
            triangle_corners(state->tree, cell, half, corners);
            convex3_of_triangle(&part.convex3, world_point(&state->frame, dvec_of(corners[0])),
                                world_point(&state->frame, dvec_of(corners[1])),
                                world_point(&state->frame, dvec_of(corners[2])));
        }
        if (!search->visit(search, &part)) return false;
    }
    walk->limit = state->along ? search->limit : search->limit * state->frame.shrink;
    return true;
}

static bool search_triangles(const placed_shape *whole, part_search *search, bool along)
{
    triangle_walk state = {.tree = whole->shape->built,
                           .frame = local_frame_of(&whole->place),
                           .search = search,
                           .along = along};
    local_box box = local_box_of(&state.frame, search->probe, search->reach);
    state.walk = (height_walk){visit_triangles, search->work, search->limit,
                               box.centre,      box.half,     {0, 0, 0}};
    if (along) {
        state.walk.dir = local_direction(&state.frame, search->dir);
        return height_tree_walk_along(state.tree, &state.walk);
    }
    state.walk.limit *= state.frame.shrink;
    return height_tree_walk_near(state.tree, &state.walk);
}

static bool triangles_near(const placed_shape *whole, part_search *search)
{
    return search_triangles(whole, search, false);
}

static bool triangles_along(const placed_shape *whole, part_search *search)
{
    return search_triangles(whole, search, true);
}

static void triangle(const shape *shape, uint32_t number, carom_vec3 corners[3])
{
    const height_tree *tree = shape->built;
    uint32_t columns = tree->levels[0].columns;
    height_cell cell = height_tree_cell(tree, number / 2 % columns, number / 2 / columns);
    triangle_corners(tree, &cell, number % 2, corners);
}

static void place_triangle(const placed_shape *whole, const shape_part *part, placed_shape *placed)
{
    carom_vec3 corners[3];
    triangle(whole->shape, part->index, corners);
    placed_shape_of_triangle(placed, &whole->place, corners[0], corners[1], corners[2]);
}

typedef struct listing_walk {
    height_walk walk;
    const height_tree *tree;
    uint32_t *numbers;
    uint32_t count, most;
} listing_walk;

static bool list_cell(height_walk *walk, const height_cell *cell, double from, double to)
{
    (void)from, (void)to;
    listing_walk *list = (listing_walk *)walk;
    for (uint32_t half = 0; half < 2 && list->count < list->most; half++) {
        list->numbers[list->count++] = triangle_number(list->tree, cell, half);
    }
    return list->count < list->most;
}

static uint32_t list_in_box(const placed_shape *whole, dvec centre, dvec half, work *work,
                            uint32_t *numbers, uint32_t most)
{
    const local_frame frame = local_frame_of(&whole->place);
    const local_box box = local_box_around(&frame, centre, half);
    listing_walk list = {.walk = {list_cell, work, 0, box.centre, box.half, {0, 0, 0}},
                         .tree = whole->shape->built,
                         .most = most};
    list.numbers = numbers;
    height_tree_walk_near(list.tree, &list.walk);
    return list.count;
}

static const shape_parts triangles = {
    .near = triangles_near,
    .along = triangles_along,
    .place = place_triangle,
    .triangle = triangle,
    .list_in_box = list_in_box,
};

static uint32_t material(const shape *shape, uint32_t part)
{
    return carom_materials_get(&shape->given.materials, part / 2);
}

/* ---- Rays ---- */

typedef struct ray_walk {
    height_walk walk;
    const height_tree *tree;
    triangle_ray cast;
} ray_walk;

static bool cast_at_cell(height_walk *walk, const height_cell *cell, double from, double to)
{
    ray_walk *state = (ray_walk *)walk;
    for (uint32_t half = 0; half < 2; half++) {
        if (stays_clear(state->tree, walk, cell, half, from, to)) continue;
        work_spend(walk->work, RAY_TEST_WORK);
        carom_vec3 corners[3];
        triangle_corners(state->tree, cell, half, corners);
        triangle_ray_try(&state->cast, corners, triangle_number(state->tree, cell, half));
    }
    walk->limit = state->cast.first.t;
    return !triangle_ray_is_done(&state->cast);
}

static inline void start_ray(ray_walk *state, const height_tree *tree,
                             const triangle_target *target, const narrow_ray *ray, work *work)
{
    state->tree = tree;
    triangle_ray_start(&state->cast, target, ray);
    double reach = triangle_ray_reach(&state->cast);
    state->walk = (height_walk){cast_at_cell,
                                work,
                                ray->max_t,
                                local_point(&target->frame, ray->origin),
                                {reach, reach, reach},
                                local_direction(&target->frame, ray->dir)};
}

static bool raycast(const placed_shape *whole, const narrow_ray *ray, work *work,
                    narrow_ray_hit *hit)
{
    const height_tree *tree = whole->shape->built;
    const triangle_target target = triangle_target_of(whole);
    ray_walk state;
    start_ray(&state, tree, &target, ray, work);
    height_march march;
    march.path.walk = &state.walk;
    height_cast(tree, &march, 1, whole->simd);
    return triangle_ray_finish(&state.cast, hit);
}

_Static_assert((int)RAY_BUNDLE_SIZE <= (int)HEIGHT_BUNDLE_SIZE, "a tree must take a whole bundle");

typedef struct bundle_room {
    ray_walk states[RAY_BUNDLE_SIZE];
    height_march marches[RAY_BUNDLE_SIZE];
} bundle_room;

static void raycast_bundle(const placed_shape *whole, ray_bundle *bundle, work *work)
{
    const height_tree *tree = whole->shape->built;
    const triangle_target target = triangle_target_of(whole);
    bundle_room *room = bundle->room;
    for (uint32_t i = 0; i < bundle->count; i++) {
        start_ray(&room->states[i], tree, &target, &bundle->rays[i], work);
        room->marches[i].path.walk = &room->states[i].walk;
    }
    height_cast(tree, room->marches, bundle->count, whole->simd);
    for (uint32_t i = 0; i < bundle->count; i++) {
        triangle_ray_finish(&room->states[i].cast, &bundle->hits[i]);
    }
}

const shape_descriptor heightfield_descriptor = {
    .name = "heightfield",
    .traits = SHAPE_IN_3D | SHAPE_BOUNDED | SHAPE_SCENERY | SHAPE_NUMBERED_PARTS,
    .fields = {SHAPE_FIELD(FIELD_COUNTS2, size), SHAPE_FIELD(FIELD_VEC2, cell),
               SHAPE_ARRAY(FIELD_WORD_ARRAY, heights, height_count),
               SHAPE_ARRAY(FIELD_WORD_ARRAY, holes, hole_count),
               SHAPE_ARRAY(FIELD_MATERIALS, materials.values, materials.count)},
    .check = check,
    .build = build,
    .destroy = destroy,
    .load = load_by_parts,
    .fit = fit,
    .tight_box = tight_box,
    .parts = &triangles,
    .material = material,
    .raycast = raycast,
    .raycast_bundle = raycast_bundle,
    .bundle_room = sizeof(bundle_room),
};
