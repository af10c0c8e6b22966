/* The mover's way: along its delta, turned aside by each surface, and up steps.
 *
 * Where it is stopped, it tries the longest way that the surfaces known so far leave open. A way
 * that is blocked at once shows it one more surface. So the hidden side of a seam only ever
 * suggests a way, and the sweep along the floor then finds nothing there. */
#include "sim/slide_mover.h"

enum { MAX_SWEEPS = 32, MAX_PLANES = 6, STEP_TRIES = 4 };

/* A surface that the mover is up against. */
typedef struct plane {
    surface surface;
    footing footing;
} plane;

/* A way to go on. `planes` has a bit for each one that it runs along, which also names it. */
typedef struct way {
    dvec delta;
    unsigned planes;
} way;

typedef struct journey {
    mover *mover;
    dvec up;
    bool rising;
    dvec wish;        /* the delta, less its downward part once on the ground */
    dvec rest;        /* of the move, as it stood on arriving here */
    dvec last_normal; /* of what it slid along to get here, or zero */
    dvec floor;       /* the normal of the last ground that it met, or zero */
    foothold foothold;

    plane planes[MAX_PLANES];
    int plane_count;
    unsigned holding; /* a bit for the plane that stopped its fall here */
    uint64_t tried;   /* a bit for each way, by its `planes` */
} journey;

/* ---- Turning aside ---- */

static dvec without_part_into(dvec delta, dvec normal)
{
    return dvec_along(delta, normal, -lesser(dvec_dot(delta, normal), 0));
}

/* In 2D a crease runs along z, so nothing is left. */
static dvec along_crease(dvec delta, dvec first, dvec second)
{
    dvec crease = dvec_cross(first, second);
    double length_squared = dvec_dot(crease, crease);
    if (length_squared <= SAME_WAY * SAME_WAY) return (dvec){0, 0, 0};
    return dvec_scale(crease, dvec_dot(delta, crease) / length_squared);
}

/* Whether `delta` leads away from a surface by more than rounding. */
static bool leaves(const journey *journey, dvec delta, dvec normal)
{
    return dvec_dot(delta, normal) > SAME_WAY * dvec_magnitude(journey->wish);
}

/* Whether it would take the mover higher than it was going anyway. */
static bool climbs(const journey *journey, dvec delta)
{
    double allowed = greater(dvec_dot(journey->rest, journey->up), 0);
    return leaves(journey, dvec_along(delta, journey->up, -allowed), journey->up);
}

/* A bank is a face that leans back, but is too steep to stand on. */
static bool walks_into_bank(const journey *journey, const plane *plane)
{
    dvec normal = plane->surface.normal;
    return plane->footing == FOOTING_NONE && !journey->rising &&
           dvec_dot(normal, journey->up) > RELATIVE_EPS && dvec_dot(normal, journey->rest) < 0;
}

static dvec along_plane(const journey *journey, const plane *plane)
{
    dvec normal = plane->surface.normal;
    dvec delta = without_part_into(journey->rest, normal);
    if (plane->footing != FOOTING_GROUND && climbs(journey, delta)) {
        dvec as_wall = dvec_unit(level_part(normal, journey->up));
        delta = without_part_into(without_part_into(journey->rest, as_wall), normal);
    }
    /* Where the ground falls away, going level would carry it out onto a bank, only to slip back.
     * So it keeps to the bank's foot. */
    if (walks_into_bank(journey, plane) && leaves(journey, delta, journey->floor)) {
        delta = along_crease(journey->rest, normal, journey->floor);
        return climbs(journey, delta) ? (dvec){0, 0, 0} : delta;
    }
    /* Running up the far side of a gutter, against the wish, is what would make it jitter. */
    dvec last = journey->last_normal;
    if (leaves(journey, delta, last) &&
        !leaves(journey, without_part_into(journey->wish, normal), last)) {
        return along_crease(delta, normal, last);
    }
    return delta;
}

