// 3D scenes: a level of triangles to probe, and an arena of moving spheres.
#ifndef CAROM_BENCH_SPACE_HPP
#define CAROM_BENCH_SPACE_HPP

#include "harness/bench.hpp"

#include <carom/carom.h>

inline carom_vec3 operator+(carom_vec3 a, carom_vec3 b)
{
    return {a.x + b.x, a.y + b.y, a.z + b.z};
}

inline carom_vec3 operator-(carom_vec3 a, carom_vec3 b)
{
    return {a.x - b.x, a.y - b.y, a.z - b.z};
}

inline carom_vec3 operator*(carom_vec3 v, float factor)
{
    return {v.x * factor, v.y * factor, v.z * factor};
}

inline float dot(carom_vec3 a, carom_vec3 b)
{
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

carom_vec3 unit_heading(Random &random);

// Hills in cells a metre wide, with a twentieth of the triangles in houses that stand on them.
struct Level {
    Level(size_t triangles, Random &random);

    std::vector<carom_vec3> vertices;
    std::vector<uint32_t> indices;

    // Anywhere, this far above the ground. It may be inside a house.
    carom_vec3 place(Random &random, float height) const;

  private:
    uint32_t cells; // along a side
    void add_quad(uint32_t a, uint32_t b, uint32_t c, uint32_t d);
    void add_house(carom_vec3 centre, carom_vec3 half);
};

// The same hills with no houses, as a square of samples a metre apart that starts at the origin.
struct Terrain {
    explicit Terrain(uint32_t side);

    uint32_t side;
    std::vector<float> heights;

    // The equal mesh.
    std::vector<carom_vec3> vertices() const;
    std::vector<uint32_t> indices() const;

    carom_vec3 place(Random &random, float height) const;
};

// The input of one tick. Rays end at t = 1, and pass out of a sphere that they start in.
struct SpaceFrame {
    std::vector<carom_vec3> pos, origins, dirs;
    std::vector<carom_aabb3> boxes;
};

struct SpaceAnswers {
    std::vector<uint32_t> pairs, ray_hits, box_counts, box_hits;
    std::vector<float> ray_t;
    std::vector<carom_vec3> ray_normals;
};

// Spheres of radius 0.5 to 1.5, one to 300 cubic units, moving up to 1 a tick. A tick has 1,000
// rays 100 long and 1,000 boxes 16 wide, which find about as much as those of the 2D arena.
struct SpaceArena {
    SpaceArena(size_t bodies, uint64_t seed);
    void advance(SpaceFrame &frame);

    std::vector<carom_vec3> pos, velocities;
    std::vector<float> radii;

  private:
    Random random;
    float side;
    carom_vec3 anywhere();
};

#endif
