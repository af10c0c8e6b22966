/* Who sees whom, held against plain sweeps and against the breadth that shows past an edge. */
#include <string.h>

#include <carom/carom.h>

#include "query/line_of_sight.h"
#include "query/silhouette.h"
#include "support/check.h"

enum { EYE = 1, TARGET = 2, COVER = 3, SEEN = 1, WALL = 2 };

static dvec random_vec(rng *rng, int dims, double reach)
{
    dvec vec = {0, 0, 0};
    vec.x = rng_real(rng, -reach, reach);
    vec.y = rng_real(rng, -reach, reach);
    if (dims == 3) vec.z = rng_real(rng, -reach, reach);
    return vec;
}

static carom_world *new_world(carom_context *context, int dims)
{
    carom_settings settings = carom_settings_default(dims);
    carom_world *world;
    assert_int_equal(carom_world_create(context, &settings, NULL, &world), CAROM_OK);
    return world;
}

static void put(carom_context *context, carom_world *world, carom_id id, uint32_t layer, dvec pos,
                carom_shape shape)
{
    carom_body body = carom_body_default(id);
    body.layer = layer;
    body.pos = dvec_round(pos);
    body.shape = shape;
    assert_int_equal(carom_world_insert(context, world, &body, 1, CAROM_REPLACE), CAROM_OK);
}

static carom_sightings look(carom_context *context, const carom_world *world,
                            const carom_sight *sight)
{
    carom_sightings found;
    const carom_filter targets = {.mask = SEEN};
    assert_int_equal(carom_view_visible(context, carom_world_now(world), sight, &targets, &found),
                     CAROM_OK);
    return found;
}

/* ---- Past a straight edge ---- */

/* Corners grown by a radius: a ball, a capsule, or a hull or polygon that may be very thin. */
typedef struct target {
    carom_vec3 corners[24];
    carom_vec2 points[24];
    size_t count;
    double radius;
    carom_shape shape;
} target;

static void make_target(target *made, rng *rng, int dims)
{
    uint32_t kind = rng_below(rng, 4);
    made->count = kind < 2 ? kind + 1 : 3 + rng_below(rng, 22);
    made->radius = kind < 2 ? rng_real(rng, 0.05, 0.5) : 0;
    dvec flattened = dvec_unit(random_vec(rng, dims, 1));
    for (size_t i = 0; i < made->count; i++) {
        dvec corner = dvec_scale(dvec_unit(random_vec(rng, dims, 1)), kind ? 1 : 0);
        if (kind == 3) corner = dvec_along(corner, flattened, -0.9 * dvec_dot(corner, flattened));
        made->corners[i] = dvec_round(corner);
        made->points[i] = (carom_vec2){made->corners[i].x, made->corners[i].y};
    }
    carom_shape_type many = dims == 3 ? CAROM_SHAPE_HULL : CAROM_SHAPE_POLYGON;
    made->shape = (carom_shape){kind == 0   ? CAROM_SHAPE_BALL
                                : kind == 1 ? CAROM_SHAPE_CAPSULE
                                            : many,
                                .radius = (float)made->radius,
                                .a = made->corners[0],
                                .b = made->corners[made->count - 1],
                                .points = made->points,
                                .point_count = made->count,
                                .vertices = made->corners,
                                .vertex_count = made->count};
}

/* The share of the target's breadth that is past the plane through the eye with this normal. */
static double share_past(const target *target, dvec eye, dvec normal, double margin)
{
    double low = INFINITY, high = -INFINITY;
    for (size_t i = 0; i < target->count; i++) {
        double height = dvec_dot(dvec_sub(dvec_of(target->corners[i]), eye), normal);
        low = lesser(low, height - target->radius - margin);
        high = greater(high, height + target->radius + margin);
    }
    return high / (high - low);
}