static dvec along_planes(const journey *journey, const plane *first, const plane *second)
{
    if (first == second) return along_plane(journey, first);
    dvec delta = along_crease(journey->rest, first->surface.normal, second->surface.normal);
    bool on_ground = first->footing == FOOTING_GROUND || second->footing == FOOTING_GROUND;
    return on_ground || !climbs(journey, delta) ? delta : (dvec){0, 0, 0};
}

/* After a few turns, the rest can point against the wish. Going that way would only be undone by
 * the next move, and so make the mover jitter. A fall may take any way down. */
static bool gains_ground(const journey *journey, dvec delta)
{
    dvec down = dvec_scale(journey->up, -1);
    return dvec_dot(delta, journey->wish) > 0 ||
           (leaves(journey, journey->wish, down) && leaves(journey, delta, down));
}

static bool is_open(const journey *journey, way way)
{
    if (journey->tried >> way.planes & 1 || !gains_ground(journey, way.delta)) return false;
    for (int i = 0; i < journey->plane_count; i++) {
        const surface *surface = &journey->planes[i].surface;
        if (!surface->at_corner && leaves(journey, dvec_scale(way.delta, -1), surface->normal)) {
            return false;
        }
    }
    return true;
}

/* The longest open way that has not been tried; zero if there is none. */
static way best_way(const journey *journey)
{
    way best = {{0, 0, 0}, 0};
    double longest = dvec_dot(journey->wish, journey->wish) * SAME_WAY * SAME_WAY;
    bool has_creases = journey->mover->placed.dims == 3;
    for (int i = 0; i < journey->plane_count; i++) {
        for (int j = i; j >= (has_creases ? 0 : i); j--) {
            way next = {along_planes(journey, &journey->planes[i], &journey->planes[j]),
                        1u << i | 1u << j};
            if (dvec_dot(next.delta, next.delta) <= longest || !is_open(journey, next)) continue;
            longest = dvec_dot(next.delta, next.delta);
            best = next;
        }
    }
    return best;
}

static void keep_foothold(journey *journey, const surface *ground)
{
    journey->foothold = (foothold){true, journey->mover->pos, ground->point};
}

static void add_plane(journey *journey, const plane *found)
{
    for (int i = 0; i < journey->plane_count; i++) {
        surface *known = &journey->planes[i].surface;
        if (dvec_magnitude(dvec_sub(known->normal, found->surface.normal)) > SAME_WAY) continue;
        if (known->at_corner) *known = found->surface;
        return;
    }
    if (journey->plane_count == MAX_PLANES) return;
    int index = journey->plane_count++;
    journey->planes[index] = *found;
    if (found->footing == FOOTING_GROUND) journey->floor = found->surface.normal;
    if (found->footing != FOOTING_NONE) keep_foothold(journey, &found->surface);

    dvec down = dvec_scale(journey->up, -1);
    if (found->footing != FOOTING_NONE && leaves(journey, journey->rest, down)) {
        journey->rest = without_part_into(journey->rest, journey->up);
        journey->wish = without_part_into(journey->wish, journey->up);
        journey->holding = 1u << index;
        journey->tried = 0;
    } else if (found->footing != FOOTING_GROUND && !journey->rising &&
               leaves(journey, journey->rest, journey->up)) {
        /* The rise that a ramp gave it must not carry it up the wall at the top. */
        journey->rest = without_part_into(journey->rest, down);
        journey->tried = 0;
    }
}

/* Either face of a corner may be the one that carries on as the floor. */
static void add_other_face(journey *journey, surface corner)
{
    corner.normal = corner.other_normal;
    add_plane(journey, &(plane){corner, mover_footing(journey->mover, &corner, NULL)});
}

/* ---- Hits ---- */

static void record_hit(mover *mover, const surface *surface)
{
    carom_slide_hit hit = {surface->id, dvec_round(surface->normal)};
    for (size_t i = 0; i < mover->hit_count; i++) {
        const carom_slide_hit *known = &mover->hits[i];
        if (known->id == hit.id &&
            dvec_is_zero(dvec_sub(dvec_of(known->normal), dvec_of(hit.normal)))) {
            return;
        }
    }
    if (mover->hit_count < MAX_SLIDE_HITS) mover->hits[mover->hit_count++] = hit;
}

