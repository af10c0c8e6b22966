/* Going straight until something is in the way, and telling which surface that is. */
#include "shape/parts.h"
#include "sim/slide_mover.h"

enum {
    /* A way is followed this many allowances past its end to see whether it leads in, so that many
     * tiny pushes cannot add up to a way through. */
    LOOK_AHEAD = 256,
    SHORT_WAY = 4, /* in sizes of the mover. A longer one is cast through the index first */
    SWEEP_WORK = 40,
    MAX_CANDIDATES = 16,
};

/* In allowances: deeper than this in a one-way obstacle, the mover is passing through. */
#define PASSING_DEPTH 1.25

/* ---- One-way obstacles ---- */

/* The gap along `normal` between the obstacle and the mover at `pos`. */
static double clearance(const mover *mover, dvec pos, const obstacle *obstacle, dvec normal)
{
    return convex_clearance(&mover->convex, pos, &obstacle->convex, normal);
}

typedef struct ball {
    convex convex;
    union {
        convex3 form3;
        convex2 form2;
    };
} ball;

static void ball_init(ball *ball, const mover *mover, double radius)
{
    if (mover->convex.in_2d) {
        convex2_of_point(&ball->form2, (dvec2){0, 0}, radius);
        convex_of_2d(&ball->convex, &ball->form2);
    } else {
        convex3_of_ball(&ball->form3, (dvec){0, 0, 0}, radius);
        convex_of_3d(&ball->convex, &ball->form3);
    }
}

/* Two that cross are not, unless their tops are level: a ramp still leads up through a platform. */
static bool are_flush(const obstacle *a, const obstacle *b, double slack)
{
    if (convex_gap(&b->convex, (dvec){0, 0, 0}, &a->convex).distance >= -slack) return true;
    for (int i = 0; i < convex_face_count(&a->convex); i++) {
        dvec face = convex_face(&a->convex, i);
        if (!obstacle_admits(a, face)) continue;
        if (fabs(convex_reach(&a->convex, face) - convex_reach(&b->convex, face)) <= slack)
            return true;
    }
    return false;
}

/* Whether `other` carries on from `met` where the mover at `pos` touches that. A face is hidden
 * only by what lies on it, and never from a mover that stands: a crate or a passing lift must not
 * open the floor. */
static bool continues(const mover *mover, dvec pos, const obstacle *met, dvec normal,
                      const obstacle *other)
{
    double slack = SEAM_SLACK * greater(mover_allowance(mover, met), mover_allowance(mover, other));
    bool is_face = convex_has_face(&met->convex, normal);
    if (is_face && mover->began_standing) return false;
    dvec contact = convex_contact(&mover->convex, pos, &met->convex, normal);
    if (is_face) contact = dvec_along(contact, normal, 3 * slack);
    ball point;
    ball_init(&point, mover, 0);
    return convex_gap(&point.convex, contact, &other->convex).distance <= slack &&
           are_flush(met, other, slack);
}

/* A mover that is in a one-way body passes through all of it, and through what is flush with it. */
static bool is_passing(const mover *mover, dvec pos, const obstacle *met, dvec normal)
{
    const scene *scene = &mover->scene;
    const blocker *body = met->blocker;
    bool is_whole = !dvec_is_zero(body->one_way);
    region core = {dvec_add(mover->convex.low, pos), dvec_add(mover->convex.high, pos)};
    region around = region_grown(core, mover->convex.radius);
    work_spend(mover->work, scene->obstacle_count);
    for (size_t i = 0; i < scene->obstacle_count; i++) {
        const obstacle *other = &scene->obstacles[i];
        if (other == met || !obstacle_is_one_way(other)) continue;
        if (!region_meets(&around, &other->convex)) continue;
        if (!work_spend(mover->work, SWEEP_WORK)) return false;
        double depth = -convex_gap(&mover->convex, pos, &other->convex).distance;
        if (depth <= PASSING_DEPTH * mover_allowance(mover, other)) continue;
        if (is_whole && other->blocker == body) return true;
        if (continues(mover, pos, met, normal, other)) return true;
    }
    uint32_t part;
    dvec middle = dvec_scale(dvec_add(core.low, core.high), 0.5);
    return is_whole && body->placed.by_parts &&
           parts_contain(&body->placed, middle, mover->work, &part);
}

