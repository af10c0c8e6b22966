#include "sim/slide_planes.h"

#include "sim/slide_convex.h"

/* Takes the half-spaces in turn. Where one is broken the answer lies on its boundary, so the
 * earlier ones are solved again with one freedom less. `fixed` holds the `rank` unit directions
 * along which the point may no longer move. */
static bool solve(const half_space *spaces, int count, double slack, dvec fixed[3], int rank,
                  dvec *point)
{
    const dvec start = *point;
    for (int i = 0; i < count; i++) {
        dvec way = spaces[i].normal;
        if (dvec_dot(way, *point) >= spaces[i].offset - slack) continue;
        for (int k = 0; k < rank; k++) way = dvec_along(way, fixed[k], -dvec_dot(way, fixed[k]));
        double length = dvec_length(way);
        if (rank == 3 || length <= SAME_WAY * SAME_WAY) return false;
        fixed[rank] = dvec_unit(way);
        double short_by = spaces[i].offset - dvec_dot(spaces[i].normal, start);
        *point = dvec_along(start, fixed[rank], short_by / length);
        if (!solve(spaces, i, slack, fixed, rank + 1, point)) return false;
    }
    return true;
}

bool nearest_within(const half_space *spaces, int count, double slack, dvec *point)
{
    dvec fixed[3];
    return solve(spaces, count, slack, fixed, 0, point);
}

dvec way_out(dvec normal, double depth, dvec last_normal)
{
    double against = dvec_dot(normal, last_normal);
    if (against >= 0 || against < -0.99) return dvec_scale(normal, depth);
    return dvec_scale(dvec_along(normal, last_normal, -against), depth / (1 - against * against));
}

bool planes_add(planes *planes, dvec normal)
{
    for (int i = 0; i < planes->count; i++) {
        if (dvec_magnitude(dvec_sub(planes->normals[i], normal)) <= SAME_WAY) return false;
    }
    if (planes->count == MAX_PLANES) return false;
    planes->normals[planes->count++] = normal;
    return true;
}

/* `otherwise` is known to be within them, should rounding defeat the search. Among planes that all
 * but share a line, that can also show as an answer further off than `otherwise`. */
static dvec clip(const half_space *spaces, int count, dvec wish, dvec otherwise)
{
    double slack = SAME_WAY * dvec_magnitude(wish);
    dvec way = wish;
    if (!nearest_within(spaces, count, slack / 16, &way)) return otherwise;
    dvec lost = dvec_sub(way, wish);
    dvec most = dvec_sub(otherwise, wish);
    if (dvec_dot(lost, lost) > dvec_dot(most, most) + slack * dvec_magnitude(wish))
        return otherwise;
    return dvec_magnitude(way) > slack ? way : (dvec){0, 0, 0};
}

static void spaces_of(const planes *walls, half_space *spaces)
{
    for (int i = 0; i < walls->count; i++) spaces[i] = (half_space){walls->normals[i], 0};
}

dvec planes_clip(const planes *walls, dvec wish)
{
    if (walls->count <= 0) return wish;
    half_space spaces[MAX_PLANES];
    spaces_of(walls, spaces);
    return clip(spaces, walls->count, wish, (dvec){0, 0, 0});
}

dvec planes_clip_in_air(const planes *walls, dvec wish, dvec up)
{
    if (walls->count == 0) return wish;
    double rise = dvec_dot(wish, up);
    dvec fall = planes_clip(walls, dvec_scale(up, lesser(rise, 0)));
    half_space spaces[MAX_PLANES + 1];
    spaces_of(walls, spaces);
    spaces[walls->count] = (half_space){dvec_scale(up, -1), rise > 0 ? -rise : -dvec_dot(fall, up)};
    return clip(spaces, walls->count + 1, wish, fall);
}

/* Level, and as long as the tangent of the slope. */
static dvec gradient_of(dvec ground, dvec up)
{
    return dvec_scale(level_part(ground, up), -1 / dvec_dot(ground, up));
}

static dvec steepest_gradient(const planes *grounds, dvec stride, dvec up)
{
    dvec steepest = {0, 0, 0};
    for (int i = 0; i < grounds->count; i++) {
        dvec gradient = gradient_of(grounds->normals[i], up);
        if (i == 0 || dvec_dot(gradient, stride) > dvec_dot(steepest, stride)) steepest = gradient;
    }
    return steepest;
}

/* Seen along `up`, each wall is the line where it meets the ground. Turning along one can lead onto
 * other ground, whose lines then count as well. */
static dvec stride_between(const planes *walls, const planes *grounds, dvec wished, dvec up)
{
    enum { ROUNDS = 3 };
    half_space lines[ROUNDS * MAX_PLANES];
    int count = 0;
    dvec stride = wished;
    dvec gradient = steepest_gradient(grounds, stride, up);
    for (int round = 0; round < ROUNDS; round++) {
        for (int i = 0; i < walls->count; i++) {
            dvec wall = walls->normals[i];
            lines[count++] =
                (half_space){dvec_along(level_part(wall, up), gradient, dvec_dot(wall, up)), 0};
        }
        stride = clip(lines, count, wished, (dvec){0, 0, 0});
        dvec next = steepest_gradient(grounds, stride, up);
        if (dvec_dot(dvec_sub(next, gradient), stride) <= 0) break;
        gradient = next;
    }
    return stride;
}

static bool any_leans(const planes *walls, dvec up)
{
    for (int i = 0; i < walls->count; i++) {
        if (fabs(dvec_dot(walls->normals[i], up)) > RELATIVE_EPS) return true;
    }
    return false;
}

dvec planes_clip_on_ground(const planes *walls, const planes *grounds, dvec wish, dvec up)
{
    dvec stride = level_part(wish, up);
    if (walls->count) stride = stride_between(walls, grounds, stride, up);
    double lift = dvec_dot(steepest_gradient(grounds, stride, up), stride);

    /* Ground that falls away is left behind, unless that would lead out onto a bank. */
    if (lift <= 0) return any_leans(walls, up) ? dvec_along(stride, up, lift) : stride;
    dvec way = dvec_along(stride, up, lift);
    double rise = lesser(greater(dvec_dot(wish, up), 0), lift);
    return dvec_scale(way, (dvec_dot(stride, stride) + rise * lift) / dvec_dot(way, way));
}
