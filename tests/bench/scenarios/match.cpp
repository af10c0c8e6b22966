#include "harness/process.hpp"
#include "scenes/scene.hpp"

#include <set>

namespace
{

enum : uint32_t { WALL = 1, CHARACTER = 2, PROJECTILE = 4, INTEREST = 8 };
constexpr uint32_t CHARACTERS = 64, PROJECTILES = 1000, FLIGHT_TICKS = 40, HISTORY = 12;
constexpr uint32_t FIRST_SENSOR = 100, FIRST_PROJECTILE = 1000, FIRST_TILE = 10000;
constexpr uint32_t SIDE = 128; // in tiles of one unit

// A walled level with a pillar of 3 by 3 tiles in every block of 8 by 8.
bool is_solid(uint32_t x, uint32_t y)
{
    return x == 0 || y == 0 || x >= SIDE - 1 || y >= SIDE - 1 || (x % 8 >= 5 && y % 8 >= 5);
}

Map circle(uint32_t id, float radius, uint32_t layer, uint32_t mask, Map more)
{
    more.insert(more.end(), {{"id", id},
                             {"layer", layer},
                             {"mask", mask},
                             {"shape", Map{{"type", "circle"}, {"radius", radius}}}});
    return more;
}

class Match
{
  public:
    Match(Connection &connection, uint64_t seed) : connection(connection), random(seed)
    {
        List bodies;
        for (uint32_t tile = 0; tile < SIDE * SIDE; tile++)
            if (is_solid(tile % SIDE, tile / SIDE)) bodies.push_back(wall(tile));
        for (uint32_t i = 0; i < CHARACTERS; i++) {
            characters.push_back(i);
            places.push_back({float(i % 8 * 16 + 3), float((i - i % 8) * 2 + 3)});
            bodies.push_back(circle(i, 0.4f, CHARACTER, ~0u, {{"pos", vec(places[i])}}));
            bodies.push_back(circle(FIRST_SENSOR + i, 16, INTEREST, CHARACTER | PROJECTILE,
                                    {{"parent", i}, {"sensor", true}, {"margin", 2}}));
        }
        for (uint32_t i = 0; i < PROJECTILES; i++) {
            projectiles.push_back(FIRST_PROJECTILE + i);
            shots.push_back(places[i % CHARACTERS]);
            shot_steps.push_back(heading(random, 1));
            bodies.push_back(circle(projectiles[i], 0.1f, PROJECTILE, WALL | CHARACTER | INTEREST,
                                    {{"pos", vec(shots[i])}, {"fast", true}}));
        }
        connection.call("create", "match", Map{{"history", HISTORY}});
        connection.call("insert_many", "match", Map{{"bodies", bodies}});
        while (tick < HISTORY) note(connection.call("tick", "match"));
    }

    // The game's own part of a tick: steering, firing and aiming.
    void think()
    {
        settle();
        steps.resize(CHARACTERS);
        for (Point &step : steps)
            if (random.below(30) == 0 || step.x == 0) step = heading(random, 0.15f);
        fired.clear();
        muzzles.clear();
        for (uint32_t i = 0; i < PROJECTILES; i++) {
            if ((i + tick) % FLIGHT_TICKS == 0) {
                fired.push_back(projectiles[i]);
                muzzles.push_back(shots[i] = places[random.below(CHARACTERS)]);
                shot_steps[i] = heading(random, 1);
            }
            shots[i] = {shots[i].x + shot_steps[i].x, shots[i].y + shot_steps[i].y};
        }
        List ops = {List{"slide_many",
                         Map{{"ids", characters}, {"deltas", steps}, {"mask", WALL | CHARACTER}}},
                    List{"move_many", Map{{"ids", fired}, {"pos", muzzles}, {"teleport", true}}},
                    List{"move_many", Map{{"ids", projectiles}, {"pos", shots}}}};
        for (uint32_t i = 0; i < CHARACTERS; i++)
            ops.push_back(List{"raycast", Map{{"origin", vec(places[i])},
                                              {"dir", vec(heading(random, 1))},
                                              {"mask", WALL | CHARACTER},
                                              {"exclude", List{i}},
                                              {"at", tick - double(random.real(0, HISTORY - 1))}}});
        ops.push_back(List{"tick", Map{}});
        batch = Map{{"ops", std::move(ops)}};
    }

    void play()
    {
        Reply reply = connection.call("batch", "match", batch);
        reply.op(0)["pos"].read(places);
        for (size_t op = 1; op + 1 < reply.size(); op++)
            require(!reply.op(op).is_nil(), "a ray left a closed level");
        note(reply.op(reply.size() - 1));
    }

    void check()
    {
        settle();
        for (Point place : places)
            require(!is_solid(uint32_t(place.x), uint32_t(place.y)), "a character is in a wall");
        auto touching = connection.call("touching", "match")["pairs"].column<uint64_t>();
        require(contacts == std::set<uint64_t>(touching.begin(), touching.end()),
                "the events do not add up to the contacts");
    }

  private:
    Connection &connection;
    Random random;
    uint32_t tick = 0;
    std::vector<uint32_t> characters, projectiles, fired;
    std::vector<Point> places, steps, shots, shot_steps, muzzles;
    std::vector<uint64_t> began, ended;
    std::set<uint64_t> contacts;
    Value batch = Map{}; // outlives `play`, which times its encoding but not its taking apart

    static Map wall(uint32_t tile)
    {
        uint32_t row = tile / SIDE, column = tile % SIDE;
        return {{"id", FIRST_TILE + tile},
                {"static", true},
                {"pos", List{column + 0.5, row + 0.5}},
                {"shape", Map{{"type", "box"}, {"half", List{0.5, 0.5}}}}};
    }

    void note(const Reply &events)
    {
        settle();
        tick = uint32_t(events["tick"].number());
        events["begin"].read(began);
        events["end"].read(ended);
    }

    void settle()
    {
        for (uint64_t pair : ended) contacts.erase(pair);
        contacts.insert(began.begin(), began.end());
        began.clear();
        ended.clear();
    }
};

} // namespace

static void measure(Run &run)
{
    OneCore one_core;
    Served server(run);
    Stage stage(server.connection, make_arena(10000, run.options.seed));
    stage.add("arena tick, 10000 bodies", {});
    Match match(server.connection, run.options.seed);
    stage.race.contenders.push_back(
        {"match tick", [&](size_t) { match.play(); }, [&](size_t) { match.think(); }});
    stage.race.check = [&] { match.check(); };
    stage.race.run(run, run.seconds(3));
    double memory = server.connection.call("stats", "match")["memory"].number();
    run.figure("the match's memory, with its history", memory / 1024, "KiB");
    run.at_most("match / arena", stage.race.ratio(1, 0), 1.5);
}

static const Scenario
    scenario("match", "64 characters, 1000 projectiles, sensors and rewound shots in one batch",
             measure);
