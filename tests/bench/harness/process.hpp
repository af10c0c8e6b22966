// The programs that a scenario starts. Each is stopped when its object goes, or the benchmark dies.
#ifndef CAROM_BENCH_PROCESS_HPP
#define CAROM_BENCH_PROCESS_HPP

#include "harness/wire.hpp"

#include <sched.h>
#include <sys/types.h>

class Process
{
  public:
    // Looks on PATH. With a `log`, the program's output goes to that file.
    explicit Process(const std::vector<std::string> &command, const std::string &log = "");
    Process(const Process &) = delete;
    ~Process();

    pid_t id() const
    {
        return pid;
    }
    bool running();
    int wait(); // the exit status, or 128 plus the signal
    size_t resident_bytes() const;
    bool comes_to_listen(int port); // false if it ends, or takes too long

  private:
    pid_t pid;
    int status = -1;
    void reap(int options);
};

// A new folder under $TMPDIR, removed with all that it holds.
struct Folder {
    Folder();
    Folder(const Folder &) = delete;
    ~Folder();
    std::string path;
};

int free_port();

// A program of this project, from $CAROM_BIN.
std::string program(const char *name);

// A carom-server on a free loopback port, ready to answer.
struct Server {
    explicit Server(const Run &run, const std::vector<std::string> &flags = {});
    int port;
    Folder logs;
    Process process;
};

// The same, with a connection to it.
struct Served : Server {
    explicit Served(const Run &run, const std::vector<std::string> &flags = {});
    Connection connection;
};

// While this lives, the benchmark and all that it starts share one core, so that a server and its
// client together have no more of the machine than a library in process has.
class OneCore
{
  public:
    OneCore();
    OneCore(const OneCore &) = delete;
    ~OneCore();

  private:
    cpu_set_t before;
};

#endif
