#include "levels.h"

TEST(objects_turn_about_their_origin)
{
#define TURNED(keys)                                                                               \
    MAP(SET("") OBJECTS("Collision", "<object x='100' y='50' width='40' height='10' " keys "/>"))
    assert_boxes(read_map(TURNED("rotation='90'")), "90 50 100 90,");
    assert_boxes(read_map(TURNED("rotation='90' gid='1'")), "100 50 110 90,");
    const level_body *slanted = read_map(TURNED("rotation='30'"))->bodies;
    assert_near(slanted->pos.x, 114.8205, 1e-4);
    assert_near(slanted->pos.y, 64.3301, 1e-4);
    assert_near(slanted->angle, 0.5235988, 1e-7);
    assert_near(slanted->shape.half.x, 20, 0);
    assert_near(slanted->shape.half.y, 5, 0);
}

TEST(a_tiles_shape_flips_with_it_the_diagonal_first)
{
    const char *want[] = {"1 2 7 5,",  "2 1 5 7,",   "1 11 7 14,",  "2 9 5 15,",
                          "9 2 15 5,", "11 1 14 7,", "9 11 15 14,", "11 9 14 15,"};
    for (unsigned flags = 0; flags < 16; flags++) {
        char text[512];
        (void)snprintf(text, sizeof text, MAP(SET(SHAPED_TILE) ROW("Art", 1, CSV("%u"))),
                       flags << 28 | 1);
        assert_boxes(read_map(text), want[flags / 2]);
    }
}

TEST(every_encoding_gives_the_same_cells)
{
#define BASE64(how, text) "<data encoding='base64' compression='" how "'>\n " text "\n</data>"
    const char *layers[] = {
        CSV("\r\n1,0,\r\n2\r\n"),
        "<data><tile gid='1'/><tile/><tile gid='2'/></data>",
        BASE64("", "AQAAAAAAAAACAAAA"),
        BASE64("zlib", "eJxjZIAAJiAGAAAgAAQ="),
        BASE64("gzip", "H4sIAAAAAAACA2NkgAAmIAYAi0J5SgwAAAA="),
        BASE64("zstd", "KLUv/SAMYQAAAQAAAAAAAAACAAAA"),
    };
    for (size_t i = 0; i < sizeof layers / sizeof *layers; i++) {
        for (int width = 2; width <= 4; width++) {
            char text[512];
            (void)snprintf(text, sizeof text,
                           MAP(SET("") "<layer name='Solid' width='%d' height='1'>%s</layer>"),
                           width, layers[i]);
            if (width == 3) assert_boxes(read_map(text), "0 0 16 16,32 0 48 16,");
            if (width != 3) assert_refused(read_map(text), "maps/one.tmx: layer \"Solid\": it has");
        }
    }
}

TEST(neighbouring_tiles_merge_across_chunks_at_any_scale)
{
    const char *text = MAP_WITH(
        "infinite='1'",
        SET("") "<layer name='Solid' width='9' height='9'><data encoding='csv'>"
                "<chunk x='0' y='-2' width='2' height='2'>1,0,1,0</chunk>"
                "<chunk x='-2' y='-2' width='2' height='2'>1,1,1,1</chunk></data></layer>" ROW(
                    "Unpainted", 9, CSV("")));
    assert_boxes(read_map(text), "-32 -32 16 0,");
    level_options options = usual_options();
    options.scale = 0.1;
    assert_boxes(read_with(text, options), "-3.2 -3.2 1.6 0,");
}

TEST(marks_come_from_properties_names_and_groups)
{
    assert_boxes(
        read_map(MAP(
            OBJECTS("Things", SQUARE(0, FLAG("Collides", "true")) SQUARE(20, "")
                                  SQUARE(40, FLAG("solidity", "true")))
                OBJECTS(
                    "My COLLIDERS",
                    SQUARE(60, "") SQUARE(80, FLAG("solid", "false")) SQUARE(90, "<point/>") SQUARE(
                        95, "<text>Hi</text>")) "<group name='Outer' "
                                                "offsetx='1000'>" FLAG(
                                                    "collidable",
                                                    "true") "<group "
                                                            "offsety="
                                                            "'4'"
                                                            ">" OBJECTS(
                                                                "A",
                                                                SQUARE(100,
                                                                       "")) "</group></group>")),
        "0 0 16 16,60 0 76 16,1100 4 1116 20,");
}

