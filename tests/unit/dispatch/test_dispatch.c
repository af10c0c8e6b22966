/* Whole requests, on the plain host and on the server's. */
#include <carom/dump.h>
#include <jansson.h>

#include "proto/methods/plain_host.h"
#include "server/host/server.h"
#include "support/allocator.h"

#define BALL "'shape': {'type': 'circle', 'radius': 1}"

/* Each is [method, params], with ' for ". The string DUMP stands for a dump of the world w. */
/* NOLINTBEGIN(bugprone-suspicious-missing-comma): a long request takes several lines */
static const char *const script[] = {
    "['create', ['w', {'history': 4}]]",
    "['insert', ['w', {'id': 1, 'shape': {'type': 'box', 'half': [1, 1]}, 'data': 'x'}]]",
    "['update', ['w', {'id': 1, 'fast': true}]]",
    "['insert_many', ['w', {'bodies': [{'id': 2, 'parent': 1, 'sensor': true, " BALL "}, "
    "{'id': 3, 'static': true, 'shape': {'type': 'polygon', 'points': [[0, 0], [4, 0], [0, 4]]}}, "
    "{'id': 4, 'ttl': 2, 'pos': [1, 1], " BALL "}]}]]",
    ("['insert_many', ['w', {'bodies': [{'id': 5, 'shape': {'type': 'like', 'id': 3}}, "
     "{'id': 6, 'pos': [40, 0], 'shape': {'type': 'like', 'id': 5}}]}]]"),
    "['query', ['w', {'shape': {'type': 'like', 'id': 6}}]]",
    "['get', ['w', {'id': 6, 'shapes': false}]]",
    "['tick', ['w']]",
    "['move_many', ['w', {'ids': [1, 4], 'pos': [9, 0, 2, 2]}]]",
    "['update', ['w', {'id': 3, 'shape': {'type': 'box', 'half': [2, 2]}}]]",
    "['slide', ['w', {'id': 1, 'delta': [-9, 0]}]]",
    "['slide_many', ['w', {'ids': [1, 4], 'deltas': [0, 3, -3, 0]}]]",
    "['tick', ['w']]",
    "['query', ['w', {'box': [[-9, -9], [9, 9]], 'at': 1.5, 'exclude': [2]}]]",
    "['raycast_many', ['w', {'origins': [-9, 0], 'dirs': [1, 0], 'at': 1}]]",
    "['nearest', ['w', {'point': [9, 9], 'k': 3}]]",
    "['hittest', ['w', {'point': [0, 0], 'all': true}]]",
    "['contacts', ['w']]",
    "['events', ['w', {'since': 0}]]",
    "['list', ['w']]",
    "['create', ['copy', {'from': 'w'}]]",
    "['dump', ['w']]",
    "['dump_chunk', ['w', {'limit': 10}]]",
    "['restore', ['restored', {'dump': 'DUMP'}]]",
    "['worlds', []]",
    "['remove', ['w', {'id': 1}]]",
    "['clear', ['copy']]",
    "['drop', ['w']]",
};
/* NOLINTEND(bugprone-suspicious-missing-comma) */

/* More for the two hosts to agree on, failures included. */
static const char *const edge_cases[] = {
    "['create', ['w', {'idle_ttl': 90.5, 'dims': 3}]]",
    "['create', ['w']]",
    "['create', ['w', {'if_missing': true}]]",
    "['create', ['', {}]]",
    "['create', ['x', {'from': 'nowhere'}]]",
    "['create', ['x', {'from': 'w', 'dims': 2}]]",
    "['create', ['x', {'durable': true}]]",
    "['restore', ['w', {'dump': 'DUMP'}]]",
    "['restore_chunk', ['x', {'chunk': 'abc', 'size': 6}]]",
    "['restore_chunk', ['x', {'chunk': 'def', 'size': 6, 'offset': 3}]]",
    "['create', ['co']]",
    "['create', ['one too many']]",
    "['worlds', []]",
    "['stats', ['w']]",
    "['clear', ['w']]",
    "['batch', ['w', {'ops': [['tick'], ['stats'], ['drop'], ['get', {'id': 9}]]}]]",
    "['drop', ['copy']]",
    "['tick', ['copy']]",
    "['stats', ['restored']]",
    "['worlds', []]",
    "['hello', [{'token': 'any'}]]",
    "['nodes', []]",
    "['migrate', ['w', {'to': 'local'}]]",
    "['migrate', ['w', {'to': 'other'}]]",
    "['drain', []]",
    "['nothing', []]",
};

enum { MAX_WORLDS = 4 };

/* Either host, with a caller. Both take all their memory from the ledger. */
typedef struct rig {
    ledger ledger;
    carom_allocator allocator;
    plain_host plain;
    server server;
    host *host;
    session session;
} rig;