/* Whether it is beyond being held by this one: `start` is the gap. */
static bool passes(const mover *mover, const obstacle *obstacle, gap start)
{
    return obstacle_is_one_way(obstacle) &&
           (mover->options.drop ||
            start.distance < -PASSING_DEPTH * mover_allowance(mover, obstacle));
}

bool mover_is_passing(mover *mover, const obstacle *obstacle)
{
    return is_passing(mover, mover->pos, obstacle, obstacle->gap.normal);
}

bool mover_is_held_by(mover *mover, const obstacle *obstacle, dvec normal)
{
    if (!obstacle_is_one_way(obstacle)) return true;
    return !passes(mover, obstacle, obstacle->gap) && obstacle_admits(obstacle, normal) &&
           !is_passing(mover, mover->pos, obstacle, normal);
}

/* The largest of `met` and of what else the mover at `pos` touches: a small obstacle is flush with
 * a huge one to within the huge one's eps. */
static double allowance_around(const mover *mover, dvec pos, const obstacle *met)
{
    const scene *scene = &mover->scene;
    const region core = {dvec_add(mover->convex.low, pos), dvec_add(mover->convex.high, pos)};
    double most = mover_allowance(mover, met);
    work_spend(mover->work, scene->obstacle_count);
    for (size_t i = 0; i < scene->obstacle_count; i++) {
        const obstacle *other = &scene->obstacles[i];
        if (mover_allowance(mover, other) <= most) continue;
        double reach = mover_seam_reach(mover, other->blocker->eps);
        if (!region_is_near(&core, &other->convex, mover->convex.radius + reach)) continue;
        if (!work_spend(mover->work, SWEEP_WORK)) break;
        gap apart = convex_gap(&mover->convex, pos, &other->convex);
        if (fabs(apart.distance) <= reach && obstacle_admits(met, apart.normal))
            most = mover_allowance(mover, other);
    }
    return most;
}

/* For a touch at `pos`. A side that is met right at its top acts as that top. */
static bool one_way_blocks_at(const mover *mover, dvec pos, const obstacle *met, dvec *normal)
{
    double slack =
        obstacle_admits(met, *normal) ? 0 : PASSING_DEPTH * allowance_around(mover, pos, met);
    for (int i = 0; !obstacle_admits(met, *normal) && i < convex_face_count(&met->convex); i++) {
        dvec face = convex_face(&met->convex, i);
        if (obstacle_admits(met, face) && clearance(mover, pos, met, face) >= -slack)
            *normal = face;
    }
    return obstacle_admits(met, *normal) && !is_passing(mover, pos, met, *normal);
}

/* ---- The first obstacle ---- */

typedef struct impact {
    obstacle *obstacle; /* NULL for none */
    double t;
    dvec normal;
    dvec deep; /* where the mover would be the allowance deep in it */
} impact;

static double horizon_of(double length, double allowance)
{
    return 1.125 + LOOK_AHEAD * allowance / length;
}

/* Whether the bound shows that the path is too late to touch, or never gets deep. */
static inline bool stays_clear(const gap_bound *bound, const convex_path *path)
{
    double start = gap_bound_at(bound, path->from);
    double opening = dvec_dot(bound->normal, path->delta);
    double closing = (fabs(opening) - opening) / 2; /* or 0, with no branch */
    return (start - closing * path->max_t > path->allowance / 16) |
           (start - closing * path->horizon > -0.9 * path->allowance);
}

static void sweep_at(mover *mover, obstacle *obstacle, dvec delta, impact *first)
{
    convex_path path = {mover->pos, delta, first->t, 0, mover_allowance(mover, obstacle)};
    path.horizon = horizon_of(dvec_magnitude(delta), path.allowance);
    if (obstacle->by_face.offset == INFINITY) mover_bound_by_face(mover, obstacle);
    if (stays_clear(&obstacle->by_face, &path) || stays_clear(&obstacle->by_last, &path)) return;
    gap start = mover_gap(mover, obstacle);
    if (passes(mover, obstacle, start)) return;

    convex_hit hit;
    work_spend(mover->work, SWEEP_WORK);
    if (!convex_sweep(&mover->convex, &obstacle->convex, &path, start, &hit)) return;
    impact next = {obstacle, hit.t, hit.normal, dvec_along(mover->pos, delta, hit.deep_t)};
    if (first->obstacle && next.t == first->t && obstacle_goes_before(first->obstacle, obstacle)) {
        return;
    }
    if (obstacle_is_one_way(obstacle) &&
        !one_way_blocks_at(mover, dvec_along(mover->pos, delta, next.t), obstacle, &next.normal)) {
        return;
    }
    *first = next;
}

