#include "harness/process.hpp"
#include "scenes/scene.hpp"

#include <algorithm>
#include <cmath>

namespace
{

// The arena's circles, given new homes and sizes by `place`.
Scene rearranged(size_t bodies, uint64_t seed, float unit,
                 const std::function<void(size_t, Random &, float &radius, Box &home)> &place)
{
    Scene arena = make_arena(bodies, seed), scene(seed);
    scene.unit = unit;
    scene.extent = arena.extent;
    scene.probes_on_circles = 1;
    for (size_t i = 0; i < bodies; i++) {
        Circle circle = arena.circles[i];
        place(i, scene.random, circle.radius, circle.home);
        Box home = circle.home;
        scene.add_circle(circle.radius * unit, {{home.min.x * unit, home.min.y * unit},
                                                {home.max.x * unit, home.max.y * unit}});
    }
    return scene;
}

Scene numbered(Scene scene, size_t stride)
{
    for (size_t i = 0; i < scene.circle_ids.size(); i++) scene.circle_ids[i] = uint32_t(i * stride);
    return scene;
}

std::vector<std::pair<const char *, Scene>> layouts(size_t bodies, uint64_t seed)
{
    float length = 3 * float(bodies), crowd = 2.5f * std::sqrt(float(bodies));
    auto as_is = [](size_t, Random &, float &, Box &) {};
    auto in_line = [&](size_t, Random &, float &, Box &home) { home = {{0, 0}, {length, 0}}; };
    auto in_crowd = [&](size_t, Random &, float &, Box &home) { home = {{0, 0}, {crowd, crowd}}; };
    auto in_two_crowds = [&](size_t i, Random &, float &, Box &home) {
        float at = i % 2 ? 1e6f : 0;
        home = {{at, 0}, {at + crowd, crowd}};
    };
    auto of_all_sizes = [](size_t i, Random &random, float &radius, Box &) {
        double largest = i % 1000 == 0 ? 3 : i % 20 == 0 ? 2 : 0.5; // as a power of ten
        radius = std::pow(10.0f, i == 0 ? 3 : random.real(-2, largest)) / 2;
    };
    Scene metres = rearranged(bodies, seed, 1, as_is);
    size_t widest_stride = size_t(1) << (31 - int(std::log2(bodies)));
    return {{"in metres, random ids", metres},
            {"ids counted up", numbered(metres, 1)},
            {"ids strided", numbered(metres, widest_stride)},
            {"in pixels", rearranged(bodies, seed, 32, as_is)},
            {"in one line", rearranged(bodies, seed, 1, in_line)},
            {"in one crowd", rearranged(bodies, seed, 1, in_crowd)},
            {"in two crowds, a million apart", rearranged(bodies, seed, 1, in_two_crowds)},
            {"of sizes 0.01 to 1000", rearranged(bodies, seed, 1, of_all_sizes)}};
}

} // namespace

static void measure(Run &run)
{
    OneCore one_core;
    for (auto &[name, scene] : layouts(run.bodies(10000), run.options.seed)) {
        Served server(run);
        Stage stage(server.connection, scene);
        stage.add(text("%s: default", name), {});
        stage.add("  quadtree", {{"index", "quadtree"}});
        for (int units = 2; units <= 64; units *= 2) {
            float cell = float(units) * scene.unit;
            stage.add(text("  grid, cell %g", cell), {{"index", "grid"}, {"cell", cell}});
        }
        stage.race.run(run, run.seconds(1.5));
        double worst = 0;
        for (size_t rival = 1; rival < stage.race.contenders.size(); rival++)
            worst = std::max(worst, stage.race.ratio(0, rival));
        run.at_most("  default / the best set by hand", worst, 2);
    }
}

static const Scenario scenario("cliff", "Default settings beside hand-set ones, on awkward layouts",
                               measure);
