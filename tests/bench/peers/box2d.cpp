// Box2D's dynamic tree, used as its own broad phase uses it: pairs of fattened boxes are kept from
// tick to tick, and only a body that outgrows its box looks for new ones.
#include "peers/peer.hpp"

#include <box2d/b2_dynamic_tree.h>

namespace
{

b2AABB to_aabb(const Box &box)
{
    return {{box.min.x, box.min.y}, {box.max.x, box.max.y}};
}

// Box2D calls back through methods of these names, with a proxy whose user data is the body.
template <class Visit> struct Callback {
    const b2DynamicTree &tree;
    Visit &visit;

    uint32_t body(int32 proxy) const
    {
        return *static_cast<const uint32_t *>(tree.GetUserData(proxy));
    }
    bool QueryCallback(int32 proxy)
    {
        visit(body(proxy));
        return true;
    }
    float RayCastCallback(const b2RayCastInput &, int32 proxy)
    {
        return visit(body(proxy));
    }
};

class Box2D : public Peer
{
  public:
    Box2D(const Scene &scene, float lookahead)
        : Peer(scene), stretch(lookahead / b2_aabbMultiplier), moved(scene.circles.size(), true)
    {
        numbers.reserve(scene.circles.size() + scene.walls.size());
        for (const Circle &circle : scene.circles) {
            proxies.push_back(add(moving, box_around(circle.pos, circle.radius)));
            places.push_back(circle.pos);
        }
        for (const Wall &wall : scene.walls) add(fixed, box_around(wall));
        find_candidates();
    }

  private:
    b2DynamicTree moving, fixed;
    float stretch;
    std::vector<uint32_t> numbers;
    std::vector<int32> proxies;
    std::vector<Point> places;
    std::vector<uint8_t> moved;
    std::vector<std::pair<uint32_t, uint32_t>> candidates;

    int32 add(b2DynamicTree &tree, const Box &box)
    {
        numbers.push_back(uint32_t(numbers.size()));
        return tree.CreateProxy(to_aabb(box), &numbers.back());
    }

    bool has_moved(uint32_t body) const
    {
        return body < moved.size() && moved[body];
    }

    template <class Visit> void each_in(const b2AABB &box, Visit visit) const
    {
        for (const b2DynamicTree *tree : {&moving, &fixed}) {
            Callback<Visit> callback{*tree, visit};
            tree->Query(&callback, box);
        }
    }

    void find_candidates()
    {
        auto stale = [&](auto pair) { return has_moved(pair.first) || has_moved(pair.second); };
        candidates.erase(std::remove_if(candidates.begin(), candidates.end(), stale),
                         candidates.end());
        for (uint32_t body = 0; body < moved.size(); body++) {
            if (!moved[body]) continue;
            each_in(moving.GetFatAABB(proxies[body]), [&](uint32_t other) {
                if (other > body || !has_moved(other)) candidates.emplace_back(body, other);
            });
        }
    }

    void move_and_pair(const Tests &tests, std::vector<uint32_t> &pairs) override
    {
        for (size_t body = 0; body < proxies.size(); body++) {
            Point to = tests.frame.pos[body];
            b2Vec2 step(to.x - places[body].x, to.y - places[body].y);
            b2AABB box = to_aabb(box_around(to, scene.circles[body].radius));
            // Left to itself, MoveProxy also reinserts a body whose box trails far behind it.
            moved[body] = !moving.GetFatAABB(proxies[body]).Contains(box) &&
                          moving.MoveProxy(proxies[body], box, stretch * step);
            places[body] = to;
        }
        find_candidates();
        for (auto [a, b] : candidates)
            if (tests.touches(a, b)) pairs.insert(pairs.end(), {a, b});
    }

    void cast(const Tests &tests, size_t ray, Tests::Hit &best) override
    {
        Point from = tests.frame.origins[ray], dir = tests.frame.dirs[ray];
        auto visit = [&](uint32_t body) {
            tests.cast(ray, body, best);
            return best.body == body ? best.t : -1;
        };
        for (const b2DynamicTree *tree : {&fixed, &moving}) {
            Callback<decltype(visit)> callback{*tree, visit};
            tree->RayCast(&callback, {{from.x, from.y}, {from.x + dir.x, from.y + dir.y}, best.t});
        }
    }

    void query(const Tests &tests, const Box &box, Hits &hits) override
    {
        each_in(to_aabb(box), [&](uint32_t body) { hits.add_if(tests.touches(box, body), body); });
    }
};

} // namespace

std::unique_ptr<Peer> make_box2d(const Scene &scene, float lookahead)
{
    return std::make_unique<Box2D>(scene, lookahead);
}
