#include "harness/process.hpp"
#include "scenes/scene.hpp"

static void measure(Run &run)
{
    OneCore one_core;
    Served server(run);
    Connection &connection = server.connection;
    Scene scene = make_arena(run.bodies(10000), run.options.seed);
    Frames frames;
    Race race;
    auto add = [&](const char *world, const char *method, int history) {
        load(connection, world, scene, {{"history", history}});
        race.contenders.push_back(
            {world, [&, world, method](size_t) { connection.call(method, world); },
             [&, world](size_t step) { connection.batch(world, {move_op(scene, frames[step])}); }});
    };
    add("pairs", "pairs", 0);
    add("tick", "tick", 0);
    add("tick with history", "tick", 60);
    race.prepare = [&] { scene.advance(frames); };
    race.check = [&] {
        auto pairs = connection.call("pairs", "pairs").column<uint32_t>();
        for (const char *world : {"tick", "tick with history"})
            require(connection.call("touching", world)["pairs"].column<uint32_t>() == pairs,
                    "a tick's contacts are not the pairs");
    };
    race.run(run, run.seconds(3));
    run.at_most("tick / pairs", race.ratio(1, 0), 1.5);
    run.at_most("tick with 60 ticks of history / pairs", race.ratio(2, 0), 2);
}

static const Scenario scenario("tick", "What contact events and history add to finding pairs",
                               measure);
