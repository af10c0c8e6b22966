/* A token or password, read from a file. */
#ifndef CAROM_SERVER_BASE_SECRET_H
#define CAROM_SERVER_BASE_SECRET_H

#include <uv.h>

#include "proto/wire/text.h"

enum { SECRET_MAX_SIZE = 1024 };

/* `text` is also a C string, and zero to its end. Of size 0 there is none. */
typedef struct secret {
    char text[SECRET_MAX_SIZE + 1];
    size_t size;
} secret;

/* Reads a file that `flag` named, without a byte order mark or the white space around it.
 * Logs why not. */
bool secret_load(secret *secret, const char *flag, const char *path);

/* The time depends only on the length of `given`. */
bool secret_matches(const secret *secret, proto_text given);

/* A secret that may be replaced while other threads use it. */
typedef struct shared_secret {
    uv_mutex_t mutex;
    secret secret;
} shared_secret;

secret shared_secret_get(shared_secret *shared);
void shared_secret_set(shared_secret *shared, const secret *secret);

#endif
