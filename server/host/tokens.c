#include "server/host/tokens.h"

#include "server/base/log.h"

bool tokens_load(tokens *tokens, const options *options)
{
    if (!secret_load(&tokens->write, "--token-file", options->token_file) ||
        !secret_load(&tokens->read, "--read-token-file", options->read_token_file)) {
        return false;
    }
    if (secret_matches(&tokens->write, (proto_text){tokens->read.text, tokens->read.size})) {
        log_line(LOG_ERROR, "--read-token-file holds the same token as --token-file");
        return false;
    }
    if (tokens->read.size && !tokens->write.size) {
        log_line(LOG_WARNING, "with --read-token-file but no --token-file, no client can write");
    }
    return true;
}

access_level tokens_check(const tokens *tokens, proto_text given)
{
    if (!tokens_required(tokens)) return ACCESS_WRITE;
    const bool writes = secret_matches(&tokens->write, given);
    const bool reads = secret_matches(&tokens->read, given);
    if (writes) return ACCESS_WRITE;
    return reads ? ACCESS_READ : ACCESS_NONE;
}
