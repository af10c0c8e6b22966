#include "harness/process.hpp"
#include "peers/bullet.hpp"
#include "scenes/scene.hpp"

#include <algorithm>
#include <cmath>
#include <iterator>

namespace
{

// Ids are scattered over 32 bits, as a game's may be.
uint32_t id_of(size_t sphere)
{
    return uint32_t(sphere) * 2654435761u;
}

// The inverse of id_of.
uint32_t sphere_of(uint32_t id)
{
    return id * 244002641u;
}

void load(Connection &connection, const SpaceArena &arena, Map settings)
{
    settings.emplace_back("dims", 3);
    connection.call("create", "space", std::move(settings));
    List bodies;
    for (size_t i = 0; i < arena.pos.size(); i++) {
        bodies.emplace_back(Map{{"id", id_of(i)},
                                {"pos", List{arena.pos[i].x, arena.pos[i].y, arena.pos[i].z}},
                                {"shape", Map{{"type", "sphere"}, {"radius", arena.radii[i]}}}});
        if (bodies.size() < 5000 && i + 1 < arena.pos.size()) continue;
        connection.call("insert_many", "space", Map{{"bodies", bodies}});
        bodies.clear();
    }
}

void play(Connection &connection, const std::vector<uint32_t> &ids, const SpaceFrame &frame,
          SpaceAnswers &answers)
{
    Map rays{{"origins", frame.origins}, {"dirs", frame.dirs}, {"max_t", 1}, {"inside", false}};
    Reply reply = connection.batch(
        "space", {List{"move_many", Map{{"ids", ids}, {"pos", frame.pos}}}, List{"pairs", Map{}},
                  List{"raycast_many", rays}, List{"query_many", Map{{"boxes", frame.boxes}}}});
    require(reply.op(0).number() == double(ids.size()), "not every body moved");
    reply.op(1).read(answers.pairs);
    reply.op(2)["ids"].read(answers.ray_hits);
    reply.op(2)["t"].read(answers.ray_t);
    reply.op(2)["normals"].read(answers.ray_normals);
    reply.op(3)["counts"].read(answers.box_counts);
    reply.op(3)["ids"].read(answers.box_hits);
}

// What an answer says touches: a sphere and another, or a box or a ray and a sphere.
using Touches = std::vector<std::pair<uint32_t, uint32_t>>;

struct Claims {
    Touches pairs, boxes, rays;

    Claims(const SpaceAnswers &answers, uint32_t (*number)(uint32_t))
    {
        for (size_t i = 0; i < answers.pairs.size(); i += 2)
            pairs.emplace_back(
                std::minmax({number(answers.pairs[i]), number(answers.pairs[i + 1])}));
        size_t next = 0;
        for (uint32_t box = 0; box < answers.box_counts.size(); box++) {
            for (uint32_t i = 0; i < answers.box_counts[box]; i++)
                boxes.emplace_back(box, number(answers.box_hits.at(next++)));
        }
        for (uint32_t ray = 0; ray < answers.ray_hits.size(); ray++) {
            if (answers.ray_hits[ray] != CAROM_NONE)
                rays.emplace_back(ray, number(answers.ray_hits[ray]));
        }
    }
};

Touches claimed_by_one(Touches ours, Touches theirs)
{
    std::sort(ours.begin(), ours.end());
    std::sort(theirs.begin(), theirs.end());
    Touches disputed;
    std::set_symmetric_difference(ours.begin(), ours.end(), theirs.begin(), theirs.end(),
                                  std::back_inserter(disputed));
    return disputed;
}

// Fails unless the two agree on all but grazes.
void referee(const SpaceArena &arena, const SpaceFrame &frame, const SpaceAnswers &carom,
             const SpaceAnswers &bullet)
{
    Claims ours(carom, sphere_of);
    Claims theirs(bullet, [](uint32_t sphere) { return sphere; });
    auto grazes = [&](uint32_t sphere, carom_vec3 point, float reach = 0) {
        float distance = carom_segment3_length({frame.pos.at(sphere), point});
        return std::abs(distance - arena.radii[sphere] - reach) < 1e-3f;
    };
    for (auto [a, b] : claimed_by_one(ours.pairs, theirs.pairs))
        require(grazes(a, frame.pos.at(b), arena.radii[b]), "the pairs differ");
    for (auto [box, sphere] : claimed_by_one(ours.boxes, theirs.boxes))
        require(grazes(sphere, carom_aabb3_closest_point(frame.boxes[box], frame.pos.at(sphere))),
                "a box's hits differ");

    // One graze excuses a ray, since whoever passed that sphere went on to another.
    std::vector<bool> excused(frame.origins.size());
    for (auto [ray, sphere] : claimed_by_one(ours.rays, theirs.rays)) {
        carom_segment3 way{frame.origins[ray], frame.origins[ray] + frame.dirs[ray]};
        if (grazes(sphere, way.a) ||
            grazes(sphere, carom_segment3_closest_point(way, frame.pos.at(sphere))))
            excused[ray] = true;
    }
    for (size_t ray = 0; ray < excused.size(); ray++)
        require(excused[ray] || std::abs(carom.ray_t.at(ray) - bullet.ray_t[ray]) < 1e-4f,
                "a ray's hit differs");
}

void measure(Run &run)
{
    size_t bodies = run.bodies(10000);
    SpaceArena arena(bodies, run.options.seed);
    std::vector<uint32_t> ids(bodies);
    for (size_t i = 0; i < bodies; i++) ids[i] = id_of(i);
    OneCore one_core;
    Served served(run);
    load(served.connection, arena, world_settings(run));

    const float lookaheads[] = {3, 6, 12};
    std::array<SpaceFrame, STEPS_A_TURN> frames;
    std::array<SpaceAnswers, STEPS_A_TURN> answers[1 + std::size(lookaheads)];
    Race race;
    race.contenders.push_back({"Carom over TCP", [&](size_t step) {
                                   play(served.connection, ids, frames[step], answers[0][step]);
                               }});
    for (float lookahead : lookaheads) {
        std::shared_ptr<SpacePeer> peer = make_bullet_tree(arena, lookahead);
        SpaceAnswers *own = answers[race.contenders.size()].data();
        race.contenders.push_back(
            {text("btDbvt, lookahead %g, in process", lookahead),
             [&frames, peer, own](size_t step) { peer->play(frames[step], own[step]); }});
    }
    race.prepare = [&] {
        for (SpaceFrame &frame : frames) arena.advance(frame);
    };
    race.check = [&] {
        for (size_t step = 0; step < STEPS_A_TURN; step++)
            referee(arena, frames[step], answers[0][step],
                    answers[1 + step % std::size(lookaheads)][step]);
    };
    race.run(run, run.seconds(5));
    run.at_least(text("fastest btDbvt / Carom, %zu bodies", bodies),
                 std::min({race.ratio(1, 0), race.ratio(2, 0), race.ratio(3, 0)}), 1.5);
}

const Scenario scenario("arena3", "Moving spheres: a whole 3D tick, beside Bullet's btDbvt",
                        measure);

} // namespace
