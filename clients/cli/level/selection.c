#include "selection.h"

#include <stdio.h>
#include <strings.h>

#include "data.h"

/* ---- Solid properties ---- */

truth truth_of(const json_t *value)
{
    const char *text = json_is_string(value) ? json_string_value(value) : "";
    if (json_is_integer(value)) return json_integer_value(value) ? TRUTH_TRUE : TRUTH_FALSE;
    if (json_is_true(value) || strcasecmp(text, "true") == 0) return TRUTH_TRUE;
    return json_is_false(value) || strcasecmp(text, "false") == 0 ? TRUTH_FALSE : TRUTH_UNSAID;
}

void stance_take(stance *stance, const char *name, truth truth)
{
    static const char *const names[] = {"solid", "collides", "collidable", "collision"};
    for (unsigned i = 0; name && i < sizeof names / sizeof *names; i++) {
        if (strcasecmp(name, names[i]) != 0) continue;
        unsigned bit = 1u << i;
        stance->yes = truth == TRUTH_TRUE ? stance->yes | bit : stance->yes & ~bit;
        stance->no = truth == TRUTH_FALSE ? stance->no | bit : stance->no & ~bit;
    }
}

truth stance_truth(stance stance)
{
    return stance.no ? TRUTH_FALSE : stance.yes ? TRUTH_TRUE : TRUTH_UNSAID;
}

truth properties_truth(json_t *properties)
{
    stance stance = {0};
    const char *name;
    json_t *value;
    json_object_foreach(properties, name, value) stance_take(&stance, name, truth_of(value));
    return stance_truth(stance);
}

/* ---- Without rules ---- */

bool selection_is_chosen(const reader *reader, const char *layer)
{
    const name_list *solid = &reader->options->solid;
    for (size_t i = 0; layer && i < solid->count; i++) {
        if (strcmp(solid->names[i], layer) == 0) return true;
    }
    return false;
}

static bool is_chosen(const reader *reader, const subject *link)
{
    return link->is_layer && selection_is_chosen(reader, link->name);
}

static bool is_within_chosen(const reader *reader, const subject *link)
{
    while (link && !is_chosen(reader, link)) link = link->within;
    return link || reader->options->solid.count == 0;
}

bool selection_passes_over(const reader *reader, const subject *layer)
{
    return reader->options->rule_count == 0 && !is_within_chosen(reader, layer);
}

static bool name_marks(const subject *link)
{
    if (!link->is_layer || link->only_a_name) return false;
    for (const char *at = link->name; at && *at; at++) {
        if (strncasecmp(at, "colli", 5) == 0 || strncasecmp(at, "solid", 5) == 0) return true;
    }
    return false;
}

/* Whether parallax below `end` rules the subject out. */
static bool is_backdrop(const reader *reader, const subject *link, const subject *end)
{
    for (; link != end && !is_chosen(reader, link); link = link->within) {
        if (link->has_parallax) return true;
    }
    return false;
}

/* The nearest word on the matter below `end`. */
static truth said_of(const reader *reader, const subject *link, const subject *end)
{
    for (; link != end; link = link->within) {
        if (is_chosen(reader, link)) return TRUTH_TRUE;
        if (link->solid) return link->solid;
    }
    return TRUTH_UNSAID;
}

static bool is_solid(const reader *reader, const subject *subject, bool needs_no_mark)
{
    bool counts = is_within_chosen(reader, subject), marked = needs_no_mark;
    for (const struct subject *link = subject; link; link = link->within) {
        marked |= name_marks(link);
    }
    truth said = said_of(reader, subject, NULL);
    return counts && !is_backdrop(reader, subject, NULL) && (said ? said == TRUTH_TRUE : marked);
}

/* ---- Rules ---- */

static truth property_named(const rule *rule, json_t *properties)
{
    const char *name;
    json_t *value;
    truth found = TRUTH_UNSAID;
    json_object_foreach(properties, name, value)
    {
        if (rule_names(rule, name)) found = truth_of(value);
    }
    return found;
}

/* The subject, or the nearest that it is within, which the rule names. */
static const subject *find_match(const rule *rule, const subject *link)
{
    for (; link; link = link->within) {
        if (rule->kind == RULE_PROPERTY) {
            truth truth = property_named(rule, link->properties);
            if (truth) return truth == TRUTH_TRUE ? link : NULL;
        } else if (rule->kind == RULE_CLASS) {
            if (rule_names(rule, link->class)) return link;
        } else if (link->is_layer == (rule->kind == RULE_LAYER) && rule_names(rule, link->name)) {
            return link;
        }
    }
    return NULL;
}

static bool brings_in(const reader *reader, const subject *subject, const struct subject *match)
{
    if (!match->is_layer) return !is_backdrop(reader, subject, NULL);
    return !is_backdrop(reader, subject, match) && said_of(reader, subject, match) != TRUTH_FALSE;
}

/* Null takes back an earlier rule's key. */
static void merge_keys(level *level, json_t **keys, json_t *added)
{
    if (!*keys) *keys = json_object();
    const char *key;
    json_t *value;
    json_object_foreach(added, key, value)
    {
        json_object_del(*keys, key);
        if (!json_is_null(value)) level_put(level, *keys, key, json_incref(value));
    }
}

