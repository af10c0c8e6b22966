/* A mover with no thickness moves inside a skin, but rests with its bare shape on what stopped it,
 * so that the two pair. The next move begins by making room for the skin again. */
#include <carom/geom3.h>

#include "shape/parts.h"
#include "sim/slide_mover.h"

enum { STAND_OFF_ROUNDS = 6, MEASURE_WORK = 12 };

/* In eps: how deep its bare shape may be in what it only rests on. */
#define BARE_DEPTH 0.5

/* Its shape without the skin, at the origin. */
typedef struct bare_shape {
    placed_shape placed;
    convex convex;
    union {
        convex3 form3;
        convex2 form2;
    };
} bare_shape;

static void take_bare_shape(const mover *mover, bare_shape *bare)
{
    placed_shape *placed = &bare->placed;
    view_placed_shape(&mover->scene.world->now, mover->scene.mover_slot, mover->work, placed);
    placed_shape_move_to(placed, (dvec){0, 0, 0});
    if (placed->dims == 2) {
        placed->descriptor->convex2(&bare->form2, placed);
        convex_of_2d(&bare->convex, &bare->form2);
    } else {
        placed->descriptor->convex3(&bare->form3, placed);
        bare->form3.work = mover->work;
        convex_of_3d(&bare->convex, &bare->form3);
    }
}

static bool has_interior(const obstacle *obstacle)
{
    return placed_shape_is(&obstacle->blocker->placed, SHAPE_INTERIOR);
}

/* ---- Making room for the skin ---- */

/* The skin is in the obstacle, and the bare shape is not. */
static bool is_resting_on(mover *mover, const bare_shape *bare, const obstacle *obstacle)
{
    if (obstacle->gap.distance >= -mover_allowance(mover, obstacle) / 16) return false;
    if (obstacle_is_one_way(obstacle) && mover->options.drop) return false;
    work_spend(mover->work, MEASURE_WORK);
    return convex_gap(&bare->convex, mover->pos, &obstacle->convex).distance >=
           -BARE_DEPTH * mover_pair_eps(mover, obstacle->blocker);
}

/* How much of its skin would be in things at `pos`. The parts of an outline have no inside, so the
 * body is asked. */
static double overlap_at(mover *mover, obstacles touched, const blocker *body, dvec pos)
{
    uint32_t part;
    dvec middle = dvec_along(pos, dvec_add(mover->convex.low, mover->convex.high), 0.5);
    if (body->placed.by_parts && parts_contain(&body->placed, middle, mover->work, &part))
        return INFINITY;
    double sum = 0;
    for (size_t i = 0; i < touched.count && work_spend(mover->work, MEASURE_WORK); i++) {
        sum -= lesser(convex_gap(&mover->convex, pos, &touched.list[i]->convex).distance, 0);
    }
    return sum;
}

/* Right on a seam or an outline, the nearest way out of one piece may lead into the rest. So its
 * faces are tried as well. The normal is zero if there is no way. */
static gap way_off(mover *mover, const bare_shape *bare, const obstacle *obstacle)
{
    const obstacles touched = mover_touched(mover);
    const convex *other = &obstacle->convex;
    const double deepest = BARE_DEPTH * mover_pair_eps(mover, obstacle->blocker);
    const int face_count = has_interior(obstacle) ? convex_face_count(other) : 0;
    gap best = {{0, 0, 0}, 0};
    double least = INFINITY;
    for (int i = -1; i < face_count && !work_is_spent(mover->work); i++) {
        dvec normal = i < 0 ? obstacle->gap.normal : convex_face(other, i);
        if (dvec_is_zero(normal) || !obstacle_admits(obstacle, normal)) continue;
        if (convex_clearance(&bare->convex, mover->pos, other, normal) < -deepest) continue;
        gap next = {normal, convex_clearance(&mover->convex, mover->pos, other, normal)};
        double left = overlap_at(mover, touched, obstacle->blocker,
                                 dvec_along(mover->pos, normal, -next.distance));
        if (left >= least) continue;
        least = left - deepest / 16;
        best = next;
    }
    return best;
}

