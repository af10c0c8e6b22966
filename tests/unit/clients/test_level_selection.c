/* What is solid, what rules make of it, and what is said of the rest. */
#include "clients/cli/level/wire.h"
#include "levels.h"

#define NO FLAG("collides", "false")
#define YES FLAG("solid", "true")

/* The left edge of each body. */
#define assert_lefts(level, want) assert_string_equal(lefts_of(level), want)

static const char *lefts_of(const level *level)
{
    static char text[256];
    if (level_failed(level)) return level->error;
    text[0] = '\0';
    for (size_t i = 0; i < level->count; i++) {
        (void)snprintf(text + strlen(text), sizeof text - strlen(text), "%g ",
                       level->bodies[i].pos.x - level->bodies[i].shape.half.x);
    }
    return text;
}

#define RULED(text, ...) read_ruled("maps/one.tmx", text, usual_options(), NAMES(__VA_ARGS__))

static level *read_solid(const char *text, const char *layer)
{
    level_options options = usual_options();
    options.solid = NAMES(layer);
    return read_with(text, options);
}

TEST(a_false_layer_beats_its_name_and_its_tiles_shapes)
{
#define DENIED ROW("NoCollision", 3, NO CSV("1,2,3"))
#define FENCES OBJECTS("Fences", YES SQUARE(200, "") SQUARE(300, NO))
#define ART GROUP("name='Art'", NO OBJECTS("Collision", SQUARE(100, "")) FENCES)
    const char *text = MAP(SET(SHAPED_TILE TILE(1, "", YES)) DENIED ART);
    assert_lefts(read_map(text), "16 200 ");
    assert_lefts(read_solid(text, "Art"), "100 200 ");
}

TEST(a_solid_property_may_be_an_integer_or_text_but_no_reference)
{
#define INTEGERS SQUARE(1, PROPERTY("solid", "int", "2")) SQUARE(2, PROPERTY("solid", "int", "0"))
#define TEXTS                                                                                      \
    SQUARE(3, PROPERTY("solid", "string", "True")) SQUARE(4, PROPERTY("solid", "", "false"))
#define REFERENCES                                                                                 \
    SQUARE(5, PROPERTY("collision", "object", "9")) SQUARE(6, PROPERTY("collision", "object", "0"))
    assert_lefts(read_map(MAP(OBJECTS("Things", INTEGERS TEXTS REFERENCES))), "1 3 ");
    assert_lefts(read_map(MAP(OBJECTS("Solid", INTEGERS TEXTS REFERENCES))), "1 3 5 6 ");
}

TEST(parallax_counts_only_where_the_layer_is_named)
{
#define FAR GROUP("name='Far' parallaxy='0.5'", OBJECTS("Solid hills", THING(1, "type='Wall'", "")))
    const char *text = MAP(FAR OBJECTS("Solid", SQUARE(2, "")));
    assert_lefts(read_map(text), "2 ");
    assert_lefts(read_solid(text, "Far"), "1 ");
    assert_lefts(read_solid(text, "Solid hills"), "1 ");
    assert_lefts(RULED(text, "class:Wall={}"), "2 ");
    assert_lefts(RULED(text, "layer:Far={}"), "1 2 ");
}

TEST(damage_outside_the_chosen_layers_is_a_warning)
{
    const char *text =
        MAP(OBJECTS("Props", "<object template='lost.tx'/>") OBJECTS("Walls", SQUARE(1, "")));
    assert_lefts(read_solid(text, "Walls"), "1 ");
    assert_warned(read_solid(text, "Walls"), "lost.tx");
    assert_refused(read_solid(text, "Props"), "lost.tx");
}

TEST(each_kind_of_rule_matches_in_any_letter_case)
{
#define SEA GROUP("name='Sea'", OBJECTS("Deep", SQUARE(4, "") SQUARE(5, NO)))
#define NAMED THING(1, "type='Lava'", "") THING(2, "name='Öl=x'", "")
#define HURTING SQUARE(3, FLAG("hurts", "true")) SQUARE(6, FLAG("hurts", "false"))
    const char *text = MAP(OBJECTS("Things", NAMED HURTING) SEA);
    assert_lefts(RULED(text, "CLASS:lava={}"), "1 ");
    assert_lefts(RULED(text, "name:öL=X = {}"), "2 ");
    assert_lefts(RULED(text, "property:Hurts={}"), "3 ");
    assert_lefts(RULED(text, "layer:sea={}"), "4 ");
    assert_warned(RULED(text, "name:Sea={}", "class:Lava={}"), "the rule name:Sea matches nothing");
}

TEST(later_rules_win_key_by_key)
{
#define GATE(x, name) THING(x, "type='Gate' name='" name "'", NO)
    const char *text = MAP(OBJECTS("Things", GATE(1, "a") GATE(2, "b") GATE(3, "c")));
    level *level = RULED(text, "name:a=null", "class:Gate={\"layer\": 4, \"z\": 1, \"group\": 7}",
                         "name:b={\"layer\": 8, \"z\": null, \"data\": 5}", "name:c=null");
    assert_lefts(level, "1 2 ");
    assert_json(sent_key(level, 0, "z"), "1");
    assert_json(level->bodies[1].keys, JSON({"data" : 5, "group" : 7, "layer" : 8}));
}

