/* One of Tiled's files, in XML or JSON, as a tree of the form that its JSON has. What came from an
 * XML attribute is a string, so read numbers with tiled_number. */
#ifndef CAROM_CLI_DOCUMENT_H
#define CAROM_CLI_DOCUMENT_H

#include <jansson.h>

#include "level.h"

/* Returns an object, or NULL with the level's error set. */
json_t *document_parse(level *level, const char *path, const char *data, size_t size);

#endif
