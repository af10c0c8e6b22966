/* The C client against scripted servers, in what tests/conformance does not cover. */
#include <carom/remote.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "mock.h"
#include "support/check.h"

/* The timeout of tests that wait it out, and of those that must not meet it. */
enum { BRIEF_MS = 150, AMPLE_MS = 20000 };

static mock a, b, c;
static carom_client *client;

/* Starts those that have a script. Each has the other two as peers, the next in the ring first. */
static void start(const char *script_a, const char *script_b, const char *script_c)
{
    a = (mock){.script = script_a, .peers = {&b, &c}, .load = 9};
    b = (mock){.script = script_b, .peers = {&c, &a}, .load = 1};
    c = (mock){.script = script_c, .peers = {&a, &b}, .load = 3};
    mock *all[] = {&a, &b, &c};
    for (int i = 0; i < 3; i++) mock_open(all[i]);
    for (int i = 0; i < 3; i++) {
        if (all[i]->script) mock_start(all[i]);
    }
}

static void connect_with(carom_client_options options)
{
    if (!options.timeout_ms) options.timeout_ms = AMPLE_MS;
    if (!options.address) options.address = a.address;
    client = carom_client_connect(&options, NULL);
    assert_non_null(client);
}

static void begin(const char *script_a, const char *script_b, const char *script_c)
{
    start(script_a, script_b, script_c);
    connect_with((carom_client_options){0});
}

static void begin_with_list(const char *script_a, const char *script_b, const char *script_c)
{
    char list[128];
    start(script_a, script_b, script_c);
    (void)snprintf(list, sizeof list, "%s, %s ,%s", a.address, b.address, c.address);
    connect_with((carom_client_options){.address = list});
}

/* Checks what each was asked, unless that is NULL. */
static void finish(const char *log_a, const char *log_b, const char *log_c)
{
    carom_client_close(client);
    client = NULL;
    mock *all[] = {&a, &b, &c};
    const char *logs[] = {log_a, log_b, log_c};
    for (int i = 0; i < 3; i++) mock_stop(all[i]);
    for (int i = 0; i < 3; i++) {
        if (logs[i]) assert_string_equal(all[i]->log, logs[i]);
    }
}

static void ask(const char *method, const char *world)
{
    carom_client_begin(client, method, world);
    assert_int_equal(carom_client_send(client), CAROM_CODE_OK);
}

/* A mock echoes the params, so the answer names the world that it is about. */
static void expect_answer(const char *world)
{
    const carom_value *result;
    assert_int_equal(carom_client_receive(client, &result), CAROM_CODE_OK);
    assert_true(carom_value_is(carom_value_at(result, 0), world));
}

static void expect_failure(carom_code code, bool outcome_unknown)
{
    const carom_value *result;
    assert_int_equal(carom_client_receive(client, &result), code);
    assert_null(result);
    assert_int_equal(carom_client_error(client)->code, code);
    assert_int_equal(carom_client_error(client)->outcome_unknown, outcome_unknown);
}

static void call(const char *method, const char *world)
{
    ask(method, world);
    expect_answer(world);
}

/* ---- One server ---- */

TEST(values_come_back_as_written)
{
    begin("d", NULL, NULL);
    const float reals[] = {1.5f, -2};
    carom_writer *args = carom_client_begin(client, "query", "w");
    carom_write_map(args, 3);
    carom_write_string(args, "column");
    carom_write_bytes(args, reals, sizeof reals);
    carom_write_string(args, "vec");
    carom_write_floats(args, reals, 2);
    carom_write_string(args, "mixed");
    carom_write_array(args, 4);
    carom_write_int(args, -5000000000);
    carom_write_double(args, 0.1);
    carom_write_bool(args, true);
    carom_write_nil(args);
    const carom_value *result;
    assert_int_equal(carom_client_call(client, &result), CAROM_CODE_OK);
    const carom_value *map = carom_value_at(result, 1), *mixed = carom_value_get(map, "mixed");
    assert_int_equal(carom_value_count(carom_value_get(map, "column")), 2);
    assert_near(carom_value_f32_at(carom_value_get(map, "column"), 1), -2, 0);
    assert_near(carom_value_f32_at(carom_value_get(map, "column"), 2), 0, 0);
    assert_near(carom_value_real(carom_value_at(carom_value_get(map, "vec"), 0)), 1.5, 0);
    assert_true(carom_value_int(carom_value_at(mixed, 0)) == -5000000000);
    assert_near(carom_value_real(carom_value_at(mixed, 1)), 0.1, 0);
    assert_true(carom_value_bool(carom_value_at(mixed, 2)));
    assert_int_equal(carom_value_type_of(carom_value_at(mixed, 3)), CAROM_VALUE_NIL);
    assert_null(carom_value_get(carom_value_at(carom_value_get(map, "absent"), 7), "deeper"));
    finish("query ", "", "");
}

