/* The scan, the tokens and the reader, against msgpack-c's object tree. */
#include <msgpack.h>

#include "proto/wire/message.h"
#include "proto/wire/parse.h"
#include "support/allocator.h"

static const proto_scan_limits roomy = {1 << 26, PROTO_MAX_VALUES, PROTO_MAX_NESTING};

static ledger memory;
static carom_allocator allocator;
static proto_buffer tokens;

static proto_cursor parse(const void *bytes, size_t size)
{
    const proto_cursor first = proto_parse_whole(&tokens, bytes, size);
    assert_non_null(first);
    return first;
}

/* Mostly short, but of every width of head. */
static size_t random_length(rng *rng)
{
    static const uint32_t bounds[] = {4, 20, 40, 300};
    return rng_below(rng, 200) ? rng_below(rng, bounds[rng_below(rng, 4)])
                               : 65530 + rng_below(rng, 9);
}

static void pack_scalar(msgpack_packer *packer, rng *rng)
{
    static const char filler[1 << 17] = {(char)0xC1};
    const size_t length = random_length(rng);
    uint64_t bits = (uint64_t)rng_next(rng) << 32;
    bits |= rng_next(rng);
    bits >>= rng_below(rng, 64);
    switch (rng_below(rng, 9)) {
    case 0: msgpack_pack_nil(packer); break;
    case 1: (bits & 1 ? msgpack_pack_true : msgpack_pack_false)(packer); break;
    case 2: msgpack_pack_uint64(packer, bits); break;
    case 3: msgpack_pack_int64(packer, -(int64_t)(bits >> 1) - 1); break;
    case 4: msgpack_pack_float(packer, rng_real(rng, -1e6, 1e6)); break;
    case 5: msgpack_pack_double(packer, (double)bits / 7); break;
    case 6: msgpack_pack_str_with_body(packer, filler, length); break;
    case 7: msgpack_pack_bin_with_body(packer, filler, length); break;
    default: msgpack_pack_ext_with_body(packer, filler, length, 5);
    }
}

static msgpack_sbuffer random_value(rng *rng)
{
    msgpack_sbuffer bytes;
    msgpack_packer packer;
    msgpack_sbuffer_init(&bytes);
    msgpack_packer_init(&packer, &bytes, msgpack_sbuffer_write);
    size_t containers = rng_below(rng, 12);
    for (size_t left = 1; left > 0; left--) {
        if (containers == 0 || (left > 1 && rng_below(rng, 4))) {
            pack_scalar(&packer, rng);
            continue;
        }
        const size_t count = rng_below(rng, 20);
        const bool is_map = rng_below(rng, 2);
        (is_map ? msgpack_pack_map : msgpack_pack_array)(&packer, count);
        left += is_map ? 2 * count : count;
        containers--;
    }
    return bytes;
}

/* The copy is of the exact size, so that a sanitizer sees any read past it. A parse must say
 * the same as a scan. */
static proto_scan_result feed(proto_scan *scan, const void *bytes, size_t size,
                              const proto_scan_limits *limits)
{
    const bool is_fresh = scan->size == 0;
    void *copy = memcpy(malloc(size + !size), bytes, size);
    const proto_scan_result result = proto_scan_feed(scan, copy, size, limits);
    if (is_fresh) {
        proto_scan parsed = {0};
        assert_int_equal(proto_parse(&tokens, &parsed, copy, size, limits), result);
        if (result == PROTO_SCAN_DONE) assert_int_equal(parsed.size, scan->size);
    }
    free(copy);
    return result;
}

#define SCAN(literal, limits) feed(&(proto_scan){0}, literal, sizeof(literal) - 1, limits)

TEST(a_value_ends_at_its_last_byte_however_it_arrives)
{
    rng rng = {1};
    proto_scan scan = {0};
    for (int round = 0; round < 1000; round++) {
        msgpack_sbuffer bytes = random_value(&rng);
        const size_t size = bytes.size;
        msgpack_sbuffer_write(&bytes, "\xC1", 1);
        const uint32_t stride = 3 + (uint32_t)size / 100;
        for (size_t arrived = 0; arrived < size; arrived += rng_below(&rng, stride)) {
            assert_int_equal(feed(&scan, bytes.data, arrived, &roomy), PROTO_SCAN_MORE);
        }
        assert_int_equal(feed(&scan, bytes.data, size - 1, &roomy), PROTO_SCAN_MORE);
        assert_int_equal(feed(&scan, bytes.data, size + rng_below(&rng, 2), &roomy),
                         PROTO_SCAN_DONE);
        assert_int_equal(scan.size, size);
        proto_scan_reset(&scan);

        proto_cursor at = parse(bytes.data, size);
        proto_skip(&at);
        assert_int_equal(proto_peek(at), KIND_END);
        assert_ptr_equal(at->bytes, bytes.data + size);
        msgpack_sbuffer_destroy(&bytes);
    }
}