TEST(a_point_needs_a_rule_and_is_offset_after_the_scale)
{
    const char *text = MAP(OBJECTS("Solid", "<object x='6' y='8' type='Spawn'><point/></object>"));
    assert_warned(read_map(text), "left out objects of class \"Spawn\": 1;");
    level_options options = usual_options();
    options.scale = 0.5;
    options.offset[0] = -10;
    assert_json(
        sent_body(read_ruled("a/b.tmx", text, options, NAMES("class:Spawn={}")), 0),
        JSON({"data" : {"class" : "Spawn", "layer" : "Solid"}, "id" : 0, "pos" : [ -7.0, 4.0 ]}));
}

TEST(tiles_merge_only_with_their_like_and_keep_one_way_faces)
{
#define SQUARE_OF(gids) "<layer name='Solid' width='3' height='2'>" CSV(gids) "</layer>"
    const char *text = MAP(SET(TILE(1, "type='Plank'", "")) SQUARE_OF("1,2,2,1,2,2"));
    assert_boxes(read_map(text), "0 0 48 32,");
    assert_boxes(RULED(text, "class:Plank={\"layer\": 2}"), "0 0 16 32,16 0 48 32,");
    assert_boxes(RULED(text, "class:Plank={\"one_way\": [0, -1]}"),
                 "0 0 16 32,16 0 48 16,16 16 48 32,");
    assert_int_equal(RULED(text, "class:Plank={\"static\": false}")->count, 5);
}

TEST(a_rule_can_pick_one_of_a_tiles_shapes)
{
#define TWO_SHAPES SHAPES(THING(1, "type='Top'", "") SQUARE(2, ""))
    level *level =
        RULED(MAP(SET(TILE(0, "", TWO_SHAPES)) ROW("Art", 1, CSV("1"))), "class:Top=null");
    assert_lefts(level, "2 ");
    assert_warned(level, "left out tiles in layer \"Art\": 1;");
}

TEST(what_has_a_shape_or_a_class_is_counted)
{
#define ZONES OBJECTS("Zones", SQUARE(0, "") SQUARE(0, "") "<object><point/></object>")
#define GRASS SET(TILE(1, "type='Grass'", "")) ROW("Art", 4, CSV("1,2,2,2"))
    assert_string_equal(
        warnings_of(read_map(MAP(GRASS ZONES OBJECTS("Solid", SQUARE(0, ""))))),
        "left out tiles of class \"Grass\": 3;left out objects in layer \"Zones\": 2;");
}

TEST(data_is_filled_to_the_byte_and_the_rest_is_counted)
{
    size_t largest = 0;
    for (int length = 900; length < 1000; length++) {
        char text[4096] = "", small[1024] = "";
        for (int i = 0; i < 16; i++) {
            (void)snprintf(small + strlen(small), 64, "<property name='%c' value=''/>", 'a' + i);
        }
        (void)snprintf(text, sizeof text,
                       MAP(OBJECTS("Solid", SQUARE(0, "<properties><property name='story' "
                                                      "value='%*s'/>%s</properties>"))),
                       length, "", small);
        level *level = read_map(text);
        json_t *data = sent_key(level, 0, "data");
        size_t size = wire_size(data), kept = json_object_size(json_object_get(data, "properties"));
        assert_in_range(size, 0, CAROM_MAX_DATA);
        assert_int_equal(kept < 17, strstr(warnings_of(level), "1 KiB") != NULL);
        if (size > largest) largest = size;
    }
    assert_int_equal(largest, CAROM_MAX_DATA);
}

TEST(a_bad_rule_is_told_why)
{
    const char *cases[][2] = {
        {"colour:A={}", "must start with class:"},
        {"class:A", "must end with ={...}"},
        {"class:A=[1]", "must end with ={...}"},
        {"class:={}", "needs a name"},
        {"class:A={", "not JSON"},
        {"class:A={\"id\": 1}", "cannot give an id"},
        {"class:\xFF={}", "UTF-8"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        rule rule;
        rule_problem problem;
        assert_false(rule_parse(cases[i][0], &rule, &problem));
        assert_holds(problem.text, cases[i][1]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_false_layer_beats_its_name_and_its_tiles_shapes),
        cmocka_unit_test(a_solid_property_may_be_an_integer_or_text_but_no_reference),
        cmocka_unit_test(parallax_counts_only_where_the_layer_is_named),
        cmocka_unit_test(damage_outside_the_chosen_layers_is_a_warning),
        cmocka_unit_test(each_kind_of_rule_matches_in_any_letter_case),
        cmocka_unit_test(later_rules_win_key_by_key),
        cmocka_unit_test(a_point_needs_a_rule_and_is_offset_after_the_scale),
        cmocka_unit_test(tiles_merge_only_with_their_like_and_keep_one_way_faces),
        cmocka_unit_test(a_rule_can_pick_one_of_a_tiles_shapes),
        cmocka_unit_test(what_has_a_shape_or_a_class_is_counted),
        cmocka_unit_test(data_is_filled_to_the_byte_and_the_rest_is_counted),
        cmocka_unit_test(a_bad_rule_is_told_why),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