TEST(a_pipeline_larger_than_the_sockets_hold_is_answered_in_order)
{
    enum { REQUESTS = 400, LONGEST = 50000 };
    static uint32_t column[LONGEST];
    begin("o", NULL, NULL);
    for (uint32_t i = 0; i < REQUESTS; i++) {
        column[0] = i;
        size_t count = i % 3 ? 1 : LONGEST;
        carom_write_bytes(carom_client_begin(client, "move", "w"), column, count * sizeof *column);
        assert_int_equal(carom_client_send(client), CAROM_CODE_OK);
        if (i % 100 == 0) carom_client_flush(client);
    }
    for (uint32_t i = 0; i < REQUESTS; i++) {
        const carom_value *result;
        assert_int_equal(carom_client_pending(client), REQUESTS - i);
        assert_int_equal(carom_client_receive(client, &result), CAROM_CODE_OK);
        assert_int_equal(carom_value_u32_at(carom_value_at(result, 1), 0), i);
    }
    finish(NULL, "", "");
}

TEST(an_event_loop_can_drive_it)
{
    begin("uo", NULL, NULL);
    ask("tick", "w");
    carom_code code;
    int sockets = 0;
    while ((code = carom_client_poll(client, NULL)) == CAROM_CODE_NOT_READY) {
        carom_client_wait wait = carom_client_waiting_for(client);
        assert_in_range(wait.timeout_ms, 0, AMPLE_MS);
        sockets += wait.socket >= 0;
        poll(&(struct pollfd){wait.socket, POLLIN, 0}, 1, wait.timeout_ms);
    }
    assert_int_equal(code, CAROM_CODE_OK);
    assert_true(sockets >= 2);
    finish("tick tick ", "", "");
}

TEST(misuse_is_refused_before_anything_is_sent)
{
    begin("o", NULL, NULL);
    assert_int_equal(carom_client_receive(client, NULL), CAROM_CODE_MISUSE);
    assert_int_equal(carom_client_send(client), CAROM_CODE_MISUSE);
    carom_write_map(carom_client_begin(client, "insert", "w"), 1);
    assert_int_equal(carom_client_call(client, NULL), CAROM_CODE_MISUSE);
    carom_client_begin(client, "drop", "abandoned");
    ask("stats", "w");
    carom_client_begin(client, "clear", "w");
    assert_int_equal(carom_client_call(client, NULL), CAROM_CODE_MISUSE);
    expect_answer("w");
    finish("stats ", "", "");
}

TEST(connecting_says_why_it_failed)
{
    start("o", NULL, NULL);
    carom_error error;
    const char *malformed[] = {"",      "127.0.0.1:0", "127.0.0.1:65536", "127.0.0.1:x", "[::1",
                               "unix:", ":1"};
    for (size_t i = 0; i < sizeof malformed / sizeof *malformed; i++) {
        assert_null(carom_client_connect(&(carom_client_options){.address = malformed[i]}, &error));
        assert_int_equal(error.code, CAROM_CODE_MISUSE);
    }
    assert_null(carom_client_connect(&(carom_client_options){.address = b.address}, &error));
    assert_int_equal(error.code, CAROM_CODE_UNREACHABLE);
    assert_non_null(strstr(error.message, b.address));
    carom_client_options wrong = {.address = a.address, .token = "guess"};
    assert_null(carom_client_connect(&wrong, &error));
    assert_int_equal(error.code, CAROM_CODE_UNAUTHORIZED);
    finish("hello ", "", "");
}

