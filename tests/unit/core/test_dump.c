/* Dumps and records: round trips, damage, want of memory, and the released format. */
#include "base/crc32c.h"
#include "support/allocator.h"
#include "support/kept_world.h"

static carom_context *context;

static carom_world *random_world(rng *rng, int dims, int writes)
{
    carom_settings settings = carom_settings_default(dims);
    settings.history = rng_below(rng, 3);
    settings.index = (carom_index_kind)rng_below(rng, 3);
    carom_world *world;
    assert_int_equal(carom_world_create(context, &settings, NULL, &world), CAROM_OK);
    for (int i = 0; i < writes; i++) write_randomly(rng, context, world, NULL);
    return world;
}

static carom_world *restored(bytes dump, const carom_allocator *allocator)
{
    carom_world *world;
    assert_int_equal(carom_world_restore(context, dump.data, dump.size, true, allocator, &world),
                     CAROM_OK);
    return world;
}

static carom_world *copy_of(const carom_world *world, const carom_allocator *allocator)
{
    bytes dump = dump_of(context, world);
    carom_world *copy = restored(dump, allocator);
    free(dump.data);
    return copy;
}

/* What a world says of its bodies' places and pairs, and in the next `writes` writes. */
static bytes answers(rng rng, carom_world *world, int writes)
{
    bytes said = {0};
    for (carom_id id = 0; id < WRITTEN_IDS; id++) {
        carom_body_state state;
        if (carom_view_get(context, carom_world_now(world), id, &state) != CAROM_OK) continue;
        bytes_add(&said, &state.world_pos, sizeof state.world_pos);
        bytes_add(&said, state.world_axes, sizeof state.world_axes);
        if (state.has_box) bytes_add(&said, &state.box, sizeof state.box);
    }
    carom_pairs touching;
    assert_int_equal(carom_world_touching(context, world, CAROM_NONE, &touching), CAROM_OK);
    if (touching.count) bytes_add(&said, touching.ids, 8 * touching.count);
    for (int i = 0; i < writes; i++) write_randomly(&rng, context, world, &said);
    tick_randomly(&rng, context, world, &said);
    return said;
}

/* Plays on in both. */
static void assert_alike(rng rng, carom_world *got, carom_world *want)
{
    assert_same_bytes(dump_of(context, got), dump_of(context, want));
    assert_same_bytes(answers(rng, got, 25), answers(rng, want, 25));
    assert_same_bytes(dump_of(context, got), dump_of(context, want));
}

TEST(checksums_are_crc32c_by_any_means)
{
    assert_int_equal(carom_checksum("123456789", 9), 0xE3069283);
    assert_int_equal(carom_checksum("", 0), 0);
    unsigned char noise[600];
    rng rng = {1};
    for (size_t i = 0; i < sizeof noise; i++) noise[i] = (unsigned char)rng_next(&rng);
    for (size_t size = 0; size < sizeof noise - 8; size++) {
        const unsigned char *start = noise + size % 8;
        crc32c crc;
        crc32c_init_portable(&crc);
        crc32c_add(&crc, start, size / 3);
        crc32c_add(&crc, start + size / 3, size - size / 3);
        assert_int_equal(crc.value, carom_checksum(start, size));
    }
}

TEST(a_restored_world_answers_alike)
{
    for (uint64_t seed = 0; seed < 40; seed++) {
        rng rng = {seed};
        carom_world *world = random_world(&rng, 2 + (int)(seed % 2), 0);
        for (int round = 0; round < 8; round++) {
            carom_world *copy = copy_of(world, NULL);
            assert_alike(rng, copy, world);
            carom_world_destroy(copy);
            for (int i = 0; i < 30; i++) write_randomly(&rng, context, world, NULL);
        }
        carom_world_destroy(world);
    }
}

TEST(a_replayed_world_answers_alike)
{
    for (uint64_t seed = 100; seed < 200; seed++) {
        rng rng = {seed};
        carom_world *world = random_world(&rng, 2 + (int)(seed % 2), 40);
        carom_world *copy = copy_of(world, NULL);
        bytes records = {0};
        carom_world_record(world, (carom_sink){bytes_add, &records});
        for (int round = 0; round < 20; round++) {
            for (uint32_t i = rng_below(&rng, 12); i; i--) {
                write_randomly(&rng, context, world, NULL);
            }
            if (carom_world_replay(context, copy, records.data, records.size) != CAROM_OK) {
                fail_msg("seed %d: %s", (int)seed, carom_context_error(context));
            }
            records.size = 0;
        }
        carom_world_record(world, (carom_sink){0});
        assert_alike(rng, copy, world);
        assert_int_equal(records.size, 0);
        free(records.data);
        carom_world_destroy(copy);
        carom_world_destroy(world);
    }
}