/* A sheet just in front of the eye, past whose edge that share shows. */
static carom_shape cover_leaving(const target *target, int dims, dvec eye, dvec across,
                                 double margin, double share)
{
    dvec ahead = dvec_unit(dvec_scale(eye, -1));
    double low = -5, high = 5;
    for (int i = 0; i < 40; i++) {
        double slope = (low + high) / 2;
        dvec normal = dvec_unit(dvec_along(across, ahead, -slope));
        *(share_past(target, eye, normal, margin) > share ? &low : &high) = slope;
    }
    dvec edge = dvec_along(eye, dvec_along(ahead, across, low), 0.25);
    dvec along = dvec_cross(ahead, across);
    carom_vec3 back = dvec_round(dvec_along(edge, across, -5));
    if (dims == 2) return (carom_shape){CAROM_SHAPE_SEGMENT, .a = dvec_round(edge), .b = back};
    return (carom_shape){CAROM_SHAPE_TRIANGLE, .a = dvec_round(dvec_along(edge, along, 5)),
                         .b = dvec_round(dvec_along(edge, along, -5)), .c = back};
}

TEST(a_tenth_past_an_edge_is_seen_and_what_is_behind_it_is_not)
{
    rng rng = {1};
    carom_context *context = carom_context_create(NULL);
    for (int dims = 2; dims <= 3; dims++) {
        carom_world *world = new_world(context, dims);
        for (int round = 0; round < 3000 * (dims - 1) * (dims - 1); round++) {
            target target;
            make_target(&target, &rng, dims);
            dvec eye = dvec_scale(dvec_unit(random_vec(&rng, dims, 1)), round % 2 ? 2.5 : 12);
            eye = dvec_of(dvec_round(eye));
            dvec across = random_vec(&rng, dims, 1);
            across =
                dvec_unit(dvec_along(across, eye, -dvec_dot(across, eye) / dvec_dot(eye, eye)));
            carom_sight sight = carom_sight_default((const carom_id[]){EYE}, 1, WALL);
            sight.samples = round % 3 ? 16 : 8;
            sight.margin = round % 5 ? 0 : 0.25f;
            put(context, world, EYE, SEEN, eye, (carom_shape){0});
            put(context, world, TARGET, SEEN, (dvec){0, 0, 0}, target.shape);
            for (size_t shows = 0; shows < 2; shows++) {
                double share = !shows ? -0.02 : sight.samples < 16 ? 0.2 : 0.1;
                put(context, world, COVER, WALL, (dvec){0, 0, 0},
                    cover_leaving(&target, dims, eye, across, sight.margin, share));
                assert_int_equal(look(context, world, &sight).seen.id_count, shows);
            }
        }
        carom_world_destroy(world);
    }
    carom_context_destroy(context);
}

/* ---- Remembered cover ---- */

enum { PLAYERS = 24, SHEETS = 60, FIRST_SHEET = 100 };

/* A mesh's triangles cast shadows that are remembered from target to target. The same triangles as
 * bodies do not. */
TEST(what_is_remembered_changes_no_answer)
{
    rng rng = {2};
    carom_context *context = carom_context_create(NULL);
    size_t partly = 0, hidden = 0;
    for (int round = 0; round < 8; round++) {
        carom_world *worlds[] = {new_world(context, 3), new_world(context, 3)};
        carom_vec3 corners[3 * SHEETS];
        uint32_t indices[3 * SHEETS];
        for (uint32_t i = 0; i < SHEETS; i++) {
            dvec centre = random_vec(&rng, 3, 12);
            for (uint32_t k = 3 * i; k < 3 * i + 3; k++) {
                corners[k] = dvec_round(dvec_add(centre, random_vec(&rng, 3, 8)));
                indices[k] = k;
            }
            const carom_vec3 *at = corners + (size_t)3 * i;
            put(context, worlds[1], FIRST_SHEET + i, WALL, (dvec){0, 0, 0},
                (carom_shape){CAROM_SHAPE_TRIANGLE, .a = at[0], .b = at[1], .c = at[2]});
        }
        put(context, worlds[0], FIRST_SHEET, WALL, (dvec){0, 0, 0},
            (carom_shape){CAROM_SHAPE_MESH, .vertices = corners,
                          .vertex_count = sizeof corners / sizeof *corners, .indices = indices,
                          .index_count = sizeof indices / sizeof *indices});
        carom_id players[PLAYERS];
        for (carom_id id = 0; id < PLAYERS; id++) {
            target target;
            make_target(&target, &rng, 3);
            dvec pos = random_vec(&rng, 3, 14);
            for (int i = 0; i < 2; i++)
                put(context, worlds[i], players[id] = id, SEEN, pos, target.shape);
        }
        carom_sight sight = carom_sight_default(players, PLAYERS, WALL);
        sight.exposure = true;
        sight.margin = round % 2 ? 0.5f : 0;
        float exposure[2][PLAYERS][PLAYERS] = {0};
        for (int i = 0; i < 2; i++) {
            carom_sightings found = look(context, worlds[i], &sight);
            for (size_t eye = 0, at = 0; eye < PLAYERS; eye++) {
                for (size_t end = at + found.seen.counts[eye]; at < end; at++) {
                    exposure[i][eye][found.seen.ids[at]] = found.exposure[at];
                    partly += found.exposure[at] < 1;
                }
            }
        }
        assert_memory_equal(exposure[0], exposure[1], sizeof exposure[0]);

        sight.exposure = false;
        carom_sightings found = look(context, worlds[0], &sight);
        for (size_t eye = 0, at = 0; eye < PLAYERS; eye++) {
            for (carom_id id = 0; id < PLAYERS; id++) {
                hidden += exposure[0][eye][id] == 0;
                if (exposure[0][eye][id] > 0) assert_int_equal(found.seen.ids[at++], id);
            }
            if (eye == PLAYERS - 1) assert_int_equal(at, found.seen.id_count);
        }
        for (int i = 0; i < 2; i++) carom_world_destroy(worlds[i]);
    }
    assert_true(partly > 1000 && hidden > 1000);
    carom_context_destroy(context);
}

