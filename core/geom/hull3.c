#include "geom/hull3.h"

#include <string.h>

#include <carom/body.h>

#include "geom/quickhull.h"

_Static_assert(2 * CAROM_MAX_HULL_POINTS <= UINT16_MAX, "an edge numbers its faces in 16 bits");

#define NO_PLANE UINT32_MAX

/* In grid steps. Snapping moves a plane by under a step, so where the centre is this far from every
 * plane, it moves no corner by more than an eps or two. */
#define LEAST_INRADIUS 0x1p21

/* What is found on the way to a hull. The arrays are one block. */
typedef struct draft {
    const carom_vec3 *given;
    uint32_t count;
    ivec *snapped; /* to a grid that spans the points along each axis */
    dvec step;     /* of that grid */
    quickhull triangles;

    dvec *corners, *normals;
    double *offsets, *areas;
    hull3_edge *edges;
    uint32_t corner_count, plane_count, edge_count;
    bool thin;

    uint32_t *plane_of; /* by triangle */
    uint32_t *numbers;  /* room for one a triangle */
    bool *is_corner;    /* by point */
} draft;

/* A power of two, so that most floats lie exactly on the grid. */
static double grid_step(double extent)
{
    int exponent;
    (void)frexp(extent, &exponent);
    return ldexp(1, exponent - QUICKHULL_BITS);
}

static void snap_points(draft *draft)
{
    dvec low = dvec_of(draft->given[0]);
    dvec high = low;
    for (uint32_t i = 1; i < draft->count; i++) {
        low = dvec_lesser(low, dvec_of(draft->given[i]));
        high = dvec_greater(high, dvec_of(draft->given[i]));
    }
    dvec step = {grid_step(high.x - low.x), grid_step(high.y - low.y), grid_step(high.z - low.z)};
    draft->step = step;
    for (uint32_t i = 0; i < draft->count; i++) {
        dvec at = dvec_sub(dvec_of(draft->given[i]), low);
        draft->snapped[i] =
            (ivec){(int64_t)floor(at.x / step.x + 0.5), (int64_t)floor(at.y / step.y + 0.5),
                   (int64_t)floor(at.z / step.z + 0.5)};
    }
}

static dvec off_grid(const draft *draft, dvec normal)
{
    return (dvec){normal.x / draft->step.x, normal.y / draft->step.y, normal.z / draft->step.z};
}

static uint32_t add_plane(draft *draft, dvec on_grid)
{
    draft->normals[draft->plane_count] = dvec_unit(off_grid(draft, on_grid));
    draft->offsets[draft->plane_count] = -INFINITY;
    draft->areas[draft->plane_count] = 0;
    return draft->plane_count++;
}

static void extend_plane_to(draft *draft, uint32_t plane, uint32_t point)
{
    double offset = dvec_dot(draft->normals[plane], dvec_of(draft->given[point]));
    draft->offsets[plane] = greater(draft->offsets[plane], offset);
}

static bool are_coplanar(const draft *draft, const quickhull_face *a, const quickhull_face *b)
{
    for (int i = 0; i < 3; i++) {
        if (quickhull_height(a, draft->snapped, b->corners[i]) != 0) return false;
    }
    return true;
}

/* Gives one plane to the triangle and all that lie flush with it. */
static void gather_face(draft *draft, uint32_t first)
{
    const quickhull_face *faces = draft->triangles.faces;
    uint32_t plane = add_plane(draft, dvec_of_ivec(faces[first].normal));
    uint32_t *pending = draft->numbers;
    uint32_t count = 0;
    pending[count++] = first;
    draft->plane_of[first] = plane;
    while (count) {
        const quickhull_face *face = &faces[pending[--count]];
        draft->areas[plane] += dvec_length(off_grid(draft, dvec_of_ivec(face->normal)));
        for (int i = 0; i < 3; i++) {
            extend_plane_to(draft, plane, face->corners[i]);
            uint32_t next = face->neighbours[i];
            uint32_t known = draft->plane_of[next];
            if (known == NO_PLANE && are_coplanar(draft, face, &faces[next])) {
                draft->plane_of[next] = plane;
                pending[count++] = next;
            } else if (known < plane) {
                draft->edges[draft->edge_count++] =
                    (hull3_edge){{(uint16_t)known, (uint16_t)plane}};
                draft->is_corner[face->corners[i]] = true;
                draft->is_corner[face->corners[(i + 1) % 3]] = true;
            }
        }
    }
}

static void describe_solid(draft *draft)
{
    const quickhull *triangles = &draft->triangles;
    dvec middle = {0, 0, 0};
    for (int i = 0; i < 4; i++) {
        middle = dvec_along(middle, dvec_of_ivec(draft->snapped[triangles->simplex[i]]), 0.25);
    }
    for (uint32_t i = 0; i < triangles->face_count; i++) draft->plane_of[i] = NO_PLANE;
    for (uint32_t i = 0; i < triangles->face_count; i++) {
        const quickhull_face *face = &triangles->faces[i];
        if (!face->in_use || draft->plane_of[i] != NO_PLANE) continue;
        gather_face(draft, i);
        dvec out = dvec_sub(dvec_of_ivec(draft->snapped[face->corners[0]]), middle);
        draft->thin |= dvec_dot(dvec_unit(dvec_of_ivec(face->normal)), out) < LEAST_INRADIUS;
    }
}

