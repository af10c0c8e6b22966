/* What the mover asks of the bodies around it. */
#include "sim/slide_mover.h"

enum {
    /* A sweep ignores the last eps of its way. Looking this many further makes the mover stop on a
     * surface rather than a hair inside it. */
    LOOK_AHEAD = 16,
    GROUND_REACH = 4, /* in eps */
    PUSH_ROUNDS = 12,
};

/* As a share of the way. A graze then ends so far short of eps deep that rounding the mover's place
 * cannot put it inside. */
#define LEAST_LOOK_AHEAD 0.125

static carom_aabb3 box_near(const mover *mover, dvec delta, double margin)
{
    return box_of_way(&mover->placed.box, delta, margin, mover->placed.dims);
}

static bool has_pieces(const placed_shape *placed)
{
    return placed->shape != NULL;
}

static double pair_eps(const mover *mover, const placed_shape *other)
{
    return greater(placed_shape_eps(&mover->placed), placed_shape_eps(other));
}

/* ---- Casting ---- */

/* `part` is the blocker's placed shape or a piece of it. */
static bool sweep_at(const mover *mover, dvec delta, const blocker *blocker,
                     const placed_shape *part, surface *met)
{
    double eps = pair_eps(mover, part);
    double stretch = 1 + greater(LOOK_AHEAD * eps / dvec_magnitude(delta), LEAST_LOOK_AHEAD);
    narrow_sweep sweep = {dvec_scale(delta, stretch), 1 / stretch, dvec_of(blocker->one_way),
                          mover->radius > 0 && mover->gait.step_height > 0};
    narrow_impact impact = {.t = 0};
    if (!mover->narrow->sweep(&mover->placed, part, &sweep, mover->work, &impact)) return false;
    *met = (surface){blocker->id,        blocker->slot, impact.normal,    impact.point,
                     impact.t * stretch, eps,           impact.at_corner, impact.other_normal};
    return met->t < 1 - SAME_WAY;
}

typedef struct first_hits {
    const mover *mover;
    dvec delta;
    surface face, corner; /* an overlap counts as a face, met before t = 0 */
} first_hits;

static double keep_first(void *user, const blocker *blocker)
{
    first_hits *first = user;
    surface met;
    if (sweep_at(first->mover, first->delta, blocker, &blocker->placed, &met)) {
        if (dvec_is_zero(met.normal)) met.t = -1;
        surface *rival = met.at_corner ? &first->corner : &first->face;
        bool tied = fabs(met.t - rival->t) <= fabs(met.t) * SAME_WAY;
        if (tied ? met.id < rival->id : met.t < rival->t) *rival = met;
    }
    return lesser(greater(first->face.t, 0) * (1 + 2 * SAME_WAY), 1);
}

bool mover_cast(mover *mover, dvec delta, surface *first)
{
    if (dvec_is_zero(delta)) return false;
    first_hits found = {mover, delta, .face.t = INFINITY, .corner.t = INFINITY};
    scene_along(mover->scene, &mover->placed.box, delta, placed_shape_eps(&mover->placed),
                keep_first, &found);
    if (found.face.t == INFINITY) {
        *first = found.corner;
        return first->t < INFINITY;
    }
    /* A corner within eps of a face acts as that face. */
    double lead = (found.face.t - found.corner.t) * -dvec_dot(found.face.normal, delta);
    *first = found.corner.t < found.face.t && lead > found.face.eps ? found.corner : found.face;
    first->t = greater(first->t, 0);
    return true;
}

bool mover_lower(mover *mover, double depth)
{
    dvec down = dvec_scale(mover->gait.up, -(depth + placed_shape_eps(&mover->placed)));
    surface met;
    if (!mover_cast(mover, down, &met)) return false;
    mover_put(mover, dvec_along(mover->pos, down, met.t));
    return true;
}

/* ---- Movers with no thickness ---- */

#define LEAST_HALF_THICKNESS 2.5 /* in eps */

