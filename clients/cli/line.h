/* A line typed at the prompt: cutting it into words, and what could come next in it. */
#ifndef CAROM_CLI_LINE_H
#define CAROM_CLI_LINE_H

#include <carom/remote.h>

#include "clients/c/src/bytes.h"

/* Appends pointers to the words of `line`, which it cuts up in place. Quotes of either kind group a
 * word, and a word that starts with { is the rest of the line. Returns NULL, or what is wrong. */
const char *line_split(char *line, bytes *words);

/* Whether the line's JSON has brackets left open. */
bool line_is_unfinished(const char *line);

typedef struct completions {
    size_t typed; /* how many bytes at the end of the line they all start with */
    bytes all;    /* strings, each with its terminator, and with whatever must follow it */
    size_t count;
} completions;

/* Free `all`. `client` is asked for the names of worlds, unless it is NULL. */
completions line_complete(const char *line, carom_client *client);

#endif