/* ---- Shortcuts ---- */

enum { SIDE = 12, POINTS = SIDE * SIDE, WALL_KINDS = 7, WALLS = 14 };

typedef struct wall {
    carom_vec3 vertices[POINTS];
    uint32_t indices[6 * POINTS], cells[2 * POINTS];
    float heights[POINTS];
    carom_vec2 points[SIDE];
    target convex;
} wall;

/* A sheet of panels, flat or not, with holes, doubled triangles and both windings. */
static carom_shape panelled_wall(wall *made, rng *rng)
{
    double roughness = rng_below(rng, 2) ? 0 : 0.6;
    size_t count = 0;
    for (uint32_t i = 0; i < POINTS; i++) {
        uint32_t row = i / SIDE;
        made->heights[i] = rng_real(rng, 0, roughness);
        made->vertices[i] = (carom_vec3){(float)(i % SIDE), made->heights[i], (float)row};
        if (i % SIDE == 0 || row == 0) continue;
        const uint32_t halves[][3] = {{i, i - 1, i - 1 - SIDE}, {i, i - SIDE, i - 1 - SIDE}};
        for (int half = 0; half < 2; half++) {
            uint32_t luck = rng_below(rng, 30);
            if (luck == 0) continue;
            memcpy(made->indices + count, halves[luck == 1 ? 0 : half], sizeof halves[0]);
            count += 3;
        }
    }
    return (carom_shape){rng_below(rng, 3) ? CAROM_SHAPE_MESH : CAROM_SHAPE_HEIGHTFIELD,
                         .vertices = made->vertices,
                         .vertex_count = POINTS,
                         .indices = made->indices,
                         .index_count = count,
                         .size = {SIDE, SIDE},
                         .cell = {1, 1},
                         .heights = made->heights,
                         .height_count = POINTS};
}

static carom_shape star_wall(wall *made, rng *rng)
{
    for (int i = 0; i < SIDE; i++) {
        dvec point = dvec_scale(direction_of_angle(i * 0.5), rng_real(rng, 0.3, 2));
        made->points[i] = (carom_vec2){(float)point.x, (float)point.y};
    }
    return (carom_shape){rng_below(rng, 2) ? CAROM_SHAPE_POLYGON : CAROM_SHAPE_CHAIN,
                         .points = made->points, .point_count = SIDE};
}

