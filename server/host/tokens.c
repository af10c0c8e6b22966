#include "server/host/tokens.h"

#include "server/base/log.h"

bool tokens_init(tokens *tokens, const options *options)
{
    *tokens = (struct tokens){.required = options->token_file || options->read_token_file};
    if (uv_mutex_init(&tokens->write.mutex) != 0) return false;
    if (uv_mutex_init(&tokens->read.mutex) == 0) return true;
    uv_mutex_destroy(&tokens->write.mutex);
    return false;
}

void tokens_free(tokens *tokens)
{
    uv_mutex_destroy(&tokens->write.mutex);
    uv_mutex_destroy(&tokens->read.mutex);
}

bool tokens_load(tokens *tokens, const options *options)
{
    secret write;
    secret read;
    if (!secret_load(&write, "--token-file", options->token_file) ||
        !secret_load(&read, "--read-token-file", options->read_token_file)) {
        return false;
    }
    if (secret_matches(&write, (proto_text){read.text, read.size})) {
        log_line(LOG_ERROR, "--read-token-file %s holds the same token as --token-file %s",
                 options->read_token_file, options->token_file);
        return false;
    }
    if (read.size && !write.size) {
        log_line(LOG_WARNING, "with --read-token-file but no --token-file, no client can write");
    }
    shared_secret_set(&tokens->write, &write);
    shared_secret_set(&tokens->read, &read);
    return true;
}

access_level tokens_check(tokens *tokens, proto_text given)
{
    if (!tokens_required(tokens)) return ACCESS_WRITE;
    const secret write = shared_secret_get(&tokens->write);
    const secret read = shared_secret_get(&tokens->read);
    const bool writes = secret_matches(&write, given);
    const bool reads = secret_matches(&read, given);
    if (writes) return ACCESS_WRITE;
    return reads ? ACCESS_READ : ACCESS_NONE;
}
