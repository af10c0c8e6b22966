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
    cover->rays.selector.mask = layers;
    cover->rays.selector.refused_flags = BODY_SENSOR;
    return CAROM_OK;
}

void cover_set_eye(cover *cover, carom_vec3 eye, family viewer)
{
    cover->eye = dvec_of(eye);
    cover->viewer = viewer;
    cover->shadow_count = cover->next_shadow = 0;
    cover->body_slot = NO_SLOT;
    cover->was_free = false;
}

/* ---- Shadows ---- */

/* A point must be well inside a shadow, so that no rule about touching could let it be seen. */
static double clearance(const cover *cover, dvec way)
{
    return 4 * RELATIVE_EPS * (dvec_magnitude(cover->eye) + dvec_magnitude(way));
}

static bool shadow_holds(const shadow *shadow, dvec way, double clearance)
{
    bool holds = true;
    for (int i = 0; i < 4; i++) {
        holds &= dvec_dot(shadow->normals[i], way) > shadow->least[i] + clearance;
    }
    return holds;
}

/* False if the eye is too near the triangle's plane to say which side it is on. */
static bool cast_shadow(shadow *shadow, const dvec corners[3], double eps)
{
    dvec normal = triangle_area_normal(corners[0], corners[1], corners[2]);
    if (dvec_is_zero(normal)) return false;
    normal = dvec_unit(normal);
    double distance = dvec_dot(normal, corners[0]);
    if (fabs(distance) <= 4 * eps) return false;
    double sign = copysign(1, distance);
    shadow->normals[0] = dvec_scale(normal, sign);
    shadow->least[0] = fabs(distance) + 4 * eps;
    for (int i = 0; i < 3; i++) {
        dvec inward = dvec_unit(dvec_cross(corners[i], corners[(i + 1) % 3]));
        shadow->normals[i + 1] = dvec_scale(inward, sign);
        shadow->least[i + 1] = 4 * eps;
    }
    return true;
}

bool cover_shades_point(const cover *cover, dvec way)
{
    double room = clearance(cover, way);
    for (uint32_t i = 0; i < cover->shadow_count; i++) {
        const shadow *shadow = &cover->shadows[i];
        if (shadow_holds(shadow, way, room) && !cannot_hide(cover, shadow->slot)) return true;
    }
    return false;
}

static bool shadow_hides(const shadow *shadow, const sight_target *target, double clearance)
{
    for (int i = 0; i < 4; i++) {
        dvec normal = shadow->normals[i];
        double low = dvec_dot(normal, sight_target_furthest(target, dvec_scale(normal, -1)));
        if (low <= shadow->least[i] + clearance) return false;
    }
    return true;
}

bool cover_shades_target(const cover *cover, const sight_target *target)
{
    dvec nearest = dvec_scale(target->axis, target->distance);
    double room = clearance(cover, nearest);
    for (uint32_t i = 0; i < cover->shadow_count; i++) {
        const shadow *shadow = &cover->shadows[i];
        if (shadow_holds(shadow, nearest, room) && shadow_hides(shadow, target, room) &&
            !cannot_hide(cover, shadow->slot)) {
            return true;
        }
    }
    return false;
}

/* ---- Finding what blocks a way ---- */

static bool body_blocks(const cover *cover, dvec way)
{
    if (cover->body_slot == NO_SLOT || cannot_hide(cover, cover->body_slot)) return false;
    const carom_world *world = cover->rays.selector.view->world;
    affine place = affine_shift(cover->eye);
    placed_shape point;
    placed_shape_of_ball(&point, world->dims, &place, 0);
    const narrow_sweep sweep = {.delta = way, .max_t = 1, .one_way_parts = ONE_WAY_PARTS_IGNORED};
    narrow_impact impact;
    work_spend(cover->rays.work, CONVEX3_TEST_WORK);
    return world->narrow->sweep(&point, &cover->body, &sweep, cover->rays.work, &impact) &&
           impact_blocks_sight(&impact, &cover->body, cover->eye, way);
}

/* Remembers what a ray has hit, and returns whether that surely blocks the way. */
static bool learn(cover *cover, uint32_t slot, uint32_t part, dvec way)
{
    placed_shape whole;
    view_placed_shape(cover->rays.selector.view, slot, cover->rays.work, &whole);
    const shape_parts *parts = parts_of(&whole);
    if (!parts || !parts->triangle) {
        if (slot == cover->body_slot) return false;
        cover->body_slot = slot;
        cover->body = whole;
        return body_blocks(cover, way);
    }
    carom_vec3 local[3];
    parts->triangle(whole.shape, part, local);
    dvec corners[3];
    for (int i = 0; i < 3; i++) {
        corners[i] = dvec_sub(affine_point(&whole.place, dvec_of(local[i])), cover->eye);
    }
    shadow made = {.slot = slot};
    double magnitude = greater(placed_shape_magnitude(&whole), dvec_magnitude(cover->eye));
    if (!cast_shadow(&made, corners, magnitude * RELATIVE_EPS)) return false;
    cover->shadows[cover->next_shadow] = made;
    cover->next_shadow = (cover->next_shadow + 1) % COVER_SHADOWS;
    cover->shadow_count += cover->shadow_count < COVER_SHADOWS;
    return shadow_holds(&made, way, clearance(cover, way));
}

static double take_hiders(void *user, uint32_t *slots, size_t count)
{
    cover *cover = user;
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        const body_core *core = view_keyed_core(cover->rays.selector.view, slots[i]);
        if (core->layer & cover->rays.selector.mask && !cannot_hide(cover, slots[i])) {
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
    return rays->id != CAROM_NONE &&
           learn(cover, rays->slot, rays->is_ball ? CAROM_NONE : rays->hit.part, way);
}

static bool is_ignored(void *user, uint32_t slot)
{
    return cannot_hide(user, slot);
}

bool cover_blocks(cover *cover, dvec way)
{
    work_spend(cover->rays.work, 8);
    if (cover_shades_point(cover, way) || body_blocks(cover, way)) return true;
    if (!cover->was_free && ray_finds_blocker(cover, way)) return true;
    const obstacles hiders = {&cover->rays.selector, is_ignored, cover, .two_way = true};
    cover->was_free = !sight_is_blocked(&hiders, cover->eye, way);
    return !cover->was_free;
}
