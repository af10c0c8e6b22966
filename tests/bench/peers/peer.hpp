// A library that plays a scene's tick in process, used as well as we know how: its broad phase
// alone, direct handles, static bodies in an index apart, and no sorting of answers.
#ifndef CAROM_BENCH_PEER_HPP
#define CAROM_BENCH_PEER_HPP

#include "peers/exact.hpp"

class Peer
{
  public:
    explicit Peer(const Scene &scene) : scene(scene)
    {
        for (const Circle &circle : scene.circles)
            discs.push_back({circle.pos, circle.radius, uint32_t(discs.size())});
    }
    Peer(const Peer &) = delete;
    virtual ~Peer() = default;

    void play(const Frame &frame, Answers &answers);

  protected:
    using Tests = Exact<float>;
    const Scene &scene;
    std::vector<Disc> discs;

    virtual void move_and_pair(const Tests &tests, std::vector<uint32_t> &pairs) = 0;
    virtual void cast(const Tests &tests, size_t ray, Tests::Hit &best) = 0;
    virtual void query(const Tests &tests, const Box &box, std::vector<uint32_t> &hits) = 0;
};

Box box_around(Point centre, float radius);
Box box_around(const Wall &wall);

// `lookahead` is the ticks of motion that a tree's fattened boxes allow for.
std::unique_ptr<Peer> make_box2d(const Scene &scene, float lookahead);
std::unique_ptr<Peer> make_chipmunk_tree(const Scene &scene, float lookahead);
std::unique_ptr<Peer> make_chipmunk_hash(const Scene &scene, float cell);

// Fails unless the two agree on all but grazes.
void referee(const Scene &scene, const Frame &frame, const Answers &carom, const Answers &peer);

// Races Carom over TCP against each peer at its best setting. `bound` is on the fastest's time over
// Carom's, with default settings and 10,000 bodies or more.
void judge_against_peers(Run &run, Scene &scene, double bound);

#endif