/* The mover is done with this place. Only the planes that shaped its way count as hits. */
static void leave_planes(journey *journey, unsigned planes)
{
    for (int i = 0; i < journey->plane_count; i++) {
        const surface *surface = &journey->planes[i].surface;
        if ((planes | journey->holding) >> i & 1) record_hit(journey->mover, surface);
        if (planes >> i & 1) journey->last_normal = surface->normal;
    }
    journey->plane_count = 0;
    journey->holding = 0;
    journey->tried = 0;
}

/* At a dead end the faces count, and so do the corners unless the faces alone would stop it. */
static void come_to_rest(journey *journey)
{
    unsigned faces = 0;
    unsigned all = (1u << journey->plane_count) - 1;
    for (int i = 0; i < journey->plane_count; i++) {
        if (!journey->planes[i].surface.at_corner) faces |= 1u << i;
    }
    leave_planes(journey, faces && !(journey->tried >> faces & 1) ? faces : all);
}

/* ---- Steps ---- */

/* Goes straight until something is in the way. Returns the share of `delta` that it went. */
static double advance(mover *mover, dvec delta)
{
    surface met;
    double t = mover_cast(mover, delta, &met) ? met.t : 1;
    mover_put(mover, dvec_along(mover->pos, delta, t));
    return t;
}

/* A round mover can come down on the rim of a ledge that is higher than it was lifted. */
static bool is_within_step(const mover *mover, const foothold *from, const surface *onto)
{
    double height = dvec_dot(dvec_sub(onto->point, from->point), mover->gait.up);
    return mover->radius == 0 || height <= mover->gait.step_height + 2 * onto->eps;
}

/* Up, forward by the level `stride`, and down. Returns the share of the stride that it went, or 0,
 * with the mover where it was. */
static double step_up(mover *mover, const foothold *from, dvec stride)
{
    const move_options *gait = &mover->gait;
    const dvec start = mover->pos;
    double lift = gait->step_height * advance(mover, dvec_scale(gait->up, gait->step_height));
    const dvec lifted = mover->pos;
    double share = advance(mover, stride);
    bool blocked = share < 1 && share * dvec_length(stride) <= placed_shape_eps(&mover->placed);

    /* A long stride may overshoot a narrow tread, so shorter ones are tried too. */
    for (int tries = 0; !blocked && tries < STEP_TRIES; tries++) {
        dvec above = dvec_along(lifted, stride, share);
        mover_put(mover, above);
        if (!mover_lower(mover, lift)) {
            mover_put(mover, dvec_along(above, gait->up, -lift));
            return share;
        }
        surface onto;
        if (mover_find_ground(mover, &onto) && is_within_step(mover, from, &onto)) return share;
        share /= 2;
    }
    mover_put(mover, start);
    return 0;
}

/* A round mover leaves a stair's edge on a tangent, so it meets the next just off the ground. */
static bool can_step_from_here(journey *journey)
{
    mover *mover = journey->mover;
    surface ground;
    if (mover_find_ground(mover, &ground)) keep_foothold(journey, &ground);
    return journey->foothold.found &&
           dvec_length(dvec_sub(mover->pos, journey->foothold.pos)) <= mover->radius;
}

/* If `obstacle` is a ledge that can be stepped onto, does so and shortens the way. */
static bool steps_over(journey *journey, const plane *obstacle, way *way)
{
    if (journey->mover->gait.step_height == 0 || journey->rising) return false;
    dvec stride = level_part(way->delta, journey->up);
    /* A fall that a steep face has turned back is no walk, and the next step would undo this one.
     */
    if (dvec_dot(stride, journey->wish) <= 0) return false;
    if (obstacle->footing == FOOTING_GROUND ||
        !leaves(journey, dvec_scale(stride, -1), obstacle->surface.normal)) {
        return false;
    }
    if (!can_step_from_here(journey)) return false;
    double share = step_up(journey->mover, &journey->foothold, stride);
    if (share == 0) return false;
    leave_planes(journey, way->planes);
    journey->last_normal = (dvec){0, 0, 0};
    journey->rest = dvec_scale(stride, 1 - share);
    *way = (struct way){journey->rest, 0};
    return true;
}

