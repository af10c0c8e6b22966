#include "line.h"

#include <glob.h>
#include <stdio.h>

#include "proto/schema/schema.h"

#define BLANKS " \t\r\n"

enum { MAX_NESTING = 32 };

/* The end of the word at `start`, or NULL if a quote in it is never closed. */
static const char *word_end(const char *start)
{
    if (*start == '{') return start + strlen(start);
    if (*start != '"' && *start != '\'') return start + strcspn(start, BLANKS);
    const char *closing = strchr(start + 1, *start);
    return closing ? closing + 1 : NULL;
}

const char *line_split(char *line, bytes *words)
{
    while (*(line += strspn(line, BLANKS))) {
        const char *found = word_end(line);
        if (!found) return "a quote is not closed";
        char *end = line + (found - line);
        bool quoted = *line == '"' || *line == '\'';
        char *word = line + quoted;
        line = quoted || !*end ? end : end + 1;
        *(end - quoted) = '\0';
        if (!bytes_append(words, (const void *)&word, sizeof word)) return "out of memory";
    }
    return NULL;
}

/* ---- Where the line ends ---- */

/* An open object or array. */
typedef struct scope {
    enum { SCOPE_OTHER, SCOPE_KEYS, SCOPE_SHAPE, SCOPE_RECORDS, SCOPE_OPS, SCOPE_OP } kind;
    const proto_fields *fields; /* of this object, its items, or an op's arguments */
    const proto_field *field;   /* whose value is being written */
    bool at_value;              /* past a key's colon, or an op's first comma */
    bool at_type;               /* the value is a shape's `type`, which chooses its `fields` */
} scope;

typedef struct position {
    size_t word_number; /* of the word that the line ends in, from 0 */
    proto_text first;   /* word */
    const char *token;  /* the unfinished end of the line */
    bool in_json;
    size_t depth;
    scope scopes[MAX_NESTING];
} position;

static const proto_fields *fields_of(proto_text name)
{
    const proto_method *method = proto_method_find(name);
    return method ? &method->fields : NULL;
}

static scope scope_within(const scope *outer, char bracket)
{
    proto_type type = outer->field ? outer->field->type : PROTO_ANY;
    const proto_record *record = outer->field ? outer->field->record : NULL;
    if (bracket == '[') {
        if (record) return (scope){.kind = SCOPE_RECORDS, .fields = &record->fields};
        if (type == PROTO_OPS) return (scope){.kind = SCOPE_OPS};
        return (scope){.kind = outer->kind == SCOPE_OPS ? SCOPE_OP : SCOPE_OTHER};
    }
    scope inner = {.kind = type == PROTO_SHAPE ? SCOPE_SHAPE : SCOPE_KEYS};
    if (record) inner.fields = &record->fields;
    if (outer->kind == SCOPE_RECORDS || outer->kind == SCOPE_OP) inner.fields = outer->fields;
    return inner;
}

/* Scopes deeper than can be followed share the last place. */
static scope *innermost(position *position)
{
    return &position->scopes[position->depth < MAX_NESTING ? position->depth : MAX_NESTING - 1];
}

static void pass_string(scope *scope, proto_text text)
{
    if (scope->at_value) {
        const proto_shape_form *form = scope->at_type ? proto_shape_form_find(text) : NULL;
        if (form) scope->fields = &form->fields;
        return;
    }
    scope->at_type = scope->kind == SCOPE_SHAPE && proto_text_is(text, "type");
    if (scope->kind == SCOPE_KEYS || scope->kind == SCOPE_SHAPE)
        scope->field = proto_field_find(scope->fields, text);
    if (scope->kind == SCOPE_OP) scope->fields = fields_of(text);
}

static void pass_mark(position *position, char mark)
{
    scope *current = innermost(position);
    if (mark == '{' || mark == '[') {
        scope inner = scope_within(current, mark);
        position->depth++;
        *innermost(position) = inner;
    } else if (mark == '}' || mark == ']') {
        position->depth -= position->depth > 0;
    } else if (mark == ':' || mark == ',') {
        current->at_value = mark == ':' || current->kind == SCOPE_OP;
        if (mark == ',') current->field = NULL;
    }
}

static void follow_json(position *position, const char *at)
{
    position->in_json = true;
    position->scopes[0] = (scope){.kind = SCOPE_OP, .fields = fields_of(position->first)};
    for (; *at; at++) {
        if (*at == '"') {
            const char *start = position->token = at++;
            while (*at && *at != '"') at += at[0] == '\\' && at[1] ? 2 : 1;
            if (!*at) return;
            pass_string(innermost(position), (proto_text){start + 1, (size_t)(at - start - 1)});
        } else if (strchr("{}[]:," BLANKS, *at)) {
            pass_mark(position, *at);
            position->token = at + 1;
        }
    }
}

static void follow(const char *line, position *position)
{
    *position = (struct position){0};
    for (;; position->word_number++) {
        line += strspn(line, BLANKS);
        position->token = line;
        if (*line == '{') {
            follow_json(position, line);
            return;
        }
        const char *end = word_end(line);
        if (!end || !*end) return;
        if (position->word_number == 0) position->first = (proto_text){line, (size_t)(end - line)};
        line = end;
    }
}

bool line_is_unfinished(const char *line)
{
    position position;
    follow(line, &position);
    return position.depth > 0;
}

/* ---- Completion ---- */

typedef struct offers {
    const char *typed;
    completions completions;
} offers;

