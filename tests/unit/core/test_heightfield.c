/* Height fields, held against the mesh of their triangles. */
#include <string.h>

#include <carom/carom.h>

#include "support/allocator.h"

enum { FIELD = 1, MAX_SIDE = 150, MAX_CELLS = MAX_SIDE * MAX_SIDE };

/* The same ground twice. The mesh has no triangles where the field has holes. */
typedef struct twins {
    carom_context *context;
    carom_world *field, *mesh;
    carom_body body;
    float heights[MAX_CELLS];
    uint32_t holes[MAX_CELLS];
    uint16_t materials[MAX_CELLS];
    carom_vec3 vertices[MAX_CELLS];
    uint32_t indices[6 * MAX_CELLS];
    uint32_t part_of_triangle[2 * MAX_CELLS];
} twins;

static carom_vec3 random_vec(rng *rng, double reach)
{
    carom_vec3 vec;
    vec.x = rng_real(rng, -reach, reach);
    vec.y = rng_real(rng, -reach, reach);
    vec.z = rng_real(rng, -reach, reach);
    return vec;
}

static carom_vec3 along(carom_vec3 from, carom_vec3 way, float times)
{
    return (carom_vec3){from.x + way.x * times, from.y + way.y * times, from.z + way.z * times};
}

static carom_world *world_with(carom_context *context, const carom_body *body)
{
    carom_settings settings = carom_settings_default(3);
    carom_world *world;
    assert_int_equal(carom_world_create(context, &settings, NULL, &world), CAROM_OK);
    assert_int_equal(carom_world_insert(context, world, body, 1, false), CAROM_OK);
    return world;
}

static carom_shape random_field(twins *twins, rng *rng)
{
    carom_shape field = {
        .type = CAROM_SHAPE_HEIGHTFIELD, .heights = twins->heights, .holes = twins->holes};
    uint32_t most = rng_below(rng, 2) ? MAX_SIDE : 12;
    field.size[0] = 2 + rng_below(rng, most - 1);
    field.size[1] = 2 + rng_below(rng, most - 1);
    field.cell.x = rng_real(rng, 0.1, 2);
    field.cell.y = rng_real(rng, 0.1, 2);
    field.height_count = (size_t)field.size[0] * field.size[1];
    double roughness = rng_below(rng, 3) * 1.5;
    for (uint32_t i = 0; i < field.height_count; i++) {
        uint32_t x = i % field.size[0], z = i / field.size[0];
        twins->heights[i] = (float)(roughness * (sin(x * 0.2) + rng_real(rng, 0, 0.5)));
        twins->vertices[i] =
            (carom_vec3){(float)x * field.cell.x, twins->heights[i], (float)z * field.cell.y};
    }
    uint32_t cells = (field.size[0] - 1) * (field.size[1] - 1);
    uint32_t hole_share = rng_below(rng, 3) * 4;
    for (uint32_t i = 0; i < cells; i++) {
        twins->materials[i] = (uint16_t)rng_next(rng);
        if (i != cells / 2 && rng_below(rng, 10) < hole_share) twins->holes[field.hole_count++] = i;
    }
    field.materials = (carom_materials){twins->materials, cells, 2};
    return field;
}

static carom_shape mesh_of(twins *twins, const carom_shape *field)
{
    carom_shape mesh = {.type = CAROM_SHAPE_MESH,
                        .vertices = twins->vertices,
                        .vertex_count = field->height_count,
                        .indices = twins->indices};
    uint32_t width = field->size[0];
    for (uint32_t cell = 0, hole = 0; cell < field->materials.count; cell++) {
        if (hole < field->hole_count && field->holes[hole] == cell) {
            hole++;
            continue;
        }
        uint32_t first = cell + cell / (width - 1), last = first + width + 1;
        const uint32_t corners[] = {first, last, first + 1, first, last - 1, last};
        memcpy(twins->indices + mesh.index_count, corners, sizeof corners);
        twins->part_of_triangle[mesh.index_count / 3] = 2 * cell;
        twins->part_of_triangle[mesh.index_count / 3 + 1] = 2 * cell + 1;
        mesh.index_count += 6;
    }
    return mesh;
}

