#include "peers/carom_level.hpp"

#include <algorithm>

static carom_shape field_shape(const Terrain &terrain)
{
    carom_shape shape{};
    shape.type = CAROM_SHAPE_HEIGHTFIELD;
    shape.size[0] = shape.size[1] = terrain.side;
    shape.cell = {1, 1, 0};
    shape.heights = terrain.heights.data();
    shape.height_count = terrain.heights.size();
    return shape;
}

static void measure(Run &run)
{
    OneCore one_core;
    Random random(run.options.seed);
    const Terrain terrain(512);
    const Placer place = [&](float height) { return terrain.place(random, height); };

    LocalLevel field(field_shape(terrain));

    const std::vector<carom_vec3> vertices = terrain.vertices();
    const std::vector<uint32_t> indices = terrain.indices();
    carom_shape shape{};
    shape.type = CAROM_SHAPE_MESH;
    shape.vertices = vertices.data();
    shape.vertex_count = vertices.size();
    shape.indices = indices.data();
    shape.index_count = indices.size();
    LocalLevel mesh(shape);

    Race race = race_rays(run, {{"height field", &field}, {"mesh", &mesh}}, place, false);
    run.at_least("mesh / height field, rays", race.ratio(1, 0), 1);
    race = race_walks(run, {{"height field", &field}, {"mesh", &mesh}}, place);
    run.at_least("mesh / height field, slides", race.ratio(1, 0), 1);

    LocalLevel unpeopled(field_shape(terrain));
    const std::unique_ptr<RayPeer> fine = make_jolt_terrain(terrain, 2);
    const std::unique_ptr<RayPeer> coarse = make_jolt_terrain(terrain, 4);
    race = race_rays(run,
                     {{"height field", &unpeopled},
                      {"Jolt, blocks of 2", fine.get()},
                      {"Jolt, blocks of 4", coarse.get()}},
                     place, false);
    run.at_least("Jolt / height field, rays", std::min(race.ratio(1, 0), race.ratio(2, 0)), 1);
}

static const Scenario scenario("terrain",
                               "Rays and slides on a height field, beside the equal mesh and Jolt",
                               measure);
