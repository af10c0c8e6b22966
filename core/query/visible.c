/* For each eye, the targets in range that have a point in sight. */
#include <string.h>

#include <carom/sight.h>

#include "base/sort.h"
#include "query/cover.h"

/* What every eye needs of a target. */
typedef struct known_target {
    family family;
    placed_shape placed;
    convex3 convex; /* in 3D */
} known_target;

enum { KNOWN_TARGET_BITS = 8, KNOWN_TARGETS = 1 << KNOWN_TARGET_BITS };

typedef struct sight_search {
    carom_context *context;
    const carom_sight *sight;
    selector targets;
    cover cover;

    scratch_array candidates; /* keys: an id over its slot */
    size_t candidate_count;
    bool out_of_memory;

    /* By a hash of the slot. Of two targets that want one place, the later takes it. */
    uint32_t known_slots[KNOWN_TARGETS];
    known_target *known;

    dvec forward; /* unit; zero for sight all round */
    dvec widest;  /* the cosine and sine of the angle from `forward` */

    scratch_array ids, exposure;
    size_t seen;
} sight_search;

carom_sight carom_sight_default(const carom_id *eyes, size_t eye_count, uint32_t sight)
{
    return (carom_sight){
        .eyes = eyes, .eye_count = eye_count, .sight = sight, .range = INFINITY, .samples = 16};
}

static carom_status check_sight(carom_context *context, const carom_world *world,
                                const carom_sight *sight)
{
    size_t dims = (size_t)world->dims;
    TRY(check_vec(context, "offset", sight->offset, world->dims));
    TRY(check_not_negative(context, "margin", sight->margin));
    if (!(sight->range > CAROM_MAX_REAL)) TRY(check_not_negative(context, "range", sight->range));
    if (sight->samples < CAROM_MIN_SIGHT_SAMPLES || sight->samples > CAROM_MAX_SIGHT_SAMPLES) {
        return context_fail(context, CAROM_BAD_ARGS, "samples must be from %d to %d, got %u",
                            CAROM_MIN_SIGHT_SAMPLES, CAROM_MAX_SIGHT_SAMPLES,
                            (unsigned)sight->samples);
    }
    if (!sight->dirs) return CAROM_OK;
    TRY(check_not_negative(context, "fov", sight->fov));
    TRY(check_reals(context, "dirs", sight->dirs, sight->eye_count * dims));
    for (size_t i = 0; i < sight->eye_count; i++) {
        if (!dvec_is_zero(dvec_of(vec_of_column(sight->dirs + i * dims, world->dims)))) continue;
        return context_fail(context, CAROM_BAD_ARGS,
                            "dirs must not be zero, but that of eye %zu is", i);
    }
    return CAROM_OK;
}

/* ---- The targets ---- */

static bool take_candidates(void *user, uint32_t *handles, size_t count)
{
    sight_search *search = user;
    uint64_t *keys =
        scratch_reserve(search->candidates, search->candidate_count + count, sizeof *keys);
    search->out_of_memory = !keys;
    for (size_t i = 0; keys && i < count; i++) {
        uint32_t slot = handles[i] & ~FOUND_SURELY;
        const body_core *core = view_keyed_core(search->targets.view, slot);
        if (selector_takes(&search->targets, slot, core) &&
            !shape_is(body_type(core), SHAPE_SCENERY)) {
            keys[search->candidate_count++] = (uint64_t)core->id << 32 | slot;
        }
    }
    return keys != NULL;
}

static carom_status find_candidates(sight_search *search, carom_vec3 eye, double range)
{
    const carom_view *view = search->targets.view;
    double reach = range + 8 * RELATIVE_EPS * (range + dvec_magnitude(dvec_of(eye)));
    finder finder;
    finder_init(&finder, take_candidates, search, &search->context->work);
    finder.region = ball_bounds(eye, (float)reach, view->world->dims);
    search->candidate_count = 0;
    view_search(view, &finder);
    if (search->out_of_memory) return context_out_of_memory(search->context);
    TRY(context_check_work(search->context));
    return sort_keys(search->context, scratch_data(search->candidates), search->candidate_count);
}

