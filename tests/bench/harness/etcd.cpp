#include "harness/etcd.hpp"

static std::string url_of(int port)
{
    return text("http://127.0.0.1:%d", port);
}

static std::vector<std::string> etcd_command(int port, const std::string &folder)
{
    const std::string peer = url_of(free_port());
    return {"etcd",
            "--data-dir=" + folder + "/data",
            "--listen-client-urls=" + url_of(port),
            "--advertise-client-urls=" + url_of(port),
            "--listen-peer-urls=" + peer,
            "--initial-advertise-peer-urls=" + peer,
            "--initial-cluster=default=" + peer};
}

Etcd::Etcd() : port(free_port()), process(etcd_command(port, data.path), data.path + "/log")
{
    require(process.comes_to_listen(port), "etcd did not start; is it on PATH?");
}

std::vector<std::string> Etcd::flags_for(const char *node_name) const
{
    return {"--etcd", url_of(port), "--node-name", node_name};
}