static double eps_on_the_way(mover *mover, dvec delta)
{
    surface met;
    double eps = mover_cast(mover, delta, &met) ? met.eps : placed_shape_eps(&mover->placed);
    carom_aabb3 region = box_near(mover, (dvec){0, 0, 0}, GROUND_REACH * eps);
    blockers near = scene_near(mover->scene, &region);
    for (size_t i = 0; i < near.count; i++) {
        const placed_shape *other = &near.list[i].placed;
        if (boxes_meet(&other->box, &region)) eps = greater(eps, placed_shape_eps(other));
    }
    return eps;
}

static double least_half_thickness(const placed_shape *placed)
{
    if (placed->type != CAROM_SHAPE_BOX) return placed->radius;
    carom_vec3 half = placed->points[0];
    return lesser(lesser(half.x, half.y), placed->dims == 3 ? half.z : half.x);
}

void mover_thicken(mover *mover, dvec delta)
{
    placed_shape *placed = &mover->placed;
    double scale = least_scale(&placed->place);
    if (LIKELY(least_half_thickness(placed) * scale > placed_shape_eps(placed))) return;

    double least =
        lesser(LEAST_HALF_THICKNESS * eps_on_the_way(mover, delta) / scale, CAROM_MAX_REAL);
    if (placed->type == CAROM_SHAPE_BOX) {
        dvec half = dvec_greater(dvec_of(placed->points[0]), (dvec){least, least, least});
        placed->points[0] = vec_in_dims(dvec_round(half), placed->dims);
    } else {
        placed->radius = (float)least;
    }
    mover_put(mover, mover->pos);
}

/* ---- Seams under a round mover ---- */

typedef struct face_search {
    const mover *mover;
    const blocker *blocker;
    dvec way, tilted;
    double least_alike, least_depth;
    surface *best;
} face_search;

static bool keep_if_deeper(void *user, const placed_shape *piece, uint32_t number)
{
    (void)number;
    face_search *search = user;
    const mover *mover = search->mover;
    narrow_push gap = mover->narrow->separation(&mover->placed, piece, mover->work);
    dvec one_way = dvec_of(search->blocker->one_way);
    if (gap.depth <= search->least_depth) return true;
    if (dvec_dot(gap.normal, search->tilted) < search->least_alike) return true;
    if (dvec_dot(gap.normal, search->way) > -SAME_WAY * dvec_magnitude(search->way)) return true;
    if (!dvec_is_zero(one_way) && dvec_dot(gap.normal, one_way) <= 0) return true;

    search->least_depth = gap.depth + search->best->eps * RELATIVE_EPS;
    search->best->id = search->blocker->id;
    search->best->slot = search->blocker->slot;
    search->best->normal = gap.normal;
    return true;
}

/* Of the surfaces whose points of contact are within eps of each other's planes, the face is the
 * one that the mover is nearest to. */
void mover_prefer_face(mover *mover, dvec way, surface *touched)
{
    bool along_an_axis = dvec_magnitude(touched->normal) == 1; /* and so not tilted */
    if (mover->radius == 0 || along_an_axis) return;
    double reach = (GROUND_REACH + 2) * touched->eps;
    face_search search = {.mover = mover, .way = way, .tilted = touched->normal, .best = touched};
    search.least_alike = greater(1 - reach / mover->radius, 0.75);
    search.least_depth = -reach;
    carom_aabb3 region = box_near(mover, (dvec){0, 0, 0}, reach);
    blockers near = scene_near(mover->scene, &region);
    for (size_t i = 0; i < near.count; i++) {
        search.blocker = &near.list[i];
        if (!boxes_meet(&search.blocker->placed.box, &region)) continue;
        mover->narrow->each_part(&search.blocker->placed, &region, mover->work, keep_if_deeper,
                                 &search);
    }
}

/* ---- Ground ---- */

