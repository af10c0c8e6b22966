// Bullet in process, used as well as we know how: no world around it, and no sorting of answers.
#ifndef CAROM_BENCH_BULLET_HPP
#define CAROM_BENCH_BULLET_HPP

#include "scenes/space.hpp"

#include <memory>

// Where a ray or a sweep ended. A miss has t = 1 and no normal.
struct Stop {
    float t = 1;
    carom_vec3 normal{};
};

class MeshPeer
{
  public:
    virtual ~MeshPeer() = default;
    virtual Stop cast(carom_vec3 from, carom_vec3 way) const = 0;
    virtual Stop sweep(carom_vec3 from, carom_vec3 way) const = 0;
};

// A btBvhTriangleMeshShape over the level's own arrays. It sweeps `capsule`, which stands along y
// about its origin.
std::unique_ptr<MeshPeer> make_bullet_mesh(Level &level, const carom_shape &capsule,
                                           bool quantised);

class SpacePeer
{
  public:
    virtual ~SpacePeer() = default;
    virtual void play(const SpaceFrame &frame, SpaceAnswers &answers) = 0;
};

// A btDbvt. `lookahead` is the ticks of motion that its fattened boxes allow for.
std::unique_ptr<SpacePeer> make_bullet_tree(const SpaceArena &arena, float lookahead);

#endif