static twins *twins_create(rng *rng, bool placed)
{
    twins *made = calloc(1, sizeof *made);
    assert_non_null(made);
    made->context = carom_context_create(NULL);
    carom_body body = carom_body_default(FIELD);
    body.shape = random_field(made, rng);
    if (placed) {
        carom_vec3 axis = random_vec(rng, 1);
        body.rotation = (carom_quat){axis.x, axis.y, axis.z, 1};
        body.pos = random_vec(rng, 500);
        body.axis_scale = (carom_vec3){1.5f, -0.75f, 1};
    }
    made->body = body;
    made->field = world_with(made->context, &body);
    body.shape = mesh_of(made, &body.shape);
    made->mesh = world_with(made->context, &body);
    return made;
}

static void twins_destroy(twins *twins)
{
    carom_world_destroy(twins->field);
    carom_world_destroy(twins->mesh);
    carom_context_destroy(twins->context);
    free(twins);
}

static carom_body_state state_in(const twins *twins, const carom_world *world)
{
    carom_body_state state;
    assert_int_equal(carom_view_get(twins->context, carom_world_now(world), FIELD, &state),
                     CAROM_OK);
    return state;
}

/* Where a random sample is in the world, so that rays at it meet corners and edges. */
static carom_vec3 random_sample(const twins *twins, rng *rng)
{
    carom_vec3 local = twins->vertices[rng_below(rng, (uint32_t)twins->body.shape.height_count)];
    carom_body_state state = state_in(twins, twins->field);
    carom_vec3 at = along(state.world_pos, state.world_axes[0], local.x);
    at = along(at, state.world_axes[1], local.y);
    return along(at, state.world_axes[2], local.z);
}

static carom_ray_hit cast(const twins *twins, const carom_world *world, const carom_raycast *ray)
{
    carom_ray_hits found;
    assert_int_equal(carom_view_raycast(twins->context, carom_world_now(world), ray, NULL, &found),
                     CAROM_OK);
    return found.count ? found.hits[0] : (carom_ray_hit){.id = CAROM_NONE};
}

TEST(rays_hit_the_triangle_that_they_hit_in_the_mesh)
{
    rng rng = {1};
    size_t hits = 0;
    for (int round = 0; round < 40; round++) {
        twins *twins = twins_create(&rng, round % 2);
        for (int i = 0; i < 500; i++) {
            carom_raycast ray = {.to = random_sample(twins, &rng), .max_t = INFINITY};
            ray.origin = along(ray.to, random_vec(&rng, 1), i % 3 ? 3 : 100);
            if (i % 5 == 0) ray.origin.x = ray.to.x;
            if (i % 7 == 0) ray.origin.z = ray.to.z;
            ray.dir = i % 4 ? along(ray.to, ray.origin, -1) : random_vec(&rng, 1);
            ray.has_to = i % 11 == 0;
            carom_ray_hit got = cast(twins, twins->field, &ray);
            carom_ray_hit want = cast(twins, twins->mesh, &ray);
            assert_int_equal(got.id, want.id);
            if (want.id == CAROM_NONE) continue;
            hits++;
            assert_near(got.t, want.t, 0);
            assert_memory_equal(&got.normal, &want.normal, sizeof got.normal);
            assert_int_equal(got.part, twins->part_of_triangle[want.part]);
            assert_int_equal(got.material, twins->materials[got.part / 2]);
            assert_int_equal(want.material, CAROM_NONE);
        }
        twins_destroy(twins);
    }
    assert_true(hits > 8000);
}

enum { COLUMN = 400 };

typedef struct column {
    carom_vec3 origins[COLUMN], dirs[COLUMN];
} column;

/* From one sample to another, so that they skim the ground, often along a grid line or a diagonal;
 * and a few straight down, or from far away. */
static void draw_column(const twins *twins, rng *rng, float aside, column *rays)
{
    for (int i = 0; i < COLUMN; i++) {
        carom_vec3 to = along(random_sample(twins, rng), random_vec(rng, 1), aside);
        carom_vec3 from = along(random_sample(twins, rng), random_vec(rng, 1), i % 3 ? 2 : 0.05f);
        carom_vec3 cell = twins->body.shape.cell;
        if (i % 5 == 0) from = along(to, (carom_vec3){cell.x, 0.1f, i % 2 ? cell.y : 0}, 32);
        if (i % 17 == 0) from = along(to, (carom_vec3){0, 1, 0}, 5);
        if (i % 19 == 0) to = along(to, random_vec(rng, 1), 0.05f);
        if (i % 19 == 0) from = along(to, random_vec(rng, 1), 1000);
        rays->origins[i] = from;
        rays->dirs[i] = along(to, from, -1);
    }
}

