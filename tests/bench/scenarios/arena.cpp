#include "peers/peer.hpp"

static void measure(Run &run)
{
    size_t bodies = run.bodies(10000);
    Scene scene = make_arena(bodies, run.options.seed);
    judge_against_peers(run, scene,
                        bodies < 200      ? 0
                        : bodies < 10000  ? 2
                        : bodies < 100000 ? 5
                                          : 7.5);
}

static const Scenario scenario("arena", "Moving circles: a whole tick, beside Box2D and Chipmunk",
                               measure);
