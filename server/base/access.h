/* Tokens, and what each allows. */
#ifndef CAROM_SERVER_BASE_ACCESS_H
#define CAROM_SERVER_BASE_ACCESS_H

#include "proto/wire/text.h"
#include "server/base/options.h"

typedef enum access_level { ACCESS_NONE, ACCESS_READ, ACCESS_WRITE } access_level;

enum { ACCESS_MAX_SECRET = 1024 };

/* `text` is also a C string, and zero to its end. Of size 0 there is none. */
typedef struct secret {
    char text[ACCESS_MAX_SECRET + 1];
    size_t size;
} secret;

typedef struct tokens {
    secret write, read;
} tokens;

/* Reads a file that `flag` named, without the white space around it. Logs why not. */
bool secret_load(secret *secret, const char *flag, const char *path);

bool tokens_load(tokens *tokens, const options *options);

static inline bool tokens_required(const tokens *tokens)
{
    return tokens->write.size || tokens->read.size;
}

/* Takes a time that does not depend on the tokens. With none set, anything may write. */
access_level tokens_check(const tokens *tokens, proto_text given);

#endif
