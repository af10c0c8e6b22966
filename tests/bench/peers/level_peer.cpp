#include "peers/level_peer.hpp"

#include <algorithm>
#include <cmath>

void RayHits::clear(size_t count)
{
    ids.assign(count, CAROM_NONE);
    t.assign(count, 0);
    normals.assign(count, {});
}

// As Carom reports it, the normal is a unit long and faces the ray.
void RayHits::set(size_t ray, float time, carom_vec3 normal, carom_vec3 dir)
{
    ids[ray] = LEVEL_ID;
    t[ray] = time;
    normals[ray] = normal * -std::copysign(1 / std::sqrt(dot(normal, normal)), dot(normal, dir));
}

namespace
{

constexpr size_t RAYS = 4000;

// From eye height, 100 m long, mostly toward the horizon.
Rays draw_rays(Random &random, const Placer &place, bool any)
{
    Rays rays{{}, {}, any};
    for (size_t i = 0; i < RAYS; i++) {
        rays.origins.push_back(place(1.7f));
        rays.dirs.push_back(unit_heading(random) * 100);
        rays.dirs.back().y *= 0.25f;
    }
    return rays;
}

// To a centimetre across the surface, since a peer may round the heights.
size_t count_differences(const Rays &rays, const RayHits &ours, const RayHits &theirs)
{
    size_t count = 0;
    for (size_t i = 0; i < RAYS; i++) {
        float apart = (ours.t.at(i) - theirs.t.at(i)) * dot(rays.dirs[i], ours.normals.at(i));
        count += ours.ids.at(i) != theirs.ids.at(i) || (!rays.any && std::abs(apart) > 0.01f);
    }
    return count;
}

constexpr size_t WALKERS = 256, TICKS_A_STEP = 12;
constexpr float SPEED = 6;

// A walker drops to the ground, and halfway through its second turns to a new heading.
struct Routes {
    std::vector<carom_vec3> starts, headings[2];

    void draw(Random &random, const Placer &place)
    {
        starts.resize(WALKERS);
        for (carom_vec3 &start : starts) start = place(walker::HALF_AXIS + walker::RADIUS + 0.15f);
        for (auto &leg : headings) {
            leg.resize(WALKERS);
            for (carom_vec3 &heading : leg) {
                float angle = random.real(0, 2 * M_PI);
                heading = {std::cos(angle), 0, std::sin(angle)};
            }
        }
    }
};

struct Walk {
    WalkPeer *peer;
    Walkers walkers = {};
    std::vector<carom_vec3> deltas = {};

    void start(const Routes &routes)
    {
        peer->place(routes.starts);
        walkers = {routes.starts, std::vector<uint32_t>(WALKERS, CAROM_NONE)};
        deltas.assign(WALKERS, {0, -SPEED * walker::TICK, 0});
    }

    void step(const Routes &routes, size_t number)
    {
        for (size_t tick = 0; tick < TICKS_A_STEP; tick++) {
            for (size_t i = 0; i < WALKERS; i++) {
                float fall = walkers.ground.at(i) == CAROM_NONE ? deltas[i].y : 0;
                deltas[i] = routes.headings[2 * number / STEPS_A_TURN][i] * (SPEED * walker::TICK);
                deltas[i].y = fall - walker::GRAVITY * walker::TICK * walker::TICK;
            }
            peer->walk(deltas, walkers);
        }
    }
};

// No two movers agree exactly: on a slope they keep different shares of their speed.
void check_walks(const Routes &routes, const Walkers &ours, const Walkers &theirs)
{
    size_t together = 0;
    size_t walked = 0;
    for (size_t i = 0; i < WALKERS; i++) {
        carom_vec3 apart = ours.pos.at(i) - theirs.pos.at(i);
        carom_vec3 way = ours.pos[i] - routes.starts[i];
        together += dot(apart, apart) < 1;
        walked += dot(way, way) > 1 && ours.ground[i] == LEVEL_ID;
    }
    require(walked > WALKERS / 2, "most walkers went nowhere, or left the ground");
    require(together > WALKERS * 3 / 4, "the peers' walkers end in different places");
}

} // namespace

Race race_rays(const Run &run, const std::vector<Named<RayPeer>> &peers, const Placer &place,
               bool any)
{
    Random random(run.options.seed + 1);
    std::vector<Rays> ticks(STEPS_A_TURN);
    std::vector<std::vector<RayHits>> hits(peers.size(), std::vector<RayHits>(STEPS_A_TURN));
    Race race;
    for (size_t who = 0; who < peers.size(); who++) {
        auto step = [&, who](size_t tick) { peers[who].peer->cast(ticks[tick], hits[who][tick]); };
        race.contenders.push_back({text("%zu rays, %s", RAYS, peers[who].name.c_str()), step});
    }
    race.prepare = [&] {
        for (Rays &rays : ticks) rays = draw_rays(random, place, any);
    };
    race.check = [&] {
        for (size_t who = 1; who < peers.size(); who++) {
            size_t differences = 0;
            for (size_t tick = 0; tick < STEPS_A_TURN; tick++)
                differences += count_differences(ticks[tick], hits[0][tick], hits[who][tick]);
            // A ray that grazes a ridge stops there for one, and far beyond for the other.
            if (differences > STEPS_A_TURN * RAYS / 200)
                fail(peers[who].name + " disagrees on more than grazes");
        }
    };
    race.run(run, run.seconds(2));
    return Race{{}, nullptr, nullptr, race.rounds};
}

Race race_walks(const Run &run, const std::vector<Named<WalkPeer>> &peers, const Placer &place)
{
    Random random(run.options.seed + 1);
    Routes routes;
    std::vector<Walk> walks(peers.size(), Walk{nullptr});
    Race race;
    for (size_t who = 0; who < peers.size(); who++) {
        Walk &walk = walks[who];
        walk.peer = peers[who].peer;
        race.contenders.push_back(
            {text("%zu ticks of %zu walkers, %s", TICKS_A_STEP, WALKERS, peers[who].name.c_str()),
             [&](size_t number) { walk.step(routes, number); },
             [&](size_t number) {
                 if (number == 0) walk.start(routes);
             }});
    }
    race.prepare = [&] { routes.draw(random, place); };
    race.check = [&] {
        for (const Walk &walk : walks) check_walks(routes, walks[0].walkers, walk.walkers);
    };
    race.run(run, run.seconds(3));
    return Race{{}, nullptr, nullptr, race.rounds};
}