TEST(an_objects_property_overrides_its_tiles)
{
#define TILES                                                                                      \
    SET("<tile id='0'>" FLAG("solid", "false") "</tile><tile id='1'>" FLAG("solid",                \
                                                                           "true") "</tile>")
    assert_boxes(
        read_map(MAP(TILES OBJECTS(
            "Things",
            "<object gid='1' x='0' y='16'>" FLAG(
                "collides", "true") "</object>"
                                    "<object gid='2' x='20' y='16'>" FLAG(
                                        "collides", "false") "</object>"
                                                             "<object gid='2' x='40' y='16'/>")
                         ROW("Solid", 1, CSV("1")))),
        "0 0 16 16,40 0 56 16,");
}

TEST(chosen_layers_alone_count)
{
    const char *text = MAP(OBJECTS("Collision", SQUARE(0, "")) "<group name='Props'>" OBJECTS(
        "Crates", SQUARE(20, "") SQUARE(40, FLAG("solid", "false"))) "</group>");
    level_options options = usual_options();
    options.solid.names = (const char *[]){"Props", "crates"};
    options.solid.count = 1;
    assert_boxes(read_with(text, options), "20 0 36 16,");
    options.solid.count = 2;
    assert_refused(read_with(text, options),
                   "no layer \"crates\". The layers are: \"Collision\", \"Props\", \"Crates\"");
}

TEST(tiles_take_their_size_offset_and_alignment_from_the_tileset)
{
#define TALL(keys, body) SET_WITH("tilewidth='16' tileheight='32' " keys, body)
#define CELL(gid) ROW("Solid", 1, CSV(#gid))
    assert_boxes(read_map(MAP(TALL("", "<tileoffset x='2' y='3'/>") CELL(1))), "2 -13 18 19,");
    assert_boxes(read_map(MAP(TALL("", "") CELL(536870913))), "0 0 32 16,");
    assert_boxes(read_map(MAP(TALL("tilerendersize='grid'", "") CELL(1))), "0 0 16 16,");
    assert_boxes(
        read_map(MAP(TALL("tilerendersize='grid' fillmode='preserve-aspect-fit'", "") CELL(1))),
        "4 0 12 16,");
    assert_boxes(read_map(MAP(TALL(
                     "", "<tile id='0' width='4'><image width='9' height='5'/></tile>") CELL(1))),
                 "0 11 4 16,");
    assert_boxes(read_map(MAP(TALL("objectalignment='top'", SHAPED_TILE)
                                  OBJECTS("Art", "<object gid='1' width='32' height='32'/>"))),
                 "-14 2 -2 5,");
}

TEST(round_and_pointed_objects_keep_their_form)
{
    const level *level = read_map(MAP(
        OBJECTS("Solid",
                SQUARE(0, "<ellipse/>") "<object width='60' height='15'><ellipse/></object><object "
                                        "width='10' height='30'><capsule/></object>" SQUARE(
                                            5, "<polygon points='0,0 4,0 0,-3.5'/>")
                                            SQUARE(0, "<polyline points='0,0 4,0 0,3'/>"))));
    assert_int_equal(level->count, 5);
    const level_body *bodies = level->bodies;
    assert_int_equal(bodies[0].shape.type, LEVEL_CIRCLE);
    assert_near(bodies[0].shape.radius * bodies[0].scale.y, 8, 0);
    assert_near(bodies[1].shape.radius * bodies[1].scale.x, 30, 0);
    assert_near(bodies[1].shape.radius * bodies[1].scale.y, 7.5, 0);
    assert_int_equal(bodies[2].shape.type, LEVEL_CAPSULE);
    assert_near(bodies[2].pos.y + bodies[2].shape.b.y, 25, 0);
    assert_int_equal(bodies[3].shape.type, LEVEL_POLYGON);
    assert_near(bodies[3].pos.x + bodies[3].shape.points[1].x, 9, 0);
    assert_near(bodies[3].shape.points[2].y, -3.5, 0);
    assert_int_equal(bodies[4].shape.type, LEVEL_CHAIN);
}

TEST(a_turned_shape_in_a_stretched_tile_is_sheared)
{
    const level_body *piece =
        read_map(MAP(SET("<tile id='0'>" SHAPES(
                     "<object x='8' width='2' height='4' rotation='45'/>") "</tile>")
                         OBJECTS("Art", "<object gid='1' y='16' width='48' height='16'/>")))
            ->bodies;
    assert_int_equal(piece->shape.point_count, 4);
    assert_near(piece->pos.x + piece->shape.points[0].x, 3 * (8 - sqrt(2)), 1e-5);
    assert_near(piece->pos.y + piece->shape.points[0].y, 3 * sqrt(2), 1e-5);
}

