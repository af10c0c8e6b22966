/* Flush pieces make one surface, wherever a mover has come from. Eps shrinks toward the origin and
 * differs from body to body, so these floors cross the origin and mix small pieces with huge ones.
 */
#include "support/stage.h"

enum { SCENES = 600, MOVES = 40, MAX_PIECES = 256 };

#define REACH 60.0 /* how far out the mover goes */

typedef enum paving { PAVING_BOXES, PAVING_SHEETS, PAVING_TILES, PAVING_COUNT } paving;

typedef struct piece {
    double left, right;
    double eps; /* in metres */
} piece;

/* Its top is at y = -0.5, give or take. With no `up` it serves as a wall. */
typedef struct pavement {
    stage stage;
    rng rng;
    uint32_t number;
    paving paving;
    bool one_way;
    piece pieces[MAX_PIECES];
    int count;
} pavement;

#define TOP (-0.5)

static double eps_of(const stage *stage, carom_id id)
{
    carom_body_state state;
    assert_int_equal(carom_view_get(stage->context, carom_world_now(stage->world), id, &state),
                     CAROM_OK);
    double most =
        greater(dvec_magnitude(dvec_of(state.box.min)), dvec_magnitude(dvec_of(state.box.max)));
    return RELATIVE_EPS * most / stage->scale;
}

/* Each lies a little low and a little short, as rounding might have left it. */
static void add_piece(pavement *floor, double left, double right)
{
    static const uint32_t cells[] = {1, 1, 1, 1, 1, 1, 1, 1};
    stage *stage = &floor->stage;
    const double play = RELATIVE_EPS * greater(fabs(left), fabs(right)) / 4;
    const double top = TOP - rng_real(&floor->rng, 0, play);
    const double width = right - left - rng_real(&floor->rng, 0, play);
    carom_id id;
    if (floor->paving == PAVING_BOXES) {
        id = stage_box(stage, (dvec){left, top - 1, -1}, (dvec){left + width, top, 1},
                       floor->one_way);
    } else if (floor->paving == PAVING_SHEETS) {
        const carom_vec2 profile[] = {{0, 0}, {(float)(width / 3), 0}, {(float)width, 0}};
        id = stage_strip(stage, profile, 3, (dvec){left, top, 0}, 1, floor->one_way);
    } else {
        const bool is_2d = stage->dims == 2;
        carom_shape map = {CAROM_SHAPE_TILES, .size = {4, 1, is_2d ? 0 : 2},
                           .cell = {(float)(width / 4), 1, 1}, .cells = cells,
                           .cell_count = is_2d ? 4 : 8};
        id = stage_add(stage, stage_body(stage, map, (dvec){left, top - 1, -1}, 0), floor->one_way);
    }
    assert_true(floor->count < MAX_PIECES);
    floor->pieces[floor->count++] = (piece){left, right, eps_of(stage, id)};
}

/* From near the origin outward, to one side. */
static void pave(pavement *floor, double from, double side)
{
    const double huge_from = (double[]){0, 2, 10, REACH}[rng_below(&floor->rng, 4)];
    while (side * from < huge_from) {
        double to = from + side * rng_real(&floor->rng, 0.3, 1.5 + fabs(from) / 4);
        add_piece(floor, lesser(from, to), greater(from, to));
        from = to;
    }
    double end = side * rng_real(&floor->rng, 2 * REACH, 4000);
    add_piece(floor, lesser(from, end), greater(from, end));
}

static void open_pavement(pavement *floor, uint32_t number)
{
    *floor = (pavement){.rng = {number}, .number = number};
    floor->stage = stage_open(&floor->rng, number, 0);
    floor->paving = (paving)rng_below(&floor->rng, PAVING_COUNT);
    floor->one_way = rng_below(&floor->rng, 3) == 0;
    const double middle = rng_real(&floor->rng, -0.5, 0.5);
    pave(floor, middle, -1);
    pave(floor, middle, 1);

    carom_slide_options *options = &floor->stage.options;
    if (rng_below(&floor->rng, 2)) options->step_height = 0;
    if (rng_below(&floor->rng, 2)) options->snap = 0;
    if (rng_below(&floor->rng, 3) == 0) options->up = (carom_vec3){0, 0, 0};
}

/* The largest of any piece that a mover meets between two places. */
static double eps_between(const pavement *floor, double a, double b)
{
    double eps = 0;
    for (const piece *next = floor->pieces; next < floor->pieces + floor->count; next++) {
        if (next->right < lesser(a, b) - 1 || next->left > greater(a, b) + 1) continue;
        eps = greater(eps, next->eps);
    }
    return eps + 2 * RELATIVE_EPS;
}

static void require(const pavement *floor, bool holds, const char *fault, dvec from, dvec way)
{
    if (holds) return;
    const stage *stage = &floor->stage;
    const dvec to = stage_feet(stage, stage->last.pos);
    fail_msg("scene %u (%dD, figure %d, paving %d, one-way %d): from (%.7f, %.7f) by (%g, %g) "
             "to (%.7f, %.7f), it %s",
             floor->number, stage->dims, stage->figure, floor->paving, floor->one_way, from.x,
             from.y, way.x, way.y, to.x, to.y, fault);
}

