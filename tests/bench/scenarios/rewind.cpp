#include "harness/process.hpp"
#include "scenes/scene.hpp"

#include <map>

// More than a turn's steps, so that the live answer is known whichever contender goes first.
constexpr size_t TICKS_BACK = STEPS_A_TURN + 1;

static void measure(Run &run)
{
    OneCore one_core;
    Served server(run);
    Connection &connection = server.connection;
    Scene scene = make_arena(run.bodies(10000), run.options.seed);
    load(connection, "now", scene, {{"history", 60}});
    load(connection, "past", scene, {{"history", 60}});
    load(connection, "between", scene, {{"history", 60}});
    Frame rays;
    scene.advance(rays);

    // Every step asks about a tick not asked about before, so it pays for any index that it needs.
    Frames frames;
    size_t tick = 0;
    auto close_tick = [&](const char *world, size_t step) {
        Reply reply = connection.batch(world, {move_op(scene, frames[step]), List{"tick", Map{}}});
        tick = size_t(reply.op(1)["tick"].number());
    };
    std::map<size_t, std::vector<uint32_t>> live;
    auto cast_now = [&](size_t) {
        connection.call("raycast_many", "now", ray_args(rays))["ids"].read(live[tick]);
    };
    auto cast_past = [&](size_t) {
        if (tick <= TICKS_BACK) return;
        Map args = ray_args(rays);
        args.emplace_back("at", tick - TICKS_BACK);
        auto hits = connection.call("raycast_many", "past", args)["ids"].column<uint32_t>();
        require(hits == live.at(tick - TICKS_BACK), "rewound rays differ from the live ones");
        live.erase(tick - TICKS_BACK);
    };
    auto cast_between = [&](size_t) {
        if (tick <= TICKS_BACK) return;
        Map args = ray_args(rays);
        args.emplace_back("at", double(tick - TICKS_BACK) + 0.5);
        connection.call("raycast_many", "between", args);
    };
    Race race{
        {{"1000 rays now", cast_now, [&](size_t step) { close_tick("now", step); }},
         {"1000 rays at a past tick", cast_past, [&](size_t step) { close_tick("past", step); }},
         {"1000 rays between two", cast_between,
          [&](size_t step) { close_tick("between", step); }}},
        [&] { scene.advance(frames); }};
    race.run(run, run.seconds(3));
    // Rays now go to the sorted grid, and those of the past to a grid hash that is built for them.
    run.at_most("past / now", race.ratio(1, 0), 5);
    run.figure("between two past ticks / now", race.ratio(2, 0), "x");
}

static const Scenario scenario("rewind", "Rays at a past tick beside the same rays now", measure);
