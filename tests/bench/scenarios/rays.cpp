#include "peers/carom_level.hpp"

#include <algorithm>

// The least that Embree's time over Carom's may be.
struct Bounds {
    double closest, any;
};

static void measure_level(Run &run, size_t triangles, Bounds bounds)
{
    Random random(run.options.seed);
    const Level level(triangles, random);
    Served server(run);
    ServedLevel carom(server.connection, mesh_shape(level));
    const std::unique_ptr<RayPeer> plain = make_embree(level, false);
    const std::unique_ptr<RayPeer> robust = make_embree(level, true);
    for (bool any : {false, true}) {
        const Race race = race_rays(
            run, {{"Carom", &carom}, {"Embree", plain.get()}, {"Embree, robust", robust.get()}},
            [&](float height) { return level.place(random, height); }, any);
        run.at_least(
            text("Embree / Carom, %s hit, %zu triangles", any ? "any" : "first", triangles),
            std::min(race.ratio(1, 0), race.ratio(2, 0)), any ? bounds.any : bounds.closest);
    }
}

static void measure(Run &run)
{
    OneCore one_core;
    if (run.options.bodies) return measure_level(run, run.options.bodies, {0.6, 0.5});
    measure_level(run, 10000, {0.6, 0.5});
    measure_level(run, 1000000, {0.8, 0.7});
}

static const Scenario scenario("rays", "A tick of 4,000 rays at a triangle mesh, beside Embree",
                               measure);
