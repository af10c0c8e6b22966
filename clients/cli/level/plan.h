/* A level as the steps that send it, none of which is too large for one message. */
#ifndef CAROM_CLI_PLAN_H
#define CAROM_CLI_PLAN_H

#include <carom/body.h>

#include "level.h"

/* One body on the server. A body of the level takes several if its mesh is cut. */
typedef struct plan_step {
    const level_body *body;
    const level_mesh *mesh; /* its own part, or NULL */
    carom_id like;          /* an earlier body with the same shape, or CAROM_NONE */
    bool cells_follow;      /* its grid is too large to come with it */
    /* What it takes of a message: its bytes, or more where the limit on values comes first. */
    size_t cost;
} plan_step;

typedef struct plan {
    const level *level;
    carom_id first_id; /* the ids count up from it */
    plan_step *steps;
    size_t count;
    size_t cost;  /* of all, cells included */
    bytes *parts; /* for each of the level's meshes, the level_mesh parts that it is cut into */
} plan;

/* Cuts meshes into parts that cost at most `budget`. Returns false when out of memory; free the
 * plan either way. */
bool plan_make(const level *level, carom_id first_id, size_t budget, plan *plan);
void plan_free(plan *plan);

/* Whether a smaller budget would make the step cost less. */
bool plan_step_divides(const plan_step *step);

/* A step's body in the protocol's terms, over the keys of `usual`. A new reference, or NULL when
 * out of memory. */
json_t *plan_describe(const plan *plan, size_t index, json_t *usual);

/* What to tell the user once it is sent. `parent` may be CAROM_NONE. A new reference, or NULL when
 * out of memory. */
json_t *plan_summary(const plan *plan, carom_id parent);

/* A block of a grid's cells that lie one after another. */
typedef struct plan_fill {
    uint32_t x, y, width, height;
} plan_fill;

/* Moves on to the next block that costs at most `budget`, from a `fill` that starts as all zero.
 * Returns false at the end of the grid. */
bool plan_next_fill(const level_grid *grid, size_t budget, plan_fill *fill);

#endif