static void stand_off(mover *mover, const bare_shape *bare)
{
    dvec last_normal = {0, 0, 0};
    for (int round = 0; round < STAND_OFF_ROUNDS; round++) {
        const obstacles touched = mover_touched(mover);
        gap way = {{0, 0, 0}, 0};
        double deepest = 0;
        for (size_t i = 0; i < touched.count; i++) {
            const obstacle *next = touched.list[i];
            if (next->gap.distance >= deepest || !is_resting_on(mover, bare, next)) continue;
            gap own = way_off(mover, bare, next);
            if (dvec_is_zero(own.normal)) continue;
            deepest = next->gap.distance;
            way = own;
        }
        if (deepest == 0) return;
        dvec shift = way_out(way.normal, -way.distance, last_normal);
        mover_put(mover, dvec_add(mover->pos, shift));
        last_normal = way.normal;
    }
}

/* Between sheets that are closer than its skin is thick, leaving one can take it through the other.
 */
static bool came_through(mover *mover, const bare_shape *bare, dvec start)
{
    const dvec shift = dvec_sub(mover->pos, start);
    const region passed = region_swept(mover_region(mover), dvec_scale(shift, -1));
    mover_cover(mover, &passed);
    for (size_t i = 0; i < mover->scene.obstacle_count; i++) {
        const obstacle *next = &mover->scene.obstacles[i];
        if (obstacle_is_one_way(next) || has_interior(next)) continue;
        if (!region_meets(&passed, &next->convex)) continue;
        if (!work_spend(mover->work, 2 * MEASURE_WORK)) return true;
        gap before = convex_gap(&bare->convex, start, &next->convex);
        dvec after = convex_gap(&bare->convex, mover->pos, &next->convex).normal;
        if (before.distance > 0 && dvec_dot(before.normal, after) < -0.99) return true;
    }
    return false;
}

void mover_stand_off(mover *mover)
{
    if (LIKELY(mover->skin == 0)) return;
    const dvec start = mover->pos;
    bare_shape bare;
    take_bare_shape(mover, &bare);
    stand_off(mover, &bare);
    if (came_through(mover, &bare, start)) mover_put(mover, start);
    mover->began = start;
    mover->stood_off = mover->pos;
}

bool mover_began_in(mover *mover, const blocker *blocker)
{
    const narrow_phase *narrow = mover->scene.world->narrow;
    bare_shape bare;
    take_bare_shape(mover, &bare);
    placed_shape_move_to(&bare.placed, mover->began);
    return narrow->touches(&bare.placed, &blocker->placed, 0, mover->work) &&
           narrow->push(&bare.placed, &blocker->placed, mover->work).depth >
               mover_pair_eps(mover, blocker);
}

/* ---- Resting ---- */

static double width_along(const convex *convex, dvec normal)
{
    return convex_reach(convex, normal) + convex_reach(convex, dvec_scale(normal, -1));
}

/* Lying right in a sheet it would be on neither side, and could go on through. */
static bool keeps_its_side(const mover *mover, const bare_shape *bare, const obstacle *obstacle)
{
    if (obstacle->blocker->placed.by_parts && has_interior(obstacle)) return true;
    const dvec normal = obstacle->gap.normal;
    return width_along(&bare->convex, normal) + width_along(&obstacle->convex, normal) >
           8 * mover_pair_eps(mover, obstacle->blocker);
}

/* The bodies that it is to rest on, and what keeps its bare shape out of all else. */
typedef struct berth {
    uint32_t slots[MAX_RESTS];
    int body_count;
    half_space spaces[MAX_PLANES]; /* for its shift: the first lead into those bodies */
    int space_count;
} berth;

static void find_berth(mover *mover, const bare_shape *bare, const obstacle *const *rests,
                       int count, berth *berth)
{
    berth->body_count = 0;
    for (int i = 0; i < count; i++) {
        if (!keeps_its_side(mover, bare, rests[i])) continue;
        const dvec normal = rests[i]->gap.normal;

        /* Its skin reaches a piece that is flush with the first, by the face or by a corner. */
        double likeness = i > 0 ? dvec_dot(normal, rests[0]->gap.normal) : 0;
        if (likeness > (convex_has_face(&rests[i]->convex, normal) ? ONE_SURFACE : 0.5)) continue;
        berth->slots[berth->body_count] = rests[i]->blocker->slot;
        berth->spaces[berth->body_count++] =
            (half_space){dvec_scale(normal, -1),
                         convex_clearance(&bare->convex, mover->pos, &rests[i]->convex, normal)};
    }
    berth->space_count = berth->body_count;
    const obstacles touched = mover_touched(mover);
    for (size_t i = 0; i < touched.count && berth->space_count < MAX_PLANES; i++) {
        const obstacle *next = touched.list[i];
        const dvec normal = next->gap.normal;
        if (!mover_is_held_by(mover, next, normal)) continue;
        double room = keeps_its_side(mover, bare, next)
                          ? convex_clearance(&bare->convex, mover->pos, &next->convex, normal) +
                                BARE_DEPTH * mover_pair_eps(mover, next->blocker)
                          : next->gap.distance + mover->thickness / 4;
        berth->spaces[berth->space_count++] = (half_space){normal, -greater(room, 0)};
    }
}

