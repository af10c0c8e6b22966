// Those who cast rays at a level, or walk it, a whole tick at a time.
#ifndef CAROM_BENCH_LEVEL_PEER_HPP
#define CAROM_BENCH_LEVEL_PEER_HPP

#include "scenes/space.hpp"

#include <memory>

// Each ends at t = 1.
struct Rays {
    std::vector<carom_vec3> origins, dirs;
    bool any = false; // only whether there is a hit matters
};

// A miss has t = 0 and no normal.
struct RayHits {
    std::vector<uint32_t> ids;
    std::vector<float> t;
    std::vector<carom_vec3> normals;

    void clear(size_t count);
    void set(size_t ray, float time, carom_vec3 normal, carom_vec3 dir);
};

class RayPeer
{
  public:
    virtual ~RayPeer() = default;
    virtual void cast(const Rays &rays, RayHits &hits) = 0;
};

// Upright capsules that pass through each other.
namespace walker
{
constexpr float RADIUS = 0.4f, HALF_AXIS = 0.5f;
constexpr float STEP_HEIGHT = 0.4f, SNAP = 0.5f, MAX_SLOPE = 0.87f;
constexpr float GRAVITY = 9.8f, TICK = 1.0f / 60;
} // namespace walker

struct Walkers {
    std::vector<carom_vec3> pos;
    std::vector<uint32_t> ground; // CAROM_NONE in the air
};

class WalkPeer
{
  public:
    virtual ~WalkPeer() = default;
    virtual void place(const std::vector<carom_vec3> &pos) = 0;
    virtual void walk(const std::vector<carom_vec3> &deltas, Walkers &walkers) = 0;
};

constexpr carom_id LEVEL_ID = 1000000;

std::unique_ptr<RayPeer> make_embree(const Level &level, bool robust);

// These skip the scenario if it was built without Jolt.
std::unique_ptr<RayPeer> make_jolt_terrain(const Terrain &terrain, uint32_t block_size);
std::unique_ptr<WalkPeer> make_jolt_walkers(const Level &level);

template <class Peer> struct Named {
    std::string name;
    Peer *peer;
};

// Each of these races the peers on the same input, and fails if one disagrees with the first.
// `place` gives a point that far above the ground.
using Placer = std::function<carom_vec3(float height)>;
Race race_rays(const Run &run, const std::vector<Named<RayPeer>> &peers, const Placer &place,
               bool any);
Race race_walks(const Run &run, const std::vector<Named<WalkPeer>> &peers, const Placer &place);

#endif
