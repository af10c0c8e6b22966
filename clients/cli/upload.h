/* Adding a level to a world, all or nothing. */
#ifndef CAROM_CLI_UPLOAD_H
#define CAROM_CLI_UPLOAD_H

#include <carom/remote.h>

#include "level/level.h"

typedef struct upload_target {
    const char *world;
    const char *path; /* of the level, for messages */
    carom_id first_id;
    uint32_t layer; /* of the bodies that no rule gives one */
} upload_target;

/* Creates the world if need be. Returns a new summary of what was added, or NULL after saying why.
 */
json_t *upload(carom_client *client, const level *level, const upload_target *target);

#endif
