/* The `data` of a body that comes from one object, entity or node. */
#ifndef CAROM_CLI_DATA_H
#define CAROM_CLI_DATA_H

#include "level.h"

/* A new object with those of its arguments that are not empty, as far as they fit a body. Adds the
 * number of values that do not to `dropped`. */
json_t *data_make(level *level, const char *name, const char *class, const char *layer,
                  json_t *properties, size_t *dropped);

#endif
