/* Decoding by the schema. Arguments are written as JSON with single quotes, and packed by
 * msgpack-c. */
#include <jansson.h>
#include <msgpack.h>

#include "proto/schema/decode.h"
#include "proto/schema/encode.h"
#include "proto/schema/rows.h"
#include "proto/wire/parse.h"
#include "support/allocator.h"

/* NOLINTNEXTLINE(misc-no-recursion) */
static void pack(msgpack_packer *packer, json_t *value)
{
    const char *key;
    size_t index;
    json_t *item;
    switch (json_typeof(value)) {
    case JSON_OBJECT:
        msgpack_pack_map(packer, json_object_size(value));
        json_object_foreach(value, key, item)
        {
            msgpack_pack_str_with_body(packer, key, strlen(key));
            pack(packer, item);
        }
        break;
    case JSON_ARRAY:
        msgpack_pack_array(packer, json_array_size(value));
        json_array_foreach(value, index, item) pack(packer, item);
        break;
    case JSON_STRING:
        msgpack_pack_str_with_body(packer, json_string_value(value), json_string_length(value));
        break;
    case JSON_INTEGER: msgpack_pack_int64(packer, json_integer_value(value)); break;
    case JSON_REAL: msgpack_pack_double(packer, json_real_value(value)); break;
    case JSON_TRUE: msgpack_pack_true(packer); break;
    case JSON_FALSE: msgpack_pack_false(packer); break;
    case JSON_NULL: msgpack_pack_nil(packer); break;
    }
}

/* A table with the types that nest. */
typedef struct entry {
    carom_shape shape;
    uint32_t weight;
} entry;

typedef struct level {
    uint32_t size[3], steps[2];
    const entry *palette;
    const proto_f32s *rings;
    size_t palette_count, ring_count;
    bool omitted;
} level;

/* clang-format off */
#define ARGS entry
static const proto_record entry_record = {"Entry", "", TAKES(
    KEY("shape", SHAPE, shape, "", .flags = PROTO_SOMETIMES)
    OPTION("weight", COUNT, weight, 7, ""))};
#undef ARGS

#define ARGS level
static const proto_record level_record = {"Level", "", TAKES(
    KEY("size", UVEC, size, "", .flags = PROTO_NOT_ZERO)
    KEY("steps", UVEC2, steps, "")
    KEY("palette", RECORD, palette, "", .record = &entry_record, .flags = PROTO_ARRAY, .most = 2, COUNTED(palette_count))
    KEY("rings", POINTS, rings, "", .flags = PROTO_ARRAY, COUNTED(ring_count))
    KEY("omitted", BOOL, omitted, "it says what is left out", .flags = PROTO_ONLY_RETURNED))};
#undef ARGS
/* clang-format on */

/* The last request, and what came of it. */
static struct {
    ledger ledger;
    proto_arena arena;
    proto_buffer tokens;
    msgpack_sbuffer bytes;
    proto_error error;
    uint32_t given, body_keys;
    union {
        body_args body;
        ids_args ids;
        probe_args probe;
        raycast_args raycast;
        batch_args batch;
        level level;
        char any[1024];
    } args;
} last;

static void pack_request(const char *text)
{
    char json[512] = "";
    for (size_t i = 0; text[i]; i++) json[i] = (char)(text[i] == '\'' ? '"' : text[i]);
    json_t *value = json_loads(json, JSON_DECODE_ANY, NULL);
    assert_non_null(value);
    msgpack_packer packer;
    msgpack_sbuffer_clear(&last.bytes);
    msgpack_packer_init(&packer, &last.bytes, msgpack_sbuffer_write);
    pack(&packer, value);
    json_decref(value);
}

static proto_code decode_fields(const proto_fields *fields, int dims, const void *bytes,
                                size_t size)
{
    last.arena.allocator = ledger_allocator(&last.ledger);
    proto_arena_reset(&last.arena);
    memset(&last.args, 0xEE, sizeof last.args);
    proto_decoder decoder = {.dims = dims, .arena = &last.arena, .error = &last.error};
    last.tokens.allocator = &last.arena.allocator;
    proto_cursor at = proto_parse_whole(&last.tokens, bytes, size);
    assert_non_null(at);
    const proto_code code = proto_decode(&decoder, &at, fields, &last.args, &last.given);
    last.body_keys = decoder.body_keys;
    return code;
}

static proto_code decode_bytes(proto_method_id method, int dims, const void *bytes, size_t size)
{
    return decode_fields(&proto_methods[method]->fields, dims, bytes, size);
}

static proto_code decode(proto_method_id method, int dims, const char *text)
{
    pack_request(text);
    return decode_bytes(method, dims, last.bytes.data, last.bytes.size);
}

