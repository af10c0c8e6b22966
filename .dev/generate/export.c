/* Prints the tables of proto/schema as JSON, in the form that docs/schema.md describes. */
#include <jansson.h>
#include <math.h>

#include "proto/schema/schema.h"
#include "proto/wire/error.h"

/* Which ways a value travels, and so which of its properties matter. */
enum { SENT = 1 << 0, RETURNED = 1 << 1, PATCHING = 1 << 2 };

static const char *const type_names[] = {
#define X(constant, storage, name, word) name,
    PROTO_TYPES(X)
#undef X
};

static const char *const element_names[] = {
    [PROTO_OF_SCALARS] = "scalar", [PROTO_OF_IDS] = "id",     [PROTO_OF_PAIRS] = "pair",
    [PROTO_OF_VECS] = "vec",       [PROTO_OF_QUATS] = "quat", [PROTO_OF_BOXES] = "box",
    [PROTO_OF_BALLS] = "ball",
};

static const struct {
    const char *name;
    unsigned flag, way;
} properties[] = {
    {"array", PROTO_ARRAY, SENT | RETURNED}, {"sometimes", PROTO_SOMETIMES, RETURNED},
    {"clearable", PROTO_CLEARABLE, SENT},    {"or_none", PROTO_OR_NONE, SENT},
    {"not_zero", PROTO_NOT_ZERO, SENT},      {"endless", PROTO_ENDLESS, SENT},
    {"subject", PROTO_SUBJECT, SENT},        {"leading", PROTO_LEADING, SENT},
    {"one_of", PROTO_ONE_OF, SENT},          {"together", PROTO_TOGETHER, SENT},
};

static void set_text(json_t *object, const char *key, const char *text)
{
    if (text) json_object_set_new(object, key, json_string(text));
}

static void set_flag(json_t *object, const char *key, bool flag)
{
    if (flag) json_object_set_new(object, key, json_true());
}

static void set_limits(json_t *object, unsigned flags)
{
    if (flags & (PROTO_ONLY_2D | PROTO_ONLY_3D)) {
        json_object_set_new(object, "dims", json_integer(flags & PROTO_ONLY_2D ? 2 : 3));
    }
    if (flags & PROTO_ONLY_SENT) set_text(object, "only", "sent");
    if (flags & PROTO_ONLY_RETURNED) set_text(object, "only", "returned");
}

static json_t *number_of(float real)
{
    return real == (float)(int)real ? json_integer((int)real) : json_real(real);
}

/* NULL for a type whose default would depend on the world's dimensions, or has no JSON. */
static json_t *default_of(const proto_field *field, const void *value)
{
    const float *reals = value;
    switch (field->type) {
    case PROTO_BOOL: return json_boolean(*(const bool *)value);
    case PROTO_ID:
    case PROTO_COUNT:
    case PROTO_BITS: return json_integer(*(const uint32_t *)value);
    case PROTO_INTEGER: return json_integer((json_int_t)(*(const uint64_t *)value));
    case PROTO_REAL:
    case PROTO_SCALE: return number_of(reals[0]);
    case PROTO_CHOICE: return json_string(field->choices[*(const int *)value]);
    case PROTO_QUAT:
        return json_pack("[oooo]", number_of(reals[0]), number_of(reals[1]), number_of(reals[2]),
                         number_of(reals[3]));
    default: return NULL;
    }
}

/* NOLINTBEGIN(misc-no-recursion): records hold records, and each is described once */
static json_t *keys_of(json_t *records, const proto_fields *fields, unsigned ways);

static void add_record(json_t *records, const proto_record *record, unsigned ways)
{
    if (json_object_get(records, record->name)) return;
    json_t *described = json_pack("{ss ss}", "name", record->name, "help", record->help);
    json_object_set_new(records, record->name, described);
    set_flag(described, "report", record->report);
    json_object_set_new(described, "keys", keys_of(records, &record->fields, ways));
}

