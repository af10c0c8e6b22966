/* Streams of messages, cut at random and with memory running out, come out as they went in. */
#include "server/net/inbox.h"
#include "support/allocator.h"

enum { MESSAGES = 60, MAX_BYTES = 1 << 20 };

static void put_message(proto_buffer *stream, uint32_t msgid, rng *rng)
{
    const uint32_t count = rng_below(rng, 4) ? rng_below(rng, 20) : rng_below(rng, 9000);
    proto_put_array(stream, 4);
    proto_put_uint(stream, PROTO_REQUEST);
    proto_put_uint(stream, msgid);
    proto_put_string(stream, "ping");
    proto_put_array(stream, count + 1);
    for (uint32_t i = 0; i < count; i++) proto_put_uint(stream, rng_next(rng) >> i % 32);
    const size_t size = 3 * (size_t)count;
    memset(proto_put_blank_bin(stream, size), 0xC1, size);
}

/* Returns how many messages were skipped. */
static size_t pass_stream(uint64_t seed, size_t fail_from)
{
    rng rng = {seed};
    ledger plenty = {0};
    ledger scarce = {.fail_from = fail_from};
    const carom_allocator allocators[] = {ledger_allocator(&plenty), ledger_allocator(&scarce)};
    proto_buffer stream = proto_buffer_make(&allocators[0]);
    size_t starts[MESSAGES + 1] = {0};
    for (uint32_t i = 0; i < MESSAGES; i++) {
        put_message(&stream, i, &rng);
        starts[i + 1] = stream.size;
    }

    inbox inbox = inbox_make(&allocators[1]);
    size_t next = 0;
    size_t skipped = 0;
    for (size_t sent = 0; sent < stream.size;) {
        const uv_buf_t room = inbox_room(&inbox, false);
        assert_true(room.len > 0);
        size_t size = 1 + rng_below(&rng, rng_below(&rng, 2) ? 7 : 20000);
        if (size > room.len) size = room.len;
        if (size > stream.size - sent) size = stream.size - sent;
        memcpy(room.base, stream.data + sent, size);
        inbox_received(&inbox, size);
        for (sent += size; inbox_scan(&inbox, MAX_BYTES) == PROTO_SCAN_DONE; next++) {
            const size_t length = starts[next + 1] - starts[next];
            assert_int_equal(inbox_peek(&inbox).msgid, next);
            assert_int_equal(inbox.skipped + inbox.scan.size, length);
            if (!inbox.skipping) {
                assert_memory_equal(inbox_message(&inbox), stream.data + starts[next], length);
            }
            skipped += inbox.skipping;
            inbox_advance(&inbox);
        }
    }
    assert_int_equal(next, MESSAGES);
    assert_true(inbox_is_empty(&inbox));
    inbox_clear(&inbox);
    assert_int_equal(scarce.bytes, 0);
    proto_buffer_free(&stream);
    return skipped;
}

TEST(messages_come_out_whole)
{
    for (uint64_t seed = 0; seed < 20; seed++) assert_int_equal(pass_stream(seed, 0), 0);
}

TEST(only_those_without_room_are_skipped)
{
    for (uint64_t seed = 0; seed < 20; seed++) {
        assert_in_range(pass_stream(seed, 2 + seed % 2), 1, MESSAGES / 2);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(messages_come_out_whole),
        cmocka_unit_test(only_those_without_room_are_skipped),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
