// A shooter's whole tick on an indoor mesh, and its `visible` beside the rays that it saves.
#include "harness/process.hpp"
#include "scenes/space.hpp"

#include <algorithm>
#include <cmath>

namespace
{

constexpr uint32_t LEVEL = 1, PLAYER = 2, HITBOX = 4;
constexpr uint32_t PLAYERS = 32, HITBOXES = 15, SHOTS = 8, RAYS_A_PAIR = 16, HISTORY = 16;
constexpr uint32_t FIRST_HITBOX = 100, LEVEL_ID = 1000;
constexpr int ROOMS = 10, ROOM = 12, HEIGHT = 4; // along a side; in metres
constexpr float EYE_HEIGHT = 1.6f;

// Rooms with a doorway somewhere in most walls, all in panels of one square metre.
struct Building {
    std::vector<carom_vec3> vertices;
    std::vector<uint32_t> indices;

    explicit Building(Random &random)
    {
        const int side = ROOMS * ROOM;
        for (int x = 0; x < side; x++)
            for (int z = 0; z < side; z++)
                for (int y : {0, HEIGHT})
                    add_panel({float(x), float(y), float(z)}, {1, 0, 0}, {0, 0, 1});
        for (int line = 0; line <= ROOMS; line++)
            for (int room = 0; room < ROOMS; room++) {
                const bool inner = line > 0 && line < ROOMS;
                const float across = float(line * ROOM), from = float(room * ROOM);
                add_wall({across, 0, from}, {0, 0, 1}, inner ? int(random.below(ROOM)) : ROOM);
                add_wall({from, 0, across}, {1, 0, 0}, inner ? int(random.below(ROOM)) : ROOM);
            }
    }

  private:
    void add_panel(carom_vec3 corner, carom_vec3 u, carom_vec3 v)
    {
        const auto first = uint32_t(vertices.size());
        vertices.insert(vertices.end(), {corner, corner + u, corner + u + v, corner + v});
        for (uint32_t index : {0u, 1u, 2u, 0u, 2u, 3u}) indices.push_back(first + index);
    }

    void add_wall(carom_vec3 start, carom_vec3 along, int doorway)
    {
        for (int i = 0; i < ROOM; i++)
            for (int y = i >= doorway && i < doorway + 3 ? HEIGHT - 1 : 0; y < HEIGHT; y++)
                add_panel(start + along * float(i) + carom_vec3{0, float(y), 0}, along, {0, 1, 0});
    }
};

List vec(carom_vec3 v)
{
    return {v.x, v.y, v.z};
}

Map capsule(float low, float high, float radius)
{
    return {
        {"type", "capsule"}, {"a", List{0, low, 0}}, {"b", List{0, high, 0}}, {"radius", radius}};
}

class Shooter
{
  public:
    Shooter(Connection &connection, uint64_t seed) : connection(connection), random(seed)
    {
        const Building building(random);
        triangles = building.indices.size() / 3;
        const Map mesh = {
            {"type", "mesh"}, {"vertices", building.vertices}, {"indices", building.indices}};
        List bodies = {Map{{"id", LEVEL_ID}, {"static", true}, {"layer", LEVEL}, {"shape", mesh}}};
        for (uint32_t id = 0; id < PLAYERS; id++) {
            players.push_back(id);
            places.push_back({in_a_room(), 0, in_a_room()});
            bodies.push_back(Map{{"id", id},
                                 {"pos", vec(places[id])},
                                 {"layer", PLAYER},
                                 {"mask", LEVEL | PLAYER},
                                 {"shape", capsule(0.4f, 1.4f, 0.4f)}});
            for (uint32_t limb = 0; limb < HITBOXES; limb++) {
                hitboxes.push_back(FIRST_HITBOX + id * HITBOXES + limb);
                bodies.push_back(Map{{"id", hitboxes.back()},
                                     {"parent", id},
                                     {"layer", HITBOX},
                                     {"mask", 0},
                                     {"shape", capsule(0, 0.2f, 0.08f)}});
            }
        }
        connection.call("create", "shooter", Map{{"dims", 3}, {"history", HISTORY}});
        connection.call("insert_many", "shooter", Map{{"bodies", bodies}});
        for (; tick < HISTORY; tick++) connection.call("tick", "shooter");
    }

