/* Editing tile maps, held against plain arrays: with history, copies, dumps and want of memory. */
#include "support/allocator.h"
#include "support/random_writes.h"
#include "world/world.h"

#define assert_ok(call) assert_int_equal((call), CAROM_OK)

enum { MAPS = 3, HISTORY = 6, CELLS = 6000, OTHER = 9 };

typedef struct cells {
    uint32_t of[MAPS][CELLS];
} cells;

typedef struct room {
    rng rng;
    carom_context *context;
    carom_world *world;
    ledger ledger;
    carom_shape_store *store;
    uint32_t size[3];
    uint64_t tick;
    cells now, past[HISTORY]; /* by tick */
} room;

static carom_body map_body(carom_id id, const uint32_t size[3], const uint32_t *values)
{
    static const carom_tile palette[] = {
        {.one_way = {0, 1, 0}},
        {.shape = {.type = CAROM_SHAPE_CAPSULE, .a = {-0.2f, 0, 0}, .radius = 0.25f}}};
    carom_body body = carom_body_default(id);
    body.is_static = true;
    body.shape = (carom_shape){.type = CAROM_SHAPE_TILES,
                               .size = {size[0], size[1], size[2]},
                               .cell = {1, 1, 1},
                               .cells = values,
                               .cell_count = (size_t)size[0] * size[1] * size[2],
                               .palette = palette,
                               .palette_count = 2};
    return body;
}

/* A world with no bodies. */
static room *room_open(int dims, uint64_t seed, uint32_t history)
{
    room *made = calloc(1, sizeof *made);
    assert_non_null(made);
    const carom_allocator allocator = ledger_allocator(&made->ledger);
    carom_settings settings = carom_settings_default(dims);
    settings.history = history;
    made->store = carom_shape_store_create(&allocator);
    made->rng = (rng){seed};
    made->context = carom_context_create(&allocator);
    carom_context_set_shape_store(made->context, made->store);
    assert_ok(carom_world_create(made->context, &settings, &allocator, &made->world));
    return made;
}

static room *room_create(int dims, uint64_t seed, uint32_t history)
{
    room *made = room_open(dims, seed, history);
    memcpy(made->size, dims == 2 ? (uint32_t[]){75, 80, 1} : (uint32_t[]){25, 8, 30},
           sizeof made->size);
    for (carom_id id = 0; id < MAPS; id++) {
        for (uint32_t i = 0; i < CELLS / 2; i++) made->now.of[id][i] = i % 5;
        const carom_body body = map_body(id, made->size, made->now.of[id]);
        assert_ok(carom_world_insert(made->context, made->world, &body, 1, 0));
    }
    return made;
}

static void room_destroy(room *room)
{
    carom_world_destroy(room->world);
    carom_context_destroy(room->context);
    carom_shape_store_destroy(room->store);
    assert_int_equal(room->ledger.bytes, 0);
    free(room);
}

static carom_tick room_tick(room *room)
{
    carom_tick report;
    assert_ok(carom_world_tick(room->context, room->world, &report));
    room->past[++room->tick % HISTORY] = room->now;
    return report;
}

static uint32_t any_value(rng *rng)
{
    static const uint32_t values[] = {0, 0, 0, 0, 1, 2, 255, 256, 65535};
    return values[rng_below(rng, sizeof values / sizeof *values)];
}

/* Of any form. The model changes only if the edit works. */
static carom_status edit_at_random(room *room, rng *rng, carom_id id)
{
    static uint32_t parts[CELLS], values[CELLS];
    carom_tile_edit edit = {.value = any_value(rng), .values = values};
    const uint32_t form = rng_below(rng, 4);
    size_t count = 1;
    for (int axis = 0; axis < 3; axis++) {
        edit.min[axis] = form == 3 ? 0 : rng_below(rng, room->size[axis]);
        edit.size[axis] = room->size[axis] - edit.min[axis];
        if (form != 3 || one_in(rng, 2)) edit.size[axis] = 1 + rng_below(rng, edit.size[axis]);
        count *= edit.size[axis];
    }
    if (form == 0) count = 1 + rng_below(rng, 30);
    for (uint32_t i = 0; i < count; i++) {
        const uint32_t x = edit.min[0] + i % edit.size[0], row = i / edit.size[0];
        const uint32_t y = edit.min[1] + row % edit.size[1], z = edit.min[2] + row / edit.size[1];
        parts[i] = x + room->size[0] * (y + room->size[1] * z);
        if (form == 0) parts[i] = i && one_in(rng, 4) ? parts[i - 1] : rng_below(rng, CELLS);
        values[i] = form <= 1 ? any_value(rng) : edit.value;
    }
    edit.parts = form == 0 ? parts : NULL;
    edit.part_count = edit.value_count = count;
    if (form > 1) edit.values = NULL;
    size_t given = 0;
    carom_status status = carom_world_set_tiles(room->context, room->world, id, &edit, &given);
    assert_int_equal(given, status == CAROM_OK ? count : 0);
    for (size_t i = 0; i < given; i++) room->now.of[id][parts[i]] = values[i];
    return status;
}

