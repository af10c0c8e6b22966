/* Bodies and their shapes, as plain values. One set of types serves both kinds of world: a 2D world
 * ignores every z and `rotation`, and a 3D world ignores `angle`. */
#ifndef CAROM_BODY_H
#define CAROM_BODY_H

#include <carom/base.h>

CAROM_BEGIN_DECLS

/* Any value but CAROM_NONE names a body. The caller chooses it. */
typedef uint32_t carom_id;
#define CAROM_NONE UINT32_MAX

enum {
    CAROM_MAX_POINTS = 65536,      /* of a polygon or chain */
    CAROM_MAX_HULL_POINTS = 4096,  /* of a hull */
    CAROM_MAX_TRIANGLES = 2000000, /* of a mesh */
    CAROM_MAX_SAMPLES = 1 << 26,   /* of a height field */
    CAROM_MAX_MATERIAL = 65535,
    CAROM_MAX_CELLS = 1 << 28,    /* of tiles */
    CAROM_MAX_TILE_VALUE = 65535, /* of one such cell */
    CAROM_MAX_TREE_DEPTH = 64,    /* of the body tree, its root counted */
    CAROM_MAX_DATA = 1024,        /* bytes of carom_body.data */
};

typedef enum carom_shape_type {
    CAROM_SHAPE_NONE,
    CAROM_SHAPE_BOX,      /* half */
    CAROM_SHAPE_BALL,     /* radius: a circle or a sphere */
    CAROM_SHAPE_CAPSULE,  /* a, b, radius */
    CAROM_SHAPE_SEGMENT,  /* a, b */
    CAROM_SHAPE_CHAIN,    /* 2D: points, closed */
    CAROM_SHAPE_POLYGON,  /* 2D: points, hole_rings; concave too, and filled by the even-odd rule */
    CAROM_SHAPE_TRIANGLE, /* 3D: a, b, c */
    CAROM_SHAPE_PLANE,    /* 3D: normal, point */
    CAROM_SHAPE_MESH,     /* 3D: vertices, indices, materials */
    CAROM_SHAPE_HULL, /* 3D: the convex hull of vertices, which may be flat, a line or a point */
    CAROM_SHAPE_CYLINDER,    /* 3D: a, b, radius; a and b differ */
    CAROM_SHAPE_HEIGHTFIELD, /* 3D: size, cell, heights, holes, materials */
    CAROM_SHAPE_TILES,       /* size, cell, cells, palette; voxels in 3D */

    /* id: the shape that this body of the same world has at that moment. It may be earlier in the
     * same carom_world_insert. A world never reports this type. */
    CAROM_SHAPE_LIKE = 255,
} carom_shape_type;

/* A number of the caller's choosing for each triangle or cell. A world keeps them as wide as they
 * are given. All zero is none. */
typedef struct carom_materials {
    const void *values;
    size_t count;
    uint32_t width; /* 1, 2 or 4: the values are uint8_t, uint16_t or uint32_t */
} carom_materials;

/* CAROM_NONE past the end. */
static inline uint32_t carom_materials_get(const carom_materials *materials, size_t index)
{
    if (index >= materials->count) return CAROM_NONE;
    if (materials->width == 1) return ((const uint8_t *)materials->values)[index];
    if (materials->width == 2) return ((const uint16_t *)materials->values)[index];
    return ((const uint32_t *)materials->values)[index];
}

/* Closed outlines, one after another in `points`. `sizes` has the number of points of each. */
typedef struct carom_rings {
    const carom_vec2 *points;
    size_t point_count;
    const uint32_t *sizes;
    size_t count;
} carom_rings;

/* A shape in its body's local space. Only the fields that its type lists are read. */
typedef struct carom_shape {
    carom_shape_type type;
    float radius;
    carom_vec3 half;
    carom_vec3 a, b, c;
    carom_vec3 normal, point;
    bool closed;
    const carom_vec2 *points;
    size_t point_count;
    carom_rings hole_rings; /* 3 or more points each, which count toward CAROM_MAX_POINTS */
    const carom_vec3 *vertices;
    size_t vertex_count;
    const uint32_t *indices; /* three a triangle */
    size_t index_count;
    carom_materials materials;

    /* A grid. A height field reads the first two of each, which stand for x and z, and its `size`
     * counts samples. */
    uint32_t size[3];
    carom_vec3 cell;
    const float *heights; /* x fastest */
    size_t height_count;
    const uint32_t *holes; /* the cells that a height field leaves out */
    size_t hole_count;

    /* Cell (x, y, z) of tiles is number x + size[0] * (y + size[1] * z), and reaches from (x, y, z)
     * times `cell` for one `cell` more. Value 0 is empty. Value v is palette[v - 1], or else a
     * whole solid cell. */
    const uint32_t *cells; /* NULL for all 0 */
    size_t cell_count;
    const struct carom_tile *palette;
    size_t palette_count;

    /* A world gives tiles back with no `cells`: carom_view_get_tiles reads them. It sets these
     * three instead, so that writing the shape back keeps its cells. Otherwise leave them zero. */
    bool cells_omitted;
    const void *stored;
    size_t stored_size;

    carom_id id; /* of the body that it is like */
} carom_shape;

