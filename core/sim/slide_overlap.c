/* Getting out of what the mover overlaps, and coming to rest right on what it touches. */
#include "shape/parts.h"
#include "sim/slide_mover.h"

enum {
    PUSH_ROUNDS = 12,
    LONGEST_LIFT = 16, /* in depths: the way out of a narrow wedge is longer than the depth in it */
};

/* In eps. Settling leaves the mover less deep than this, so one at rest stays put to the bit. */
#define RESTING_DEPTH 0.5

static dvec middle_of(const mover *mover)
{
    return dvec_along(mover->pos, dvec_add(mover->convex.low, mover->convex.high), 0.5);
}

/* ---- Shallow overlaps ---- */

/* Flush obstacles come in runs with one normal, which need only one limit between them. */
static void add_limit(half_space *spaces, int *count, half_space limit)
{
    if (*count > 0 && dvec_is_zero(dvec_sub(spaces[*count - 1].normal, limit.normal))) {
        spaces[*count - 1].offset = greater(spaces[*count - 1].offset, limit.offset);
    } else if (*count < MAX_PLANES) {
        spaces[(*count)++] = limit;
    }
}

static bool is_sunk(mover *mover)
{
    obstacles touched = mover_touched(mover);
    for (size_t i = 0; i < touched.count; i++) {
        gap gap = touched.list[i]->gap;
        if (gap.distance >= -RESTING_DEPTH * mover->eps) continue;
        if (mover_is_held_by(mover, touched.list[i], gap.normal)) return true;
    }
    return false;
}

bool mover_lift_out(mover *mover)
{
    if (LIKELY(!is_sunk(mover))) return false;
    obstacles touched = mover_touched(mover);
    half_space spaces[MAX_PLANES];
    int count = 0;
    double deepest = 0;
    for (size_t i = 0; i < touched.count; i++) {
        gap gap = touched.list[i]->gap;
        if (!mover_is_held_by(mover, touched.list[i], gap.normal)) continue;
        double depth = -gap.distance;
        double needed = depth > 0 ? greater(depth - mover->eps / 8, 0) : depth;
        add_limit(spaces, &count, (half_space){gap.normal, needed});
        deepest = greater(deepest, depth);
    }
    dvec shift = {0, 0, 0};
    if (!nearest_within(spaces, count, mover->eps * 0x1p-32, &shift)) return false;
    if (dvec_magnitude(shift) > LONGEST_LIFT * deepest) return false;
    double share;
    mover_advance(mover, shift, &share, NULL);
    return share > 0;
}

/* It goes by the furthest piece, since it may touch a nearer one only by a corner that it grazes.
 */
bool mover_close_up(mover *mover, dvec normal, dvec way)
{
    obstacles touched = mover_touched(mover);
    double furthest = mover->eps;
    for (size_t i = 0; i < touched.count; i++) {
        const obstacle *next = touched.list[i];
        const gap gap = next->gap;
        if (gap.distance <= furthest || dvec_dot(gap.normal, normal) < ONE_SURFACE) continue;
        if (gap.distance > mover_seam_reach(mover, next->blocker->eps)) continue;
        if (mover_is_held_by(mover, next, gap.normal)) furthest = gap.distance;
    }
    if (LIKELY(furthest == mover->eps)) return false;
    const dvec start = mover->pos;
    double length = 2 * furthest / greater(-dvec_dot(way, normal), 0.125);
    double share;
    if (mover_advance(mover, dvec_scale(way, length), &share, NULL)) return share > 0;
    mover_put(mover, start);
    return false;
}

/* ---- Deep overlaps ---- */

/* Of the blocker's two-way obstacles. */
static gap deepest_gap(mover *mover, const blocker *blocker)
{
    obstacles touched = mover_touched(mover);
    gap deepest = {{0, 0, 0}, 0};
    size_t low = 0;
    for (size_t count = touched.count; count > 0;) {
        size_t half = count / 2;
        bool is_before = touched.list[low + half]->blocker < blocker;
        low += is_before ? half + 1 : 0;
        count = is_before ? count - half - 1 : half;
    }
    for (; low < touched.count && touched.list[low]->blocker == blocker; low++) {
        const obstacle *next = touched.list[low];
        if (!obstacle_is_one_way(next) && next->gap.distance < deepest.distance)
            deepest = next->gap;
    }
    return deepest;
}

