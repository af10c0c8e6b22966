/* One of Tiled's XML files, as a tree of the form that its JSON has. */
#ifndef CAROM_CLI_TILED_XML_H
#define CAROM_CLI_TILED_XML_H

#include "clients/cli/level/level.h"
#include "clients/cli/level/text.h"

/* `lines_before` the text are counted in messages. Returns an object, or NULL. */
json_t *tiled_parse_xml(level *level, const char *path, text text, size_t lines_before);

#endif
