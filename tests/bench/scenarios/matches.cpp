#include "harness/process.hpp"
#include "scenes/space.hpp"

constexpr size_t MATCHES = 200, TRIANGLES = 300000;

// Large messages leave buffers behind on their connection, so the level comes over one of its own.
static double insert_level(int port, const Level &level)
{
    Connection loader(port);
    loader.call("create", "level", Map{{"dims", 3}});
    const Map shape{{"type", "mesh"}, {"vertices", level.vertices}, {"indices", level.indices}};
    const Map body{{"id", 1}, {"static", true}, {"shape", shape}};
    return time_of([&] { loader.call("insert", "level", body); });
}

static double counted_memory(Connection &connection)
{
    for (double end = now() + 10; now() < end;) {
        Reply info = connection.call("info");
        if (info["connections"].number() == 1) return info["memory"].number();
    }
    fail("the server kept a closed connection");
}

static void measure(Run &run)
{
    Served server(run);
    Connection &connection = server.connection;
    Random random(run.options.seed);
    const Level level(TRIANGLES, random);
    const carom_vec3 above = level.place(random, 50);
    const Map ray{{"origin", List{above.x, above.y, above.z}}, {"dir", List{0, -1, 0}}};

    const double empty = counted_memory(connection);
    const double inserting = insert_level(server.port, level);
    const double t = connection.call("raycast", "level", ray)["t"].number();
    const double one = counted_memory(connection) - empty;
    const double one_resident = double(server.process.resident_bytes());

    std::vector<double> creating;
    for (size_t number = 1; number < MATCHES; number++) {
        const std::string world = text("match-%zu", number);
        creating.push_back(time_of([&] {
            connection.call("create", world, Map{{"from", "level"}});
        }));
        require(connection.call("raycast", world, ray)["t"].number() == t,
                "a match answers differently from its level");
        connection.call("tick", world);
    }
    run.figure("memory of one", one / (1 << 20), "MiB");
    run.at_most("memory of 200 / of one", (counted_memory(connection) - empty) / one, 1.5);
    run.at_most("resident with 200 / with one",
                double(server.process.resident_bytes()) / one_resident, 1.5);
    run.time("inserting the level", inserting);
    run.time("creating a match", median(creating));
    run.at_least("inserting / creating", inserting / median(creating), 100);
}

static const Scenario scenario("matches", "200 matches of one level of 300,000 triangles", measure);