static void write_at_random(room *room)
{
    rng *rng = &room->rng;
    const carom_id id = rng_below(rng, MAPS);
    carom_body body = carom_body_default(id);
    body.shape = (carom_shape){.type = CAROM_SHAPE_LIKE, .id = rng_below(rng, MAPS)};
    body.z = (float)rng_below(rng, 9);
    const uint32_t choice = rng_below(rng, 16);
    if (choice > 2) {
        assert_ok(edit_at_random(room, rng, id));
        return;
    }
    if (choice > 0) memmove(room->now.of[id], room->now.of[body.shape.id], sizeof room->now.of[id]);
    if (choice == 2) {
        carom_body_state state;
        assert_ok(
            carom_view_get(room->context, carom_world_now(room->world), body.shape.id, &state));
        body.shape = state.body.shape;
    }
    assert_ok(carom_world_update(room->context, room->world, &body,
                                 choice ? CAROM_KEY_SHAPE : CAROM_KEY_Z, 0));
}

static void assert_cells(room *room, const carom_view *view, const cells *want)
{
    for (carom_id id = 0; id < MAPS; id++) {
        carom_tile_values got;
        assert_ok(carom_view_get_tiles(room->context, view, id, NULL, NULL, &got));
        assert_int_equal(got.count, CELLS);
        assert_true(memcmp(got.values, want->of[id], sizeof want->of[id]) == 0);
    }
}

static void assert_past(room *room, carom_world *world, uint64_t ticks_ago)
{
    if (ticks_ago >= room->tick) return;
    const carom_view *then;
    assert_ok(
        carom_world_rewind(room->context, world, (double)(room->tick - ticks_ago), false, &then));
    assert_cells(room, then, &room->past[(room->tick - ticks_ago) % HISTORY]);
}

static carom_world *restored(room *room, unsigned flags)
{
    bytes dump = dump_with(room->context, room->world, flags);
    carom_world *copy;
    assert_ok(carom_world_restore(room->context, dump.data, dump.size, true, NULL, &copy));
    free(dump.data);
    return copy;
}

static void assert_restores(room *room)
{
    carom_world *copy = restored(room, CAROM_DUMP_HISTORY);
    assert_cells(room, carom_world_now(copy), &room->now);
    for (uint64_t ago = 0; ago < HISTORY; ago++) assert_past(room, copy, ago);
    carom_world_destroy(copy);
}

/* The totals are kept by adding and taking away, so any slip on the way shows at the end. */
static void assert_counts_nothing_once_emptied(room *room, carom_world *world)
{
    const charges *totals = &world->shapes.charges;
    assert_in_range(totals->bytes, totals->undo_bytes, room->ledger.bytes * 8);
    assert_ok(carom_world_remove(room->context, world, (carom_id[]){0, 1, 2}, MAPS, 0, NULL));
    for (int i = 0; i <= HISTORY + 1; i++) {
        assert_ok(carom_world_tick(room->context, world, &(carom_tick){0}));
    }
    assert_int_equal(totals->bytes, 0);
    assert_int_equal(totals->undo_bytes, 0);
}

TEST(every_version_keeps_its_cells)
{
    static cells cloned;
    for (uint64_t seed = 0; seed < 6; seed++) {
        room *room = room_create(2 + (int)(seed % 2), seed, HISTORY);
        rng *rng = &room->rng;
        carom_world *world = room->world, *clone = NULL;
        for (int tick = 0; tick < 120; tick++) {
            for (uint32_t left = rng_below(rng, 6); left; left--) {
                write_at_random(room);
                if (seed > 1 && one_in(rng, 12)) assert_past(room, world, rng_below(rng, HISTORY));
            }
            assert_cells(room, carom_world_now(world), &room->now);
            if (one_in(rng, 15)) assert_restores(room);
            if (one_in(rng, 10)) {
                if (clone) assert_cells(room, carom_world_now(clone), &cloned);
                carom_world_destroy(clone);
                assert_ok(carom_world_clone(room->context, world, carom_world_settings(world), NULL,
                                            &clone));
                cloned = room->now;
            }
            room_tick(room);
        }
        for (uint64_t ago = HISTORY; ago-- > 0;) assert_past(room, world, ago);
        assert_counts_nothing_once_emptied(room, world);
        assert_counts_nothing_once_emptied(room, clone);
        carom_world_destroy(clone);
        room_destroy(room);
    }
}