static carom_status try_restore(const void *dump, size_t size)
{
    ledger ledger = {0};
    carom_allocator allocator = ledger_allocator(&ledger);
    carom_world *world = NULL;
    carom_status status = carom_world_restore(context, dump, size, true, &allocator, &world);
    assert_int_equal(world != NULL, status == CAROM_OK);
    if (world) free(answers((rng){0}, world, 0).data);
    carom_world_destroy(world);
    assert_int_equal(ledger.bytes, 0);
    return status;
}

static void mend_checksum(bytes dump)
{
    uint32_t checksum = carom_checksum(dump.data, dump.size - 4);
    memcpy(dump.data + dump.size - 4, &checksum, 4);
}

TEST(a_dump_with_any_byte_damaged_or_cut_is_refused)
{
    for (int dims = 2; dims <= 3; dims++) {
        bytes dump = read_fixture(dims, "dump");
        for (size_t bit = 0; bit < 8 * dump.size; bit++) {
            dump.data[bit / 8] ^= (unsigned char)(1 << bit % 8);
            assert_int_equal(try_restore(dump.data, dump.size), CAROM_BAD_ARGS);
            dump.data[bit / 8] ^= (unsigned char)(1 << bit % 8);
        }
        for (size_t size = 0; size < dump.size; size++) {
            assert_int_equal(try_restore(dump.data, size), CAROM_BAD_ARGS);
        }
        free(dump.data);
    }
}

TEST(a_forged_dump_is_refused_or_makes_a_sound_world)
{
    for (int dims = 2; dims <= 3; dims++) {
        bytes dump = read_fixture(dims, "dump");
        size_t refused = 0;
        for (size_t i = 0; i < dump.size - 4; i++) {
            dump.data[i] ^= 0xFF;
            mend_checksum(dump);
            carom_status status = try_restore(dump.data, dump.size);
            assert_true(status == CAROM_OK || status == CAROM_BAD_ARGS);
            refused += status != CAROM_OK;
            dump.data[i] ^= 0xFF;
        }
        assert_in_range(refused, 100, dump.size - 100);

        dump.data[8] = NEWEST_FORMAT + 1;
        mend_checksum(dump);
        assert_int_equal(try_restore(dump.data, dump.size), CAROM_BAD_ARGS);
        assert_non_null(strstr(carom_context_error(context), "format version 3"));
        free(dump.data);
    }
}

TEST(no_tick_takes_a_world_past_what_a_dump_may_hold)
{
    enum { TICK_OFFSET = 64 };
    const uint64_t last = (uint64_t)1 << 53;
    bytes dump = read_fixture(2, "dump");
    memcpy(dump.data + TICK_OFFSET, &(uint64_t){last - 1}, sizeof last);
    mend_checksum(dump);
    carom_world *world;
    assert_int_equal(carom_world_restore(context, dump.data, dump.size, true, NULL, &world), 0);
    carom_tick tick;
    assert_int_equal(carom_world_tick(context, world, &tick), CAROM_OK);
    assert_int_equal(carom_world_tick(context, world, &tick), CAROM_BAD_ARGS);
    assert_int_equal(carom_world_stats(world).tick, last);
    carom_world_destroy(world);
    free(dump.data);
}

TEST(damaged_records_are_refused_or_leave_a_sound_world)
{
    for (int dims = 2; dims <= 3; dims++) {
        bytes dump = read_fixture(dims, "dump"), records = read_fixture(dims, "records");
        for (size_t i = 0; i < records.size; i++) {
            carom_world *world = restored(dump, NULL);
            carom_status status = carom_world_replay(context, world, records.data, i);
            assert_true(status == CAROM_BAD_ARGS || (status == CAROM_OK && i % 4 == 0));
            records.data[i] ^= 0xFF;
            status = carom_world_replay(context, world, records.data, records.size);
            assert_true(status == CAROM_OK || status == CAROM_BAD_ARGS);
            records.data[i] ^= 0xFF;
            carom_world_destroy(copy_of(world, NULL));
            carom_world_destroy(world);
        }
        free(dump.data);
        free(records.data);
    }
}

static bool refuse(void *user, const void *bytes, size_t size)
{
    (void)user, (void)bytes, (void)size;
    return false;
}

TEST(a_sink_that_refuses_fails_a_dump_but_no_write)
{
    carom_world *world = kept_world(context, 2);
    const carom_sink sink = {refuse, NULL};
    assert_int_equal(carom_world_dump(context, world, sink), CAROM_OUT_OF_MEMORY);
    carom_world_record(world, sink);
    for (int step = 0; step < KEPT_STEPS; step++) {
        assert_int_equal(kept_step(context, world, step), CAROM_OK);
    }
    assert_int_equal(carom_world_stats(world).bodies, 1);
    carom_world_destroy(world);
}