/* Of the parts that have been gathered. */
static bool is_one_way_part(const scene *scene, const blocker *blocker, uint32_t part)
{
    work_spend(&scene->context->work, scene->obstacle_count);
    for (size_t i = 0; i < scene->obstacle_count; i++) {
        const obstacle *next = &scene->obstacles[i];
        if (next->blocker == blocker && next->part == part) return obstacle_is_one_way(next);
    }
    return false;
}

static bool touches_one_way_part(mover *mover, const blocker *blocker)
{
    obstacles touched = mover_touched(mover);
    work_spend(mover->work, touched.count);
    for (size_t i = 0; i < touched.count; i++) {
        if (touched.list[i]->blocker == blocker && obstacle_is_one_way(touched.list[i]))
            return true;
    }
    return false;
}

/* Parts may make up only the surface, and then none of them tells of a mover that is well inside.
 */
static bool is_buried(mover *mover, const blocker *blocker)
{
    uint32_t part;
    return blocker->placed.by_parts && dvec_is_zero(blocker->one_way) &&
           parts_contain(&blocker->placed, middle_of(mover), mover->work, &part) &&
           !is_one_way_part(&mover->scene, blocker, part);
}

static bool is_deeper_than(mover *mover, const blocker *blocker, double depth)
{
    return deepest_gap(mover, blocker).distance < -depth || is_buried(mover, blocker);
}

bool mover_overlaps(mover *mover, const blocker *blocker)
{
    return is_deeper_than(mover, blocker, mover_pair_eps(mover, blocker) + mover->skin) &&
           (mover->skin == 0 || mover_began_in(mover, blocker));
}

typedef struct overlap {
    gap deepest;
    bool found; /* any that is deeper than was asked */
} overlap;

/* The way out of a body is the one that `overlaps` gives. That knows nothing of one-way parts. */
static overlap measure_overlap(mover *mover, double depth_in_eps)
{
    const scene *scene = &mover->scene;
    overlap now = {{{0, 0, 0}, 0}, false};
    mover_touched(mover);
    for (size_t i = 0; i < scene->blocker_count; i++) {
        const blocker *blocker = &scene->blockers[i];
        if (!is_deeper_than(mover, blocker, depth_in_eps * mover_pair_eps(mover, blocker)))
            continue;
        now.found = true;
        gap way = deepest_gap(mover, blocker);
        if (!touches_one_way_part(mover, blocker) || is_buried(mover, blocker)) {
            narrow_push push =
                scene->world->narrow->push(mover_placed(mover), &blocker->placed, mover->work);
            if (push.depth > mover->skin) way = (gap){push.normal, -push.depth};
        }
        if (way.distance < now.deepest.distance) now.deepest = way;
    }
    return now;
}

/* Whether the pushes have squeezed the mover's middle through a wall. */
static bool came_through_wall(mover *mover, dvec shift)
{
    const scene *scene = &mover->scene;
    dvec back = dvec_scale(shift, -1);
    narrow_ray way = {dvec_add(middle_of(mover), back), shift, 1, true, false};
    region passed = region_swept(mover_region(mover), back);
    mover_cover(mover, &passed);
    for (size_t i = 0; i < scene->blocker_count; i++) {
        const blocker *blocker = &scene->blockers[i];
        narrow_ray_hit hit;
        if (!dvec_is_zero(blocker->one_way)) continue;
        if (!scene->world->narrow->raycast(&blocker->placed, &way, mover->work, &hit)) continue;
        if (hit.t <= SAME_WAY || hit.t >= 1 - SAME_WAY) continue;
        if (!is_one_way_part(scene, blocker, hit.part)) return true;
    }
    return false;
}

