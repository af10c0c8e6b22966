/* Each type of shape, with its keys. Requests are read, and replies written, by these rows alone. */
#include "proto/schema/rows.h"

#define ARGS carom_tile
static const proto_record tile = {"Tile", "what a cell of `tiles` with some value holds", TAKES(
    KEY("shape", SHAPE, shape, "about the cell's centre, and inside the cell; the whole cell unless given. No plane, "
        "mesh, height field or tiles", .flags = PROTO_SOMETIMES)
    KEY("one_way", VEC, one_way, "as a body's, and so in world space", .flags = PROTO_SOMETIMES | PROTO_NOT_ZERO | PROTO_CLEARABLE))};
#undef ARGS

#define ARGS carom_shape
#define SHAPE(word, constant, ...) {.name = PROTO_TEXT(word), .type = CAROM_SHAPE_##constant, HELP __VA_ARGS__}

const proto_shape_form proto_shape_forms[] = {
    SHAPE("box", BOX, "a solid box around the origin. For `hittest`, vertex 0 is (-x, -y) and vertex 1 is (+x, -y)",
        TAKES(NEEDED("half", VEC, half, "how far it reaches to each side"))),

    SHAPE("circle", BALL, "a solid disc, or in 3D a `sphere`. With radius 0 it is a point", .named_in = 2,
        TAKES(NEEDED("radius", REAL, radius, "from the origin"))),

    SHAPE("sphere", BALL, "a solid ball, or in 2D a `circle`", .named_in = 3,
        TAKES(NEEDED("radius", REAL, radius, "from the origin"))),

    SHAPE("capsule", CAPSULE, "all within `radius` of the segment from `a` to `b`",
        TAKES(
            NEEDED("a", VEC, a, "one end of its axis")
            NEEDED("b", VEC, b, "the other end")
            NEEDED("radius", REAL, radius, "around the axis"))),

    SHAPE("segment", SEGMENT, "a line between two points, with no interior",
        TAKES(
            NEEDED("a", VEC, a, "one end")
            NEEDED("b", VEC, b, "the other end"))),

    SHAPE("chain", CHAIN, "segments through 2 or more points, and back to the first if `closed`. It has no interior",
        .flags = PROTO_ONLY_2D,
        TAKES(
            NEEDED("points", POINTS, points, "in order", COUNTED(point_count))
            FLAG("closed", closed, false, "join the last point to the first"))),

    SHAPE("polygon", POLYGON, "3 or more points in either direction, and their interior. It may be concave, repeat "
        "points or cross itself, where the even-odd rule decides what is inside", .flags = PROTO_ONLY_2D,
        TAKES(
            NEEDED("points", POINTS, points, "its outline", COUNTED(point_count))
            KEY("holes", RINGS, hole_rings, "more outlines, of 3 or more points each. The even-odd rule covers them "
                "all, and vertex numbers run on through them", .flags = PROTO_SOMETIMES))),

    SHAPE("triangle", TRIANGLE, "two-sided, with no interior", .flags = PROTO_ONLY_3D,
        TAKES(
            NEEDED("a", VEC, a, "the first corner")
            NEEDED("b", VEC, b, "the second corner")
            NEEDED("c", VEC, c, "the third corner"))),

    SHAPE("plane", PLANE, "two-sided and endless, with no interior", .flags = PROTO_ONLY_3D,
        TAKES(
            NEEDED("normal", VEC, normal, "at right angles to it")
            NEEDED("point", VEC, point, "any point on it"))),

    SHAPE("mesh", MESH, "two-sided triangles with no interior, from an f32 column of vecs and a u32 column with three "
        "to a triangle", .flags = PROTO_ONLY_3D,
        TAKES(
            NEEDED("vertices", F32_COLUMN, vertices, "the corners", OF(VECS), COUNTED(vertex_count))
            NEEDED("indices", U32_COLUMN, indices, "three vertices for each triangle", COUNTED(index_count))
            KEY("materials", MATERIALS, materials, "a number up to 65,535 for each triangle", .flags = PROTO_SOMETIMES))),

    SHAPE("hull", HULL, "the solid convex hull of 1 to 4,096 points. They may repeat, lie inside, or lie in one plane "
        "or line", .flags = PROTO_ONLY_3D,
        TAKES(NEEDED("points", POINTS, vertices, "in any order", COUNTED(vertex_count)))),

    SHAPE("cylinder", CYLINDER, "solid and round, with flat ends", .flags = PROTO_ONLY_3D,
        TAKES(
            NEEDED("a", VEC, a, "the centre of one end")
            NEEDED("b", VEC, b, "the centre of the other, which must differ")
            NEEDED("radius", REAL, radius, "around the axis"))),

    SHAPE("heightfield", HEIGHTFIELD, "terrain: a grid of heights along y, from the origin toward +x and +z. It acts as "
        "a mesh of two triangles a cell", .flags = PROTO_ONLY_3D,
        TAKES(
            NEEDED("size", UVEC2, size, "the samples along x and along z; 2 or more each, and at most 2^26 in all")
            NEEDED("cell", VEC2, cell, "the distance between samples along x and along z")
            NEEDED("heights", F32_COLUMN, heights, "one for each sample, x fastest", COUNTED(height_count))
            KEY("holes", U32_COLUMN, holes, "the cells to leave out, numbered x fastest", COUNTED(hole_count),
                .flags = PROTO_SOMETIMES)
            KEY("materials", MATERIALS, materials, "a number up to 65,535 for each cell", .flags = PROTO_SOMETIMES))),

    SHAPE("tiles", TILES, "a grid of cells that can be edited, and in 3D voxels. It starts at the origin, and acts as the "
        "union of its cells",
        TAKES(
            NEEDED("size", UVEC, size, "the cells along each axis, and at most 2^28 in all", .flags = PROTO_NOT_ZERO)
            NEEDED("cell", VEC, cell, "the size of one cell")
            KEY("cells", U32_COLUMN, cells, "a value up to 65,535 for each, x fastest, where 0 is empty; all 0 unless given",
                COUNTED(cell_count), .flags = PROTO_ONLY_SENT)
            KEY("palette", RECORD, palette, "what the values from 1 up hold. One past its end is a whole solid cell",
                .record = &tile, .most = CAROM_MAX_TILE_VALUE, COUNTED(palette_count), .flags = PROTO_ARRAY | PROTO_SOMETIMES)
            RETURNED("cells_omitted", BOOL, cells_omitted, "the cells are left out, and `get_tiles` reads them"))),

    SHAPE("like", LIKE, "the shape that another body of the world has at that moment, which may be earlier in the same "
        "`insert_many`. Later changes to either body do not reach the other", .flags = PROTO_ONLY_SENT,
        TAKES(NEEDED("id", ID, id, "the body that has the shape"))),
};

const size_t proto_shape_form_count = sizeof proto_shape_forms / sizeof *proto_shape_forms;
