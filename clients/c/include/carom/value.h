/* MessagePack values as a client sees them: writing a request's arguments, reading its result. */
#ifndef CAROM_VALUE_H
#define CAROM_VALUE_H

#include <carom/base.h>

CAROM_BEGIN_DECLS

/* ---- Writing ---- */

/* Appends to a request. If memory runs out, the call that ends the request says so. */
typedef struct carom_writer carom_writer;

/* Follow with `count` values, or for a map with `count` keys, each followed by its value. */
CAROM_API void carom_write_array(carom_writer *writer, size_t count);
CAROM_API void carom_write_map(carom_writer *writer, size_t count);

CAROM_API void carom_write_nil(carom_writer *writer);
CAROM_API void carom_write_bool(carom_writer *writer, bool value);
CAROM_API void carom_write_int(carom_writer *writer, int64_t value);
CAROM_API void carom_write_float(carom_writer *writer, float value);
CAROM_API void carom_write_double(carom_writer *writer, double value);
CAROM_API void carom_write_string(carom_writer *writer, const char *text);
CAROM_API void carom_write_text(carom_writer *writer, const char *text, size_t size);

/* A `bin`. An array of uint32_t or float written this way is a column. */
CAROM_API void carom_write_bytes(carom_writer *writer, const void *data, size_t size);

/* An array of `count` reals, such as a vec. */
CAROM_API void carom_write_floats(carom_writer *writer, const float *values, size_t count);

/* One value that is MessagePack already. */
CAROM_API void carom_write_encoded(carom_writer *writer, const void *data, size_t size);

/* ---- Reading ---- */

/* Each call below takes NULL as nil, and gives zero or NULL for a value of another type, so that
 * look-ups chain without checks in between. */
typedef struct carom_value carom_value;

typedef enum carom_value_type {
    CAROM_VALUE_NIL,
    CAROM_VALUE_BOOL,
    CAROM_VALUE_INT,
    CAROM_VALUE_REAL,
    CAROM_VALUE_TEXT,
    CAROM_VALUE_BYTES,
    CAROM_VALUE_ARRAY,
    CAROM_VALUE_MAP,
    CAROM_VALUE_EXTENSION,
} carom_value_type;

CAROM_API carom_value_type carom_value_type_of(const carom_value *value);

CAROM_API bool carom_value_bool(const carom_value *value);

/* An integer past INT64_MAX is INT64_MAX. */
CAROM_API int64_t carom_value_int(const carom_value *value);

/* Of a real or an integer. */
CAROM_API double carom_value_real(const carom_value *value);

/* The contents of text, bytes or an extension, where they arrived: text has no terminator, and a
 * column may be unaligned. */
CAROM_API const void *carom_value_bytes(const carom_value *value, size_t *size);

/* Whether it is exactly this text. */
CAROM_API bool carom_value_is(const carom_value *value, const char *text);

/* The items of an array, the entries of a map, or the numbers of a column. */
CAROM_API size_t carom_value_count(const carom_value *value);

/* An array's item, or the value of a map's entry. */
CAROM_API const carom_value *carom_value_at(const carom_value *value, size_t index);
CAROM_API const carom_value *carom_value_key_at(const carom_value *map, size_t index);
CAROM_API const carom_value *carom_value_get(const carom_value *map, const char *key);

/* One number of a column. */
CAROM_API uint32_t carom_value_u32_at(const carom_value *column, size_t index);
CAROM_API float carom_value_f32_at(const carom_value *column, size_t index);

CAROM_END_DECLS

#endif