TEST(templates_and_tilesets_are_found_from_the_file_that_names_them)
{
    const char *files[] = {"maps/things/crate.tx",
                           "<template><tileset firstgid='5' source='set.tsj'/><object gid='6' "
                           "width='8' height='8'>" FLAG("solid", "true") "</object></template>",
                           "maps/things/set.tsj",
                           "\xEF\xBB\xBF{\"tilewidth\": 16, \"tileheight\": 16}",
                           "maps/bad.tsx",
                           "<tileset>\n<tile>",
                           NULL};
    level_options options = with_files(files);
#define CRATE(keys, body) "<object template='things\\crate.tx' y='8' " keys ">" body "</object>"
    assert_boxes(read_with(MAP(OBJECTS("Art", CRATE("", "") CRATE("x='20' width='2'", "")
                                                  CRATE("x='40'", FLAG("solid", "false")))),
                           options),
                 "0 0 8 8,20 0 22 8,");
    assert_refused(read_with(MAP("<tileset firstgid='1' source='bad.tsx'/>"), options),
                   "maps/bad.tsx:2: damaged XML");
    assert_refused(read_with(MAP("<tileset firstgid='1' source='things/crate.tx'/>"), options),
                   "crate.tx should be a tileset");
    assert_refused(read_with(MAP(OBJECTS("A", "<object template='lost.tx'/>")), options),
                   "cannot read the template maps/lost.tx: no such file");
}

TEST(json_is_read_in_its_present_and_its_old_form)
{
#define TMJ(tiles)                                                                                 \
    "{\"tilewidth\": 16, \"tileheight\": 16, \"tilesets\": [{\"firstgid\": 1, \"tilewidth\": 16, " \
    "\"tileheight\": 16, " tiles "}], \"layers\": [{\"type\": \"tilelayer\", \"width\": 2, "       \
    "\"height\": 1, \"data\": [1, 2684354562]}]}"
    assert_boxes(
        read_map(TMJ(
            "\"tiles\": [{\"id\": 1, \"properties\": [{\"name\": \"solid\", \"value\": true}]}]")),
        "16 0 32 16,");
    assert_boxes(read_map(TMJ("\"tileproperties\": {\"1\": {\"solid\": \"true\"}}")),
                 "16 0 32 16,");
}