static void describe_flat(draft *draft)
{
    const quickhull *triangles = &draft->triangles;
    draft->thin = true;
    for (int i = 0; i <= triangles->rank; i++) draft->is_corner[triangles->simplex[i]] = true;
    if (triangles->rank < 2) return;
    for (uint32_t i = 0; i < draft->count; i++) draft->is_corner[i] = true;
    for (int side = -1; side <= 1; side += 2) {
        uint32_t plane = add_plane(draft, dvec_scale(dvec_of_ivec(triangles->flat_normal), side));
        extend_plane_to(draft, plane, triangles->simplex[0]);
    }
}

/* Puts the points at `room` in the tree's order, which it leaves in `order`, and the boxes after
 * them. Returns the end of it all. */
static void *plant_tree(point_tree *tree, const dvec *points, uint32_t count, uint32_t *order,
                        void *room)
{
    *tree = (point_tree){room, count, (point_box *)((dvec *)room + count)};
    point_tree_order(points, count, order);
    for (uint32_t i = 0; i < count; i++) tree->points[i] = points[order[i]];
    if (count) point_tree_fit(tree);
    return tree->boxes + point_tree_box_count(count);
}

static size_t tree_size(uint32_t count)
{
    return count * sizeof(dvec) + point_tree_box_count(count) * sizeof(point_box);
}

static void find_centre(hull3 *hull, const draft *draft)
{
    const quickhull *triangles = &draft->triangles;
    for (int i = 0; i <= triangles->rank; i++) {
        hull->centre = dvec_along(hull->centre, dvec_of(draft->given[triangles->simplex[i]]),
                                  1.0 / (triangles->rank + 1));
    }
    if (triangles->rank < 3) return;
    hull->inradius = INFINITY;
    for (uint32_t i = 0; i < draft->plane_count; i++) {
        double depth = draft->offsets[i] - dvec_dot(draft->normals[i], hull->centre);
        hull->inradius = lesser(hull->inradius, depth);
    }
}

/* `order` gives the draft's number for each of the hull's faces. */
static void find_broad_faces(hull3 *hull, const draft *draft, const uint32_t *order)
{
    uint16_t *broad = hull->broad_faces;
    for (uint32_t face = 0; face < draft->plane_count; face++) {
        uint32_t at = hull->broad_count;
        hull->broad_count += at < HULL3_BROAD_FACES;
        for (; at > 0 && draft->areas[order[broad[at - 1]]] < draft->areas[order[face]]; at--) {
            if (at < HULL3_BROAD_FACES) broad[at] = broad[at - 1];
        }
        if (at < HULL3_BROAD_FACES) broad[at] = (uint16_t)face;
    }
}

static hull3 *finish(heap *heap, draft *draft)
{
    for (uint32_t i = 0; i < draft->count; i++) {
        if (draft->is_corner[i]) draft->corners[draft->corner_count++] = dvec_of(draft->given[i]);
    }
    size_t size = sizeof(hull3) + tree_size(draft->corner_count) + tree_size(draft->plane_count) +
                  draft->plane_count * sizeof(double) + draft->edge_count * sizeof(hull3_edge);
    hull3 *hull = heap_alloc(heap, size);
    if (!hull) return NULL;
    *hull = (hull3){.edge_count = draft->edge_count, .thin = draft->thin, .size = size};
    uint32_t *order = draft->numbers;
    void *room = plant_tree(&hull->corners, draft->corners, draft->corner_count, order, hull + 1);
    hull->offsets = plant_tree(&hull->normals, draft->normals, draft->plane_count, order, room);
    hull->edges = (hull3_edge *)(hull->offsets + draft->plane_count);

    uint32_t *moved_to = draft->plane_of;
    for (uint32_t i = 0; i < draft->plane_count; i++) {
        hull->offsets[i] = draft->offsets[order[i]];
        moved_to[order[i]] = i;
    }
    for (uint32_t i = 0; i < draft->edge_count; i++) {
        const uint16_t *faces = draft->edges[i].faces;
        hull->edges[i] = (hull3_edge){{(uint16_t)moved_to[faces[0]], (uint16_t)moved_to[faces[1]]}};
    }
    find_broad_faces(hull, draft, order);
    find_centre(hull, draft);
    return hull;
}

hull3 *hull3_create(heap *heap, const carom_vec3 *points, uint32_t count)
{
    size_t most_faces = 2 * (size_t)count;
    size_t most_edges = 3 * (size_t)count;
    size_t size = count * (sizeof(ivec) + sizeof(dvec) + sizeof(bool)) +
                  most_faces * (sizeof(dvec) + 2 * sizeof(double) + 2 * sizeof(uint32_t)) +
                  most_edges * sizeof(hull3_edge);
    draft draft = {.given = points, .count = count, .snapped = heap_alloc(heap, size)};
    if (!draft.snapped) return NULL;
    draft.corners = (dvec *)(draft.snapped + count);
    draft.normals = draft.corners + count;
    draft.offsets = (double *)(draft.normals + most_faces);
    draft.areas = draft.offsets + most_faces;
    draft.plane_of = (uint32_t *)(draft.areas + most_faces);
    draft.numbers = draft.plane_of + most_faces;
    draft.edges = (hull3_edge *)(draft.numbers + most_faces);
    draft.is_corner = memset(draft.edges + most_edges, 0, count * sizeof(bool));

    snap_points(&draft);
    hull3 *hull = NULL;
    if (quickhull_build(heap, &draft.triangles, draft.snapped, count)) {
        if (draft.triangles.rank == 3) {
            describe_solid(&draft);
        } else {
            describe_flat(&draft);
        }
        hull = finish(heap, &draft);
        quickhull_free(heap, &draft.triangles);
    }
    heap_free(heap, draft.snapped, size);
    return hull;
}

void hull3_destroy(heap *heap, hull3 *hull)
{
    heap_free(heap, hull, hull->size);
}
