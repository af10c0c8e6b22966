#include "harness/process.hpp"
#include "scenes/scene.hpp"

constexpr size_t HISTORY = 60;

// A world's memory once its history is full of ticks in which `moving` bodies moved.
static double memory(Connection &connection, Scene scene, size_t history, size_t moving)
{
    load(connection, "world", scene, {{"history", history}});
    for (size_t tick = 0; tick < 3 * HISTORY; tick++) {
        if (moving) move_some(connection, "world", scene, moving);
        connection.call("tick", "world");
    }
    double bytes = connection.call("stats", "world")["memory"].number();
    connection.call("drop", "world");
    return bytes;
}

static void measure(Run &run)
{
    Served server(run);
    size_t bodies = run.bodies(10000);
    Scene scene = make_arena(bodies, run.options.seed);
    auto bytes_a_tick = [&](size_t moving) {
        double without = memory(server.connection, scene, 0, moving);
        return (memory(server.connection, scene, HISTORY, moving) - without) / HISTORY;
    };
    for (size_t moving : {bodies, bodies / 10})
        run.at_most(text("a tick, for each of %zu moved among %zu", moving, bodies),
                    bytes_a_tick(moving) / double(moving), 32, "bytes");
    // A tick's own record, shared out, is not quite nothing.
    run.at_most("a tick, for each body when none moved", bytes_a_tick(0) / double(bodies), 0.1,
                "bytes");
}

static const Scenario scenario("history", "The memory that 60 ticks of history take", measure);
