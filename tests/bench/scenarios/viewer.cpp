// A browser would take both cores, so this makes the page's requests itself, at the page's pace:
// see server/http/viewer/watcher.js.
#include "harness/process.hpp"
#include "scenes/scene.hpp"

#include <algorithm>
#include <atomic>
#include <chrono>
#include <curl/curl.h>
#include <future>
#include <thread>

constexpr double TICK = 1.0 / 60, PAGE_PACE = 1.0 / 25;
constexpr double REST_WATCHING = 9, REST_WAITING = 3;
constexpr size_t HISTORY = 120, TICKS_A_TURN = 30;

static void rest_until(double time)
{
    std::this_thread::sleep_for(std::chrono::duration<double>(time - now()));
}

class Page
{
  public:
    explicit Page(int port) : port(port)
    {
        curl_easy_setopt(curl.get(), CURLOPT_HTTPHEADER, headers.get());
        curl_easy_setopt(curl.get(), CURLOPT_PROXY, "");
        curl_easy_setopt(curl.get(), CURLOPT_WRITEFUNCTION, keep);
        curl_easy_setopt(curl.get(), CURLOPT_WRITEDATA, &body);
        curl_easy_setopt(curl.get(), CURLOPT_FAILONERROR, 1L);
    }

    // Returns the seconds for which the world was held.
    double ask(const std::string &route)
    {
        std::string address = text("http://127.0.0.1:%d/viewer/", port) + route;
        body.clear();
        curl_easy_setopt(curl.get(), CURLOPT_URL, address.c_str());
        if (curl_easy_perform(curl.get()) != CURLE_OK) fail("the server refused " + route);
        curl_header *timing;
        if (curl_easy_header(curl.get(), "Server-Timing", 0, CURLH_HEADER, -1, &timing)) return 0;
        return strtod(strchr(timing->value, '=') + 1, nullptr) / 1000;
    }

    std::string body;

  private:
    static size_t keep(char *bytes, size_t /*one*/, size_t size, void *body)
    {
        static_cast<std::string *>(body)->append(bytes, size);
        return size;
    }

    int port;
    std::unique_ptr<CURL, void (*)(CURL *)> curl{curl_easy_init(), curl_easy_cleanup};
    std::unique_ptr<curl_slist, void (*)(curl_slist *)> headers{
        curl_slist_append(nullptr, "Carom-Viewer: 1"), curl_slist_free_all};
};

// The whole arena is in view with its contacts, a body is picked, and a ray crosses it all.
static std::string frame_of(const Box &extent)
{
    double pixel = double(extent.max.y - extent.min.y) / 900;
    return text("frame?world=match&sensors=true&contacts=true&selected=1&width=1800&height=1000"
                "&left=%f&top=%f&pixel=%f",
                double(extent.min.x) - 50 * pixel, double(extent.min.y) - 50 * pixel, pixel) +
           text("&calls=[[%%22ray%%22,%%22raycast%%22,{%%22mode%%22:%%22all%%22,"
                "%%22origin%%22:[%f,%f],%%22to%%22:[%f,%f]}]]",
                double(extent.min.x), double(extent.min.y), double(extent.max.x),
                double(extent.max.y));
}

struct Watcher {
    const char *name;
    std::function<std::string(size_t frame)> route; // null for nobody
    double rest;
    std::vector<double> ticks = {}, ratios = {}, holds = {};
};

// Plays at 60 Hz while the watcher asks for frames, and returns the median tick.
static double take_turn(Page &page, Watcher &watcher, const std::function<double()> &tick)
{
    std::atomic<bool> over{false};
    auto watching = std::async(std::launch::async, [&] {
        while (watcher.route && !over) {
            double started = now();
            watcher.holds.push_back(page.ask(watcher.route(watcher.holds.size())));
            rest_until(std::max(started + PAGE_PACE, now() + watcher.rest * watcher.holds.back()));
        }
    });
    std::vector<double> times;
    try {
        for (double due = now(); times.size() < TICKS_A_TURN; rest_until(due += TICK))
            times.push_back(tick());
    } catch (...) {
        over = true;
        throw;
    }
    over = true;
    watching.get();
    watcher.ticks.insert(watcher.ticks.end(), times.begin(), times.end());
    return median(times);
}

static void measure(Run &run)
{
    int port = free_port();
    Served server(run, {"--http-port", std::to_string(port)});
    Scene scene = make_arena(run.bodies(10000), run.options.seed);
    Map settings = world_settings(run);
    settings.emplace_back("history", HISTORY);
    load(server.connection, "match", scene, settings);
    Frame frame;
    Answers answers;
    auto tick = [&] {
        scene.advance(frame);
        return time_of([&] {
            play(server.connection, "match", scene, frame, answers);
            server.connection.call("tick", "match");
        });
    };
    for (size_t i = 0; i < HISTORY; i++) tick();

    Page page(port);
    run.time("pausing holds the match once for", page.ask("pause?world=match"));
    std::string live = frame_of(scene.extent);
    std::string paused = live + "&copy=" + page.body.substr(page.body.find(": \"") + 3, 32);
    Watcher alone{"unwatched", nullptr, 0};
    Watcher watchers[] = {
        {"live", [&](size_t) { return live; }, REST_WATCHING},
        {"paused and scrubbing",
         [&](size_t n) { return paused + text("&at=%zu.5", 1 + n * 7 % (HISTORY - 1)); },
         REST_WAITING}};
    for (double end = now() + run.seconds(15); now() < end;) {
        double usual = take_turn(page, alone, tick);
        for (Watcher &watcher : watchers)
            watcher.ratios.push_back(take_turn(page, watcher, tick) / usual);
    }
    run.time("the median tick, unwatched", median(alone.ticks));
    for (Watcher &watcher : watchers) {
        run.time(text("the median tick, %s", watcher.name), median(watcher.ticks));
        run.time("  a frame takes", median(watcher.holds));
        run.at_most("  watched / unwatched", median(watcher.ratios), 1.1);
    }
}

static const Scenario
    scenario("viewer", "How much a viewer, live or paused, delays the arena's tick", measure);