static void offer(offers *offers, const char *before, const char *word, const char *after)
{
    char whole[4096];
    int size = snprintf(whole, sizeof whole, "%s%s%s", before, word, after);
    if (size < 0 || (size_t)size >= sizeof whole) return;
    if (strncmp(whole, offers->typed, offers->completions.typed) != 0) return;
    for (const char *at = whole; *at; at++) {
        if ((uint8_t)*at < ' ' || *at == 0x7F) return;
    }
    offers->completions.count += bytes_append(&offers->completions.all, whole, (size_t)size + 1);
}

static void offer_methods(offers *offers, unsigned flags, const char *before, const char *after)
{
    for (size_t i = 0; i < METHOD_COUNT; i++) {
        const proto_method *method = proto_methods[i];
        if ((method->flags & flags) == flags) offer(offers, before, method->name.data, after);
    }
}

/* Until its type is known, a shape may have the keys of any. */
static void offer_shape_keys(offers *offers)
{
    offer(offers, "\"", "type", "\": ");
    for (size_t form = 0; form < proto_shape_form_count; form++) {
        const proto_fields *fields = &proto_shape_forms[form].fields;
        for (size_t i = 0; i < fields->count; i++) {
            const proto_text name = fields->items[i].name;
            size_t first = 0;
            while (!proto_field_find(&proto_shape_forms[first].fields, name)) first++;
            if (first == form) offer(offers, "\"", name.data, "\": ");
        }
    }
}

static void offer_in_json(offers *offers, const scope *scope)
{
    if (scope->kind == SCOPE_OP && !scope->at_value)
        offer_methods(offers, PROTO_IN_BATCH, "\"", "\"");
    if (scope->kind == SCOPE_SHAPE && !scope->fields && !scope->at_value) offer_shape_keys(offers);
    for (size_t i = 0; scope->at_type && scope->at_value && i < proto_shape_form_count; i++) {
        offer(offers, "\"", proto_shape_forms[i].name.data, "\"");
    }
    if ((scope->kind != SCOPE_KEYS && scope->kind != SCOPE_SHAPE) || !scope->fields) return;
    for (size_t i = 0; !scope->at_value && i < scope->fields->count; i++) {
        offer(offers, "\"", scope->fields->items[i].name.data, "\": ");
    }
    const proto_field *field = scope->at_value ? scope->field : NULL;
    for (size_t i = 0; field && field->choices && field->choices[i]; i++) {
        offer(offers, "\"", field->choices[i], "\"");
    }
    if (field && field->type == PROTO_BOOL) {
        offer(offers, "", "true", "");
        offer(offers, "", "false", "");
    }
}

/* In quotes if the typing began with one, or the name needs them. */
static void offer_name(offers *offers, const char *name, bool finished)
{
    bool plain = !strpbrk(name, BLANKS) && !strchr("\"'{", name[0]);
    char first = offers->typed[0];
    bool single = first == '\'' || strchr(name, '"');
    const char *quote = single ? "'" : "\"", *ending = single ? "' " : "\" ";
    if (plain && first != '"' && first != '\'') {
        offer(offers, "", name, finished ? " " : "");
    } else {
        offer(offers, quote, name, finished ? ending : "");
    }
}

static void offer_worlds(offers *offers, carom_client *client)
{
    carom_names worlds;
    if (!client || carom_client_worlds(client, &worlds)) return;
    for (size_t i = 0; i < worlds.count; i++) offer_name(offers, worlds.names[i], true);
}

static void offer_files(offers *offers)
{
    char pattern[4096];
    (void)snprintf(pattern, sizeof pattern, "%s*", offers->typed + strspn(offers->typed, "\"'"));
    glob_t found;
    if (glob(pattern, GLOB_MARK, NULL, &found) != 0) return;
    for (size_t i = 0; i < found.gl_pathc; i++) {
        const char *path = found.gl_pathv[i];
        offer_name(offers, path, path[strlen(path) - 1] != '/');
    }
    globfree(&found);
}

static void offer_words(offers *offers, const position *position, carom_client *client)
{
    static const char *const import_options[] = {"--solid", "--scale", "--first-id", "--layer"};
    const proto_method *method = proto_method_find(position->first);
    bool imports = proto_text_is(position->first, "import");
    bool helps = proto_text_is(position->first, "help");
    bool restores = method == proto_methods[METHOD_RESTORE];
    size_t number = position->word_number;
    if (number == 0 || (helps && number == 1)) {
        offer_methods(offers, 0, "", " ");
        offer(offers, "", "import", " ");
        offer(offers, "", helps ? "shape" : "help", " ");
        if (!helps) offer(offers, "", "quit", "");
    } else if (number == 1 && (imports || (method && method->flags & PROTO_ON_WORLD))) {
        offer_worlds(offers, client);
    } else if (number == 2 && (imports || restores || method == proto_methods[METHOD_DUMP])) {
        offer_files(offers);
    } else if (imports) {
        for (size_t i = 0; i < 4; i++) offer(offers, "", import_options[i], " ");
    } else if (restores) {
        offer(offers, "", "--durable", "");
        offer(offers, "", "--no-durable", "");
    } else if (method == proto_methods[METHOD_DUMP]) {
        offer(offers, "", "--history", "");
    } else if (method && method->fields.count) {
        offer(offers, "", "{", "");
    }
}

completions line_complete(const char *line, carom_client *client)
{
    position position;
    follow(line, &position);
    offers offers = {.typed = position.token, .completions.typed = strlen(position.token)};
    if (position.in_json) {
        if (position.depth) offer_in_json(&offers, innermost(&position));
    } else {
        offer_words(&offers, &position, client);
    }
    return offers.completions;
}
