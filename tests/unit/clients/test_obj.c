#include "levels.h"

#define QUAD "v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\n"

static level *got;

static level *read_bytes(const char *data, size_t size)
{
    level_options options = usual_options();
    options.scale = 2;
    return got = read_sized("one.obj", data, size, options);
}

typedef struct mesh {
    const carom_vec3 *vertices;
    const uint32_t *indices, *materials;
    size_t vertex_count, index_count;
} mesh;

static mesh view_of(const level_mesh *held)
{
    return (mesh){(void *)held->vertices.data, (void *)held->indices.data,
                  (void *)held->materials.data, held->vertices.size / sizeof(carom_vec3),
                  held->indices.size / sizeof(uint32_t)};
}

static const mesh *mesh_of(const char *text)
{
    static mesh view;
    assert_string_equal(read_bytes(text, strlen(text))->error, "");
    assert_int_equal(got->count, 1);
    view = view_of(got->meshes);
    return &view;
}

/* Twice the triangle's area seen along y, from above. */
static double upward(const mesh *mesh, size_t first)
{
    carom_vec3 a = mesh->vertices[mesh->indices[first]],
               b = mesh->vertices[mesh->indices[first + 1]];
    carom_vec3 c = mesh->vertices[mesh->indices[first + 2]];
    return (b.z - a.z) * (c.x - a.x) - (b.x - a.x) * (c.z - a.z);
}

TEST(every_spelling_of_a_face_gives_the_same_triangles)
{
    const char *spellings[] = {
        QUAD "f 1 2 3 4",
        QUAD "vt 0 0\nvn 0 0 1\nf 1/1 2/1/1 3//1 4/-1/-1\n",
        QUAD "f -4 -3 -2 -1\nv 9 9 9\n",
        "f 1 2 3 4\n" QUAD,
        QUAD "o a # b\nmtllib c\\\nusemtl d\ns off\nl 1 2\n\n\tf 1  2\t\\ \r\n 3 4 # e\r\n",
        "\xEF\xBB\xBFv 0 0 0 1\rv +1 0 0 .5 .5 .5\rv 1e0 1. -0\rv 0 1 0\rf 1 2 3 4\r",
    };
    const uint32_t want[] = {0, 1, 2, 0, 2, 3};
    for (size_t i = 0; i < sizeof spellings / sizeof *spellings; i++) {
        const mesh *mesh = mesh_of(spellings[i]);
        assert_int_equal(mesh->index_count, 6);
        assert_memory_equal(mesh->indices, want, sizeof want);
        assert_near(mesh->vertices[2].x + mesh->vertices[2].y, 4, 0);
    }
}

TEST(utf16_is_read)
{
    const char text[] = QUAD "f 1 2 3\n";
    char wide[2 * sizeof text] = "\xFF\xFE";
    for (size_t i = 0; text[i]; i++) wide[2 + 2 * i] = text[i];
    assert_int_equal(read_bytes(wide, sizeof wide)->count, 1);
    assert_refused(read_bytes(wide, sizeof wide - 1), "one.obj: its UTF-16 is damaged");
}

TEST(a_concave_face_keeps_its_area_and_its_side)
{
#define ELL "v 2 0 0\nv 2 0 1\nv 1 0 1\nv 1 0 2\nv 0 0 2\nv 0 0 0\n"
    for (int side = -1; side <= 1; side += 2) {
        const mesh *mesh = mesh_of(side < 0 ? ELL "f 1 2 3 4 5 6" : ELL "f 6 5 4 3 2 1");
        double area = 0;
        for (size_t i = 0; i < mesh->index_count; i += 3) {
            assert_true(upward(mesh, i) * side > 0);
            area += upward(mesh, i) * side / 2;
        }
        assert_near(area, 12, 0);
    }
    assert_true(mesh_of(QUAD "f 1 3 2 4")->index_count > 0);
}