/* ---- The whole move ---- */

/* A box that is all but over a seam on a slope only grazes the tile that it is leaving, and would
 * sink past the next one's corner before it met that tile's side. So a wall that is as good as
 * touched, but met further along, may be such a side. */
static bool may_sink_into_seam(const mover *mover, dvec delta, const surface *met, double gap)
{
    if (mover->radius > 0 || gap <= 0 || gap > 2 * placed_shape_eps(&mover->placed)) return false;
    if (dvec_dot(met->normal, mover->gait.up) >= mover->gait.least_level) return false;
    return !dvec_is_zero(level_part(delta, met->normal));
}

/* At a seam in the steepest ground, a round mover meets a corner that is a hair too steep. */
static void prefer_ground(mover *mover, plane *met)
{
    if (mover->radius == 0 || met->footing == FOOTING_GROUND) return;
    double tilt_squared = met->surface.eps / mover->radius;
    double shortfall = mover->gait.least_level - dvec_dot(met->surface.normal, mover->gait.up);
    surface ground;
    if (shortfall * shortfall > tilt_squared || !mover_find_ground(mover, &ground)) return;
    dvec tilt = dvec_sub(ground.normal, met->surface.normal);
    if (dvec_dot(tilt, tilt) <= tilt_squared) *met = (plane){ground, FOOTING_GROUND};
}

/* In 3D a bank's foot can run downhill, so the ground must hold a fall even if the bank is met
 * first. */
static void add_ground(journey *journey)
{
    plane ground = {.footing = FOOTING_GROUND};
    if (mover_find_ground(journey->mover, &ground.surface)) add_plane(journey, &ground);
}

static void travel(journey *journey, travel_end end)
{
    mover *mover = journey->mover;
    way way = {journey->rest, 0};
    for (int sweeps = 0; sweeps < MAX_SWEEPS && !dvec_is_zero(way.delta); sweeps++) {
        plane met;
        if (!mover_cast(mover, way.delta, &met.surface)) {
            mover_put(mover, dvec_add(mover->pos, way.delta));
            leave_planes(journey, way.planes);
            return;
        }
        /* After a long way toward the origin, what was within eps may no longer be. */
        if (dvec_is_zero(met.surface.normal)) {
            if (mover_push_out(mover) && !work_is_spent(mover->work)) continue;
            break;
        }
        double gap = met.surface.t * -dvec_dot(met.surface.normal, way.delta);
        if (may_sink_into_seam(mover, way.delta, &met.surface, gap)) {
            met.surface.at_corner = true;
        } else if (gap > placed_shape_eps(&mover->placed) || (sweeps == 0 && gap > 0)) {
            mover_put(mover, dvec_along(mover->pos, way.delta, met.surface.t));
            leave_planes(journey, way.planes);
            journey->rest = dvec_scale(way.delta, 1 - met.surface.t);
            way = (struct way){journey->rest, 0};
        }
        mover_prefer_face(mover, way.delta, &met.surface);
        met.footing = mover_footing(mover, &met.surface, NULL);
        prefer_ground(mover, &met);
        if (steps_over(journey, &met, &way)) continue;
        journey->tried |= (uint64_t)1 << way.planes;
        bool at_bank = mover->placed.dims == 3 && walks_into_bank(journey, &met);
        add_plane(journey, &met);
        if (at_bank) add_ground(journey);
        if (end == UNTIL_LANDED && journey->foothold.found) return;
        if (!dvec_is_zero(met.surface.other_normal)) add_other_face(journey, met.surface);
        way = best_way(journey);
    }
    come_to_rest(journey);
}

foothold mover_travel(mover *mover, dvec delta, travel_end end)
{
    journey journey = {.mover = mover, .up = mover->gait.up, .wish = delta, .rest = delta};
    journey.rising = is_rising(&mover->gait, delta);
    travel(&journey, end);
    return journey.foothold;
}
