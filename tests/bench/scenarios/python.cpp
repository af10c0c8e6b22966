#include "harness/process.hpp"

#include <filesystem>

static const char ENVIRONMENT[] = "build/tools/shapely";

// Debian 12 has only Shapely 1, so Python comes from conda-forge along with Shapely 2.
static std::string python_with_shapely()
{
    std::string prefix = std::filesystem::absolute(ENVIRONMENT), python = prefix + "/bin/python";
    if (std::filesystem::exists(python)) return python;
    int status = Process({"micromamba", "create", "--quiet", "--yes", "--prefix", prefix,
                          "--override-channels", "--channel", "conda-forge", "python=3.12",
                          "shapely>=2", "numpy", "msgpack-python"})
                     .wait();
    if (status == 127) {
        skip(
            text("this needs Shapely 2: put micromamba on PATH to get it from conda-forge, or make "
                 "%s a Python environment with shapely, numpy and msgpack",
                 ENVIRONMENT));
    }
    require(status == 0, "micromamba could not install Shapely 2");
    return python;
}

static void measure(Run &run)
{
    std::string python = python_with_shapely();
    OneCore one_core;
    Server server(run);
    int status = Process({"env", "PYTHONPATH=clients/python/src", python, "-B", "-u",
                          "tests/bench/python/arena.py", text("127.0.0.1:%d", server.port),
                          std::to_string(run.bodies(10000)), std::to_string(run.seconds(3)),
                          std::to_string(run.options.seed), run.options.index})
                     .wait();
    require(status == 0, "a bound was missed, or an answer was wrong");
}

static const Scenario scenario("python", "The arena tick from Python, beside Shapely's STRtree",
                               measure);
