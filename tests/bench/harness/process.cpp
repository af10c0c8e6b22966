#include "harness/process.hpp"

#include <arpa/inet.h>
#include <csignal>
#include <cstring>
#include <fcntl.h>
#include <filesystem>
#include <fstream>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

// The user's own CAROM_ settings, such as a data folder, are not for the servers started here.
static std::vector<char *> child_environment()
{
    std::vector<char *> kept;
    for (char **entry = environ; *entry; entry++)
        if (strncmp(*entry, "CAROM_", 6) != 0 || strncmp(*entry, "CAROM_BIN=", 10) == 0)
            kept.push_back(*entry);
    kept.push_back(nullptr);
    return kept;
}

Process::Process(const std::vector<std::string> &command, const std::string &log)
{
    std::vector<char *> words, environment = child_environment();
    words.reserve(command.size() + 1);
    for (const std::string &word : command) words.push_back(const_cast<char *>(word.c_str()));
    words.push_back(nullptr);
    pid = fork();
    require(pid >= 0, "cannot start a process");
    if (pid > 0) return;

    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (!log.empty()) {
        int file = open(log.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600);
        dup2(file, STDOUT_FILENO);
        dup2(file, STDERR_FILENO);
    }
    execvpe(command.at(0).c_str(), words.data(), environment.data());
    perror(command[0].c_str());
    _exit(127);
}

Process::~Process()
{
    if (running()) kill(pid, SIGTERM);
    for (double deadline = now() + 10; running() && now() < deadline;) usleep(2000);
    if (running()) kill(pid, SIGKILL);
    reap(0);
}

void Process::reap(int options)
{
    int raw;
    if (status < 0 && waitpid(pid, &raw, options) == pid)
        status = WIFEXITED(raw) ? WEXITSTATUS(raw) : 128 + WTERMSIG(raw);
}

bool Process::running()
{
    reap(WNOHANG);
    return status < 0;
}

int Process::wait()
{
    reap(0);
    return status;
}

size_t Process::resident_bytes() const
{
    size_t mapped = 0, resident = 0;
    std::ifstream(text("/proc/%d/statm", pid)) >> mapped >> resident;
    require(resident > 0, "cannot read the memory use of a process");
    return resident * size_t(sysconf(_SC_PAGESIZE));
}

bool Process::comes_to_listen(int port)
{
    for (double deadline = now() + 30; running() && now() < deadline; usleep(5000)) {
        int socket = dial(port);
        if (socket < 0) continue;
        close(socket);
        return true;
    }
    return false;
}

Folder::Folder() : path(std::filesystem::temp_directory_path() / "carom-bench-XXXXXX")
{
    require(mkdtemp(path.data()), "cannot make a temporary folder");
}

Folder::~Folder()
{
    std::error_code ignored;
    std::filesystem::remove_all(path, ignored);
}

int free_port()
{
    sockaddr_in address = loopback(0);
    socklen_t size = sizeof address;
    int holder = socket(AF_INET, SOCK_STREAM, 0);
    bool found = bind(holder, reinterpret_cast<sockaddr *>(&address), size) == 0 &&
                 getsockname(holder, reinterpret_cast<sockaddr *>(&address), &size) == 0;
    close(holder);
    require(found, "cannot find a free port");
    return ntohs(address.sin_port);
}

std::string program(const char *name)
{
    const char *folder = getenv("CAROM_BIN");
    return std::string(folder ? folder : "build/bin") + "/" + name;
}

static std::vector<std::string> server_command(const Run &run, int port,
                                               const std::vector<std::string> &flags)
{
    std::vector<std::string> command{program("carom-server"), "--port", std::to_string(port)};
    command.insert(command.end(), run.options.server_flags.begin(), run.options.server_flags.end());
    command.insert(command.end(), flags.begin(), flags.end());
    return command;
}

Server::Server(const Run &run, const std::vector<std::string> &flags)
    : port(free_port()), process(server_command(run, port, flags), logs.path + "/log")
{
    if (process.comes_to_listen(port)) return;
    std::string log;
    std::getline(std::ifstream(logs.path + "/log"), log, '\0');
    fail("the server did not start: " + log);
}

Served::Served(const Run &run, const std::vector<std::string> &flags)
    : Server(run, flags), connection(port)
{
}

OneCore::OneCore()
{
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET(size_t(sched_getcpu()), &one);
    require(sched_getaffinity(0, sizeof before, &before) == 0 &&
                sched_setaffinity(0, sizeof one, &one) == 0,
            "cannot keep to one core");
}

OneCore::~OneCore()
{
    sched_setaffinity(0, sizeof before, &before);
}
