// Carom with a level and walkers in it: behind a server, or in process.
#ifndef CAROM_BENCH_CAROM_LEVEL_HPP
#define CAROM_BENCH_CAROM_LEVEL_HPP

#include "harness/process.hpp"
#include "peers/level_peer.hpp"

// A world named "level" on the connection's server. `shape` is the level's.
class ServedLevel : public RayPeer, public WalkPeer
{
  public:
    ServedLevel(Connection &connection, const Map &shape);
    void cast(const Rays &rays, RayHits &hits) override;
    void place(const std::vector<carom_vec3> &pos) override;
    void walk(const std::vector<carom_vec3> &deltas, Walkers &walkers) override;

  private:
    Connection &connection;
    std::vector<carom_id> ids;
};

Map mesh_shape(const Level &level);

class LocalLevel : public RayPeer, public WalkPeer
{
  public:
    explicit LocalLevel(const carom_shape &shape);
    LocalLevel(const LocalLevel &) = delete;
    ~LocalLevel() override;
    void cast(const Rays &rays, RayHits &hits) override;
    void place(const std::vector<carom_vec3> &pos) override;
    void walk(const std::vector<carom_vec3> &deltas, Walkers &walkers) override;

  private:
    carom_context *context = carom_context_create(nullptr);
    carom_world *world = nullptr;
    std::vector<carom_id> ids;
    std::vector<carom_vec3> starts; // for the next walk only
    void check(carom_status status) const;
};

#endif
