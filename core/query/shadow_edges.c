#include "query/shadow_edges.h"

#include "shape/local_frame.h"

/* In eps: how far from a triangle's plane the eye and the window must be. */
enum { CLEARANCE = 8 };

static inline void set_row(shadow_edges *edges, int row, const local_frame *frame, dvec way,
                           double eps)
{
    const affine *place = frame->place;
    edges->clearance[row] = float4_all((float)(CLEARANCE * eps * dvec_magnitude(way)));
    if (!frame->shifted_only)
        way = (dvec){dvec_dot(way, place->x), dvec_dot(way, place->y), dvec_dot(way, place->z)};
    edges->rows[row][0] = float4_all((float)way.x);
    edges->rows[row][1] = float4_all((float)way.y);
    edges->rows[row][2] = float4_all((float)way.z);
}

void shadow_edges_start(shadow_edges *edges, const view_window *window, const placed_shape *body,
                        dvec eye)
{
    const local_frame frame = local_frame_of(&body->place);
    dvec local = local_point(&frame, eye);
    edges->eye[0] = float4_all((float)local.x);
    edges->eye[1] = float4_all((float)local.y);
    edges->eye[2] = float4_all((float)local.z);

    dvec ahead = dvec_scale(window->centre, 1 / dvec_dot(window->centre, window->centre));
    dvec2 middle = dbox2_centre(window->frame);
    dvec2 half = dvec2_sub(window->frame.max, middle);
    double eps = greater(window->eps, placed_shape_magnitude(body) * RELATIVE_EPS);
    set_row(edges, 0, &frame, dvec_scale(dvec_along(window->right, ahead, -middle.x), 1 / half.x),
            eps);
    set_row(edges, 1, &frame, dvec_scale(dvec_along(window->up, ahead, -middle.y), 1 / half.y),
            eps);
    set_row(edges, 2, &frame, ahead, eps);
    edges->count = 0;
}

/* ---- A triangle, with a corner and the edge that starts there in each of three lanes ---- */

static inline float4 of_next_corner(float4 v)
{
    return (float4){v[1], v[2], v[0], v[1]};
}

static inline float4 absolute(float4 v)
{
    return (float4)((truth4)v & INT32_MAX);
}

static inline float4 dot(const float4 a[3], const float4 b[3])
{
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

static inline void cross(const float4 a[3], const float4 b[3], float4 result[3])
{
    result[0] = a[1] * b[2] - a[2] * b[1];
    result[1] = a[2] * b[0] - a[0] * b[2];
    result[2] = a[0] * b[1] - a[1] * b[0];
}

/* A bit for each edge, unless both ends are past one side of the view or its line passes by. */
static inline unsigned edges_in_view(const float4 from[3], const float4 to[3], const float4 way[3])
{
    float4 line[3];
    cross(from, way, line);
    truth4 is_clear = absolute(line[2]) > absolute(line[0]) + absolute(line[1]);
    for (int axis = 0; axis < 2; axis++) {
        is_clear |= (from[axis] > from[2]) & (to[axis] > to[2]);
        is_clear |= (from[axis] < -from[2]) & (to[axis] < -to[2]);
    }
    return ~truth4_bits(is_clear) & 7;
}

static inline bool is_same(const carom_vec3 *a, const carom_vec3 *b)
{
    return a->x == b->x && a->y == b->y && a->z == b->z;
}

static inline void toggle(shadow_edges *edges, const carom_vec3 *from, const carom_vec3 *to)
{
    for (shadow_edge *other = edges->open; other < edges->open + edges->count; other++) {
        if (!is_same(&other->from, to) || !is_same(&other->to, from)) continue;
        *other = edges->open[--edges->count];
        return;
    }
    edges->open[edges->count++] = (shadow_edge){*from, *to};
}

bool shadow_edges_add(shadow_edges *edges, const carom_vec3 corners[3], bool any_depth)
{
    const carom_vec3 a = corners[0], b = corners[1], c = corners[2];
    const float4 local[3] = {(float4){a.x, b.x, c.x, a.x} - edges->eye[0],
                             (float4){a.y, b.y, c.y, a.y} - edges->eye[1],
                             (float4){a.z, b.z, c.z, a.z} - edges->eye[2]};
    float4 from[3], to[3], way[3], next_way[3], normal[3], size[3];
    for (int axis = 0; axis < 3; axis++) {
        from[axis] = dot(edges->rows[axis], local);
        to[axis] = of_next_corner(from[axis]);
        way[axis] = to[axis] - from[axis];
        next_way[axis] = of_next_corner(way[axis]);
    }
    cross(way, next_way, normal);
    for (int axis = 0; axis < 3; axis++) size[axis] = absolute(normal[axis]);
    float height = dot(normal, from)[0];
    float clearance = dot(size, edges->clearance)[0];
    float nearest_corner = copysignf(1, height) * normal[2][0] - size[0][0] - size[1][0];
    bool is_between =
        fabsf(height) > clearance && (any_depth || nearest_corner > fabsf(height) + clearance);
    if (!is_between || edges->count + 3 > MAX_SHADOW_EDGES) return false;

    for (unsigned seen = edges_in_view(from, to, way); seen; seen &= seen - 1) {
        int first = __builtin_ctz(seen), second = first == 2 ? 0 : first + 1;
        toggle(edges, &corners[height > 0 ? first : second], &corners[height > 0 ? second : first]);
    }
    return true;
}