TEST(each_allocation_of_a_dump_or_a_restore_may_fail)
{
    for (int dims = 2; dims <= 3; dims++) {
        rng rng = {5};
        carom_world *world = random_world(&rng, dims, 300), *copy = NULL;
        size_t allowed = 0;
        for (; !copy; allowed++) {
            ledger ledger = {0};
            carom_allocator allocator = ledger_allocator(&ledger);
            carom_context *starved = carom_context_create(&allocator);
            ledger.fail_from = ledger.calls + allowed + 1;

            /* A byte in front puts the dump off its alignment, which takes a copy. */
            bytes dump = {0};
            bytes_add(&dump, "", 1);
            carom_status status = carom_world_dump(starved, world, (carom_sink){bytes_add, &dump});
            if (status == CAROM_OK) {
                status = carom_world_restore(starved, dump.data + 1, dump.size - 1, true,
                                             &allocator, &copy);
            }
            assert_int_equal(status, copy ? CAROM_OK : CAROM_OUT_OF_MEMORY);
            ledger.fail_from = 0;
            if (copy) assert_alike(rng, copy, world);
            carom_world_destroy(copy);
            carom_context_destroy(starved);
            assert_int_equal(ledger.bytes, 0);
            free(dump.data);
        }
        assert_true(allowed > 10);
        carom_world_destroy(world);
    }
}

TEST(a_record_that_runs_out_of_memory_changes_nothing)
{
    for (int dims = 2; dims <= 3; dims++) {
        ledger ledger = {0};
        carom_allocator allocator = ledger_allocator(&ledger);
        carom_context *starved = carom_context_create(&allocator);
        rng rng = {9};
        carom_world *world = random_world(&rng, dims, 0), *copy = copy_of(world, &allocator);
        bytes record = {0};
        carom_world_record(world, (carom_sink){bytes_add, &record});
        size_t refusals = 0;
        for (int step = 0; step < 300; step++) {
            bytes before = dump_of(context, world);
            record.size = 0;
            write_randomly(&rng, context, world, NULL);
            for (size_t allowed = 0;; allowed++, refusals++) {
                carom_context_trim(starved, 0);
                ledger.fail_from = ledger.calls + allowed + 1;
                carom_status status = carom_world_replay(starved, copy, record.data, record.size);
                if (status == CAROM_OK) break;
                assert_int_equal(status, CAROM_OUT_OF_MEMORY);
                bytes after = dump_of(context, copy);
                assert_int_equal(after.size, before.size);
                assert_memory_equal(after.data, before.data, before.size);
                free(after.data);
            }
            free(before.data);
        }
        ledger.fail_from = 0;
        assert_true(refusals > 100);
        assert_alike(rng, copy, world);
        carom_world_destroy(copy);
        carom_world_destroy(world);
        carom_context_destroy(starved);
        assert_int_equal(ledger.bytes, 0);
        free(record.data);
    }
}

TEST(the_first_format_is_read)
{
    for (int dims = 2; dims <= 3; dims++) {
        carom_world *world = kept_world(context, dims);
        bytes dump = read_fixture(dims, "dump"), records = read_fixture(dims, "records");
        carom_world *copy = restored(dump, NULL);
        assert_same_bytes(dump_of(context, copy), dump_of(context, world));
        free(dump.data);

        carom_body_state state;
        assert_int_equal(carom_view_get(context, carom_world_now(copy), 8, &state), CAROM_OK);
        assert_true(state.body.parent == 0 && state.body.ttl == 8 && state.body.sensor);
        assert_memory_equal(state.body.data, "\xA4gate", 5);

        for (int step = 0; step < KEPT_STEPS; step++) {
            assert_int_equal(kept_step(context, world, step), CAROM_OK);
        }
        assert_int_equal(carom_world_replay(context, copy, records.data, records.size), CAROM_OK);
        free(records.data);
        assert_alike((rng){1}, copy, world);
        carom_world_destroy(copy);
        carom_world_destroy(world);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(checksums_are_crc32c_by_any_means),
        cmocka_unit_test(a_restored_world_answers_alike),
        cmocka_unit_test(a_replayed_world_answers_alike),
        cmocka_unit_test(a_dump_with_any_byte_damaged_or_cut_is_refused),
        cmocka_unit_test(a_forged_dump_is_refused_or_makes_a_sound_world),
        cmocka_unit_test(no_tick_takes_a_world_past_what_a_dump_may_hold),
        cmocka_unit_test(damaged_records_are_refused_or_leave_a_sound_world),
        cmocka_unit_test(a_sink_that_refuses_fails_a_dump_but_no_write),
        cmocka_unit_test(each_allocation_of_a_dump_or_a_restore_may_fail),
        cmocka_unit_test(a_record_that_runs_out_of_memory_changes_nothing),
        cmocka_unit_test(the_first_format_is_read),
    };
    context = carom_context_create(NULL);
    int failed = cmocka_run_group_tests(tests, NULL, NULL);
    carom_context_destroy(context);
    return failed;
}
