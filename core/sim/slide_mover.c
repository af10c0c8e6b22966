/* The mover's shape and place, and what it touches there. */
#include "sim/slide_mover.h"

#include <float.h>

/* Rounding its corners tilts a slope, so one that is slightly too steep is still ground. These
 * bound the allowance, in radians. */
#define LEAST_SLOPE_SLACK 0x1p-14
#define MOST_SLOPE_SLACK 0x1p-6

#define QUARTER_TURN 1.5707963267948966

#define LEAST_THICKNESS 2.5 /* in eps */

enum { MEASURE_WORK = 12 };

/* ---- Shape ---- */

static double least_half_width(const mover *mover)
{
    const convex *convex = &mover->convex;
    dvec extent = dvec_sub(convex->high, convex->low);
    double least = lesser(lesser(extent.x, extent.y), convex->in_3d ? extent.z : INFINITY);
    if (convex->radius > 0) return convex->radius;
    if (convex_face_count(convex) == 0) return 0;
    if (convex->in_3d && convex->in_3d->core == CONVEX3_CYLINDER) {
        least = lesser(least, 2 * convex->in_3d->half[1]);
    }
    for (int i = 0; !convex->aligned && i < convex_face_count(convex); i++) {
        dvec face = convex_face(convex, i);
        double width = convex_reach(convex, face) + convex_reach(convex, dvec_scale(face, -1));
        if (!dvec_is_zero(face)) least = lesser(least, width);
    }
    return least / 2;
}

static void take_shape(mover *mover)
{
    placed_shape *placed = &mover->placed;
    convex *convex = &mover->convex;
    placed_shape_move_to(placed, (dvec){0, 0, 0});
    if (placed->dims == 2) {
        placed->descriptor->convex2(&mover->form2, placed);
        convex_of_2d(convex, &mover->form2);
    } else {
        placed->descriptor->convex3(&mover->form3, placed);
        mover->form3.work = mover->work;
        convex_of_3d(convex, &mover->form3);
    }
    mover->size = dvec_magnitude(dvec_sub(convex->high, convex->low)) + 2 * convex->radius;
    mover->thickness = least_half_width(mover);
    mover->skin = 0;
}

/* Of a place with no shear, as a body with no parent has. */
static double least_scale(const affine *place, int dims)
{
    double least = lesser(dvec_dot(place->x, place->x), dvec_dot(place->y, place->y));
    return sqrt(dims == 3 ? lesser(least, dvec_dot(place->z, place->z)) : least);
}

void mover_thicken(mover *mover, double eps)
{
    double least = greater(LEAST_THICKNESS * eps, FLT_MIN);
    if (mover->thickness >= least) return;
    double skin = mover->skin + least - mover->thickness;
    placed_shape *placed = &mover->placed;
    double local = lesser(least / least_scale(&placed->place, placed->dims), CAROM_MAX_REAL);
    if (placed->type == CAROM_SHAPE_BOX) {
        dvec half = dvec_greater(dvec_of(placed->points[0]), (dvec){local, local, local});
        placed->points[0] = vec_in_dims(dvec_round(half), placed->dims);
        take_shape(mover);
    } else if (placed->type == CAROM_SHAPE_BALL || placed->type == CAROM_SHAPE_CAPSULE) {
        placed->radius = (float)local;
        take_shape(mover);
    } else {
        mover->size += 2 * (least - mover->convex.radius);
        mover->thickness = mover->convex.radius = mover->form3.radius = least;
    }
    mover->skin = skin;
    mover->began = mover->stood_off = mover->pos;
    mover_put(mover, mover->pos);
    scene_begin(&mover->scene, mover->scene.mover_slot);
}

/* Goes by all that it comes near, up to what it would meet first or else where it would end. */
static void thicken_for(mover *mover, dvec delta)
{
    scene *scene = &mover->scene;
    double eps = 0;
    double clear = scene_clear_share(scene, mover_placed(mover), delta, mover->options.drop, &eps);
    if (eps == 0) eps = RELATIVE_EPS * dvec_magnitude(dvec_add(mover->pos, delta));
    eps = greater(eps, scene_eps_along(scene, &mover->placed, dvec_scale(delta, clear)));
    eps = greater(eps, mover->eps);
    region near = region_grown(mover_region(mover), GROUND_REACH * eps);
    scene_gather(scene, near);
    for (size_t i = 0; i < scene->obstacle_count; i++) {
        const obstacle *obstacle = &scene->obstacles[i];
        if (region_meets(&near, &obstacle->convex)) eps = greater(eps, obstacle->blocker->eps);
    }
    mover_thicken(mover, eps);
}

/* The tilt grows with the distance from the origin, and is reckoned for a face as long as the mover
 * is. However steep a slope is allowed, a wall is never ground. */
static double least_level_of(const mover *mover)
{
    if (dvec_is_zero(mover->options.up)) return 1;
    double tilt = mover->eps / (4 * mover->size);
    double slack = lesser(greater(tilt, LEAST_SLOPE_SLACK), MOST_SLOPE_SLACK);
    return direction_of_angle(lesser(mover->options.max_slope + slack, QUARTER_TURN - slack)).x;
}

/* ---- Place ---- */

/* A way that is turned aside ends within the ball that has the whole way as its diameter. */
static void gather_for(mover *mover, dvec delta)
{
    double length = dvec_length(delta);
    if (length > mover->size) {
        delta = (dvec){0, 0, 0};
        length = 0;
    }
    region start = mover_region(mover);
    region middle = {dvec_along(start.low, delta, 0.5), dvec_along(start.high, delta, 0.5)};
    dvec below = dvec_scale(mover->options.up, -lesser(mover->options.snap, mover->size));
    scene_gather(&mover->scene,
                 region_swept(region_grown(middle, length / 2 + mover->size / 64), below));
}

