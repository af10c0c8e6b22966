#include "harness/process.hpp"
#include "scenes/scene.hpp"

#include <algorithm>

constexpr size_t TICKS = 300, SETTLING_TICKS = 10;

// Bodies join until there are 40% more, which makes tables grow. They are larger than the first,
// which gives the grid cause to retune.
static std::vector<double> tick_times(const Run &run)
{
    Served server(run);
    size_t bodies = run.bodies(100000), joining = 1 + bodies * 4 / 10 / TICKS;
    Scene scene = make_arena(bodies, run.options.seed);
    load(server.connection, "world", scene, world_settings(run));
    Frame frame;
    Answers answers;
    std::vector<double> times;
    for (size_t tick = 0; tick < SETTLING_TICKS + TICKS; tick++) {
        size_t first = scene.circles.size();
        for (size_t i = 0; i < joining; i++)
            scene.add_circle(scene.random.real(2, 4), scene.extent);
        Map joiners{{"bodies", bodies_of(scene, first, first + joining)}};
        scene.advance(frame);
        double taken = time_of([&] {
            server.connection.call("insert_many", "world", joiners);
            play(server.connection, "world", scene, frame, answers);
        });
        if (tick >= SETTLING_TICKS) times.push_back(taken);
    }
    return times;
}

static void measure(Run &run)
{
    // The server never tunes by the clock, so its own stalls fall on the same ticks in every run,
    // while the machine's do not.
    OneCore one_core;
    std::vector<double> times = tick_times(run);
    for (int repeat = 0; repeat < 2; repeat++) {
        std::vector<double> again = tick_times(run);
        for (size_t tick = 0; tick < TICKS; tick++)
            times[tick] = std::min(times[tick], again[tick]);
    }
    auto longest = std::max_element(times.begin(), times.end());
    run.time("median tick", median(times));
    run.time(text("longest tick, number %td", longest - times.begin()), *longest);
    run.at_most("longest / median", *longest / median(times), 3);
}

static const Scenario scenario("stall", "The longest tick while 100,000 bodies grow to 140,000",
                               measure);
