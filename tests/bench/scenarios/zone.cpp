#include "peers/carom_level.hpp"

#include <cmath>

constexpr size_t PROPS = 20000, WALKERS = 3000, MODELS = 3, MODEL_TRIANGLES = 500;
constexpr double MIB = 1 << 20;

static List to_list(carom_vec3 v)
{
    return {v.x, v.y, v.z};
}

// The first few are small meshes, and the rest are like those, each with its own pose and size.
static void insert_props(Connection &connection, const Terrain &terrain, Random &random)
{
    std::vector<Level> models;
    for (size_t i = 0; i < MODELS; i++) models.emplace_back(MODEL_TRIANGLES, random);
    List bodies;
    for (size_t i = 0; i < PROPS; i++) {
        const float half_turn = random.real(0, M_PI);
        const float scale = random.real(0.1, 0.3);
        const Map like{{"type", "like"}, {"id", LEVEL_ID + 1 + i % MODELS}};
        bodies.emplace_back(Map{{"id", LEVEL_ID + 1 + i},
                                {"static", true},
                                {"pos", to_list(terrain.place(random, 0))},
                                {"rotation", List{0, std::sin(half_turn), 0, std::cos(half_turn)}},
                                {"scale", List{scale, scale, scale}},
                                {"shape", i < MODELS ? mesh_shape(models[i]) : like}});
        if (i + 1 != MODELS && (i + 1) % 1000) continue;
        connection.call("insert_many", "level", Map{{"bodies", bodies}});
        bodies.clear();
    }
}

static void measure(Run &run)
{
    Served server(run);
    Random random(run.options.seed);
    const Terrain terrain(2049);
    const double empty = double(server.process.resident_bytes());
    ServedLevel zone(server.connection, Map{{"type", "heightfield"},
                                            {"size", List{terrain.side, terrain.side}},
                                            {"cell", List{1, 1}},
                                            {"heights", terrain.heights}});
    insert_props(server.connection, terrain, random);

    Walkers walkers;
    for (size_t i = 0; i < WALKERS; i++) walkers.pos.push_back(terrain.place(random, 1.1f));
    zone.place(walkers.pos);
    const std::vector<carom_vec3> deltas(WALKERS, {0.1f, -0.1f, 0});
    std::vector<double> ticks(30);
    for (double &tick : ticks) {
        tick = time_of([&] {
            zone.walk(deltas, walkers);
            server.connection.call("tick", "level");
        });
    }
    size_t standing = 0;
    for (uint32_t ground : walkers.ground) standing += ground != CAROM_NONE;
    require(standing > WALKERS * 3 / 4, "the walkers are not on the ground");

    run.time("a tick", median(ticks));
    run.at_most("memory that the server counts",
                server.connection.call("info")["memory"].number() / MIB, 48, "MiB");
    run.at_most("growth in resident memory",
                (double(server.process.resident_bytes()) - empty) / MIB, 48, "MiB");
}

static const Scenario scenario("zone", "Terrain of 2049 x 2049, 20,000 props and 3,000 walkers",
                               measure);
