/* --tiles: the grid, its palette, and the bodies beside it. */
#include "levels.h"

#define SHAPED(id, shapes) TILE(id, "", SHAPES(shapes))
#define FLIPPED "2147483649"

static level_options tiles_options(void)
{
    level_options options = usual_options();
    options.tiles = true;
    return options;
}

static level *read_tiles(const char *text)
{
    return read_with(text, tiles_options());
}

TEST(a_layer_is_one_body_with_its_gids_as_values)
{
#define EARTH "<layer name='Earth' width='2' height='2' offsetx='4'>" CSV("2,3,0,2") "</layer>"
    level_options options = tiles_options();
    options.scale = 0.5;
    options.offset[1] = 100;
    level *level = read_with(
        MAP(SET(TILE(1, "", FLAG("solid", "true"))) ROW("Sky", 1, CSV("3")) EARTH), options);
    assert_int_equal(level->count, 1);
    assert_json(sent_key(level, 0, "pos"), "[2.0, 100.0]");
    assert_u32s(sent_shape_key(level, 0, "cells"), "2 0 0 2 ");
    json_t *shape = sent_key(level, 0, "shape");
    json_object_del(shape, "cells");
    assert_json(shape, JSON({"cell" : [ 8.0, 8.0 ], "size" : [ 2, 2 ], "type" : "tiles"}));
    plan plan;
    assert_true(plan_make(level, 9, 1000, &plan));
    json_t *summary = plan_summary(&plan, CAROM_NONE);
    assert_json(json_object_get(summary, "tiles"), JSON([ {"id" : 9, "layer" : "Earth"} ]));
    json_decref(summary);
    plan_free(&plan);
}

TEST(an_infinite_layers_grid_spans_its_chunks)
{
    level *level = read_tiles(
        MAP_WITH("infinite='1'",
                 SET("") "<layer name='Solid'><data encoding='csv'>"
                         "<chunk x='1' y='0' width='1' height='1'>5</chunk>"
                         "<chunk x='-1' y='-1' width='1' height='1'>6</chunk></data></layer>"));
    assert_json(sent_key(level, 0, "pos"), "[-16.0, -16.0]");
    assert_u32s(sent_shape_key(level, 0, "cells"), "6 0 0 0 0 5 ");
    assert_refused(
        read_tiles(MAP(SET("") "<layer name='Solid'><data encoding='csv'>"
                               "<chunk width='1' height='1'>5</chunk>"
                               "<chunk x='999' y='999' width='1' height='1'/></data></layer>")),
        "--tiles needs a grid of 1000 by 1000");
}

TEST(the_palette_has_every_tiles_shape_about_its_cells_centre)
{
#define CENTRED SHAPED(0, "<object x='4' y='6' width='8' height='4'/>")
#define BALL SHAPED(2, "<object width='8' height='8'><ellipse/></object>")
#define LINE SHAPED(3, "<object><polyline points='0,0 16,0'/></object>")
    level *level = read_tiles(MAP(SET(CENTRED BALL LINE) ROW("Art", 1, CSV("1"))));
    json_t *palette = sent_shape_key(level, 0, "palette");
    assert_json(json_array_get(palette, 0),
                JSON({"shape" : {"half" : [ 4.0, 2.0 ], "type" : "box"}}));
    assert_json(json_array_get(palette, 1), "{}");
    assert_json(
        json_array_get(palette, 2), JSON({
            "shape" :
                {"a" : [ -4.0, -4.0 ], "b" : [ -4.0, -4.0 ], "radius" : 4.0, "type" : "capsule"}
        }));
    assert_json(json_array_get(palette, 3),
                JSON({"shape" : {"points" : [ [ -8.0, -8.0 ], [ 8.0, -8.0 ] ], "type" : "chain"}}));
}