void mover_begin(mover *mover, uint32_t slot, dvec pos, dvec delta)
{
    scene_begin(&mover->scene, slot);
    view_placed_shape(&mover->scene.world->now, slot, mover->work, &mover->placed);
    take_shape(mover);
    mover->carried_eps = mover->met_eps = 0;
    mover_put(mover, pos);
    if (UNLIKELY(mover->thickness <= mover->eps)) thicken_for(mover, delta);
    mover->least_level = least_level_of(mover);
    mover->hit_count = 0;
    mover->heading = (dvec){0, 0, 0};
    mover->began_standing = false;
    gather_for(mover, delta);
}

void mover_put(mover *mover, dvec pos)
{
    mover->pos = pos;
    region region = mover_region(mover);
    if (mover->convex.in_2d) region.low.z = region.high.z = 0;
    mover->eps = RELATIVE_EPS * greater(dvec_magnitude(region.low), dvec_magnitude(region.high));
    if (UNLIKELY(mover->skin > 0)) mover->eps = greater(mover->eps, mover->skin / LEAST_THICKNESS);
    mover->carried_eps = greater(mover->carried_eps, mover->eps);
    mover->stamp++;
}

const placed_shape *mover_placed(mover *mover)
{
    placed_shape_move_to(&mover->placed, mover->pos);
    return &mover->placed;
}

void mover_cover(mover *mover, const region *region)
{
    if (LIKELY(scene_covers(&mover->scene, region))) return;
    scene_gather(&mover->scene, region_grown(*region, mover->size / 8));
    mover->stamp++;
}

/* ---- What it touches ---- */

gap mover_measure(mover *mover, obstacle *obstacle)
{
    work_spend(mover->work, MEASURE_WORK);
    gap found = convex_gap(&mover->convex, mover->pos, &obstacle->convex);
    obstacle->gap = found;
    obstacle->gap_stamp = mover->stamp;
    obstacle->by_last =
        (gap_bound){found.normal, dvec_dot(found.normal, mover->pos) - found.distance};
    return found;
}

void mover_bound_by_face(const mover *mover, obstacle *obstacle)
{
    const convex3 *form = obstacle->convex.in_3d;
    if (!form || form->core != CONVEX3_TRIANGLE) return;
    dvec normal = form->faces[0];
    dvec middle = dvec_along(mover->pos, dvec_add(mover->convex.low, mover->convex.high), 0.5);
    if (dvec_dot(normal, dvec_sub(middle, form->points[0])) < 0) normal = dvec_scale(normal, -1);
    double reach = convex_reach(&mover->convex, dvec_scale(normal, -1));
    obstacle->by_face = (gap_bound){normal, dvec_dot(normal, form->points[0]) + reach};
}

/* The quick tests leave room for their own rounding, so that only the gap decides. */
static bool is_near(mover *mover, obstacle *obstacle, const region *core, double reach)
{
    double beyond = reach + mover->eps / 16;
    if (!region_is_near(core, &obstacle->convex, mover->convex.radius + beyond)) return false;
    if (gap_bound_at(&obstacle->by_last, mover->pos) > beyond) return false;
    if (obstacle->by_face.offset == INFINITY) mover_bound_by_face(mover, obstacle);
    if (gap_bound_at(&obstacle->by_face, mover->pos) > beyond) return false;
    return mover_gap(mover, obstacle).distance <= reach;
}

void mover_find_touched(mover *mover)
{
    scene *scene = &mover->scene;
    double reach = (GROUND_REACH + 1) * mover->eps;
    region core = mover_core(mover);
    region near =
        region_grown(core, mover->convex.radius + greater(reach, mover_widest_seam(mover)));
    mover_cover(mover, &near);
    size_t count = 0;
    size_t steps = 0;
    const double furthest = greater(reach, mover_seam_reach(mover, scene->most_eps));
    for (size_t i = 0; i < scene->obstacle_count && !work_is_spent(mover->work); i++) {
        obstacle *next = &scene->obstacles[i];
        if (!is_near(mover, next, &core, furthest)) continue;
        if (UNLIKELY(next->gap.distance > reach) &&
            next->gap.distance > mover_seam_reach(mover, next->blocker->eps)) {
            continue;
        }
        size_t at = count++;
        for (; at > 0 && obstacle_goes_before(next, scene->touched[at - 1]); at--, steps++) {
            scene->touched[at] = scene->touched[at - 1];
        }
        scene->touched[at] = next;
    }
    work_spend(mover->work, scene->obstacle_count + steps / 4);
    mover->touched_stamp = mover->stamp;
    mover->touched_count = count;
}

obstacle *mover_touched_at(mover *mover, const surface *surface)
{
    obstacles touched = mover_touched(mover);
    obstacle *nearest = NULL;
    for (size_t i = 0; i < touched.count; i++) {
        obstacle *next = touched.list[i];
        if (next->blocker->id != surface->id || next->part != surface->part) continue;
        if (!nearest || next->gap.distance < nearest->gap.distance) nearest = next;
    }
    return nearest;
}

/* When the list is full, a wall takes the last place, since the velocity depends on walls. */
void mover_record_hit(mover *mover, const surface *met)
{
    for (size_t i = 0; i < mover->hit_count; i++) {
        if (is_same_surface(&mover->hits[i], met)) return;
    }
    if (mover->hit_count == MAX_SLIDE_HITS) {
        if (mover_is_ground(mover, met->normal)) return;
        mover->hit_count--;
    }
    mover->hits[mover->hit_count++] = *met;
}
