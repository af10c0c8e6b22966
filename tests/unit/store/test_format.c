/* Reading a world's file: the released format, torn tails and damage. */
#include "server/store/format.h"
#include "support/allocator.h"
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
    ledger ledger = {0};
    const carom_allocator allocator = ledger_allocator(&ledger);
    proto_buffer file = proto_buffer_make(&allocator);
    proto_error error;
    carom_world *world = kept_world(context, dims);
    const proto_text name = proto_text_of(dims == 2 ? "kept/2d" : "kept/3d");
    assert_int_equal(format_snapshot(context, world, name, &file, &error), PROTO_OK);

    sample sample = {read_fixture(dims, "world"), {file.size}, {dump_of(context, world)}};
    carom_world_record(world, (carom_sink){proto_buffer_append, &file});
    for (int step = 0; step <= KEPT_STEPS; step++) {
        proto_buffer_append(&file, (char[FRAME_HEAD_SIZE]){0}, FRAME_HEAD_SIZE);
        if (step < KEPT_STEPS) assert_int_equal(kept_step(context, world, step), CAROM_OK);
        format_frame(file.data + sample.ends[step], file.size - sample.ends[step]);
        sample.ends[step + 1] = file.size;
        sample.dumps[step + 1] = dump_of(context, world);
    }
    assert_int_equal(file.size, sample.file.size);
    assert_memory_equal(file.data, sample.file.data, file.size);
    proto_buffer_free(&file);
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
            size_t part = at < NAME_END ? (at / 4 == 2 ? 8 : 0) : NAME_END;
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

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_file_cut_anywhere_in_its_journal_keeps_its_whole_frames),
        cmocka_unit_test(a_tail_of_zeros_or_noise_is_torn),
        cmocka_unit_test(any_damaged_byte_before_the_last_frame_is_reported),
        cmocka_unit_test(a_sound_frame_that_does_not_fit_the_world_is_no_torn_tail),
    };
    context = carom_context_create(NULL);
    int failed = cmocka_run_group_tests(tests, NULL, NULL);
    carom_context_destroy(context);
    return failed;
}
