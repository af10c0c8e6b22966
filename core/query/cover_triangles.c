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
    part_search search;
    cover *cover;
    uint32_t first;
    bool tracks_edges;
    bool is_flat; /* the window reaches through the first, so only those in its plane are tracked */
    shadow_edges edges;
    uint32_t count;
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

/* The triangles so far cover the target, as the eye sees it. */
static void take_as_cover(const neighbours *found)
{
    cover *cover = found->cover;
    const convex3 *target = &cover->outline->convex;
    const flat_wall *wall = &cover->wall;
    cover->has_wall = found->is_flat;
    if (found->is_flat) {
        double front = convex3_span(target, wall->normal).low - target->radius;
        if (front - dvec_dot(wall->normal, cover->eye) <= wall->beyond) return;
    }
    cover->window.pane_count = 0;
}

/* Returns false once there is no open edge. */
static bool track_edges(neighbours *found, const carom_vec3 corners[3])
{
    work_spend(found->cover->rays.work, EDGES_WORK);
    if (found->is_flat && !is_in_wall(found->cover, corners)) return true;
    bool is_added = shadow_edges_add(&found->edges, corners, found->is_flat);
    if (!is_added && found->count == 1) {
        found->is_flat = true;
        found->tracks_edges = is_added = shadow_edges_add(&found->edges, corners, true);
    }
    if (!is_added || found->edges.count) return true;
    take_as_cover(found);
    return false;
}

/* Returns whether more are wanted. */
static bool add_triangle(neighbours *found, uint32_t number)
{
    const cover *cover = found->cover;
    carom_vec3 *corners = found->corners[found->count++];
    parts_of(&cover->level)->triangle(cover->level.shape, number, corners);
    if (!found->tracks_edges) return found->count <= cover->cuts_left;
    return track_edges(found, corners) && found->count < MAX_TRIANGLES;
}

static bool add_neighbour(part_search *search, const shape_part *part)
{
    neighbours *found = (neighbours *)search;
    return part->number == found->first || add_triangle(found, part->number);
}

/* Around where the panes fall on the surface that was hit, taken to be flat. */
static carom_aabb3 footprint(const cover *cover, dvec hit, dvec normal)
{
    const view_window *window = &cover->window;
    double height = dvec_dot(normal, hit);
    dvec low = hit, high = hit;
    for (uint32_t i = 0; i < window->pane_count; i++) {
        for (uint32_t k = 0; k < window->panes[i].count; k++) {
            dvec way = view_window_point(window, window->panes[i].corners[k]);
            dvec point = dvec_scale(way, height / lesser(dvec_dot(normal, way), height / 2));
            low = dvec_lesser(low, point);
            high = dvec_greater(high, point);
        }
    }
    return (carom_aabb3){dvec_round(dvec_add(cover->eye, low)),
                         dvec_round(dvec_add(cover->eye, high))};
}

static void cut_around_hit(cover *cover, dvec way, const narrow_ray_hit *hit)
{
    const view_window *window = cover_window(cover);
    neighbours found;
    found.cover = cover;
    found.first = hit->part;
    found.count = 0;
    found.tracks_edges = cover->is_first_way;
    found.is_flat = false;
    if (found.tracks_edges) {
        shadow_edges_start(&found.edges, window, &cover->level, cover->eye);
        double height = -dvec_dot(hit->normal, way) * hit->t;
        cover->wall = (flat_wall){dvec_scale(hit->normal, -1), height,
                                  height + WALL_CLEARANCE * level_eps(cover)};
    }
    if (add_triangle(&found, hit->part)) {
        convex3 probe;
        convex3_of_upright_box(&probe, footprint(cover, dvec_scale(way, hit->t), hit->normal));
        found.search = (part_search){add_neighbour, cover->rays.work, .probe = &probe,
                                     .reach = window->eps, .skips_convex = true};
        parts_of(&cover->level)->near(&cover->level, &found.search);
    }
    if (cover->has_wall || found.count > cover->cuts_left) cover->cuts_left = 0;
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
