#include "peers/carom_level.hpp"

static void measure(Run &run)
{
    OneCore one_core;
    Random random(run.options.seed);
    const Level level(run.bodies(10000), random);
    const std::unique_ptr<WalkPeer> jolt = make_jolt_walkers(level);
    Served server(run);
    ServedLevel carom(server.connection, mesh_shape(level));
    const Race race = race_walks(run, {{"Carom", &carom}, {"Jolt", jolt.get()}},
                                 [&](float height) { return level.place(random, height); });
    run.at_least("Jolt / Carom", race.ratio(1, 0), 0.75);
}

static const Scenario scenario("walk", "256 characters that walk a triangle mesh, beside Jolt's",
                               measure);
