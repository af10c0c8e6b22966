/* The writer against msgpack-c, and the buffers and text that it stands on. */
#include <msgpack.h>

#include "proto/wire/arena.h"
#include "proto/wire/write.h"
#include "support/allocator.h"

static void write_both(proto_buffer *ours, msgpack_packer *theirs, rng *rng)
{
    static const char filler[1 << 17] = "text";
    static const uint32_t edges[] = {1, 16, 32, 128, 256, 65536};
    size_t count = edges[rng_below(rng, 6)];
    count -= rng_below(rng, 2);
    const uint64_t integer = rng_below(rng, 2) ? count : UINT32_MAX + (uint64_t)rng_below(rng, 2);
    const float real = rng_real(rng, -1e9, 1e9) + 0.5f;
    uint32_t ids[40];
    switch (rng_below(rng, 9)) {
    case 0:
        proto_put_uint(ours, integer);
        msgpack_pack_uint64(theirs, integer);
        break;
    case 1:
        proto_put_vec(ours, (carom_vec3){real, -real, 7}, 2);
        msgpack_pack_array(theirs, 2);
        msgpack_pack_float(theirs, real);
        msgpack_pack_float(theirs, -real);
        break;
    case 2:
        proto_put_double(ours, (double)count + 0.1);
        msgpack_pack_double(theirs, (double)count + 0.1);
        break;
    case 3:
        proto_put_array(ours, count);
        msgpack_pack_array(theirs, count);
        break;
    case 4:
        proto_put_map(ours, count);
        msgpack_pack_map(theirs, count);
        break;
    case 5:
        proto_put_text(ours, (proto_text){filler, count});
        msgpack_pack_str_with_body(theirs, filler, count);
        break;
    case 6:
        proto_put_bin(ours, filler, count);
        msgpack_pack_bin_with_body(theirs, filler, count);
        break;
    case 7:
        proto_put_string(ours, "key");
        proto_put_bool(ours, true);
        proto_put_nil(ours);
        msgpack_pack_str_with_body(theirs, "key", 3);
        msgpack_pack_true(theirs);
        msgpack_pack_nil(theirs);
        break;
    default:
        count %= 40;
        msgpack_pack_array(theirs, count);
        for (size_t i = 0; i < count; i++) {
            ids[i] = rng_next(rng) >> i % 32;
            msgpack_pack_uint32(theirs, ids[i]);
        }
        proto_put_u32s(ours, ids, count);
    }
}

/* Writes the values of one seed under a limit, and returns their whole size. */
static size_t compare(uint64_t seed, size_t limit)
{
    ledger ledger = {0};
    const carom_allocator allocator = ledger_allocator(&ledger);
    proto_buffer ours = proto_buffer_make(&allocator);
    ours.limit = limit;
    msgpack_sbuffer theirs;
    msgpack_packer packer;
    msgpack_sbuffer_init(&theirs);
    msgpack_packer_init(&packer, &theirs, msgpack_sbuffer_write);
    rng rng = {seed};
    for (int i = 0; i < 6; i++) write_both(&ours, &packer, &rng);

    const size_t size = theirs.size;
    assert_int_equal(ours.failure, size <= limit ? PROTO_OK : PROTO_TOO_LARGE);
    assert_true(ours.size <= limit);
    if (!ours.failure) {
        assert_int_equal(ours.size, size);
        assert_memory_equal(ours.data, theirs.data, size);
    }
    msgpack_sbuffer_destroy(&theirs);
    proto_buffer_free(&ours);
    assert_int_equal(ledger.bytes, 0);
    return size;
}

TEST(the_bytes_are_msgpacks_and_fit_a_limit_exactly)
{
    for (uint64_t seed = 0; seed < 1000; seed++) {
        const size_t size = compare(seed, SIZE_MAX);
        compare(seed, size);
        compare(seed, size - 1);
    }
}

TEST(a_failure_sticks_until_the_buffer_is_rewound)
{
    ledger ledger = {.fail_from = 2};
    const carom_allocator allocator = ledger_allocator(&ledger);
    proto_buffer out = proto_buffer_make(&allocator);
    proto_put_uint(&out, 7);
    assert_null(proto_put_blank_bin(&out, 100000));
    proto_put_nil(&out);
    assert_int_equal(out.failure, PROTO_OUT_OF_MEMORY);
    proto_buffer_rewind(&out, 1);
    proto_put_nil(&out);
    assert_true(out.failure == PROTO_OK && out.size == 2);
    assert_memory_equal(out.data, "\7\xC0", 2);
    proto_buffer_free(&out);
}

