#include "harness/process.hpp"
#include "peers/bullet.hpp"

#include <algorithm>
#include <array>
#include <cmath>

namespace
{

constexpr size_t PROBES_A_STEP = 500;

carom_shape standing_capsule()
{
    carom_shape capsule{};
    capsule.type = CAROM_SHAPE_CAPSULE;
    capsule.a = {0, -0.5f, 0};
    capsule.b = {0, 0.5f, 0};
    capsule.radius = 0.4f;
    return capsule;
}

// A world that holds the level as its one body, asked through the public API, a call a probe.
class CaromMesh : public MeshPeer
{
  public:
    explicit CaromMesh(const Level &level)
    {
        require(context != nullptr, "out of memory");
        carom_settings settings = carom_settings_default(3);
        check(carom_world_create(context, &settings, nullptr, &world));
        carom_body body = carom_body_default(1);
        body.is_static = true;
        body.shape.type = CAROM_SHAPE_MESH;
        body.shape.vertices = level.vertices.data();
        body.shape.vertex_count = level.vertices.size();
        body.shape.indices = level.indices.data();
        body.shape.index_count = level.indices.size();
        check(carom_world_insert(context, world, &body, 1, 0));
    }
    CaromMesh(const CaromMesh &) = delete;
    ~CaromMesh() override
    {
        carom_world_destroy(world);
        carom_context_destroy(context);
    }

    Stop cast(carom_vec3 from, carom_vec3 way) const override
    {
        carom_raycast ray{};
        ray.origin = from;
        ray.dir = way;
        ray.max_t = 1;
        carom_ray_hits found;
        check(carom_view_raycast(context, carom_world_now(world), &ray, nullptr, &found));
        return found.count ? Stop{found.hits->t, found.hits->normal} : Stop{};
    }

    Stop sweep(carom_vec3 from, carom_vec3 way) const override
    {
        carom_probe probe{CAROM_PROBE_SHAPE, 0, from, 0, {0, 0, 0, 1}, {}, &capsule};
        carom_sweep_hit hit;
        check(carom_view_sweep(context, carom_world_now(world), &probe, way, nullptr, &hit));
        return hit.id != CAROM_NONE ? Stop{hit.t, hit.normal} : Stop{};
    }

    size_t bytes() const
    {
        return carom_world_stats(world).memory;
    }

  private:
    carom_context *context = carom_context_create(nullptr);
    carom_world *world = nullptr;
    carom_shape capsule = standing_capsule();

    void check(carom_status status) const
    {
        if (status != CAROM_OK) fail(carom_context_error(context));
    }
};

struct Probe {
    carom_vec3 from, way;
};

struct Question {
    const char *name;
    Stop (MeshPeer::*ask)(carom_vec3, carom_vec3) const;
    std::function<Probe()> draw;
};

// Bullet works in float and stops its sweeps a few millimetres early, so the two may differ by that
// much along the normal of whatever stopped one first.
bool agree(Probe probe, Stop ours, Stop theirs)
{
    carom_vec3 normal = ours.t < theirs.t ? ours.normal : theirs.normal;
    return std::abs((ours.t - theirs.t) * dot(probe.way, normal)) <= 0.01f;
}

// `peers` has Carom first. Gives the time of the fastest other over Carom's.
double race_on(const Run &run, const std::vector<std::pair<const char *, const MeshPeer *>> &peers,
               const Question &question)
{
    std::vector<Probe> probes(PROBES_A_STEP * STEPS_A_TURN);
    std::vector<std::vector<Stop>> stops(peers.size(), std::vector<Stop>(probes.size()));
    Race race;
    for (size_t who = 0; who < peers.size(); who++) {
        auto step = [&, who](size_t number) {
            for (size_t i = number * PROBES_A_STEP; i < (number + 1) * PROBES_A_STEP; i++)
                stops[who][i] = (peers[who].second->*question.ask)(probes[i].from, probes[i].way);
        };
        race.contenders.push_back(
            {text("%zu %s, %s", PROBES_A_STEP, question.name, peers[who].first), step});
    }
    double asked = 0;
    double hit = 0;
    double differed = 0;
    race.prepare = [&] { std::generate(probes.begin(), probes.end(), question.draw); };
    race.check = [&] {
        for (size_t i = 0; i < probes.size(); i++) {
            asked++;
            hit += stops[0][i].t < 1;
            differed += !agree(probes[i], stops[0][i], stops[1][i]);
        }
    };
    race.run(run, run.seconds(1.5));
    run.figure(text("%s that hit", question.name), 100 * hit / asked, "%");

    // A probe that grazes a ridge stops there for one, and far beyond for the other.
    run.figure(text("%s that end elsewhere for Bullet", question.name), 100 * differed / asked,
               "%");
    require(differed <= asked / 200, "Carom and Bullet disagree on more than grazes");
    return std::min(race.ratio(1, 0), race.ratio(2, 0));
}

void measure_level(Run &run, size_t triangles)
{
    Random random(run.options.seed);
    Level level(triangles, random);
    std::unique_ptr<CaromMesh> carom;
    std::unique_ptr<MeshPeer> quantised;
    run.time(text("building %zu triangles, Carom", triangles),
             time_of([&] { carom = std::make_unique<CaromMesh>(level); }));
    run.time(text("building %zu triangles, Bullet", triangles),
             time_of([&] { quantised = make_bullet_mesh(level, standing_capsule(), true); }));
    run.figure("Carom's memory a triangle", double(carom->bytes()) / double(triangles), "bytes");
    std::unique_ptr<MeshPeer> plain = make_bullet_mesh(level, standing_capsule(), false);

    // From eye height, mostly toward the horizon.
    auto shot = [&] {
        Probe probe{level.place(random, 1.7f), unit_heading(random) * 100};
        probe.way.y *= 0.25f;
        return probe;
    };
    // A character's jump or fall, from a place where it is in no wall.
    auto leap = [&] {
        Probe probe{};
        do probe = {level.place(random, 1.6f), unit_heading(random) * 2 + carom_vec3{0, -1, 0}};
        while (carom->sweep(probe.from, {}).t == 0);
        return probe;
    };
    for (const Question &question : {Question{"rays", &MeshPeer::cast, shot},
                                     Question{"capsule sweeps", &MeshPeer::sweep, leap}}) {
        double ratio = race_on(run,
                               {{"Carom", carom.get()},
                                {"Bullet, quantised", quantised.get()},
                                {"Bullet, plain", plain.get()}},
                               question);
        run.at_least(text("Bullet / Carom, %s, %zu triangles", question.name, triangles), ratio,
                     1.5);
    }
}

void measure(Run &run)
{
    OneCore one_core;
    if (run.options.bodies) return measure_level(run, run.options.bodies);
    measure_level(run, 10000);
    measure_level(run, 1000000);
}

const Scenario scenario("mesh", "Rays and capsule sweeps on a triangle mesh, beside Bullet",
                        measure);

} // namespace