TEST(damaged_bytes_pass_only_if_msgpack_takes_them)
{
    rng rng = {2};
    size_t passed = 0;
    size_t malformed = 0;
    for (int round = 0; round < 5000; round++) {
        msgpack_sbuffer bytes = random_value(&rng);
        const size_t place = rng_below(&rng, bytes.size < 40 ? (uint32_t)bytes.size : 40);
        bytes.data[place] = (char)rng_next(&rng);
        proto_scan scan = {0};
        const proto_scan_result result = feed(&scan, bytes.data, bytes.size, &roomy);
        if (result == PROTO_SCAN_DONE || result == PROTO_SCAN_MALFORMED) {
            msgpack_unpacked value;
            msgpack_unpacked_init(&value);
            size_t size = 0;
            const int theirs = msgpack_unpack_next(&value, bytes.data, bytes.size, &size);
            assert_int_equal(theirs == MSGPACK_UNPACK_SUCCESS, result == PROTO_SCAN_DONE);
            if (result == PROTO_SCAN_DONE) assert_int_equal(scan.size, size);
            msgpack_unpacked_destroy(&value);
        }
        passed += result == PROTO_SCAN_DONE;
        malformed += result == PROTO_SCAN_MALFORMED;
        msgpack_sbuffer_destroy(&bytes);
    }
    assert_true(passed > 500 && malformed > 50);
}

TEST(scalars_are_read_as_msgpack_reads_them)
{
    rng rng = {3};
    for (int round = 0; round < 5000; round++) {
        msgpack_sbuffer bytes = random_value(&rng);
        msgpack_unpacked value;
        msgpack_unpacked_init(&value);
        assert_int_equal(msgpack_unpack_next(&value, bytes.data, bytes.size, NULL),
                         MSGPACK_UNPACK_SUCCESS);
        const msgpack_object_union want = value.data.via;
        proto_cursor at = parse(bytes.data, bytes.size);
        double number = NAN;
        const bool is_number = proto_read_number(&at, &number);
        proto_text text = {0};
        const bool is_text = !is_number && proto_read_text(&at, &text);
        switch (value.data.type) {
        case MSGPACK_OBJECT_POSITIVE_INTEGER: assert_near(number, (double)want.u64, 0); break;
        case MSGPACK_OBJECT_NEGATIVE_INTEGER: assert_near(number, (double)want.i64, 0); break;
        case MSGPACK_OBJECT_FLOAT32:
        case MSGPACK_OBJECT_FLOAT64: assert_near(number, want.f64, 0); break;
        case MSGPACK_OBJECT_STR:
        case MSGPACK_OBJECT_BIN:
            assert_true(is_text && text.data &&
                        proto_text_equal(text, (proto_text){want.str.ptr, want.str.size}));
            break;
        default: assert_false(is_number || is_text);
        }
        assert_ptr_equal(at, proto_first_token(&tokens) + (is_number || is_text));
        msgpack_unpacked_destroy(&value);
        msgpack_sbuffer_destroy(&bytes);
    }
}

TEST(limits_are_told_from_a_header)
{
    const proto_scan_limits tight = {.max_bytes = 8, .max_values = 5, .max_nesting = 2};
    assert_int_equal(SCAN("\xA7seven!!", &tight), PROTO_SCAN_DONE);
    assert_int_equal(SCAN("\xA8", &tight), PROTO_SCAN_TOO_LONG);
    assert_int_equal(SCAN("\x94\1\2\3\4", &tight), PROTO_SCAN_DONE);
    assert_int_equal(SCAN("\x95", &tight), PROTO_SCAN_TOO_MANY);
    assert_int_equal(SCAN("\x83", &tight), PROTO_SCAN_TOO_MANY);
    assert_int_equal(SCAN("\x91\x90", &tight), PROTO_SCAN_DONE);
    assert_int_equal(SCAN("\x91\x91\x90", &tight), PROTO_SCAN_TOO_DEEP);
    assert_int_equal(SCAN("\xC6\xFF\xFF\xFF\xFF", &roomy), PROTO_SCAN_TOO_LONG);
    assert_int_equal(SCAN("\xDF\x80\0\0\0", &roomy), PROTO_SCAN_TOO_MANY);
    assert_int_equal(SCAN("\x92\1\xC1", &roomy), PROTO_SCAN_MALFORMED);
    assert_int_equal(SCAN("\xC9\xFF\xFF\xFF\xFF", &roomy), PROTO_SCAN_TOO_LONG);
    assert_int_equal(SCAN("\x94\xCE\0\0\0\0", &tight), PROTO_SCAN_TOO_LONG);
}