TEST(a_shape_that_touches_its_cells_edge_stays_inside_at_any_scale)
{
    const char *text = MAP(SET(SHAPED(0, "<object x='9' width='7' height='7'><ellipse/></object>"))
                               ROW("Art", 1, CSV("1")));
    level_options options = tiles_options();
    for (int i = 1; i < 200; i++) {
        options.scale = i / 73.0;
        level *level = read_with(text, options);
        assert_int_equal(level->count, 1);
        const level_grid *grid = level->bodies->shape.grid;
        json_t *ball = json_object_get(json_array_get(grid->palette, 0), "shape");
        double x = json_real_value(json_array_get(json_object_get(ball, "a"), 0));
        double reach = x + json_real_value(json_object_get(ball, "radius"));
        assert_true(reach <= grid->cell.x / 2);
        assert_near(reach, 8 * options.scale, 1e-5);
    }
}

TEST(flipped_and_high_tiles_take_values_beyond_the_tilesets)
{
#define HIGH "<tileset firstgid='70000' tilewidth='16' tileheight='16'/>"
#define LOW SET_WITH("tilewidth='16' tileheight='16' tilecount='4'", SHAPED_TILE)
    level *level = read_tiles(MAP(LOW HIGH ROW("Solid", 5, CSV(FLIPPED ",1,70000,5," FLIPPED))));
    assert_u32s(sent_shape_key(level, 0, "cells"), "6 1 7 5 6 ");
    json_t *flipped = json_array_get(sent_shape_key(level, 0, "palette"), 5);
    assert_json(json_object_get(json_object_get(flipped, "shape"), "points"),
                "[[1.0, -3.0], [7.0, -3.0], [7.0, -6.0], [1.0, -6.0]]");
}

TEST(what_a_palette_cannot_hold_stands_beside_the_grid)
{
#define TWO SHAPED(0, "<object width='2' height='2'/><object x='4' width='2' height='2'/>")
#define KINDS TILE(2, "type='Wet'", "") TILE(3, "type='Plank'", "")
    level *level = read_ruled(
        "a/b.tmx", MAP(SET(TWO SHAPED(1, SQUARE(1, "")) KINDS) ROW("Ground", 5, CSV("1,2,3,4,5"))),
        tiles_options(),
        NAMES("layer:Ground={\"layer\": 2}", "class:Wet={\"sensor\": true}",
              "class:Plank={\"one_way\": [0, -1]}"));
    assert_int_equal(level->count, 5);
    assert_json(level->bodies[0].keys, JSON({"layer" : 2}));
    assert_u32s(sent_shape_key(level, 0, "cells"), "0 0 0 4 5 ");
    assert_json(sent_shape_key(level, 0, "palette"), JSON([ {}, {}, {}, {"one_way" : [ 0, -1 ]} ]));
    assert_json(level->bodies[4].keys, JSON({"layer" : 2, "sensor" : true}));
}

TEST(a_grid_too_large_for_a_message_follows_in_blocks)
{
    level_grid grid = {.width = 7, .height = 5};
    for (size_t budget = 300; budget < 600; budget += 7) {
        size_t next = 0;
        for (plan_fill fill = {0}; plan_next_fill(&grid, budget, &fill);) {
            assert_int_equal(fill.y * grid.width + fill.x, next);
            assert_true(fill.x + fill.width <= grid.width);
            assert_true(fill.height == 1 || fill.width == grid.width);
            next += (size_t)fill.width * fill.height;
        }
        assert_int_equal(next, 35);
    }
}

TEST(other_grids_are_refused)
{
    assert_refused(read_tiles(MAP_WITH("orientation='staggered'", "")),
                   "--tiles needs an orthogonal map, and this one is staggered");
    assert_refused(read_text("a.obj", "v 0 0 0", tiles_options()),
                   "a.obj: --tiles is for the maps");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_layer_is_one_body_with_its_gids_as_values),
        cmocka_unit_test(an_infinite_layers_grid_spans_its_chunks),
        cmocka_unit_test(the_palette_has_every_tiles_shape_about_its_cells_centre),
        cmocka_unit_test(a_shape_that_touches_its_cells_edge_stays_inside_at_any_scale),
        cmocka_unit_test(flipped_and_high_tiles_take_values_beyond_the_tilesets),
        cmocka_unit_test(what_a_palette_cannot_hold_stands_beside_the_grid),
        cmocka_unit_test(a_grid_too_large_for_a_message_follows_in_blocks),
        cmocka_unit_test(other_grids_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