/* Looks down at the body just beyond the point of contact. */
static bool is_rim_of_ledge(const mover *mover, const placed_shape *ledge, const surface *touched,
                            dvec *top)
{
    const move_options *gait = &mover->gait;
    double level = dvec_dot(touched->normal, gait->up);
    dvec inward = dvec_unit(dvec_along(dvec_scale(touched->normal, -1), gait->up, level));
    double inset = greater(mover->radius / 256, 2 * touched->eps);
    double height = 2 * inset / gait->least_level;
    narrow_ray down = {dvec_along(dvec_along(touched->point, inward, inset), gait->up, height),
                       dvec_scale(gait->up, -height), 2, true};
    narrow_ray_hit hit;
    if (!mover->narrow->raycast(ledge, &down, mover->work, &hit)) return false;
    *top = hit.normal;
    return dvec_dot(hit.normal, gait->up) >= gait->least_level;
}

footing mover_footing(mover *mover, const surface *touched, dvec *normal)
{
    const move_options *gait = &mover->gait;
    double level = dvec_dot(touched->normal, gait->up);
    dvec top = touched->normal;
    if (level < gait->least_level) {
        if (level <= 0 || mover->radius == 0 || gait->step_height == 0) return FOOTING_NONE;
        if (mover->radius * (1 - level) > gait->step_height + touched->eps) return FOOTING_NONE;
        /* A rim that it overhangs by no more than eps may be a seam in a wall. */
        if (mover->radius * (1 - sqrt(1 - level * level)) <= touched->eps) return FOOTING_NONE;
        blocker ledge;
        scene_load(mover->scene, touched->slot, &ledge);
        if (!is_rim_of_ledge(mover, &ledge.placed, touched, &top)) return FOOTING_NONE;
    }
    if (normal) *normal = top;
    return level < gait->least_level ? FOOTING_RIM : FOOTING_GROUND;
}

/* Higher is better. */
typedef enum ground_rank { RANK_NONE, RANK_RIM, RANK_CORNER, RANK_FACE } ground_rank;

typedef struct ground_search {
    mover *mover;
    const blocker *blocker;
    dvec down;
    ground_rank rank;
    surface best;
} ground_search;

static void keep_better_ground(ground_search *search, surface met)
{
    footing footing = mover_footing(search->mover, &met, &met.normal);
    ground_rank rank = footing == FOOTING_NONE  ? RANK_NONE
                       : footing == FOOTING_RIM ? RANK_RIM
                       : met.at_corner          ? RANK_CORNER
                                                : RANK_FACE;
    if (rank <= search->rank) return;
    search->rank = rank;
    search->best = met;
}

static bool try_piece_as_ground(void *user, const placed_shape *piece, uint32_t number)
{
    (void)number;
    ground_search *search = user;
    surface met;
    if (sweep_at(search->mover, search->down, search->blocker, piece, &met)) {
        keep_better_ground(search, met);
    }
    return search->rank < RANK_FACE;
}

/* It sweeps rather than measures, since the top of a wall tile that it only grazes is no ground. */
static bool find_ground(mover *mover, int reach_in_eps, surface *ground)
{
    double reach = reach_in_eps * placed_shape_eps(&mover->placed);
    ground_search search = {.mover = mover, .down = dvec_scale(mover->gait.up, -reach)};
    if (dvec_is_zero(search.down)) return false;
    carom_aabb3 region = box_near(mover, search.down, reach);
    blockers near = scene_near(mover->scene, &region);
    for (size_t i = 0; i < near.count && search.rank < RANK_FACE; i++) {
        search.blocker = &near.list[i];
        const placed_shape *whole = &search.blocker->placed;
        surface met;
        if (!boxes_meet(&whole->box, &region)) continue;
        if (!sweep_at(mover, search.down, search.blocker, whole, &met)) continue;
        keep_better_ground(&search, met);
        /* A steep part of the same body may have been met first. */
        if (search.rank < RANK_FACE && has_pieces(whole)) {
            mover->narrow->each_part(whole, &region, mover->work, try_piece_as_ground, &search);
        }
    }
    *ground = search.best;
    if (search.rank > RANK_RIM) {
        mover_prefer_face(mover, search.down, ground);
        if (dvec_dot(ground->normal, mover->gait.up) < mover->gait.least_level) {
            *ground = search.best;
        }
    }
    return search.rank > RANK_NONE;
}

