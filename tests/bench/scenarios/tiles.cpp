// Tile maps: against the boxes that they stand for, under edits, and in memory.
#include "harness/process.hpp"

#include <array>
#include <carom/carom.h>
#include <cmath>

namespace
{

constexpr carom_id MAP = 0, FIRST_WALKER = 1, FIRST_BOX = 100000;
constexpr size_t RAYS = 2000, WALKERS = 500, EDITS = 60, HISTORY = 64;

// Hills of unit cells with caves in them, and platforms in the air.
struct Land {
    int dims;
    std::array<uint32_t, 3> size;
    std::vector<uint32_t> cells = {};

    Land(int dims, std::array<uint32_t, 3> size, Random &random) : dims(dims), size(size)
    {
        cells.resize(size_t(size[0]) * size[1] * size[2]);
        for (size_t i = 0; i < cells.size(); i++) {
            carom_vec3 at = corner(i);
            bool is_cave = std::sin(at.x * 0.21) * std::sin(at.y * 0.3 + at.z * 0.17) > 0.6;
            bool is_filled = at.y < ground(at.x, at.z) ? !is_cave : random.below(200) == 0;
            cells[i] = is_filled ? 1 + uint32_t(random.below(4)) : 0;
        }
    }

    float ground(float x, float z) const
    {
        return float(size[1] *
                     (0.4 + 0.1 * std::sin(x * 0.05) + 0.05 * std::sin(x * 0.13 + z * 0.1)));
    }

    carom_vec3 corner(size_t number) const
    {
        size_t row = number / size[0], layer = row / size[1];
        return {float(number % size[0]), float(row % size[1]), float(layer)};
    }

    // Appends a place a little above the ground to a column.
    void add_place(std::vector<float> &column, Random &random) const
    {
        float x = random.real(5, size[0] - 5), z = dims == 3 ? random.real(5, size[2] - 5) : 0;
        column.insert(column.end(), {x, ground(x, z) + random.real(2.5, 5)});
        if (dims == 3) column.push_back(z);
    }
};

class World
{
  public:
    carom_context *context = carom_context_create(nullptr);
    carom_world *world = nullptr;

    World(const Land &land, bool as_tiles, uint32_t history = 0)
    {
        require(context != nullptr, "out of memory");
        carom_settings settings = carom_settings_default(land.dims);
        settings.history = history;
        check(carom_world_create(context, &settings, nullptr, &world));
        carom_body body = carom_body_default(MAP);
        body.is_static = true;
        body.shape.type = as_tiles ? CAROM_SHAPE_TILES : CAROM_SHAPE_BOX;
        std::copy(land.size.begin(), land.size.end(), body.shape.size);
        body.shape.cell = {1, 1, 1};
        body.shape.half = {0.5f, 0.5f, 0.5f};
        body.shape.cells = land.cells.data();
        body.shape.cell_count = land.cells.size();
        if (as_tiles) check(carom_world_insert(context, world, &body, 1, 0));
        for (size_t i = 0; !as_tiles && i < land.cells.size(); i++) {
            if (!land.cells[i]) continue;
            carom_vec3 corner = land.corner(i);
            body.id = FIRST_BOX + carom_id(i);
            body.pos = {corner.x + 0.5f, corner.y + 0.5f, corner.z + 0.5f};
            check(carom_world_insert(context, world, &body, 1, 0));
        }
    }
    World(const World &) = delete;
    ~World()
    {
        carom_world_destroy(world);
        carom_context_destroy(context);
    }

