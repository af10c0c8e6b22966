/* Deciding what is imported and with which keys, and counting what is not. */
#ifndef CAROM_CLI_SELECTION_H
#define CAROM_CLI_SELECTION_H

#include "reader.h"

typedef enum truth { TRUTH_FALSE = -1, TRUTH_UNSAID = 0, TRUTH_TRUE = 1 } truth;

/* Of a boolean, an integer, or the text true or false. */
truth truth_of(const json_t *value);

/* Which of the solid properties are true, and which false: a bit for each name. */
typedef struct stance {
    unsigned yes, no;
} stance;

/* If `name` is that of a solid property, this replaces what the stance had for it. */
void stance_take(stance *stance, const char *name, truth truth);

/* A false one among several wins. */
truth stance_truth(stance stance);

/* What the solid properties in an object of names and values say. */
truth properties_truth(json_t *properties);

/* A collision shape, tile, object or node, or a layer or group. Its texts may be NULL. */
typedef struct subject {
    const char *name, *class;
    json_t *properties; /* names and values; may be NULL */
    truth solid;
    bool is_layer;
    bool has_parallax;
    bool only_a_name; /* a node, as the layer of all below it: its name marks nothing */
    const struct subject *within;
} subject;

typedef struct verdict {
    bool taken;
    bool by_rule;
    json_t *keys;   /* from the rules, or NULL. It lasts as long as the reader */
    size_t key_set; /* equal for equal keys, and 0 for none */
} verdict;

bool selection_begin(reader *reader);

/* Every layer must be noted, so that --solid can be checked. */
void selection_note_layer(reader *reader, const char *name);
bool selection_is_chosen(const reader *reader, const char *layer);

/* Whether --solid rules out all that is directly in the layer, with no rule to bring it back. */
bool selection_passes_over(const reader *reader, const subject *layer);

/* `needs_no_mark` is for what is solid unless something says otherwise. */
verdict selection_judge(reader *reader, const subject *subject, bool needs_no_mark);

/* The keys for a body that comes from this one subject: `given` and `data`. A new reference. */
json_t *selection_keys(reader *reader, const subject *subject, json_t *given);

/* `kind` is a plural, such as "tiles". They go by their class if they have one, or by the layer in
 * hand. */
void selection_count_left_out(reader *reader, const char *kind, const char *class, size_t count);

/* Turns the counts into warnings, and fails if --solid named nothing or nothing was taken. */
void selection_end(reader *reader);

/* The keys of an object, quoted, with commas between them, as far as they fit. */
typedef struct listing {
    char text[1536];
} listing;

listing listing_of(json_t *names);

#endif
