#include "clients/cli/plan.h"
#include "levels.h"

#define SQUARE "v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\n"

static level got;

static level *read_bytes(const char *data, size_t size)
{
    level_free(&got);
    got = (level){0};
    level_options options = usual_options();
    options.scale = 2;
    level_read_obj(&got, "one.obj", data, size, &options);
    return &got;
}

static const carom_shape *mesh_of(const char *text)
{
    assert_string_equal(read_bytes(text, strlen(text))->error, "");
    assert_int_equal(got.count, 1);
    return &got.pieces[0].shape;
}

/* Twice the triangle's area seen along y, from above. */
static double upward(const carom_shape *mesh, size_t first)
{
    carom_vec3 a = mesh->vertices[mesh->indices[first]],
               b = mesh->vertices[mesh->indices[first + 1]];
    carom_vec3 c = mesh->vertices[mesh->indices[first + 2]];
    return (b.z - a.z) * (c.x - a.x) - (b.x - a.x) * (c.z - a.z);
}

TEST(every_spelling_of_a_face_gives_the_same_triangles)
{
    const char *spellings[] = {
        SQUARE "f 1 2 3 4",
        SQUARE "vt 0 0\nvn 0 0 1\nf 1/1 2/1/1 3//1 4/-1/-1\n",
        SQUARE "f -4 -3 -2 -1\nv 9 9 9\n",
        "f 1 2 3 4\n" SQUARE,
        SQUARE "o a # b\nmtllib c\\\nusemtl d\ns off\nl 1 2\n\n\tf 1  2\t\\ \r\n 3 4 # e\r\n",
        "\xEF\xBB\xBFv 0 0 0 1\rv +1 0 0 .5 .5 .5\rv 1e0 1. -0\rv 0 1 0\rf 1 2 3 4\r",
    };
    const uint32_t want[] = {0, 1, 2, 0, 2, 3};
    for (size_t i = 0; i < sizeof spellings / sizeof *spellings; i++) {
        const carom_shape *mesh = mesh_of(spellings[i]);
        assert_int_equal(mesh->index_count, 6);
        assert_memory_equal(mesh->indices, want, sizeof want);
        assert_near(mesh->vertices[2].x + mesh->vertices[2].y, 4, 0);
    }
}

TEST(utf16_is_read)
{
    const char text[] = SQUARE "f 1 2 3\n";
    char wide[2 * sizeof text] = "\xFF\xFE";
    for (size_t i = 0; text[i]; i++) wide[2 + 2 * i] = text[i];
    assert_int_equal(read_bytes(wide, sizeof wide)->count, 1);
    assert_refused(read_bytes(wide, sizeof wide - 1), "one.obj: its UTF-16 is damaged");
}

TEST(a_concave_face_keeps_its_area_and_its_side)
{
#define ELL "v 2 0 0\nv 2 0 1\nv 1 0 1\nv 1 0 2\nv 0 0 2\nv 0 0 0\n"
    for (int side = -1; side <= 1; side += 2) {
        const carom_shape *mesh = mesh_of(side < 0 ? ELL "f 1 2 3 4 5 6" : ELL "f 6 5 4 3 2 1");
        double area = 0;
        for (size_t i = 0; i < mesh->index_count; i += 3) {
            assert_true(upward(mesh, i) * side > 0);
            area += upward(mesh, i) * side / 2;
        }
        assert_near(area, 12, 0);
    }
    assert_true(mesh_of(SQUARE "f 1 3 2 4")->index_count > 0);
}

TEST(damage_is_named_with_its_line)
{
    const char *cases[][2] = {
        {SQUARE, "one.obj: it has no faces"},
        {"v 0 0 0\r\nv 1 0\r\n", "one.obj:2: a vertex needs three numbers"},
        {"v 0,5 0 0", "one.obj:1: a vertex needs three numbers, got \"0,5\""},
        {"v 0 nan 0", "one.obj:1: a coordinate must be within 1e9"},
        {"v 0 0 6e8", "one.obj:1: a coordinate must be within 1e9"},
        {SQUARE "f 1 2", "one.obj:5: a face needs 3"},
        {SQUARE "f 1 2 0", "one.obj:5: a face's corner must name a vertex"},
        {SQUARE "f 1 2 -5", "one.obj:5: a face's corner must name a vertex"},
        {SQUARE "f 1 2 99999999999999999999", "one.obj:5: a face's corner must name a vertex"},
        {SQUARE "f 1 2 3.5", "one.obj:5: a face's corner must be v,"},
        {SQUARE "f 1 2 3\nf 1 2 5\n\n", "one.obj:6: a face names vertex 5, but there are only 4"},
        {SQUARE "v1 2 3", "one.obj:5: a line must start with"},
        {SQUARE "surf 0 1 0 1 1 2 3 4", "one.obj:5: free-form surfaces"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        assert_refused(read_bytes(cases[i][0], strlen(cases[i][0])), cases[i][1]);
    }
    assert_refused(read_bytes("v 0 0 0\n\0", 9), "one.obj:2: not text");
}

TEST(a_mesh_cut_to_a_budget_keeps_every_triangle_in_order)
{
    const carom_shape *whole =
        mesh_of(SQUARE "v 7 7 7\nv 0 0 1\nf 1 2 3 4\nf 1 2 6\nf 2 3 6\nf 3 4 6\nf 4 1 6");
    carom_body model = carom_body_default(50);
    for (size_t budget = 448; budget < 640; budget += 16) {
        plan plan;
        assert_true(plan_make(&got, &model, budget, &plan));
        size_t at = 0;
        for (size_t part = 0; part < plan.count; part++) {
            const carom_shape *mesh = &plan.bodies[part].shape;
            assert_int_equal(plan.bodies[part].id, 50 + part);
            assert_in_range(body_cost(&plan.bodies[part]), 0, budget);
            assert_in_range(mesh->vertex_count, 3, 5);
            for (size_t i = 0; i < mesh->index_count; i++, at++) {
                assert_memory_equal(&mesh->vertices[mesh->indices[i]],
                                    &whole->vertices[whole->indices[at]], sizeof(carom_vec3));
            }
        }
        assert_int_equal(at, whole->index_count);
        plan_free(&plan);
    }
    level_free(&got);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_spelling_of_a_face_gives_the_same_triangles),
        cmocka_unit_test(utf16_is_read),
        cmocka_unit_test(a_concave_face_keeps_its_area_and_its_side),
        cmocka_unit_test(damage_is_named_with_its_line),
        cmocka_unit_test(a_mesh_cut_to_a_budget_keeps_every_triangle_in_order),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
