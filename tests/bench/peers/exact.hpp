// The exact shape tests that a game would put behind a library's broad phase. The peers run them in
// float. The referee runs them in double, on shapes grown and shrunk, to tell a graze from a fault.
#ifndef CAROM_BENCH_EXACT_HPP
#define CAROM_BENCH_EXACT_HPP

#include "scenes/scene.hpp"

#include <algorithm>
#include <cmath>

// A circle as of this tick, with all that a test needs in one cache line.
struct Disc {
    Point pos;
    float radius;
    uint32_t body;
};

inline void place_discs(const Scene &scene, const Frame &frame, std::vector<Disc> &discs)
{
    for (size_t body = discs.size(); body < scene.circles.size(); body++)
        discs.push_back({{}, scene.circles[body].radius, uint32_t(body)});
    for (Disc &disc : discs) disc.pos = frame.pos[disc.body];
}

template <class Real> struct Exact {
    struct Vec {
        Real x, y;
    };
    struct Hit {
        uint32_t body = NO_BODY;
        Real t = 1;
        Vec normal{};
    };

    const Scene &scene;
    const Frame &frame;
    const Disc *discs;
    Real grow = 0; // added to the size of the body tested against
    size_t disc_count = scene.circles.size();

    bool touches(uint32_t circle, uint32_t body) const
    {
        const Wall *wall = as_wall(body);
        return wall ? touches(discs[circle], *wall, grow)
                    : touches(discs[circle], discs[body], grow);
    }

    static bool touches(const Disc &disc, const Wall &wall, Real grow = 0)
    {
        return within(local(wall, between(wall.pos, disc.pos)), half_of(wall), disc.radius + grow);
    }

    static bool touches(const Disc &disc, const Disc &other, Real grow = 0)
    {
        Vec apart = between(other.pos, disc.pos);
        Real reach = disc.radius + grow + other.radius;
        return apart.x * apart.x + apart.y * apart.y <= reach * reach;
    }

    // A box as the tests want it.
    struct Region {
        Vec centre, half;
    };

    Region region_of(const Box &box) const
    {
        Vec size = between(box.min, box.max);
        return {{box.min.x + size.x / 2, box.min.y + size.y / 2},
                {size.x / 2 + grow, size.y / 2 + grow}};
    }

    bool touches(const Box &box, uint32_t body) const
    {
        const Wall *wall = as_wall(body);
        return wall ? touches(region_of(box), *wall) : touches(region_of(box), discs[body]);
    }

    static bool touches(const Region &region, const Disc &disc)
    {
        return within({disc.pos.x - region.centre.x, disc.pos.y - region.centre.y}, region.half,
                      disc.radius);
    }

    static bool touches(const Region &region, const Wall &wall)
    {
        Vec apart{wall.pos.x - region.centre.x, wall.pos.y - region.centre.y}, half = region.half;
        Real c = std::abs(wall.cos), s = std::abs(wall.sin);
        Vec own = half_of(wall), turned = local(wall, apart);
        return std::max({std::abs(apart.x) - (half.x + c * own.x + s * own.y),
                         std::abs(apart.y) - (half.y + s * own.x + c * own.y),
                         std::abs(turned.x) - (own.x + c * half.x + s * half.y),
                         std::abs(turned.y) - (own.y + s * half.x + c * half.y)}) <= 0;
    }

    // Replaces `best` if the ray enters `body` no later.
    void cast(size_t ray, uint32_t body, Hit &best) const
    {
        if (const Wall *wall = as_wall(body)) return cast(ray_of(ray), *wall, body, best);
        cast(ray_of(ray), discs[body], best);
    }

    struct Ray {
        Point origin;
        Vec dir;
    };

    Ray ray_of(size_t ray) const
    {
        return {frame.origins[ray], {frame.dirs[ray].x, frame.dirs[ray].y}};
    }

    void cast(const Ray &ray, const Disc &disc, Hit &best) const
    {
        Hit hit{disc.body};
        bool enters =
            enters_circle(disc.radius + grow, between(disc.pos, ray.origin), ray.dir, hit);
        if (enters && hit.t > 0 && hit.t <= best.t) best = hit;
    }

    void cast(const Ray &ray, const Wall &wall, uint32_t body, Hit &best) const
    {
        Hit hit{body};
        Vec start = local(wall, between(wall.pos, ray.origin));
        bool enters = enters_wall(wall, start, local(wall, ray.dir), hit);
        if (enters && hit.t > 0 && hit.t <= best.t) best = hit;
    }

  private:
    const Wall *as_wall(uint32_t body) const
    {
        return body < disc_count ? nullptr : &scene.walls[body - disc_count];
    }

    static Vec between(Point from, Point to)
    {
        return {Real(to.x) - from.x, Real(to.y) - from.y};
    }

    static Vec half_of(const Wall &wall)
    {
        return {wall.half.x, wall.half.y};
    }

    static Vec local(const Wall &wall, Vec v)
    {
        return {v.x * wall.cos + v.y * wall.sin, v.y * wall.cos - v.x * wall.sin};
    }

    static bool within(Vec point, Vec half, Real reach)
    {
        // Twice the gap on each axis, or 0: std::max would be a branch that cannot be predicted.
        Real x = std::abs(point.x) - half.x, y = std::abs(point.y) - half.y;
        x += std::abs(x);
        y += std::abs(y);
        return x * x + y * y <= 4 * reach * reach;
    }

    static bool enters_circle(Real radius, Vec start, Vec dir, Hit &hit)
    {
        Real length2 = dir.x * dir.x + dir.y * dir.y, across = start.x * dir.y - start.y * dir.x;
        Real room = radius * radius * length2 - across * across;
        if (room < 0) return false;
        hit.t = (-(start.x * dir.x + start.y * dir.y) - std::sqrt(room)) / length2;
        hit.normal = {(start.x + dir.x * hit.t) / radius, (start.y + dir.y * hit.t) / radius};
        return true;
    }

    bool enters_wall(const Wall &wall, Vec start, Vec dir, Hit &hit) const
    {
        Real face_x = std::copysign(wall.half.x + grow, -dir.x);
        Real face_y = std::copysign(wall.half.y + grow, -dir.y);
        Real in_x = (face_x - start.x) / dir.x, out_x = (-face_x - start.x) / dir.x;
        Real in_y = (face_y - start.y) / dir.y, out_y = (-face_y - start.y) / dir.y;
        hit.t = std::max(in_x, in_y);
        if (hit.t > std::min(out_x, out_y)) return false;
        Real sign = std::copysign(Real(1), in_x >= in_y ? face_x : face_y);
        hit.normal = in_x >= in_y ? Vec{sign * wall.cos, sign * wall.sin}
                                  : Vec{-sign * wall.sin, sign * wall.cos};
        return true;
    }
};

#endif