static carom_shape any_wall(wall *made, rng *rng, int dims, int kind)
{
    static const carom_tile palette[] = {{.shape = {CAROM_SHAPE_BALL, .radius = 0.2f}}};
    if (kind < 2) return (carom_shape){CAROM_SHAPE_BOX, .half = {2, kind ? 0.2f : 0, 3}};
    if (kind == 2) {
        make_target(&made->convex, rng, dims);
        return made->convex.shape;
    }
    if (kind > 3) return dims == 3 ? panelled_wall(made, rng) : star_wall(made, rng);
    for (int i = 0; i < 2 * POINTS; i++) made->cells[i] = rng_below(rng, 4) ? 2 : rng_below(rng, 2);
    return (carom_shape){CAROM_SHAPE_TILES,     .size = {SIDE, 2, dims == 3 ? SIDE : 1},
                         .cell = {.5f, .5f, 1}, .cells = made->cells,
                         .palette = palette,    .cell_count = dims == 3 ? 2 * POINTS : 2 * SIDE,
                         .palette_count = 1};
}

static void add_wall(carom_context *context, carom_world *world, rng *rng, carom_id id, dvec middle)
{
    wall made;
    carom_body body = carom_body_default(id);
    int kind = (int)(id % WALL_KINDS);
    body.layer = WALL;
    body.shape = any_wall(&made, rng, world->dims, kind);
    body.pos = dvec_round(dvec_add(middle, random_vec(rng, world->dims, 12)));
    body.is_static = rng_below(rng, 4);
    if (rng_below(rng, 3)) {
        body.angle = rng_real(rng, -3, 3);
        carom_vec3 axis = dvec_round(random_vec(rng, 3, 1));
        body.rotation = (carom_quat){axis.x, axis.y, axis.z, 0.5f};
    }
    if (kind > 3 && rng_below(rng, 2)) body.scale = (carom_vec3){1.5f, 1, 0.75f};
    if (carom_world_insert(context, world, &body, 1, 0))
        fail_msg("%s", carom_context_error(context));
}

static bool is_free(const selector *walls, const carom_sight *sight, dvec eye, dvec way)
{
    bool in_cone = !sight->dirs || way.x >= cos(sight->fov / 2.0) * dvec_length(way);
    return in_cone && !sight_is_blocked(&(obstacles){walls, .two_way = true}, eye, way);
}

/* Any cone looks along x. */
static float exposure_by_sweeps(const selector *walls, const carom_sight *sight, dvec eye,
                                uint32_t slot)
{
    const double margin = sight->margin;
    placed_shape placed;
    view_placed_shape(walls->view, slot, walls->work, &placed);
    dvec way =
        dvec_sub(narrow_phase_of(placed.dims)->closest(&placed, eye, walls->work).point, eye);
    double distance = dvec_length(way);
    if (distance <= margin) return 1;
    sight_target target = {.placed = &placed,
                           .margin = margin,
                           .eye = eye,
                           .axis = dvec_scale(way, 1 / distance),
                           .distance = distance - margin,
                           .work = walls->work};
    if (placed.dims == 3) placed.descriptor->convex3(&target.convex, &placed);
    target.convex.radius += margin;
    silhouette outline;
    silhouette_trace(&outline, &target, 16);
    int seen = is_free(walls, sight, eye, dvec_scale(target.axis, target.distance));
    for (uint32_t i = 0; i < 16; i++) {
        seen +=
            is_free(walls, sight, eye, silhouette_sample(&outline, i, silhouette_way(&outline, i)));
    }
    return (float)(seen / 17.0);
}

