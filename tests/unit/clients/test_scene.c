/* glTF and FBX. */
#include "clients/cli/level/model/transform.h"
#include "levels.h"

#define YARD LEVELS "yard.gltf"
#define RAMP LEVELS "ramp.fbx"

static level *read_changed(const char *path, const char *from, const char *to)
{
    return read_text(path, fixture_with(path, from, to), usual_options());
}

/* Where the body's keys put a point of its shape. */
static carom_vec3 placed(const level_body *body, carom_vec3 local)
{
    double x = local.x * body->scale.x, y = local.y * body->scale.y, z = local.z * body->scale.z;
    carom_quat q = body->rotation;
    double u = 2 * (q.y * z - q.z * y), v = 2 * (q.z * x - q.x * z), w = 2 * (q.x * y - q.y * x);
    return (carom_vec3){(float)(body->pos.x + x + q.w * u + q.y * w - q.z * v),
                        (float)(body->pos.y + y + q.w * v + q.z * u - q.x * w),
                        (float)(body->pos.z + z + q.w * w + q.x * v - q.y * u)};
}

/* The bounds of a body in the world, to a hundredth. */
static const char *bounds_of(const level *level, size_t index)
{
    static char text[128];
    if (level_failed(level)) return level->error;
    const level_body *body = &level->bodies[index];
    const bytes *vertices = &level->meshes[body->shape.mesh].vertices;
    double ends[6] = {1e9, 1e9, 1e9, -1e9, -1e9, -1e9};
    for (size_t i = 0; i < vertices->size / sizeof(carom_vec3); i++) {
        carom_vec3 point = placed(body, ((const carom_vec3 *)(void *)vertices->data)[i]);
        const double at[3] = {point.x, point.y, point.z};
        for (int axis = 0; axis < 3; axis++) {
            ends[axis] = fmin(ends[axis], round(at[axis] * 100) / 100 + 0.0);
            ends[3 + axis] = fmax(ends[3 + axis], round(at[axis] * 100) / 100 + 0.0);
        }
    }
    (void)snprintf(text, sizeof text, "%g %g %g, %g %g %g", ends[0], ends[1], ends[2], ends[3],
                   ends[4], ends[5]);
    return text;
}

/* Six times the volume, which is positive if the fronts face outward. */
static double volume_of(const level_mesh *mesh)
{
    const carom_vec3 *vertices = (const carom_vec3 *)(void *)mesh->vertices.data;
    const uint32_t *corners = (const uint32_t *)(void *)mesh->indices.data;
    double sum = 0;
    for (size_t i = 0; i < mesh->indices.size / sizeof *corners; i += 3) {
        carom_vec3 a = vertices[corners[i]], b = vertices[corners[i + 1]],
                   c = vertices[corners[i + 2]];
        sum += a.x * (b.y * c.z - b.z * c.y) + a.y * (b.z * c.x - b.x * c.z) +
               a.z * (b.x * c.y - b.y * c.x);
    }
    return sum;
}

TEST(nodes_share_a_mesh_unless_they_are_sheared)
{
    level *level = read_changed(YARD, NULL, NULL);
    assert_int_equal(level->count, 3);
    assert_string_equal(bounds_of(level, 0), "8 0 0, 10 1 1");
    assert_string_equal(bounds_of(level, 1), "8.59 0 0, 11.41 0.71 1");
    assert_string_equal(bounds_of(level, 2), "0 4 0, 1 5 1");
    assert_json(sent_key(level, 0, "scale"), "[1.0, 2.0, 1.0]");
    assert_json(sent_key(level, 0, "data"), JSON({"name" : "rock", "properties" : {"hits" : 3}}));
    assert_json(sent_shape_key(level, 1, "type"), "\"mesh\"");
    assert_json(sent_key(level, 2, "shape"), JSON({"id" : 0, "type" : "like"}));
    assert_json(sent_key(level, 2, "data"), "");
    assert_int_equal(level->meshes->vertices.size, 4 * sizeof(carom_vec3));
    assert_json(level->materials, JSON([ "grå sten", "" ]));
    assert_u32s(sent_shape_key(level, 0, "materials"), "0 1 1 1 ");
}

TEST(a_mirrored_shear_keeps_the_fronts_outside)
{
    level *level = read_changed(YARD, "[2, 1, 1]", "[-2, 1, 1]");
    assert_near(volume_of(&level->meshes[level->bodies[1].shape.mesh]), 2, 1e-5);
}

