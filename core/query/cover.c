#include "query/cover.h"

#include "query/line_of_sight.h"
#include "shape/parts.h"

family family_of(const carom_view *view, uint32_t slot, work *work)
{
    uint32_t root = slot;
    while (view_keyed_core(view, root)->flags & BODY_CHILD) {
        root = view_extra(view, root)->parent;
        work_spend(work, 4);
    }
    return (family){slot, root};
}

static bool cannot_hide(const cover *cover, uint32_t slot)
{
    if (slot == cover->viewer.slot || slot == cover->target.slot) return true;
    const carom_view *view = cover->rays.selector.view;
    if (view_keyed_core(view, slot)->flags & BODY_STATIC) return false;
    uint32_t root = family_of(view, slot, cover->rays.work).root;
    return root == cover->viewer.root || root == cover->target.root;
}

carom_status cover_open(scratch *scratch, cover *cover, const carom_view *view,
                        const carom_filter *filter, uint32_t layers)
{
    TRY(ray_search_open(scratch, &cover->rays, view, filter));
    cover->body_slot = NO_SLOT;
    cover->rays.selector.mask = layers;
    cover->rays.selector.refused_flags = BODY_SENSOR;
    return CAROM_OK;
}

void cover_set_eye(cover *cover, carom_vec3 eye, family viewer)
{
    cover->eye = dvec_of(eye);
    cover->viewer = viewer;
}

void cover_set_target(cover *cover, family target, const sight_target *outline)
{
    cover->target = target;
    cover->outline = outline;
    cover->was_free = false;
    cover->has_window = false;
}

/* ---- The last blocker ---- */

/* Past this many triangles, a ray to each point is cheaper. */
enum { MAX_TRIANGLES_CUT = 32, CUT_WORK = 24 };

static bool has_triangles(const placed_shape *body)
{
    return parts_of(body) && parts_of(body)->triangle;
}

static void cut_triangle(cover *cover, uint32_t number)
{
    const placed_shape *body = &cover->body;
    carom_vec3 local[3];
    parts_of(body)->triangle(body->shape, number, local);
    dvec corners[3];
    for (int i = 0; i < 3; i++) {
        corners[i] = dvec_sub(affine_point(&body->place, dvec_of(local[i])), cover->eye);
    }
    view_window_cut(&cover->window, corners, placed_shape_magnitude(body) * RELATIVE_EPS);
    work_spend(cover->rays.work, CUT_WORK);
}

typedef struct neighbour_search {
    part_search search;
    cover *cover;
    uint32_t first, count;
} neighbour_search;

static bool cut_neighbour(part_search *search, const shape_part *part)
{
    neighbour_search *state = (neighbour_search *)search;
    if (part->number != state->first) cut_triangle(state->cover, part->number);
    return state->cover->window.pane_count && ++state->count < MAX_TRIANGLES_CUT;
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
            dvec point = dvec_scale(way, height / lesser(dvec_dot(normal, way), height));
            low = dvec_lesser(low, point);
            high = dvec_greater(high, point);
        }
    }
    return (carom_aabb3){dvec_round(dvec_add(cover->eye, low)),
                         dvec_round(dvec_add(cover->eye, high))};
}

static bool triangles_block(cover *cover, dvec way, const narrow_ray_hit *hit)
{
    if (!cover->has_window) view_window_open(&cover->window, cover->outline);
    cover->has_window = true;
    cut_triangle(cover, hit->part);
    if (cover->window.pane_count && dvec_dot(hit->normal, way) * hit->t < 0) {
        convex3 probe;
        convex3_of_upright_box(&probe, footprint(cover, dvec_scale(way, hit->t), hit->normal));
        neighbour_search search = {{cut_neighbour, cover->rays.work, .probe = &probe,
                                    .reach = cover->window.eps, .skips_convex = true},
                                   cover,
                                   hit->part,
                                   0};
        parts_of(&cover->body)->near(&cover->body, &search.search);
    }
    return view_window_hides(&cover->window, way);
}

static bool body_blocks(cover *cover, dvec way)
{
    if (cover->body_slot == NO_SLOT || cannot_hide(cover, cover->body_slot)) return false;
    const carom_world *world = cover->rays.selector.view->world;
    work *work = cover->rays.work;
    if (has_triangles(&cover->body)) {
        const narrow_ray ray = {.origin = cover->eye, .dir = way, .max_t = 1};
        narrow_ray_hit hit;
        return world->narrow->raycast(&cover->body, &ray, work, &hit) &&
               triangles_block(cover, way, &hit);
    }
    affine place = affine_shift(cover->eye);
    placed_shape point;
    placed_shape_of_ball(&point, world->dims, &place, 0);
    const narrow_sweep sweep = {.delta = way, .max_t = 1, .one_way_parts = ONE_WAY_PARTS_IGNORED};
    narrow_impact impact;
    work_spend(work, CONVEX3_TEST_WORK);
    return world->narrow->sweep(&point, &cover->body, &sweep, work, &impact) &&
           impact_blocks_sight(&impact, &cover->body, cover->eye, way);
}

/* ---- Finding another ---- */

static double take_hiders(void *user, uint32_t *slots, size_t count)
{
    cover *cover = user;
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        const body_core *core = view_keyed_core(cover->rays.selector.view, slots[i]);
        if (core->layer & cover->rays.selector.mask && slots[i] != cover->body_slot &&
            !cannot_hide(cover, slots[i])) {
            slots[kept++] = slots[i];
        }
    }
    return ray_search_take(&cover->rays, slots, kept);
}

/* A ray is much cheaper than a sweep, and its closest hit casts the widest shadow. */
static bool ray_finds_blocker(cover *cover, dvec way)
{
    ray_search *rays = &cover->rays;
    ray_search_aim(rays, (narrow_ray){.origin = cover->eye, .dir = way, .max_t = 1}, 0);
    ray_search_cast(rays, take_hiders, cover);
    if (rays->id == CAROM_NONE) return false;
    cover->body_slot = rays->slot;
    view_placed_shape(rays->selector.view, rays->slot, rays->work, &cover->body);
    return has_triangles(&cover->body) ? triangles_block(cover, way, &rays->hit)
                                       : body_blocks(cover, way);
}

static bool is_ignored(void *user, uint32_t slot)
{
    return cannot_hide(user, slot);
}

bool cover_blocks(cover *cover, dvec way)
{
    work_spend(cover->rays.work, 8);
    if (cover_hides_point(cover, way)) return true;
    if (!cover->was_free && (body_blocks(cover, way) || ray_finds_blocker(cover, way))) return true;
    const obstacles hiders = {&cover->rays.selector, is_ignored, cover, .two_way = true};
    cover->was_free = !sight_is_blocked(&hiders, cover->eye, way);
    return !cover->was_free;
}