TEST(every_shortcut_agrees_with_a_sweep_to_each_point)
{
    rng rng = {4};
    carom_context *context = carom_context_create(NULL);
    size_t pairs = 0, partly = 0, hidden = 0;
    for (int round = 0; round < 24; round++) {
        const int dims = 2 + round % 2;
        carom_world *world = new_world(context, dims);
        const dvec middle = random_vec(&rng, dims, round % 3 ? 0 : 40);
        for (carom_id id = 0; id < (dims == 2 ? WALLS : 2 * WALLS); id++)
            add_wall(context, world, &rng, FIRST_SHEET + id, middle);
        carom_id players[PLAYERS];
        dvec eyes[PLAYERS];
        for (carom_id id = 0; id < PLAYERS; id++) {
            wall made;
            make_target(&made.convex, &rng, dims);
            eyes[id] = dvec_of(dvec_round(dvec_add(middle, random_vec(&rng, dims, 14))));
            put(context, world, players[id] = id, SEEN, eyes[id], made.convex.shape);
        }
        carom_sight sight = carom_sight_default(players, PLAYERS, WALL);
        sight.margin = round % 4 < 2 ? 0 : 0.25f;
        sight.exposure = true;
        float dirs[3 * PLAYERS] = {0};
        for (size_t i = 0; i < PLAYERS; i++) dirs[i * (size_t)dims] = 1;
        sight.dirs = round % 5 ? NULL : dirs;
        sight.fov = rng_real(&rng, 1, 5);
        float exposure[PLAYERS][PLAYERS] = {0};
        carom_sightings found = look(context, world, &sight);
        for (size_t eye = 0, at = 0; eye < PLAYERS; eye++) {
            for (size_t end = at + found.seen.counts[eye]; at < end; at++)
                exposure[eye][found.seen.ids[at]] = found.exposure[at];
        }
        const selector walls = {carom_world_now(world), &(work){INT64_MAX}, WALL,
                                .skip = CAROM_NONE, .from = CAROM_NONE};
        for (carom_id eye = 0; eye < PLAYERS; eye++) {
            for (carom_id id = 0; id < PLAYERS; id++) {
                if (id == eye) continue;
                float want = exposure_by_sweeps(&walls, &sight, eyes[eye], world_find(world, id));
                assert_near(exposure[eye][id], want, 0);
                partly += want > 0 && want < 1;
                hidden += want == 0;
                pairs++;
            }
        }
        carom_world_destroy(world);
    }
    assert_true(partly > pairs / 8 && hidden > pairs / 8 && partly + hidden < pairs * 7 / 8);
    carom_context_destroy(context);
}

/* ---- From a surface ---- */

TEST(a_sheet_that_the_eye_lies_on_hides_nothing_and_a_solid_hides_its_far_side)
{
    rng rng = {3};
    carom_context *context = carom_context_create(NULL);
    for (int round = 0; round < 400; round++) {
        int dims = 2 + round % 2;
        bool solid = round % 4 >= 2;
        carom_world *world = new_world(context, dims);
        carom_body floor = carom_body_default(COVER);
        floor.layer = WALL;
        floor.angle = floor.rotation.z = rng_real(&rng, -0.05, 0.05);
        floor.shape = (carom_shape){solid       ? CAROM_SHAPE_BOX
                                    : dims == 2 ? CAROM_SHAPE_SEGMENT
                                                : CAROM_SHAPE_TRIANGLE,
                                    .half = {90, 1, 90}, .a = {-90, 0, -50}, .b = {90, 0, -50},
                                    .c = {0, 0, 90}};
        assert_int_equal(carom_world_insert(context, world, &floor, 1, 0), CAROM_OK);
        const carom_raycast shot = {
            {0, 20, 0},
            dvec_round(dvec_add(random_vec(&rng, dims, 5), (dvec){0, -20, 0})),
            .max_t = 9};
        carom_ray_hits hits;
        assert_int_equal(carom_view_raycast(context, carom_world_now(world), &shot, NULL, &hits),
                         CAROM_OK);
        assert_int_equal(hits.count, 1);
        put(context, world, EYE, SEEN, dvec_of(hits.hits[0].point), (carom_shape){0});
        const carom_shape ball = {CAROM_SHAPE_BALL, .radius = 1};
        put(context, world, 10, SEEN, (dvec){20, 8, 0}, ball);
        put(context, world, 11, SEEN, (dvec){-20, -8, 0}, ball);
        const carom_sight sight = carom_sight_default((const carom_id[]){EYE}, 1, WALL);
        carom_sightings found = look(context, world, &sight);
        assert_int_equal(found.seen.id_count, solid ? 1 : 2);
        assert_int_equal(found.seen.ids[0], 10);
        carom_world_destroy(world);
    }
    carom_context_destroy(context);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_tenth_past_an_edge_is_seen_and_what_is_behind_it_is_not),
        cmocka_unit_test(what_is_remembered_changes_no_answer),
        cmocka_unit_test(every_shortcut_agrees_with_a_sweep_to_each_point),
        cmocka_unit_test(a_sheet_that_the_eye_lies_on_hides_nothing_and_a_solid_hides_its_far_side),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
