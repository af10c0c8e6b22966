#include "proto/schema/rows.h"

#define AREA "picking"

/* By tester_choice. */
static const char *const testers[] = {"geometric", "screen", NULL};
const char *const proto_pick_types[] = {"fill", "stroke", "bounds", "vertex", NULL};

#define SUBTREE(in) \
    KEY_OR("root", ID, in root, CAROM_NONE, "look only at this body's descendants", .flags = PROTO_OR_NONE) \
    FLAG("deep", in deep, true, "`false` looks only at the children of `root`, or at bodies with no parent")

#define ARGS carom_pick
const proto_record proto_pick = {"Pick", "a body under a point", TAKES(
    KEY("id", ID, id, "the body")
    KEY("type", CHOICE, type, "which part of it was hit", .choices = proto_pick_types)
    KEY("world_point", VEC2, world_point, "the point in world space")
    KEY("local_point", VEC2, local_point, "the point in the body's own space")
    KEY("vertex_index", COUNT, vertex_index, "the vertex, if one was hit", .flags = PROTO_SOMETIMES))};
#undef ARGS

#define ARGS hittest_args
METHOD(HITTEST, hittest, READ, "Pick what is under a point in a 2D world",
    TAKES(
        NEEDED("point", VEC2, hittest.point, "the pointer, in world space")
        OPTION("tolerance", REAL, hittest.tolerance, 0, "how many screen pixels the pointer may be off")
        OPTION("pixel_size", REAL, hittest.pixel_size, 1, "the size of a screen pixel in world units")
        FLAG("vertices", hittest.vertices, false, "hit corners. Circles and capsules have none")
        FLAG("fill", hittest.fill, true, "hit interiors")
        FLAG("stroke", hittest.stroke, true, "hit outlines")
        FLAG("bounds", hittest.bounds, false, "hit the box around a shape in its own space")
        SUBTREE(hittest.)
        FLAG("all", hittest.all, false, "return an array of all hits, from the top down")
        OPTION("tester", CHOICE, tester, TESTER_GEOMETRIC, "`\"screen\"` keeps the tolerance round under an uneven scale",
            .choices = testers)
        FILTER_NOW(hittest.filter.)),
    RETURNS(RECORD, "the topmost body, if there is one", .record = &proto_pick, .flags = PROTO_SOMETIMES),
    MODES({"all", NULL, RETURNS(RECORD, "every body there, topmost first", .record = &proto_pick, .flags = PROTO_ARRAY)}));
#undef ARGS

#define ARGS select_args
METHOD(SELECT, select, READ, "Pick all that is drawn in a box or a lasso, in a 2D world",
    TAKES(
        KEY("box", BOX, box, "select in this box", .mark = GIVEN_BOX, .flags = PROTO_ONE_OF)
        KEY("lasso", POINTS, selection.lasso, "select inside these 3 or more points, by the even-odd rule",
            COUNTED(selection.lasso_count), .mark = GIVEN_SHAPE, .flags = PROTO_ONE_OF)
        FLAG("within", selection.within, false, "only the bodies that are drawn nowhere else")
        SUBTREE(selection.)
        FILTER_NOW(selection.filter.)),
    RETURNS(ID, "an array of their ids, topmost first", .flags = PROTO_ARRAY));
#undef ARGS
