#include "peers/bullet.hpp"

#include <algorithm>
#include <btBulletCollisionCommon.h>

namespace
{

btVector3 theirs(carom_vec3 v)
{
    return {v.x, v.y, v.z};
}

carom_vec3 ours(const btVector3 &v)
{
    return {v.x(), v.y(), v.z()};
}

btTransform shift_to(carom_vec3 pos)
{
    return btTransform(btMatrix3x3::getIdentity(), theirs(pos));
}

class BulletMesh : public MeshPeer
{
  public:
    BulletMesh(Level &level, const carom_shape &capsule, bool quantised)
        : arrays(int(level.indices.size() / 3), reinterpret_cast<int *>(level.indices.data()),
                 3 * sizeof(int), int(level.vertices.size()), &level.vertices[0].x,
                 sizeof(carom_vec3)),
          shape(&arrays, quantised), mover(capsule.radius, capsule.b.y - capsule.a.y)
    {
        object.setCollisionShape(&shape);
    }

    Stop cast(carom_vec3 from, carom_vec3 way) const override
    {
        btCollisionWorld::ClosestRayResultCallback result(theirs(from), theirs(from + way));
        btCollisionWorld::rayTestSingle(shift_to(from), shift_to(from + way), &object, &shape,
                                        object.getWorldTransform(), result);
        if (!result.hasHit()) return {};
        return {result.m_closestHitFraction, ours(result.m_hitNormalWorld)};
    }

    Stop sweep(carom_vec3 from, carom_vec3 way) const override
    {
        btCollisionWorld::ClosestConvexResultCallback result(theirs(from), theirs(from + way));
        btCollisionWorld::objectQuerySingle(&mover, shift_to(from), shift_to(from + way), &object,
                                            &shape, object.getWorldTransform(), result, 0);
        if (!result.hasHit()) return {};
        return {result.m_closestHitFraction, ours(result.m_hitNormalWorld)};
    }

  private:
    btTriangleIndexVertexArray arrays;
    btBvhTriangleMeshShape shape;
    btCapsuleShape mover;
    mutable btCollisionObject object;
};

// Hands the number of each sphere that a search of the tree finds to a function.
template <class Take> struct Visitor : btDbvt::ICollide {
    explicit Visitor(Take take) : take(take)
    {
    }
    using btDbvt::ICollide::Process;
    void Process(const btDbvtNode *leaf) override
    {
        take(uint32_t(leaf->dataAsInt));
    }
    Take take;
};

class BulletTree : public SpacePeer
{
  public:
    BulletTree(const SpaceArena &arena, float lookahead)
        : radii(arena.radii), pos(arena.pos), moved(radii.size(), true), lookahead(lookahead)
    {
        for (uint32_t i = 0; i < radii.size(); i++) {
            leaves.push_back(tree.insert(volume_of(i), nullptr));
            leaves.back()->dataAsInt = int(i);
        }
        tree.optimizeTopDown();
    }

    void play(const SpaceFrame &frame, SpaceAnswers &answers) override
    {
        move(frame.pos);
        renew_neighbours();
        answers.pairs.clear();
        for (auto [a, b] : neighbours) {
            float reach = radii[a] + radii[b];
            if (dot(pos[a] - pos[b], pos[a] - pos[b]) <= reach * reach)
                answers.pairs.insert(answers.pairs.end(), {a, b});
        }
        answers.ray_hits.clear();
        answers.ray_t.clear();
        answers.ray_normals.clear();
        for (size_t i = 0; i < frame.origins.size(); i++)
            cast(frame.origins[i], frame.dirs[i], answers);
        answers.box_counts.clear();
        answers.box_hits.clear();
        for (const carom_aabb3 &box : frame.boxes) query(box, answers);
    }

  private:
    std::vector<float> radii;
    std::vector<carom_vec3> pos;
    std::vector<uint8_t> moved; // its fattened box has changed since `neighbours` was renewed
    float lookahead;
    btDbvt tree;
    std::vector<btDbvtNode *> leaves;
    std::vector<std::pair<uint32_t, uint32_t>> neighbours; // whose fattened boxes meet
    btAlignedObjectArray<const btDbvtNode *> stack;

