/* A carom_value is a msgpack_object under a name that keeps msgpack-c out of the public headers. */
#ifndef CAROM_CLIENT_VALUE_H
#define CAROM_CLIENT_VALUE_H

#include <carom/value.h>
#include <msgpack.h>

static inline const carom_value *value_of(const msgpack_object *object)
{
    return (const carom_value *)object;
}

static inline const msgpack_object *object_of(const carom_value *value)
{
    static const msgpack_object nil = {.type = MSGPACK_OBJECT_NIL};
    return value ? (const msgpack_object *)value : &nil;
}

/* Copies text into a terminated string, cut to fit. */
void value_copy_text(const carom_value *value, char *text, size_t capacity);

/* Call this only when the zone's contents are no longer needed. A cleared zone keeps just its first
 * chunk, so that one is made to hold `size`. */
void zone_fit(msgpack_zone *zone, size_t size);

/* Takes a zone that is all zero too. */
void zone_free(msgpack_zone *zone);

#endif