/* Arriving at a touch is no hit. */
static const impact no_impact = {.t = 1 - SAME_WAY};

static impact first_impact(mover *mover, dvec delta)
{
    scene *scene = &mover->scene;
    region passed = region_swept(mover_core(mover), delta);
    double margin = greater((GROUND_REACH + 2) * mover->eps, mover_widest_seam(mover));
    region needed = region_grown(passed, mover->convex.radius + margin);
    mover_cover(mover, &needed);
    double reach = mover->convex.radius + mover->eps;
    impact first = no_impact;
    work_spend(mover->work, 4 + scene->obstacle_count);
    for (size_t i = 0; i < scene->obstacle_count && !work_is_spent(mover->work); i++) {
        obstacle *obstacle = &scene->obstacles[i];
        if (region_is_near(&passed, &obstacle->convex, reach))
            sweep_at(mover, obstacle, delta, &first);
    }
    return first;
}

/* ---- Which surface ---- */

static bool opposes(dvec normal, dvec way)
{
    return dvec_dot(normal, way) < -SAME_WAY * dvec_magnitude(way);
}

/* A plane that might be the surface. */
typedef struct candidate {
    const obstacle *owner;
    dvec normal;
    bool is_face;
    size_t behind; /* how many of the touched obstacles are */
} candidate;

typedef struct election {
    mover *mover;
    obstacles touched;
    const impact *hit;
    dvec way;
    double slack;
    candidate best;
    int tried;
} election;

static size_t count_behind(const election *election, dvec normal)
{
    const mover *mover = election->mover;
    double limit = dvec_dot(normal, mover->pos) + election->slack -
                   convex_reach(&mover->convex, dvec_scale(normal, -1));
    size_t count = 0;
    for (size_t i = 0; i < election->touched.count; i++) {
        count += convex_reach(&election->touched.list[i]->convex, normal) <= limit;
    }
    work_spend(mover->work, 2 * election->touched.count);
    return count;
}

static bool is_decided(const election *election)
{
    return election->tried >= MAX_CANDIDATES ||
           (election->best.is_face && election->best.behind == election->touched.count);
}

/* The plane must all but part the mover from what it hit, both here and at `further`. */
static void consider(election *election, const obstacle *owner, dvec normal, dvec further)
{
    const mover *mover = election->mover;
    const obstacle *met = election->hit->obstacle;
    candidate *best = &election->best;
    if (dvec_dot(normal, election->hit->normal) < -0.99) return; /* a far side */
    if (dvec_is_zero(normal) || !obstacle_admits(owner, normal) || !obstacle_admits(met, normal))
        return;
    if (best->is_face && dvec_is_zero(dvec_sub(normal, best->normal))) return;
    double room = clearance(mover, mover->pos, met, normal) + election->slack;
    if (room < 0 || room + dvec_dot(normal, dvec_sub(further, mover->pos)) < 0) return;
    if (clearance(mover, mover->pos, owner, normal) < -election->slack) return;
    election->tried++;
    candidate next = {owner, normal, convex_has_face(&owner->convex, normal),
                      count_behind(election, normal)};
    bool is_better = next.is_face != best->is_face
                         ? next.is_face
                         : mover_is_ground(mover, normal) && !mover_is_ground(mover, best->normal);
    bool wins_tie =
        is_better && (opposes(normal, election->way) || !opposes(best->normal, election->way));
    if (next.behind + wins_tie > best->behind) *best = next;
}

/* A plane at which a neighbour would stop the mover too is a real one. Any other must be one that
 * the way only grazes: at a corner, the side that the mover heads squarely into is not. */
