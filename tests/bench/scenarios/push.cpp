// A lift with its riders, in worlds with ever more characters elsewhere. It runs in process, since
// a round trip would hide the difference.
#include "harness/bench.hpp"

#include <carom/carom.h>

#include <cmath>

namespace
{

constexpr carom_id LIFT = 0;
constexpr int PUSHES_A_TRIP = 2;
constexpr size_t MOST_RIDERS = 256;

class Shaft
{
  public:
    Shaft(size_t riders, size_t others, Random &random) : riders(riders)
    {
        const carom_settings settings = carom_settings_default(3);
        require(context && carom_world_create(context, &settings, nullptr, &world) == CAROM_OK,
                "no world");
        const size_t row = size_t(std::ceil(std::sqrt(double(riders))));
        std::vector<carom_body> bodies{carom_body_default(LIFT)};
        bodies[0].shape.type = CAROM_SHAPE_BOX;
        bodies[0].shape.half = {float(row), 0.5f, float(row)};
        for (size_t i = 0; i < riders; i++) {
            const size_t line = i / row;
            bodies.push_back(character(bodies.size(), float(i % row), float(line)));
        }
        const double side = 4 * std::sqrt(double(others));
        for (size_t i = 0; i < others; i++) {
            const float x = random.real(40, 40 + side);
            bodies.push_back(character(bodies.size(), x, random.real(-side / 2, side / 2)));
        }
        require(carom_world_insert(context, world, bodies.data(), bodies.size(), 0) == CAROM_OK,
                "the bodies were refused");
    }
    Shaft(const Shaft &) = delete;
    ~Shaft()
    {
        carom_world_destroy(world);
        carom_context_destroy(context);
    }

    // Carries as many riders in all, however many it has, so that every contender's step is alike.
    void run()
    {
        for (size_t trips = MOST_RIDERS / riders; trips > 0; trips--) go_up_and_down();
    }

  private:
    void go_up_and_down()
    {
        carom_push_options options = carom_push_options_default();
        options.up.y = 1;
        for (int i = 1; i <= PUSHES_A_TRIP; i++) {
            const float way = 0.05f * float(std::min(i, PUSHES_A_TRIP - i));
            const float pos[] = {way, way, 0};
            carom_push push;
            require(carom_world_push(context, world, LIFT, pos, nullptr, &options, &push) ==
                            CAROM_OK &&
                        push.moved.count == riders && push.crushed.count == 0,
                    "the lift did not carry just its riders");
        }
    }

    static carom_body character(size_t id, float x, float z)
    {
        carom_body body = carom_body_default(carom_id(id));
        body.shape.type = CAROM_SHAPE_CAPSULE;
        body.shape.a = {0, -0.5f, 0};
        body.shape.b = {0, 0.5f, 0};
        body.shape.radius = 0.375f;
        body.pos = {x, 1.375f, z};
        return body;
    }

    size_t riders;
    carom_context *context = carom_context_create(nullptr);
    carom_world *world = nullptr;
};

} // namespace

static void measure(Run &run)
{
    Random random(run.options.seed);
    const size_t many = run.bodies(100000);
    Shaft quiet(8, 100, random), busy(8, many, random), full(MOST_RIDERS, 100, random);
    Race race{{{"8 riders, 100 others", [&](size_t) { quiet.run(); }},
               {text("8 riders, %zu others", many), [&](size_t) { busy.run(); }},
               {"256 riders, 100 others", [&](size_t) { full.run(); }}}};
    race.run(run, run.seconds(1));
    run.time("a rider", race.time(0) / PUSHES_A_TRIP / MOST_RIDERS);
    run.at_most("among many / among 100", race.ratio(1, 0), 1.5);
    run.at_most("a rider of 256 / of 8", race.ratio(2, 0), 2.5);
}

static const Scenario scenario("push", "A lift and its riders, among few characters and many",
                               measure);
