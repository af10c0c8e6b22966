/* The server's tokens, and what each allows. */
#ifndef CAROM_SERVER_HOST_TOKENS_H
#define CAROM_SERVER_HOST_TOKENS_H

#include "proto/methods/host.h"
#include "server/base/options.h"
#include "server/base/secret.h"

typedef struct tokens {
    secret write, read;
} tokens;

bool tokens_load(tokens *tokens, const options *options);

static inline bool tokens_required(const tokens *tokens)
{
    return tokens->write.size || tokens->read.size;
}

/* Takes a time that does not depend on the tokens. With none set, anything may write. */
access_level tokens_check(const tokens *tokens, proto_text given);

#endif
