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

    // Whether a candidate is a hit cannot be predicted, so it is kept without a branch.
    struct Hits {
        uint32_t *next;

        void add_if(bool touches, uint32_t body)
        {
            *next = body;
            next += touches;
        }
    };

    const Scene &scene;
    std::vector<Disc> discs;

    virtual void move_and_pair(const Tests &tests, std::vector<uint32_t> &pairs) = 0;
    virtual void cast(const Tests &tests, size_t ray, Tests::Hit &best) = 0;
    virtual void query(const Tests &tests, const Box &box, Hits &hits) = 0;

  private:
    std::vector<uint32_t> found;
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
// Carom's, with default settings; 0 is none.
void judge_against_peers(Run &run, Scene &scene, double bound);

#endif
