/* Adding a level to a world, all or nothing. */
#ifndef CAROM_CLI_UPLOAD_H
#define CAROM_CLI_UPLOAD_H

#include <carom/remote.h>

#include "level/level.h"

typedef struct uploaded {
    size_t bodies;   /* with a shape */
    carom_id parent; /* of them all if they took several messages, or else CAROM_NONE */
} uploaded;

/* Creates the world if need be. The bodies are like `model`, with ids that count up from its own.
 * Returns false after saying why. */
bool upload(carom_client *client, const char *world, const level *level, const carom_body *model,
            uploaded *uploaded);

#endif