static int release(void **state __attribute__((unused)))
{
    proto_arena_free(&last.arena);
    proto_buffer_free(&last.tokens);
    msgpack_sbuffer_destroy(&last.bytes);
    return last.ledger.bytes != 0;
}

static const char full_body[] =
    "{'id': 70000.0, 'pos': [-3, 0.5], 'scale': 2, 'mask': -2, 'static': true, 'z': null,"
    " 'data': {'a': [1]}, 'shape': {'points': [[0, 0], [4, 0], [0, 3]], 'type': 'polygon'}}";

TEST(a_body_takes_the_keys_that_are_given)
{
    assert_int_equal(decode(METHOD_INSERT, 2, full_body), PROTO_OK);
    const carom_body *body = &last.args.body.body;
    assert_int_equal(last.body_keys, CAROM_KEY_POS | CAROM_KEY_SCALE | CAROM_KEY_MASK |
                                         CAROM_KEY_STATIC | CAROM_KEY_DATA | CAROM_KEY_SHAPE);
    assert_true(body->id == 70000 && body->mask == 0xFFFFFFFE && body->is_static);
    assert_true(body->pos.x == -3 && body->pos.y == 0.5f && body->scale.y == 2);
    assert_true(body->shape.type == CAROM_SHAPE_POLYGON && body->shape.point_count == 3);
    assert_true(body->shape.points[1].x == 4 && body->shape.points[2].y == 3);
    assert_true(proto_text_is((proto_text){body->data, body->data_size}, "\x81\xA1\x61\x91\1"));
}

TEST(false_clears_only_in_an_update)
{
    const char *text = "{'id': 1, 'parent': false, 'shape': false, 'ttl': false, 'one_way': false}";
    assert_int_equal(decode(METHOD_UPDATE, 2, text), PROTO_OK);
    assert_int_equal(last.body_keys,
                     CAROM_KEY_PARENT | CAROM_KEY_SHAPE | CAROM_KEY_TTL | CAROM_KEY_ONE_WAY);
    assert_int_equal(last.args.body.body.parent, CAROM_NONE);
    assert_int_equal(decode(METHOD_INSERT, 2, text), PROTO_BAD_ARGS);
}

TEST(a_column_is_aligned_wherever_it_lies)
{
    const char request[] = "\x81\xA3ids\xC4\x08\1\0\0\0\xFF\xFF\0\0";
    for (size_t shift = 0; shift < 4; shift++) {
        char shifted[sizeof request + 4];
        memcpy(shifted + shift, request, sizeof request);
        assert_int_equal(decode_bytes(METHOD_GET_MANY, 2, shifted + shift, sizeof request),
                         PROTO_OK);
        const proto_u32s ids = last.args.ids.ids;
        assert_int_equal((uintptr_t)ids.values % 4, 0);
        assert_true(ids.count == 2 && ids.values[0] == 1 && ids.values[1] == 65535);
    }
    assert_int_equal(decode(METHOD_MOVE_MANY, 2, "{'ids': [], 'pos': ''}"), PROTO_OK);
    assert_true(last.args.ids.ids.values && last.args.ids.pos.values);
    assert_null(last.args.ids.turns.values);
}

TEST(keys_after_a_list_are_found)
{
    assert_int_equal(decode(METHOD_BATCH, 2, "{'ops': [['tick', {}], 7], 'if_tick': 5000000000}"),
                     PROTO_OK);
    assert_true(last.args.batch.ops.count == 2 && last.args.batch.if_tick == 5000000000);
}

TEST(a_moment_keeps_the_precision_of_a_double)
{
    assert_int_equal(decode(METHOD_GET, 2, "{'id': 1, 'at': 4000000000.25}"), PROTO_OK);
    assert_near(last.args.ids.moment.at, 4000000000.25, 0);
}

