#include "harness/process.hpp"
#include "scenes/scene.hpp"

namespace
{

struct Variant {
    const char *name;
    bool boxes, layers, events;
};

// With layers there are four teams, and each ignores the next.
void load_variant(Connection &connection, const Variant &variant, const Scene &scene)
{
    connection.call("create", variant.name, Map{});
    for (size_t first = 0; first < scene.circles.size(); first += 5000) {
        List bodies;
        for (size_t i = first; i < scene.circles.size() && i < first + 5000; i++) {
            const Circle &circle = scene.circles[i];
            Map shape = variant.boxes ? Map{{"type", "box"}, {"half", vec({circle.radius, 0.8f})}}
                                      : Map{{"type", "circle"}, {"radius", circle.radius}};
            Map body{{"id", scene.circle_ids[i]}, {"pos", vec(circle.pos)}, {"shape", shape}};
            if (variant.layers)
                body.insert(body.end(), {{"layer", 1u << i % 4}, {"mask", ~(1u << (i + 1) % 4)}});
            bodies.push_back(body);
        }
        connection.call("insert_many", variant.name, Map{{"bodies", bodies}});
    }
}

void play_variant(Connection &connection, const Variant &variant, const Scene &scene,
                  const Frame &frame, Answers &answers)
{
    Map rays = ray_args(frame), boxes{{"boxes", frame.boxes}};
    for (Map *args : {&rays, &boxes})
        if (variant.layers) args->emplace_back("mask", 7);
    Reply reply = connection.batch(
        variant.name, {move_op(scene, frame), List{variant.events ? "tick" : "pairs", Map{}},
                       List{"raycast_many", rays}, List{"query_many", boxes}});
    (variant.events ? reply.op(1)["begin"] : reply.op(1)).read(answers.pairs);
    reply.op(2)["ids"].read(answers.ray_hits);
    reply.op(3)["ids"].read(answers.box_hits);
    require(!answers.box_hits.empty(), "the boxes found nothing");
}

} // namespace

static void measure(Run &run)
{
    const Variant variants[] = {{"circles, pairs", false, false, false},
                                {"boxes", true, false, false},
                                {"layers and masks", false, true, false},
                                {"tick", false, false, true},
                                {"boxes, layers and masks, tick", true, true, true}};
    OneCore one_core;
    Served server(run);
    Scene scene = make_arena(run.bodies(10000), run.options.seed);
    Frames frames;
    Answers answers;
    Race race;
    for (const Variant &variant : variants) {
        load_variant(server.connection, variant, scene);
        race.contenders.push_back({variant.name, [&](size_t step) {
                                       play_variant(server.connection, variant, scene, frames[step],
                                                    answers);
                                   }});
    }
    race.prepare = [&] { scene.advance(frames); };
    race.run(run, run.seconds(4));
    for (size_t i = 1; i < std::size(variants); i++)
        run.at_most(text("%s / %s", variants[i].name, variants[0].name), race.ratio(i, 0), 1.5);
}

static const Scenario scenario("variety",
                               "The arena tick with boxes, with layers and masks, and with events",
                               measure);
