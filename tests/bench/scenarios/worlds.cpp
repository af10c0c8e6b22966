#include "harness/process.hpp"
#include "scenes/scene.hpp"

constexpr size_t WORLDS = 10000;

static void measure(Run &run)
{
    Served server(run);
    Scene scene = make_arena(50, run.options.seed);
    scene.probes = 8;
    Frame frame;
    Answers answers;
    size_t before = server.process.resident_bytes();
    for (size_t number = 0; number < WORLDS; number++) {
        std::string world = text("match-%zu", number);
        load(server.connection, world, scene, world_settings(run));
        scene.advance(frame);
        play(server.connection, world, scene, frame, answers);
        server.connection.call("tick", world);
    }
    require(server.connection.call("worlds").size() == WORLDS, "a world is missing");
    double grown = double(server.process.resident_bytes() - before);
    run.at_most("resident memory for each world", grown / WORLDS / 1024, 64, "KiB");
}

static const Scenario scenario("worlds", "The memory of 10,000 worlds of 50 bodies", measure);