TEST(a_journal_replays_to_the_same_cells)
{
    for (int dims = 2; dims <= 3; dims++) {
        room *room = room_create(dims, 7, 0);
        carom_world *copy = restored(room, 0);
        bytes journal = {0};
        carom_world_record(room->world, (carom_sink){bytes_add, &journal});
        room->now.of[0][17] = 999;
        const carom_body body = map_body(0, room->size, room->now.of[0]);
        assert_ok(carom_world_insert(room->context, room->world, &body, 1, CAROM_REPLACE));
        for (int i = 0; i < 60; i++) write_at_random(room);
        assert_ok(carom_world_replay(room->context, copy, journal.data, journal.size));
        assert_cells(room, carom_world_now(copy), &room->now);
        free(journal.data);
        carom_world_destroy(copy);
        room_destroy(room);
    }
}

TEST(a_clone_with_another_allocator_owes_its_source_nothing)
{
    room *room = room_create(3, 1, 0), *other = room_open(3, 1, 0);
    for (int i = 0; i < 20; i++) write_at_random(room);
    carom_world *clone;
    assert_ok(carom_world_clone(other->context, room->world, carom_world_settings(room->world),
                                NULL, &clone));
    other->now = room->now;
    room_destroy(room);
    assert_cells(other, carom_world_now(clone), &other->now);
    carom_world_destroy(clone);
    room_destroy(other);
}

TEST(an_edit_or_a_rewind_that_runs_out_of_memory_changes_nothing)
{
    room *room = room_create(2, 3, HISTORY);
    ledger *ledger = &room->ledger;
    size_t failures = 0;
    for (uint64_t step = 0; step < 80; step++) {
        for (size_t allowed = 0;; allowed++, failures++) {
            ledger->fail_from = ledger->calls + 1 + allowed;
            carom_status status = edit_at_random(room, &(rng){step}, 0);
            ledger->fail_from = 0;
            assert_cells(room, carom_world_now(room->world), &room->now);
            if (status == CAROM_OK) break;
            assert_int_equal(status, CAROM_OUT_OF_MEMORY);
        }
        if (step % 2) room_tick(room);
        for (size_t allowed = 0; step % 16 == 15; allowed += 3, failures++) {
            const carom_view *then;
            ledger->fail_from = ledger->calls + 1 + allowed;
            carom_status status = carom_world_rewind(room->context, room->world, 0, true, &then);
            ledger->fail_from = 0;
            if (status != CAROM_OK) continue;
            assert_restores(room);
            break;
        }
    }
    assert_in_range(failures, 200, SIZE_MAX);
    room_destroy(room);
}

/* ---- Cost ---- */

static room *room_of_one_map(const uint32_t size[3], uint32_t history, bool is_filled)
{
    room *made = room_open(size[2] > 1 ? 3 : 2, 1, history);
    const size_t count = (size_t)size[0] * size[1] * size[2];
    uint32_t *values = is_filled ? malloc(count * sizeof *values) : NULL;
    for (size_t i = 0; values && i < count; i++) values[i] = 1 + (uint32_t)(i % 255);
    const carom_body body = map_body(0, size, values);
    assert_ok(carom_world_insert(made->context, made->world, &body, 1, 0));
    free(values);
    return made;
}

TEST(a_cell_takes_under_a_byte_and_a_half_in_a_grid_of_any_form)
{
    static const uint32_t sizes[][3] = {{500, 500, 1}, {17, 15000, 1}, {1, 250000, 1},
                                        {65, 65, 65},  {9, 3, 9000},   {350, 2, 350}};
    for (size_t i = 0; i < sizeof sizes / sizeof *sizes; i++) {
        room *room = room_of_one_map(sizes[i], 0, true);
        const size_t count = (size_t)sizes[i][0] * sizes[i][1] * sizes[i][2];
        assert_in_range(room->ledger.bytes, count, count * 3 / 2);
        assert_in_range(carom_world_stats(room->world).memory, count, count * 3 / 2);

        const carom_tile_edit clearing = {.size = {sizes[i][0], sizes[i][1], sizes[i][2]}};
        assert_ok(carom_world_set_tiles(room->context, room->world, 0, &clearing, NULL));
        assert_in_range(carom_world_stats(room->world).memory, 0, 16384);
        room_destroy(room);
    }
}

