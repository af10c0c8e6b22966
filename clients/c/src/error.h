/* Filling in a carom_error. */
#ifndef CAROM_CLIENT_ERROR_H
#define CAROM_CLIENT_ERROR_H

#include <carom/client.h>

/* Each returns the code that it set. */
carom_code error_set(carom_error *error, carom_code code, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
carom_code error_out_of_memory(carom_error *error);

/* Adds that the request was a write whose outcome nobody knows. */
void error_cast_doubt(carom_error *error);

/* From a server's {code, message}. */
carom_code error_from_wire(carom_error *error, const carom_value *wire);

/* The code of a server's error, which is CAROM_CODE_OK for nil. */
carom_code error_code_of(const carom_value *wire);

#endif
