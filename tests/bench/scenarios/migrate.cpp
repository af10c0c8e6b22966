#include "harness/etcd.hpp"
#include "scenes/scene.hpp"

#include <algorithm>

// A pause is taken as the whole of `migrate`, though the world is frozen for only a part of it.
static void measure_world(Run &run, const std::string &world, Map settings, Served *(&nodes)[2])
{
    Scene scene = make_arena(run.bodies(10000), run.options.seed);
    load(nodes[0]->connection, world, scene, std::move(settings));
    nodes[0]->connection.call("tick", world);

    Frame frame;
    Answers before, after;
    std::vector<double> ticks, pauses;
    for (double end = now() + run.seconds(4) / 2; pauses.size() < 5 || now() < end;) {
        Connection &owner = nodes[pauses.size() % 2]->connection;
        Connection &other = nodes[1 - pauses.size() % 2]->connection;
        for (size_t step = 0; step < STEPS_A_TURN; step++) {
            scene.advance(frame);
            ticks.push_back(time_of([&] { play(owner, world, scene, frame, before); }));
        }
        const Map args{{"to", std::string(other.call("hello")["node"].bytes())}};
        pauses.push_back(time_of([&] { owner.call("migrate", world, args); }));
        play(other, world, scene, frame, after);
        require(after.pairs == before.pairs && after.ray_t == before.ray_t,
                "a world answers differently after its move");
    }
    run.time(world + " tick", median(ticks));
    run.time(world + " pause", median(pauses));
    run.time(world + " longest pause", *std::max_element(pauses.begin(), pauses.end()));
    run.at_most(world + " pause / tick", median(pauses) / median(ticks), 100);
}

static void measure(Run &run)
{
    Etcd etcd;
    Folder data;
    const auto flags = [&](const char *name) {
        std::vector<std::string> all = etcd.flags_for(name);
        all.insert(all.end(), {"--data-dir", data.path + "/" + name});
        return all;
    };
    Served a(run, flags("a")), b(run, flags("b"));
    Served *nodes[] = {&a, &b};
    measure_world(run, "volatile", {}, nodes);
    measure_world(run, "durable", {{"durable", true}}, nodes);
}

static const Scenario scenario("migrate", "How long moving the arena to another node pauses it",
                               measure);