bool mover_push_out(mover *mover)
{
    const dvec start = mover->pos;
    overlap now = measure_overlap(mover, 1);
    if (LIKELY(!now.found)) {
        mover_lift_out(mover);
        return true;
    }
    dvec last_normal = {0, 0, 0};
    for (int round = 0; now.found && round < PUSH_ROUNDS; round++) {
        dvec shift = way_out(now.deepest.normal, -now.deepest.distance, last_normal);
        mover_put(mover, dvec_add(mover->pos, shift));
        last_normal = now.deepest.normal;
        now = measure_overlap(mover, 1);
    }
    if (!now.found && !came_through_wall(mover, dvec_sub(mover->pos, start))) {
        mover_lift_out(mover);
        return true;
    }
    /* Rounding can take a tight fit a little past eps, and that is not being stuck. */
    mover_put(mover, start);
    return !measure_overlap(mover, 2).found;
}

/* ---- Dropping through ---- */

/* Surely too deep to be held, even once a skin has been taken off. */
static double passing_depth(const mover *mover, const obstacle *obstacle)
{
    return 2 * (mover_allowance(mover, obstacle) + mover->skin);
}

void mover_drop_through(mover *mover, dvec down)
{
    obstacles touched = mover_touched(mover);
    double depth = 0;
    for (size_t i = 0; i < touched.count; i++) {
        const obstacle *next = touched.list[i];
        double closing = -dvec_dot(next->gap.normal, down);

        /* A skin that straddles a sheet or an outline tells nothing by its normal. */
        if (mover->skin > 0 && dvec_dot(next->one_way, down) < 0 && next->gap.distance < 0)
            depth = greater(depth, passing_depth(mover, next));
        if (!is_one_way_top(next) || closing <= 0) continue;
        double needed = next->gap.distance + passing_depth(mover, next);
        depth = greater(depth, needed / greater(closing, 0.125));
    }
    double share;
    mover_advance(mover, dvec_scale(down, depth), &share, NULL);
}

void mover_leave_inner_face(mover *mover, bool rising)
{
    obstacles touched = mover_touched(mover);
    double length = 0;
    for (size_t i = 0; i < touched.count; i++) {
        const obstacle *next = touched.list[i];
        const gap gap = next->gap;
        const double sunk = gap.distance + passing_depth(mover, next);
        if (!is_one_way_top(next) || sunk <= 0) continue;
        if (!mover_is_ground(mover, gap.normal) || !convex_has_face(&next->convex, gap.normal))
            continue;
        if (!mover_is_passing(mover, next)) continue;
        double needed = rising ? (GROUND_REACH + 1) * mover->eps - gap.distance : sunk;
        length = greater(length, needed / greater(dvec_dot(gap.normal, mover->options.up), 0.125));
    }
    double share;
    mover_advance(mover, dvec_scale(mover->options.up, rising ? length : -length), &share, NULL);
}

/* ---- Coming to rest ---- */

typedef struct rests {
    const obstacle *list[MAX_RESTS]; /* one for each body: the ground's, and then nearest first */
    int count;
    bool has_ground;
    bool in_pit;
} rests;

/* Whether the move leads away from a surface. A fall down a crease may, though it is pushed at it.
 */
static bool leads_off(const mover *mover, const support *ground, dvec normal, dvec delta)
{
    if (dvec_dot(normal, delta) > 0) return true;
    return ground->footing == FOOTING_NONE && mover_heads_off(mover, normal);
}

/* The corner behind it at a seam is part of the surface that it is pressed to. */
static bool is_leaving(const mover *mover, const support *ground, dvec normal, dvec start,
                       dvec delta)
{
    if (!leads_off(mover, ground, normal, delta)) return false;
    for (size_t i = 0; i < mover->hit_count; i++) {
        dvec hit = mover->hits[i].normal;
        if (dvec_dot(hit, normal) >= ONE_SURFACE && !leads_off(mover, ground, hit, delta))
            return false;
    }
    return dvec_dot(normal, dvec_sub(mover->pos, start)) > mover->eps / 16;
}

static void sort_rests(rests *rests)
{
    for (int i = rests->has_ground + 1; i < rests->count; i++) {
        const obstacle *next = rests->list[i];
        int at = i;
        for (; at > rests->has_ground && next->gap.distance < rests->list[at - 1]->gap.distance;
             at--) {
            rests->list[at] = rests->list[at - 1];
        }
        rests->list[at] = next;
    }
}

