#include "geom/triangle.h"

#include <carom/geom3.h>

/* The nearest point of the edges that the origin is not inside of: those with no share above 0 for
 * the corner opposite. */
static foot edges_foot(const dvec corners[3], const double shares[3])
{
    foot nearest = {corners[0], {1, 0, 0}};
    double least = INFINITY;
    for (int opposite = 0; opposite < 3; opposite++) {
        if (shares[opposite] > 0) continue;
        int from = (opposite + 1) % 3;
        int to = (opposite + 2) % 3;
        foot on_edge = segment_foot(corners[from], corners[to]);
        double distance_squared = dvec_dot(on_edge.point, on_edge.point);
        if (distance_squared >= least) continue;
        least = distance_squared;
        nearest.point = on_edge.point;
        nearest.shares[opposite] = 0;
        nearest.shares[from] = on_edge.shares[0];
        nearest.shares[to] = on_edge.shares[1];
    }
    return nearest;
}

foot triangle_foot(dvec a, dvec b, dvec c)
{
    dvec normal = triangle_area_normal(a, b, c);
    double shares[3] = {dvec_dot(normal, dvec_cross(b, dvec_sub(c, b))),
                        dvec_dot(normal, dvec_cross(c, dvec_sub(a, c))),
                        dvec_dot(normal, dvec_cross(a, dvec_sub(b, a)))};
    double sum = shares[0] + shares[1] + shares[2];
    if (sum <= 0 || lesser(shares[0], lesser(shares[1], shares[2])) < 0) {
        return edges_foot((const dvec[]){a, b, c}, shares);
    }
    return (foot){dvec_scale(normal, dvec_dot(normal, a) / dvec_dot(normal, normal)),
                  {shares[0] / sum, shares[1] / sum, shares[2] / sum}};
}

double ray_meets_plane(dvec dir, double max_t, dvec point, dvec normal, double hair)
{
    double approach = dvec_dot(normal, dir);
    double normal_squared = dvec_dot(normal, normal);
    double parallel = CAROM_EPSILON * CAROM_EPSILON * normal_squared * dvec_dot(dir, dir);
    if (approach * approach <= parallel) return -1;

    double t = dvec_dot(normal, point) / approach;
    double kept = lesser(greater(t, 0), max_t);
    double missed_by = (t - kept) * approach;
    return missed_by * missed_by <= hair * hair * normal_squared ? kept : -1;
}

/* Wide edges reach far past a sharp corner; the triangle's box cuts that off. */
static bool near_corners(dvec point, const dvec corners[3], double hair)
{
    dvec low = dvec_lesser(corners[0], dvec_lesser(corners[1], corners[2]));
    dvec high = dvec_greater(corners[0], dvec_greater(corners[1], corners[2]));
    dvec outside = dvec_sub(point, dvec_lesser(dvec_greater(point, low), high));
    return dvec_magnitude(outside) <= hair / HAIR_PER_EPS;
}

/* A line goes through only if it passes all three edges on the same hand. */
static inline bool passes_by(const double hands[3], const double doubts[3], double scale)
{
    bool left = false;
    bool right = false;
#pragma GCC unroll 3
    for (int i = 0; i < 3; i++) {
        left |= hands[i] > doubts[i] * scale;
        right |= hands[i] < -doubts[i] * scale;
    }
    return left & right;
}

double ray_meets_triangle(dvec dir, double max_t, const dvec corners[3], double hair)
{
    double width = hair * dvec_magnitude(dir);
    double hands[3], doubts[3];
#pragma GCC unroll 3
    for (int i = 0; i < 3; i++) {
        dvec edge = dvec_sub(corners[(i + 1) % 3], corners[i]);
        hands[i] = dvec_dot(dvec_cross(dir, edge), corners[i]);
        doubts[i] = width * dvec_magnitude(edge);
    }
    const double graze = GRAZE_WIDTH / HAIR_PER_EPS;
    if (passes_by(hands, doubts, 1)) return passes_by(hands, doubts, graze) ? -1 : RAY_GRAZES;

    dvec normal = triangle_area_normal(corners[0], corners[1], corners[2]);
    double t = ray_meets_plane(dir, max_t, corners[0], normal, hair);
    if (t >= 0) return near_corners(dvec_scale(dir, t), corners, hair) ? t : RAY_GRAZES;
    double approach = fabs(hands[0] + hands[1] + hands[2]);
    return approach <= graze * (doubts[0] + doubts[1] + doubts[2]) ? RAY_GRAZES : -1;
}