static void intern_keys(reader *reader, json_t *keys, verdict *verdict)
{
    char *text = json_dumps(keys, JSON_SORT_KEYS);
    if (!text) level_out_of_memory(reader->level);
    if (text && !json_object_get(reader->key_set_numbers, text) &&
        level_push(reader->level, reader->key_sets, json_incref(keys))) {
        level_put(reader->level, reader->key_set_numbers, text,
                  json_integer((json_int_t)json_array_size(reader->key_sets)));
    }
    verdict->key_set = (size_t)json_integer_value(json_object_get(reader->key_set_numbers, text));
    verdict->keys = json_array_get(reader->key_sets, verdict->key_set - 1);
    free(text);
}

verdict selection_judge(reader *reader, const subject *subject, bool needs_no_mark)
{
    verdict verdict = {.taken = is_solid(reader, subject, needs_no_mark)};
    json_t *keys = NULL;
    for (size_t i = 0; i < reader->options->rule_count; i++) {
        const rule *rule = &reader->options->rules[i];
        const struct subject *match = find_match(rule, subject);
        if (!match) continue;
        reader->rule_matched[i] = true;
        if (rule->keys) {
            merge_keys(reader->level, &keys, rule->keys);
            if (brings_in(reader, subject, match)) verdict.taken = verdict.by_rule = true;
        } else {
            json_object_clear(keys);
            verdict.taken = verdict.by_rule = false;
        }
    }
    if (json_object_size(keys)) intern_keys(reader, keys, &verdict);
    json_decref(keys);
    return verdict;
}

/* ---- What is left out ---- */

static void add_count(reader *reader, const char *what, size_t count)
{
    json_int_t before = json_integer_value(json_object_get(reader->left_out, what));
    level_put(reader->level, reader->left_out, what, json_integer(before + (json_int_t)count));
}

void selection_count_left_out(reader *reader, const char *kind, const char *class, size_t count)
{
    char what[320];
    if (class && *class) {
        (void)snprintf(what, sizeof what, "%s of class \"%.128s\"", kind, class);
    } else if (reader->at.layer) {
        (void)snprintf(what, sizeof what, "%s in layer \"%.128s\"", kind, reader->at.layer);
    } else {
        (void)snprintf(what, sizeof what, "%s", kind);
    }
    add_count(reader, what, count);
}

json_t *selection_keys(reader *reader, const subject *subject, json_t *given)
{
    if (json_object_get(given, "data")) return json_incref(given);
    size_t dropped = 0;
    json_t *data = data_make(reader->level, subject->name, subject->class, reader->at.layer,
                             subject->properties, &dropped);
    if (dropped) {
        selection_count_left_out(reader, "properties beyond the 1 KiB of data, from bodies",
                                 subject->class, dropped);
    }
    json_t *keys = given ? json_copy(given) : json_object();
    if (json_object_size(data)) level_put(reader->level, keys, "data", json_incref(data));
    json_decref(data);
    if (!keys) level_out_of_memory(reader->level);
    return keys;
}

/* ---- The level as a whole ---- */

bool selection_begin(reader *reader)
{
    reader->layers = json_object();
    reader->left_out = json_object();
    reader->key_sets = json_array();
    reader->key_set_numbers = json_object();
    reader->rule_matched = calloc(reader->options->rule_count + 1, sizeof(bool));
    return reader->rule_matched || level_out_of_memory(reader->level);
}

void selection_note_layer(reader *reader, const char *name)
{
    level_put(reader->level, reader->layers, name, json_null());
}

listing listing_of(json_t *names)
{
    listing listing = {"none"};
    size_t length = 0;
    const char *name;
    json_t *unused;
    json_object_foreach(names, name, unused)
    {
        bool full = length + 140 > sizeof listing.text;
        length += (size_t)snprintf(listing.text + length, sizeof listing.text - length,
                                   full ? "%s..." : "%s\"%.128s\"", length ? ", " : "", name);
        if (full) break;
    }
    return listing;
}

static void check_chosen(reader *reader)
{
    const name_list *solid = &reader->options->solid;
    const char *kind = reader->level->dims == 2 ? "layer" : "node";
    for (size_t i = 0; i < solid->count; i++) {
        if (json_object_get(reader->layers, solid->names[i])) continue;
        reader_fail(reader, "there is no %s \"%s\". The %ss are: %s", kind, solid->names[i], kind,
                    listing_of(reader->layers).text);
    }
}

static void report(reader *reader)
{
    const char *what;
    json_t *count;
    json_object_foreach(reader->left_out, what, count)
    {
        level_warn(reader->level, "left out %s: %lld", what, (long long)json_integer_value(count));
    }
    for (size_t i = 0; i < reader->options->rule_count; i++) {
        if (reader->rule_matched[i]) continue;
        level_warn(reader->level, "the rule %s matches nothing", reader->options->rules[i].match);
    }
    if (reader->level->count) return;
    if (reader->level->dims == 3) {
        reader_fail(reader,
                    "nothing is solid: no node that counts has triangles. The nodes are: %s",
                    listing_of(reader->layers).text);
        return;
    }
    reader_fail(reader,
                "nothing is solid. Choose layers with --solid, or give tiles, objects or layers a "
                "true property named \"solid\". The layers are: %s",
                listing_of(reader->layers).text);
}

void selection_end(reader *reader)
{
    check_chosen(reader);
    if (!reader_failed(reader)) report(reader);
    json_decref(reader->layers);
    json_decref(reader->left_out);
    json_decref(reader->key_sets);
    json_decref(reader->key_set_numbers);
    free(reader->rule_matched);
}