    // The game's own part of a tick: steering, animating and aiming.
    void think()
    {
        velocities.resize(PLAYERS);
        for (carom_vec3 &velocity : velocities)
            if (velocity.y == 0 || random.below(40) == 0)
                velocity = unit_heading(random) * 6 + carom_vec3{0, -1, 0};
        limbs.clear();
        for (size_t i = 0; i < hitboxes.size(); i++)
            limbs.push_back(unit_heading(random) * 0.2f +
                            carom_vec3{0, float(i % HITBOXES) / 10, 0});
        ops = {List{"slide_many", Map{{"ids", players},
                                      {"velocities", velocities},
                                      {"dt", 1 / 60.0f},
                                      {"up", List{0, 1, 0}},
                                      {"step_height", 0.3f},
                                      {"snap", 0.3f}}},
               List{"move_many", Map{{"ids", hitboxes}, {"pos", limbs}}}};
        for (uint32_t i = 0; i < SHOTS; i++)
            ops.push_back(List{"raycast", Map{{"from", random.below(PLAYERS)},
                                              {"origin", List{0, EYE_HEIGHT, 0}},
                                              {"dir", vec(unit_heading(random))},
                                              {"mask", LEVEL | HITBOX},
                                              {"at", double(tick) - random.real(1, 8)}}});
        ops.push_back(List{"visible", sight()});
        ops.push_back(List{"tick"});
    }

    void play()
    {
        const Reply results = connection.batch("shooter", ops);
        results.op(0)["pos"].read(places);
        tick = uint32_t(results.op(ops.size() - 1)["tick"].number());
    }

    void look()
    {
        const Reply found = connection.call("visible", "shooter", sight());
        found["counts"].read(counts);
        found["ids"].read(seen);
    }

    // What a game without `visible` would send: a ring of rays around each end of each capsule.
    void aim_rays()
    {
        origins.clear();
        dirs.clear();
        for (uint32_t eye : players)
            for (uint32_t target : players)
                for (uint32_t i = 0; i < RAYS_A_PAIR && eye != target; i++) {
                    const carom_vec3 way = places[target] - places[eye];
                    const carom_vec3 side =
                        carom_vec3{way.z, 0, -way.x} * (1 / std::sqrt(dot(way, way)));
                    const float angle = (float(i) + 0.5f) * 6.2831853f / RAYS_A_PAIR;
                    const float height =
                        (std::sin(angle) > 0 ? 1.4f : 0.4f) + 0.39f * std::sin(angle);
                    origins.push_back(places[eye] + carom_vec3{0, EYE_HEIGHT, 0});
                    dirs.push_back(way + side * (0.39f * std::cos(angle)) +
                                   carom_vec3{0, height - EYE_HEIGHT, 0});
                }
    }

    void cast_rays()
    {
        const Map rays = {{"origins", origins}, {"dirs", dirs}, {"max_t", 1}, {"mask", LEVEL}};
        connection.call("raycast_many", "shooter", rays)["ids"].read(hits);
    }

    // Slivers may go either way, but a target with a quarter of its rays free must be seen.
    void compare()
    {
        look();
        aim_rays();
        cast_rays();
        size_t ray = 0;
        auto first = seen.begin();
        for (uint32_t eye : players) {
            for (uint32_t target : players) {
                if (eye == target) continue;
                const auto clear = std::count(&hits[ray], &hits[ray] + RAYS_A_PAIR, CAROM_NONE);
                const bool listed = std::binary_search(first, first + counts[eye], target);
                require(listed || clear < RAYS_A_PAIR / 4,
                        "visible missed a target that rays reach");
                slivers += listed && clear == 0;
                ray += RAYS_A_PAIR;
            }
            first += counts[eye];
        }
        sightings += seen.size();
    }

    size_t triangles, sightings = 0, slivers = 0;

  private:
    Connection &connection;
    Random random;
    uint32_t tick = 0;
    List ops;
    std::vector<uint32_t> players, hitboxes, counts, seen, hits;
    std::vector<carom_vec3> places, velocities, limbs, origins, dirs;

    // Players gather in the middle of the building.
    float in_a_room()
    {
        const auto room = float(ROOMS / 2.0 - 2) + float(random.below(4));
        return room * ROOM + random.real(1, ROOM - 1);
    }

    Map sight() const
    {
        return {{"eyes", players},
                {"sight", LEVEL},
                {"mask", PLAYER},
                {"offset", List{0, EYE_HEIGHT, 0}}};
    }
};

void measure(Run &run)
{
    OneCore one_core;
    Served server(run);
    Shooter shooter(server.connection, run.options.seed);
    run.figure("level", double(shooter.triangles), "triangles");

    Race race;
    race.contenders = {
        {"the tick", [&](size_t) { shooter.play(); }, [&](size_t) { shooter.think(); }},
        {"visible", [&](size_t) { shooter.look(); }},
        {"16 rays a pair", [&](size_t) { shooter.cast_rays(); },
         [&](size_t) { shooter.aim_rays(); }}};
    race.check = [&] { shooter.compare(); };
    race.run(run, run.seconds(4));
    require(shooter.slivers * 10 < shooter.sightings, "visible listed targets that no ray reaches");
    run.at_most("visible / rays", race.ratio(1, 2), 1.0 / 3);
}

const Scenario scenario("shooter", "A shooter's tick on a mesh; visible beside plain rays",
                        measure);

} // namespace
