/* A shape's fields as stored words. Its type and its flag are in the body's head word. */
#ifndef CAROM_SHAPE_SHAPE_SERIALIZER_H
#define CAROM_SHAPE_SHAPE_SERIALIZER_H

#include "base/serializer.h"
#include "shape/descriptor.h"

void shape_write(serializer *writer, const carom_shape *shape, int dims);

/* For a shape whose `type` is set and known. Its arrays then point into the reader's words. */
void shape_read(deserializer *reader, carom_shape *shape, int dims);

#endif
