/* What makes a hit in a 2D sweep, for whole shapes and for parts alike. */
#ifndef CAROM_SHAPE_NARROW2_SWEEP_RULES_H
#define CAROM_SHAPE_NARROW2_SWEEP_RULES_H

#include "shape/narrow2.h"

typedef struct sweep_rules {
    dvec2 delta;
    dvec2 one_way; /* unit, or zero */
    double max_t;
    double eps;
    double rounding; /* a little more than rounding the mover's position to float can move it */
    bool wants_point;
} sweep_rules;

typedef struct sweep_result {
    impact2 impact;
    dvec2 point;
    uint32_t part;
} sweep_result;

static inline bool is_overlap(const impact2 *impact)
{
    return dvec2_is_zero(impact->normal);
}

/* Whether a one-way body blocks. A face that is square to its way but for rounding does not. */
static inline bool one_way_admits(dvec2 one_way, impact2 *impact)
{
    if (dvec2_is_zero(one_way) || dvec2_dot(impact->normal, one_way) > RELATIVE_EPS) return true;
    if (dvec2_dot(impact->corner_normal, one_way) <= RELATIVE_EPS) return false;
    dvec2 first = impact->normal;
    impact->normal = impact->corner_normal;
    impact->corner_normal = first;
    return true;
}

/* A gap that rounding could have made is a touch. */
static inline leeway leeway_of(const sweep_rules *rules)
{
    return (leeway){rules->eps, 2 * rules->rounding};
}

/* Where there is no thickness to tell one side from the other, the mover stops short, so that
 * rounding cannot carry it across. */
static inline void stop_short_if_thin(const sweep_rules *rules, impact2 *impact)
{
    if (impact->t == 0 || impact->thickness > 4 * rules->eps) return;
    double room = rules->rounding + impact->t * dvec2_magnitude(rules->delta) * 0x1p-22;
    impact->t = greater(impact->t + room / dvec2_dot(impact->normal, rules->delta), 0);
}

static inline bool sweep_convex_forms(const convex2 *a, const convex2 *b, const sweep_rules *rules,
                                      sweep_result *result)
{
    if (!convex2_sweep(a, rules->delta, b, leeway_of(rules), &result->impact)) return false;
    if (rules->wants_point) {
        convex2_gap(a, dvec2_scale(rules->delta, result->impact.t), b, &result->point);
    }
    stop_short_if_thin(rules, &result->impact);
    return true;
}

#endif