TEST(any_turn_stretch_and_mirror_is_split_into_keys)
{
    for (int i = 0; i < 500; i++) {
        carom_quat q = {sinf((float)i), cosf((float)i * 2), sinf((float)i * 3), (float)(i % 3)};
        float length = sqrtf(q.x * q.x + q.y * q.y + q.z * q.z + q.w * q.w);
        level_body given = {.rotation = {q.x / length, q.y / length, q.z / length, q.w / length},
                            .scale = {i & 1 ? 2 : -2, i & 2 ? 2 : -0.5f, i & 4 ? 2 : -3}};
        const carom_vec3 axes[] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}, probe = {1, 2, 3};
        transform transform = {0};
        for (int axis = 0; axis < 3; axis++) {
            carom_vec3 image = placed(&given, axes[axis]);
            transform.at[0][axis] = image.x;
            transform.at[1][axis] = image.y;
            transform.at[2][axis] = image.z;
        }
        level_body got = level_body_at(0, 0, 0);
        assert_true(transform_split(&transform, &got));
        carom_vec3 a = placed(&got, probe), b = placed(&given, probe);
        assert_near(fabsf(a.x - b.x) + fabsf(a.y - b.y) + fabsf(a.z - b.z), 0, 1e-4);
        if (i % 8 == 7) assert_true(got.scale.x == got.scale.y && got.scale.y == got.scale.z);
    }
}

TEST(collision_names_leave_out_the_rest)
{
    const char *cases[][2] = {{"\"a-col\"", "mesh"},     {"\"a-colonly.001\"", "mesh"},
                              {"\"a-convcol\"", "hull"}, {"\"a-convcolonly\"", "hull"},
                              {"\"UCX_a_01\"", "hull"},  {"\"a-column\"", NULL}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        level *level = read_changed(YARD, "\"rock\"", cases[i][0]);
        assert_int_equal(level->count, cases[i][1] ? 1 : 3);
        if (!cases[i][1]) continue;
        assert_string_equal(json_string_value(sent_shape_key(level, 0, "type")), cases[i][1]);
        assert_warned(level, "left out nodes with triangles: 2");
    }
    assert_int_equal(
        json_array_size(sent_shape_key(read_changed(YARD, "rock", "UCX_"), 0, "points")), 4);
}

TEST(options_choose_scale_and_shift_nodes)
{
    level_options options = usual_options();
    options.solid = NAMES("Props");
    options.scale = 2;
    options.offset[2] = 1;
    const char *text = fixture_with(YARD, NULL, NULL);
    level *level = read_ruled(YARD, text, options, NAMES("name:START={}", "property:hits=null"));
    assert_int_equal(level->count, 2);
    assert_string_equal(bounds_of(level, 0), "17.17 0 1, 22.83 1.41 3");
    assert_json(sent_body(level, 1),
                JSON({"data" : {"name" : "start"}, "id" : 1, "pos" : [ 2.0, 4.0, 7.0 ]}));
    options.solid = NAMES("unused");
    assert_refused(read_text(YARD, text, options), "there is no node \"unused\"");
}

TEST(a_cut_mesh_is_shared_part_by_part)
{
    plan plan;
    assert_true(plan_make(read_changed(YARD, NULL, NULL), 50, 460, &plan));
    assert_int_equal(plan.count, 12);
    for (size_t part = 0; part < 4; part++) assert_int_equal(plan.steps[8 + part].like, 50 + part);
    plan_free(&plan);
}

static void append_u32(bytes *file, size_t value)
{
    assert_true(bytes_append(file, &(uint32_t){(uint32_t)value}, sizeof(uint32_t)));
}

TEST(a_glb_is_read_whole_or_refused)
{
    const char text[] = JSON({
        "asset" : {"version" : "2.0"},
        "scenes" : [ {"nodes" : [0]} ],
        "extensionsRequired" : ["KHR_texture_basisu"],
        "nodes" : [ {"mesh" : 0} ],
        "meshes" : [ {"primitives" : [ {"attributes" : {"POSITION" : 0}} ]} ],
        "accessors" : [ {"bufferView" : 0, "componentType" : 5126, "count" : 3, "type" : "VEC3"} ],
        "bufferViews" : [ {"buffer" : 0, "byteLength" : 36} ],
        "buffers" : [ {"byteLength" : 36} ]
    });
    const float corners[9] = {0, 0, 0, 1, 0, 0, 0, 2, 3};
    bytes file = {0};
    assert_true(bytes_append(&file, "glTF\2\0\0", 8));
    append_u32(&file, 28 + sizeof text + sizeof corners);
    append_u32(&file, sizeof text);
    assert_true(bytes_append(&file, "JSON", 4) && bytes_append(&file, text, sizeof text));
    append_u32(&file, sizeof corners);
    assert_true(bytes_append(&file, "BIN", 4) && bytes_append(&file, corners, sizeof corners));
    level *level = read_sized("a.GLB", file.data, file.size, usual_options());
    assert_string_equal(bounds_of(level, 0), "0 0 0, 1 2 3");
    assert_json(sent_shape_key(level, 0, "materials"), "");
    for (size_t size = 0; size < file.size; size++) {
        assert_refused(read_sized("a.glb", file.data, size, usual_options()), "a.glb: ");
    }
    file.data[4] = 1;
    assert_refused(read_sized("a.glb", file.data, file.size, usual_options()), "its version is 1");
    bytes_free(&file);
}

