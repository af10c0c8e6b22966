/* Custom properties, from Tiled's lists to names with typed values. */
#include <math.h>

#include "clients/cli/level/document.h"
#include "tiled.h"

/* A class may have itself as a member only in a damaged project. */
enum { MAX_CLASS_DEPTH = 16 };

static const char *text_at(const json_t *node, const char *key)
{
    const char *text = json_string_value(json_object_get(node, key));
    return text ? text : "";
}

static bool has_type(const json_t *property, const char *type)
{
    return strcmp(text_at(property, "type"), type) == 0;
}

/* XML has only text. What does not read as its type stays text. */
static json_t *plain_value(const json_t *property)
{
    json_t *value = json_object_get(property, "value");
    const char *text = json_string_value(value);
    if (text && has_type(property, "bool")) {
        truth truth = truth_of(value);
        if (truth) return json_boolean(truth == TRUTH_TRUE);
        if (strcmp(text, "0") == 0 || strcmp(text, "1") == 0) return json_boolean(*text == '1');
    }
    bool is_real = has_type(property, "float");
    if (text && (is_real || has_type(property, "int") || has_type(property, "object"))) {
        char *end;
        double number = strtod(text, &end);
        if (end > text && !*end && isfinite(number)) {
            return is_real ? json_real(number) : document_number(number);
        }
    }
    if (!value) return json_string("");
    return is_real ? json_incref(value) : document_value(value);
}

stance tiled_stance(json_t *list, stance inherited)
{
    size_t index;
    const char *name;
    json_t *item;
    json_array_foreach(list, index, item)
    {
        /* The id of another object says nothing of this one. */
        json_t *value = has_type(item, "object") ? NULL : plain_value(item);
        stance_take(&inherited, text_at(item, "name"), truth_of(value));
        json_decref(value);
    }
    /* Before Tiled 1.2, JSON had them as an object. */
    json_object_foreach(list, name, item)
    {
        json_t *value = document_value(item);
        stance_take(&inherited, name, truth_of(value));
        json_decref(value);
    }
    return inherited;
}

static void apply(tiled *tiled, json_t *into, json_t *list, int depth);

/* A new reference. A value of a class has just the members that differ from those `before` it. */
static json_t *value_of(tiled *tiled, const json_t *property, json_t *before, int depth)
{
    json_t *value = json_object_get(property, "value"), *item;
    size_t index;
    if (has_type(property, "list")) {
        json_t *items = json_array();
        json_array_foreach(value, index, item)
        {
            level_push(tiled->reader->level, items, value_of(tiled, item, NULL, depth + 1));
        }
        return items;
    }
    if (!has_type(property, "class")) return plain_value(property);
    json_t *members = json_is_object(before) ? json_incref(before) : json_object();
    if (members != before) {
        /* Maps and projects spell the key differently. */
        const char *class = text_at(property, "propertytype");
        if (!*class) class = text_at(property, "propertyType");
        apply(tiled, members, json_object_get(tiled->classes, class), depth + 1);
    }
    json_t *nested = json_object_get(property, "properties");
    apply(tiled, members, nested ? nested : value, depth + 1);
    return members;
}

/* `list` is an array of properties, or an object of bare values. `into` shares no object with a
 * document, so it can be changed. */
static void apply(tiled *tiled, json_t *into, json_t *list, int depth)
{
    reader *reader = tiled->reader;
    size_t count = json_array_size(list) + json_object_size(list), index;
    if (depth > MAX_CLASS_DEPTH || !reader_spend(reader, (double)count * READER_BODY_COST)) return;
    const char *name;
    json_t *item;
    json_array_foreach(list, index, item)
    {
        name = text_at(item, "name");
        level_put(reader->level, into, name,
                  value_of(tiled, item, json_object_get(into, name), depth));
    }
    json_object_foreach(list, name, item)
    {
        json_t *before = json_object_get(into, name);
        if (json_is_object(before) && json_is_object(item)) {
            apply(tiled, before, item, depth + 1);
        } else {
            bool stays_real = json_is_real(before) && json_is_real(item);
            level_put(reader->level, into, name,
                      stays_real ? json_incref(item) : document_value(item));
        }
    }
}

/* Only Tiled 1.9 called it `class`. */
const char *tiled_class(const json_t *node)
{
    const char *class = text_at(node, "class");
    return *class ? class : text_at(node, "type");
}

void tiled_describe(tiled *tiled, subject *subject, json_t *of_tile, json_t *of_template,
                    json_t *own)
{
    json_t *defaults = json_object_get(tiled->classes, subject->class);
    json_t *lists[] = {defaults, of_tile, of_template, own};
    for (size_t i = 0; i < sizeof lists / sizeof *lists; i++) {
        if (!lists[i]) continue;
        if (!subject->properties) subject->properties = json_object();
        apply(tiled, subject->properties, lists[i], 0);
    }
    const stance none = {0};
    subject->solid = stance_truth(tiled_stance(own, tiled_stance(of_template, none)));
    if (!subject->solid) subject->solid = stance_truth(tiled_stance(of_tile, none));
    if (!subject->solid) subject->solid = stance_truth(tiled_stance(defaults, none));
}