    void check(carom_status status) const
    {
        if (status != CAROM_OK) fail(carom_context_error(context));
    }
};

// Half are level shots, and half go any way.
void race_rays(Run &run, const Land &land, std::array<World *, 2> worlds, Random &random)
{
    std::vector<float> origins, dirs, times[2];
    auto cast = [&](size_t side) {
        carom_rays rays{};
        rays.count = RAYS, rays.origins = origins.data(), rays.dirs = dirs.data(), rays.max_t = 1;
        carom_ray_columns hits;
        const World &own = *worlds[side];
        own.check(carom_view_raycast_many(own.context, carom_world_now(own.world), &rays, nullptr,
                                          &hits));
        times[side].assign(hits.t, hits.t + RAYS);
    };
    Race race{{{text("%dD rays, tiles", land.dims), [&](size_t) { cast(0); }},
               {text("%dD rays, boxes", land.dims), [&](size_t) { cast(1); }}}};
    race.prepare = [&] {
        origins.clear(), dirs.clear();
        for (size_t i = 0; i < RAYS; i++) {
            land.add_place(origins, random);
            for (int axis = 0; axis < land.dims; axis++)
                dirs.push_back(axis == 1 && i % 2 ? 0 : random.real(-60, 60));
        }
    };
    race.check = [&] {
        for (size_t i = 0; i < RAYS; i++)
            require(std::abs(times[0][i] - times[1][i]) < 1e-3, "a ray hit tiles and boxes apart");
    };
    race.run(run, run.seconds(1));
    run.at_least(text("%dD rays, boxes / tiles", land.dims), race.ratio(1, 0), 1);
}

void race_slides(Run &run, const Land &land, std::array<World *, 2> worlds, Random &random)
{
    std::vector<carom_id> ids;
    std::vector<float> deltas;
    for (carom_id id = FIRST_WALKER; id < FIRST_WALKER + WALKERS; id++) {
        std::vector<float> place;
        land.add_place(place, random);
        carom_body walker = carom_body_default(id);
        walker.shape.type = id % 2 ? CAROM_SHAPE_BOX : CAROM_SHAPE_CAPSULE;
        walker.shape.half = {0.4f, 0.9f, 0.4f};
        walker.shape.a.y = -0.5f, walker.shape.b.y = 0.5f, walker.shape.radius = 0.4f;
        walker.pos = {place[0], place[1], place.back()};
        walker.group = 1;
        for (World *own : worlds)
            own->check(carom_world_insert(own->context, own->world, &walker, 1, 0));
        ids.push_back(id);
    }
    carom_slide_options options = carom_slide_options_default();
    options.up.y = 1, options.step_height = 1.1f, options.snap = 0.5f;
    auto slide = [&](size_t side) {
        const carom_slide *results;
        const World &own = *worlds[side];
        own.check(carom_world_slide(own.context, own.world, ids.data(), deltas.data(), WALKERS,
                                    &options, &results));
    };
    Race race{{{text("%dD slides, tiles", land.dims), [&](size_t) { slide(0); }},
               {text("%dD slides, boxes", land.dims), [&](size_t) { slide(1); }}}};
    race.prepare = [&] {
        deltas.clear();
        for (size_t i = 0; i < WALKERS * size_t(land.dims); i++)
            deltas.push_back(i % size_t(land.dims) == 1 ? -0.5f : random.real(-0.15, 0.15));
    };
    race.run(run, run.seconds(1));
    run.at_least(text("%dD slides, boxes / tiles", land.dims), race.ratio(1, 0), 0.95);
}

void measure_queries(Run &run)
{
    Random random(run.options.seed);
    for (const Land &land : {Land(2, {600, 200, 1}, random), Land(3, {96, 32, 96}, random)}) {
        World tiles(land, true), boxes(land, false);
        race_rays(run, land, {&tiles, &boxes}, random);
        race_slides(run, land, {&tiles, &boxes}, random);
    }
}

// A step is a few ticks, since one is too short to time.
void measure_edits(Run &run)
{
    constexpr size_t TICKS = 16;
    Random random(run.options.seed);
    const Land lands[] = {Land(2, {200, 100, 1}, random), Land(2, {2000, 2000, 1}, random)};
    World small(lands[0], true, HISTORY), large(lands[1], true, HISTORY);
    std::vector<uint32_t> parts(TICKS * EDITS), values(TICKS * EDITS);
    auto choose = [&](const Land &land) {
        for (uint32_t &part : parts) part = uint32_t(random.below(land.cells.size()));
        for (uint32_t &value : values) value = uint32_t(random.below(3));
    };
    auto play = [&](const World &own) {
        for (size_t first = 0; first < parts.size(); first += EDITS) {
            carom_tile_edit edit{&parts[first], EDITS, {}, {}, &values[first], EDITS, 0};
            carom_tick report;
            own.check(carom_world_set_tiles(own.context, own.world, MAP, &edit, nullptr));
            own.check(carom_world_tick(own.context, own.world, &report));
        }
    };
    Race race{
        {{"16 ticks in 200 x 100", [&](size_t) { play(small); }, [&](size_t) { choose(lands[0]); }},
         {"16 ticks in 2000 x 2000", [&](size_t) { play(large); },
          [&](size_t) { choose(lands[1]); }}}};
    race.run(run, run.seconds(1));
    run.at_most("60 edits a tick, large map / small", race.ratio(1, 0), 2);
    run.figure("history, for each edit",
               double(carom_world_stats(large.world).history_memory) / (HISTORY * EDITS), "bytes");
}

void measure_memory(Run &run)
{
    constexpr size_t ROOMS = 500;
    Served server(run);
    Connection &connection = server.connection;
    Random random(run.options.seed);
    auto memory = [&] { return connection.call("info")["memory"].number(); };
    auto load = [&](const char *world, size_t width, size_t height) {
        std::vector<uint32_t> cells(width * height);
        for (uint32_t &cell : cells) cell = uint32_t(random.below(256));
        Map shape{{"type", "tiles"},
                  {"size", List{width, height}},
                  {"cell", List{1, 1}},
                  {"cells", cells}};
        connection.call("create", world);
        connection.call("insert", world, Map{{"id", MAP}, {"shape", shape}, {"static", true}});
    };

    load("room", 200, 100);
    double before = memory();
    for (size_t room = 0; room < ROOMS; room++) {
        std::vector<uint32_t> parts(2000), values(parts.size());
        for (uint32_t &part : parts) part = uint32_t(random.below(200 * 100));
        connection.call("create", text("room %zu", room), Map{{"from", "room"}});
        connection.call("set_tiles", text("room %zu", room),
                        Map{{"id", MAP}, {"parts", parts}, {"values", values}});
    }
    run.at_most("each of 500 edited rooms of 20,000 cells", (memory() - before) / ROOMS / 1024, 64,
                "KiB");

    load("large", 2000, 2000);
    double bytes = connection.call("stats", "large")["memory"].number();
    run.at_most("each cell of 2000 x 2000", bytes / (2000 * 2000), 1.5, "bytes");
}

const Scenario queries("tiles", "Rays and slides on tiles and voxels, against the equal boxes",
                       measure_queries);
const Scenario edits("tile-edits", "60 edits a tick in a large tile map, against a small one",
                     measure_edits);
const Scenario memory("tile-memory", "The memory of a large tile map, and of 500 edited rooms",
                      measure_memory);

} // namespace
