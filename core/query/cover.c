#include "query/cover.h"

#include "query/cover_triangles.h"
#include "query/line_of_sight.h"
#include "shape/own_narrow.h"
#include "shape/parts.h"

/* Past this many triangles cut from one window, a ray to each point is cheaper. */
enum { MAX_CUTS = 12 };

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
    cover->level_slot = NO_SLOT;
    cover->rays.selector.mask = layers;
    cover->rays.selector.refused_flags = BODY_SENSOR;
    return CAROM_OK;
}

void cover_set_eye(cover *cover, carom_vec3 eye, family viewer)
{
    cover->eye = dvec_of(eye);
    cover->viewer = viewer;
    cover->occluder_count = 0;
}

void cover_set_target(cover *cover, family target, const sight_target *outline)
{
    cover->target = target;
    cover->outline = outline;
    cover->is_first_way = true;
    cover->cuts_left = MAX_CUTS;
    cover->rays_mislead = cover->has_blocker = cover->has_window = cover->has_wall = false;
}

/* ---- Convex shapes ---- */

/* The ways that a convex shape blocks make a convex set, so it hides the target if it blocks these.
 * One that does also blocks the first way that is tried, so later ways get none. */
static int corners_to_try(cover *cover, dvec corners[4])
{
    if (!cover->is_first_way || cover->outline->placed->concave) return 0;
    return view_window_corners(cover_window(cover), corners);
}

static bool occluder_covers(cover *cover, const occluder *box, dvec way)
{
    if (!occluder_blocks(box, way) || cannot_hide(cover, box->slot)) return false;
    dvec corners[4];
    int count = corners_to_try(cover, corners);
    bool hides_all = count > 0;
    for (int i = 0; i < count; i++) hides_all &= occluder_blocks(box, corners[i]);
    if (hides_all) cover->window.pane_count = 0;
    return true;
}

static bool occluders_block(cover *cover, dvec way)
{
    uint32_t count = (uint32_t)lesser(cover->occluder_count, COVER_OCCLUDERS);
    bool blocks = false;
    for (uint32_t i = 0; i < count; i++) {
        blocks |= occluder_covers(cover, &cover->occluders[i], way);
        if (blocks && (!cover->is_first_way || cover_hides_target(cover))) break;
    }
    return blocks;
}

static bool blocker_blocks(const cover *cover, dvec way)
{
    placed_shape point;
    placed_shape_of_point(&point, cover->blocker.dims, cover->eye);
    const narrow_sweep sweep = {.delta = way, .max_t = 1};
    narrow_impact impact;
    work_spend(cover->rays.work, CONVEX3_TEST_WORK);
    return narrow_phase_of(point.dims)
               ->sweep(&point, &cover->blocker, &sweep, cover->rays.work, &impact) &&
           impact_blocks_sight(&impact, &cover->blocker, cover->eye, way);
}

/* Whether `cover->blocker`, which is new and is of the body in `slot`, blocks the way. */
static bool new_blocker_covers(cover *cover, uint32_t slot, dvec way)
{
    occluder box;
    if (occluder_of_box(&box, slot, &cover->blocker, cover->eye) &&
        occluder_covers(cover, &box, way)) {
        cover->occluders[cover->occluder_count++ % COVER_OCCLUDERS] = box;
        return true;
    }
    cover->has_blocker = blocker_blocks(cover, way);
    if (!cover->has_blocker || cover->blocker.concave) return cover->has_blocker;
    dvec corners[4];
    int count = corners_to_try(cover, corners);
    bool hides_all = count > 0;
    for (int i = 0; hides_all && i < count; i++) hides_all = blocker_blocks(cover, corners[i]);
    if (hides_all) cover->window.pane_count = 0;
    return true;
}

static bool keep_first_part(void *user, const placed_shape *part, uint32_t number)
{
    (void)number;
    *(placed_shape *)user = *part;
    return false;
}

/* What the ray hit: a piece of the body that is convex, if one can be found. */
static void take_blocker(cover *cover, const placed_shape *body, const narrow_ray_hit *hit,
                         dvec way)
{
    work *work = cover->rays.work;
    cover->has_blocker = false;
    if (body->descriptor->narrow) {
        body->descriptor->narrow->solid_around(body, hit, work, &cover->blocker);
        return;
    }
    cover->blocker = *body;
    if (!body->concave) return;
    dvec point = dvec_along(cover->eye, way, hit->t);
    double eps = placed_shape_magnitude(body) * RELATIVE_EPS;
    const dvec reach = {eps, eps, 0};
    const carom_aabb3 there = {dvec_round(dvec_sub(point, reach)),
                               dvec_round(dvec_add(point, reach))};
    narrow_phase_2d.each_part(body, &there, work, keep_first_part, &cover->blocker);
}

/* ---- One way ---- */

static bool has_triangles(const placed_shape *body)
{
    return parts_of(body) && parts_of(body)->triangle;
}

static double take_hiders(void *user, uint32_t *slots, size_t count)
{
    cover *cover = user;
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        const body_core *core = view_keyed_core(cover->rays.selector.view, slots[i]);
        if (core->layer & cover->rays.selector.mask && slots[i] != cover->level_slot &&
            !cannot_hide(cover, slots[i])) {
            slots[kept++] = slots[i];
        }
    }
    return kept ? ray_search_take(&cover->rays, slots, kept) : cover->rays.ray.max_t;
}

/* The closest hit casts the widest shadow. */
static bool ray_hits(cover *cover, dvec way)
{
    ray_search *rays = &cover->rays;
    ray_search_aim(rays, (narrow_ray){.origin = cover->eye, .dir = way, .max_t = 1}, 0);
    uint32_t level = cover->level_slot;
    if (level != NO_SLOT && !cannot_hide(cover, level)) ray_search_take(rays, &level, 1);
    if (rays->id == CAROM_NONE) ray_search_cast(rays, take_hiders, cover);
    return rays->id != CAROM_NONE;
}

static bool hit_blocks(cover *cover, dvec way)
{
    const ray_search *rays = &cover->rays;
    if (rays->slot == cover->level_slot) return cover_triangles_block(cover, way, &rays->hit);
    placed_shape body;
    view_placed_shape(rays->selector.view, rays->slot, rays->work, &body);
    if (!has_triangles(&body)) {
        take_blocker(cover, &body, &rays->hit, way);
        return new_blocker_covers(cover, rays->slot, way);
    }
    cover->level_slot = rays->slot;
    cover->level = body;
    return cover_triangles_block(cover, way, &rays->hit);
}

static bool is_ignored(void *user, uint32_t slot)
{
    return cannot_hide(user, slot);
}

static bool find_if_blocked(cover *cover, dvec way)
{
    if (cover_hides_point(cover, way) || occluders_block(cover, way)) return true;
    if (cover->has_wall && dvec_dot(cover->wall.normal, way) > cover->wall.beyond) return true;
    if (cover->has_blocker && blocker_blocks(cover, way)) return true;
    if (!cover->rays_mislead) {
        if (ray_hits(cover, way)) {
            if (hit_blocks(cover, way)) return true;
        } else if (!ray_search_may_be_pinched(&cover->rays)) {
            return false;
        }
    }
    const obstacles hiders = {&cover->rays.selector, is_ignored, cover, .two_way = true};
    cover->rays_mislead = !sight_is_blocked(&hiders, cover->eye, way);
    return !cover->rays_mislead;
}

bool cover_blocks(cover *cover, dvec way)
{
    work_spend(cover->rays.work, 8);
    bool blocks = find_if_blocked(cover, way);
    cover->is_first_way = false;
    return blocks;
}