static json_t *value_of(json_t *records, const proto_field *field, unsigned ways)
{
    json_t *value = json_object();
    set_text(value, "name", field->name.data);
    set_text(value, "type", type_names[field->type]);
    if (field->type == PROTO_U32_COLUMN || field->type == PROTO_F32_COLUMN) {
        set_text(value, "element", element_names[field->element]);
    }
    if (field->choices) {
        json_t *choices = json_array();
        for (const char *const *word = field->choices; *word; word++) {
            json_array_append_new(choices, json_string(*word));
        }
        json_object_set_new(value, "choices", choices);
    }
    if (field->record) {
        set_text(value, "record", field->record->name);
        add_record(records, field->record, ways);
    }
    set_flag(value, "array", field->type == PROTO_BODIES);
    for (size_t i = 0; i < sizeof properties / sizeof *properties; i++) {
        set_flag(value, properties[i].name,
                 field->flags & properties[i].flag && ways & properties[i].way);
    }
    set_limits(value, field->flags);
    if (field->most) json_object_set_new(value, "most", json_integer(field->most));
    set_text(value, "with", field->with);
    set_text(value, "group", field->group);
    set_text(value, "alias", field->alias);
    return value;
}

static json_t *keys_of(json_t *records, const proto_fields *fields, unsigned ways)
{
    json_t *keys = json_array();
    for (const proto_field *field = fields->items; field != fields->items + fields->count;
         field++) {
        json_t *key = value_of(records, field, ways);
        set_flag(key, "required", ways & SENT && field->presence == PROTO_REQUIRED);
        const bool keeps_value = ways & PATCHING && field->body_key;
        if (ways & SENT && !keeps_value && field->presence == PROTO_DEFAULTED) {
            const char *defaults = fields->defaults;
            json_object_set_new(key, "default", default_of(field, defaults + field->offset));
        }
        set_text(key, "help", field->help);
        json_array_append_new(keys, key);
    }
    return keys;
}
/* NOLINTEND(misc-no-recursion) */

static json_t *result_of(json_t *records, const proto_field *field)
{
    json_t *result = value_of(records, field, RETURNED);
    set_text(result, "help", field->help);
    return result;
}

static json_t *method_of(json_t *records, const proto_method *method)
{
    json_t *described = json_pack("{ss ss ss}", "name", method->name.data, "area", method->area,
                                  "help", method->help);
    set_flag(described, "on_world", method->flags & PROTO_ON_WORLD);
    set_flag(described, "writes", method->flags & PROTO_WRITES);
    if (method->flags & PROTO_WRITES_IF_ASKED) {
        json_object_set_new(described, "writes_with", json_string("apply"));
    }
    set_flag(described, "in_batch", method->flags & PROTO_IN_BATCH);
    set_flag(described, "makes_world", method->flags & PROTO_MAKES_WORLD);
    set_flag(described, "between_nodes", method->flags & PROTO_BETWEEN_NODES);
    const unsigned ways = method->patches ? SENT | PATCHING : SENT;
    json_object_set_new(described, "keys",
                        method->fields.count ? keys_of(records, &method->fields, ways)
                                             : json_array());
    json_object_set_new(described, "result", result_of(records, &method->result));
    if (!method->modes) return described;
    json_t *modes = json_array();
    for (const proto_mode *mode = method->modes; mode->key; mode++) {
        json_array_append_new(modes, json_pack("{ss so so}", "key", mode->key, "value",
                                               mode->word ? json_string(mode->word) : json_true(),
                                               "result", result_of(records, &mode->result)));
    }
    json_object_set_new(described, "modes", modes);
    return described;
}

static json_t *shape_of(json_t *records, const proto_shape_form *form)
{
    json_t *shape = json_pack("{ss ss}", "name", form->name.data, "help", form->help);
    set_limits(shape, form->flags);
    json_object_set_new(shape, "keys", keys_of(records, &form->fields, SENT | RETURNED));
    return shape;
}

int main(void)
{
    json_t *records = json_object(), *methods = json_array(), *shapes = json_array();
    for (size_t i = 0; i < proto_shape_form_count; i++) {
        json_array_append_new(shapes, shape_of(records, &proto_shape_forms[i]));
    }
    for (size_t i = 0; i < METHOD_COUNT; i++) {
        json_array_append_new(methods, method_of(records, proto_methods[i]));
    }
    json_t *errors = json_array(), *listed = json_array();
#define X(constant, code, meaning)                                                                 \
    json_array_append_new(errors, json_pack("{ss ss}", "code", code, "help", meaning));
    PROTO_ERRORS(X)
#undef X
    for (void *at = json_object_iter(records); at; at = json_object_iter_next(records, at)) {
        json_array_append(listed, json_object_iter_value(at));
    }
    json_t *schema = json_pack("{si so so so so}", "protocol", PROTO_VERSION, "methods", methods,
                               "records", listed, "shapes", shapes, "errors", errors);
    const int status = json_dumpf(schema, stdout, JSON_REAL_PRECISION(7));
    json_decref(schema);
    json_decref(records);
    return status != 0;
}
