/* Tile maps, held against a world in which each cell is a body whose id is the cell's number. */
#include "support/allocator.h"
#include "support/game.h"
#include "world/view.h"

enum { MAP = 1 << 20, WALKER, MAX_CELLS = 1 << 16, KINDS = 6, SEEDS = 6, ROUNDS = 100 };

/* A few eps at the coordinates used. */
#define CLOSE 2e-3

typedef struct twins {
    int dims;
    rng rng;
    carom_context *context;
    carom_world *tiles, *bodies;
    carom_body body;
    carom_body_state state;
    carom_tile palette[KINDS];
    uint32_t cells[MAX_CELLS];
    uint32_t filled[MAX_CELLS], filled_count;
} twins;

typedef enum placing { SHIFTED, ROTATED, STRETCHED, PLACINGS } placing;

static carom_vec3 along(carom_vec3 from, carom_vec3 way, float times)
{
    return (carom_vec3){from.x + way.x * times, from.y + way.y * times, from.z + way.z * times};
}

static float dot(carom_vec3 a, carom_vec3 b)
{
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

static carom_vec3 any_vec(twins *twins, float reach)
{
    carom_vec3 vec = random_vec(&twins->rng, twins->dims, reach);
    vec.z *= 4;
    return vec;
}

/* ---- Making twins ---- */

static void fill_palette(twins *twins)
{
    static const carom_vec2 ramp[] = {{-0.5f, -0.5f}, {0.5f, -0.5f}, {0.5f, 0.5f}};
    static const carom_vec2 notch[] = {
        {-0.5f, -0.5f}, {0.5f, -0.5f}, {0.5f, 0.5f}, {0, -0.2f}, {-0.5f, 0.5f}};
    static const carom_vec3 wedge[] = {
        {-0.5f, -0.5f, -0.5f}, {0.5f, -0.5f, -0.5f}, {0, -0.5f, 0.5f}, {0, 0.5f, 0}};
    carom_tile *palette = twins->palette;
    palette[1].one_way.y = 1;
    palette[2].shape = (carom_shape){.type = CAROM_SHAPE_BALL, .radius = 0.4f};
    palette[3].shape = (carom_shape){.type = CAROM_SHAPE_BOX, .half = {0.5f, 0.2f, 0.3f}};
    palette[4].shape = (carom_shape){.type = CAROM_SHAPE_POLYGON, .points = ramp, .point_count = 3};
    palette[5].shape =
        (carom_shape){.type = CAROM_SHAPE_POLYGON, .points = notch, .point_count = 5};
    if (twins->dims == 2) return;
    palette[4].shape =
        (carom_shape){.type = CAROM_SHAPE_HULL, .vertices = wedge, .vertex_count = 4};
    palette[5].shape = (carom_shape){
        .type = CAROM_SHAPE_CYLINDER, .a = {0, -0.5f, 0}, .b = {0, 0.3f, 0}, .radius = 0.4f};
}

/* Clumps in empty space, so that there are inner faces, and chunks to skip. */
static void fill_cells(twins *twins, uint32_t kinds)
{
    rng *rng = &twins->rng;
    const uint32_t *size = twins->body.shape.size;
    const uint32_t count = size[0] * size[1] * size[2];
    for (int clump = 0; clump < 12; clump++) {
        const uint32_t first = rng_below(rng, count);
        for (int i = 0; i < 60; i++) {
            uint32_t cell = first + rng_below(rng, 4);
            cell += size[0] * rng_below(rng, 4);
            cell += size[0] * size[1] * rng_below(rng, size[2] > 1 ? 3 : 1);
            twins->cells[cell % count] = one_in(rng, 2) ? 300 : 1 + rng_below(rng, kinds);
        }
    }
    twins->body.shape.cells = twins->cells;
    twins->body.shape.cell_count = count;
    for (uint32_t i = 0; i < count; i++) {
        if (twins->cells[i]) twins->filled[twins->filled_count++] = i;
    }
}

/* In cells. */
static carom_vec3 cell_corner(const twins *twins, uint32_t part)
{
    const uint32_t *size = twins->body.shape.size;
    const uint32_t row = part / size[0], layer = row / size[1];
    return (carom_vec3){(float)(part % size[0]), (float)(row % size[1]), (float)layer};
}

static carom_vec3 times(carom_vec3 a, carom_vec3 b)
{
    return (carom_vec3){a.x * b.x, a.y * b.y, a.z * b.z};
}

/* A 3D parent cannot be stretched, so each child is. */
static void add_equal_bodies(twins *twins)
{
    const carom_shape *map = &twins->body.shape;
    carom_body root = twins->body;
    root.shape.type = CAROM_SHAPE_NONE;
    root.axis_scale = (carom_vec3){1, 1, 1};
    assert_ok(carom_world_insert(twins->context, twins->bodies, &root, 1, 0));
    for (uint32_t i = 0; i < twins->filled_count; i++) {
        const uint32_t part = twins->filled[i], value = twins->cells[part];
        const carom_tile tile =
            value <= map->palette_count ? map->palette[value - 1] : (carom_tile){0};
        carom_body body = carom_body_default(part);
        body.parent = MAP;
        body.is_static = true;
        body.shape = tile.shape;
        body.one_way = tile.one_way;
        if (!tile.shape.type) {
            body.shape.type = CAROM_SHAPE_BOX;
            body.shape.half = along((carom_vec3){0, 0, 0}, map->cell, 0.5f);
        }
        body.pos = times(along(cell_corner(twins, part), (carom_vec3){1, 1, 1}, 0.5f), map->cell);
        body.pos = times(body.pos, twins->body.axis_scale);
        body.axis_scale = twins->body.axis_scale;
        assert_ok(carom_world_insert(twins->context, twins->bodies, &body, 1, 0));
    }
}

static twins *twins_create(int dims, uint64_t seed, placing placing, uint32_t kinds)
{
    static const uint32_t sizes[2][3][3] = {{{9, 7, 1}, {300, 170, 1}, {3, 900, 1}},
                                            {{6, 5, 4}, {50, 30, 41}, {200, 1, 90}}};
    twins *made = calloc(1, sizeof *made);
    assert_non_null(made);
    made->dims = dims;
    made->rng = (rng){seed};
    made->context = carom_context_create(NULL);
    const carom_settings settings = carom_settings_default(dims);
    assert_ok(carom_world_create(made->context, &settings, NULL, &made->tiles));
    assert_ok(carom_world_create(made->context, &settings, NULL, &made->bodies));

    if (dims == 3 && placing == STRETCHED && kinds > 2) kinds = 2;
    carom_body *body = &made->body;
    *body = carom_body_default(MAP);
    body->is_static = true;
    body->shape = (carom_shape){.type = CAROM_SHAPE_TILES, .cell = {1, 1.25f, 1.5f}};
    body->shape.palette = made->palette;
    body->shape.palette_count = kinds;
    memcpy(body->shape.size, sizes[dims - 2][seed % 3], sizeof body->shape.size);
    fill_palette(made);
    fill_cells(made, kinds);
    body->pos = (carom_vec3){-20, 3, -7};
    if (placing == ROTATED || (placing == STRETCHED && seed % 2)) {
        body->angle = rng_real(&made->rng, -3, 3);
        body->rotation = random_rotation(&made->rng);
    }
    if (placing == STRETCHED && dims == 2) body->scale = (carom_vec3){-0.7f, 1.1f, 1};
    if (placing == STRETCHED && dims == 3) body->axis_scale = (carom_vec3){-0.7f, 1.1f, 0.9f};
    assert_ok(carom_world_insert(made->context, made->tiles, body, 1, 0));
    assert_ok(carom_view_get(made->context, carom_world_now(made->tiles), MAP, &made->state));
    add_equal_bodies(made);
    return made;
}

static void twins_destroy(twins *twins)
{
    carom_world_destroy(twins->tiles);
    carom_world_destroy(twins->bodies);
    carom_context_destroy(twins->context);
    free(twins);
}

/* With 1 kind, every cell is solid. */
static void for_all_twins(uint32_t kinds, placing placings, void (*round)(twins *twins))
{
    for (int dims = 2; dims <= 3; dims++) {
        for (uint64_t seed = 0; seed < SEEDS; seed++) {
            for (int place = 0; place < (int)placings; place++) {
                twins *twins = twins_create(dims, seed, (placing)place, kinds);
                for (int i = 0; i < ROUNDS; i++) round(twins);
                twins_destroy(twins);
            }
        }
    }
}

/* ---- Asking ---- */

static carom_vec3 to_world(const twins *twins, carom_vec3 in_cells)
{
    const carom_vec3 local = times(in_cells, twins->body.shape.cell);
    carom_vec3 at = along(twins->state.world_pos, twins->state.world_axes[0], local.x);
    at = along(at, twins->state.world_axes[1], local.y);
    return twins->dims == 3 ? along(at, twins->state.world_axes[2], local.z) : at;
}

static carom_vec3 filled_corner(twins *twins)
{
    return cell_corner(twins, twins->filled[rng_below(&twins->rng, twins->filled_count)]);
}

static carom_vec3 near_a_cell(twins *twins)
{
    const carom_vec3 corner = to_world(twins, filled_corner(twins));
    return along(corner, any_vec(twins, 1.5f), 1);
}

/* Every kind that can probe, at about the size of a cell. */
static carom_probe any_probe(twins *twins, carom_shape *shape)
{
    static const carom_vec2 ell[] = {{0, 0}, {2, 0}, {2, 0.5f}, {0.5f, 0.5f}, {0.5f, 2}, {0, 2}};
    static const carom_shape_type types[2][6] = {
        {CAROM_SHAPE_BOX, CAROM_SHAPE_BALL, CAROM_SHAPE_CAPSULE, CAROM_SHAPE_SEGMENT,
         CAROM_SHAPE_POLYGON, CAROM_SHAPE_CHAIN},
        {CAROM_SHAPE_BOX, CAROM_SHAPE_BALL, CAROM_SHAPE_CAPSULE, CAROM_SHAPE_SEGMENT,
         CAROM_SHAPE_TRIANGLE, CAROM_SHAPE_CYLINDER}};
    *shape = (carom_shape){.points = ell, .point_count = 6};
    shape->type = types[twins->dims - 2][rng_below(&twins->rng, 6)];
    shape->radius = rng_real(&twins->rng, 0.1, 1);
    shape->half = (carom_vec3){shape->radius, 1.2f - shape->radius, 0.5f};
    shape->a = any_vec(twins, 1);
    shape->b = any_vec(twins, 1);
    shape->c = any_vec(twins, 1);
    carom_probe probe = {.type = CAROM_PROBE_SHAPE, .shape = shape, .rotation = {0, 0, 0, 1}};
    probe.pos = near_a_cell(twins);
    if (one_in(&twins->rng, 2)) return probe;
    probe.angle = rng_real(&twins->rng, -3, 3);
    probe.rotation = random_rotation(&twins->rng);
    return probe;
}

static carom_ray_hit first_hit(const twins *twins, const carom_world *world,
                               const carom_raycast *ray)
{
    carom_ray_hits found;
    assert_ok(carom_view_raycast(twins->context, carom_world_now(world), ray, NULL, &found));
    return found.count ? found.hits[0] : (carom_ray_hit){.id = CAROM_NONE};
}

static carom_sweep_hit sweep(const twins *twins, const carom_world *world, const carom_probe *probe,
                             carom_vec3 delta)
{
    carom_sweep_hit hit;
    assert_ok(carom_view_sweep(twins->context, carom_world_now(world), probe, delta, NULL, &hit));
    return hit;
}

static carom_overlap deepest(const twins *twins, const carom_world *world, const carom_probe *probe)
{
    carom_overlaps found;
    assert_ok(carom_view_overlaps(twins->context, carom_world_now(world), probe, NULL, &found));
    carom_overlap most = {.id = CAROM_NONE};
    for (size_t i = 0; i < found.count; i++) {
        if (found.overlaps[i].depth >= most.depth) most = found.overlaps[i];
    }
    return most;
}

static carom_ids touched(const twins *twins, const carom_world *world, const carom_probe *probe)
{
    carom_ids found;
    assert_ok(carom_view_query(twins->context, carom_world_now(world), probe, NULL,
                               (carom_query_options){.sort = true}, &found));
    return found;
}

static bool is_inside(const twins *twins, carom_vec3 point)
{
    return touched(twins, twins->bodies, &(carom_probe){.pos = point}).count > 0;
}

static void assert_part_touches(const twins *twins, uint32_t part, uint32_t material,
                                const carom_probe *probe)
{
    const carom_ids found = touched(twins, twins->bodies, probe);
    size_t i = 0;
    while (i < found.count && found.ids[i] != part) i++;
    assert_true(i < found.count);
    assert_int_equal(material, twins->cells[part]);
}

static void assert_part_is_at(const twins *twins, uint32_t part, uint32_t material, carom_vec3 at)
{
    const carom_shape ball = {.type = CAROM_SHAPE_BALL, .radius = (float)(4 * CLOSE)};
    const carom_probe probe = {CAROM_PROBE_SHAPE, .pos = at, .rotation.w = 1, .shape = &ball};
    assert_part_touches(twins, part, material, &probe);
}

/* ---- Anywhere ---- */

static void cast_at_random(twins *twins)
{
    const carom_vec3 way = any_vec(twins, one_in(&twins->rng, 2) ? 200 : 5);
    const carom_raycast ray = {along(near_a_cell(twins), way, -1), way,
                               .max_t = one_in(&twins->rng, 2) ? 1 : INFINITY};
    const carom_ray_hit got = first_hit(twins, twins->tiles, &ray);
    const carom_ray_hit want = first_hit(twins, twins->bodies, &ray);
    assert_int_equal(got.id == CAROM_NONE, want.id == CAROM_NONE);
    if (want.id == CAROM_NONE) return;
    assert_near((got.t - want.t) * dot(want.normal, way), 0, CLOSE);
    assert_near(dot(got.normal, want.normal), want.t > 0, 0.01);
    assert_part_is_at(twins, got.part, got.material, got.point);
}

static void sweep_at_random(twins *twins)
{
    carom_shape shape;
    carom_probe probe = any_probe(twins, &shape);
    if (one_in(&twins->rng, 5)) probe.type = CAROM_PROBE_POINT;
    const carom_vec3 way = any_vec(twins, one_in(&twins->rng, 2) ? 100 : 5);
    probe.pos = along(probe.pos, way, -1);
    const carom_sweep_hit got = sweep(twins, twins->tiles, &probe, way);
    const carom_sweep_hit want = sweep(twins, twins->bodies, &probe, way);
    assert_int_equal(got.id == CAROM_NONE, want.id == CAROM_NONE);
    if (want.id == CAROM_NONE) return;
    assert_near((got.t - want.t) * dot(want.normal, way), 0, CLOSE);
    assert_near(dot(got.normal, want.normal), dot(want.normal, want.normal), 0.01);
    if (want.t > 0) assert_part_is_at(twins, got.part, got.material, got.point);
    if (want.t == 0) assert_part_touches(twins, got.part, got.material, &probe);
}

static void probe_at_random(twins *twins)
{
    carom_shape shape;
    const carom_probe probe = any_probe(twins, &shape);
    carom_ids found = touched(twins, twins->bodies, &probe);
    const size_t count = found.count;
    uint32_t want[256];
    assert_in_range(count, 0, 256);
    if (count) memcpy(want, found.ids, count * sizeof *want);

    assert_int_equal(touched(twins, twins->tiles, &probe).count, count > 0);
    carom_parts parts;
    assert_ok(
        carom_view_query_parts(twins->context, carom_world_now(twins->tiles), MAP, &probe, &parts));
    assert_int_equal(parts.count, count);
    for (size_t i = 0; i < count; i++) assert_int_equal(parts.parts[i], want[i]);

    const carom_overlap push = deepest(twins, twins->tiles, &probe);
    assert_int_equal(push.id, count ? MAP : CAROM_NONE);
    if (count) assert_part_touches(twins, push.part, push.material, &probe);
    if (count) assert_near(dot(push.normal, push.normal), 1, 1e-5);
}

static void find_nearest_at_random(twins *twins)
{
    const carom_vec3 way = any_vec(twins, one_in(&twins->rng, 2) ? 100 : 1);
    const carom_nearest nearest = {along(near_a_cell(twins), way, 1), 1, .max_distance = INFINITY};
    carom_neighbours found;
    assert_ok(
        carom_view_nearest(twins->context, carom_world_now(twins->tiles), &nearest, NULL, &found));
    const carom_neighbour got = found.neighbours[0];
    assert_ok(
        carom_view_nearest(twins->context, carom_world_now(twins->bodies), &nearest, NULL, &found));
    assert_near(got.distance, found.neighbours[0].distance, CLOSE);
    assert_part_is_at(twins, got.part, got.material, got.point);
}

/* Other bodies shorten a sweep in an order that depends on the index. */
static void sweep_with_and_without_a_limit(twins *twins)
{
    const carom_vec3 way = any_vec(twins, 5);
    const affine start = affine_shift(dvec_of(along(near_a_cell(twins), way, -1)));
    placed_shape point, map;
    placed_shape_of_ball(&point, twins->dims, &start, 0);
    work work = {INT64_MAX};
    const carom_view *now = carom_world_now(twins->tiles);
    view_placed_shape(now, view_find(now, MAP), &work, &map);
    narrow_sweep sweep = {.delta = dvec_of(way), .max_t = 1, .wants_point = true};
    narrow_impact full, limited;
    if (!narrow_phase_of(twins->dims)->sweep(&point, &map, &sweep, &work, &full)) return;
    sweep.max_t = full.t;
    assert_true(narrow_phase_of(twins->dims)->sweep(&point, &map, &sweep, &work, &limited));
    assert_true(limited.t == full.t && limited.part == full.part);
    assert_true(dvec_is_zero(dvec_sub(limited.point, full.point)));
}

TEST(how_far_a_sweep_is_followed_changes_no_bit_of_its_hit)
{
    for_all_twins(1, PLACINGS, sweep_with_and_without_a_limit);
}

TEST(rays_hit_as_in_the_equal_bodies)
{
    for_all_twins(KINDS, PLACINGS, cast_at_random);
}

TEST(sweeps_hit_as_in_the_equal_bodies)
{
    for_all_twins(KINDS, PLACINGS, sweep_at_random);
}

TEST(probes_touch_the_cells_whose_bodies_they_touch)
{
    for_all_twins(KINDS, PLACINGS, probe_at_random);
}

TEST(the_nearest_point_is_that_of_the_equal_bodies)
{
    for_all_twins(KINDS, PLACINGS, find_nearest_at_random);
}

/* ---- On the lines of the grid ---- */

/* A few whole or half cells along each axis, and often none. */
static carom_vec3 lattice_step(twins *twins)
{
    static const float steps[] = {0, 0, 0, 1, -1, 1, -1, 0.5f, 2, -3};
    carom_vec3 step = {0, 0, 0};
    step.x = steps[rng_below(&twins->rng, 10)];
    step.y = steps[rng_below(&twins->rng, 10)];
    if (twins->dims == 3) step.z = steps[rng_below(&twins->rng, 10)];
    return step;
}

/* Whether some place right beside `at`, on the normal's side, is empty. */
static bool faces_the_outside(const twins *twins, carom_vec3 at, carom_vec3 normal)
{
    for (int i = 0; i < 8; i++) {
        const carom_vec3 aside = {i & 1 ? 1 : -1, i & 2 ? 1 : -1, i & 4 ? 1 : -1};
        const carom_vec3 way = along(to_world(twins, aside), twins->state.world_pos, -1);
        if (!is_inside(twins, along(along(at, normal, 0.1f), way, 0.03f))) return true;
    }
    return false;
}

/* Every number here is exact, so every touch counts. */
static void cast_on_the_lattice(twins *twins)
{
    const carom_vec3 step = lattice_step(twins);
    const carom_vec3 target = filled_corner(twins);
    const float back = (float)(1 << rng_below(&twins->rng, 7));
    const carom_raycast ray = {.origin = to_world(twins, along(target, step, -back)),
                               .has_to = true,
                               .to = to_world(twins, target)};
    const carom_ray_hit got = first_hit(twins, twins->tiles, &ray);
    assert_int_equal(got.id, MAP);
    assert_near(got.t, first_hit(twins, twins->bodies, &ray).t, 0);
    assert_part_is_at(twins, got.part, got.material, got.point);
    if (got.t > 0) assert_true(faces_the_outside(twins, got.point, got.normal));
}

static bool is_well_inside(const twins *twins, carom_vec3 in_cells)
{
    for (int i = 0; i < 8; i++) {
        const carom_vec3 aside = {i & 1 ? 1 : -1, i & 2 ? 1 : -1, i & 4 ? 1 : -1};
        if (!is_inside(twins, to_world(twins, along(in_cells, aside, 0.02f)))) return false;
    }
    return true;
}

/* The equal boxes would let these through their seams. */
static void shoot_on_the_lattice(twins *twins)
{
    const carom_vec3 step = lattice_step(twins);
    const carom_vec3 start = along(filled_corner(twins), step, -3);
    const carom_probe point = {.pos = to_world(twins, start)};
    const carom_vec3 way = along(to_world(twins, along(start, step, 6)), point.pos, -1);
    const carom_sweep_hit hit = sweep(twins, twins->tiles, &point, way);
    const carom_ray_hit ray =
        first_hit(twins, twins->tiles, &(carom_raycast){point.pos, way, .max_t = 1});
    int stride = 0;
    while (stride < 72 && !is_well_inside(twins, along(start, step, (float)stride / 12))) stride++;
    if (stride == 72) {
        assert_int_equal(hit.id, CAROM_NONE);
        return;
    }
    assert_true(ray.id == MAP && ray.t <= (float)stride / 72);
    assert_int_equal(hit.id, MAP);
    assert_near(hit.t * 72, stride - 0.5, 0.51);
    assert_near(dot(hit.normal, hit.normal), stride > 0, 1e-5);
    if (stride > 0) assert_true(faces_the_outside(twins, hit.point, hit.normal));
    assert_part_is_at(twins, hit.part, hit.material, hit.point);
}

/* Boxes and balls that fit the cells exactly meet many of them at once. */
static void sweep_on_the_lattice(twins *twins)
{
    carom_shape shape = {.type = one_in(&twins->rng, 2) ? CAROM_SHAPE_BOX : CAROM_SHAPE_BALL,
                         .half = {0.5f, 0.625f, 0.75f},
                         .radius = 0.5f};
    const carom_vec3 step = lattice_step(twins);
    carom_vec3 start = along(filled_corner(twins), step, -4);
    start = along(start, lattice_step(twins), 0.5f);
    const carom_probe probe = {CAROM_PROBE_SHAPE, .pos = to_world(twins, start), .rotation.w = 1,
                               .shape = &shape};
    const carom_vec3 way = times(along(step, step, 7), twins->body.shape.cell);
    const carom_sweep_hit got = sweep(twins, twins->tiles, &probe, way);
    const carom_sweep_hit want = sweep(twins, twins->bodies, &probe, way);
    assert_int_equal(got.id == CAROM_NONE, want.id == CAROM_NONE);
    if (want.id == CAROM_NONE) return;
    assert_near(got.t, want.t, 1e-4);
    if (got.t > 0) assert_true(faces_the_outside(twins, got.point, got.normal));
}

TEST(rays_along_the_grid_touch_what_they_pass_and_hit_no_inner_face)
{
    for_all_twins(1, ROTATED, cast_on_the_lattice);
}

TEST(no_point_slips_down_a_seam)
{
    for_all_twins(1, PLACINGS, shoot_on_the_lattice);
}

TEST(exact_fits_hit_no_inner_face)
{
    for_all_twins(1, ROTATED, sweep_on_the_lattice);
}

/* ---- From inside ---- */

static void push_from_inside(twins *twins)
{
    carom_shape shape;
    carom_probe probe = any_probe(twins, &shape);
    shape.type = one_in(&twins->rng, 2) ? CAROM_SHAPE_BOX : CAROM_SHAPE_BALL;
    if (!is_inside(twins, probe.pos)) return;
    const carom_overlap push = deepest(twins, twins->tiles, &probe);
    probe.pos = along(probe.pos, push.normal, push.depth);
    assert_near(deepest(twins, twins->bodies, &probe).depth, 0, 2 * CLOSE);
    probe.pos = along(probe.pos, push.normal, -0.05f);
    assert_int_equal(deepest(twins, twins->tiles, &probe).id, MAP);
}

/* By brute force, it hits the first body that it meets after a stretch of empty space. */
static void cast_from_inside(twins *twins)
{
    const carom_raycast ray = {near_a_cell(twins), any_vec(twins, 8), 1, .skip_inside = true};
    const carom_ray_hit got = first_hit(twins, twins->tiles, &ray);
    carom_raycast onward = {ray.origin, ray.dir, .max_t = 1};
    float t = 0;
    while (t < 1 && is_inside(twins, onward.origin)) {
        t += 0.002f;
        onward.origin = along(ray.origin, ray.dir, t);
    }
    onward.max_t = fmaxf(1 - t, 0);
    const carom_ray_hit want = first_hit(twins, twins->bodies, &onward);
    if (got.id != CAROM_NONE && got.t <= t) { /* a gap that the strides stepped over */
        assert_true(got.t > 0 &&
                    faces_the_outside(twins, along(got.point, got.normal, -0.09f), got.normal));
    } else if (t < 1) {
        assert_int_equal(got.id == CAROM_NONE, want.id == CAROM_NONE);
        if (got.id != CAROM_NONE)
            assert_near((got.t - t - want.t) * dot(want.normal, ray.dir), 0, CLOSE);
    }
}

TEST(a_buried_probe_is_pushed_just_outside)
{
    for_all_twins(1, PLACINGS, push_from_inside);
}

TEST(a_ray_passes_through_the_cells_that_it_starts_in)
{
    for_all_twins(1, PLACINGS, cast_from_inside);
}

/* ---- The mover ---- */

static carom_slide slide(twins *twins, carom_world *world, const carom_body *walker,
                         carom_vec3 delta, bool drop)
{
    carom_slide_options options = carom_slide_options_default();
    options.up.y = 1;
    options.drop = drop;
    const carom_slide *result;
    assert_ok(carom_world_insert(twins->context, world, walker, 1, CAROM_REPLACE));
    assert_ok(
        carom_world_slide(twins->context, world, &walker->id, &delta.x, 1, &options, &result));
    const carom_slide copy = *result;
    assert_ok(carom_world_remove(twins->context, world, &walker->id, 1, 0, NULL));
    return copy;
}

static void slide_at_random(twins *twins)
{
    static const carom_shape_type types[] = {CAROM_SHAPE_BOX, CAROM_SHAPE_BALL,
                                             CAROM_SHAPE_CAPSULE};
    carom_body walker = carom_body_default(WALKER);
    carom_probe probe = any_probe(twins, &walker.shape);
    walker.shape.type = types[rng_below(&twins->rng, 3)];
    const carom_vec3 delta = any_vec(twins, one_in(&twins->rng, 8) ? 60 : 3);
    walker.pos = along(probe.pos, delta, -0.8f);
    probe = (carom_probe){CAROM_PROBE_SHAPE, .pos = walker.pos, .rotation.w = 1,
                          .shape = &walker.shape};
    if (touched(twins, twins->bodies, &probe).count) return;
    const bool drop = one_in(&twins->rng, 4);
    const carom_slide got = slide(twins, twins->tiles, &walker, delta, drop);
    const carom_slide want = slide(twins, twins->bodies, &walker, delta, drop);
    const carom_vec3 apart = along(got.pos, want.pos, -1);
    /* The map's eps is larger than a cell's, which can turn a round walker that grazes a corner. */
    const double turn = walker.shape.type == CAROM_SHAPE_BOX ? 0 : 0.05;
    assert_near(sqrtf(dot(apart, apart)), 0, 0.02 + turn * sqrtf(dot(delta, delta)));
    assert_false(got.stuck);
}

TEST(a_walker_ends_where_it_does_among_the_equal_bodies)
{
    for_all_twins(KINDS, ROTATED, slide_at_random);
}

/* ---- Picking ---- */

static bool picks(twins *twins, const carom_world *world, carom_hittest test)
{
    carom_picks found;
    assert_ok(carom_world_hittest(twins->context, world, NULL, &test, &found));
    return found.count > 0;
}

/* From outside, the nearest outline of any cell is that of the union. */
static void pick_at_random(twins *twins)
{
    if (twins->dims == 3) return;
    const carom_vec3 at = near_a_cell(twins);
    carom_hittest test = carom_hittest_default((carom_vec2){at.x, at.y});
    test.stroke = false;
    const bool is_filled = picks(twins, twins->bodies, test);
    assert_int_equal(picks(twins, twins->tiles, test), is_filled);
    test.stroke = true;
    test.tolerance = 0.3f;
    assert_int_equal(picks(twins, twins->tiles, test), picks(twins, twins->bodies, test));
}

static void pick_an_inner_corner(twins *twins)
{
    const carom_vec3 corner = filled_corner(twins);
    if (twins->dims == 3) return;
    const carom_vec3 at = to_world(twins, corner);
    carom_hittest test = carom_hittest_default((carom_vec2){at.x, at.y});
    test.fill = false;
    test.tolerance = 0.1f;
    assert_int_equal(picks(twins, twins->tiles, test), !is_well_inside(twins, corner));
}

TEST(hittest_fills_the_cells_and_strokes_their_union)
{
    for_all_twins(KINDS, STRETCHED, pick_at_random);
    for_all_twins(1, PLACINGS, pick_an_inner_corner);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(how_far_a_sweep_is_followed_changes_no_bit_of_its_hit),
        cmocka_unit_test(rays_hit_as_in_the_equal_bodies),
        cmocka_unit_test(sweeps_hit_as_in_the_equal_bodies),
        cmocka_unit_test(probes_touch_the_cells_whose_bodies_they_touch),
        cmocka_unit_test(the_nearest_point_is_that_of_the_equal_bodies),
        cmocka_unit_test(rays_along_the_grid_touch_what_they_pass_and_hit_no_inner_face),
        cmocka_unit_test(no_point_slips_down_a_seam),
        cmocka_unit_test(exact_fits_hit_no_inner_face),
        cmocka_unit_test(a_buried_probe_is_pushed_just_outside),
        cmocka_unit_test(a_ray_passes_through_the_cells_that_it_starts_in),
        cmocka_unit_test(a_walker_ends_where_it_does_among_the_equal_bodies),
        cmocka_unit_test(hittest_fills_the_cells_and_strokes_their_union),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