/* Returns how many hit. */
static size_t cast_column(const twins *twins, const carom_world *world, const column *rays,
                          float *t, uint32_t *parts)
{
    const carom_rays query = {COLUMN, &rays->origins->x, &rays->dirs->x, .max_t = 1.5f,
                              .detail = true};
    carom_ray_columns found;
    assert_int_equal(
        carom_view_raycast_many(twins->context, carom_world_now(world), &query, NULL, &found),
        CAROM_OK);
    size_t hits = 0;
    for (int i = 0; i < COLUMN; i++) {
        bool hit = found.ids[i] != CAROM_NONE;
        t[i] = found.t[i];
        parts[i] =
            hit && world == twins->mesh ? twins->part_of_triangle[found.parts[i]] : found.parts[i];
        hits += hit;
    }
    return hits;
}

TEST(a_column_of_rays_hits_as_in_the_mesh_on_every_instruction_set)
{
    rng rng = {12};
    size_t hits = 0;
    for (int round = 0; round < 40; round++) {
        twins *twins = twins_create(&rng, round % 4 == 0);
        carom_settings settings = carom_settings_default(3);
        settings.simd = false;
        carom_world *portable;
        assert_int_equal(carom_world_create(twins->context, &settings, NULL, &portable), CAROM_OK);
        assert_int_equal(carom_world_insert(twins->context, portable, &twins->body, 1, false),
                         CAROM_OK);
        column rays;
        /* A turned sample is rounded, and a skim within eps of it may count as a hit or not. */
        draw_column(twins, &rng, round % 4 ? 0 : 0.05f, &rays);
        float t[3][COLUMN];
        uint32_t parts[3][COLUMN];
        const carom_world *worlds[] = {twins->mesh, twins->field, portable};
        for (int k = 0; k < 3; k++) {
            hits += cast_column(twins, worlds[k], &rays, t[k], parts[k]);
            assert_memory_equal(t[k], t[0], sizeof t[0]);
            assert_memory_equal(parts[k], parts[0], sizeof parts[0]);
        }
        carom_world_destroy(portable);
        twins_destroy(twins);
    }
    assert_true(hits > 20000);
}

static void compare_parts(const twins *twins, const carom_probe *probe)
{
    static uint32_t wanted[2 * MAX_CELLS];
    carom_parts got, want;
    carom_context *context = twins->context;
    assert_int_equal(
        carom_view_query_parts(context, carom_world_now(twins->mesh), FIELD, probe, &want),
        CAROM_OK);
    for (size_t i = 0; i < want.count; i++) wanted[i] = twins->part_of_triangle[want.parts[i]];
    assert_int_equal(
        carom_view_query_parts(context, carom_world_now(twins->field), FIELD, probe, &got),
        CAROM_OK);
    assert_int_equal(got.count, want.count);
    for (size_t i = 0; i < got.count; i++) {
        assert_int_equal(got.parts[i], wanted[i]);
        assert_int_equal(got.materials[i], twins->materials[wanted[i] / 2]);
    }
}

static bool compare_sweeps(const twins *twins, const carom_probe *probe, carom_vec3 delta)
{
    carom_sweep_hit hits[2];
    const carom_world *worlds[] = {twins->field, twins->mesh};
    for (int i = 0; i < 2; i++) {
        assert_int_equal(carom_view_sweep(twins->context, carom_world_now(worlds[i]), probe, delta,
                                          NULL, &hits[i]),
                         CAROM_OK);
    }
    assert_int_equal(hits[0].id, hits[1].id);
    double length = hypotf(hypotf(delta.x, delta.y), delta.z);
    assert_near(hits[0].t * length, hits[1].t * length, 1e-3);
    return hits[0].id == FIELD && hits[0].t > 0;
}

static void compare_distances(const twins *twins, carom_vec3 point)
{
    const carom_nearest nearest = {.point = point, .k = 1, .max_distance = INFINITY};
    const carom_world *worlds[] = {twins->field, twins->mesh};
    float distances[2];
    for (int i = 0; i < 2; i++) {
        carom_neighbours found;
        assert_int_equal(
            carom_view_nearest(twins->context, carom_world_now(worlds[i]), &nearest, NULL, &found),
            CAROM_OK);
        assert_int_equal(found.count, 1);
        assert_int_not_equal(found.neighbours[0].part, CAROM_NONE);
        distances[i] = found.neighbours[0].distance;
    }
    assert_near(distances[0], distances[1], 1e-5);
}