static void set_one(room *room, uint32_t part, uint32_t value)
{
    const carom_tile_edit edit = {&part, 1, .values = &value, .value_count = 1};
    assert_ok(carom_world_set_tiles(room->context, room->world, 0, &edit, NULL));
}

TEST(history_and_its_dump_cost_by_the_cells_edited)
{
    enum { SIDE = 1000, TICKS = 50, EDITS = 60 };
    room *room = room_of_one_map((uint32_t[]){SIDE, SIDE, 1}, TICKS, true);
    const size_t before = room->ledger.bytes;
    for (int tick = 0; tick < 3 * TICKS; tick++) {
        for (int i = 0; i < EDITS; i++) set_one(room, rng_below(&room->rng, SIDE * SIDE), 7);
        assert_ok(carom_world_tick(room->context, room->world, &(carom_tick){0}));
        assert_in_range(carom_world_stats(room->world).memory, SIDE * SIDE, 2 * SIDE * SIDE);
    }
    assert_in_range(room->ledger.bytes, before, before + TICKS * (2048 + 16 * EDITS));
    for (int pass = 0; pass < 2; pass++) {
        bytes dump = dump_with(room->context, room->world, CAROM_DUMP_HISTORY);
        assert_in_range(dump.size, SIDE * SIDE, SIDE * SIDE * 11 / 10 + TICKS * 16 * EDITS);
        free(dump.data);
        assert_ok(
            carom_world_rewind(room->context, room->world, 0, true, &(const carom_view *){0}));
    }
    room_destroy(room);
}

TEST(maps_that_edits_made_equal_are_dumped_as_one)
{
    room *room = room_create(2, 1, HISTORY);
    for (int step = 0; step < 3; step++) {
        room_tick(room);
        for (carom_id id = 0; id < MAPS; id++) {
            assert_ok(edit_at_random(room, &(rng){(uint64_t)step}, id));
        }
    }
    carom_world *copy = restored(room, 0);
    assert_same_bytes(dump_of(room->context, copy), dump_of(room->context, room->world));
    assert_restores(room);
    carom_world_destroy(copy);
    room_destroy(room);
}

TEST(the_largest_grids_cost_little_while_they_are_nearly_empty)
{
    static const uint32_t sizes[][3] = {{1 << 14, 1 << 14, 1}, {512, 512, 1024}, {1, 1 << 28, 1}};
    for (size_t i = 0; i < sizeof sizes / sizeof *sizes; i++) {
        room *room = room_of_one_map(sizes[i], 0, false);
        carom_context *context = room->context;
        const carom_view *now = carom_world_now(room->world);
        const carom_vec3 end = {(float)sizes[i][0], (float)sizes[i][1], (float)sizes[i][2]};
        const carom_nearest nearest = {end, 1, .max_distance = INFINITY};
        const carom_probe all = {.type = CAROM_PROBE_BOX,
                                 .box = {{-1, -1, -1}, {1e9f, 1e9f, 1e9f}}};
        carom_context_set_limits(context, (carom_limits){100000, SIZE_MAX, SIZE_MAX});
        for (size_t filled = 0; filled <= 1; filled++) {
            if (filled) set_one(room, 0, 9);
            carom_neighbours found;
            assert_ok(carom_view_nearest(context, now, &nearest, NULL, &found));
            assert_int_equal(found.count, filled);
            carom_ids ids;
            assert_ok(carom_view_query(context, now, &all, NULL, (carom_query_options){0}, &ids));
            assert_int_equal(ids.count, filled);
            carom_ray_hits hits;
            const carom_raycast ray = {end, .has_to = true, .to = {0.25f, 0.5f, 0.5f}};
            assert_ok(carom_view_raycast(context, now, &ray, NULL, &hits));
            assert_int_equal(hits.count, filled);
        }
        assert_in_range(room->ledger.bytes, 0, 65536);
        bytes dump = dump_with(room->context, room->world, 0);
        assert_in_range(dump.size, 0, 1024);
        free(dump.data);
        room_destroy(room);
    }
}

/* ---- Effects and refusals ---- */

