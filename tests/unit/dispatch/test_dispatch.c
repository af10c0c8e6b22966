/* Whole requests, with each allocation failed in turn: nothing may change, and nothing leak. */
#include <carom/dump.h>
#include <jansson.h>

#include "server/methods/dispatch.h"
#include "support/allocator.h"

#define BALL "'shape': {'type': 'circle', 'radius': 1}"

/* Each is [method, params], with ' for ". The string DUMP stands for a dump of the world w. */
static const char *const script[] = {
    "['create', ['w', {'history': 4}]]",
    "['insert', ['w', {'id': 1, 'shape': {'type': 'box', 'half': [1, 1]}, 'data': 'x'}]]",
    "['update', ['w', {'id': 1, 'fast': true}]]",
    "['insert_many', ['w', {'bodies': [{'id': 2, 'parent': 1, 'sensor': true, " BALL "}, "
    "{'id': 3, 'static': true, 'shape': {'type': 'polygon', 'points': [[0, 0], [4, 0], [0, 4]]}}, "
    "{'id': 4, 'ttl': 2, 'pos': [1, 1], " BALL "}]}]]",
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

static ledger own_ledger;
static const carom_allocator own = {ledger_resize, &own_ledger};

static void append_dump(proto_buffer *out, const carom_world *world)
{
    carom_context *context = carom_context_create(NULL);
    assert_int_equal(carom_world_dump(context, world, (carom_sink){proto_buffer_append, out}), 0);
    carom_context_destroy(context);
}

static void put_dump(proto_buffer *out, server *server)
{
    world_entry *entry = registry_acquire(&server->registry, proto_text_of("w"));
    proto_buffer dump = proto_buffer_make(&own);
    append_dump(&dump, entry->world);
    registry_leave(entry);
    proto_put_bin(out, dump.data, dump.size);
    proto_buffer_free(&dump);
}

static void put_json(proto_buffer *out, json_t *value, server *server)
{
    const char *key;
    size_t index;
    json_t *item;
    if (json_is_object(value)) {
        proto_put_map(out, json_object_size(value));
        json_object_foreach(value, key, item)
        {
            proto_put_string(out, key);
            put_json(out, item, server);
        }
    } else if (json_is_array(value)) {
        proto_put_array(out, json_array_size(value));
        json_array_foreach(value, index, item) put_json(out, item, server);
    } else if (json_is_number(value)) {
        proto_put_double(out, json_number_value(value));
    } else if (json_is_boolean(value)) {
        proto_put_bool(out, json_is_true(value));
    } else if (strcmp(json_string_value(value), "DUMP") == 0) {
        put_dump(out, server);
    } else {
        proto_put_string(out, json_string_value(value));
    }
}

static proto_buffer encode(const char *line, server *server)
{
    char text[512];
    assert_in_range(snprintf(text, sizeof text, "[0, 1, %s", line + 1), 1, sizeof text - 1);
    for (char *quote = strchr(text, '\''); quote; quote = strchr(quote, '\'')) *quote = '"';
    json_t *value = json_loads(text, 0, NULL);
    assert_non_null(value);
    proto_buffer message = proto_buffer_make(&own);
    put_json(&message, value, server);
    json_decref(value);
    return message;
}

/* The name and the dump of every world. */
static proto_buffer state_of(server *server)
{
    proto_buffer state = proto_buffer_make(&own);
    proto_put_uint(&state, registry_count(&server->registry));
    world_list list;
    assert_true(registry_list(&server->registry, &list));
    for (size_t i = 0; i < list.count; i++) {
        proto_put_text(&state, list.items[i]->name);
        append_dump(&state, list.items[i]->world);
    }
    registry_list_free(&server->registry, &list);
    return state;
}

/* Returns how many times it failed before it went through. */
static size_t run_failing(server *server, session *session, ledger *ledger, const char *line)
{
    proto_buffer message = encode(line, server);
    proto_buffer before = state_of(server);
    size_t failures = 0;
    for (;; failures++) {
        proto_buffer out = proto_buffer_make(&server->memory.buffers);
        ledger->fail_from = ledger->calls + failures + 1;
        const outcome outcome = dispatch_blocking(server, session, message.data, &out);
        ledger->fail_from = 0;
        assert_true(out.size > 0 || outcome.hang_up);
        proto_buffer_free(&out);
        if (outcome.code == PROTO_OK) break;
        if (outcome.code != PROTO_OUT_OF_MEMORY) fail_msg("%s gave error %d", line, outcome.code);

        proto_buffer after = state_of(server);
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
    ledger ledger = {0};
    server server = {.options = {.max_message = 1 << 20, .max_work = 1 << 20, .max_pairs = 100}};
    memory_init(&server.memory, 0);
    server.memory.worlds = server.memory.buffers = server.memory.vital = ledger_allocator(&ledger);
    assert_true(registry_init(&server.registry, &server.memory, 10));

    session session = {.access = ACCESS_WRITE};
    for (size_t i = 0; i < sizeof script / sizeof *script; i++) {
        assert_true(run_failing(&server, &session, &ledger, script[i]) > 0);
    }
    assert_int_equal(registry_count(&server.registry), 2);
    session_end(&server, &session);
    registry_free(&server.registry);
    assert_int_equal(ledger.bytes, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_request_that_runs_out_of_memory_changes_and_leaks_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
