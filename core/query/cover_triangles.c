#include "query/cover_triangles.h"

#include "query/line_of_sight.h"
#include "query/shadow_edges.h"
#include "shape/parts.h"

/* Past this many triangles around a hit, a ray to each point is cheaper. */
enum { MAX_TRIANGLES = 48, EDGES_WORK = 8, CUT_WORK = 24 };

/* In eps: more than an end that lies on a surface can be from it. */
enum { WALL_CLEARANCE = 5 };

/* The triangles around a hit, of which the first is the one that was hit. */
typedef struct neighbours {
    uint32_t count; /* MAX_TRIANGLES if there may be more */
    carom_vec3 corners[MAX_TRIANGLES][3];
} neighbours;

static inline dvec from_eye(const cover *cover, carom_vec3 local)
{
    return dvec_sub(affine_point(&cover->level.place, dvec_of(local)), cover->eye);
}

static double level_eps(const cover *cover)
{
    return greater(placed_shape_magnitude(&cover->level) * RELATIVE_EPS, cover->window.eps);
}

static void cut_triangle(cover *cover, const carom_vec3 local[3])
{
    dvec corners[3];
    for (int i = 0; i < 3; i++) corners[i] = from_eye(cover, local[i]);
    view_window_cut(&cover->window, corners, level_eps(cover));
    work_spend(cover->rays.work, CUT_WORK);
}

static bool is_in_wall(const cover *cover, const carom_vec3 local[3])
{
    double furthest = 0;
    for (int i = 0; i < 3; i++) {
        double height = dvec_dot(cover->wall.normal, from_eye(cover, local[i]));
        furthest = greater(furthest, fabs(height - cover->wall.height));
    }
    return furthest <= level_eps(cover);
}

/* Searches where the panes fall on the surface that was hit, taken to be flat. */
static void find_neighbours(const cover *cover, dvec way, const narrow_ray_hit *hit, uint32_t most,
                            neighbours *found)
{
    const view_window *window = &cover->window;
    dvec low = dvec_scale(way, hit->t), high = low;
    double height = dvec_dot(hit->normal, low);
    for (uint32_t i = 0; i < window->pane_count; i++) {
        for (uint32_t k = 0; k < window->panes[i].count; k++) {
            dvec corner = view_window_point(window, window->panes[i].corners[k]);
            corner = dvec_scale(corner, height / lesser(dvec_dot(hit->normal, corner), height / 2));
            low = dvec_lesser(low, corner);
            high = dvec_greater(high, corner);
        }
    }
    dvec half = dvec_scale(dvec_sub(high, low), 0.5);
    dvec centre = dvec_add(cover->eye, dvec_add(low, half));
    half = dvec_add(half, (dvec){window->eps, window->eps, window->eps});

    const shape_parts *parts = parts_of(&cover->level);
    uint32_t numbers[MAX_TRIANGLES];
    uint32_t count =
        parts->list_in_box(&cover->level, centre, half, cover->rays.work, numbers, most);
    if (count == most) {
        found->count = MAX_TRIANGLES;
        return;
    }
    for (uint32_t i = 0; i < count; i++) {
        if (numbers[i] != hit->part)
            parts->triangle(cover->level.shape, numbers[i], found->corners[found->count++]);
    }
    work_spend(cover->rays.work, (uint64_t)EDGES_WORK * count);
}

/* Every way to the target that goes past the plane of the hit goes through the triangles there. */
static void take_wall(cover *cover)
{
    const convex3 *target = &cover->outline->convex;
    const flat_wall *wall = &cover->wall;
    double front = convex3_span(target, wall->normal).low - target->radius;
    cover->has_wall = true;
    if (front - dvec_dot(wall->normal, cover->eye) > wall->beyond) cover->window.pane_count = 0;
}

/* Whether the shadow of the triangles around the hit has no edge in the window. If the target is so
 * near them that the window reaches through, only those in the plane of the hit count. */
static bool neighbours_cover(cover *cover, dvec way, const narrow_ray_hit *hit, neighbours *found)
{
    shadow_edges edges;
    shadow_edges_start(&edges, &cover->window, &cover->level, cover->eye);
    const bool is_near = !shadow_edges_add(&edges, found->corners[0], false);
    if (is_near) {
        if (!shadow_edges_add(&edges, found->corners[0], true)) return false;
        double height = -dvec_dot(hit->normal, way) * hit->t;
        cover->wall = (flat_wall){dvec_scale(hit->normal, -1), height,
                                  height + WALL_CLEARANCE * level_eps(cover)};
    }
    if (edges.count) find_neighbours(cover, way, hit, MAX_TRIANGLES - 1, found);
    if (found->count == MAX_TRIANGLES) return false;
    for (uint32_t i = 1; edges.count && i < found->count; i++) {
        if (!is_near || is_in_wall(cover, found->corners[i]))
            shadow_edges_add(&edges, found->corners[i], is_near);
    }
    if (edges.count) return false;
    if (is_near) {
        take_wall(cover);
    } else {
        cover->window.pane_count = 0;
    }
    return true;
}

static void cut_around_hit(cover *cover, dvec way, const narrow_ray_hit *hit)
{
    const view_window *window = cover_window(cover);
    neighbours found;
    found.count = 1;
    parts_of(&cover->level)->triangle(cover->level.shape, hit->part, found.corners[0]);
    if (!cover->is_first_way) {
        find_neighbours(cover, way, hit, cover->cuts_left + 1, &found);
    } else if (neighbours_cover(cover, way, hit, &found)) {
        cover->cuts_left = 0;
    }
    if (found.count > cover->cuts_left) cover->cuts_left = 0;
    for (uint32_t i = 0; i < found.count && cover->cuts_left && window->pane_count; i++) {
        cut_triangle(cover, found.corners[i]);
        cover->cuts_left--;
    }
}

bool cover_triangles_block(cover *cover, dvec way, const narrow_ray_hit *hit)
{
    const narrow_impact impact = {.t = hit->t, .normal = hit->normal};
    if (!impact_blocks_sight(&impact, &cover->level, cover->eye, way)) return false;
    if (cover->cuts_left) cut_around_hit(cover, way, hit);
    return true;
}
