/* Dumps with history: round trips against the world itself, forgeries, and want of memory. */
#include "support/allocator.h"
#include "support/kept_world.h"
#include "world/world.h"

static carom_context *context;

static carom_world *random_world(rng *rng, int dims, int writes)
{
    carom_settings settings = carom_settings_default(dims);
    settings.history = 1 + rng_below(rng, 8);
    settings.index = (carom_index_kind)rng_below(rng, 3);
    carom_world *world;
    assert_int_equal(carom_world_create(context, &settings, NULL, &world), CAROM_OK);
    for (int i = 0; i < writes; i++) write_randomly(rng, context, world, NULL);
    return world;
}

/* How past versions of an edited tile map are written depends on how the world came by them. */
static carom_world *copy_of(const carom_world *world)
{
    bytes dump = dump_with(context, world, CAROM_DUMP_HISTORY);
    carom_world *copy;
    if (carom_world_restore(context, dump.data, dump.size, true, NULL, &copy) != CAROM_OK) {
        fail_msg("%s", carom_context_error(context));
    }
    if (world->shapes.edited_count) {
        free(dump.data);
    } else {
        assert_same_bytes(dump_with(context, copy, CAROM_DUMP_HISTORY), dump);
    }
    return copy;
}

static void say(bytes *said, const void *items, size_t count, size_t item_size)
{
    bytes_add(said, &count, sizeof count);
    if (count) bytes_add(said, items, count * item_size);
}

static void say_body(bytes *said, const carom_view *view, carom_id id)
{
    carom_body_state state;
    if (carom_view_get(context, view, id, &state) != CAROM_OK) return;
    const carom_body *body = &state.body;
    const uint32_t keys[] = {body->id,      body->parent, body->shape.type, body->layer,
                             body->mask,    body->group,  body->ttl,        body->enabled,
                             body->visible, body->sensor, body->is_static,  body->fast};
    const float reals[] = {body->angle, body->margin, body->z, body->stroke_width, body->one_way.y};
    bytes_add(said, keys, sizeof keys);
    bytes_add(said, reals, sizeof reals);
    say(said, body->data, body->data_size, 1);
    bytes_add(said, &state.world_pos, sizeof state.world_pos);
    bytes_add(said, state.world_axes, sizeof state.world_axes);
    if (state.has_box) bytes_add(said, &state.box, sizeof state.box);
    if (body->shape.type != CAROM_SHAPE_TILES) return;
    carom_tile_values cells;
    assert_int_equal(carom_view_get_tiles(context, view, id, NULL, NULL, &cells), CAROM_OK);
    say(said, cells.values, cells.count, sizeof *cells.values);
}

static void say_moment(bytes *said, carom_world *world, double at)
{
    const carom_view *view;
    assert_int_equal(carom_world_rewind(context, world, at, false, &view), CAROM_OK);
    for (carom_id id = 0; id < WRITTEN_IDS; id++) say_body(said, view, id);
    for (uint32_t mask = 1; mask <= 2; mask++) {
        const carom_probe probe = {.type = CAROM_PROBE_BOX, .box = {{-5, -5, -5}, {6, 6, 6}}};
        carom_filter filter = carom_filter_default();
        filter.mask = mask;
        carom_ids found;
        assert_int_equal(carom_view_query(context, view, &probe, &filter,
                                          (carom_query_options){.sort = true}, &found),
                         CAROM_OK);
        say(said, found.ids, found.count, sizeof(carom_id));
    }
}

/* What a world says of every tick that it holds, and of a moment after each. */
static bytes past_of(carom_world *world)
{
    const carom_stats stats = carom_world_stats(world);
    bytes said = {0};
    bytes_add(&said, &stats.oldest_tick, sizeof stats.oldest_tick);
    for (uint64_t tick = stats.oldest_tick; tick && tick <= stats.tick; tick++) {
        carom_tick report;
        assert_int_equal(carom_world_events(context, world, tick, &report), CAROM_OK);
        bytes_add(&said, &report.tick, sizeof report.tick);
        bytes_add(&said, &report.overflow, sizeof report.overflow);
        say(&said, report.begin.ids, report.begin.count, 8);
        say(&said, report.end.ids, report.end.count, 8);
        say(&said, report.crossed.ids, report.crossed.count, 8);
        say(&said, report.crossed_t, report.crossed.count, 4);
        say(&said, report.expired.ids, report.expired.count, 4);
        say_moment(&said, world, (double)tick);
        if (tick < stats.tick) say_moment(&said, world, (double)tick + 0.25);
    }
    return said;
}

