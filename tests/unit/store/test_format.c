/* Reading a world's file: the released format, torn tails and damage. */
#include "server/store/format.h"
#include "support/kept_world.h"

enum { NAME_END = 36 };

static carom_context *context;

/* The fixture, with where each of its frames ends and what the world is by then. The first entry is
 * the snapshot, and the last the empty frame of a clean stop. */
typedef struct sample {
    bytes file;
    size_t ends[KEPT_STEPS + 2];
    bytes dumps[KEPT_STEPS + 2];
} sample;

static sample make_sample(int dims)
{
    carom_world *world = kept_world(context, dims);
    sample sample = {read_fixture(dims, "world"), {NAME_END}, {dump_of(context, world)}};
    uint64_t size;
    memcpy(&size, sample.file.data + 16, sizeof size);
    sample.ends[0] += size;
    for (int step = 0; step <= KEPT_STEPS; step++) {
        if (step < KEPT_STEPS) assert_int_equal(kept_step(context, world, step), CAROM_OK);
        memcpy(&size, sample.file.data + sample.ends[step], sizeof size);
        sample.ends[step + 1] = sample.ends[step] + FRAME_HEAD_SIZE + size;
        sample.dumps[step + 1] = dump_of(context, world);
    }
    assert_int_equal(sample.ends[KEPT_STEPS + 1], sample.file.size);
    carom_world_destroy(world);
    return sample;
}

static void free_sample(sample *sample)
{
    free(sample->file.data);
    for (int i = 0; i < KEPT_STEPS + 2; i++) free(sample->dumps[i].data);
}

static int frames_within(const sample *sample, size_t size)
{
    int count = 0;
    while (count <= KEPT_STEPS && sample->ends[count + 1] <= size) count++;
    return count;
}

static void assert_reads_as(const sample *sample, size_t size, int frames)
{
    stored_world stored;
    proto_error error;
    assert_int_equal(format_read(context, sample->file.data, size, true, NULL, &stored, &error), 0);
    assert_int_equal(stored.name.size, 7);
    assert_memory_equal(stored.name.data, "kept/", 5);
    assert_int_equal(stored.journal_start, sample->ends[0]);
    assert_int_equal(stored.size, sample->ends[frames]);
    bytes dump = dump_of(context, stored.world);
    assert_int_equal(dump.size, sample->dumps[frames].size);
    assert_memory_equal(dump.data, sample->dumps[frames].data, dump.size);
    free(dump.data);
    carom_world_destroy(stored.world);
}

/* The offset that the message gives. */
static size_t damage_in(const sample *sample, size_t size)
{
    stored_world stored;
    proto_error error;
    assert_int_equal(format_read(context, sample->file.data, size, true, NULL, &stored, &error),
                     PROTO_STORAGE);
    assert_null(stored.world);
    const char *offset = strstr(error.message, "offset ");
    assert_non_null(offset);
    return strtoul(offset + strlen("offset "), NULL, 10);
}

TEST(a_file_cut_anywhere_in_its_journal_keeps_its_whole_frames)
{
    for (int dims = 2; dims <= 3; dims++) {
        sample sample = make_sample(dims);
        for (size_t size = 0; size < sample.ends[0]; size++) {
            assert_int_equal(damage_in(&sample, size), size < NAME_END ? 0 : size);
        }
        for (size_t size = sample.ends[0]; size <= sample.file.size; size++) {
            assert_reads_as(&sample, size, frames_within(&sample, size));
        }
        free_sample(&sample);
    }
}

/* After a power cut a file may have its new size, but not yet its bytes. */
TEST(a_tail_of_zeros_or_noise_is_torn)
{
    for (int filler = 0; filler <= 0xA5; filler += 0xA5) {
        sample sample = make_sample(2);
        size_t spoiled = sample.file.size;
        for (size_t at = sample.file.size; at-- > sample.ends[0];) {
            if (sample.file.data[at] != filler) spoiled = at;
            sample.file.data[at] = (unsigned char)filler;
            assert_reads_as(&sample, sample.file.size, frames_within(&sample, spoiled));
        }
        free_sample(&sample);
    }
}

TEST(any_damaged_byte_before_the_last_frame_is_reported)
{
    for (int dims = 2; dims <= 3; dims++) {
        sample sample = make_sample(dims);
        for (size_t bit = 0; bit < 8 * sample.ends[KEPT_STEPS]; bit++) {
            const size_t at = bit / 8;
            size_t part = at < NAME_END ? 0 : NAME_END;
            if (at >= sample.ends[0]) part = sample.ends[frames_within(&sample, at)];
            sample.file.data[at] ^= (unsigned char)(1 << bit % 8);
            assert_int_equal(damage_in(&sample, sample.file.size), part);
            sample.file.data[at] ^= (unsigned char)(1 << bit % 8);
        }
        free_sample(&sample);
    }
}

TEST(a_sound_frame_that_does_not_fit_the_world_is_no_torn_tail)
{
    sample sample = make_sample(2);
    const size_t start = sample.ends[0], end = sample.ends[1];
    sample.file.data[start + FRAME_HEAD_SIZE] = 99;
    format_frame(sample.file.data + start, end - start);
    assert_int_equal(damage_in(&sample, end), start);
    free_sample(&sample);
}

