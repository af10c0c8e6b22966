#include "peers/peer.hpp"

static void measure(Run &run)
{
    size_t bodies = run.bodies(10000);
    Scene scene = make_town(bodies, run.options.seed);
    judge_against_peers(run, scene, bodies < 10000 ? 0 : bodies < 100000 ? 3.8 : 6.5);
}

static const Scenario
    scenario("town", "Crowds of mixed sizes among walls: a whole tick, beside Box2D and Chipmunk",
             measure);