static rests find_rests(mover *mover, const support *ground, dvec start, dvec delta)
{
    rests found = {.count = 0};
    obstacles touched = mover_touched(mover);
    if (ground->footing != FOOTING_NONE) found.list[0] = mover_touched_at(mover, &ground->surface);
    found.has_ground = found.list[0] != NULL;
    found.in_pit = ground->footing == FOOTING_PIT;
    found.count = found.has_ground;
    for (size_t i = 0; i < touched.count; i++) {
        const obstacle *next = touched.list[i];
        gap gap = next->gap;
        if (gap.distance > mover->eps) continue;
        if (found.has_ground && next->blocker == found.list[0]->blocker) continue;
        if (is_leaving(mover, ground, gap.normal, start, delta)) continue;
        if (!mover_is_held_by(mover, next, gap.normal)) continue;
        if (found.count > 0 && found.list[found.count - 1]->blocker == next->blocker) {
            if (gap.distance < found.list[found.count - 1]->gap.distance) {
                found.list[found.count - 1] = next;
            }
        } else if (found.count < MAX_RESTS) {
            found.list[found.count++] = next;
        }
    }
    sort_rests(&found);
    return found;
}

/* The corners of an unturned box are rounded by themselves, and some tests go by those. */
static bool corners_touch(mover *mover, const convex *other, dvec pos)
{
    placed_shape_move_to(&mover->placed, pos);
    convex box;
    union {
        convex2 in_2d;
        convex3 in_3d;
    } form;
    if (mover->convex.in_2d) {
        convex2_of_box(&form.in_2d, dbox2_drop(&mover->placed.box));
        convex_of_2d(&box, &form.in_2d);
    } else {
        convex3_of_upright_box(&form.in_3d, mover->placed.box);
        convex_of_3d(&box, &form.in_3d);
    }
    return convex_gap(&box, (dvec){0, 0, 0}, other).distance <= 0;
}

/* A touch is exact, or else deep enough that every way of testing it agrees. */
static bool is_sure_touch(const mover *mover, double distance)
{
    return distance <= -mover->eps / 64 || (distance <= 0 && distance >= -mover->eps * 0x1p-24);
}

static bool touches(mover *mover, const obstacle *obstacle, dvec pos)
{
    const convex *other = &obstacle->convex;
    if (mover->placed.upright) {
        if (!corners_touch(mover, other, pos)) return false;
        if (other->aligned && other->radius == 0) return true;
    }
    return is_sure_touch(mover, convex_gap(&mover->convex, pos, other).distance);
}

static bool touches_all(mover *mover, const rests *rests, dvec pos)
{
    for (int i = 0; i < rests->count; i++) {
        if (!touches(mover, rests->list[i], pos)) return false;
    }
    return true;
}

/* The shift that leaves it at least `depth` into each, and not much more than that into anything.
 * Onto ground it goes along `up`, if nothing is in the way. */
static bool sink(mover *mover, const rests *rests, double depth, dvec *shift)
{
    half_space spaces[MAX_PLANES];
    bool is_there = true;
    for (int i = 0; i < rests->count; i++) {
        gap gap = rests->list[i]->gap;
        spaces[i] = (half_space){dvec_scale(gap.normal, -1), gap.distance + depth};
        is_there &= spaces[i].offset <= 0;
    }
    *shift = (dvec){0, 0, 0};
    if (is_there) return true;
    double level = rests->has_ground ? -dvec_dot(spaces[0].normal, mover->options.up) : 0;
    if (level >= (rests->in_pit ? 1.0 / 16 : 0.5))
        *shift = dvec_scale(mover->options.up, -greater(spaces[0].offset, 0) / level);
    int count = rests->count;
    obstacles touched = mover_touched(mover);
    for (size_t i = 0; i < touched.count; i++) {
        gap gap = touched.list[i]->gap;
        if (!mover_is_held_by(mover, touched.list[i], gap.normal)) continue;
        double room = greater(gap.distance + depth + mover->eps * 3 / 16, 0);
        add_limit(spaces, &count, (half_space){gap.normal, -room});
    }
    const dvec straight = *shift;
    double leeway = (rests->count == 1 ? GROUND_REACH : 1.5) * mover->eps;
    if (!nearest_within(spaces, count, mover->eps * 0x1p-16, shift)) return false;

    /* Ground that was felt along a bank is reached along that. */
    if (rests->count == 1 && rests->has_ground && dvec_length(*shift) <= leeway + mover->eps)
        return true;
    return dvec_length(dvec_sub(*shift, straight)) <= leeway;
}

