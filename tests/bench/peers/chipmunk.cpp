// Chipmunk's two spatial indexes, each with a static one of its kind attached, as cpSpace has them.
#include "peers/peer.hpp"

#include <chipmunk/chipmunk.h>

namespace
{

// Chipmunk's objects are the peer's discs, and these.
struct Fixture {
    Disc disc; // for its number
    Wall wall;
};

Disc &item(void *object)
{
    return *static_cast<Disc *>(object);
}

cpBB to_bb(const Box &box)
{
    return cpBBNew(box.min.x, box.min.y, box.max.x, box.max.y);
}

cpBB box_of_disc(void *object)
{
    const Disc &disc = item(object);
    return cpBBNewForCircle(cpv(disc.pos.x, disc.pos.y), disc.radius);
}

cpBB box_of_wall(void *object)
{
    return to_bb(box_around(static_cast<Fixture *>(object)->wall));
}

// By body: ten times the way that a tree's fattened box reaches ahead. Chipmunk's callback takes no
// pointer of ours, so the tree that is playing leaves its own here.
const cpVect *current_leads;

// Chipmunk passes two objects and a pointer of ours; that pointer is `visit`.
template <class Visit> cpCollisionID on_overlap(void *a, void *b, cpCollisionID id, void *visit)
{
    (*static_cast<Visit *>(visit))(a, b);
    return id;
}

template <class Visit> cpFloat on_ray(void *, void *object, void *visit)
{
    return (*static_cast<Visit *>(visit))(object);
}

class Chipmunk : public Peer
{
  public:
    cpSpatialIndex *fixed, *moving;

    Chipmunk(const Scene &scene, cpSpatialIndex *fixed, cpSpatialIndex *moving, float lookahead)
        : Peer(scene), fixed(fixed), moving(moving), lookahead(lookahead)
    {
        for (const Wall &wall : scene.walls)
            fixtures.push_back({{wall.pos, 0, uint32_t(discs.size() + fixtures.size())}, wall});
        for (Disc &disc : discs) cpSpatialIndexInsert(moving, &disc, disc.body);
        for (Fixture &wall : fixtures) cpSpatialIndexInsert(fixed, &wall, wall.disc.body);
    }

    ~Chipmunk() override
    {
        cpSpatialIndexFree(moving);
        cpSpatialIndexFree(fixed);
    }

  private:
    float lookahead;
    std::vector<Fixture> fixtures;
    std::vector<Point> last_pos;
    std::vector<cpVect> leads;

    void lead(const std::vector<Point> &pos)
    {
        leads.resize(pos.size());
        for (size_t body = 0; body < last_pos.size(); body++) {
            cpVect step = cpv(pos[body].x - last_pos[body].x, pos[body].y - last_pos[body].y);
            leads[body] = cpvmult(step, 10 * lookahead);
        }
        last_pos = pos;
        current_leads = leads.data();
    }

    void move_and_pair(const Tests &tests, std::vector<uint32_t> &pairs) override
    {
        if (lookahead > 0) lead(tests.frame.pos);
        auto visit = [&pairs, first_wall = uint32_t(discs.size())](void *a, void *b) {
            if (item(a).body >= first_wall) std::swap(a, b);
            if (item(b).body >= first_wall
                    ? !Tests::touches(item(a), static_cast<Fixture *>(b)->wall)
                    : !Tests::touches(item(a), item(b)))
                return;
            pairs.push_back(item(a).body);
            pairs.push_back(item(b).body);
        };
        cpSpatialIndexReindexQuery(moving, on_overlap<decltype(visit)>, &visit);
    }

    void cast(const Tests &tests, size_t ray, Tests::Hit &best) override
    {
        // cpSpaceHash walks the wrong cells from a start exactly on a cell's edge.
        cpVect from = cpv(tests.frame.origins[ray].x + 1e-9, tests.frame.origins[ray].y + 1e-9);
        cpVect to = cpvadd(from, cpv(tests.frame.dirs[ray].x, tests.frame.dirs[ray].y));
        auto visit_wall = [&tests, &best, line = tests.ray_of(ray)](void *object) {
            const Fixture &fixture = *static_cast<Fixture *>(object);
            tests.cast(line, fixture.wall, fixture.disc.body, best);
            return best.t;
        };
        auto visit_disc = [&tests, &best, line = tests.ray_of(ray)](void *object) {
            tests.cast(line, item(object), best);
            return best.t;
        };
        if (!scene.walls.empty())
            cpSpatialIndexSegmentQuery(fixed, nullptr, from, to, 1, on_ray<decltype(visit_wall)>,
                                       &visit_wall);
        cpSpatialIndexSegmentQuery(moving, nullptr, from, to, best.t, on_ray<decltype(visit_disc)>,
                                   &visit_disc);
    }

    void query(const Tests &tests, const Box &box, Hits &hits) override
    {
        const Tests::Region region = tests.region_of(box);
        auto visit_wall = [&hits, region](void *, void *object) {
            const Fixture &fixture = *static_cast<Fixture *>(object);
            hits.add_if(Tests::touches(region, fixture.wall), fixture.disc.body);
        };
        auto visit_disc = [&hits, region](void *, void *object) {
            hits.add_if(Tests::touches(region, item(object)), item(object).body);
        };
        if (!scene.walls.empty())
            cpSpatialIndexQuery(fixed, nullptr, to_bb(box), on_overlap<decltype(visit_wall)>,
                                &visit_wall);
        cpSpatialIndexQuery(moving, nullptr, to_bb(box), on_overlap<decltype(visit_disc)>,
                            &visit_disc);
    }
};

} // namespace

std::unique_ptr<Peer> make_chipmunk_tree(const Scene &scene, float lookahead)
{
    cpSpatialIndex *fixed = cpBBTreeNew(box_of_wall, nullptr);
    cpSpatialIndex *moving = cpBBTreeNew(box_of_disc, fixed);
    auto peer = std::make_unique<Chipmunk>(scene, fixed, moving, lookahead);
    cpBBTreeSetVelocityFunc(moving, [](void *object) { return current_leads[item(object).body]; });
    cpBBTreeOptimize(moving);
    if (!scene.walls.empty()) cpBBTreeOptimize(fixed);
    return peer;
}

std::unique_ptr<Peer> make_chipmunk_hash(const Scene &scene, float cell)
{
    auto slots = [](size_t bodies) { return int(2 * bodies + 1); };
    int wall_slots = slots(4 * scene.walls.size());
    cpSpatialIndex *fixed = cpSpaceHashNew(1.5 * cell, wall_slots, box_of_wall, nullptr);
    cpSpatialIndex *moving = cpSpaceHashNew(cell, slots(scene.circles.size()), box_of_disc, fixed);
    return std::make_unique<Chipmunk>(scene, fixed, moving, 0.0f);
}
