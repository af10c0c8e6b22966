/* A shape's fields as stored words. Its type and its flag are bits of a head word before them. */
#ifndef CAROM_SHAPE_SHAPE_SERIALIZER_H
#define CAROM_SHAPE_SHAPE_SERIALIZER_H

#include "base/serializer.h"
#include "shape/descriptor.h"

enum {
    SHAPE_HEAD_TYPE = 0xFF,
    SHAPE_HEAD_CLOSED = 1 << 14,
    SHAPE_HEAD_BITS = SHAPE_HEAD_TYPE | SHAPE_HEAD_CLOSED,
};

static inline uint32_t shape_head(const carom_shape *shape)
{
    bool closed = shape->type == CAROM_SHAPE_CHAIN && shape->closed;
    return (uint32_t)shape->type | (closed ? SHAPE_HEAD_CLOSED : 0u);
}

/* False if the type is neither a known one nor CAROM_SHAPE_LIKE. */
static inline bool shape_read_head(uint32_t head, carom_shape *shape)
{
    shape->type = (carom_shape_type)(head & SHAPE_HEAD_TYPE);
    shape->closed = head & SHAPE_HEAD_CLOSED;
    return shape->type == CAROM_SHAPE_LIKE || shape_descriptor_find(head & SHAPE_HEAD_TYPE);
}

void shape_write(serializer *writer, const carom_shape *shape, int dims);

/* For a shape whose `type` is set and known. Its arrays then point into the reader's words. */
void shape_read(deserializer *reader, carom_shape *shape, int dims);

#endif