static const known_target *know_target(sight_search *search, uint32_t slot)
{
    uint32_t place = slot * 0x9E3779B9u >> (32 - KNOWN_TARGET_BITS);
    known_target *known = &search->known[place];
    if (search->known_slots[place] == slot) return known;
    search->known_slots[place] = slot;
    const carom_view *view = search->targets.view;
    known->family = family_of(view, slot, &search->context->work);
    view_placed_shape(view, slot, &search->context->work, &known->placed);
    if (known->placed.dims == 3) known->placed.descriptor->convex3(&known->convex, &known->placed);
    return known;
}

/* ---- One eye and one target ---- */

static bool is_in_cone(const sight_search *search, dvec way)
{
    return dvec_is_zero(search->forward) ||
           dvec_dot(search->forward, way) >= search->widest.x * dvec_length(way);
}

/* By the ball around its box. */
static bool is_wholly_outside_cone(const sight_search *search, const placed_shape *target)
{
    if (dvec_is_zero(search->forward)) return false;
    dvec half = dvec_scale(dvec_sub(dvec_of(target->box.max), dvec_of(target->box.min)), 0.5);
    dvec centre = dvec_sub(dvec_add(dvec_of(target->box.min), half), search->cover.eye);
    double eps = RELATIVE_EPS * (placed_shape_magnitude(target) + dvec_magnitude(centre));
    double radius = dvec_length(half) + search->sight->margin + 8 * eps;
    double ahead = dvec_dot(search->forward, centre);
    double aside = dvec_length(dvec_cross(search->forward, centre));
    return aside * search->widest.x - ahead * search->widest.y > radius;
}

static bool sees_sample(sight_search *search, const silhouette *silhouette, uint32_t number)
{
    dvec way = silhouette_way(silhouette, number);
    if (cover_hides_point(&search->cover, way)) return false;
    dvec sample = silhouette_sample(silhouette, number, way);
    return is_in_cone(search, sample) && !cover_blocks(&search->cover, sample);
}

/* The share of its points that are seen; without `exposure`, just whether that is above 0. */
static double exposure_of(sight_search *search, const sight_target *target)
{
    const carom_sight *sight = search->sight;
    cover *cover = &search->cover;
    dvec nearest = dvec_scale(target->axis, target->distance);
    uint32_t seen = is_in_cone(search, nearest) && !cover_blocks(cover, nearest);
    if (seen ? !sight->exposure : cover_hides_target(cover)) return seen;

    silhouette silhouette;
    silhouette_trace(&silhouette, target, sight->samples);
    for (uint32_t i = 0; i < sight->samples && (sight->exposure || !seen); i++) {
        if (!work_spend(target->work, 8) || cover_hides_target(cover)) break;
        seen += sees_sample(search, &silhouette, i);
    }
    return (double)seen / (sight->samples + 1);
}

static dvec nearest_point(const known_target *known, dvec eye, work *work)
{
    if (known->placed.dims == 2) return narrow_phase_2d.closest(&known->placed, eye, work).point;
    work_spend(work, RAY_TEST_WORK);
    if (!convex3_is_general(&known->convex)) return convex3_closest(&known->convex, eye);
    return narrow_phase_3d.closest(&known->placed, eye, work).point;
}

static double look_at(sight_search *search, uint32_t slot)
{
    cover *cover = &search->cover;
    work *work = &search->context->work;
    const known_target *known = know_target(search, slot);
    if (known->family.root == cover->viewer.root || is_wholly_outside_cone(search, &known->placed))
        return 0;
    dvec way = dvec_sub(nearest_point(known, cover->eye, work), cover->eye);
    double distance = dvec_length(way);
    double margin = search->sight->margin;
    if ((float)distance > search->sight->range) return 0;
    if (distance <= margin) return 1;

    sight_target target;
    target.placed = &known->placed;
    target.margin = margin;
    target.eye = cover->eye;
    target.axis = dvec_scale(way, 1 / distance);
    target.distance = distance - margin;
    target.work = work;
    if (known->placed.dims == 3) {
        target.convex = known->convex;
        target.convex.radius += margin;
    }
    cover_set_target(cover, known->family, &target);
    return exposure_of(search, &target);
}

