#include "geom/quickhull.h"

#define NO_POINT UINT32_MAX

static ivec ivec_sub(ivec a, ivec b)
{
    return (ivec){a.x - b.x, a.y - b.y, a.z - b.z};
}

static ivec area_normal(ivec a, ivec b, ivec c)
{
    ivec u = ivec_sub(b, a);
    ivec v = ivec_sub(c, a);
    return (ivec){u.y * v.z - u.z * v.y, u.z * v.x - u.x * v.z, u.x * v.y - u.y * v.x};
}

/* The sum has up to 92 bits, so it is taken in two halves. Its sign is exact. */
static double wide_dot(ivec normal, ivec way)
{
    const int64_t half = INT64_C(1) << 31;
    int64_t high = normal.x / half * way.x + normal.y / half * way.y + normal.z / half * way.z;
    int64_t low = normal.x % half * way.x + normal.y % half * way.y + normal.z % half * way.z;
    high += low / half;
    return (double)high * (double)half + (double)(low % half);
}

double quickhull_height(const quickhull_face *face, const ivec *points, uint32_t point)
{
    return wide_dot(face->normal, ivec_sub(points[point], points[face->corners[0]]));
}

/* ---- The first simplex ---- */

/* Grows with the point's distance from what the simplex spans so far. */
static double distance_from_simplex(const quickhull *hull, const ivec *points, ivec point)
{
    ivec first = points[hull->simplex[0]];
    if (hull->rank == 2) return fabs(wide_dot(hull->flat_normal, ivec_sub(point, first)));
    dvec away = dvec_of_ivec(hull->rank == 0 ? ivec_sub(point, first)
                                             : area_normal(first, points[hull->simplex[1]], point));
    return dvec_dot(away, away);
}

static bool comes_before(ivec a, ivec b)
{
    return a.x != b.x ? a.x < b.x : a.y != b.y ? a.y < b.y : a.z < b.z;
}

static void find_simplex(quickhull *hull, const ivec *points, uint32_t count)
{
    uint32_t *simplex = hull->simplex;
    for (uint32_t i = 1; i < count; i++) {
        if (comes_before(points[i], points[simplex[0]])) simplex[0] = i;
    }
    while (hull->rank < 3) {
        double furthest = 0;
        for (uint32_t i = 0; i < count; i++) {
            double distance = distance_from_simplex(hull, points, points[i]);
            if (distance <= furthest) continue;
            furthest = distance;
            simplex[hull->rank + 1] = i;
        }
        if (furthest == 0) return;
        if (++hull->rank != 2) continue;
        hull->flat_normal = area_normal(points[simplex[0]], points[simplex[1]], points[simplex[2]]);
    }
}

/* ---- Adding points ---- */

/* An edge between a face that the new point sees and `beyond`, which it does not. */
typedef struct horizon_edge {
    uint32_t from, to, beyond;
} horizon_edge;

typedef struct builder {
    quickhull *hull;
    const ivec *points;
    uint32_t *next_waiting; /* by point: the next in its list */
    uint32_t *face_from;    /* by point: the new face whose horizon edge starts there */
    uint32_t *unused;       /* faces */
    uint32_t *queue;        /* faces that may have points above them */
    horizon_edge *horizon;
    uint32_t unused_count, queue_count, horizon_count;
    uint32_t homeless; /* the first of the points that wait for a face */
} builder;

static void set_face(builder *build, uint32_t number, uint32_t a, uint32_t b, uint32_t c)
{
    quickhull_face *face = &build->hull->faces[number];
    face->corners[0] = a;
    face->corners[1] = b;
    face->corners[2] = c;
    face->normal = area_normal(build->points[a], build->points[b], build->points[c]);
    face->outside = NO_POINT;
    face->in_use = true;
}

static uint32_t take_face(builder *build)
{
    if (build->unused_count) return build->unused[--build->unused_count];
    build->hull->faces[build->hull->face_count].queued = false;
    return build->hull->face_count++;
}

static void remove_face(builder *build, uint32_t number)
{
    quickhull_face *face = &build->hull->faces[number];
    face->in_use = false;
    build->unused[build->unused_count++] = number;
    while (face->outside != NO_POINT) {
        uint32_t point = face->outside;
        face->outside = build->next_waiting[point];
        build->next_waiting[point] = build->homeless;
        build->homeless = point;
    }
}

/* The faces that `apex` sees are all joined to `first`. */
static void remove_seen_faces(builder *build, uint32_t first, uint32_t apex)
{
    const quickhull_face *faces = build->hull->faces;
    uint32_t next = build->unused_count;
    build->horizon_count = 0;
    remove_face(build, first);
    for (; next < build->unused_count; next++) {
        const quickhull_face *seen = &faces[build->unused[next]];
        for (int i = 0; i < 3; i++) {
            uint32_t beyond = seen->neighbours[i];
            if (!faces[beyond].in_use) continue;
            if (quickhull_height(&faces[beyond], build->points, apex) > 0) {
                remove_face(build, beyond);
            } else {
                build->horizon[build->horizon_count++] =
                    (horizon_edge){seen->corners[i], seen->corners[(i + 1) % 3], beyond};
            }
        }
    }
}

