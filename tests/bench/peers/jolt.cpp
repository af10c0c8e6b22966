// Jolt in process: rays straight at its height field, and its CharacterVirtual on a mesh.
#include "peers/level_peer.hpp"

#ifndef CAROM_HAS_JOLT

[[noreturn]] static void skip_without_jolt()
{
    skip("it needs Jolt, which ./dev gets from conda-forge on x86-64 if micromamba is on PATH");
}

std::unique_ptr<RayPeer> make_jolt_terrain(const Terrain & /*terrain*/, uint32_t /*block_size*/)
{
    skip_without_jolt();
}

std::unique_ptr<WalkPeer> make_jolt_walkers(const Level & /*level*/)
{
    skip_without_jolt();
}

#else

// Its other headers need this one first.
#include <Jolt/Jolt.h>

#include <Jolt/Core/Factory.h>
#include <Jolt/Core/TempAllocator.h>
#include <Jolt/Physics/Body/BodyCreationSettings.h>
#include <Jolt/Physics/Character/CharacterVirtual.h>
#include <Jolt/Physics/Collision/CastResult.h>
#include <Jolt/Physics/Collision/RayCast.h>
#include <Jolt/Physics/Collision/Shape/CapsuleShape.h>
#include <Jolt/Physics/Collision/Shape/HeightFieldShape.h>
#include <Jolt/Physics/Collision/Shape/MeshShape.h>
#include <Jolt/Physics/PhysicsSystem.h>
#include <Jolt/RegisterTypes.h>

namespace
{

void start_jolt()
{
    if (JPH::Factory::sInstance) return;
    JPH::RegisterDefaultAllocator();
    JPH::Factory::sInstance = new JPH::Factory;
    JPH::RegisterTypes();
}

JPH::Vec3 to_jolt(carom_vec3 v)
{
    return {v.x, v.y, v.z};
}

carom_vec3 from_jolt(JPH::Vec3 v)
{
    return {v.GetX(), v.GetY(), v.GetZ()};
}

JPH::ShapeRefC made(const JPH::ShapeSettings &settings)
{
    JPH::ShapeSettings::ShapeResult result = settings.Create();
    if (result.HasError()) fail(result.GetError().c_str());
    return result.Get();
}

class JoltTerrain : public RayPeer
{
  public:
    JoltTerrain(const Terrain &terrain, uint32_t block_size)
    {
        JPH::HeightFieldShapeSettings settings(terrain.heights.data(), JPH::Vec3::sZero(),
                                               JPH::Vec3::sOne(), terrain.side);
        settings.mBlockSize = block_size;
        shape = made(settings);
    }

    void cast(const Rays &rays, RayHits &hits) override
    {
        hits.clear(rays.dirs.size());
        for (size_t i = 0; i < rays.dirs.size(); i++) {
            const JPH::RayCast ray(to_jolt(rays.origins[i]), to_jolt(rays.dirs[i]));
            JPH::RayCastResult hit;
            if (!shape->CastRay(ray, JPH::SubShapeIDCreator(), hit)) continue;
            JPH::Vec3 normal =
                shape->GetSurfaceNormal(hit.mSubShapeID2, ray.GetPointOnRay(hit.mFraction));
            hits.set(i, hit.mFraction, from_jolt(normal), rays.dirs[i]);
        }
    }

  private:
    JPH::ShapeRefC shape;
};

struct OneLayer : JPH::BroadPhaseLayerInterface {
    JPH::uint GetNumBroadPhaseLayers() const override
    {
        return 1;
    }
    JPH::BroadPhaseLayer GetBroadPhaseLayer(JPH::ObjectLayer /*layer*/) const override
    {
        return JPH::BroadPhaseLayer(0);
    }
};

JPH::ShapeRefC mesh_of(const Level &level)
{
    JPH::VertexList vertices;
    for (carom_vec3 vertex : level.vertices) vertices.emplace_back(vertex.x, vertex.y, vertex.z);
    JPH::IndexedTriangleList triangles;
    for (size_t i = 0; i < level.indices.size(); i += 3)
        triangles.emplace_back(level.indices[i], level.indices[i + 1], level.indices[i + 2], 0);
    return made(JPH::MeshShapeSettings(vertices, triangles));
}

class JoltWalkers : public WalkPeer
{
  public:
    explicit JoltWalkers(const Level &level)
    {
        physics.Init(8, 0, 8, 8, layers, layer_filter, pair_filter);
        const JPH::BodyCreationSettings ground(mesh_of(level), JPH::RVec3::sZero(),
                                               JPH::Quat::sIdentity(), JPH::EMotionType::Static, 0);
        physics.GetBodyInterfaceNoLock().CreateAndAddBody(ground, JPH::EActivation::DontActivate);
        physics.OptimizeBroadPhase();
    }

    void place(const std::vector<carom_vec3> &pos) override
    {
        JPH::CharacterVirtualSettings settings;
        settings.mShape = made(JPH::CapsuleShapeSettings(walker::HALF_AXIS, walker::RADIUS));
        settings.mMaxSlopeAngle = walker::MAX_SLOPE;
        settings.mSupportingVolume = JPH::Plane({0, 1, 0}, walker::HALF_AXIS);
        characters.resize(pos.size());
        for (size_t i = 0; i < pos.size(); i++) {
            characters[i] = new JPH::CharacterVirtual(&settings, to_jolt(pos[i]),
                                                      JPH::Quat::sIdentity(), &physics);
        }
    }

    void walk(const std::vector<carom_vec3> &deltas, Walkers &walkers) override
    {
        JPH::CharacterVirtual::ExtendedUpdateSettings rules;
        rules.mWalkStairsStepUp = {0, walker::STEP_HEIGHT, 0};
        rules.mStickToFloorStepDown = {0, -walker::SNAP, 0};
        for (size_t i = 0; i < deltas.size(); i++) {
            JPH::CharacterVirtual *character = characters[i];
            character->SetLinearVelocity(to_jolt(deltas[i] * (1 / walker::TICK)));
            character->ExtendedUpdate(walker::TICK, {0, -walker::GRAVITY, 0}, rules, {}, {}, {}, {},
                                      memory);
            walkers.pos[i] = from_jolt(character->GetPosition());
            bool stands = character->GetGroundState() == JPH::CharacterBase::EGroundState::OnGround;
            walkers.ground[i] = stands ? LEVEL_ID : CAROM_NONE;
        }
    }

  private:
    OneLayer layers;
    JPH::ObjectVsBroadPhaseLayerFilter layer_filter;
    JPH::ObjectLayerPairFilter pair_filter;
    JPH::PhysicsSystem physics;
    JPH::TempAllocatorImpl memory{1 << 22};
    std::vector<JPH::Ref<JPH::CharacterVirtual>> characters;
};

} // namespace

std::unique_ptr<RayPeer> make_jolt_terrain(const Terrain &terrain, uint32_t block_size)
{
    start_jolt();
    return std::make_unique<JoltTerrain>(terrain, block_size);
}

std::unique_ptr<WalkPeer> make_jolt_walkers(const Level &level)
{
    start_jolt();
    return std::make_unique<JoltWalkers>(level);
}

#endif