static void consider_neighbour(election *election, obstacle *owner)
{
    mover *mover = election->mover;
    const impact *hit = election->hit;
    if (passes(mover, owner, owner->gap)) return;
    consider(election, owner, owner->gap.normal, hit->deep);
    for (int face = 0; face < convex_face_count(&owner->convex); face++) {
        consider(election, owner, convex_face(&owner->convex, face), hit->deep);
    }
    if (owner == hit->obstacle || is_decided(election)) return;
    impact own = no_impact;
    sweep_at(mover, owner, election->way, &own);
    if (own.obstacle) consider(election, owner, own.normal, mover->pos);
}

/* The mover touches `hit`, or all but. Of the planes that part the two, this picks the one with the
 * most of what it touches behind it. Among equals a face goes first, and then ground. */
static candidate elect_surface(mover *mover, const impact *hit, dvec way)
{
    election election = {mover, mover_touched(mover), hit, way, .slack = 0};
    const obstacles touched = election.touched;
    mover->met_eps = greater(mover->met_eps, mover_pair_eps(mover, hit->obstacle->blocker));
    election.best = (candidate){hit->obstacle, hit->normal,
                                convex_has_face(&hit->obstacle->convex, hit->normal), 1};
    if (touched.count == 1 && election.best.is_face) return election.best;
    for (size_t i = 0; i < touched.count; i++) {
        election.slack =
            greater(election.slack, SEAM_SLACK * mover_allowance(mover, touched.list[i]));
    }
    election.best.behind = count_behind(&election, hit->normal);
    for (size_t i = 0; i < touched.count && !is_decided(&election); i++) {
        consider_neighbour(&election, touched.list[i]);
    }
    /* A neighbour may lend its plane from some way off, but is not what was met. */
    if (election.best.owner->gap.distance > hit->obstacle->gap.distance + mover->eps / 16) {
        election.best.owner = hit->obstacle;
    }
    return election.best;
}

static surface surface_of(const obstacle *obstacle, dvec normal, bool is_face)
{
    return (surface){obstacle->blocker->id, obstacle->blocker->slot, obstacle->part, normal,
                     is_face};
}

static surface plain_surface(const impact *hit)
{
    return surface_of(hit->obstacle, hit->normal,
                      convex_has_face(&hit->obstacle->convex, hit->normal));
}

/* Where the obstacle stands proud of the surface, `lift` takes a mover that touches it at `pos`
 * level with it. If there is no room for that, the obstacle is no seam but a real obstruction, and
 * `met` becomes its own surface. */
static bool clears_lip(mover *mover, const impact *hit, dvec pos, dvec normal, dvec *lift,
                       surface *met)
{
    double proud = -clearance(mover, pos, hit->obstacle, normal);
    bool is_level = proud <= 0.75 * mover_allowance(mover, hit->obstacle);
    *lift = dvec_scale(normal, is_level ? 0 : proud);
    if (is_level) return true;
    const surface plain = plain_surface(hit);
    if (!first_impact(mover, *lift).obstacle) return true;
    *met = plain;
    return false;
}

static surface meet(mover *mover, const impact *hit, dvec way)
{
    candidate chosen = elect_surface(mover, hit, way);
    surface met = surface_of(chosen.owner, chosen.normal, chosen.is_face);
    dvec lift;
    if (!clears_lip(mover, hit, mover->pos, chosen.normal, &lift, &met)) return met;
    if (!dvec_is_zero(lift)) mover_put(mover, dvec_add(mover->pos, lift));
    if (!opposes(met.normal, way)) met.id = CAROM_NONE;
    return met;
}

/* ---- Going ---- */

/* A sweep goes by the eps of each cell, so it may let the mover into a tile map that holds it. */
static bool is_grazing_one_way(mover *mover, dvec way)
{
    obstacles touched = mover_touched(mover);
    for (size_t i = 0; i < touched.count; i++) {
        const obstacle *next = touched.list[i];
        if (!obstacle_is_one_way(next) || next->gap.distance >= 0) continue;
        if (opposes(next->gap.normal, way) && mover_is_held_by(mover, next, next->gap.normal))
            return true;
    }
    return false;
}

