#include "harness/etcd.hpp"
#include "scenes/scene.hpp"

static void measure(Run &run)
{
    Etcd etcd;
    OneCore one_core;
    Served lone(run), node(run, etcd.flags_for("node"));
    Stage stage(lone.connection, make_arena(run.bodies(10000), run.options.seed));
    stage.add("lone", {});
    stage.add(node.connection, "clustered", {});
    stage.race.run(run, run.seconds(5));
    run.at_most("clustered / lone", stage.race.ratio(1, 0), 1.03);
}

static const Scenario scenario("cluster", "The arena tick on a node of a cluster", measure);
