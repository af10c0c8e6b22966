// A one-member etcd on loopback, for the servers of a scenario to join.
#ifndef CAROM_BENCH_ETCD_HPP
#define CAROM_BENCH_ETCD_HPP

#include "harness/process.hpp"

struct Etcd {
    Etcd();
    std::vector<std::string> flags_for(const char *node_name) const;

    int port;
    Folder data;
    Process process;
};

#endif
