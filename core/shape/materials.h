/* A material for each triangle or cell of a shape, in as few bytes as its maker chose. */
#ifndef CAROM_SHAPE_MATERIALS_H
#define CAROM_SHAPE_MATERIALS_H

#include <carom/body.h>

#include "base/serializer.h"

/* There must be none, or one for each of `count` `things`. */
carom_status materials_check(carom_context *context, const carom_materials *materials, size_t count,
                             const char *things);

void write_materials(serializer *writer, const carom_materials *materials);

/* The values point into the reader's words, and are for materials_check to judge. */
carom_materials read_materials(deserializer *reader);

#endif
