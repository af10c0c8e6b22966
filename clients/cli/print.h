/* Results as JSON. Jansson's writer would show a float32 with digits that it never had. */
#ifndef CAROM_CLI_PRINT_H
#define CAROM_CLI_PRINT_H

#include <carom/value.h>
#include <jansson.h>
#include <stdio.h>

#include "proto/schema/schema.h"

/* `method`, which may be NULL, and a batch's `args` tell which bytes are columns. It takes one line
 * unless `spread` lets it break where it is long. */
void print_result(FILE *out, const carom_value *result, const proto_method *method,
                  const json_t *args, bool spread);

#endif
