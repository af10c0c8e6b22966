/* What the readers of all formats share: messages that say where, an allowance of work, and the
 * fields of a document. A call that has failed returns something harmless. */
#ifndef CAROM_CLI_READER_H
#define CAROM_CLI_READER_H

#include "level.h"

/* What is being read, for messages. All but the path may be NULL. */
typedef struct whereabouts {
    const char *path;
    const char *level, *layer, *node;
    const json_t *object;
} whereabouts;

typedef struct reader {
    level *level;
    const level_options *options;
    size_t items_left;
    whereabouts at;

    /* For selection.c. */
    json_t *layers;          /* has the names met so far as its keys */
    json_t *left_out;        /* counts, by what is counted */
    json_t *key_sets;        /* each set of keys that the rules have given */
    json_t *key_set_numbers; /* their places, by their text */
    bool *rule_matched;

    /* For mesh.c. */
    json_t *material_numbers;
} reader;

bool reader_fail(reader *reader, const char *format, ...) __attribute__((format(printf, 2, 3)));

static inline bool reader_failed(const reader *reader)
{
    return level_failed(reader->level);
}

/* Takes `count` from the allowance of max_items. */
bool reader_spend(reader *reader, double count);

/* A body takes about as much memory as this many cells or points. */
enum { READER_BODY_COST = 16 };

/* In any letter case. `extension` has its dot. */
bool path_has_extension(const char *path, const char *extension);

/* Where `relative` leads from the file `from`. Free the result. */
char *reader_path(reader *reader, const char *from, const char *relative);

/* Why a file of any format is no use, or NULL. */
const char *file_problem(const char *data, size_t size);

/* Appends a file that the level names. `kind` is for the message. */
bool reader_load(reader *reader, const char *path, const char *kind, bytes *contents);

/* ---- Fields. A number may be text, as all from an XML attribute is. Null is missing. ---- */

/* `name` is for the message. */
double field_number_of(reader *reader, const json_t *value, const char *name);
double field_number(reader *reader, const json_t *node, const char *key, double fallback);

/* A whole number from 0 to UINT32_MAX. A missing key is 0. */
uint32_t field_whole_of(reader *reader, const json_t *value, const char *name);
uint32_t field_whole(reader *reader, const json_t *node, const char *key);

/* A missing key is "". */
const char *field_string(reader *reader, const json_t *node, const char *key);

/* An array of objects, or NULL if the key is missing. */
json_t *field_list(reader *reader, const json_t *node, const char *key);

/* ---- The formats ---- */

void tiled_read_map(reader *reader, const json_t *root);
void tiled_read_world(reader *reader, const json_t *root);
void ldtk_read(reader *reader, const json_t *root);
void obj_read(reader *reader, const char *data, size_t size);
void gltf_read(reader *reader, const char *data, size_t size);
void fbx_read(reader *reader, const char *data, size_t size);

#endif