static bool pairs_with_any(const stage *stage)
{
    carom_pairs pairs;
    assert_int_equal(carom_world_pairs(stage->context, stage->world, &pairs), CAROM_OK);
    return pairs.count > 0;
}

static double next_goal(pavement *floor, double x)
{
    switch (rng_below(&floor->rng, 4)) {
    case 0: return rng_real(&floor->rng, -REACH, REACH);
    case 1: return rng_real(&floor->rng, -3, 3);
    case 2: return x * rng_real(&floor->rng, 0, 1);
    default: return x + rng_real(&floor->rng, -0.3, 0.3);
    }
}

static void run_to_and_fro(pavement *floor)
{
    stage *stage = &floor->stage;
    const bool has_up = !dvec_is_zero(dvec_of(stage->options.up));
    stage_character(stage, 0, (dvec){rng_real(&floor->rng, -REACH, REACH), TOP + 0.5, 0});
    dvec from = stage_slide(stage, 0, (dvec){0, -1, 0}, 0);
    for (int i = 0; i < MOVES; i++) {
        const dvec way = {next_goal(floor, from.x) - from.x, -rng_real(&floor->rng, 0.02, 1), 0};
        const dvec to = stage_slide(stage, 0, way, 0);
        const double eps = eps_between(floor, from.x, to.x);
        require(floor, stage->last.pushed_by_count == 0, "began inside", from, way);
        require(floor, fabs(to.y - TOP) <= 4 * eps, "left the surface", from, way);
        require(floor, fabs(to.x - from.x - way.x) <= 8 * eps, "was held up", from, way);
        require(floor, fabs(to.z - from.z) <= 8 * eps, "was turned aside", from, way);
        for (size_t k = 0; k < stage->last.hit_count; k++) {
            dvec normal = scene_direction(stage, dvec_of(stage->last.hits[k].normal));
            require(floor, hypot(normal.x, normal.z) <= 1e-4, "bumped", from, way);
        }
        require(floor, stage_is_grounded(stage) == has_up, "lost its ground", from, way);
        require(floor, pairs_with_any(stage), "pairs with nothing", from, way);
        from = to;
    }
}

TEST(a_mover_crosses_flush_pieces_as_if_they_were_one)
{
    for (uint32_t number = 0; number < SCENES; number++) {
        pavement floor;
        open_pavement(&floor, number);
        run_to_and_fro(&floor);
        stage_close(&floor.stage);
    }
}

/* A cell blocks only where its own way and its body's both allow it. */
TEST(a_slide_and_a_sweep_agree_on_one_way_cells_in_a_one_way_body)
{
    int hits = 0;
    for (uint32_t number = 0; number < SCENES; number++) {
        rng rng = {number};
        stage stage = stage_open(&rng, number, 100);
        stage.options.up = (carom_vec3){0, 0, 0};
        dvec ways[3]; /* the cell's, the body's, and the side that the mover comes from */
        for (int i = 0; i < 3; i++) {
            double angle = 90.0 * rng_below(&rng, 4) + (i < 2 ? rng_real(&rng, 10, 80) : 0);
            ways[i] = turned_about_z((dvec){1, 0, 0}, angle * STAGE_DEGREE);
        }
        const carom_tile tile = {.one_way = stage_vec(&stage, ways[0])};
        const carom_shape map = {CAROM_SHAPE_TILES, .size = {1, 1, stage.dims == 3},
                                 .cell = {4, 4, 4}, .cells = (uint32_t[]){1},
                                 .cell_count = 1,   .palette = &tile,
                                 .palette_count = 1};
        carom_body body = stage_body(&stage, map, (dvec){-2, -2, -2}, 0);
        body.one_way = stage_vec(&stage, ways[1]);
        stage_add(&stage, body, false);
        stage_character(&stage, 0, dvec_scale(ways[2], 6));

        const dvec way = dvec_scale(ways[2], rng_below(&rng, 2) ? -6 : -40);
        carom_sweep_hit hit;
        assert_int_equal(carom_view_sweep(stage.context, carom_world_now(stage.world),
                                          &(carom_probe){CAROM_PROBE_BODY, .id = 0},
                                          stage_vec(&stage, way), NULL, &hit),
                         CAROM_OK);
        stage_slide(&stage, 0, way, 0);
        const bool blocks = dvec_dot(ways[0], ways[2]) > 0 && dvec_dot(ways[1], ways[2]) > 0;
        assert_int_equal(hit.id != CAROM_NONE, blocks);
        assert_int_equal(stage.last.hit_count > 0, blocks);
        hits += blocks;
        stage_close(&stage);
    }
    assert_true(hits > SCENES / 8);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_mover_crosses_flush_pieces_as_if_they_were_one),
        cmocka_unit_test(a_slide_and_a_sweep_agree_on_one_way_cells_in_a_one_way_body),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
