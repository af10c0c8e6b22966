#include "value.h"

#include <string.h>

carom_value_type carom_value_type_of(const carom_value *value)
{
    switch (object_of(value)->type) {
    case MSGPACK_OBJECT_BOOLEAN: return CAROM_VALUE_BOOL;
    case MSGPACK_OBJECT_POSITIVE_INTEGER:
    case MSGPACK_OBJECT_NEGATIVE_INTEGER: return CAROM_VALUE_INT;
    case MSGPACK_OBJECT_FLOAT32:
    case MSGPACK_OBJECT_FLOAT64: return CAROM_VALUE_REAL;
    case MSGPACK_OBJECT_STR: return CAROM_VALUE_TEXT;
    case MSGPACK_OBJECT_BIN: return CAROM_VALUE_BYTES;
    case MSGPACK_OBJECT_ARRAY: return CAROM_VALUE_ARRAY;
    case MSGPACK_OBJECT_MAP: return CAROM_VALUE_MAP;
    case MSGPACK_OBJECT_EXT: return CAROM_VALUE_EXTENSION;
    default: return CAROM_VALUE_NIL;
    }
}

bool carom_value_bool(const carom_value *value)
{
    const msgpack_object *object = object_of(value);
    return object->type == MSGPACK_OBJECT_BOOLEAN && object->via.boolean;
}

int64_t carom_value_int(const carom_value *value)
{
    const msgpack_object *object = object_of(value);
    if (object->type == MSGPACK_OBJECT_NEGATIVE_INTEGER) return object->via.i64;
    if (object->type != MSGPACK_OBJECT_POSITIVE_INTEGER) return 0;
    return object->via.u64 > INT64_MAX ? INT64_MAX : (int64_t)object->via.u64;
}

double carom_value_real(const carom_value *value)
{
    const msgpack_object *object = object_of(value);
    if (object->type == MSGPACK_OBJECT_POSITIVE_INTEGER) return (double)object->via.u64;
    if (carom_value_type_of(value) == CAROM_VALUE_REAL) return object->via.f64;
    return (double)carom_value_int(value);
}

const void *carom_value_bytes(const carom_value *value, size_t *size)
{
    const msgpack_object *object = object_of(value);
    switch (object->type) {
    case MSGPACK_OBJECT_STR: *size = object->via.str.size; return object->via.str.ptr;
    case MSGPACK_OBJECT_BIN: *size = object->via.bin.size; return object->via.bin.ptr;
    case MSGPACK_OBJECT_EXT: *size = object->via.ext.size; return object->via.ext.ptr;
    default: *size = 0; return NULL;
    }
}

bool carom_value_is(const carom_value *value, const char *text)
{
    size_t size;
    const void *data = carom_value_bytes(value, &size);
    return data && size == strlen(text) && memcmp(data, text, size) == 0;
}

void value_copy_text(const carom_value *value, char *text, size_t capacity)
{
    size_t size;
    const void *data = carom_value_bytes(value, &size);
    if (size >= capacity) size = capacity - 1;
    if (size) memcpy(text, data, size);
    text[size] = '\0';
}

size_t carom_value_count(const carom_value *value)
{
    const msgpack_object *object = object_of(value);
    switch (object->type) {
    case MSGPACK_OBJECT_ARRAY: return object->via.array.size;
    case MSGPACK_OBJECT_MAP: return object->via.map.size;
    case MSGPACK_OBJECT_BIN: return object->via.bin.size / sizeof(uint32_t);
    default: return 0;
    }
}

const carom_value *carom_value_at(const carom_value *value, size_t index)
{
    const msgpack_object *object = object_of(value);
    if (index >= carom_value_count(value)) return NULL;
    if (object->type == MSGPACK_OBJECT_ARRAY) return value_of(&object->via.array.ptr[index]);
    return object->type == MSGPACK_OBJECT_MAP ? value_of(&object->via.map.ptr[index].val) : NULL;
}

const carom_value *carom_value_key_at(const carom_value *map, size_t index)
{
    const msgpack_object *object = object_of(map);
    if (object->type != MSGPACK_OBJECT_MAP || index >= object->via.map.size) return NULL;
    return value_of(&object->via.map.ptr[index].key);
}

const carom_value *carom_value_get(const carom_value *map, const char *key)
{
    if (object_of(map)->type != MSGPACK_OBJECT_MAP) return NULL;
    for (size_t i = 0; i < carom_value_count(map); i++) {
        if (carom_value_is(carom_value_key_at(map, i), key)) return carom_value_at(map, i);
    }
    return NULL;
}

uint32_t carom_value_u32_at(const carom_value *column, size_t index)
{
    const msgpack_object *object = object_of(column);
    uint32_t number = 0;
    if (object->type == MSGPACK_OBJECT_BIN && index < carom_value_count(column)) {
        memcpy(&number, object->via.bin.ptr + index * sizeof number, sizeof number);
    }
    return number;
}

float carom_value_f32_at(const carom_value *column, size_t index)
{
    uint32_t bits = carom_value_u32_at(column, index);
    float number;
    memcpy(&number, &bits, sizeof number);
    return number;
}

void zone_fit(msgpack_zone *zone, size_t size)
{
    msgpack_zone larger;
    if (size <= zone->chunk_size || !msgpack_zone_init(&larger, size + size / 2)) return;
    msgpack_zone_destroy(zone);
    *zone = larger;
}

void zone_free(msgpack_zone *zone)
{
    if (zone->chunk_list.head) msgpack_zone_destroy(zone);
}
