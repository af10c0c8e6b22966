#include "levels.h"

#define CAVE LEVELS "cave.ldtk"
#define CRATE "0 0 2 2,"
#define MOUTH CRATE "0 8 24 16,"
#define DEPTHS "33 2 41 10,"

static level *read_changed(const char *from, const char *to)
{
    return read_text(CAVE, fixture_with(CAVE, from, to), usual_options());
}

static level *read_cave(level_options options, name_list rules)
{
    return read_ruled(CAVE, fixture_with(CAVE, NULL, NULL), options, rules);
}

TEST(levels_lie_as_their_layout_says)
{
    assert_boxes(read_changed(NULL, NULL), MOUTH DEPTHS);
    assert_boxes(read_changed("LinearHorizontal", "LinearVertical"), MOUTH "9 18 17 26,");
    assert_boxes(read_changed("LinearHorizontal", "Free"), "-1 -1 1 1,-1 7 23 15,8 1 16 9,");
    assert_string_equal(
        warnings_of(read_changed(NULL, NULL)),
        "left out entities of class \"Door\": 1;left out tiles in layer \"Solid_backdrop\": 1;");
}

TEST(a_chosen_level_keeps_its_place)
{
    level_options options = usual_options();
    options.levels = NAMES("Depths");
    assert_boxes(read_cave(options, (name_list){0}), DEPTHS);
    options.levels = NAMES("Depths", "Attic");
    assert_refused(read_cave(options, (name_list){0}),
                   "no level \"Attic\". The levels are: \"Mouth\", \"Depths\"");
    assert_refused(read_with(MAP(""), options), "--level names levels of an LDtk project");
}

TEST(entities_and_values_have_classes)
{
    level *level = read_cave(usual_options(), NAMES("class:door={}", "class:Water=null"));
    assert_boxes(level, "10 0 14 8," CRATE "0 8 16 16," DEPTHS);
    assert_json(json_object_get(sent_key(level, 0, "data"), "properties"),
                JSON({"hits" : 3, "label" : "grön", "weight" : 2.0}));
}

TEST(each_levels_layer_is_a_grid)
{
    level_options options = usual_options();
    options.tiles = true;
    level *level = read_cave(options, (name_list){0});
    assert_u32s(sent_shape_key(level, 1, "cells"), "0 0 0 1 1 2 ");
    assert_json(sent_key(level, 2, "pos"), "[25.0, 2.0]");
    assert_json(level->bodies[2].shape.grid->source,
                JSON({"layer" : "Collisions", "level" : "Depths"}));
}

TEST(several_worlds_are_read_with_a_warning)
{
    const char *text = JSON({
        "worlds" : [
            {"levels" : [ {"worldX" : 5, "externalRelPath" : "rooms/depths.ldtkl"} ]},
            {"levels" : [ {"externalRelPath" : "rooms\\depths.ldtkl"} ]}
        ]
    });
    assert_boxes(read_text(CAVE, text, usual_options()), "14 2 22 10,9 2 17 10,");
    assert_warned(read_text(CAVE, text, usual_options()), "several worlds or depths");
}

TEST(damage_is_named)
{
    const char *cases[][3] = {
        {"[0, 0, 0, 1, 1, 2]", "[0, 1]",
         "cave.ldtk: level \"Mouth\": layer \"Collisions\": it has 2 cells, but its size is 6"},
        {"1, 1, 2]", "1, 1, -2]", "a cell's value must be a whole number"},
        {"intGridCsv", "intGrid", "save the project with LDtk 1.0 or later"},
        {"\"__gridSize\": 8", "\"__gridSize\": 0", "__gridSize must be above 0"},
        {"[12, 8]", "[12]", "an entity's px must be two numbers"},
        {"depths.ldtkl", "lost.ldtkl", "rooms/lost.ldtkl: no such file"},
        {"\"rooms/depths.ldtkl\"", "null", "level \"Depths\": it has no layerInstances"},
        {"\"levels\"", "\"other\"", "the project has no levels"},
        {"\"defs\"", "\"layerInstances\"", "import its .ldtk project"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        assert_refused(read_changed(cases[i][0], cases[i][1]), cases[i][2]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(levels_lie_as_their_layout_says),
        cmocka_unit_test(a_chosen_level_keeps_its_place),
        cmocka_unit_test(entities_and_values_have_classes),
        cmocka_unit_test(each_levels_layer_is_a_grid),
        cmocka_unit_test(several_worlds_are_read_with_a_warning),
        cmocka_unit_test(damage_is_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