/* Skips the empty part of a long way, and returns that share of it. */
static double skip_ahead(mover *mover, dvec delta)
{
    if (is_grazing_one_way(mover, delta)) return 0;
    double eps = 0;
    double clear =
        scene_clear_share(&mover->scene, mover_placed(mover), delta, mover->options.drop, &eps);
    double far_eps = RELATIVE_EPS * dvec_magnitude(dvec_along(mover->pos, delta, clear));
    double margin = greater(mover->size, 8 * far_eps);
    double share = greater(clear - margin / dvec_magnitude(delta), 0);
    if (share == 0) return 0;
    mover_put(mover, dvec_along(mover->pos, delta, share));
    if (mover->thickness <= mover->eps) mover_thicken(mover, greater(eps, mover->eps));
    if (mover->carried_eps > mover->eps && mover_touched(mover).count == 0)
        mover->carried_eps = mover->eps;
    return share;
}

bool mover_advance(mover *mover, dvec delta, double *share, surface *met)
{
    double length = dvec_magnitude(delta);
    double left = length > 0 ? 1 : 0;
    while (left > 0 && !work_is_spent(mover->work)) {
        if (UNLIKELY(left * length > SHORT_WAY * mover->size)) {
            left *= 1 - skip_ahead(mover, dvec_scale(delta, left));
        }
        double stage = lesser(left, greater(SHORT_WAY * mover->size / length, left * 0x1p-40));
        dvec way = dvec_scale(delta, stage);
        impact first = first_impact(mover, way);
        if (!first.obstacle) {
            mover_put(mover, dvec_add(mover->pos, way));
            left -= stage;
            continue;
        }
        if (first.t > 0) mover_put(mover, dvec_along(mover->pos, way, first.t));
        *share = 1 - left + stage * first.t;
        if (met) *met = meet(mover, &first, delta);
        return true;
    }
    *share = 1;
    return false;
}

bool mover_feel(mover *mover, dvec delta, surface *met)
{
    obstacles touched = mover_touched(mover);
    impact first = no_impact;
    for (size_t i = 0; i < touched.count && first.t > 0; i++) {
        sweep_at(mover, touched.list[i], delta, &first);
    }
    if (!first.obstacle) return false;
    candidate chosen = elect_surface(mover, &first, delta);
    if (!opposes(chosen.normal, delta)) {
        *met = plain_surface(&first);
        return true;
    }
    *met = surface_of(chosen.owner, chosen.normal, chosen.is_face);

    /* It must feel what it would meet, or ground that stops a fall would not hold it. */
    dvec lift;
    if (!dvec_is_zero(dvec_sub(chosen.normal, first.normal)))
        clears_lip(mover, &first, dvec_along(mover->pos, delta, first.t), chosen.normal, &lift,
                   met);
    return true;
}

dvec mover_contact(mover *mover, const surface *met)
{
    const obstacle *obstacle = mover_touched_at(mover, met);
    if (!obstacle) return mover->pos;
    return convex_contact(&mover->convex, mover->pos, &obstacle->convex, met->normal);
}

bool mover_cast_ball(mover *mover, dvec *centre, double radius, dvec delta, dvec *normal)
{
    const scene *scene = &mover->scene;
    region passed = region_swept(region_grown((region){*centre, *centre}, radius), delta);
    if (!scene_covers(scene, &passed)) {
        region own = mover_region(mover);
        region both = {dvec_lesser(own.low, passed.low), dvec_greater(own.high, passed.high)};
        mover_cover(mover, &both);
    }
    ball ball;
    ball_init(&ball, mover, radius);
    impact first = no_impact;
    work_spend(mover->work, scene->obstacle_count);
    for (size_t i = 0; i < scene->obstacle_count && !work_is_spent(mover->work); i++) {
        impact next = {.obstacle = &scene->obstacles[i]};
        const convex *other = &next.obstacle->convex;
        if (!region_meets(&passed, other)) continue;
        work_spend(mover->work, SWEEP_WORK);
        convex_path path = {*centre, delta, first.t, 2, radius / 4};
        gap start = convex_gap(&ball.convex, *centre, other);
        if (passes(mover, next.obstacle, start)) continue;
        convex_hit hit;
        if (!convex_sweep(&ball.convex, other, &path, start, &hit)) continue;
        next.t = hit.t;
        next.normal = hit.normal;
        if (!obstacle_admits(next.obstacle, next.normal)) continue;
        if (!first.obstacle || next.t < first.t ||
            obstacle_goes_before(next.obstacle, first.obstacle)) {
            first = next;
        }
    }
    *centre = dvec_along(*centre, delta, first.obstacle ? first.t : 1);
    *normal = first.normal;
    return first.obstacle != NULL;
}