TEST(room_that_was_set_aside_survives_growth_and_needs_no_memory)
{
    ledger ledger = {0};
    const carom_allocator allocator = ledger_allocator(&ledger);
    proto_buffer out = proto_buffer_make(&allocator);
    out.limit = 100000;
    assert_true(proto_buffer_set_aside(&out, 30000));
    assert_false(proto_buffer_reserve(&out, 70001));
    proto_buffer_rewind(&out, 0);
    assert_non_null(proto_put_blank_bin(&out, 70000 - 5));

    ledger.fail_from = 1;
    proto_buffer_hand_back(&out, 30000);
    assert_non_null(proto_put_blank_bin(&out, 30000 - 3));
    assert_int_equal(out.size, 100000);
    proto_buffer_free(&out);
    assert_int_equal(ledger.bytes, 0);
}

TEST(an_arena_stops_allocating_once_it_has_seen_the_request)
{
    ledger ledger = {0};
    proto_arena arena = {.allocator = ledger_allocator(&ledger)};
    for (int request = 0; request < 4; request++) {
        if (request == 2) ledger.fail_from = 1;
        for (size_t size = 0; size < 100000; size = 3 * size + 1) {
            void *taken = proto_arena_take(&arena, size);
            assert_true(taken && (uintptr_t)taken % _Alignof(max_align_t) == 0);
            memset(taken, 1, size);
        }
        proto_arena_reset(&arena);
    }
    proto_arena_free(&arena);
    assert_int_equal(ledger.bytes, 0);
}

TEST(a_clients_text_is_safe_in_a_message)
{
    assert_string_equal(proto_quote(proto_text_of("a\"\\\n\xFF\xC3\xA9")).text,
                        "\"a\\\"\\\\\\x0a\\xff\xC3\xA9\"");
    char junk[1000];
    memset(junk, 1, sizeof junk);
    assert_non_null(strstr(proto_quote((proto_text){junk, sizeof junk}).text, "...\""));

    proto_error error;
    proto_fail(&error, PROTO_BAD_ARGS, "%*s\xC3\xA9", (int)sizeof error.message - 2, "");
    assert_int_equal(strlen(error.message), sizeof error.message - 2);
}

TEST(a_world_name_is_short_printable_utf8)
{
    assert_true(proto_is_world_name(proto_text_of("../match \xF0\x9F\x8E\xB1")));
    const char *const refused[] = {"", "a\tb", "\xC2\x85", "\xC0\xAF", "\xED\xA0\x80", "\xE2\x82"};
    for (size_t i = 0; i < sizeof refused / sizeof *refused; i++) {
        assert_false(proto_is_world_name(proto_text_of(refused[i])));
    }
}

TEST(a_count_that_is_set_later_keeps_its_width)
{
    ledger ledger = {0};
    const carom_allocator allocator = ledger_allocator(&ledger);
    proto_buffer out = proto_buffer_make(&allocator);
    static const size_t announced[] = {15, 16, 65536};
    for (size_t i = 0; i < 3; i++) {
        const size_t head = out.size;
        proto_put_array(&out, announced[i]);
        proto_shorten_array(&out, head, out.size, 2);
    }
    const size_t start = proto_open_bin(&out);
    assert_true(proto_buffer_append(&out, "xyz", 3));
    proto_close_bin(&out, start);

    static const char wanted[] = "\x92\xDC\0\2\xDD\0\0\0\2\xC6\0\0\0\3xyz";
    assert_int_equal(out.size, sizeof wanted - 1);
    assert_memory_equal(out.data, wanted, out.size);
    proto_buffer_free(&out);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_bytes_are_msgpacks_and_fit_a_limit_exactly),
        cmocka_unit_test(a_failure_sticks_until_the_buffer_is_rewound),
        cmocka_unit_test(room_that_was_set_aside_survives_growth_and_needs_no_memory),
        cmocka_unit_test(an_arena_stops_allocating_once_it_has_seen_the_request),
        cmocka_unit_test(a_clients_text_is_safe_in_a_message),
        cmocka_unit_test(a_world_name_is_short_printable_utf8),
        cmocka_unit_test(a_count_that_is_set_later_keeps_its_width),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
