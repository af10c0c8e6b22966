/* Hits on faces that a flush body buries. */
#include "query/seam_site.h"

/* In eps: how far from a hit the surface that a steep path came through is looked for. */
enum { DEEPEST_HIT = 1024 };

static double box_magnitude(carom_aabb3 box)
{
    return greater(dvec_magnitude(dvec_of(box.min)), dvec_magnitude(dvec_of(box.max)));
}

bool seam_candidates_near(const seam_candidates *list, uint32_t slot, carom_aabb3 box)
{
    if (list->count > SEAM_CANDIDATES) return true;
    for (uint32_t i = 0; i < list->count; i++) {
        if (list->slots[i] == slot) continue;
        carom_aabb3 other = list->boxes[i];
        dvec gaps = dvec_greater(dvec_sub(dvec_of(other.min), dvec_of(box.max)),
                                 dvec_sub(dvec_of(box.min), dvec_of(other.max)));
        double eps = greater(box_magnitude(box), box_magnitude(other)) * RELATIVE_EPS;
        if (greater(gaps.x, greater(gaps.y, gaps.z)) <= 2 * SEAM_SLACK * eps) return true;
    }
    return false;
}

/* A steep path can cross the surface within eps of a seam, and meet the side of it much deeper. */
static bool is_at_seam(const seam_site *site, const seam_surface *surface, dvec hit_normal)
{
    double slack = SEAM_SLACK * site->eps;
    if (fabs(surface->depth) <= slack) return true;
    return fabs(surface->depth) * -dvec_dot(hit_normal, site->heading) <=
           slack * -dvec_dot(surface->normal, site->heading);
}

static int sightings(const seam_surface *seen, int count, dvec normal)
{
    int same = 0;
    for (int i = 0; i < count; i++) same += dvec_dot(seen[i].normal, normal) > SAME_FACE;
    return same;
}

/* The face with `normal` if it is in the open, or else the one that is seen most; of that, the
 * earliest sighting. In 3D two nudges may go along the seam, and see a buried face again. */
static const seam_surface *common_surface(const seam_surface *seen, int count, dvec normal,
                                          int dims)
{
    int enough = dims == 2 ? 1 : 3;
    int most = sightings(seen, count, normal);
    bool is_open = most >= enough;
    for (int i = 0; !is_open && i < count; i++) {
        int votes = sightings(seen, count, seen[i].normal);
        if (votes <= most) continue;
        most = votes;
        normal = seen[i].normal;
    }
    const seam_surface *earliest = NULL;
    for (int i = 0; most >= enough && i < count; i++) {
        if (dvec_dot(seen[i].normal, normal) <= SAME_FACE) continue;
        if (!earliest || seen[i].depth > earliest->depth) earliest = &seen[i];
    }
    return earliest;
}

/* Whether the probe, shifted, is at the mouth of a crack beside the body. */
static bool is_beside(const seam_site *site, uint32_t slot, dvec shift)
{
    const selector *selector = site->obstacles->selector;
    placed_shape body, probe = *site->probe;
    view_placed_shape(selector->view, slot, selector->work, &body);
    placed_shape_move_to(&probe, dvec_add(probe.place.origin, shift));
    double eps = greater(site->eps, seam_magnitude(&body) * RELATIVE_EPS);
    return selector->view->world->narrow->touches(&probe, &body, 1.5 * eps, selector->work);
}

bool seam_mend_hit(const obstacles *obstacles, uint32_t slot, const placed_shape *probe, dvec delta,
                   bool keeps_time, double *t, dvec *normal)
{
    double length = dvec_length(delta);
    if (length == 0) return false;
    seam_site site;
    site.obstacles = obstacles;
    site.probe = probe;
    site.heading = dvec_unit(delta);
    site.across = seam_across(site.heading, probe->dims);
    site.distance = *t * length;
    dvec place = dvec_along(probe->place.origin, delta, *t);
    site.eps = greater(placed_shape_magnitude(probe), dvec_magnitude(place)) * RELATIVE_EPS;
    site.reach = lesser(SEAM_REACH / fabs(dvec_dot(*normal, site.heading)), DEEPEST_HIT);
    if (!seam_site_gather(&site)) return false;

    seam_surface seen[SEAM_MAX_SIDES];
    int count = 0;
    for (int side = 0; side < seam_site_sides(&site); side++) {
        count +=
            seam_site_survey(&site, side, &seen[count]) && is_at_seam(&site, &seen[count], *normal);
    }
    const seam_surface *common = common_surface(seen, count, *normal, probe->dims);
    if (!common) return false;
    bool is_buried = dvec_dot(common->normal, *normal) <= SAME_FACE;
    bool is_far = fabs(common->depth) > SEAM_SLACK * site.eps;
    /* A probe that stops on one body must also be on the near side of a sheet that is flush with
     * it. */
    bool is_late = !is_far && common->depth > site.eps / 32;
    bool moves = is_buried ? is_far || !keeps_time : is_late && !keeps_time;
    double moved = greater(*t + common->depth / dvec_dot(common->normal, delta), 0);
    /* A neighbour that the path only skims is met far from this body, and makes no seam with it. */
    if (is_far && (moved > *t || !is_beside(&site, slot, dvec_scale(delta, moved)))) return false;
    if (moves) *t = moved;
    if (is_buried) *normal = common->normal;
    return is_buried || moves;
}