/* In eps. Rounding leaves a gap as often as not, so the mover sinks ever deeper until it touches.
 */
static const double sinking_depths[] = {0, 1.0 / 16, 1.0 / 8, 1.0 / 4};
enum { SINKING_TRIES = sizeof sinking_depths / sizeof *sinking_depths };

static bool rest_on(mover *mover, const rests *rests, carom_vec3 *pos)
{
    for (int i = 0; i < SINKING_TRIES; i++) {
        dvec shift;
        if (!sink(mover, rests, sinking_depths[i] * mover->eps, &shift)) continue;
        *pos = dvec_round(dvec_add(mover->pos, shift));
        if (touches_all(mover, rests, dvec_of(*pos))) return true;
    }
    return false;
}

static double eps_with(const mover *mover, carom_id id)
{
    const scene *scene = &mover->scene;
    for (size_t i = 0; i < scene->blocker_count; i++) {
        if (scene->blockers[i].id == id) return mover_pair_eps(mover, &scene->blockers[i]);
    }
    return mover->eps;
}

/* Among sharp corners a gap's normal need not lead to a touch, and the lip of a seam in a wide
 * floor can leave the mover above the reach of its own eps. Going down mends both. */
static bool rest_below(mover *mover, carom_id ground, carom_vec3 *pos)
{
    const dvec down = dvec_scale(mover->options.up, -1);
    double reach = GROUND_REACH * eps_with(mover, ground);
    double share;
    if (!mover_advance(mover, dvec_scale(down, reach), &share, NULL)) return false;
    obstacles touched = mover_touched(mover);
    for (int i = 0; i < SINKING_TRIES; i++) {
        *pos = dvec_round(dvec_along(mover->pos, down, sinking_depths[i] * mover->eps));
        for (size_t k = 0; k < touched.count; k++) {
            const obstacle *next = touched.list[k];
            if (next->blocker->id == ground && touches(mover, next, dvec_of(*pos))) return true;
        }
    }
    return false;
}

static carom_vec3 settle_whole(mover *mover, const support *ground, dvec start, dvec delta)
{
    const carom_vec3 rounded = dvec_round(mover->pos);
    rests rests = find_rests(mover, ground, start, delta);
    carom_vec3 pos;

    /* Where it cannot touch them all, it gives up the last. */
    for (; rests.count > 0; rests.count--) {
        if (rest_on(mover, &rests, &pos)) return pos;
    }
    bool is_standing = ground->footing != FOOTING_NONE;
    return is_standing && rest_below(mover, ground->surface.id, &pos) ? pos : rounded;
}

/* Each try may end the life of the obstacles, so they are found afresh. */
static bool settle_bare(mover *mover, const support *ground, dvec start, dvec delta,
                        carom_vec3 *pos)
{
    for (int given_up = 0;; given_up++) {
        const rests rests = find_rests(mover, ground, start, delta);
        if (rests.count <= given_up) return false;
        if (mover_rest_bare(mover, rests.list, rests.count - given_up, pos)) return true;
    }
}

carom_vec3 mover_settle(mover *mover, const support *ground, dvec start, dvec delta)
{
    carom_vec3 bare;
    const bool has_skin = mover->skin > 0;
    if (UNLIKELY(has_skin) && settle_bare(mover, ground, start, delta, &bare)) return bare;
    const carom_vec3 whole = settle_whole(mover, ground, start, delta);
    if (LIKELY(!has_skin)) return whole;

    /* Ground is felt from further off than a bare shape may sink, so its skin goes down first. */
    mover_put(mover, dvec_of(whole));
    return settle_bare(mover, ground, start, delta, &bare) ? bare : whole;
}
