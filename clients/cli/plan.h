/* A level as bodies, none of which is too large for one message. */
#ifndef CAROM_CLI_PLAN_H
#define CAROM_CLI_PLAN_H

#include "level/level.h"

/* It borrows the level's points, and owns its meshes. */
typedef struct plan {
    carom_body *bodies;
    size_t count;
    size_t cost; /* of all */
} plan;

/* What a body takes of a message: its bytes, or more where the limit on values would come first. */
size_t body_cost(const carom_body *body);

/* Cuts meshes into parts that cost at most `budget`. The bodies are like `model`, with ids that
 * count up from its own and may wrap. Returns false when out of memory; free the plan either way.
 */
bool plan_make(const level *level, const carom_body *model, size_t budget, plan *plan);
void plan_free(plan *plan);

#endif