TEST(a_refusal_gives_the_path_to_the_fault)
{
    static const struct {
        proto_method_id method;
        int dims;
        const char *text, *message;
    } cases[] = {
        {METHOD_GET, 2, "7", "the arguments must be a map, got 7"},
        {METHOD_GET, 2, "[]", "id is required"},
        {METHOD_GET, 2, "{'id': 1.5}", "id must be an integer from 0 to 4294967294, got 1.5"},
        {METHOD_GET, 2, "{'id': 1, 'a\\n': 2}", "\"a\\x0a\" is an unknown key"},
        {METHOD_MOVE, 3, "{'id': 1, 'pos': [1, 2]}", "pos must be [x, y, z], got an array of 2"},
        {METHOD_MOVE, 3, "{'id': 1, 'angle': 1}", "angle is not for 3D worlds"},
        {METHOD_MOVE, 2, "{'angle': 1000000001}",
         "angle must be a finite number within +-1e9, got 1000000001"},
        {METHOD_QUERY, 2, "{'box': [[0, 0], 'x']}", "box[1] must be [x, y], got \"x\""},
        {METHOD_QUERY, 2, "{'shape': {'type': 'box'}}", "shape.half is required for a box"},
        {METHOD_QUERY, 2, "{'shape': {'type': 'circle', 'radius': 1, 'closed': true}}",
         "shape.\"closed\" is not a key of a circle"},
        {METHOD_INSERT, 2, "{'shape': {'type': 'mesh'}}", "shape.type mesh is only for 3D worlds"},
        {METHOD_INSERT, 2, "{'shape': {'points': [[0, 0], null], 'type': 'chain'}}",
         "shape.points[1] must be [x, y], got nil"},
        {METHOD_INSERT, 2, "{'shape': {'radius': 1}}", "shape.type is required"},
        {METHOD_MOVE_MANY, 2, "{'pos': [[1, 2], [3]]}", "pos[1] must be [x, y], got an array of 1"},
        {METHOD_MOVE_MANY, 2, "{'ids': [[1, 2]]}",
         "ids must be flat, with each item a number, got an array of 2"},
        {METHOD_RAYCAST, 2, "{'max_t': -2e9}",
         "max_t must be a finite number within +-1e9, got -2000000000"},
        {METHOD_INSERT, 2, "{'one_way': [0, 0]}", "one_way is a direction, and must not be zero"},
        {METHOD_GET_MANY, 2, "{'ids': 'abc'}", "ids must hold 4 bytes to a number, got 3 bytes"},
        {METHOD_RAYCAST, 2, "{'mode': 'first'}",
         "mode must be one of closest, any, all, surfaces, got \"first\""},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        assert_int_equal(decode(cases[i].method, cases[i].dims, cases[i].text), PROTO_BAD_ARGS);
        assert_string_equal(last.error.message, cases[i].message);
    }
    assert_int_equal(decode_bytes(METHOD_GET, 2, "\x82\xA2id\1\xA2id\2", 9), PROTO_BAD_ARGS);
    assert_string_equal(last.error.message, "id is given twice");
}

TEST(running_out_of_memory_is_reported)
{
    assert_int_equal(decode(METHOD_INSERT, 2, full_body), PROTO_OK);
    proto_arena_free(&last.arena);
    last.ledger.fail_from = 1;
    assert_int_equal(decode(METHOD_INSERT, 2, full_body), PROTO_OUT_OF_MEMORY);
    last.ledger.fail_from = 0;
}

/* Whatever passes the scan is decoded or refused, with no read past its end. */
TEST(damaged_requests_are_read_within_their_bytes)
{
    const proto_scan_limits limits = {4096, PROTO_MAX_VALUES, PROTO_MAX_NESTING};
    rng rng = {4};
    size_t outcomes[PROTO_CODE_COUNT] = {0};
    for (int round = 0; round < 10000; round++) {
        pack_request(full_body);
        const size_t place = rng_below(&rng, (uint32_t)last.bytes.size);
        last.bytes.data[place] = (char)rng_next(&rng);
        proto_scan scan = {0};
        if (proto_scan_feed(&scan, last.bytes.data, last.bytes.size, &limits)) continue;
        void *exact = memcpy(malloc(scan.size), last.bytes.data, scan.size);
        const proto_code code = decode_bytes(METHOD_UPDATE, 2, exact, scan.size);
        const proto_text message = proto_text_of(last.error.message);
        assert_int_equal(proto_utf8_prefix(message), message.size);
        outcomes[code]++;
        free(exact);
    }
    assert_true(outcomes[PROTO_OK] > 500 && outcomes[PROTO_BAD_ARGS] > 500);
}

static proto_code decode_level(const char *text)
{
    pack_request(text);
    return decode_fields(&level_record.fields, 3, last.bytes.data, last.bytes.size);
}

TEST(nested_values_are_decoded_and_encoded_again)
{
    assert_int_equal(decode_level("{'size': [1, 2, 3], 'steps': [4, 0], 'rings': [[], [[1, 2, 3]]],"
                                  " 'palette': [{}, {'shape': {'type': 'sphere', 'radius': 2}}]}"),
                     PROTO_OK);
    msgpack_sbuffer again = {0};
    msgpack_packer packer = {&again, msgpack_sbuffer_write};
    for (int pass = 0; pass < 2; pass++) {
        const level *got = &last.args.level;
        assert_true(got->size[2] == 3 && got->steps[0] == 4 && !got->omitted);
        assert_true(got->ring_count == 2 && got->rings[0].count == 0 && got->rings[1].count == 1);
        assert_true(got->rings[1].values[2] == 3 && got->palette_count == 2);
        assert_true(got->palette[0].weight == 7 && got->palette[0].shape.type == CAROM_SHAPE_NONE);
        assert_true(got->palette[1].shape.type == CAROM_SHAPE_BALL);
        assert_true(got->palette[1].shape.radius == 2);
        msgpack_sbuffer_clear(&again);
        proto_encode(&(proto_encoder){.packer = &packer, .dims = 3}, &level_record.fields, got);
        assert_int_equal(decode_fields(&level_record.fields, 3, again.data, again.size), PROTO_OK);
    }
    msgpack_sbuffer_destroy(&again);
}

