#include "harness/process.hpp"
#include "scenes/scene.hpp"

static void measure(Run &run)
{
    Served server(run);
    size_t bodies = run.bodies(1000000), before = server.process.resident_bytes();
    Scene scene = make_arena(bodies, run.options.seed);
    load(server.connection, "arena", scene, world_settings(run));
    move_some(server.connection, "arena", scene, bodies);
    server.connection.call("pairs", "arena");
    double counted = server.connection.call("stats", "arena")["memory"].number();
    double grown = double(server.process.resident_bytes() - before);
    run.figure("the world's own count, for each body", counted / double(bodies), "bytes");
    run.at_most("resident memory for each body", grown / double(bodies), 128, "bytes");
}

static const Scenario scenario("memory", "The memory of an arena of 1,000,000 bodies", measure);