static bytes play(rng rng, carom_world *world)
{
    bytes reports = {0};
    for (int i = 0; i < 6; i++) write_randomly(&rng, context, world, &reports);
    tick_randomly(&rng, context, world, &reports);
    return reports;
}

TEST(a_restored_world_has_the_same_past_and_goes_on_from_it)
{
    for (uint64_t seed = 0; seed < 60; seed++) {
        rng rng = {seed};
        carom_world *world = random_world(&rng, 2 + (int)(seed % 2), 0);
        for (int round = 0; round < 6; round++) {
            carom_world *copy = copy_of(world);
            for (int lap = 0; lap < 3; lap++) {
                assert_same_bytes(past_of(copy), past_of(world));
                rng_next(&rng);
                assert_same_bytes(play(rng, copy), play(rng, world));
            }
            assert_same_bytes(dump_of(context, copy), dump_of(context, world));
            carom_world_destroy(copy_of(copy));
            carom_world_destroy(copy);
            for (int i = 0; i < 30; i++) write_randomly(&rng, context, world, NULL);
        }
        carom_world_destroy(world);
    }
}

TEST(a_dump_tells_its_flags_and_holds_history_only_when_asked)
{
    carom_world *world = newest_kept_world(context, 2);
    for (unsigned flags = 0; flags < 4; flags++) {
        bytes dump = dump_with(context, world, flags);
        assert_int_equal(carom_dump_flags(dump.data, 16), flags);
        assert_int_equal(carom_dump_flags(dump.data, 15), 0);
        carom_world *copy;
        assert_int_equal(carom_world_restore(context, dump.data, dump.size, true, NULL, &copy), 0);
        assert_int_equal(carom_world_stats(copy).oldest_tick != 0, flags & CAROM_DUMP_HISTORY);
        carom_world_destroy(copy);
        free(dump.data);
    }
    assert_int_equal(carom_world_dump_with(context, world, 4, (carom_sink){0}), CAROM_BAD_ARGS);
    carom_world_destroy(world);

    bytes first = read_fixture(2, "dump");
    assert_int_equal(carom_dump_flags(first.data, first.size), 0);
    free(first.data);
}

/* Whether it was taken. If so, the world must bear being asked about, played on and stored. */
static bool try_forgery(bytes dump)
{
    const uint32_t checksum = carom_checksum(dump.data, dump.size - 4);
    memcpy(dump.data + dump.size - 4, &checksum, 4);
    ledger ledger = {0};
    const carom_allocator allocator = ledger_allocator(&ledger);
    carom_world *world = NULL;
    const carom_status status =
        carom_world_restore(context, dump.data, dump.size, true, &allocator, &world);
    assert_int_equal(status, world ? CAROM_OK : CAROM_BAD_ARGS);
    if (world) {
        free(past_of(world).data);
        free(play((rng){3}, world).data);
        carom_world_destroy(copy_of(world));
    }
    carom_world_destroy(world);
    assert_int_equal(ledger.bytes, 0);
    return status == CAROM_OK;
}

TEST(a_forged_history_is_refused_or_makes_a_sound_world)
{
    for (int dims = 2; dims <= 3; dims++) {
        carom_world *world = newest_kept_world(context, dims);
        bytes plain = dump_of(context, world), dump = dump_with(context, world, CAROM_DUMP_HISTORY);
        size_t refused = 0, tried = 0;
        for (size_t at = plain.size - 4; at < dump.size - 4; at += 4) {
            uint32_t word;
            memcpy(&word, dump.data + at, 4);
            const uint32_t others[] = {0, 8, word + 1, word - 1, word ^ 1 << 26, UINT32_MAX};
            for (size_t i = 0; i < sizeof others / sizeof *others; i++, tried++) {
                memcpy(dump.data + at, &others[i], 4);
                refused += !try_forgery(dump);
            }
            memcpy(dump.data + at, &word, 4);
        }
        assert_in_range(refused, 100, tried - 100);
        free(plain.data);
        free(dump.data);
        carom_world_destroy(world);
    }
}

static void insert_line(carom_world *world, carom_id first, int count)
{
    for (carom_id id = first; id < first + (carom_id)count; id++) {
        carom_body body = carom_body_default(id);
        body.parent = id == first ? CAROM_NONE : id - 1;
        assert_int_equal(carom_world_insert(context, world, &body, 1, 0), CAROM_OK);
    }
}