/* ---- One eye ---- */

/* An eye may be newer than the view, and its tree not. */
static family family_of_eye(const carom_view *view, carom_id id, work *work)
{
    uint32_t slot = view_find(view, id);
    if (slot != NO_SLOT) return family_of(view, slot, work);
    const carom_world *world = view->world;
    uint32_t root = family_of(&world->now, world_find(world, id), work).root;
    root = view_find(view, world_cores(world)[root].id);
    return (family){NO_SLOT, root == NO_SLOT ? NO_SLOT : family_of(view, root, work).root};
}

static carom_status open_eye(sight_search *search, size_t number)
{
    const carom_sight *sight = search->sight;
    const carom_view *view = search->targets.view;
    int dims = view->world->dims;
    carom_vec3 eye = vec_in_dims(sight->offset, dims);
    selector placing = search->targets;
    TRY(selector_start_from(search->context, &placing, sight->eyes[number], &eye));
    cover_set_eye(&search->cover, eye, family_of_eye(view, sight->eyes[number], placing.work));
    const double full_turn = 6.283185307179586;
    if (sight->dirs && sight->fov < full_turn) {
        search->forward =
            dvec_unit(dvec_of(vec_of_column(sight->dirs + number * (size_t)dims, dims)));
        search->widest = direction_of_angle(sight->fov / 2);
    }
    if (sight->range <= CAROM_MAX_REAL) return find_candidates(search, eye, sight->range);
    return number == 0 ? find_candidates(search, eye, BOUNDLESS) : CAROM_OK;
}

static carom_status look_around(sight_search *search)
{
    carom_context *context = search->context;
    const uint64_t *keys = scratch_data(search->candidates);
    size_t room = search->seen + search->candidate_count;
    carom_id *ids = scratch_reserve(search->ids, room, sizeof *ids);
    float *shares =
        scratch_reserve(search->exposure, search->sight->exposure ? room : 0, sizeof *shares);
    if (!ids || !shares) return context_out_of_memory(context);
    for (size_t i = 0; i < search->candidate_count && work_spend(&context->work, 8); i++) {
        double share = look_at(search, (uint32_t)keys[i]);
        if (share == 0) continue;
        if (search->sight->exposure) shares[search->seen] = (float)share;
        ids[search->seen++] = (carom_id)(keys[i] >> 32);
    }
    work_spend(&context->work, 16);
    TRY(context_check_work(context));
    size_t columns = search->sight->exposure ? 2 : 1;
    return context_check_result(context,
                                (search->sight->eye_count + columns * search->seen) * sizeof *ids);
}

carom_status carom_view_visible(carom_context *context, const carom_view *view,
                                const carom_sight *sight, const carom_filter *filter,
                                carom_sightings *result)
{
    TRY(check_sight(context, view->world, sight));
    SCRATCH_SCOPE(scratch, context);
    RESULT_SCOPE(results, context);
    sight_search search = {.context = context,
                           .sight = sight,
                           .candidates = scratch_array_in(scratch),
                           .ids = scratch_array_in(results),
                           .exposure = scratch_array_in(results)};
    uint32_t *counts = scratch_alloc(results, sight->eye_count, sizeof *counts);
    search.known = scratch_alloc(scratch, KNOWN_TARGETS, sizeof *search.known);
    memset(search.known_slots, 0xFF, sizeof search.known_slots); /* NO_SLOT */
    if (!counts || !search.known || !scratch_reserve(search.exposure, 0, sizeof(float)))
        return context_out_of_memory(context);
    TRY(selector_init(scratch, &search.targets, view, filter));
    TRY(cover_open(scratch, &search.cover, view, filter, sight->sight));
    for (size_t i = 0; i < sight->eye_count; i++) {
        size_t before = search.seen;
        TRY(open_eye(&search, i));
        if (i == 0) cover_expect(&search.cover, sight->eye_count * search.candidate_count);
        TRY(look_around(&search));
        counts[i] = (uint32_t)(search.seen - before);
    }
    *result = (carom_sightings){{counts, scratch_data(search.ids), search.seen},
                                sight->exposure ? scratch_data(search.exposure) : NULL};
    return CAROM_OK;
}
