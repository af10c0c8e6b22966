#include "peers/peer.hpp"

#include "harness/process.hpp"

void Peer::play(const Frame &frame, Answers &answers)
{
    place_discs(scene, frame, discs);
    Tests tests{scene, frame, discs.data()};
    answers.pairs.clear();
    move_and_pair(tests, answers.pairs);

    answers.ray_hits.clear();
    answers.ray_t.clear();
    answers.ray_normals.clear();
    for (size_t ray = 0; ray < frame.origins.size(); ray++) {
        Tests::Hit best;
        cast(tests, ray, best);
        answers.ray_hits.push_back(best.body);
        answers.ray_t.push_back(best.t);
        answers.ray_normals.push_back({best.normal.x, best.normal.y});
    }

    found.resize(scene.circles.size() + scene.walls.size() + 1);
    answers.box_counts.clear();
    answers.box_hits.clear();
    for (const Box &box : frame.boxes) {
        Hits hits{found.data()};
        query(tests, box, hits);
        answers.box_hits.insert(answers.box_hits.end(), found.data(), hits.next);
        answers.box_counts.push_back(uint32_t(hits.next - found.data()));
    }
}

Box box_around(Point centre, float radius)
{
    return {{centre.x - radius, centre.y - radius}, {centre.x + radius, centre.y + radius}};
}

Box box_around(const Wall &wall)
{
    float x = std::abs(wall.cos) * wall.half.x + std::abs(wall.sin) * wall.half.y;
    float y = std::abs(wall.sin) * wall.half.x + std::abs(wall.cos) * wall.half.y;
    return {{wall.pos.x - x, wall.pos.y - y}, {wall.pos.x + x, wall.pos.y + y}};
}

namespace
{

struct Library {
    const char *name; // the setting follows it
    std::unique_ptr<Peer> (*make)(const Scene &, float);
    std::vector<float> settings;
};

// Tries a setting on a copy of the scene, for long enough that fattened boxes get outgrown.
double trial(const Library &library, float setting, Scene scene)
{
    std::unique_ptr<Peer> peer = library.make(scene, setting);
    Frame frame;
    Answers answers;
    double total = 0;
    for (size_t tick = 0; tick < 2 + 2 * STEPS_A_TURN; tick++) {
        scene.advance(frame);
        double taken = time_of([&] { peer->play(frame, answers); });
        if (tick >= 2) total += taken;
    }
    return total;
}

float best_setting(const Library &library, const Scene &scene)
{
    std::vector<std::pair<double, float>> tried;
    tried.reserve(library.settings.size());
    for (float setting : library.settings)
        tried.emplace_back(trial(library, setting, scene), setting);
    return std::min_element(tried.begin(), tried.end())->second;
}

} // namespace

static double race_peers(const Run &run, Scene &scene)
{
    const Library libraries[] = {
        {"Box2D tree, lookahead ", make_box2d, {6, 13}},
        {"Chipmunk tree, lookahead ", make_chipmunk_tree, {3, 6, 13}},
        {"Chipmunk hash, cell ", make_chipmunk_hash, {8, 12, 16, 22}},
    };
    OneCore one_core;
    Server server(run);
    Connection connection(server.port);
    load(connection, "scene", scene, world_settings(run));

    Frames frames;
    std::array<Answers, STEPS_A_TURN> answers[1 + std::size(libraries)];
    Race race;
    race.contenders.push_back({"Carom over TCP", [&](size_t step) {
                                   play(connection, "scene", scene, frames[step], answers[0][step]);
                               }});
    for (const Library &library : libraries) {
        float setting = best_setting(library, scene);
        std::shared_ptr<Peer> peer = library.make(scene, setting);
        Answers *own = answers[race.contenders.size()].data();
        race.contenders.push_back(
            {library.name + text("%g, in process", setting),
             [&frames, peer, own](size_t step) { peer->play(frames[step], own[step]); }});
    }
    size_t round = 0;
    race.prepare = [&] { scene.advance(frames); };
    race.check = [&] {
        const auto &peer = answers[1 + round++ % std::size(libraries)];
        for (size_t step = 0; step < STEPS_A_TURN; step++)
            referee(scene, frames[step], answers[0][step], peer[step]);
    };
    race.run(run, run.seconds(5));

    double least = INFINITY;
    for (size_t peer = 1; peer < race.contenders.size(); peer++)
        least = std::min(least, race.ratio(peer, 0));
    return least;
}

void judge_against_peers(Run &run, Scene &scene, double bound)
{
    size_t bodies = scene.circles.size() + scene.walls.size();
    std::string label = text("fastest peer / Carom, %zu bodies", bodies);
    double ratio = race_peers(run, scene);
    if (!run.options.server_flags.empty()) bound = bodies < 10000 ? 0 : 2.5;
    if (run.options.index == "quadtree") bound = bodies < 10000 ? 0 : 1.7;
    if (bound == 0) return run.figure(label, ratio, "x");
    run.at_least(label, ratio, bound);
}