TEST(an_edit_begins_and_ends_contacts)
{
    room *room = room_of_one_map((uint32_t[]){40, 40, 1}, 0, false);
    carom_body ball = carom_body_default(OTHER);
    ball.shape = (carom_shape){.type = CAROM_SHAPE_BALL, .radius = 0.5f};
    ball.pos = (carom_vec3){20, 1.5f, 0};
    assert_ok(carom_world_insert(room->context, room->world, &ball, 1, 0));
    static const uint32_t steps[][4] = {
        {5, 1, 0, 0}, {19, 1, 1, 0}, {20, 3, 0, 0}, {19, 0, 0, 0}, {20, 0, 0, 1}};
    for (size_t i = 0; i < sizeof steps / sizeof *steps; i++) {
        set_one(room, steps[i][0], steps[i][1]);
        const carom_tick report = room_tick(room);
        assert_int_equal(report.begin.count, steps[i][2]);
        assert_int_equal(report.end.count, steps[i][3]);
    }
    room_destroy(room);
}

TEST(a_refused_edit_names_its_fault_and_changes_nothing)
{
    static const uint32_t parts[] = {1, CELLS}, values[] = {7, 65536};
    static const struct {
        carom_tile_edit edit;
        carom_status status;
        const char *cause;
    } cases[] = {
        {{parts, 2, .values = parts, .value_count = 2}, CAROM_BAD_ARGS, "parts must be below 6000"},
        {{parts, 1, .values = values, .value_count = 2}, CAROM_BAD_ARGS, "values must have 1"},
        {{parts, 1, .value = 3}, CAROM_BAD_ARGS, "values must have 1"},
        {{.size = {2, 1}, .values = values, .value_count = 2}, CAROM_BAD_ARGS, "got 65536"},
        {{.size = {2, 1}, .value = 65536}, CAROM_BAD_ARGS, "value must be at most 65535"},
        {{.min = {2, 0}, .size = {UINT32_MAX, 1}}, CAROM_BAD_ARGS, "75 cells along x"},
        {{.size = {75, 80}, .value = 9}, CAROM_TOO_LARGE, "work"},
    };
    room *room = room_create(2, 1, 0);
    carom_context *context = room->context;
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        carom_context_set_limits(context, (carom_limits){CELLS, SIZE_MAX, SIZE_MAX});
        assert_int_equal(carom_world_set_tiles(context, room->world, 0, &cases[i].edit, NULL),
                         cases[i].status);
        assert_non_null(strstr(carom_context_error(context), cases[i].cause));
    }
    carom_context_set_limits(context, (carom_limits){UINT64_MAX, SIZE_MAX, SIZE_MAX});
    assert_cells(room, carom_world_now(room->world), &room->now);
    room_destroy(room);
}

static void assert_refused(room *room, const carom_body *body, const char *cause)
{
    assert_int_not_equal(carom_world_insert(room->context, room->world, body, 1, 0), CAROM_OK);
    assert_non_null(strstr(carom_context_error(room->context), cause));
}

TEST(a_bad_map_is_refused)
{
    room *room = room_create(3, 1, 0);
    const carom_body good = map_body(OTHER, room->size, room->now.of[0]);
    carom_body body = good;
    body.shape.cell_count--;
    assert_refused(room, &body, "shape.cells must have 6000");
    body = good, body.shape.cell.z = 0.4f;
    assert_refused(room, &body, "shape.palette[1].shape must stay inside its cell");
    body = good, body.shape.size[2] = 1 << 21;
    assert_refused(room, &body, "at most 268435456 cells");
    body = good, body.axis_scale.y = 2;
    assert_refused(room, &body, "palette has a sphere, capsule or cylinder");
    body = good, body.shape.cells = NULL, body.shape.cells_omitted = true;
    assert_refused(room, &body, "either in cells or in stored");
    const carom_tile nested[2] = {{.shape = good.shape}};
    body = good, body.shape.palette = nested;
    assert_refused(room, &body, "shape.palette[0].shape.type must not be tiles");
    room_destroy(room);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_version_keeps_its_cells),
        cmocka_unit_test(a_journal_replays_to_the_same_cells),
        cmocka_unit_test(a_clone_with_another_allocator_owes_its_source_nothing),
        cmocka_unit_test(an_edit_or_a_rewind_that_runs_out_of_memory_changes_nothing),
        cmocka_unit_test(a_cell_takes_under_a_byte_and_a_half_in_a_grid_of_any_form),
        cmocka_unit_test(history_and_its_dump_cost_by_the_cells_edited),
        cmocka_unit_test(maps_that_edits_made_equal_are_dumped_as_one),
        cmocka_unit_test(the_largest_grids_cost_little_while_they_are_nearly_empty),
        cmocka_unit_test(an_edit_begins_and_ends_contacts),
        cmocka_unit_test(a_refused_edit_names_its_fault_and_changes_nothing),
        cmocka_unit_test(a_bad_map_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
