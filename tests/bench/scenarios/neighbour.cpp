#include "harness/process.hpp"
#include "scenes/scene.hpp"

#include <algorithm>
#include <chrono>
#include <future>
#include <thread>

constexpr size_t MATCH_BODIES = 200, CROWD = 20000, HEAVY_OPS = 200000, ROUNDS = 5;
constexpr uint32_t SIDE = 1000; // squares, of two triangles each: the most that a mesh may have
constexpr double FRAME = 1.0 / 60;

struct Match {
    Match(const Run &run, int port, size_t number)
        : connection(port), name(text("match-%zu", number)),
          scene(make_arena(MATCH_BODIES, run.options.seed + number))
    {
        load(connection, name, scene, world_settings(run));
    }
    Connection connection;
    std::string name;
    Scene scene;
    Frame frame;
    Answers answers;
};

using Matches = std::vector<std::unique_ptr<Match>>;

// An equal mesh would be found and shared, so each round has its own.
static std::string largest_mesh(size_t round)
{
    std::vector<float> vertices;
    std::vector<uint32_t> indices;
    for (uint32_t z = 0; z <= SIDE; z++) {
        for (uint32_t x = 0; x <= SIDE; x++) {
            vertices.insert(vertices.end(),
                            {float(x), float((x * 7 + z * 3 + round) % 5), float(z)});
            uint32_t near = z * (SIDE + 1) + x, far = near + SIDE + 1;
            if (x == SIDE || z == SIDE) continue;
            indices.insert(indices.end(), {near, near + 1, far, near + 1, far + 1, far});
        }
    }
    Map mesh{{"type", "mesh"}, {"vertices", vertices}, {"indices", indices}};
    std::string request;
    encode(request, "insert", "level", Map{{"id", 1}, {"shape", mesh}, {"replace", true}});
    return request;
}

// It runs until the default --max-work is used up.
static std::string heaviest_batch(size_t /*round*/)
{
    Map everywhere{{"box", List{List{-1e6, -1e6}, List{1e6, 1e6}}}, {"limit", 1}};
    std::string request;
    encode(request, "batch", "crowd",
           Map{{"ops", List(HEAVY_OPS, List{"query", everywhere})}, {"stop_on_error", true}});
    return request;
}

// Plays at 60 Hz until `work` is done, and returns the longest that a match waited for its tick.
static double worst_wait(Matches &matches, const std::function<void()> &work)
{
    auto working = std::async(std::launch::async, work);
    double worst = 0, rest;
    do {
        double due = now() + FRAME;
        for (auto &match : matches) {
            match->scene.advance(match->frame);
            worst = std::max(worst, time_of([&] {
                                 play(match->connection, match->name, match->scene, match->frame,
                                      match->answers);
                             }));
        }
        rest = std::max(0.0, due - now());
    } while (working.wait_for(std::chrono::duration<double>(rest)) != std::future_status::ready);
    working.get();
    return worst;
}

static void measure_beside(Run &run, Matches &matches, Connection &heavy, const std::string &name,
                           std::string (*make_request)(size_t round))
{
    std::vector<std::string> requests;
    while (requests.size() < ROUNDS) requests.push_back(make_request(requests.size()));
    std::vector<double> times;
    double worst = worst_wait(matches, [&] {
        for (const std::string &request : requests) {
            times.push_back(time_of([&] {
                heavy.send(request);
                heavy.receive();
            }));
        }
    });
    run.time(name, median(times));
    run.time("  the matches' worst wait", worst);
    run.at_most("  worst wait / the request", worst / median(times), 0.05);
}

static void measure(Run &run)
{
    Served server(run);
    Connection &heavy = server.connection;
    heavy.call("create", "level", Map{{"dims", 3}});
    load(heavy, "crowd", make_arena(CROWD, run.options.seed), world_settings(run));

    // Clients go to the loops in turn, so two of these share the heavy client's.
    Matches matches;
    auto loops = size_t(heavy.call("info")["threads"].number());
    while (matches.size() < 2 * loops)
        matches.push_back(std::make_unique<Match>(run, server.port, matches.size()));

    run.time("the matches' worst wait, left alone",
             worst_wait(matches, [] { std::this_thread::sleep_for(std::chrono::seconds(2)); }));
    measure_beside(run, matches, heavy, "inserting 2,000,000 triangles", largest_mesh);
    measure_beside(run, matches, heavy, "a batch that uses all its work", heaviest_batch);
}

static const Scenario
    scenario("neighbour", "How long the largest mesh and batch hold up matches at 60 Hz", measure);
