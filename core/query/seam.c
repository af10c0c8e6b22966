/* Hits on faces that a flush body buries. */
#include "query/seam_site.h"

/* Normals with a dot product above this are of one face. */
#define SAME_FACE 0.999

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
    return surface->depth > 0 && surface->depth * -dvec_dot(hit_normal, site->heading) <=
                                     slack * -dvec_dot(surface->normal, site->heading);
}

static int sightings(const seam_surface *seen, int count, dvec normal)
{
    int same = 0;
    for (int i = 0; i < count; i++) same += dvec_dot(seen[i].normal, normal) > SAME_FACE;
    return same;
}

void seam_mend_hit(const obstacles *obstacles, const placed_shape *probe, dvec delta, double *t,
                   dvec *normal)
{
    double length = dvec_length(delta);
    if (length == 0) return;
    seam_site site;
    site.obstacles = obstacles;
    site.probe = probe;
    site.heading = dvec_unit(delta);
    site.across = seam_across(site.heading, probe->dims);
    site.distance = *t * length;
    dvec place = dvec_along(probe->place.origin, delta, *t);
    site.eps = greater(placed_shape_magnitude(probe), dvec_magnitude(place)) * RELATIVE_EPS;
    if (!seam_site_gather(&site)) return;

    seam_surface seen[SEAM_MAX_SIDES];
    int count = 0;
    for (int side = 0; side < seam_site_sides(&site); side++) {
        count += seam_site_survey(&site, side, &seen[count]) &&
                 is_at_seam(&site, &seen[count], *normal);
    }
    /* In 3D two nudges may go along the seam, and see the buried face again. */
    int enough = probe->dims == 2 ? 1 : 3;
    if (sightings(seen, count, *normal) >= enough) return;
    seam_surface common = {.part = NULL};
    for (int i = 0; i < count; i++) {
        int votes = sightings(seen, count, seen[i].normal);
        if (votes < enough) continue;
        common = seen[i];
        enough = votes + 1;
    }
    if (!common.part) return;
    *normal = common.normal;
    if (common.depth > SEAM_SLACK * site.eps) {
        *t = greater(*t + common.depth / dvec_dot(common.normal, delta), 0);
    }
}
