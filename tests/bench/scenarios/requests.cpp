#include "harness/process.hpp"
#include "scenes/scene.hpp"

#include <algorithm>
#include <cmath>

namespace
{

constexpr size_t DEPTH = 1000; // requests sent before any reply is read
constexpr float REACH = 10;    // of a query's box from its centre

// Requests are encoded beforehand and replies are read afterwards, so that neither is timed. A ping
// ends each lot, and its answer tells that all are in.
struct Pipe {
    Connection &connection;
    std::string ping, pong;
    std::array<std::string, STEPS_A_TURN> lots = {};
    std::string_view replies = {};

    void exchange(size_t step)
    {
        connection.send(lots[step]);
        replies = connection.read_through(pong);
    }
};

// A unit is a metre, at the equator.
std::string degrees(Point point)
{
    return text("%.7f %.7f", point.x / 111226.0, point.y / 111226.0);
}

// Redis parses this form faster than a plain line.
std::string command(const std::string &line)
{
    std::string out = text("*%td\r\n", 1 + std::count(line.begin(), line.end(), ' '));
    for (size_t start = 0, end; start < line.size(); start = end + 1) {
        end = std::min(line.find(' ', start), line.size());
        out += text("$%zu\r\n", end - start) + line.substr(start, end - start) + "\r\n";
    }
    return out;
}

std::string geoadd(uint32_t id, Point pos)
{
    return command(text("GEOADD arena %s %u", degrees(pos).c_str(), id));
}

// Redis holds points, so its box is wider by a mean diameter to find about as many.
std::string geosearch(Point pos)
{
    return command(text("GEOSEARCH arena FROMLONLAT %s BYBOX %g %g m", degrees(pos).c_str(),
                        2 * REACH + 2, 2 * REACH + 2));
}

// The ids in all of Carom's replies.
size_t carom_hits(std::string_view replies)
{
    size_t hits = 0, offset = 0;
    msgpack_unpacked message;
    msgpack_unpacked_init(&message);
    while (msgpack_unpack_next(&message, replies.data(), replies.size(), &offset) > 0) {
        require(Reply(message.data).at(2).is_nil(), "Carom refused a request");
        const msgpack_object &result = message.data.via.array.ptr[3];
        if (result.type == MSGPACK_OBJECT_ARRAY) hits += result.via.array.size;
    }
    msgpack_unpacked_destroy(&message);
    return hits;
}

void check(const Pipe &carom, const Pipe &redis)
{
    require(redis.replies.find('-') == std::string_view::npos, "Redis refused a request");
    double ours = double(carom_hits(carom.replies));
    double theirs = double(std::count(redis.replies.begin(), redis.replies.end(), '$'));
    require(std::abs(ours - theirs) <= 0.1 * theirs, "Carom and Redis find unlike numbers");
}

} // namespace

static void measure(Run &run)
{
    OneCore one_core;
    Served server(run);
    Folder folder;
    int port = free_port();
    Process process({"redis-server", "--bind", "127.0.0.1", "--port", std::to_string(port),
                     "--save", "", "--dir", folder.path},
                    folder.path + "/log");
    require(process.comes_to_listen(port), "redis-server did not start");
    Connection connection(port);
    Pipe carom{server.connection, "", "\xA4pong"}, redis{connection, command("PING"), "+PONG\r\n"};
    encode(carom.ping, "ping", "", Map{});

    Scene scene = make_arena(run.bodies(10000), run.options.seed);
    load(server.connection, "arena", scene, world_settings(run));
    for (size_t i = 0; i < scene.circles.size(); i++)
        redis.lots[0] += geoadd(scene.circle_ids[i], scene.circles[i].pos);
    redis.lots[0] += redis.ping;
    redis.exchange(0);

    auto write_move = [&](size_t step) {
        size_t body = scene.random.below(scene.circles.size());
        Point pos = scene.nudge(body);
        encode(carom.lots[step], "move", "arena",
               Map{{"id", scene.circle_ids[body]}, {"pos", vec(pos)}});
        redis.lots[step] += geoadd(scene.circle_ids[body], pos);
    };
    auto write_query = [&](size_t step) {
        Point pos = scene.point_in(scene.extent);
        encode(carom.lots[step], "query", "arena", Map{{"box", box_probe(pos, REACH)}});
        redis.lots[step] += geosearch(pos);
    };
    auto compare = [&](const char *ours, const char *theirs,
                       const std::function<void(size_t)> &write) {
        Race race{
            {{text("%zu of Carom's %s", DEPTH, ours), [&](size_t step) { carom.exchange(step); }},
             {text("%zu of Redis's %s", DEPTH, theirs),
              [&](size_t step) { redis.exchange(step); }}}};
        race.prepare = [&] {
            carom.lots = redis.lots = {};
            for (size_t step = 0; step < STEPS_A_TURN; step++) {
                for (size_t i = 0; i < DEPTH; i++) write(step);
                carom.lots[step] += carom.ping;
                redis.lots[step] += redis.ping;
            }
        };
        race.check = [&] { check(carom, redis); };
        race.run(run, run.seconds(2));
        run.at_least("Redis / Carom", race.ratio(1, 0), 5);
    };
    compare("move", "GEOADD", write_move);
    compare("query", "GEOSEARCH", write_query);
}

static const Scenario scenario("requests",
                               "Single moves and queries, pipelined, beside Redis's GEO commands",
                               measure);
