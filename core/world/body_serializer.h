/* The stored form of a body. It takes room only for the keys that are not at their defaults. */
#ifndef CAROM_WORLD_BODY_SERIALIZER_H
#define CAROM_WORLD_BODY_SERIALIZER_H

#include <carom/query.h>

#include "base/serializer.h"

/* Unless `like` is CAROM_NONE it is stored in place of the shape, and comes back as the `id` of a
 * CAROM_SHAPE_LIKE. In a record it is a body's id, and in a dump a number in the table of shapes.
 */
void write_body(serializer *writer, const carom_body *body, uint32_t like, int dims);

/* Checks the form alone: the values are for whoever takes the body to check. Its arrays and data
 * point into the reader's words. */
carom_status read_body(carom_context *context, deserializer *reader, int dims, carom_body *body);

/* Reads a number of bodies, and checks that what is left could hold that many. */
carom_status read_body_count(carom_context *context, deserializer *reader, int dims, size_t *count);

/* A count, and then the ids. What is read points into the reader's words. */
static inline void write_pairs(serializer *writer, carom_pairs pairs)
{
    write_word(writer, (uint32_t)pairs.count);
    write_array(writer, pairs.ids, 2 * pairs.count);
}

static inline carom_pairs read_pairs(deserializer *reader)
{
    size_t count = read_word(reader);
    return (carom_pairs){read_array(reader, 2 * (uint64_t)count), count};
}

#endif
