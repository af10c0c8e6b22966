// Embree in process, a ray at a time, which is its quickest for rays that have nothing in common.
#include "peers/level_peer.hpp"

#include <cstring>

#if __has_include(<embree4/rtcore.h>)
#include <embree4/rtcore.h>
#else
#include <embree3/rtcore.h>
#endif

namespace
{

class Embree : public RayPeer
{
  public:
    Embree(const Level &level, bool robust)
    {
        RTCGeometry geometry = rtcNewGeometry(device, RTC_GEOMETRY_TYPE_TRIANGLE);
        void *vertices =
            rtcSetNewGeometryBuffer(geometry, RTC_BUFFER_TYPE_VERTEX, 0, RTC_FORMAT_FLOAT3,
                                    sizeof(carom_vec3), level.vertices.size());
        void *indices =
            rtcSetNewGeometryBuffer(geometry, RTC_BUFFER_TYPE_INDEX, 0, RTC_FORMAT_UINT3,
                                    3 * sizeof(uint32_t), level.indices.size() / 3);
        if (!vertices || !indices) fail("Embree has no room for the level");
        memcpy(vertices, level.vertices.data(), level.vertices.size() * sizeof(carom_vec3));
        memcpy(indices, level.indices.data(), level.indices.size() * sizeof(uint32_t));
        rtcCommitGeometry(geometry);
        rtcAttachGeometry(scene, geometry);
        rtcReleaseGeometry(geometry);
        if (robust) rtcSetSceneFlags(scene, RTC_SCENE_FLAG_ROBUST);
        rtcCommitScene(scene);
    }
    Embree(const Embree &) = delete;
    ~Embree() override
    {
        rtcReleaseScene(scene);
        rtcReleaseDevice(device);
    }

    void cast(const Rays &rays, RayHits &hits) override
    {
        hits.clear(rays.dirs.size());
        for (size_t i = 0; i < rays.dirs.size(); i++) {
            carom_vec3 from = rays.origins[i];
            carom_vec3 dir = rays.dirs[i];
            RTCRayHit query;
            query.ray = {from.x, from.y, from.z, 0, dir.x, dir.y, dir.z, 0, 1, UINT32_MAX, 0, 0};
            query.hit.geomID = RTC_INVALID_GEOMETRY_ID;
            trace(query, rays.any);
            if (query.ray.tfar < 0) hits.ids[i] = LEVEL_ID; // how it says "occluded"
            if (query.hit.geomID == RTC_INVALID_GEOMETRY_ID) continue;
            hits.set(i, query.ray.tfar, {query.hit.Ng_x, query.hit.Ng_y, query.hit.Ng_z}, dir);
        }
    }

  private:
    RTCDevice device = rtcNewDevice("threads=1");
    RTCScene scene = rtcNewScene(device);

    void trace(RTCRayHit &query, bool any)
    {
#if RTC_VERSION_MAJOR >= 4
        any ? rtcOccluded1(scene, &query.ray) : rtcIntersect1(scene, &query);
#else
        RTCIntersectContext context;
        rtcInitIntersectContext(&context);
        any ? rtcOccluded1(scene, &context, &query.ray) : rtcIntersect1(scene, &context, &query);
#endif
    }
};

} // namespace

std::unique_ptr<RayPeer> make_embree(const Level &level, bool robust)
{
    return std::make_unique<Embree>(level, robust);
}
