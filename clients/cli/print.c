#include "print.h"

#include <inttypes.h>
#include <nettle/base64.h>
#include <stdlib.h>

#include "clients/c/src/value.h"
#include "proto/wire/json.h"

/* Keys and values that fit on a line, roughly. */
enum { LINE_WEIGHT = 20 };

typedef struct printer {
    FILE *out;
    const proto_field *field; /* of the value or its items; NULL where no bytes are columns */
    const json_t *ops;        /* of a batch, when the value is its array of outcomes */
    int depth;
    bool spread;
} printer;

/* The stream remembers a failure until the program ends. */
static void put(FILE *out, const char *text)
{
    (void)fputs(text, out);
}

static bool write_to_stream(void *out, const void *bytes, size_t size)
{
    return fwrite(bytes, 1, size, out) == size;
}

static void print_real(FILE *out, double number, bool single)
{
    proto_json_real((proto_json_sink){write_to_stream, out}, number, single);
}

static void print_text(FILE *out, proto_text text)
{
    proto_json_text((proto_json_sink){write_to_stream, out}, text);
}

static void print_base64(FILE *out, proto_text bytes)
{
    enum { PIECE = 3 * 1024 }; /* whole groups, so that only the last piece is padded */
    put(out, "\"");
    for (size_t at = 0; at < bytes.size; at += PIECE) {
        const size_t size = bytes.size - at < PIECE ? bytes.size - at : PIECE;
        char text[BASE64_ENCODE_RAW_LENGTH(PIECE) + 1] = "";
        base64_encode_raw(text, size, (const uint8_t *)bytes.data + at);
        put(out, text);
    }
    put(out, "\"");
}

static proto_text contents_of(const carom_value *value)
{
    proto_text text;
    text.data = carom_value_bytes(value, &text.size);
    return text;
}

static void print_bytes(printer printer, const carom_value *value)
{
    proto_type type = printer.field ? printer.field->type : PROTO_BYTES;
    if (type != PROTO_U32_COLUMN && type != PROTO_F32_COLUMN) {
        print_base64(printer.out, contents_of(value));
        return;
    }
    put(printer.out, "[");
    for (size_t i = 0; i < carom_value_count(value); i++) {
        if (i) put(printer.out, ", ");
        if (type == PROTO_F32_COLUMN) {
            print_real(printer.out, carom_value_f32_at(value, i), true);
        } else {
            (void)fprintf(printer.out, "%" PRIu32, carom_value_u32_at(value, i));
        }
    }
    put(printer.out, "]");
}

/* Stops counting once past LINE_WEIGHT. */
static size_t weight_of(const carom_value *value)
{
    size_t weight = 1;
    size_t key_weight = carom_value_type_of(value) == CAROM_VALUE_MAP;
    for (size_t i = 0; i < carom_value_count(value) && weight <= LINE_WEIGHT; i++) {
        weight += key_weight + weight_of(carom_value_at(value, i));
    }
    return weight;
}

static void print_value(printer printer, const carom_value *value);

/* Only a body's data can have keys that are no text. */
static void print_key(FILE *out, const carom_value *key)
{
    if (contents_of(key).data) {
        print_text(out, contents_of(key));
        return;
    }
    char *shown = NULL;
    size_t size = 0;
    FILE *stream = carom_value_count(key) ? NULL : open_memstream(&shown, &size);
    if (stream) {
        print_value((printer){.out = stream}, key);
        (void)fclose(stream);
    }
    print_text(out, shown ? (proto_text){shown, size} : proto_text_of("?"));
    free(shown);
}

/* What `method` returns for these arguments. */
static const proto_field *result_of(const proto_method *method, const json_t *args)
{
    if (!method) return NULL;
    for (const proto_mode *mode = method->modes; mode && mode->key; mode++) {
        const json_t *given = json_object_get(args, mode->key);
        const char *word = json_string_value(given);
        if (mode->word ? word && strcmp(word, mode->word) == 0 : json_is_true(given)) {
            return &mode->result;
        }
    }
    return &method->result;
}

static const proto_fields *keys_of(const proto_field *field, const carom_value *map)
{
    if (field && field->type == PROTO_SHAPE) {
        const proto_shape_form *form =
            proto_shape_form_find(contents_of(carom_value_get(map, "type")));
        return form ? &form->fields : NULL;
    }
    return field && field->record ? &field->record->fields : NULL;
}

static printer printer_for_item(printer outer, const carom_value *container, size_t index)
{
    printer inner = outer;
    inner.depth++;
    inner.ops = NULL;
    const carom_value *key = carom_value_key_at(container, index);
    if (key) inner.field = proto_field_find(keys_of(outer.field, container), contents_of(key));
    const json_t *op = json_array_get(outer.ops, index);
    const char *name = json_string_value(json_array_get(op, 0));
    if (name)
        inner.field = result_of(proto_method_find(proto_text_of(name)), json_array_get(op, 1));
    return inner;
}

static void print_container(printer printer, const carom_value *value, bool is_map)
{
    FILE *out = printer.out;
    bool of_numbers = !is_map && carom_value_type_of(carom_value_at(value, 0)) < CAROM_VALUE_TEXT &&
                      carom_value_type_of(carom_value_at(value, 0)) != CAROM_VALUE_NIL;
    bool breaks = printer.spread && !of_numbers && weight_of(value) > LINE_WEIGHT;
    put(out, is_map ? "{" : "[");
    for (size_t i = 0; i < carom_value_count(value); i++) {
        if (i) put(out, breaks ? "," : ", ");
        if (breaks) (void)fprintf(out, "\n%*s", 2 * printer.depth + 2, "");
        if (is_map) {
            print_key(out, carom_value_key_at(value, i));
            put(out, ": ");
        }
        print_value(printer_for_item(printer, value, i), carom_value_at(value, i));
    }
    if (breaks) (void)fprintf(out, "\n%*s", 2 * printer.depth, "");
    put(out, is_map ? "}" : "]");
}

static void print_value(printer printer, const carom_value *value)
{
    FILE *out = printer.out;
    const msgpack_object *object = object_of(value);
    switch (object->type) {
    case MSGPACK_OBJECT_BOOLEAN: put(out, object->via.boolean ? "true" : "false"); break;
    case MSGPACK_OBJECT_POSITIVE_INTEGER: (void)fprintf(out, "%" PRIu64, object->via.u64); break;
    case MSGPACK_OBJECT_NEGATIVE_INTEGER: (void)fprintf(out, "%" PRId64, object->via.i64); break;
    case MSGPACK_OBJECT_FLOAT32: print_real(out, object->via.f64, true); break;
    case MSGPACK_OBJECT_FLOAT64: print_real(out, object->via.f64, false); break;
    case MSGPACK_OBJECT_STR: print_text(out, contents_of(value)); break;
    case MSGPACK_OBJECT_BIN: print_bytes(printer, value); break;
    case MSGPACK_OBJECT_EXT: print_base64(out, contents_of(value)); break;
    case MSGPACK_OBJECT_ARRAY: print_container(printer, value, false); break;
    case MSGPACK_OBJECT_MAP: print_container(printer, value, true); break;
    default: put(out, "null");
    }
}

void print_result(FILE *out, const carom_value *result, const proto_method *method,
                  const json_t *args, bool spread)
{
    printer printer = {.out = out, .field = result_of(method, args), .spread = spread};
    if (method == proto_methods[METHOD_BATCH]) printer.ops = json_object_get(args, "ops");
    print_value(printer, result);
    put(out, "\n");
}
