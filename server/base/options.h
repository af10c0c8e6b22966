/* The server's settings, from its flags and the environment. */
#ifndef CAROM_SERVER_BASE_OPTIONS_H
#define CAROM_SERVER_BASE_OPTIONS_H

#include <stdbool.h>
#include <stdint.h>

#define OPTIONS_NO_PORT UINT64_MAX

/* A string is NULL unless it is given or has a default. Times are in seconds. */
typedef struct options {
    const char *bind, *unix_path;
    uint64_t port, http_port; /* 0 takes a free one */
    uint64_t threads;
    bool simd;

    const char *token_file, *read_token_file;
    bool no_auth;

    const char *data_dir;
    uint64_t compact_after; /* bytes that a journal may reach, however small its snapshot */

    uint64_t max_memory; /* 0 for no limit */
    uint64_t max_message, max_work, max_pairs, max_worlds, max_connections;
    double stall_timeout, login_timeout, keepalive, slow_request;

    const char *node_name, *advertise;
    const char *etcd, *etcd_prefix;
    const char *etcd_ca_file, *etcd_cert_file, *etcd_key_file;
    const char *etcd_user, *etcd_password_file;
    uint64_t lease;
} options;

typedef enum options_result {
    OPTIONS_RUN,
    OPTIONS_DONE, /* --help or --version was answered */
    OPTIONS_BAD,  /* the reason is on stderr */
} options_result;

/* Call it once. The strings point into `argv` and the environment. */
options_result options_read(options *options, int argc, char **argv);

#endif