TEST(what_cannot_be_read_is_named)
{
    const char *cases[][2] = {
        {"", "the file is empty"},
        {"PK", "neither XML nor a JSON object"},
        {"{\n\"layers\": [", "one.tmx:2: damaged JSON"},
        {"{}", "not a Tiled map"},
        {SET(""), "its type is \"tileset\", not \"map\""},
        {MAP_WITH("orientation='round'", ""), "or hexagonal, got \"round\""},
        {MAP(OBJECTS("Spawns", SQUARE(0, ""))), "The layers are: \"Spawns\""},
        {MAP(OBJECTS("Solid", SQUARE(5e9, ""))), "object 7: a shape lies beyond 1e9"},
        {MAP(OBJECTS("Solid", SQUARE(nan, ""))), "x must be a number, got \"nan\""},
        {MAP(OBJECTS("Solid", SQUARE(0, "<polygon points='0,0 1;2'/>"))), "got \"1;2\""},
        {MAP(OBJECTS("Solid", SQUARE(0, "<polygon/>"))), "its points are missing"},
        {MAP(CELL(1)), "no tileset has the tile with gid 1"},
        {MAP(SET("") CELL(4294967296)), "tile 1 is no gid"},
        {MAP(SET("") ROW("A", 1, "")), "its tile data is missing"},
        {MAP(SET("") ROW("A", 1, BASE64("", "AQ*A"))), "base64 is damaged"},
        {MAP(SET("") ROW("A", 1, BASE64("zlib", "AQAA"))), "zlib data is damaged"},
        {MAP(SET("") ROW("A", 1, BASE64("lzma", "AQAA"))), "got \"lzma\""},
        {MAP(SET("") ROW("A", 4000000000, CSV("1"))), "more than 100000 tiles"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        assert_refused(read_map(cases[i][0]), cases[i][1]);
    }
}

TEST(every_cut_of_a_file_is_refused)
{
    char text[] = MAP(SET(SHAPED_TILE) CELL(1));
    for (size_t size = sizeof text - 1; size-- > 0;) {
        text[size] = '\0';
        assert_refused(read_map(text), "maps/one.tmx");
    }
}

TEST(a_built_in_tileset_has_nothing_solid)
{
#define BUILT_IN "<tileset firstgid='9' source=':/automap-tiles.tsx'/>"
    assert_boxes(read_map(MAP(SET("") BUILT_IN ROW("Solid", 2, CSV("9,1")))), "16 0 32 16,");
}

/* "x,y " for each of the body's points in the level. */
static const char *outline_of(const level *level, size_t index)
{
    static char text[256];
    if (level_failed(level)) return level->error;
    const level_body *body = &level->bodies[index];
    text[0] = '\0';
    for (size_t i = 0; i < body->shape.point_count; i++) {
        carom_vec2 point = body->shape.points[i];
        (void)snprintf(text + strlen(text), sizeof text - strlen(text), "%.4g,%.4g ",
                       body->pos.x + point.x, body->pos.y + point.y);
    }
    return text;
}

#define LINE(keys) "<object " keys "><polyline points='0,0 10,0'/></object>"

TEST(an_isometric_map_is_read_as_it_is_drawn)
{
#define ISOMETRIC(body)                                                                            \
    "<map orientation='isometric' height='3' tilewidth='40' tileheight='20'>" body "</map>"
    level *level = read_map(ISOMETRIC(SET("") ROW("Solid", 2, CSV("0,1"))));
    assert_string_equal(outline_of(level, 0), "80,10 100,20 80,30 60,20 ");
    level = read_map(ISOMETRIC(OBJECTS("Solid", LINE("y='20'") LINE("rotation='90'"))));
    assert_string_equal(outline_of(level, 0), "40,10 50,15 ");
    assert_string_equal(outline_of(level, 1), "60,0 55,10 ");
    assert_boxes(read_map(ISOMETRIC(SET("") OBJECTS("Solid", "<object gid='1' x='20'/>"))),
                 "72 -6 88 10,");
#define ON_A_GRID                                                                                  \
    "<grid orientation='isometric' width='16' height='8'/>" TILE(0, "", SHAPES(LINE("")))
    level = read_map(ISOMETRIC(SET(ON_A_GRID) CELL(1)));
    assert_string_equal(outline_of(level, 0), "48,12 58,17 ");
}

TEST(staggered_and_hexagonal_cells_shift_by_their_axis_and_index)
{
    const char *cases[][2] = {
        {"orientation='staggered' hexsidelength='4'", "32,5 40,10 32,15 24,10 "},
        {"orientation='staggered' staggerindex='even'", "24,5 32,10 24,15 16,10 "},
        {"orientation='hexagonal' hexsidelength='4'", "32,7 40,10 40,14 32,17 24,14 24,10 "},
        {"orientation='hexagonal' hexsidelength='4' staggeraxis='x'",
         "10,20 16,25 20,25 26,20 20,15 16,15 "},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        char text[512];
        (void)snprintf(text, sizeof text,
                       "<map %s tilewidth='17' tileheight='10' width='2' height='2'>" SET(
                           "") "<layer name='Solid'>" CSV("0,0,0,1") "</layer></map>",
                       cases[i][0]);
        assert_string_equal(outline_of(read_map(text), 0), cases[i][1]);
    }
}

TEST(a_tile_on_a_hexagonal_map_turns_by_sixths)
{
#define SPOKE SET(TILE(0, "", SHAPES(LINE("x='8' y='8'"))))
#define TURNED_BY(gid) read_map(MAP_WITH("orientation='hexagonal'", SPOKE CELL(gid)))
    assert_string_equal(outline_of(TURNED_BY(536870913), 0), "8,8 13,16.66 ");
    assert_string_equal(outline_of(TURNED_BY(268435457), 0), "8,8 3,16.66 ");
}

#define PROJECT(class)                                                                             \
    "{\"propertyTypes\": [{\"name\": \"" class "\", \"members\": [{\"name\": \"solid\", "          \
                                               "\"value\": true}]}]}"

TEST(classes_come_from_the_nearest_project)
{
#define CLASSED                                                                                    \
    THING(0, "type='Wall'", "")                                                                    \
    THING(20, "class='Hedge'", "") THING(40, "type='Wall'", FLAG("collides", "false"))
    const char *text = MAP(SET(TILE(0, "type='Wall'", ""))
                               OBJECTS("Things", CLASSED "<object gid='1' x='60' y='16'/>"));
    const char *files[] = {"a/far.tiled-project", PROJECT("Wall"), "a/b/near.tiled-project",
                           PROJECT("Hedge"), NULL};
    assert_boxes(read_text("a/b/c/map.tmx", text, with_files(files)), "20 0 36 16,");
    assert_boxes(read_text("a/c/map.tmx", text, with_files(files)), "0 0 16 16,60 0 76 16,");
    files[3] = "{\"propertyTypes\": [";
    assert_warned(read_text("a/b/map.tmx", text, with_files(files)),
                  "a/b/near.tiled-project:1: damaged JSON");
}

TEST(data_has_typed_values_from_the_template_and_the_object)
{
    const char *files[] = {
        "maps/crate.tx",
        "<template><object name='crate' type='Crate' width='2'><properties>"
        "<property name='hits' type='int' value='5'/><property name='mass' type='float' value='2'/>"
        "<property name='code' value='12'/><property name='stops' type='list'>"
        "<item type='object' value='3'/></property></properties></object></template>",
        NULL};
#define OVERRIDING "<object template='crate.tx'>" PROPERTY("hits", "int", "9") "</object>"
    json_t *data =
        sent_key(read_with(MAP(OBJECTS("Solid", OVERRIDING)), with_files(files)), 0, "data");
    assert_json(json_object_get(data, "properties"),
                JSON({"code" : "12", "hits" : 9, "mass" : 2.0, "stops" : [3]}));
    json_object_del(data, "properties");
    assert_json(data, JSON({"class" : "Crate", "layer" : "Solid", "name" : "crate"}));
}

TEST(a_world_places_listed_and_matching_maps_once)
{
    const char *room = MAP(OBJECTS("Solid", SQUARE(0, "")));
    const char *files[] = {"w/r1_0.tmx", room,         "w/r2_-1.tmx", room, "w/r2_-1.tmx.bak",
                           room,         "w/r9_9.tmx", MAP(""),       NULL};
#define WORLD(text) read_text("w/all.world", text, with_files(files))
    assert_boxes(
        WORLD(JSON({
            "maps" : [ {"fileName" : "r1_0.tmx", "y" : 7} ],
            "patterns" :
                [ {"regexp" : "r(\\d+)_(-?\\d+)\\.tmx", "multiplierX" : 50, "offsetY" : 3} ]
        })),
        "0 7 16 23,100 2 116 18,");
    assert_refused(WORLD(JSON({"maps" : [ {"fileName" : "lost.tmx"} ]})), "the map w/lost.tmx");
    assert_refused(WORLD(JSON({"patterns" : [ {"regexp" : "r(\\d"} ]})), "is damaged");
    assert_refused(WORLD(JSON({"patterns" : [ {"regexp" : "r(\\d)"} ]})), "must capture x and y");
    assert_refused(WORLD("{}"), "w/all.world: the world has no maps");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(objects_turn_about_their_origin),
        cmocka_unit_test(a_tiles_shape_flips_with_it_the_diagonal_first),
        cmocka_unit_test(every_encoding_gives_the_same_cells),
        cmocka_unit_test(neighbouring_tiles_merge_across_chunks_at_any_scale),
        cmocka_unit_test(marks_come_from_properties_names_and_groups),
        cmocka_unit_test(an_objects_property_overrides_its_tiles),
        cmocka_unit_test(chosen_layers_alone_count),
        cmocka_unit_test(tiles_take_their_size_offset_and_alignment_from_the_tileset),
        cmocka_unit_test(round_and_pointed_objects_keep_their_form),
        cmocka_unit_test(a_turned_shape_in_a_stretched_tile_is_sheared),
        cmocka_unit_test(templates_and_tilesets_are_found_from_the_file_that_names_them),
        cmocka_unit_test(json_is_read_in_its_present_and_its_old_form),
        cmocka_unit_test(what_cannot_be_read_is_named),
        cmocka_unit_test(every_cut_of_a_file_is_refused),
        cmocka_unit_test(a_built_in_tileset_has_nothing_solid),
        cmocka_unit_test(an_isometric_map_is_read_as_it_is_drawn),
        cmocka_unit_test(staggered_and_hexagonal_cells_shift_by_their_axis_and_index),
        cmocka_unit_test(a_tile_on_a_hexagonal_map_turns_by_sixths),
        cmocka_unit_test(classes_come_from_the_nearest_project),
        cmocka_unit_test(data_has_typed_values_from_the_template_and_the_object),
        cmocka_unit_test(a_world_places_listed_and_matching_maps_once),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