    btDbvtVolume volume_of(uint32_t sphere) const
    {
        return btDbvtVolume::FromCR(theirs(pos[sphere]), radii[sphere]);
    }

    void move(const std::vector<carom_vec3> &next)
    {
        for (uint32_t i = 0; i < pos.size(); i++) {
            btVector3 ahead = theirs((next[i] - pos[i]) * lookahead);
            pos[i] = next[i];
            btDbvtVolume volume = volume_of(i);
            if (tree.update(leaves[i], volume, ahead, 0.05f)) moved[i] = true;
        }
        tree.optimizeIncremental(int(1 + pos.size() / 100));
    }

    void renew_neighbours()
    {
        auto stale = [&](auto pair) { return moved[pair.first] || moved[pair.second]; };
        neighbours.erase(std::remove_if(neighbours.begin(), neighbours.end(), stale),
                         neighbours.end());
        for (uint32_t i = 0; i < pos.size(); i++) {
            if (!moved[i]) continue;
            Visitor visitor([&](uint32_t other) {
                if (!moved[other]) neighbours.emplace_back(i, other);
            });
            tree.collideTVNoStackAlloc(tree.m_root, leaves[i]->volume, stack, visitor);
            moved[i] = false;
        }
    }

    void cast(carom_vec3 origin, carom_vec3 dir, SpaceAnswers &answers)
    {
        uint32_t first = CAROM_NONE;
        float first_t = 1;
        float speed_squared = dot(dir, dir);
        Visitor visitor([&](uint32_t sphere) {
            carom_vec3 to_centre = pos[sphere] - origin;
            float nearest_t = dot(to_centre, dir) / speed_squared;
            carom_vec3 aside = to_centre - dir * nearest_t;
            float inside = radii[sphere] * radii[sphere] - dot(aside, aside);
            if (inside < 0) return;
            float t = nearest_t - std::sqrt(inside / speed_squared);
            if (t <= 0 || t > first_t) return;
            first = sphere;
            first_t = t;
        });
        btVector3 slowness(1 / dir.x, 1 / dir.y, 1 / dir.z);
        unsigned signs[3] = {dir.x < 0, dir.y < 0, dir.z < 0};
        btVector3 none(0, 0, 0);
        tree.rayTestInternal(tree.m_root, theirs(origin), theirs(origin + dir), slowness, signs, 1,
                             none, none, stack, visitor);
        bool hit = first != CAROM_NONE;
        answers.ray_hits.push_back(first);
        answers.ray_t.push_back(hit ? first_t : 0);
        answers.ray_normals.push_back(
            hit ? (origin + dir * first_t - pos[first]) * (1 / radii[first]) : carom_vec3{});
    }

    void query(const carom_aabb3 &box, SpaceAnswers &answers)
    {
        size_t before = answers.box_hits.size();
        auto volume = btDbvtVolume::FromMM(theirs(box.min), theirs(box.max));
        Visitor visitor([&](uint32_t sphere) {
            btVector3 nearest = theirs(pos[sphere]);
            nearest.setMax(volume.Mins());
            nearest.setMin(volume.Maxs());
            if (nearest.distance2(theirs(pos[sphere])) <= radii[sphere] * radii[sphere])
                answers.box_hits.push_back(sphere);
        });
        tree.collideTVNoStackAlloc(tree.m_root, volume, stack, visitor);
        answers.box_counts.push_back(uint32_t(answers.box_hits.size() - before));
    }
};

} // namespace

std::unique_ptr<MeshPeer> make_bullet_mesh(Level &level, const carom_shape &capsule, bool quantised)
{
    return std::make_unique<BulletMesh>(level, capsule, quantised);
}

std::unique_ptr<SpacePeer> make_bullet_tree(const SpaceArena &arena, float lookahead)
{
    return std::make_unique<BulletTree>(arena, lookahead);
}
