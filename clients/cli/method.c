/* Calling any method with arguments in JSON. */
#include <stdio.h>
#include <unistd.h>

#include "cli.h"
#include "level/base64.h"
#include "level/text.h"
#include "print.h"

/* Jansson bounds how deep this goes. */
static void write_json(carom_writer *writer, json_t *json)
{
    const char *key;
    json_t *item;
    size_t index;
    switch (json_typeof(json)) {
    case JSON_OBJECT:
        carom_write_map(writer, json_object_size(json));
        json_object_foreach(json, key, item)
        {
            carom_write_string(writer, key);
            write_json(writer, item);
        }
        break;
    case JSON_ARRAY:
        carom_write_array(writer, json_array_size(json));
        json_array_foreach(json, index, item) write_json(writer, item);
        break;
    case JSON_STRING:
        carom_write_text(writer, json_string_value(json), json_string_length(json));
        break;
    case JSON_INTEGER: carom_write_int(writer, json_integer_value(json)); break;
    case JSON_REAL: carom_write_double(writer, json_real_value(json)); break;
    case JSON_NULL: carom_write_nil(writer); break;
    default: carom_write_bool(writer, json_is_true(json));
    }
}

/* Bytes are given as they are printed, in base64. The wire takes a string for bytes. */
static bool decode_bytes(const proto_method *method, json_t *args)
{
    for (size_t i = 0; method && i < method->fields.count; i++) {
        const proto_field *field = &method->fields.items[i];
        json_t *value = json_object_get(args, field->name.data);
        if (field->type != PROTO_BYTES || !json_is_string(value)) continue;
        bytes decoded = {0};
        const char *problem = base64_decode(json_string_value(value), &decoded);
        if (!problem && json_string_setn_nocheck(value, decoded.data, decoded.size)) {
            problem = "out of memory";
        }
        bytes_free(&decoded);
        if (problem) return !complain("%s: %s", field->name.data, problem);
    }
    return true;
}

static json_t *parse_json(const char *data, size_t size)
{
    text text;
    json_error_t error;
    const char *problem = text_decode(data, size, &text);
    size_t flags = JSON_REJECT_DUPLICATES | JSON_ALLOW_NUL | JSON_DECODE_ANY;
    json_t *json = problem ? NULL : json_loadb(text.data, text.size, flags, &error);
    bytes_free(&text.converted);
    if (json_is_object(json) || json_is_array(json) || json_is_null(json)) return json;
    if (problem || json) {
        complain("the arguments are no JSON object: %s",
                 problem ? problem : "write {\"key\": value}");
    } else {
        complain("the arguments are not JSON: %s, at line %d, column %d", error.text, error.line,
                 error.column);
    }
    json_decref(json);
    return NULL;
}

static json_t *read_arguments(const char *word)
{
    if (strcmp(word, "-") != 0) return parse_json(word, strlen(word));
    bytes input = {0};
    const char *problem = read_file(word, &input);
    if (problem) complain("cannot read the arguments: %s", problem);
    json_t *json = problem ? NULL : parse_json(input.data, input.size);
    bytes_free(&input);
    return json;
}

static int call(session *session, const char *name, const char *world, json_t *args)
{
    const proto_method *method = proto_method_find(proto_text_of(name));
    carom_client *client = decode_bytes(method, args) ? session_client(session) : NULL;
    if (!client) return EXIT_FAILURE;
    carom_writer *writer = carom_client_begin(client, name, world);
    if (args) write_json(writer, args);
    const carom_value *result;
    if (carom_client_call(client, &result)) return complain_of(carom_client_error(client));
    print_result(stdout, result, method, args, isatty(STDOUT_FILENO));
    return EXIT_SUCCESS;
}

int run_method(session *session, const command *command)
{
    char **words = command->words;
    size_t count = command->word_count;
    /* A server may know methods that this program does not. */
    const proto_method *method = proto_method_find(proto_text_of(words[0]));
    bool on_world = method ? method->flags & PROTO_ON_WORLD : count > 1 && words[1][0] != '{';
    size_t args_at = on_world ? 2 : 1;
    bool world_left_out = on_world && count == 2 && strncmp(words[1], "{\"", 2) == 0;
    if (count < args_at || count > args_at + 1 || world_left_out) {
        complain("usage: %s%s [JSON]%s", words[0], on_world ? " WORLD" : "",
                 count > args_at ? ", with the JSON quoted as one word" : "");
        return EXIT_USAGE;
    }
    json_t *args = count > args_at ? read_arguments(words[args_at]) : NULL;
    if (count > args_at && !args) return EXIT_FAILURE;
    int status = call(session, words[0], on_world ? words[1] : NULL, args);
    json_decref(args);
    return status;
}
