/* A file in JSON, or in Tiled's XML, as a tree. Its numbers are reals, or else text. */
#ifndef CAROM_CLI_DOCUMENT_H
#define CAROM_CLI_DOCUMENT_H

#include "reader.h"

/* These return an object, or NULL with the level's error set. `kind` is for the message. */
json_t *document_parse(level *level, const char *path, const char *data, size_t size);
json_t *document_load(reader *reader, const char *path, const char *kind);

/* ---- Values for a body's `data`. Each is a new reference, or NULL when out of memory. ---- */

/* An integer if it is whole. It must be finite. */
json_t *document_number(double number);

/* A part of a document, with its whole numbers as integers. */
json_t *document_value(json_t *value);

/* With U+FFFD for each byte that is not UTF-8. */
json_t *document_string(const char *text);

#endif