TEST(probes_touch_and_sweep_as_they_do_in_the_mesh)
{
    rng rng = {2};
    size_t hits = 0;
    for (int round = 0; round < 30; round++) {
        twins *twins = twins_create(&rng, round % 2);
        carom_aabb3 got = state_in(twins, twins->field).box;
        carom_aabb3 want = state_in(twins, twins->mesh).box;
        assert_memory_equal(&got, &want, sizeof got);
        for (int i = 0; i < 100; i++) {
            static const carom_shape_type types[] = {CAROM_SHAPE_BALL, CAROM_SHAPE_BOX,
                                                     CAROM_SHAPE_CAPSULE};
            float size = rng_real(&rng, 0, i % 10 ? 1 : 12);
            const carom_shape shape = {types[i % 3], .radius = size, .half = {size, 0.5f, size},
                                       .b = {0, 1, 0}};
            carom_probe probe = {CAROM_PROBE_SHAPE, .shape = &shape, .rotation = {0, 0, 0, 1}};
            carom_vec3 away = random_vec(&rng, i % 4 ? 3 : 60);
            probe.pos = along(random_sample(twins, &rng), away, 1);
            compare_parts(twins, &probe);
            compare_distances(twins, probe.pos);
            hits += compare_sweeps(twins, &probe, along(away, away, -2.5f));
        }
        twins_destroy(twins);
    }
    assert_true(hits > 1000);
}

TEST(a_field_of_only_holes_is_met_by_nothing)
{
    carom_context *context = carom_context_create(NULL);
    carom_body body = carom_body_default(FIELD);
    body.shape = (carom_shape){CAROM_SHAPE_HEIGHTFIELD, .size = {2, 2},
                               .cell = {1, 1, 0},       .heights = (const float[4]){0},
                               .height_count = 4,       .holes = (const uint32_t[]){0, 0},
                               .hole_count = 2};
    carom_world *world = world_with(context, &body);
    const carom_view *view = carom_world_now(world);
    const carom_probe around = {CAROM_PROBE_BOX, .box = {{-2, -2, -2}, {2, 2, 2}}};
    carom_ids touched;
    assert_int_equal(
        carom_view_query(context, view, &around, NULL, (carom_query_options){0}, &touched),
        CAROM_OK);
    assert_int_equal(touched.count, 0);
    const carom_nearest nearest = {.k = 1, .max_distance = INFINITY};
    carom_neighbours near;
    assert_int_equal(carom_view_nearest(context, view, &nearest, NULL, &near), CAROM_OK);
    assert_int_equal(near.count, 0);
    carom_world_destroy(world);
    carom_context_destroy(context);
}

TEST(an_insert_that_runs_out_of_memory_leaks_nothing)
{
    rng rng = {5};
    twins *twins = twins_create(&rng, false);
    carom_status status = CAROM_OUT_OF_MEMORY;
    for (size_t allowed = 0; status == CAROM_OUT_OF_MEMORY; allowed++) {
        ledger ledger = {0};
        carom_allocator allocator = ledger_allocator(&ledger);
        carom_settings settings = carom_settings_default(3);
        carom_world *world;
        assert_int_equal(carom_world_create(twins->context, &settings, &allocator, &world),
                         CAROM_OK);
        ledger.fail_from = ledger.calls + allowed + 1;
        status = carom_world_insert(twins->context, world, &twins->body, 1, false);
        carom_world_destroy(world);
        assert_int_equal(ledger.bytes, 0);
    }
    assert_int_equal(status, CAROM_OK);
    twins_destroy(twins);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(rays_hit_the_triangle_that_they_hit_in_the_mesh),
        cmocka_unit_test(a_column_of_rays_hits_as_in_the_mesh_on_every_instruction_set),
        cmocka_unit_test(probes_touch_and_sweep_as_they_do_in_the_mesh),
        cmocka_unit_test(a_field_of_only_holes_is_met_by_nothing),
        cmocka_unit_test(an_insert_that_runs_out_of_memory_leaks_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
