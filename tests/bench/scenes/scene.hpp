// 2D scenes of moving circles among static walls, and the tick that is played on them: move every
// circle, find all pairs, cast rays for their closest hits, and query boxes.
#ifndef CAROM_BENCH_SCENE_HPP
#define CAROM_BENCH_SCENE_HPP

#include "harness/bench.hpp"
#include "harness/wire.hpp"

#include <array>
#include <deque>

constexpr uint32_t NO_BODY = 0xFFFFFFFF;

struct Point {
    float x, y;
};

struct Box {
    Point min, max;
};

struct Circle {
    Point pos, velocity;
    float radius;
    Box home; // it bounces about in here
};

struct Wall {
    Point pos, half;
    float angle, cos, sin;
};

// The input of one tick. Rays end at t = 1, and pass out of a body that they start in.
struct Frame {
    std::vector<Point> pos, origins, dirs;
    std::vector<Box> boxes;
};
using Frames = std::array<Frame, STEPS_A_TURN>;

// The output of one tick, in the form of the server's columns. Carom's name bodies by id; a peer's
// by number, with the circles before the walls.
struct Answers {
    std::vector<uint32_t> pairs, ray_hits, box_counts, box_hits;
    std::vector<float> ray_t;
    std::vector<Point> ray_normals;
};

struct Scene {
    explicit Scene(uint64_t seed) : random(seed)
    {
    }

    std::vector<Circle> circles;
    std::vector<Wall> walls;
    std::vector<uint32_t> circle_ids, wall_ids;
    Box extent{};
    float unit = 1; // rays are 100 of these long, and boxes 40 wide
    size_t probes = 1000;
    double probes_on_circles = 0; // this share starts where a circle is, and the rest anywhere
    Random random;

    Point point_in(const Box &box);
    void add_circle(float radius, const Box &home);
    void add_wall(Point pos, Point half, float angle);

    Point nudge(size_t circle); // a step on
    void move(size_t count, std::vector<Point> &pos);
    void advance(Frame &frame);
    void advance(Frames &frames);
};

// Circles of radius 0.5 to 1.5, one to 100 square units, moving up to 1 a tick.
Scene make_arena(size_t bodies, uint64_t seed);

// Half are turned walls 2 to 40 long. Of the circles 70% keep to six crowds, 5% are tiny and 1%
// huge.
Scene make_town(size_t bodies, uint64_t seed);

Point heading(Random &random, float length);
Value vec(Point point);
Value box_probe(Point centre, float half);

// For insert_many: the scene's bodies from number `first` up to `end`.
List bodies_of(const Scene &scene, size_t first, size_t end);

// Creates `world` with `settings`, and fills it.
void load(Connection &connection, const std::string &world, const Scene &scene, Map settings);

// The keys of `create` that the command line asks for.
Map world_settings(const Run &run);

Value move_op(const Scene &scene, const Frame &frame);
Map ray_args(const Frame &frame);

// Moves the first `count` circles a step on, and no others.
void move_some(Connection &connection, const std::string &world, Scene &scene, size_t count);

// One batch: encoding, the round trip, and decoding.
void play(Connection &connection, const std::string &world, const Scene &scene, const Frame &frame,
          Answers &answers);

// Worlds that hold one scene and play the same ticks, to be raced against each other.
class Stage
{
  public:
    Stage(Connection &connection, Scene scene);

    // Loads a world, which becomes the race's next contender under that name.
    void add(const std::string &world, Map settings);
    void add(Connection &server, const std::string &world, Map settings);

    Connection &connection;
    Scene scene;
    Frames frames;
    Race race; // fails if two worlds answer differently

  private:
    std::deque<Answers> last_answers;
};

#endif