bool mover_find_ground(mover *mover, surface *ground)
{
    return find_ground(mover, GROUND_REACH, ground);
}

/* It looks further, since rounding may have lifted it after its last move found the ground. */
bool mover_starts_on_ground(mover *mover)
{
    surface ground;
    return find_ground(mover, GROUND_REACH + 1, &ground);
}

/* ---- Pushing out ---- */

typedef struct overlap {
    narrow_push deepest;
    bool beyond_eps; /* of any blocker */
} overlap;

static overlap measure_overlap(mover *mover)
{
    overlap found = {.beyond_eps = false};
    const placed_shape *self = &mover->placed;
    blockers near = scene_near(mover->scene, &self->box);
    for (size_t i = 0; i < near.count; i++) {
        const placed_shape *other = &near.list[i].placed;
        if (!dvec_is_zero(dvec_of(near.list[i].one_way))) continue;
        if (!boxes_meet(&other->box, &self->box)) continue;
        if (has_pieces(other) && !mover->narrow->touches(self, other, 0, mover->work)) continue;
        narrow_push push = has_pieces(other) ? mover->narrow->push(self, other, mover->work)
                                             : mover->narrow->separation(self, other, mover->work);
        found.beyond_eps |= push.depth > pair_eps(mover, other);
        if (push.depth > found.deepest.depth) found.deepest = push;
    }
    return found;
}

static dvec centre_of(const carom_aabb3 *box)
{
    return dvec_scale(dvec_add(dvec_of(box->min), dvec_of(box->max)), 0.5);
}

/* Whether the pushes have squeezed the mover's centre through a wall. */
static bool came_through_wall(mover *mover, dvec shift)
{
    dvec back = dvec_scale(shift, -1);
    narrow_ray way = {dvec_add(centre_of(&mover->placed.box), back), shift, 1, true};
    carom_aabb3 region = box_near(mover, back, 0);
    blockers near = scene_near(mover->scene, &region);
    for (size_t i = 0; i < near.count; i++) {
        narrow_ray_hit hit;
        if (!dvec_is_zero(dvec_of(near.list[i].one_way))) continue;
        if (!mover->narrow->raycast(&near.list[i].placed, &way, mover->work, &hit)) continue;
        if (hit.t > SAME_WAY && hit.t < 1 - SAME_WAY) return true;
    }
    return false;
}

/* In a wedge each push would undo part of the last, so it goes along the last surface instead. */
static dvec way_out(narrow_push push, dvec last_normal)
{
    double against = dvec_dot(push.normal, last_normal);
    if (against >= 0 || against < -0.99) return dvec_scale(push.normal, push.depth);
    return dvec_scale(dvec_along(push.normal, last_normal, -against),
                      push.depth / (1 - against * against));
}

/* Even a depth within eps is undone, since eps shrinks as the mover nears the origin. Only what
 * rounding its position can cause is left, so that a mover at rest stays put to the bit. */
bool mover_push_out(mover *mover)
{
    const dvec start = mover->pos;
    overlap now = measure_overlap(mover);
    const bool was_free = !now.beyond_eps;
    dvec last_normal = {0, 0, 0};
    for (int round = 0; now.deepest.depth > placed_shape_eps(&mover->placed) / 4; round++) {
        if (round == (was_free ? 2 : PUSH_ROUNDS)) {
            if (was_free) mover_put(mover, start);
            break;
        }
        mover_put(mover, dvec_add(mover->pos, way_out(now.deepest, last_normal)));
        if (!was_free) last_normal = now.deepest.normal;
        now = measure_overlap(mover);
    }
    if (was_free) return true;
    if (!now.beyond_eps && !came_through_wall(mover, dvec_sub(mover->pos, start))) return true;
    mover_put(mover, start);
    return false;
}
