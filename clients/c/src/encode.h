/* Writing typed arguments. A key that has its default is left out. */
#ifndef CAROM_CLIENT_ENCODE_H
#define CAROM_CLIENT_ENCODE_H

#include <carom/remote.h>

#include "proto/schema/field.h"
#include "writer.h"

/* A map that counts its keys as they are written. */
typedef struct map {
    carom_writer *writer;
    size_t count_at;
    size_t dims;
} map;

map map_open(carom_writer *writer, size_t dims);

/* Returns the writer, for the key's value. */
carom_writer *put_key(map map, const char *key);

void put_int(map map, const char *key, uint64_t value);
void put_real(map map, const char *key, float value);
void put_string(map map, const char *key, const char *value);
void put_vec(map map, const char *key, carom_vec3 value);
void put_counts(map map, const char *key, const uint32_t *counts); /* one for each axis */
void put_box(map map, const char *key, carom_aabb3 box);
void put_column(map map, const char *key, const void *numbers, size_t count);

/* These leave the key out if the value is `usual`. */
void put_flag(map map, const char *key, bool value, bool usual);
void put_int_unless(map map, const char *key, uint64_t value, uint64_t usual);
void put_real_unless(map map, const char *key, float value, float usual);

/* An angle in 2D, x y z w in 3D. */
void put_turn(map map, const float *turn);

/* Those of `fields` that `keys` has a bit for, from the struct at `base`. */
void put_fields(map map, const proto_fields *fields, const void *base, uint64_t keys);

/* Those that are required, or not at their defaults. */
void put_record(map map, const proto_fields *fields, const void *base);

/* The id, and the keys of these CAROM_KEY_ bits, as `update` takes them. */
void put_changes(map map, const carom_body *body, uint32_t body_keys);

/* CAROM_REPLACE and its like. */
void put_options(map map, unsigned options);

void put_probe(map map, const carom_probe *probe);
void put_moment(map map, const carom_moment *at);
void put_filter(map map, const carom_filter *filter, const carom_moment *at);

static inline bool vec_is_zero(carom_vec3 vec, size_t dims)
{
    return vec.x == 0 && vec.y == 0 && (dims == 2 || vec.z == 0);
}

#endif