/* ---- Version 2 ---- */

static const stop_terms kept_terms = {.epoch = 1234567890123456, .idle_ttl = 2500000001};

/* As a stop stores it. */
static bytes stopped_file(const carom_world *world, unsigned flags, stop_terms terms)
{
    const proto_text name =
        proto_text_of(carom_world_settings(world)->dims == 2 ? "kept/2d" : "kept/3d");
    bytes dump = dump_with(context, world, CAROM_DUMP_HISTORY | flags), file = {0};
    uint8_t head[FORMAT_MAX_HEAD];
    format_head(head, name, terms, dump.size);
    bytes_add(&file, head, format_head_size(name));
    bytes_add(&file, dump.data, dump.size);
    free(dump.data);
    return file;
}

static stored_world read_well(bytes file)
{
    stored_world stored;
    proto_error error;
    assert_int_equal(format_read(context, file.data, file.size, true, NULL, &stored, &error), 0);
    assert_int_equal(stored.size, file.size);
    return stored;
}

TEST(a_stopped_world_is_written_and_read_whole)
{
    for (int dims = 2; dims <= 3; dims++) {
        carom_world *world = newest_kept_world(context, dims);
        assert_is_fixture(stopped_file(world, 0, kept_terms), dims, "stopped.world");
        bytes file = read_fixture_of(NEWEST_FORMAT, dims, "stopped.world");
        const stored_world stored = read_well(file);
        assert_false(stored.durable);
        assert_memory_equal(&stored.terms, &kept_terms, sizeof kept_terms);
        assert_same_bytes(dump_with(context, stored.world, CAROM_DUMP_HISTORY),
                          dump_with(context, world, CAROM_DUMP_HISTORY));
        carom_world_destroy(stored.world);
        carom_world_destroy(world);
        free(file.data);
    }
}

TEST(a_world_that_has_gone_on_since_its_stop_has_no_epoch_or_history)
{
    for (int dims = 2; dims <= 3; dims++) {
        carom_world *world = newest_kept_world(context, dims);
        bytes file = stopped_file(world, CAROM_DUMP_DURABLE, (stop_terms){kept_terms.epoch, 0});
        carom_world_record(world, (carom_sink){bytes_add, &file});
        for (int step = 0; step < NEWEST_KEPT_STEPS; step++) {
            const size_t start = file.size;
            bytes_add(&file, (char[FRAME_HEAD_SIZE]){0}, FRAME_HEAD_SIZE);
            assert_int_equal(newest_kept_step(context, world, step), CAROM_OK);
            format_frame(file.data + start, file.size - start);
        }
        assert_is_fixture(file, dims, "world");
        file = read_fixture_of(NEWEST_FORMAT, dims, "world");
        const stored_world stored = read_well(file);
        assert_true(stored.durable && stored.terms.epoch == 0);
        assert_int_equal(carom_world_stats(stored.world).oldest_tick, 0);
        assert_same_bytes(dump_of(context, stored.world), dump_of(context, world));
        carom_world_destroy(stored.world);
        carom_world_destroy(world);
        free(file.data);
    }
}

TEST(no_damage_to_what_a_stop_stored_passes_for_a_torn_tail)
{
    carom_world *world = newest_kept_world(context, 2);
    sample sample = {.file = stopped_file(world, CAROM_DUMP_DURABLE, kept_terms)};
    carom_world_destroy(world);
    for (size_t at = 0; at < sample.file.size; at++) {
        assert_in_range(damage_in(&sample, at), 0, at);
        sample.file.data[at] ^= 4;
        assert_in_range(damage_in(&sample, sample.file.size), 0, at);
        assert_int_equal(format_name(sample.file.data, sample.file.size).size,
                         at < NAME_END ? 0 : 7);
        sample.file.data[at] ^= 4;
    }
    free_sample(&sample);
}

TEST(a_later_version_still_names_its_world)
{
    sample sample = {.file = read_fixture(2, "world")};
    sample.file.data[8] = FORMAT_VERSION + 1;
    const uint32_t checksum = carom_checksum(sample.file.data, NAME_END - 4);
    memcpy(sample.file.data + NAME_END - 4, &checksum, 4);
    assert_int_equal(damage_in(&sample, sample.file.size), 8);
    assert_true(proto_text_is(format_name(sample.file.data, sample.file.size), "kept/2d"));
    free_sample(&sample);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_file_cut_anywhere_in_its_journal_keeps_its_whole_frames),
        cmocka_unit_test(a_tail_of_zeros_or_noise_is_torn),
        cmocka_unit_test(any_damaged_byte_before_the_last_frame_is_reported),
        cmocka_unit_test(a_sound_frame_that_does_not_fit_the_world_is_no_torn_tail),
        cmocka_unit_test(a_stopped_world_is_written_and_read_whole),
        cmocka_unit_test(a_world_that_has_gone_on_since_its_stop_has_no_epoch_or_history),
        cmocka_unit_test(no_damage_to_what_a_stop_stored_passes_for_a_torn_tail),
        cmocka_unit_test(a_later_version_still_names_its_world),
    };
    context = carom_context_create(NULL);
    int failed = cmocka_run_group_tests(tests, NULL, NULL);
    carom_context_destroy(context);
    return failed;
}
