#include "harness/process.hpp"
#include "scenes/scene.hpp"

static void measure(Run &run)
{
    Folder data;
    Served server(run, {"--data-dir", data.path});
    Stage stage(server.connection, make_arena(run.bodies(10000), run.options.seed));
    stage.add("volatile", {});
    stage.add("durable", {{"durable", true}});
    stage.race.run(run, run.seconds(5));
    run.at_most("durable / volatile", stage.race.ratio(1, 0), 1.5);
}

static const Scenario scenario("durable", "The arena tick in a world kept on disk", measure);