TEST(nested_values_are_refused_with_their_path)
{
    static const char *const cases[][2] = {
        {"{'palette': [{}, {}, {}]}", "palette may hold at most 2 items, got 3"},
        {"{'palette': [{}, 1]}", "palette[1] must be a map, got 1"},
        {"{'palette': [{'shape': {'type': 'box'}}]}",
         "palette[0].shape.half is required for a box"},
        {"{'size': [1, 0, 1]}", "size[1] must be an integer from 1 to 4294967295, got 0"},
        {"{'steps': [1, 1, 1]}", "steps must be 2 integers, got an array of 3"},
        {"{'omitted': true}", "omitted is only for results: it says what is left out"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        assert_int_equal(decode_level(cases[i][0]), i ? PROTO_BAD_ARGS : PROTO_TOO_LARGE);
        assert_string_equal(last.error.message, cases[i][1]);
    }
}

/* So that a client which leaves a key out gets what an embedder gets. */
TEST(the_defaults_are_those_of_the_library)
{
    const carom_body body = carom_body_default(0);
    const slide_args slide = {.options = carom_slide_options_default()};
    const hittest_args hittest = {.hittest = carom_hittest_default((carom_vec2){0})};
    const query_many_args query = {.filter.bodies = carom_filter_default()};
    create_args create = {.dims = 2, .settings = carom_settings_default(2)};
    create.settings.capacity = 0; /* the schema leaves this one to the library */
    const struct {
        const proto_fields *fields;
        const void *value;
    } cases[] = {{&proto_body.fields, &body},
                 {&proto_slide_many_method.fields, &slide},
                 {&proto_hittest_method.fields, &hittest},
                 {&proto_query_many_method.fields, &query},
                 {&proto_create_method.fields, &create}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        for (int dims = 2; dims <= 3; dims++) {
            assert_int_equal(proto_keys_to_send(cases[i].fields, cases[i].value, dims),
                             cases[i].fields->required);
        }
    }
}

/* NOLINTNEXTLINE(misc-no-recursion) */
static void check_fields(const proto_fields *fields)
{
    assert_true(fields->count <= 64);
    for (size_t i = 0; i < fields->count; i++) {
        const proto_field *field = &fields->items[i];
        assert_int_equal(fields->required >> i & 1, field->presence == PROTO_REQUIRED);
        assert_ptr_equal(proto_field_find(fields, field->name), field);
        assert_int_equal(field->type == PROTO_CHOICE, field->choices != NULL);
        if (field->with) assert_non_null(proto_field_find(fields, proto_text_of(field->with)));
        if (field->record) check_fields(&field->record->fields);
    }
}

TEST(the_schema_is_consistent)
{
    for (size_t i = 0; i < METHOD_COUNT; i++) {
        const proto_method *method = proto_methods[i];
        assert_int_equal(method->id, i);
        assert_ptr_equal(proto_method_find(method->name), method);
        assert_true(method->result.help || method->result.record);
        check_fields(&method->fields);
        if (method->result.record) check_fields(&method->result.record->fields);
    }
    for (size_t i = 0; i < proto_shape_form_count; i++) check_fields(&proto_shape_forms[i].fields);
    assert_null(proto_method_find(proto_text_of("pong")));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_body_takes_the_keys_that_are_given),
        cmocka_unit_test(false_clears_only_in_an_update),
        cmocka_unit_test(a_column_is_aligned_wherever_it_lies),
        cmocka_unit_test(keys_after_a_list_are_found),
        cmocka_unit_test(a_moment_keeps_the_precision_of_a_double),
        cmocka_unit_test(a_refusal_gives_the_path_to_the_fault),
        cmocka_unit_test(running_out_of_memory_is_reported),
        cmocka_unit_test(damaged_requests_are_read_within_their_bytes),
        cmocka_unit_test(nested_values_are_decoded_and_encoded_again),
        cmocka_unit_test(nested_values_are_refused_with_their_path),
        cmocka_unit_test(the_defaults_are_those_of_the_library),
        cmocka_unit_test(the_schema_is_consistent),
    };
    return cmocka_run_group_tests(tests, NULL, release);
}
