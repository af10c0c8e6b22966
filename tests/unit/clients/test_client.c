/* The C client against scripted servers: pipelining, failures, reconnecting and clusters. */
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

TEST(errors_keep_their_names_and_the_connection)
{
    begin("eno", NULL, NULL);
    ask("get", "w");
    ask("get", "w");
    expect_failure(CAROM_CODE_UNKNOWN_ID, false);
    assert_string_equal(carom_client_error(client)->message, "as scripted");
    expect_failure(CAROM_CODE_OTHER, false);
    assert_string_equal(carom_client_error(client)->name, "novel");
    call("get", "w");
    finish("get get get ", "", "");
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

TEST(a_peer_that_breaks_the_protocol_is_dropped)
{
    begin("gwo", NULL, NULL);
    ask("get", "w");
    expect_failure(CAROM_CODE_BAD_REPLY, false);
    ask("tick", "w");
    expect_failure(CAROM_CODE_BAD_REPLY, true);
    call("get", "w");
    finish("get tick get ", "", "");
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

TEST(a_read_is_asked_again_with_the_token_and_a_write_is_not)
{
    start("ccoco", NULL, NULL);
    connect_with((carom_client_options){.token = "secret"});
    call("query", "w");
    ask("tick", "w");
    expect_failure(CAROM_CODE_DISCONNECTED, true);
    call("move", "w");
    finish("hello query hello query hello query tick hello move ", "", "");
}

TEST(a_read_is_not_asked_again_behind_a_later_write_to_its_world)
{
    begin("ssco", NULL, NULL);
    ask("get", "w");
    ask("stats", "other");
    ask("remove", "w");
    expect_failure(CAROM_CODE_DISCONNECTED, false);
    expect_answer("other");
    expect_failure(CAROM_CODE_DISCONNECTED, true);
    finish("get stats remove stats ", "", "");
}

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

TEST(an_error_with_no_id_goes_to_the_first_unanswered_request)
{
    begin("oxo", NULL, NULL);
    ask("get", "first");
    ask("insert", "second");
    ask("get", "third");
    expect_answer("first");
    expect_failure(CAROM_CODE_TOO_LARGE, false);
    expect_answer("third");
    finish("get insert get ", "", "");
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

TEST(moved_is_followed_and_remembered_for_each_world)
{
    begin("mo", "mo", "o");
    call("tick", "far");
    call("move", "far");
    call("stats", "near");
    finish("tick stats ", "tick ", "tick move ");
}

TEST(a_pipeline_that_is_moved_keeps_its_order)
{
    begin("momo", "o", NULL);
    const char *methods[] = {"insert", "stats", "tick", "get"}, *worlds[] = {"far", "near"};
    for (int i = 0; i < 4; i++) ask(methods[i], worlds[i % 2]);
    for (int i = 0; i < 4; i++) expect_answer(worlds[i % 2]);
    finish("insert stats tick get ", "insert tick ", "");
}

TEST(a_write_is_not_run_after_one_that_overtook_it)
{
    begin("uo", NULL, NULL);
    ask("move", "w");
    ask("tick", "w");
    expect_failure(CAROM_CODE_UNAVAILABLE, false);
    expect_answer("w");
    finish("move tick ", "", "");
}

TEST(a_write_behind_a_refused_read_is_not_run_after_a_read_that_overtook_it)
{
    begin("uuo", NULL, NULL);
    ask("stats", "w");
    ask("move", "w");
    ask("get", "w");
    expect_failure(CAROM_CODE_UNAVAILABLE, false);
    expect_failure(CAROM_CODE_UNAVAILABLE, false);
    expect_answer("w");
    finish("stats move get ", "", "");
}

TEST(drain_is_refused_where_it_could_reach_any_of_several_nodes)
{
    begin_with_list("o", "o", "o");
    assert_int_equal(carom_client_drain(client, NULL), CAROM_CODE_MISUSE);
    call("tick", "w");
    finish("tick ", "", "");
}

TEST(unavailable_is_retried_with_growing_pauses_until_the_timeout)
{
    begin("uuuou", NULL, NULL);
    call("tick", "w");
    carom_client_set_timeout(client, BRIEF_MS);
    ask("get", "w");
    /* A loaded machine may be late with the very answer that the deadline falls on. */
    carom_code code = carom_client_receive(client, NULL);
    assert_true(code == CAROM_CODE_UNAVAILABLE || code == CAROM_CODE_TIMEOUT);
    finish(NULL, "", "");
    assert_memory_equal(a.log, "tick tick tick tick ", 20);
    assert_in_range(strlen(a.log), 20, 20 + 9 * strlen("get "));
}

TEST(nodes_that_point_at_each_other_do_not_spin)
{
    begin("m", "m", "m");
    carom_client_set_timeout(client, BRIEF_MS);
    ask("get", "w");
    assert_int_not_equal(carom_client_receive(client, NULL), CAROM_CODE_OK);
    finish(NULL, NULL, NULL);
    assert_in_range(strlen(a.log) + strlen(b.log) + strlen(c.log), 0, 10 * strlen("get "));
}

TEST(a_dead_node_in_the_list_is_passed_over)
{
    begin_with_list(NULL, "o", "o");
    call("tick", "w");
    finish("", "tick ", "");
}

TEST(a_dead_owner_sends_the_question_back_to_the_others)
{
    begin("mo", NULL, NULL);
    call("tick", "w");
    finish("tick tick ", "", "");
}

TEST(a_node_that_cannot_tell_is_left_for_one_that_can)
{
    begin_with_list("u", "o", "o");
    call("tick", "w");
    call("get", "w");
    finish("tick ", "tick get ", "");
}

TEST(new_worlds_go_to_the_lightest_node_and_copies_to_their_source)
{
    begin_with_list("o", "o", "o");
    const char *worlds[] = {"w0", "w1", "w2", "w3"};
    for (int i = 0; i < 4; i++) call("create", worlds[i]);
    call("tick", "w3");
    carom_remote *copy = carom_remote_open(client, "copy", 2);
    assert_int_equal(carom_remote_create(copy, &(carom_create_options){.from = "w3"}, NULL), 0);
    carom_remote_close(copy);
    finish("nodes ", "create create create ", "create tick create ");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(values_come_back_as_written),
        cmocka_unit_test(a_pipeline_larger_than_the_sockets_hold_is_answered_in_order),
        cmocka_unit_test(an_event_loop_can_drive_it),
        cmocka_unit_test(errors_keep_their_names_and_the_connection),
        cmocka_unit_test(misuse_is_refused_before_anything_is_sent),
        cmocka_unit_test(connecting_says_why_it_failed),
        cmocka_unit_test(a_peer_that_breaks_the_protocol_is_dropped),
        cmocka_unit_test(a_timeout_fails_all_that_were_in_flight),
        cmocka_unit_test(a_read_is_asked_again_with_the_token_and_a_write_is_not),
        cmocka_unit_test(a_read_is_not_asked_again_behind_a_later_write_to_its_world),
        cmocka_unit_test(unknown_methods_and_raw_batches_count_as_writes),
        cmocka_unit_test(a_typed_batch_is_asked_again_only_if_it_just_reads),
        cmocka_unit_test(a_connection_that_closed_while_idle_leaves_no_write_in_doubt),
        cmocka_unit_test(an_error_with_no_id_goes_to_the_first_unanswered_request),
        cmocka_unit_test(no_retry_reports_instead),
        cmocka_unit_test(moved_is_followed_and_remembered_for_each_world),
        cmocka_unit_test(a_pipeline_that_is_moved_keeps_its_order),
        cmocka_unit_test(a_write_is_not_run_after_one_that_overtook_it),
        cmocka_unit_test(a_write_behind_a_refused_read_is_not_run_after_a_read_that_overtook_it),
        cmocka_unit_test(drain_is_refused_where_it_could_reach_any_of_several_nodes),
        cmocka_unit_test(unavailable_is_retried_with_growing_pauses_until_the_timeout),
        cmocka_unit_test(nodes_that_point_at_each_other_do_not_spin),
        cmocka_unit_test(a_dead_node_in_the_list_is_passed_over),
        cmocka_unit_test(a_dead_owner_sends_the_question_back_to_the_others),
        cmocka_unit_test(a_node_that_cannot_tell_is_left_for_one_that_can),
        cmocka_unit_test(new_worlds_go_to_the_lightest_node_and_copies_to_their_source),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
