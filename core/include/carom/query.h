/* Questions about a view. All coordinates are world space, touching counts everywhere but in a
 * sweep, and ties take the lowest id. Wherever a filter is NULL, carom_filter_default applies. */
#ifndef CAROM_QUERY_H
#define CAROM_QUERY_H

#include <carom/world.h>

CAROM_BEGIN_DECLS

typedef struct carom_filter {
    uint32_t mask;           /* only bodies with a layer bit in it */
    bool sensors;            /* true: sensors count too */
    const carom_id *exclude; /* each with its descendants; unknown ids are ignored */
    size_t exclude_count;
} carom_filter;

/* Every layer, and no sensors. */
CAROM_API carom_filter carom_filter_default(void);

typedef enum carom_probe_type {
    CAROM_PROBE_POINT, /* pos */
    CAROM_PROBE_BOX,   /* box */
    CAROM_PROBE_SHAPE, /* shape, pos, and angle or rotation. Any shape but a plane or a mesh */
    CAROM_PROBE_BODY,  /* id: its shape where it is now. It and its descendants are excluded */
} carom_probe_type;

/* What a query holds against the bodies. Only the fields that its type lists are read. */
typedef struct carom_probe {
    carom_probe_type type;
    carom_id id;
    carom_vec3 pos;
    float angle;
    carom_quat rotation;
    carom_aabb3 box;
    const carom_shape *shape;
} carom_probe;

/* ---- Regions ---- */

/* All zero: every body touched, in any order. */
typedef struct carom_query_options {
    bool sort;   /* ascending ids */
    bool within; /* for a box probe: only the bodies wholly inside it */
    bool has_limit;
    size_t limit; /* keeps the lowest ids, ascending */
} carom_query_options;

CAROM_API carom_status carom_view_query(carom_context *context, const carom_view *view,
                                        const carom_probe *probe, const carom_filter *filter,
                                        carom_query_options options, carom_ids *result);

typedef struct carom_id_lists {
    const uint32_t *counts; /* one a probe */
    const carom_id *ids;    /* those of each probe in turn, in any order */
    size_t id_count;
} carom_id_lists;

/* `boxes` is a column with the min and then the max of each. */
CAROM_API carom_status carom_view_query_boxes(carom_context *context, const carom_view *view,
                                              const float *boxes, size_t count,
                                              const carom_filter *filter, carom_id_lists *result);

/* `balls` is a column with the centre and then the radius of each. */
CAROM_API carom_status carom_view_query_balls(carom_context *context, const carom_view *view,
                                              const float *balls, size_t count,
                                              const carom_filter *filter, carom_id_lists *result);

/* A part is a triangle of a mesh or a height field, or a cell of tiles, by its number. Wherever a
 * result has a `part` and a `material`, each is CAROM_NONE for a body that has none. */
typedef struct carom_parts {
    const uint32_t *parts; /* ascending */
    const uint32_t *materials;
    size_t count;
} carom_parts;

/* The parts of the body `of` that the probe touches. A body with no parts is CAROM_BAD_ARGS. */
CAROM_API carom_status carom_view_query_parts(carom_context *context, const carom_view *view,
                                              carom_id of, const carom_probe *probe,
                                              carom_parts *result);

/* ---- Rays ---- */

typedef enum carom_ray_mode {
    CAROM_RAY_CLOSEST,
    CAROM_RAY_ANY,
    CAROM_RAY_ALL,      /* one hit a body, by t and then id */
    CAROM_RAY_SURFACES, /* every way into and out of a body, in the same order */
} carom_ray_mode;

/* The points origin + dir * t for t in min_t..max_t. A ray that starts in or on a shape with an
 * interior hits it there with a zero normal, unless `skip_inside` passes over that shape. */
typedef struct carom_raycast {
    carom_vec3 origin;
    carom_vec3 dir;
    float max_t; /* INFINITY for no end */
    bool has_to; /* true: the ray runs from `origin` at t = 0 to `to` at t = 1 instead */
    carom_vec3 to;
    bool skip_inside;
    carom_ray_mode mode;
    float min_t;
    bool has_from;  /* true: `origin` is an offset from where the body `from` is now, */
    carom_id from;  /* which is excluded with its descendants */
    bool has_limit; /* for the modes that list hits: only the first `limit` */
    size_t limit;
} carom_raycast;

typedef struct carom_ray_hit {
    carom_id id;
    uint32_t part;
    float t;
    carom_vec3 point;
    carom_vec3 normal; /* of unit length, facing the ray */
    uint32_t material;
    bool enters; /* with CAROM_RAY_SURFACES: into an interior, or else through a front */
} carom_ray_hit;

typedef struct carom_ray_hits {
    const carom_ray_hit *hits;
    size_t count;
} carom_ray_hits;

CAROM_API carom_status carom_view_raycast(carom_context *context, const carom_view *view,
                                          const carom_raycast *ray, const carom_filter *filter,
                                          carom_ray_hits *result);