static void rig_open(rig *rig, bool plain)
{
    *rig = (struct rig){.session.access = ACCESS_WRITE};
    rig->allocator = ledger_allocator(&rig->ledger);
    assert_true(plain_host_init(&rig->plain, &rig->allocator));
    rig->plain.max_worlds = MAX_WORLDS;
    const host *like = &rig->plain.host;

    server *server = &rig->server;
    const options options = {.node_name = like->node_name,
                             .threads = 1,
                             .simd = like->simd,
                             .max_message = like->max_message,
                             .max_work = like->max_work,
                             .max_pairs = like->max_pairs,
                             .http_port = OPTIONS_NO_PORT,
                             .max_worlds = MAX_WORLDS};
    assert_true(server_init(server, &options));
    registry_free(&server->registry);
    server->memory.worlds = server->memory.buffers = server->memory.vital = rig->allocator;
    assert_true(registry_init(&server->registry, &server->memory, MAX_WORLDS));
    server_become_host(server);
    server->host.make_room = NULL; /* which would change the history */
    rig->host = plain ? &rig->plain.host : &server->host;
}

static void rig_close(rig *rig)
{
    session_end(&rig->session);
    plain_host_free(&rig->plain);
    server_free(&rig->server);
    assert_int_equal(rig->ledger.bytes, 0);
}

/* With a new call, so that no scratch memory is left from the request before. */
static outcome answer(rig *rig, const proto_buffer *message, proto_buffer *out)
{
    gate_pass pass = {0};
    call call;
    if (!call_init(&call, rig->host))
        return (outcome){.code = PROTO_OUT_OF_MEMORY, .hang_up = true};
    call.user = &(call_extras){.pass = &pass};
    call.session = &rig->session;
    call.out = out;
    const outcome outcome = dispatch_bytes(&call, message->data, message->size);
    call_free(&call);
    if (pass.entry && !pass.refused) world_entry_leave_gate(pass.entry);
    world_entry_release(pass.entry);
    return outcome;
}

static ledger own_ledger;
static const carom_allocator own = {ledger_resize, &own_ledger};

/* Appends nothing if there is no such world. */
static void append_dump(proto_buffer *out, rig *rig, const char *name)
{
    call call = {.host = rig->host};
    const host_world held = rig->host->find(&call, proto_text_of(name));
    if (!held.world) return;
    carom_context *context = carom_context_create(NULL);
    assert_int_equal(carom_world_dump(context, held.world, (carom_sink){proto_buffer_append, out}),
                     0);
    carom_context_destroy(context);
    call_release(&call, held);
}

static void put_dump(proto_buffer *out, rig *rig)
{
    proto_buffer dump = proto_buffer_make(&own);
    append_dump(&dump, rig, "w");
    proto_put_bin(out, dump.data, dump.size);
    proto_buffer_free(&dump);
}

static void put_json(proto_buffer *out, json_t *value, rig *rig)
{
    const char *key;
    size_t index;
    json_t *item;
    if (json_is_object(value)) {
        proto_put_map(out, json_object_size(value));
        json_object_foreach(value, key, item)
        {
            proto_put_string(out, key);
            put_json(out, item, rig);
        }
    } else if (json_is_array(value)) {
        proto_put_array(out, json_array_size(value));
        json_array_foreach(value, index, item) put_json(out, item, rig);
    } else if (json_is_number(value)) {
        proto_put_double(out, json_number_value(value));
    } else if (json_is_boolean(value)) {
        proto_put_bool(out, json_is_true(value));
    } else if (strcmp(json_string_value(value), "DUMP") == 0) {
        put_dump(out, rig);
    } else {
        proto_put_string(out, json_string_value(value));
    }
}

static proto_buffer encode(const char *line, rig *rig)
{
    char text[512];
    assert_in_range(snprintf(text, sizeof text, "[0, 1, %s", line + 1), 1, sizeof text - 1);
    for (char *quote = strchr(text, '\''); quote; quote = strchr(quote, '\'')) *quote = '"';
    json_t *value = json_loads(text, 0, NULL);
    assert_non_null(value);
    proto_buffer message = proto_buffer_make(&own);
    put_json(&message, value, rig);
    json_decref(value);
    return message;
}

/* How many worlds there are, and the dump of each that the script makes. */
static proto_buffer state_of(rig *rig)
{
    proto_buffer state = proto_buffer_make(&own);
    proto_put_uint(&state, rig->host->report(rig->host).worlds);
    append_dump(&state, rig, "w");
    append_dump(&state, rig, "copy");
    append_dump(&state, rig, "restored");
    return state;
}

