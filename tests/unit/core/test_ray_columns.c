/* A column of 3D rays takes short cuts, and must answer as its rays would one at a time. */
#include <carom/carom.h>

#include "support/allocator.h"

enum { TRIANGLES = 600, RAYS = 300, LEVEL = 5, OTHER_LAYER = 2 };

static carom_vec3 vertices[3 * TRIANGLES];
static uint32_t indices[3 * TRIANGLES];

static carom_vec3 near(rng *rng, carom_vec3 point, double reach)
{
    point.x += rng_real(rng, -reach, reach);
    point.y += rng_real(rng, -reach, reach);
    point.z += rng_real(rng, -reach, reach);
    return point;
}

static const carom_vec3 zero = {0, 0, 0};

static carom_body mesh_body(rng *rng, carom_id id, size_t triangles, bool rotated)
{
    carom_body body = carom_body_default(id);
    body.is_static = rng_below(rng, 2);
    body.pos = near(rng, zero, 3);
    if (rotated) body.rotation = (carom_quat){0.6f, 0, 0, 0.8f};
    body.shape = (carom_shape){.type = CAROM_SHAPE_MESH,
                               .vertices = vertices,
                               .vertex_count = 3 * triangles,
                               .indices = indices,
                               .index_count = 3 * triangles};
    return body;
}

/* The level and, on another layer, `others` bodies: balls, boxes and meshes, some as large. */
static carom_world *make_world(carom_context *context, rng *rng, uint32_t others)
{
    for (uint32_t i = 0; i < 3 * TRIANGLES; i++) {
        vertices[i] = i % 3 ? near(rng, vertices[i - 1], 3) : near(rng, zero, 10);
        indices[i] = i;
    }
    carom_settings settings = carom_settings_default(3);
    settings.simd = rng_below(rng, 2);
    carom_world *world;
    assert_int_equal(carom_world_create(context, &settings, NULL, &world), CAROM_OK);
    for (carom_id id = LEVEL; id <= LEVEL + others; id++) {
        size_t triangles = id == LEVEL ? TRIANGLES : 1 + rng_below(rng, TRIANGLES / 8);
        carom_body body = mesh_body(rng, id, triangles, rng_below(rng, 2));
        if (id != LEVEL) body.layer = OTHER_LAYER;
        if (id != LEVEL && id % 3) {
            body.pos = near(rng, zero, 10);
            body.shape = (carom_shape){.type = id % 2 ? CAROM_SHAPE_BALL : CAROM_SHAPE_BOX,
                                       .radius = 1,
                                       .half = {1, 2, 1}};
        }
        assert_int_equal(carom_world_insert(context, world, &body, 1, false), CAROM_OK);
    }
    return world;
}

typedef struct answers {
    carom_id ids[RAYS];
    uint32_t parts[RAYS];
    float t[RAYS];
    carom_vec3 normals[RAYS];
} answers;

static void cast_in_runs(carom_context *context, const carom_world *world, carom_rays rays,
                         const carom_filter *filter, size_t run, answers *got)
{
    rays.count = run;
    for (size_t first = 0; first < RAYS; first += run) {
        carom_ray_columns hits;
        assert_int_equal(
            carom_view_raycast_many(context, carom_world_now(world), &rays, filter, &hits),
            CAROM_OK);
        for (size_t i = 0; i < run; i++) {
            const float *normal = hits.normals + 3 * i;
            got->ids[first + i] = hits.ids[i];
            got->parts[first + i] = hits.parts[i];
            got->t[first + i] = hits.t[i];
            got->normals[first + i] = (carom_vec3){normal[0], normal[1], normal[2]};
        }
        rays.origins += 3 * run;
        rays.dirs += 3 * run;
        rays.skip += run;
    }
}

static void check_world(carom_context *context, rng *rng, uint32_t number)
{
    carom_world *world = make_world(context, rng, number % 4 * 6);
    carom_vec3 origins[RAYS], dirs[RAYS];
    carom_id skip[RAYS];
    for (size_t i = 0; i < RAYS; i++) {
        /* For a while the rays are nowhere near, so the level is given up and found again. */
        origins[i] = near(rng, zero, i > 60 && i < 140 && number % 3 == 0 ? 500 : 12);
        dirs[i] = i % 50 ? near(rng, zero, 2) : zero;
        skip[i] = rng_below(rng, 8) ? CAROM_NONE : LEVEL + rng_below(rng, 3);
    }
    carom_rays rays = {.origins = &origins->x, .dirs = &dirs->x, .skip = skip, .detail = true};
    rays.max_t = number % 5 ? 6 : INFINITY;
    rays.min_t = number % 7 ? (float)rng_below(rng, 2) : 7;
    const carom_filter filter = {.mask = number % 8 < 6 ? UINT32_MAX : 1};

    answers singly, together;
    cast_in_runs(context, world, rays, &filter, 1, &singly);
    cast_in_runs(context, world, rays, &filter, RAYS, &together);
    assert_memory_equal(&singly, &together, sizeof singly);

    rays.mode = CAROM_RAY_ANY;
    cast_in_runs(context, world, rays, &filter, RAYS, &together);
    size_t hits = 0;
    for (size_t i = 0; i < RAYS; i++) {
        assert_int_equal(together.ids[i] == CAROM_NONE, singly.ids[i] == CAROM_NONE);
        assert_true(together.t[i] >= singly.t[i]);
        hits += singly.ids[i] == LEVEL;
    }
    assert_true(hits > 10 || rays.min_t > 1);
    carom_world_destroy(world);
}

TEST(a_column_answers_as_its_rays_do_singly)
{
    carom_context *context = carom_context_create(NULL);
    rng rng = {21};
    for (uint32_t number = 0; number < 48; number++) check_world(context, &rng, number);
    carom_context_destroy(context);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_column_answers_as_its_rays_do_singly),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
