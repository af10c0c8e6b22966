#include "check.h"

#include <math.h>

typedef struct point {
    double x, y;
} point;

static size_t body_count(const scene *scene)
{
    return scene->circle_count + scene->wall_count;
}

/* A few of the protocol's eps, at the furthest that a ray reaches. */
static double slack_of(const scene *scene)
{
    return 0x1p-17 * (scene->side + 100);
}

static point point_of(carom_vec2 vec)
{
    return (point){vec.x, vec.y};
}

static point from(carom_vec2 start, point end)
{
    return (point){end.x - start.x, end.y - start.y};
}

static double length(double x, double y)
{
    return sqrt(x * x + y * y);
}

static point along_wall(const wall *wall, point offset)
{
    return (point){offset.x * wall->cos + offset.y * wall->sin,
                   offset.y * wall->cos - offset.x * wall->sin};
}

/* Negative inside. */
static double distance_to_box(point offset, point half)
{
    double x = fabs(offset.x) - half.x, y = fabs(offset.y) - half.y;
    return x > 0 && y > 0 ? length(x, y) : x > y ? x : y;
}

static double distance_to_body(const moment *moment, size_t number, point place)
{
    const scene *scene = moment->scene;
    if (number < scene->circle_count) {
        point offset = from(moment->pos[number], place);
        return length(offset.x, offset.y) - scene->circles[number].radius;
    }
    const wall *wall = &scene->walls[number - scene->circle_count];
    return distance_to_box(along_wall(wall, from(wall->pos, place)), point_of(wall->half));
}

/* The widest gap along any of the four axes that could part them. */
static double gap_to_wall(const wall *wall, point centre, point half)
{
    double cosine = fabs(wall->cos), sine = fabs(wall->sin);
    point offset = from(wall->pos, centre), local = along_wall(wall, offset);
    point own = point_of(wall->half);
    return fmax(fmax(fabs(offset.x) - half.x - own.x * cosine - own.y * sine,
                     fabs(offset.y) - half.y - own.x * sine - own.y * cosine),
                fmax(fabs(local.x) - own.x - half.x * cosine - half.y * sine,
                     fabs(local.y) - own.y - half.x * sine - half.y * cosine));
}

bool check_list(const moment *moment, uint64_t id)
{
    if (id >= body_count(moment->scene) || moment->listed[id]) return false;
    moment->listed[id] = true;
    return true;
}

static bool agrees(const moment *moment, size_t number, double gap)
{
    bool listed = moment->listed[number];
    moment->listed[number] = false;
    return listed ? gap <= slack_of(moment->scene) : gap >= -slack_of(moment->scene);
}

bool check_box(const moment *moment, carom_aabb2 box)
{
    const scene *scene = moment->scene;
    point half = {((double)box.max.x - box.min.x) / 2, ((double)box.max.y - box.min.y) / 2};
    point centre = {box.min.x + half.x, box.min.y + half.y};
    bool right = true;
    for (size_t i = 0; i < scene->circle_count; i++) {
        double distance = distance_to_box(from(moment->pos[i], centre), half);
        right &= agrees(moment, i, distance - scene->circles[i].radius);
    }
    for (size_t i = 0; i < scene->wall_count; i++) {
        double gap = gap_to_wall(&scene->walls[i], centre, half);
        right &= agrees(moment, scene->circle_count + i, gap);
    }
    return right;
}

bool check_partners(const moment *moment, size_t circle)
{
    bool right = true;
    for (size_t i = 0; i < body_count(moment->scene); i++) {
        double distance = distance_to_body(moment, i, point_of(moment->pos[circle]));
        double gap = distance - moment->scene->circles[circle].radius;
        right &= agrees(moment, i, i == circle ? INFINITY : gap);
    }
    return right;
}

static void clip(double start, double speed, double half, double *enter, double *leave)
{
    double first = (-half - start) / speed, second = (half - start) / speed;
    *enter = fmax(*enter, fmin(first, second));
    *leave = fmin(*leave, fmax(first, second));
}

/* Whether the ray, up to `end`, goes deeper than the slack into a body. */
static bool passes_into(const moment *moment, size_t number, point origin, point dir, double end)
{
    const scene *scene = moment->scene;
    double slack = slack_of(scene);
    if (number < scene->circle_count) {
        point offset = from(moment->pos[number], origin);
        double t = -(offset.x * dir.x + offset.y * dir.y) / (dir.x * dir.x + dir.y * dir.y);
        t = t < 0 ? 0 : t > end ? end : t;
        point nearest = {origin.x + dir.x * t, origin.y + dir.y * t};
        return distance_to_body(moment, number, nearest) < -slack;
    }
    const wall *wall = &scene->walls[number - scene->circle_count];
    if (wall->half.y <= slack) return false;
    point start = along_wall(wall, from(wall->pos, origin)), speed = along_wall(wall, dir);
    double enter = 0, leave = end;
    clip(start.x, speed.x, wall->half.x - slack, &enter, &leave);
    clip(start.y, speed.y, wall->half.y - slack, &enter, &leave);
    return enter < leave;
}

bool check_ray(const moment *moment, carom_vec2 origin, carom_vec2 dir, carom_id hit, double t)
{
    size_t count = body_count(moment->scene);
    double slack = slack_of(moment->scene);
    if (hit == CAROM_NONE) {
        t = 1;
    } else {
        if (hit >= count || !(t >= 0 && t <= 1)) return false;
        point end = {origin.x + dir.x * t, origin.y + dir.y * t};
        if (fabs(distance_to_body(moment, hit, end)) > slack) return false;
    }
    for (size_t i = 0; i < count; i++) {
        if (passes_into(moment, i, point_of(origin), point_of(dir), t) &&
            distance_to_body(moment, i, point_of(origin)) > slack) {
            return false;
        }
    }
    return true;
}
