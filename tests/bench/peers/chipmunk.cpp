// Chipmunk's two spatial indexes, each with a static one of its kind attached, as cpSpace has them.
#include "peers/peer.hpp"

#include <chipmunk/chipmunk.h>

namespace
{

struct Item {
    cpBB box;
    cpVect lead; // ten times the way that the fattened box reaches ahead
    uint32_t body;
};

Item &item(void *object)
{
    return *static_cast<Item *>(object);
}

cpBB box_of(void *object)
{
    return item(object).box;
}

cpBB to_bb(const Box &box)
{
    return cpBBNew(box.min.x, box.min.y, box.max.x, box.max.y);
}

// Chipmunk passes two objects and a pointer of ours; that pointer is `visit`.
template <class Visit> cpCollisionID on_overlap(void *a, void *b, cpCollisionID id, void *visit)
{
    (*static_cast<Visit *>(visit))(a, b);
    return id;
}

template <class Visit> cpFloat on_ray(void *, void *object, void *visit)
{
    return (*static_cast<Visit *>(visit))(item(object).body);
}

class Chipmunk : public Peer
{
  public:
    cpSpatialIndex *fixed, *moving;

    Chipmunk(const Scene &scene, cpSpatialIndex *fixed, cpSpatialIndex *moving, float lookahead)
        : Peer(scene), fixed(fixed), moving(moving), lookahead(lookahead)
    {
        items.reserve(scene.circles.size() + scene.walls.size());
        for (const Circle &circle : scene.circles)
            add(moving, box_around(circle.pos, circle.radius));
        for (const Wall &wall : scene.walls) add(fixed, box_around(wall));
    }

    ~Chipmunk() override
    {
        cpSpatialIndexFree(moving);
        cpSpatialIndexFree(fixed);
    }

  private:
    float lookahead;
    std::vector<Item> items;

    void add(cpSpatialIndex *index, const Box &box)
    {
        items.push_back({to_bb(box), cpvzero, uint32_t(items.size())});
        cpSpatialIndexInsert(index, &items.back(), items.back().body);
    }

    void move_and_pair(const Tests &tests, std::vector<uint32_t> &pairs) override
    {
        for (size_t body = 0; body < scene.circles.size(); body++) {
            cpBB box = to_bb(box_around(tests.frame.pos[body], scene.circles[body].radius));
            cpVect step = cpv(box.l - items[body].box.l, box.b - items[body].box.b);
            items[body].lead = cpvmult(step, 10 * lookahead);
            items[body].box = box;
        }
        auto visit = [&](void *one, void *other) {
            auto [a, b] = std::minmax(item(one).body, item(other).body);
            if (tests.touches(a, b)) pairs.insert(pairs.end(), {a, b});
        };
        cpSpatialIndexReindexQuery(moving, on_overlap<decltype(visit)>, &visit);
    }

    void cast(const Tests &tests, size_t ray, Tests::Hit &best) override
    {
        // cpSpaceHash walks the wrong cells from a start exactly on a cell's edge.
        cpVect from = cpv(tests.frame.origins[ray].x + 1e-9, tests.frame.origins[ray].y + 1e-9);
        cpVect to = cpvadd(from, cpv(tests.frame.dirs[ray].x, tests.frame.dirs[ray].y));
        auto visit = [&](uint32_t body) {
            tests.cast(ray, body, best);
            return best.t;
        };
        if (!scene.walls.empty())
            cpSpatialIndexSegmentQuery(fixed, nullptr, from, to, 1, on_ray<decltype(visit)>,
                                       &visit);
        cpSpatialIndexSegmentQuery(moving, nullptr, from, to, best.t, on_ray<decltype(visit)>,
                                   &visit);
    }

    void query(const Tests &tests, const Box &box, std::vector<uint32_t> &hits) override
    {
        auto visit = [&](void *, void *object) {
            if (tests.touches(box, item(object).body)) hits.push_back(item(object).body);
        };
        if (!scene.walls.empty())
            cpSpatialIndexQuery(fixed, nullptr, to_bb(box), on_overlap<decltype(visit)>, &visit);
        cpSpatialIndexQuery(moving, nullptr, to_bb(box), on_overlap<decltype(visit)>, &visit);
    }
};

} // namespace

std::unique_ptr<Peer> make_chipmunk_tree(const Scene &scene, float lookahead)
{
    cpSpatialIndex *fixed = cpBBTreeNew(box_of, nullptr), *moving = cpBBTreeNew(box_of, fixed);
    auto peer = std::make_unique<Chipmunk>(scene, fixed, moving, lookahead);
    cpBBTreeSetVelocityFunc(moving, [](void *object) { return item(object).lead; });
    cpBBTreeOptimize(moving);
    if (!scene.walls.empty()) cpBBTreeOptimize(fixed);
    return peer;
}

std::unique_ptr<Peer> make_chipmunk_hash(const Scene &scene, float cell)
{
    auto slots = [](size_t bodies) { return int(4 * bodies + 1); };
    cpSpatialIndex *fixed = cpSpaceHashNew(cell, slots(2 * scene.walls.size()), box_of, nullptr);
    cpSpatialIndex *moving = cpSpaceHashNew(cell, slots(scene.circles.size()), box_of, fixed);
    return std::make_unique<Chipmunk>(scene, fixed, moving, 0.0f);
}
