#include "geom/polytope.h"

#include <string.h>

enum { NO_FACE = UINT8_MAX };
_Static_assert((int)POLYTOPE_MAX_FACES <= (int)NO_FACE, "faces are numbered in a byte");

/* An edge between a face that the new corner sees and `beyond`, which it does not. */
typedef struct horizon_edge {
    uint8_t from, to, beyond;
} horizon_edge;

typedef struct opening {
    int edge_count, removed_count;
    horizon_edge edges[POLYTOPE_MAX_FACES + 2];
    uint8_t removed[POLYTOPE_MAX_FACES];
} opening;

/* A sliver's normal keeps the most digits when it is taken at the corner of its shortest edge. */
static dvec area_normal(dvec a, dvec b, dvec c)
{
    dvec ab = dvec_sub(b, a);
    dvec bc = dvec_sub(c, b);
    dvec ca = dvec_sub(a, c);
    return dvec_dot(bc, bc) < dvec_dot(ca, ca) ? dvec_cross(ab, bc) : dvec_cross(ca, ab);
}

static bool set_face(polytope *shape, int number, uint8_t a, uint8_t b, uint8_t c)
{
    const dvec *corners = shape->corners;
    dvec normal = area_normal(corners[a], corners[b], corners[c]);
    double length = dvec_length(normal);
    if (!(length > 0)) return false;
    normal = dvec_scale(normal, 1 / length);
    shape->faces[number] =
        (polytope_face){normal, dvec_dot(normal, corners[a]), {a, b, c}, {0, 0, 0}, false};
    return true;
}

/* Joins each edge of the horizon to the newest corner. */
static bool close_opening(polytope *shape, opening *hole)
{
    uint8_t apex = (uint8_t)(shape->corner_count - 1);
    uint8_t face_from[POLYTOPE_MAX_CORNERS];
    memset(face_from, NO_FACE, sizeof face_from);
    for (int i = 0; i < hole->edge_count; i++) {
        horizon_edge edge = hole->edges[i];
        bool is_full = !hole->removed_count && shape->face_count == POLYTOPE_MAX_FACES;
        if (is_full || face_from[edge.from] != NO_FACE) return false;
        int made = hole->removed_count ? hole->removed[--hole->removed_count] : shape->face_count++;
        if (!set_face(shape, made, edge.from, edge.to, apex)) return false;
        face_from[edge.from] = (uint8_t)made;
        shape->faces[made].neighbours[0] = edge.beyond;
        polytope_face *beyond = &shape->faces[edge.beyond];
        for (int k = 0; k < 3; k++) {
            if (beyond->corners[k] == edge.to) beyond->neighbours[k] = (uint8_t)made;
        }
    }
    for (int i = 0; i < hole->edge_count; i++) {
        uint8_t made = face_from[hole->edges[i].from];
        uint8_t following = face_from[hole->edges[i].to];
        if (following == NO_FACE) return false;
        shape->faces[made].neighbours[1] = following;
        shape->faces[following].neighbours[2] = made;
    }
    return hole->edge_count >= 3;
}

bool polytope_start(polytope *shape, const dvec corners[4])
{
    double height =
        dvec_dot(area_normal(corners[0], corners[1], corners[2]), dvec_sub(corners[3], corners[0]));
    memcpy(shape->corners, corners, 4 * sizeof *corners);
    shape->corner_count = 4;
    shape->face_count = 1;
    uint8_t second = height > 0 ? 2 : 1;
    uint8_t third = height > 0 ? 1 : 2;
    if (height == 0 || !set_face(shape, 0, 0, second, third)) return false;
    opening hole;
    hole.edge_count = 3;
    hole.removed_count = 1;
    hole.removed[0] = (uint8_t)shape->face_count++;
    hole.edges[0] = (horizon_edge){second, 0, 0};
    hole.edges[1] = (horizon_edge){third, second, 0};
    hole.edges[2] = (horizon_edge){0, third, 0};
    return close_opening(shape, &hole);
}

int polytope_nearest_face(const polytope *shape)
{
    int nearest = 0;
    double least = INFINITY;
    for (int i = 0; i < shape->face_count; i++) {
        if (shape->faces[i].removed || shape->faces[i].offset >= least) continue;
        least = shape->faces[i].offset;
        nearest = i;
    }
    return nearest;
}

static void remove_face(polytope *shape, opening *hole, uint8_t face)
{
    shape->faces[face].removed = true;
    hole->removed[hole->removed_count++] = face;
}

bool polytope_add(polytope *shape, int seen, dvec point, double slack)
{
    if (shape->corner_count == POLYTOPE_MAX_CORNERS) return false;
    shape->corners[shape->corner_count++] = point;
    opening hole;
    hole.edge_count = 0;
    hole.removed_count = 0;
    remove_face(shape, &hole, (uint8_t)seen);
    for (int next = 0; next < hole.removed_count; next++) {
        const polytope_face *face = &shape->faces[hole.removed[next]];
        for (int i = 0; i < 3; i++) {
            const polytope_face *beyond = &shape->faces[face->neighbours[i]];
            if (beyond->removed) continue;
            if (dvec_dot(beyond->normal, point) > beyond->offset + slack) {
                remove_face(shape, &hole, face->neighbours[i]);
            } else {
                hole.edges[hole.edge_count++] = (horizon_edge){
                    face->corners[i], face->corners[(i + 1) % 3], face->neighbours[i]};
            }
        }
    }
    return close_opening(shape, &hole);
}