/* Each frame could add to the depth of bodies that it does not list, with no end. */
TEST(a_past_parent_cannot_deepen_bodies_that_have_no_pose)
{
    carom_settings settings = carom_settings_default(2);
    settings.history = 2;
    carom_world *world;
    assert_int_equal(carom_world_create(context, &settings, NULL, &world), CAROM_OK);
    insert_line(world, 0, 2);
    insert_line(world, 2, 2);
    assert_int_equal(carom_world_tick(context, world, &(carom_tick){0}), CAROM_OK);
    bytes real = dump_with(context, world, CAROM_DUMP_HISTORY);
    carom_world_destroy(world);

    /* The open frame, for the empty one: slot 1 or 2 was a child of slot 0. */
    enum { HAS_PARENT = 1 << 20, USUAL_FLAGS = 1 << 8 | 1 << 12 | 1 << 13 };
    for (uint32_t slot = 1; slot <= 2; slot++) {
        const uint32_t frame[] = {1, slot, 0, 0, 0, 1, slot, slot, USUAL_FLAGS | HAS_PARENT,
                                  0, 0,    0, 0};
        bytes forged = {0};
        bytes_add(&forged, real.data, real.size - 12);
        bytes_add(&forged, frame, sizeof frame);
        assert_int_equal(try_forgery(forged), slot == 1);
        free(forged.data);
    }
    assert_non_null(strstr(carom_context_error(context), "the tree is broken"));
    free(real.data);
}

TEST(each_allocation_for_a_history_may_fail)
{
    rng rng = {5};
    carom_world *world = random_world(&rng, 3, 300), *copy = NULL;
    assert_int_not_equal(carom_world_stats(world).oldest_tick, 0);
    for (size_t allowed = 0; !copy; allowed++) {
        ledger ledger = {0};
        const carom_allocator allocator = ledger_allocator(&ledger);
        carom_context *starved = carom_context_create(&allocator);
        ledger.fail_from = ledger.calls + allowed + 1;
        bytes dump = {0};
        carom_status status = carom_world_dump_with(starved, world, CAROM_DUMP_HISTORY,
                                                    (carom_sink){bytes_add, &dump});
        if (status == CAROM_OK) {
            status = carom_world_restore(starved, dump.data, dump.size, true, &allocator, &copy);
        }
        assert_int_equal(status, copy ? CAROM_OK : CAROM_OUT_OF_MEMORY);
        ledger.fail_from = 0;
        if (copy) assert_same_bytes(past_of(copy), past_of(world));
        carom_world_destroy(copy);
        carom_context_destroy(starved);
        assert_int_equal(ledger.bytes, 0);
        free(dump.data);
    }
    carom_world_destroy(world);
}

TEST(the_newest_format_is_written_and_read)
{
    for (int dims = 2; dims <= 3; dims++) {
        carom_world *world = newest_kept_world(context, dims), *copy;
        assert_is_fixture(dump_with(context, world, CAROM_DUMP_HISTORY | CAROM_DUMP_DURABLE), dims,
                          "dump");
        bytes dump = read_fixture_of(NEWEST_FORMAT, dims, "dump"), records = {0};
        assert_int_equal(carom_world_restore(context, dump.data, dump.size, true, NULL, &copy), 0);
        assert_same_bytes(past_of(copy), past_of(world));

        carom_world_record(world, (carom_sink){bytes_add, &records});
        for (int step = 0; step < NEWEST_KEPT_STEPS; step++) {
            assert_int_equal(newest_kept_step(context, world, step), CAROM_OK);
        }
        assert_int_equal(carom_world_replay(context, copy, records.data, records.size), CAROM_OK);
        assert_is_fixture(records, dims, "records");
        assert_same_bytes(dump_of(context, copy), dump_of(context, world));
        carom_world_destroy(copy);
        carom_world_destroy(world);
        free(dump.data);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_restored_world_has_the_same_past_and_goes_on_from_it),
        cmocka_unit_test(a_dump_tells_its_flags_and_holds_history_only_when_asked),
        cmocka_unit_test(a_forged_history_is_refused_or_makes_a_sound_world),
        cmocka_unit_test(a_past_parent_cannot_deepen_bodies_that_have_no_pose),
        cmocka_unit_test(each_allocation_for_a_history_may_fail),
        cmocka_unit_test(the_newest_format_is_written_and_read),
    };
    context = carom_context_create(NULL);
    int failed = cmocka_run_group_tests(tests, NULL, NULL);
    carom_context_destroy(context);
    return failed;
}
