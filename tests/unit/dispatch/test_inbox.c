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

static void assert_is_ping(proto_cursor message, size_t msgid)
{
    proto_request request = {0};
    assert_true(proto_read_request(message, &request) && proto_text_is(request.method, "ping"));
    assert_int_equal(request.msgid, msgid);
}

/* As the server's allocator at its limit, this refuses blocks by their size. */
typedef struct ration {
    ledger ledger;
    size_t largest;
} ration;

static void *resize_rationed(void *user, void *block, size_t old_size, size_t new_size)
{
    ration *ration = user;
    if (new_size > ration->largest) return NULL;
    return ledger_resize(&ration->ledger, block, old_size, new_size);
}

static bool has_message(inbox *inbox)
{
    if (inbox_scan(inbox, MAX_BYTES) == PROTO_SCAN_NO_MEMORY) inbox_skip_whole(inbox);
    return inbox->scanned;
}

/* Returns how many messages were skipped. */
static size_t pass_stream(uint64_t seed, size_t largest_block)
{
    rng rng = {seed};
    ledger plenty = {0};
    ration scarce = {.largest = largest_block};
    const carom_allocator allocators[] = {ledger_allocator(&plenty), {resize_rationed, &scarce}};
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
        uv_buf_t room = inbox_room(&inbox, false);
        if (room.len == 0) room = inbox_skip_unfinished(&inbox);
        assert_true(room.len > 0);
        size_t size = 1 + rng_below(&rng, rng_below(&rng, 2) ? 7 : 20000);
        if (size > room.len) size = room.len;
        if (size > stream.size - sent) size = stream.size - sent;
        memcpy(room.base, stream.data + sent, size);
        inbox_received(&inbox, size);
        for (sent += size; has_message(&inbox); next++) {
            const size_t length = starts[next + 1] - starts[next];
            assert_int_equal(inbox_peek(&inbox).msgid, next);
            assert_int_equal(inbox.skipped + inbox.scan.size, length);
            if (!inbox.skipping) {
                assert_memory_equal(inbox.bytes.data + inbox.start, stream.data + starts[next],
                                    length);
                assert_is_ping(inbox_message(&inbox), next);
            }
            skipped += inbox.skipping;
            inbox_advance(&inbox);
        }
    }
    assert_int_equal(next, MESSAGES);
    assert_true(inbox_is_empty(&inbox));
    inbox_clear(&inbox);
    assert_int_equal(scarce.ledger.bytes, 0);
    proto_buffer_free(&stream);
    return skipped;
}

TEST(messages_come_out_whole)
{
    for (uint64_t seed = 0; seed < 20; seed++) assert_int_equal(pass_stream(seed, SIZE_MAX), 0);
}

TEST(only_those_without_room_are_skipped)
{
    for (uint64_t seed = 0; seed < 20; seed++) {
        assert_in_range(pass_stream(seed, seed % 2 ? 4096 : 65536), 1, MESSAGES / 2);
    }
}

TEST(a_message_that_waits_outlasts_a_move_and_a_trim)
{
    ledger ledger = {0};
    const carom_allocator allocator = ledger_allocator(&ledger);
    inbox inbox = inbox_make(&allocator);
    put_message(&inbox.bytes, 7, &(rng){1});
    put_message(&inbox.bytes, 8, &(rng){2});
    assert_true(proto_buffer_resize(&inbox.bytes, inbox.bytes.size));
    assert_int_equal(inbox_scan(&inbox, MAX_BYTES), PROTO_SCAN_DONE);
    inbox_advance(&inbox);
    assert_int_equal(inbox_scan(&inbox, MAX_BYTES), PROTO_SCAN_DONE);

    assert_true(inbox_extend(&inbox, MAX_BYTES));
    memset(inbox_spare(&inbox).base, 0, inbox_spare(&inbox).len);
    assert_int_equal(inbox_scan(&inbox, MAX_BYTES), PROTO_SCAN_DONE);
    assert_is_ping(inbox_message(&inbox), 8);

    inbox_trim(&inbox, 0);
    assert_int_equal(ledger.bytes, inbox.bytes.capacity);
    assert_int_equal(inbox_scan(&inbox, MAX_BYTES), PROTO_SCAN_DONE);
    assert_is_ping(inbox_message(&inbox), 8);
    inbox_advance(&inbox);
    inbox_trim(&inbox, 0);
    assert_int_equal(ledger.bytes, 0);
}

/* Whatever the buffer's own place, and also when the message is then skipped for want of room. */
TEST(a_large_buffer_takes_a_message_from_the_start_of_a_cache_line)
{
    enum { LONG = 600000 };
    ledger plenty = {0};
    ration scarce = {.largest = SIZE_MAX};
    const carom_allocator allocators[] = {ledger_allocator(&plenty), {resize_rationed, &scarce}};
    inbox inbox = inbox_make(&allocators[1]);
    for (uint32_t msgid = 0; msgid < 4; msgid++) {
        const bool is_refused = msgid == 2;
        const size_t padding = is_refused ? 4 * LONG : LONG;
        proto_buffer message = proto_buffer_make(&allocators[0]);
        proto_put_array(&message, 4);
        proto_put_uint(&message, PROTO_REQUEST);
        proto_put_uint(&message, msgid);
        proto_put_string(&message, "ping");
        proto_put_array(&message, 1);
        memset(proto_put_blank_bin(&message, padding), 0xC1, padding);
        scarce.largest = is_refused ? inbox.bytes.capacity : SIZE_MAX;

        for (size_t sent = 0; inbox_scan(&inbox, 8 * LONG) == PROTO_SCAN_MORE;) {
            uv_buf_t room = inbox_room(&inbox, false);
            if (room.len == 0) room = inbox_skip_unfinished(&inbox);
            if (sent == 0 && (msgid == 1 || is_refused))
                assert_int_equal((uintptr_t)room.base % 64, 0);
            size_t size = message.size - sent < 50000 ? message.size - sent : 50000;
            if (size > room.len) size = room.len;
            assert_true(size > 0);
            memcpy(room.base, message.data + sent, size);
            inbox_received(&inbox, size);
            sent += size;
        }
        assert_int_equal(inbox.skipping, is_refused);
        assert_int_equal(inbox_peek(&inbox).msgid, msgid);
        assert_int_equal(inbox.skipped + inbox.scan.size, message.size);
        inbox_advance(&inbox);
        assert_true(inbox_is_empty(&inbox));
        proto_buffer_free(&message);
    }
    inbox_clear(&inbox);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(messages_come_out_whole),
        cmocka_unit_test(only_those_without_room_are_skipped),
        cmocka_unit_test(a_message_that_waits_outlasts_a_move_and_a_trim),
        cmocka_unit_test(a_large_buffer_takes_a_message_from_the_start_of_a_cache_line),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