TEST(damage_is_named_with_its_line)
{
    const char *cases[][2] = {
        {QUAD, "one.obj: it has no faces"},
        {"v 0 0 0\r\nv 1 0\r\n", "one.obj:2: a vertex needs three numbers"},
        {"v 0,5 0 0", "one.obj:1: a vertex needs three numbers, got \"0,5\""},
        {"v 0 nan 0", "one.obj:1: a coordinate must be within 1e9"},
        {"v 0 0 6e8", "one.obj:1: a coordinate must be within 1e9"},
        {"v 0 0 -1.#IND00", "one.obj:1: a vertex needs three numbers, got \"-1.#IND00\""},
        {"version https://git-lfs.github.com/spec/v1\n", "one.obj: it is only a pointer of Git"},
        {QUAD "f 1 2", "one.obj: it has no faces"},
        {QUAD "f 1 2 0", "one.obj:5: a face's corner must name a vertex"},
        {QUAD "f 1 2 -5", "one.obj:5: a face's corner must name a vertex"},
        {QUAD "f 1 2 99999999999999999999", "one.obj:5: a face's corner must name a vertex"},
        {QUAD "f 1 2 3.5", "one.obj:5: a face's corner must be v,"},
        {QUAD "f 1 2 3\nf 1 2 5\n\n", "one.obj:6: a face names vertex 5, but there are only 4"},
        {QUAD "v1 2 3", "one.obj:5: a line must start with"},
        {QUAD "surf 0 1 0 1 1 2 3 4", "one.obj:5: free-form surfaces"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        assert_refused(read_bytes(cases[i][0], strlen(cases[i][0])), cases[i][1]);
    }
    assert_refused(read_bytes("v 0 0 0\n\0f", 10), "one.obj:2: not text");
}

TEST(short_faces_and_final_zeros_are_passed_over)
{
    const char text[] = QUAD "f 1 2\nf 2 3 4\nf\n\0\0";
    assert_u32s(sent_shape_key(read_bytes(text, sizeof text), 0, "indices"), "0 1 2 ");
    assert_json(sent_shape_key(got, 0, "materials"), "");
}

TEST(materials_are_numbered_by_first_use)
{
    mesh_of(QUAD "f 1 2 3\nusemtl unused\nusemtl wet st\xF6ne\nf 1 2 3 4\nusemtl ice\nf 1 2 3\n"
                 "usemtl (null)\nf 1 2 3\nusemtl ice \nf 1 2 3");
    assert_json(got->materials, "[\"\", \"wet st\xEF\xBF\xBDne\", \"ice\"]");
    assert_u32s(sent_shape_key(got, 0, "materials"), "0 1 1 2 0 2 ");
}

TEST(a_hash_can_be_part_of_a_material_name)
{
    mesh_of(QUAD "usemtl Material #25\nf 1 2 3#a\n usemtl Material_#26 # wall\nf 1 2 3\n"
                 "#usemtl a\n # v 1.#INF\nusemtl #ff0000\nf 1 2 3");
    assert_json(got->materials, "[\"Material #25\", \"Material_#26\", \"#ff0000\"]");
}

TEST(a_mesh_cut_to_a_budget_keeps_every_triangle_in_order)
{
    const mesh *whole =
        mesh_of(QUAD "v 7 7 7\nv 0 0 1\nf 1 2 3 4\nf 1 2 6\nusemtl a\nf 2 3 6\nf 3 4 6\nf 4 1 6");
    for (size_t budget = 452; budget < 640; budget += 16) {
        plan plan;
        assert_true(plan_make(got, 50, budget, &plan));
        size_t at = 0;
        for (size_t step = 0; step < plan.count; step++) {
            const mesh part = view_of(plan.steps[step].mesh);
            assert_in_range(plan.steps[step].cost, 0, budget);
            assert_in_range(part.vertex_count, 3, 5);
            for (size_t i = 0; i < part.index_count; i++, at++) {
                assert_memory_equal(&part.vertices[part.indices[i]],
                                    &whole->vertices[whole->indices[at]], sizeof(carom_vec3));
                assert_int_equal(part.materials[i / 3], whole->materials[at / 3]);
            }
        }
        assert_int_equal(at, whole->index_count);
        plan_free(&plan);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_spelling_of_a_face_gives_the_same_triangles),
        cmocka_unit_test(utf16_is_read),
        cmocka_unit_test(a_concave_face_keeps_its_area_and_its_side),
        cmocka_unit_test(damage_is_named_with_its_line),
        cmocka_unit_test(short_faces_and_final_zeros_are_passed_over),
        cmocka_unit_test(materials_are_numbered_by_first_use),
        cmocka_unit_test(a_hash_can_be_part_of_a_material_name),
        cmocka_unit_test(a_mesh_cut_to_a_budget_keeps_every_triangle_in_order),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