/* What a cell with some value holds. */
typedef struct carom_tile {
    /* About the cell's centre, and within the cell; CAROM_SHAPE_NONE for all of it. Not a plane, a
     * mesh, a height field or tiles. */
    carom_shape shape;
    carom_vec3 one_way; /* as a body's is, and so in world space */
} carom_tile;

/* Start from carom_body_default. A world copies all that a body points to. */
typedef struct carom_body {
    carom_id id;
    carom_id parent; /* children move with it, and are disabled and removed with it */
    carom_shape shape;

    /* The place in the parent: scale, then rotate, then translate. */
    carom_vec3 pos;
    float angle;         /* radians from +x toward +y */
    carom_quat rotation; /* of any length but zero; kept normalised */
    carom_vec3 scale;    /* 2D: x and y, not zero, negative to mirror. 3D: x alone, > 0 */
    /* 3D: multiplies scale.x along each axis; not zero, negative to mirror. Unless the products are
     * equal and positive, the body may have no children, and no ball, capsule, cylinder or plane.
     * A world gives an even scale back in `scale` and any other here, with the other all ones. */
    carom_vec3 axis_scale;

    uint32_t layer; /* bits: what it is */
    uint32_t mask;  /* bits: what it pairs with */
    uint32_t group; /* bodies of one group, other than 0, never pair */
    bool enabled;   /* false hides it and its descendants from every query and pair */
    bool is_static; /* it seldom moves; two static bodies never pair */
    bool sensor;    /* it pairs but blocks nothing, and queries skip it unless asked */

    bool fast;          /* a tick reports what it passed through */
    float margin;       /* its contacts last until the bodies are further apart than this */
    uint32_t ttl;       /* the ticks that it has left; 0 for no end */
    carom_vec3 one_way; /* unless zero, it blocks only where a hit's normal points this way */

    /* For hit-testing. */
    float z;
    float stroke_width;
    bool visible, listening;
    bool filled; /* false: only its outline is hit */

    const void *data; /* the caller's own bytes */
    size_t data_size;
} carom_body;

/* An enabled body on layer 1 at the origin, with no shape and no parent. */
CAROM_API carom_body carom_body_default(carom_id id);

/* The fields of a body, as bits, for carom_world_update. */
enum {
    CAROM_KEY_PARENT = 1 << 0,
    CAROM_KEY_SHAPE = 1 << 1,
    CAROM_KEY_POS = 1 << 2,
    CAROM_KEY_TURN = 1 << 3,  /* angle or rotation */
    CAROM_KEY_SCALE = 1 << 4, /* scale and axis_scale */
    CAROM_KEY_LAYER = 1 << 5,
    CAROM_KEY_MASK = 1 << 6,
    CAROM_KEY_GROUP = 1 << 7,
    CAROM_KEY_ENABLED = 1 << 8,
    CAROM_KEY_STATIC = 1 << 9,
    CAROM_KEY_SENSOR = 1 << 10,
    CAROM_KEY_FAST = 1 << 11,
    CAROM_KEY_MARGIN = 1 << 12,
    CAROM_KEY_TTL = 1 << 13,
    CAROM_KEY_ONE_WAY = 1 << 14,
    CAROM_KEY_Z = 1 << 15,
    CAROM_KEY_STROKE_WIDTH = 1 << 16,
    CAROM_KEY_VISIBLE = 1 << 17,
    CAROM_KEY_LISTENING = 1 << 18,
    CAROM_KEY_DATA = 1 << 19,
    CAROM_KEY_FILLED = 1 << 20,
};

/* A body as a world reports it. Its pointers last until that world is next written or rewound. */
typedef struct carom_body_state {
    carom_body body;
    carom_vec3 world_pos;
    carom_vec3 world_axes[3]; /* where its local x, y and z unit vectors point */
    bool has_box;             /* false with no shape, or a plane */
    carom_aabb3 box;          /* tight around its own shape, in world space */
} carom_body_state;

CAROM_END_DECLS

#endif
