#include "shape/mesh.h"

_Static_assert((int)CAROM_MAX_TRIANGLES <= (int)BVH_MAX_ITEMS, "a tree must hold any mesh");

static carom_aabb3 box_of_triangle(const void *user, uint32_t triangle)
{
    dvec a = mesh_corner(user, triangle, 0);
    dvec b = mesh_corner(user, triangle, 1);
    dvec c = mesh_corner(user, triangle, 2);
    return (carom_aabb3){dvec_round(dvec_lesser(a, dvec_lesser(b, c))),
                         dvec_round(dvec_greater(a, dvec_greater(b, c)))};
}

mesh *mesh_create(heap *heap, const carom_shape *given)
{
    mesh *made = heap_alloc(heap, sizeof *made);
    if (!made) return NULL;
    *made = (mesh){.vertices = given->vertices, .indices = given->indices};
    uint32_t count = (uint32_t)(given->index_count / 3);
    if (bvh_build(heap, &made->tree, count, box_of_triangle, made)) return made;
    heap_free(heap, made, sizeof *made);
    return NULL;
}

void mesh_destroy(heap *heap, mesh *mesh)
{
    if (!mesh) return;
    bvh_free(heap, &mesh->tree);
    heap_free(heap, mesh, sizeof *mesh);
}

carom_aabb3 mesh_bounds(const mesh *mesh, const affine *place)
{
    carom_aabb3 own = mesh->tree.bounds;
    const dvec ends[3][2] = {{dvec_scale(place->x, own.min.x), dvec_scale(place->x, own.max.x)},
                             {dvec_scale(place->y, own.min.y), dvec_scale(place->y, own.max.y)},
                             {dvec_scale(place->z, own.min.z), dvec_scale(place->z, own.max.z)}};
    dvec low = {0, 0, 0};
    dvec high = low;
    for (int axis = 0; axis < 3; axis++) {
        low = dvec_add(low, dvec_lesser(ends[axis][0], ends[axis][1]));
        high = dvec_add(high, dvec_greater(ends[axis][0], ends[axis][1]));
    }
    return (carom_aabb3){dvec_round(dvec_add(place->origin, low)),
                         dvec_round(dvec_add(place->origin, high))};
}

static double reach_of_triangle(const void *user, uint32_t triangle, dvec dir)
{
    double reach = -INFINITY;
    for (int i = 0; i < 3; i++)
        reach = greater(reach, dvec_dot(dir, mesh_corner(user, triangle, i)));
    return reach;
}

/* How far the placed mesh reaches from its origin along each world axis, the way `sign` says. */
static dvec reaches(const mesh *mesh, const affine *place, double sign, work *work)
{
    const dvec rows[3] = {{place->x.x, place->y.x, place->z.x},
                          {place->x.y, place->y.y, place->z.y},
                          {place->x.z, place->y.z, place->z.z}};
    double along[3];
    for (int i = 0; i < 3; i++) {
        double reach =
            bvh_reach(&mesh->tree, dvec_scale(rows[i], sign), reach_of_triangle, mesh, work);
        along[i] = isinf(reach) ? 0 : reach * sign;
    }
    return (dvec){along[0], along[1], along[2]};
}

carom_aabb3 mesh_tight_bounds(const mesh *mesh, const affine *place, work *work)
{
    return (carom_aabb3){dvec_round(dvec_add(place->origin, reaches(mesh, place, -1, work))),
                         dvec_round(dvec_add(place->origin, reaches(mesh, place, 1, work)))};
}