TEST(nesting_is_counted_up_to_the_parsers_own_limit)
{
    for (uint32_t most = PROTO_MAX_NESTING; most <= PROTO_SCAN_DEPTH; most++) {
        const proto_scan_limits limits = {100, 100, most};
        uint8_t bytes[PROTO_SCAN_DEPTH + 2] = {0};
        memset(bytes, 0x91, most + 1);
        assert_int_equal(feed(&(proto_scan){0}, bytes + 1, most + 1, &limits), PROTO_SCAN_DONE);
        assert_int_equal(feed(&(proto_scan){0}, bytes, most + 1, &limits), PROTO_SCAN_TOO_DEEP);
    }
}

TEST(tokens_are_made_only_for_a_value_that_is_whole)
{
    enum { SIZE = 3 + 0x4000 };
    static const uint8_t bytes[SIZE] = {0xDC, 0x40};
    proto_buffer_free(&tokens);
    proto_scan scan = {0};
    assert_int_equal(proto_parse(&tokens, &scan, bytes, 3, &roomy), PROTO_SCAN_MORE);
    assert_int_equal(proto_parse(&tokens, &scan, bytes, SIZE - 1, &roomy), PROTO_SCAN_MORE);
    assert_int_equal(memory.bytes, 0);

    memory.fail_from = 1;
    assert_int_equal(proto_parse(&tokens, &scan, bytes, SIZE, &roomy), PROTO_SCAN_NO_MEMORY);
    assert_int_equal(scan.size, SIZE);
    memory.fail_from = 0;
    assert_int_equal(parse(bytes, SIZE)->count, 0x4000);
}

TEST(a_value_is_given_back_as_it_was_encoded)
{
    rng rng = {4};
    for (int round = 0; round < 1000; round++) {
        msgpack_sbuffer value = random_value(&rng);
        msgpack_sbuffer map = {0};
        msgpack_sbuffer_write(&map, "\x83\xA1k", 3);
        msgpack_sbuffer_write(&map, value.data, value.size);
        msgpack_sbuffer_write(&map, "\xA0\xA0\xD9\1z\xD1\0\1", 8);
        proto_cursor at = proto_find(parse(map.data, map.size), "k");
        assert_true(
            proto_text_equal(proto_read_encoded(&at), (proto_text){value.data, value.size}));
        at = proto_find(proto_first_token(&tokens), "z");
        assert_true(proto_text_equal(proto_read_encoded(&at), (proto_text)PROTO_TEXT("\xD1\0\1")));
        msgpack_sbuffer_destroy(&map);
        msgpack_sbuffer_destroy(&value);
    }
}

#define READ(literal, request) proto_read_request(parse(literal, sizeof(literal) - 1), request)

TEST(only_requests_and_notifications_are_read)
{
    proto_request request = {0};
    assert_true(READ("\x94\0\xCD\1\0\xA4ping\x91\x80", &request));
    assert_true(request.has_msgid && request.msgid == 256 && request.params.count == 1);
    assert_true(proto_text_is(request.method, "ping"));
    assert_true(READ("\x93\2\xA4ping\x90", &request));
    assert_false(request.has_msgid);

    assert_false(READ("\x94\1\7\xC0\xC0", &request) || request.has_msgid);
    assert_false(READ("\x94\0\xFF\xA4ping\x90", &request) || request.has_msgid);
    assert_false(READ("\x94\0\7\xA4ping\x80", &request));
    assert_true(request.has_msgid && request.msgid == 7);
}

TEST(a_msgid_is_peeked_only_once_it_has_arrived)
{
    const char start[] = "\x94\0\xCE\0\1\0\2";
    for (size_t size = 0; size < 7; size++) assert_false(proto_peek_request(start, size).has_msgid);
    assert_true(proto_peek_request(start, 7).has_msgid);
    assert_int_equal(proto_peek_request(start, 7).msgid, 0x10002);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_value_ends_at_its_last_byte_however_it_arrives),
        cmocka_unit_test(damaged_bytes_pass_only_if_msgpack_takes_them),
        cmocka_unit_test(scalars_are_read_as_msgpack_reads_them),
        cmocka_unit_test(limits_are_told_from_a_header),
        cmocka_unit_test(nesting_is_counted_up_to_the_parsers_own_limit),
        cmocka_unit_test(tokens_are_made_only_for_a_value_that_is_whole),
        cmocka_unit_test(a_value_is_given_back_as_it_was_encoded),
        cmocka_unit_test(only_requests_and_notifications_are_read),
        cmocka_unit_test(a_msgid_is_peeked_only_once_it_has_arrived),
    };
    allocator = ledger_allocator(&memory);
    tokens = proto_buffer_make(&allocator);
    const int failures = cmocka_run_group_tests(tests, NULL, NULL);
    proto_buffer_free(&tokens);
    return failures;
}