static void join_horizon_to(builder *build, uint32_t apex)
{
    quickhull_face *faces = build->hull->faces;
    for (uint32_t i = 0; i < build->horizon_count; i++) {
        horizon_edge edge = build->horizon[i];
        uint32_t made = take_face(build);
        set_face(build, made, edge.from, edge.to, apex);
        build->face_from[edge.from] = made;
        faces[made].neighbours[0] = edge.beyond;
        for (int k = 0; k < 3; k++) {
            if (faces[edge.beyond].corners[k] == edge.to) faces[edge.beyond].neighbours[k] = made;
        }
    }
    for (uint32_t i = 0; i < build->horizon_count; i++) {
        uint32_t made = build->face_from[build->horizon[i].from];
        uint32_t following = build->face_from[build->horizon[i].to];
        faces[made].neighbours[1] = following;
        faces[following].neighbours[2] = made;
    }
}

static bool wait_above(builder *build, uint32_t number, uint32_t point)
{
    quickhull_face *face = &build->hull->faces[number];
    if (quickhull_height(face, build->points, point) <= 0) return false;
    build->next_waiting[point] = face->outside;
    face->outside = point;
    if (!face->queued) build->queue[build->queue_count++] = number;
    face->queued = true;
    return true;
}

/* A point that is above none of the new faces is inside, and is dropped. */
static void share_out_homeless(builder *build)
{
    while (build->homeless != NO_POINT) {
        uint32_t point = build->homeless;
        build->homeless = build->next_waiting[point];
        for (uint32_t i = 0; i < build->horizon_count; i++) {
            if (wait_above(build, build->face_from[build->horizon[i].from], point)) break;
        }
    }
}

static uint32_t highest_above(const builder *build, const quickhull_face *face)
{
    uint32_t highest = face->outside;
    double most = 0;
    for (uint32_t point = face->outside; point != NO_POINT; point = build->next_waiting[point]) {
        double height = quickhull_height(face, build->points, point);
        if (height <= most) continue;
        most = height;
        highest = point;
    }
    return highest;
}

static void make_tetrahedron(builder *build, uint32_t count)
{
    const quickhull *hull = build->hull;
    const uint32_t *simplex = hull->simplex;
    ivec up = ivec_sub(build->points[simplex[3]], build->points[simplex[0]]);
    bool faces_apex = wide_dot(hull->flat_normal, up) > 0;
    const uint32_t corners[3] = {simplex[0], simplex[faces_apex ? 2 : 1],
                                 simplex[faces_apex ? 1 : 2]};
    uint32_t base = take_face(build);
    set_face(build, base, corners[0], corners[1], corners[2]);
    for (int i = 0; i < 3; i++) {
        build->horizon[i] = (horizon_edge){corners[(i + 1) % 3], corners[i], base};
    }
    build->horizon_count = 3;
    join_horizon_to(build, simplex[3]);
    for (uint32_t point = 0; point < count; point++) {
        for (uint32_t face = 0; face < 4 && !wait_above(build, face, point); face++) continue;
    }
}

bool quickhull_build(heap *heap, quickhull *hull, const ivec *points, uint32_t count)
{
    *hull = (quickhull){0};
    find_simplex(hull, points, count);
    if (hull->rank < 3) return true;

    size_t most_faces = 2 * (size_t)count;
    hull->size = most_faces * (sizeof(quickhull_face) + 2 * sizeof(uint32_t)) +
                 count * (sizeof(horizon_edge) + 2 * sizeof(uint32_t));
    hull->faces = heap_alloc(heap, hull->size);
    if (!hull->faces) return false;
    builder build = {.hull = hull, .points = points, .homeless = NO_POINT};
    build.unused = (uint32_t *)(hull->faces + most_faces);
    build.queue = build.unused + most_faces;
    build.next_waiting = build.queue + most_faces;
    build.face_from = build.next_waiting + count;
    build.horizon = (horizon_edge *)(build.face_from + count);

    make_tetrahedron(&build, count);
    while (build.queue_count) {
        uint32_t number = build.queue[--build.queue_count];
        quickhull_face *face = &hull->faces[number];
        face->queued = false;
        if (face->outside == NO_POINT) continue;
        uint32_t apex = highest_above(&build, face);
        remove_seen_faces(&build, number, apex);
        join_horizon_to(&build, apex);
        share_out_homeless(&build);
    }
    return true;
}

void quickhull_free(heap *heap, quickhull *hull)
{
    heap_free(heap, hull->faces, hull->size);
}