TEST(a_timeout_fails_all_that_were_in_flight)
{
    begin("sso", NULL, NULL);
    carom_client_set_timeout(client, BRIEF_MS);
    ask("get", "w");
    ask("tick", "w");
    expect_failure(CAROM_CODE_TIMEOUT, false);
    expect_failure(CAROM_CODE_TIMEOUT, true);
    finish(NULL, "", "");
}

/* ---- Reconnecting ---- */

TEST(unknown_methods_and_raw_batches_count_as_writes)
{
    begin("c", NULL, NULL);
    ask("conjure", "w");
    expect_failure(CAROM_CODE_DISCONNECTED, true);
    ask("batch", "w");
    expect_failure(CAROM_CODE_DISCONNECTED, true);
    finish("conjure batch ", "", "");
}

TEST(a_typed_batch_is_asked_again_only_if_it_just_reads)
{
    begin("cec", NULL, NULL);
    carom_remote *world = carom_remote_open(client, "w", 2);
    carom_remote_begin_batch(world, NULL);
    carom_remote_pairs(world, NULL);
    assert_int_equal(carom_remote_run_batch(world), CAROM_CODE_UNKNOWN_ID);
    carom_remote_begin_batch(world, NULL);
    carom_remote_tick(world, NULL);
    assert_int_equal(carom_remote_run_batch(world), CAROM_CODE_DISCONNECTED);
    carom_error error;
    assert_int_equal(carom_remote_op_code(world, 0, &error), CAROM_CODE_DISCONNECTED);
    assert_true(error.outcome_unknown);
    carom_remote_close(world);
    finish("batch batch batch ", "", "");
}

TEST(a_connection_that_closed_while_idle_leaves_no_write_in_doubt)
{
    begin("qo", NULL, NULL);
    ask("tick", "w");
    assert_int_equal(carom_client_poll(client, NULL), CAROM_CODE_NOT_READY);
    struct pollfd socket = {carom_client_waiting_for(client).socket, POLLIN, 0};
    expect_answer("w");
    assert_int_equal(poll(&socket, 1, AMPLE_MS), 1);
    nanosleep(&(struct timespec){.tv_nsec = 3000000}, NULL);
    call("tick", "w");
    finish("tick tick ", "", "");
}

TEST(no_retry_reports_instead)
{
    start("mco", "o", NULL);
    connect_with((carom_client_options){.no_retry = true});
    ask("get", "w");
    expect_failure(CAROM_CODE_MOVED, false);
    ask("get", "w");
    expect_failure(CAROM_CODE_DISCONNECTED, false);
    call("get", "w");
    finish("get get get ", "", "");
}

/* ---- Clusters ---- */

TEST(drain_is_refused_where_it_could_reach_any_of_several_nodes)
{
    begin_with_list("o", "o", "o");
    assert_int_equal(carom_client_drain(client, NULL), CAROM_CODE_MISUSE);
    call("tick", "w");
    finish("tick ", "", "");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(values_come_back_as_written),
        cmocka_unit_test(a_pipeline_larger_than_the_sockets_hold_is_answered_in_order),
        cmocka_unit_test(an_event_loop_can_drive_it),
        cmocka_unit_test(misuse_is_refused_before_anything_is_sent),
        cmocka_unit_test(connecting_says_why_it_failed),
        cmocka_unit_test(a_timeout_fails_all_that_were_in_flight),
        cmocka_unit_test(unknown_methods_and_raw_batches_count_as_writes),
        cmocka_unit_test(a_typed_batch_is_asked_again_only_if_it_just_reads),
        cmocka_unit_test(a_connection_that_closed_while_idle_leaves_no_write_in_doubt),
        cmocka_unit_test(no_retry_reports_instead),
        cmocka_unit_test(drain_is_refused_where_it_could_reach_any_of_several_nodes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
