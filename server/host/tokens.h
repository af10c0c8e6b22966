/* The server's tokens, and what each allows. */
#ifndef CAROM_SERVER_HOST_TOKENS_H
#define CAROM_SERVER_HOST_TOKENS_H

#include "proto/methods/host.h"
#include "server/base/options.h"
#include "server/base/secret.h"

typedef struct tokens {
    shared_secret write, read;
    bool required; /* never changes, since a file that was named must always hold a token */
} tokens;

/* Until they are loaded, no token is right. */
bool tokens_init(tokens *tokens, const options *options);
void tokens_free(tokens *tokens);

/* Reads the files, at the start or again. Unless all are good it logs why, and changes nothing. */
bool tokens_load(tokens *tokens, const options *options);

static inline bool tokens_required(const tokens *tokens)
{
    return tokens->required;
}

/* Takes a time that does not depend on the tokens. With none set, anything may write. */
access_level tokens_check(tokens *tokens, proto_text given);

#endif
