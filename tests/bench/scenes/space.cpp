#include "scenes/space.hpp"

#include <cmath>

carom_vec3 unit_heading(Random &random)
{
    float y = random.real(-1, 1);
    float angle = random.real(0, 2 * M_PI);
    float aside = std::sqrt(1 - y * y);
    return {aside * std::cos(angle), y, aside * std::sin(angle)};
}

static float ground_at(float x, float z)
{
    return 4 * std::sin(x / 17) * std::cos(z / 13) + 0.3f * std::sin(x * 0.9f + z * 0.7f);
}

Level::Level(size_t triangles, Random &random)
    : cells(uint32_t(std::ceil(std::sqrt(double(triangles) * 0.95 / 2))))
{
    for (uint32_t row = 0; row <= cells; row++) {
        for (uint32_t column = 0; column <= cells; column++) {
            float x = float(column) - float(cells) / 2;
            float z = float(row) - float(cells) / 2;
            auto corner = uint32_t(vertices.size());
            vertices.push_back({x, ground_at(x, z), z});
            if (row && column) add_quad(corner, corner - cells - 1, corner - cells - 2, corner - 1);
        }
    }
    while (indices.size() / 3 < triangles)
        add_house(place(random, 0), {random.real(1, 3), random.real(2, 6), random.real(1, 3)});
}

carom_vec3 Level::place(Random &random, float height) const
{
    float x = random.real(-0.5, 0.5) * float(cells);
    float z = random.real(-0.5, 0.5) * float(cells);
    return {x, ground_at(x, z) + height, z};
}

void Level::add_quad(uint32_t a, uint32_t b, uint32_t c, uint32_t d)
{
    indices.insert(indices.end(), {a, b, c, a, c, d});
}

void Level::add_house(carom_vec3 centre, carom_vec3 half)
{
    static const uint32_t sides[6][4] = {{0, 1, 3, 2}, {4, 6, 7, 5}, {0, 4, 5, 1},
                                         {2, 3, 7, 6}, {0, 2, 6, 4}, {1, 5, 7, 3}};
    auto first = uint32_t(vertices.size());
    for (int i = 0; i < 8; i++)
        vertices.push_back(centre + carom_vec3{i & 1 ? half.x : -half.x, i & 2 ? half.y : -half.y,
                                               i & 4 ? half.z : -half.z});
    for (const auto &side : sides)
        add_quad(first + side[0], first + side[1], first + side[2], first + side[3]);
}

Terrain::Terrain(uint32_t side) : side(side)
{
    for (uint32_t row = 0; row < side; row++) {
        for (uint32_t column = 0; column < side; column++)
            heights.push_back(ground_at(float(column), float(row)));
    }
}

std::vector<carom_vec3> Terrain::vertices() const
{
    std::vector<carom_vec3> all;
    for (uint32_t row = 0; row < side; row++) {
        for (uint32_t column = 0; column < side; column++)
            all.push_back({float(column), heights[all.size()], float(row)});
    }
    return all;
}

std::vector<uint32_t> Terrain::indices() const
{
    std::vector<uint32_t> all;
    for (uint32_t corner = 0; corner < side * (side - 1); corner++) {
        if (corner % side == side - 1) continue;
        uint32_t opposite = corner + side + 1;
        all.insert(all.end(), {corner, opposite, corner + 1, corner, corner + side, opposite});
    }
    return all;
}

carom_vec3 Terrain::place(Random &random, float height) const
{
    float x = random.real(0, side - 1);
    float z = random.real(0, side - 1);
    return {x, ground_at(x, z) + height, z};
}

SpaceArena::SpaceArena(size_t bodies, uint64_t seed)
    : random(seed), side(std::cbrt(300 * float(bodies)))
{
    for (size_t i = 0; i < bodies; i++) {
        pos.push_back(anywhere());
        float speed = random.real(0, 1);
        velocities.push_back(unit_heading(random) * speed);
        radii.push_back(random.real(0.5, 1.5));
    }
}

carom_vec3 SpaceArena::anywhere()
{
    return {random.real(0, side), random.real(0, side), random.real(0, side)};
}

void SpaceArena::advance(SpaceFrame &frame)
{
    for (size_t i = 0; i < pos.size(); i++) {
        for (auto axis : {&carom_vec3::x, &carom_vec3::y, &carom_vec3::z}) {
            float next = pos[i].*axis + velocities[i].*axis;
            if (next < 0 || next > side) velocities[i].*axis *= -1;
        }
        pos[i] = pos[i] + velocities[i];
    }
    frame = {pos, {}, {}, {}};
    for (int probe = 0; probe < 1000; probe++) {
        frame.origins.push_back(anywhere());
        frame.dirs.push_back(unit_heading(random) * 100);
        frame.boxes.push_back(carom_aabb3_around(anywhere(), {8, 8, 8}));
    }
}