static bool pairs_with(const mover *mover, bare_shape *bare, uint32_t slot, dvec pos)
{
    const carom_world *world = mover->scene.world;
    placed_shape body;
    view_placed_shape(&world->now, slot, mover->work, &body);
    placed_shape_move_to(&bare->placed, pos);
    return carom_aabb3_overlaps(bare->placed.box, body.box) &&
           world->narrow->touches(&bare->placed, &body, 0, mover->work);
}

/* Whether it would pair there, and the next move would begin about where this one has ended. */
static bool can_rest_at(mover *mover, bare_shape *bare, const berth *berth, dvec pos)
{
    for (int i = 0; i < berth->body_count; i++) {
        if (!pairs_with(mover, bare, berth->slots[i], pos)) return false;
    }
    const dvec end = mover->pos;
    const bool drop = mover->options.drop;
    mover->options.drop = false;
    mover_put(mover, pos);
    stand_off(mover, bare);
    const double error = dvec_length(dvec_sub(mover->pos, end));
    mover->options.drop = drop;
    mover_put(mover, end);
    return error <= mover->thickness * 0.75;
}

/* The place that is this many eps into each of the bodies. */
static bool sink(const mover *mover, const berth *berth, double depth, dvec *place)
{
    half_space spaces[MAX_PLANES];
    for (int i = 0; i < berth->space_count; i++) {
        spaces[i] = berth->spaces[i];
        if (i < berth->body_count) spaces[i].offset += depth * mover->eps;
    }
    dvec shift = {0, 0, 0};
    if (!nearest_within(spaces, berth->space_count, mover->eps * 0x1p-32, &shift)) return false;
    *place = dvec_add(mover->pos, shift);
    return dvec_length(shift) <= 3 * mover->thickness;
}

/* Rounding leaves a gap as often as not, so it sinks ever deeper. Right over a seam there may be
 * nothing to touch, but there is a little to one side. */
static bool rest_in(mover *mover, bare_shape *bare, const berth *berth, carom_vec3 *pos)
{
    static const double depths[] = {0, 1.0 / 16, 1.0 / 8, 1.0 / 4};
    static const dvec sides[] = {{1, 0, 0},  {-1, 0, 0}, {0, 1, 0},
                                 {0, -1, 0}, {0, 0, 1},  {0, 0, -1}};
    dvec place;
    for (size_t i = 0; i < sizeof depths / sizeof *depths; i++) {
        if (!sink(mover, berth, depths[i], &place)) continue;
        *pos = dvec_round(place);
        if (can_rest_at(mover, bare, berth, dvec_of(*pos))) return true;
    }
    if (!sink(mover, berth, 1.0 / 8, &place)) return false;
    for (int i = 0; i < 2 * bare->placed.dims; i++) {
        *pos = dvec_round(dvec_along(place, sides[i], mover->eps / 4));
        if (can_rest_at(mover, bare, berth, dvec_of(*pos))) return true;
    }
    return false;
}

bool mover_rest_bare(mover *mover, const obstacle *const *rests, int count, carom_vec3 *pos)
{
    bare_shape bare;
    take_bare_shape(mover, &bare);
    berth berth;
    find_berth(mover, &bare, rests, count, &berth);
    if (berth.body_count == 0) return false;

    /* One that has got nowhere goes back to the very place, or rounding would make it creep. */
    const dvec began = dvec_of(dvec_round(mover->began));
    if (dvec_length(dvec_sub(mover->pos, began)) <= 3 * mover->thickness &&
        dvec_length(dvec_sub(mover->pos, mover->stood_off)) <= mover->eps / 16 &&
        can_rest_at(mover, &bare, &berth, began)) {
        *pos = dvec_round(began);
        return true;
    }
    return rest_in(mover, &bare, &berth, pos);
}
