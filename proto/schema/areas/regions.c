#include "proto/schema/rows.h"

#define AREA "regions"

#define ARGS probe_args
METHOD(QUERY, query, READ, "Find the bodies that a point, box, shape or body touches",
    TAKES(
        PROBE
        FLAG("sort", sort, false, "put the ids in ascending order")
        KEY("limit", INTEGER, limit, "keep only this many, the lowest", .mark = GIVEN_LIMIT)
        FLAG("within", within, false, "only bodies wholly inside the `box`")
        FILTER),
    RETURNS(ID, "an array of their ids, in any order", .flags = PROTO_ARRAY));
#undef ARGS

static const proto_record matches = {"Matches", "the bodies that each of many probes touches", HAS(
    FACT("counts", U32_COLUMN, "how many of `ids` belong to each probe in turn")
    FACT("ids", U32_COLUMN, "the bodies, probe after probe", OF(IDS)))};

#define ARGS query_many_args
METHOD(QUERY_MANY, query_many, READ, "Find the bodies that each of many boxes or circles touches",
    TAKES(
        KEY("boxes", F32_COLUMN, boxes, "the min and then the max of each probe", OF(BOXES), .flags = PROTO_ONE_OF)
        KEY("circles", F32_COLUMN, circles, "the centre and then the radius of each probe", OF(BALLS), .flags = PROTO_ONE_OF)
        FILTER),
    RETURNS(RECORD, NULL, .record = &matches));
#undef ARGS

static const proto_record parts = {"Parts", "some parts of one body", HAS(
    FACT("parts", U32_COLUMN, "the numbers of the triangles or cells, ascending")
    FACT("materials", U32_COLUMN, "the material of each, or none"))};

#define ARGS probe_args
METHOD(QUERY_PARTS, query_parts, READ, "Find the triangles or cells of a body that a probe touches",
    TAKES(
        NEEDED("of", ID, of, "a mesh, a height field or tiles", .flags = PROTO_SUBJECT)
        PROBE
        MOMENT(filter.moment.)),
    RETURNS(RECORD, NULL, .record = &parts));
#undef ARGS

#define ARGS carom_neighbour
const proto_record proto_neighbour = {"Neighbour", "a body near a point", TAKES(
    KEY("id", ID, id, "the body")
    KEY("distance", REAL, distance, "0 from inside")
    KEY("point", VEC, point, "the body's closest")
    PART_AND_MATERIAL())};
#undef ARGS

#define ARGS nearest_args
METHOD(NEAREST, nearest, READ, "Find the bodies nearest to a point",
    TAKES(
        KEY("point", VEC, nearest.point, "where to measure from, or its offset from `from`. One of the two is required",
            .mark = GIVEN_POINT, .flags = PROTO_LEADING)
        KEY("from", ID, nearest.from, "measure from where this body is now, and exclude it with its descendants",
            .mark = GIVEN_FROM)
        OPTION("k", INTEGER, k, 1, "the most bodies to return")
        KEY_OR("max_distance", REAL, nearest.max_distance, INFINITY, "look no further than this", .flags = PROTO_ENDLESS)
        OPTION("sight", BITS, nearest.sight, 0, "the layers whose bodies hide what is behind them")
        FILTER),
    RETURNS(RECORD, "up to `k` bodies, the closest first", .record = &proto_neighbour, .flags = PROTO_ARRAY));
#undef ARGS