/* Returns how many times it failed before it went through. */
static size_t run_failing(rig *rig, const char *line)
{
    ledger *ledger = &rig->ledger;
    proto_buffer message = encode(line, rig);
    proto_buffer before = state_of(rig);
    size_t failures = 0;
    for (;; failures++) {
        proto_buffer out = proto_buffer_make(&rig->allocator);
        ledger->fail_from = ledger->calls + failures + 1;
        const outcome outcome = answer(rig, &message, &out);
        ledger->fail_from = 0;
        assert_true(out.size > 0 || outcome.hang_up);
        proto_buffer_free(&out);
        if (outcome.code == PROTO_OK) break;
        if (outcome.code != PROTO_OUT_OF_MEMORY) fail_msg("%s gave error %d", line, outcome.code);

        proto_buffer after = state_of(rig);
        if (after.size != before.size || memcmp(after.data, before.data, after.size) != 0) {
            fail_msg("%s failed at allocation %zu, but changed something", line, failures + 1);
        }
        proto_buffer_free(&after);
    }
    proto_buffer_free(&before);
    proto_buffer_free(&message);
    return failures;
}

TEST(a_request_that_runs_out_of_memory_changes_and_leaks_nothing)
{
    for (int plain = 0; plain < 2; plain++) {
        rig rig;
        rig_open(&rig, plain);
        for (size_t i = 0; i < sizeof script / sizeof *script; i++) {
            assert_true(run_failing(&rig, script[i]) > 0);
        }
        assert_int_equal(rig.host->report(rig.host).worlds, 2);
        rig_close(&rig);
    }
}

static proto_buffer reply_to(rig *rig, const char *line, proto_code *code)
{
    proto_buffer message = encode(line, rig);
    proto_buffer reply = proto_buffer_make(&own);
    *code = answer(rig, &message, &reply).code;
    proto_buffer_free(&message);
    return reply;
}

static void expect_code(rig *rig, const char *line, proto_code expected)
{
    proto_code code;
    proto_buffer reply = reply_to(rig, line, &code);
    proto_buffer_free(&reply);
    assert_int_equal(code, expected);
}

static void expect_same_replies(rig rigs[2], const char *const *lines, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        proto_code code;
        proto_buffer one = reply_to(&rigs[0], lines[i], &code);
        proto_buffer other = reply_to(&rigs[1], lines[i], &code);
        if (!one.size || one.size != other.size || memcmp(one.data, other.data, one.size) != 0) {
            fail_msg("the replies to %s differ", lines[i]);
        }
        proto_buffer_free(&one);
        proto_buffer_free(&other);
    }
}

TEST(both_hosts_give_the_same_bytes)
{
    /* The server's epochs follow the clock, unless they are ahead of it. */
    const uint64_t epoch = UINT64_C(1) << 52;
    rig rigs[2];
    for (int plain = 0; plain < 2; plain++) {
        rig_open(&rigs[plain], plain);
        rigs[plain].plain.last_epoch = rigs[plain].server.registry.last_epoch = epoch;
    }
    expect_same_replies(rigs, script, sizeof script / sizeof *script);
    expect_same_replies(rigs, edge_cases, sizeof edge_cases / sizeof *edge_cases);
    for (int plain = 0; plain < 2; plain++) rig_close(&rigs[plain]);
}

TEST(a_copy_does_not_wait_behind_another_request_to_its_source)
{
    rig rig;
    rig_open(&rig, false);
    expect_code(&rig, "['create', ['w']]", PROTO_OK);
    world_entry *source = registry_find(&rig.server.registry, proto_text_of("w"));
    assert_true(world_entry_try_gate(source, NULL));
    expect_code(&rig, "['create', ['copy', {'from': 'w'}]]", PROTO_UNAVAILABLE);
    world_entry_leave_gate(source);
    expect_code(&rig, "['create', ['copy', {'from': 'w'}]]", PROTO_OK);
    world_entry_release(source);
    rig_close(&rig);
}

TEST(bytes_may_hold_many_messages_and_a_cut_one_is_refused)
{
    plain_host plain;
    assert_true(plain_host_init(&plain, &own));
    static const char pings[] = "\x94\0\1\xA4ping\x90\x94\0\2\xA4ping\x90";
    static const char pongs[] = "\x94\1\1\xC0\xA4pong\x94\1\2\xC0\xA4pong";
    assert_int_equal(plain_host_answer(&plain, pings, sizeof pings - 1).code, PROTO_OK);
    assert_int_equal(plain.replies.size, sizeof pongs - 1);
    assert_memory_equal(plain.replies.data, pongs, sizeof pongs - 1);

    const outcome cut = plain_host_answer(&plain, pings, sizeof pings - 2);
    assert_int_equal(cut.code, PROTO_BAD_REQUEST);
    assert_true(cut.hang_up);
    assert_memory_equal(plain.replies.data, pongs,
                        12); /* the first reply, and the second's msgid */
    plain_host_free(&plain);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_request_that_runs_out_of_memory_changes_and_leaks_nothing),
        cmocka_unit_test(both_hosts_give_the_same_bytes),
        cmocka_unit_test(a_copy_does_not_wait_behind_another_request_to_its_source),
        cmocka_unit_test(bytes_may_hold_many_messages_and_a_cut_one_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