TEST(a_damaged_gltf_is_named)
{
    const char *cases[][3] = {
        {"\"2.0\"", "\"1.0\"", "yard.gltf: not glTF 2"},
        {"\"scene\": 0", "\"extensionsRequired\": [\"KHR_mesh_quantization\"]",
         "requires the extension KHR_mesh_quantization"},
        {"\"scene\": 0", "\"scene\": 1", "it has no scene"},
        {"\"extras\": {", "\"extensions\": {\"EXT_mesh_gpu_instancing\": {}, ", "gpu_instancing"},
        {"[1, 2]", "[1, 0]", "node \"Props\": nodes[0] is in the scene twice"},
        {"[1, 2]", "[1, 9]", "there is no nodes[9]"},
        {"[10, 0, 0]", "[10, 0]", "its translation must be 3 numbers"},
        {"[10, 0, 0]", "[2e9, 0, 0]", "node \"rock\": it lies beyond 1e9"},
        {"5126", "5122", "positions must be three floats"},
        {"\"count\": 4", "\"count\": 5", "reaches past the end of its buffer"},
        {"AQID\"", "AQIJ\"", "damaged"},
        {"\"byteLength\": 60", "\"byteLength\": 64", "buffers[0] has 60 of its 64 bytes"},
        {"\"data:", "\"my%20rock.bin\", \"was\": \"", "levels/my rock.bin: no such file"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        assert_refused(read_changed(YARD, cases[i][0], cases[i][1]), cases[i][2]);
    }
}

TEST(fbx_comes_in_metres_with_y_up)
{
    level *level =
        read_ruled(RAMP, fixture_with(RAMP, NULL, NULL), usual_options(), NAMES("layer:ramp={}"));
    assert_int_equal(level->count, 2);
    assert_string_equal(bounds_of(level, 0), "11 3 -4, 12 6 -2");
    assert_json(sent_key(level, 0, "data"), JSON({"name" : "ramp", "properties" : {"grip" : 7}}));
    assert_json(sent_key(level, 1, "pos"), "[1.0, 4.0, -2.0]");
    assert_json(level->materials, "[]");
}

TEST(only_the_built_in_properties_of_fbx_are_left_out)
{
    assert_json(sent_key(read_changed(RAMP, "grip", "RotationSpeed"), 0, "data"),
                JSON({"name" : "ramp", "properties" : {"RotationSpeed" : 7}}));
    assert_json(sent_key(read_changed(RAMP, "grip", "RotationMaxY"), 0, "data"),
                JSON({"name" : "ramp"}));
}

TEST(a_file_that_is_no_level_says_what_to_do)
{
    const char *files[] = {"a.bin", "version https://git-lfs.github.com/spec/v1\n", NULL};
    const char *text = fixture_with(YARD, "\"data:", "\"a.bin\", \"was\": \"");
    assert_refused(read_text("a.gltf", text, with_files(files)), "a.bin: it is only a pointer");
    assert_refused(read_text("a.dae", "<COLLADA/>", usual_options()), "export it as glTF");
}

TEST(a_damaged_fbx_is_named)
{
    assert_refused(read_changed(RAMP, "\"\",2", "\"\",0"), "ramp.fbx: its CoordAxis, UpAxis and");
    assert_refused(read_changed(RAMP, "\"\",10", "\"\",-1"), "UnitScaleFactor must be above 0");
    assert_refused(read_text("a.fbx", "not a model", usual_options()), "a.fbx: damaged");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(nodes_share_a_mesh_unless_they_are_sheared),
        cmocka_unit_test(a_mirrored_shear_keeps_the_fronts_outside),
        cmocka_unit_test(any_turn_stretch_and_mirror_is_split_into_keys),
        cmocka_unit_test(collision_names_leave_out_the_rest),
        cmocka_unit_test(options_choose_scale_and_shift_nodes),
        cmocka_unit_test(a_cut_mesh_is_shared_part_by_part),
        cmocka_unit_test(a_glb_is_read_whole_or_refused),
        cmocka_unit_test(a_damaged_gltf_is_named),
        cmocka_unit_test(fbx_comes_in_metres_with_y_up),
        cmocka_unit_test(only_the_built_in_properties_of_fbx_are_left_out),
        cmocka_unit_test(a_file_that_is_no_level_says_what_to_do),
        cmocka_unit_test(a_damaged_fbx_is_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