typedef struct carom_rays {
    size_t count;
    const float *origins, *dirs; /* columns */
    const carom_id *skip;        /* NULL, or for each ray a body to exclude, or CAROM_NONE */
    float max_t;
    bool skip_inside;
    bool detail; /* also report parts and materials */
    float min_t;
    carom_ray_mode mode;  /* closest or any */
    const carom_id *from; /* NULL, or each ray's, or CAROM_NONE. With it, `origins` may be NULL */
} carom_rays;

/* Each ray's hit. A miss is CAROM_NONE, with zeros. */
typedef struct carom_ray_columns {
    const carom_id *ids;
    const float *t;
    const float *normals;
    const uint32_t *parts, *materials; /* NULL without `detail` */
} carom_ray_columns;

CAROM_API carom_status carom_view_raycast_many(carom_context *context, const carom_view *view,
                                               const carom_rays *rays, const carom_filter *filter,
                                               carom_ray_columns *result);

/* ---- Nearest bodies ---- */

typedef struct carom_nearest {
    carom_vec3 point;
    size_t k;
    float max_distance; /* inclusive; INFINITY for none */
    uint32_t sight;     /* layers whose bodies hide what is behind them; sensors hide nothing */
    bool has_from;      /* true: `point` is an offset from where the body `from` is now, */
    carom_id from;      /* which is excluded with its descendants */
} carom_nearest;

typedef struct carom_neighbour {
    carom_id id;
    float distance;   /* 0 from inside */
    carom_vec3 point; /* the body's nearest */
    uint32_t part, material;
} carom_neighbour;

typedef struct carom_neighbours {
    const carom_neighbour *neighbours; /* by distance and then id */
    size_t count;
} carom_neighbours;

CAROM_API carom_status carom_view_nearest(carom_context *context, const carom_view *view,
                                          const carom_nearest *nearest, const carom_filter *filter,
                                          carom_neighbours *result);

/* ---- Sweeps and push-out ---- */

typedef struct carom_sweep_hit {
    carom_id id; /* CAROM_NONE if the way is free */
    float t;
    carom_vec3 pos;    /* of the probe at t; a box probe's centre */
    carom_vec3 point;  /* where they touch */
    carom_vec3 normal; /* the body's; zero if they overlapped from the start */
    uint32_t part, material;
} carom_sweep_hit;

/* Moves the probe by `delta`, without rotating, until it would enter a body. Touching a body, or
 * sliding along one, is no hit. */
CAROM_API carom_status carom_view_sweep(carom_context *context, const carom_view *view,
                                        const carom_probe *probe, carom_vec3 delta,
                                        const carom_filter *filter, carom_sweep_hit *hit);

typedef struct carom_sweeps {
    size_t count;
    const carom_id *ids;  /* each is swept from where it is now, as a CAROM_PROBE_BODY */
    const float *deltas;  /* a column */
    const carom_id *skip; /* NULL, or for each a body to exclude, or CAROM_NONE */
    bool skip_missing;    /* unknown ids are passed over: each is a miss whose `pos` is NaN */
    bool detail;          /* also report parts and materials */
} carom_sweeps;

/* A miss is CAROM_NONE, with a t of 1, the place at the end of its way, and zeros. */
typedef struct carom_sweep_columns {
    const carom_id *ids;
    const float *t, *pos, *points, *normals;
    const uint32_t *parts, *materials; /* NULL without `detail` */
} carom_sweep_columns;

CAROM_API carom_status carom_view_sweep_many(carom_context *context, const carom_view *view,
                                             const carom_sweeps *sweeps, const carom_filter *filter,
                                             carom_sweep_columns *result);

/* The same, but each body in turn moves to its `pos`, and so touches what stopped it. None may have
 * a parent. If the call fails, nothing has moved. */
CAROM_API carom_status carom_world_sweep_many(carom_context *context, carom_world *world,
                                              const carom_sweeps *sweeps,
                                              const carom_filter *filter,
                                              carom_sweep_columns *result);

/* Moving the probe by normal * depth leaves it just touching the body. */
typedef struct carom_overlap {
    carom_id id;
    carom_vec3 normal;
    float depth;
    uint32_t part, material;
} carom_overlap;

typedef struct carom_overlaps {
    const carom_overlap *overlaps; /* by id */
    size_t count;
} carom_overlaps;

CAROM_API carom_status carom_view_overlaps(carom_context *context, const carom_view *view,
                                           const carom_probe *probe, const carom_filter *filter,
                                           carom_overlaps *result);

/* ---- Pairs ---- */

/* a0 b0 a1 b1 ..., with a < b, sorted by a and then b. */
typedef struct carom_pairs {
    const carom_id *ids;
    size_t count; /* of pairs */
} carom_pairs;

/* The bodies that touch and may pair: each one's layer meets the other's mask, neither is the
 * other's ancestor, they are not both static, of one group, or both planes or meshes. */
CAROM_API carom_status carom_world_pairs(carom_context *context, const carom_world *world,
                                         carom_pairs *result);

typedef struct carom_contacts {
    carom_pairs pairs;
    const float *normals; /* a column: the way to push a out of b */
    const float *depths;
} carom_contacts;

/* The pairs with no sensor in them, and how to part each. */
CAROM_API carom_status carom_world_contacts(carom_context *context, const carom_world *world,
                                            carom_contacts *result);

CAROM_END_DECLS

#endif
