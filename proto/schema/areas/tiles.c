#include "proto/schema/rows.h"

#define AREA "tiles"

#define ARGS set_tiles_args
METHOD(SET_TILES, set_tiles, WRITE, "Change some cells of a `tiles` body, and of no other that shares them",
    TAKES(
        ONE_BODY
        KEY("parts", U32_COLUMN, edit.parts, "the numbers of the cells. Of repeats the last wins",
            COUNTED(edit.part_count), .flags = PROTO_ONE_OF)
        KEY("min", UVEC, edit.min, "the first cell of a block", .mark = GIVEN_MIN, .flags = PROTO_ONE_OF)
        KEY("size", UVEC, edit.size, "the block's cells along each axis", .mark = GIVEN_SIZE, .with = "min",
            .flags = PROTO_TOGETHER)
        KEY("values", U32_COLUMN, edit.values, "one for each of those cells, x fastest in a block",
            COUNTED(edit.value_count))
        KEY("value", COUNT, edit.value, "one for the whole block, in place of `values`", .mark = GIVEN_VALUE,
            .with = "min")),
    RETURNS(INTEGER, "the number of cells given"));
#undef ARGS

#define ARGS get_tiles_args
METHOD(GET_TILES, get_tiles, READ, "Read the cells of a `tiles` body",
    TAKES(
        ONE_BODY
        KEY("min", UVEC, min, "the first cell of a block; the grid's first unless given", .mark = GIVEN_MIN)
        KEY("size", UVEC, size, "the block's cells along each axis; up to the grid's end unless given",
            .mark = GIVEN_SIZE)
        MOMENT(moment.)),
    RETURNS(U32_COLUMN, "the values, x fastest"));
#undef ARGS
