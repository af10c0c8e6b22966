/* From a value of a reply to the struct that the schema describes. */
#ifndef CAROM_CLIENT_DECODE_RECORD_H
#define CAROM_CLIENT_DECODE_RECORD_H

#include "decode.h"
#include "proto/schema/field.h"

/* NULL, with the decoding failed, when out of memory. */
void *decoding_allocate(decoding *decoding, size_t size);

/* An aligned and terminated copy of text or bytes. */
const void *decoding_copy(decoding *decoding, const carom_value *value, size_t *size);

/* The place of a word in a list that ends with NULL; the list's length if it is not there. */
size_t choice_of(const carom_value *word, const char *const *words);

/* Sets the whole struct. Keys that the map lacks, or all if it is nil, take their defaults. */
void decode_record(decoding *decoding, const proto_fields *fields, const carom_value *map,
                   void *base);

#endif
