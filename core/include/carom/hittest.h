/* Picking in a 2D world: which body is on top under a point, and what part of it.
 *
 * The order is that of a depth-first walk: siblings from the highest z down, the later inserted
 * first among equals, and children before their parent. */
#ifndef CAROM_HITTEST_H
#define CAROM_HITTEST_H

#include <carom/query.h>

CAROM_BEGIN_DECLS

typedef enum carom_pick_type {
    CAROM_PICK_FILL,
    CAROM_PICK_STROKE,
    CAROM_PICK_BOUNDS,
    CAROM_PICK_VERTEX,
} carom_pick_type;

typedef struct carom_pick {
    carom_id id;
    carom_pick_type type;
    carom_vec2 world_point, local_point;
    uint32_t vertex_index; /* for CAROM_PICK_VERTEX */
} carom_pick;

typedef struct carom_picks {
    const carom_pick *picks; /* topmost first */
    size_t count;
} carom_picks;

/* Start from carom_hittest_default. */
typedef struct carom_hittest {
    carom_vec2 point;
    float tolerance;  /* the grab radius in screen pixels */
    float pixel_size; /* world units to a screen pixel */
    bool fill, stroke, vertices, bounds;
    carom_id root; /* search only its descendants; CAROM_NONE for the whole world */
    bool deep;     /* false: only the root's own children */
    bool all;      /* false: stop at the topmost */
    carom_filter filter;
    /* Unless NULL, only bodies that it accepts are hit. It hides no children. It must not pass
     * the hit test's own context to any call. */
    bool (*match)(void *user, const carom_body_state *body);
    void *match_user;
} carom_hittest;

/* Fill and stroke of every body, with no tolerance. */
CAROM_API carom_hittest carom_hittest_default(carom_vec2 point);

/* A way of picking. Write your own from scratch, or around carom_hittest_walk. */
typedef struct carom_hit_tester {
    carom_status (*test)(void *user, carom_context *context, const carom_world *world,
                         const carom_hittest *hittest, carom_picks *result);
    void *user;
} carom_hit_tester;

/* Measures the tolerance in each body's local space, scaled by 1 / sqrt(|determinant|). */
CAROM_API carom_hit_tester carom_hit_tester_geometric(void);

/* Measures the tolerance in world space, so the grab radius stays round under uneven scale. */
CAROM_API carom_hit_tester carom_hit_tester_screen(void);

/* Checks the arguments and runs `tester`; NULL is the geometric one. */
CAROM_API carom_status carom_world_hittest(carom_context *context, const carom_world *world,
                                           const carom_hit_tester *tester,
                                           const carom_hittest *hittest, carom_picks *result);

/* Decides whether one body is hit, and if so fills in the rest of `pick`, whose id and world point
 * are set. It must not pass the walk's own context to any call. */
typedef bool (*carom_body_test)(void *user, const carom_hittest *hittest,
                                const carom_body_state *body, carom_pick *pick);

/* The walk that both testers share. It calls `test`, topmost first, for each body that is shown,
 * passes the filter and `match`, and whose shape and stroke have a box within the grab radius. */
CAROM_API carom_status carom_hittest_walk(carom_context *context, const carom_world *world,
                                          const carom_hittest *hittest, carom_body_test test,
                                          void *user, carom_picks *result);

/* Start from carom_selection_default. */
typedef struct carom_selection {
    carom_aabb2 box;         /* the region, unless there is a lasso */
    const carom_vec2 *lasso; /* NULL, or 3 or more points, whose inside is by the even-odd rule */
    size_t lasso_count;
    bool within; /* only the bodies that have no ink outside the region */
    carom_id root;
    bool deep;
    carom_filter filter;
} carom_selection;

CAROM_API carom_selection carom_selection_default(carom_aabb2 box);

/* The bodies that have ink in the region, topmost first. A body's ink is where a hit test with no
 * tolerance finds it: its stroke, and its interior if it is filled. */
CAROM_API carom_status carom_world_select(carom_context *context, const carom_world *world,
                                          const carom_selection *selection, carom_ids *result);

CAROM_END_DECLS

#endif
