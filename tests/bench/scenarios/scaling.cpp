#include "harness/process.hpp"
#include "scenes/scene.hpp"

constexpr size_t DEPTH = 1000; // moves, and as many queries, sent before any reply is read

// Single moves of random bodies, each followed by a query where the body lands.
static Contender move_and_query(Connection &connection, size_t bodies, uint64_t seed)
{
    auto scene = std::make_shared<Scene>(make_arena(bodies, seed));
    auto requests = std::make_shared<std::string>();
    std::string world = text("%zu moves and queries among %zu bodies", DEPTH, bodies);
    load(connection, world, *scene, {});
    auto write = [=](size_t) {
        requests->clear();
        for (size_t i = 0; i < DEPTH; i++) {
            size_t body = scene->random.below(bodies);
            Point pos = scene->nudge(body);
            encode(*requests, "move", world,
                   Map{{"id", scene->circle_ids[body]}, {"pos", vec(pos)}});
            encode(*requests, "query", world, Map{{"box", box_probe(pos, 10)}});
        }
    };
    auto exchange = [&connection, requests](size_t) {
        connection.send(*requests);
        for (size_t i = 0; i < DEPTH; i++) {
            connection.receive();
            require(connection.receive().size() > 0, "a query missed the body just moved there");
        }
    };
    return {world, exchange, write};
}

static Contender tick_after_moving(Connection &connection, size_t bodies, size_t moving,
                                   uint64_t seed)
{
    auto scene = std::make_shared<Scene>(make_arena(bodies, seed));
    std::string world = text("tick, %zu of %zu bodies moved", moving, bodies);
    load(connection, world, *scene, {});
    return {world, [&connection, world](size_t) { connection.call("tick", world); },
            [&connection, world, scene, moving](size_t) {
                // Spread over the world's slots, and other ones each tick.
                size_t stride = scene->circles.size() / moving;
                std::vector<uint32_t> ids;
                std::vector<Point> pos;
                for (size_t i = scene->random.below(stride); ids.size() < moving; i += stride) {
                    ids.push_back(scene->circle_ids[i]);
                    pos.push_back(scene->nudge(i));
                }
                connection.call("move_many", world, Map{{"ids", ids}, {"pos", pos}});
            }};
}

static void measure(Run &run)
{
    OneCore one_core;
    Served server(run);
    Connection &connection = server.connection;
    uint64_t seed = run.options.seed;
    size_t most = run.bodies(1000000), some = most / 10;

    Race singles{
        {move_and_query(connection, most / 100, seed), move_and_query(connection, most, seed)}};
    singles.run(run, run.seconds(3));
    run.at_most("100 times the bodies / the fewer", singles.ratio(1, 0), 3);

    Race ticks{{tick_after_moving(connection, some, some, seed),
                tick_after_moving(connection, some, some / 100, seed)}};
    ticks.run(run, run.seconds(3));
    run.at_most("1% moved / all moved", ticks.ratio(1, 0), 0.3);
}

static const Scenario scenario("scaling", "Cost follows the work done, not the size of the world",
                               measure);
