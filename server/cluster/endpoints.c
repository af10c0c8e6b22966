#include "server/cluster/endpoints.h"

#include <arpa/inet.h>
#include <curl/curl.h>
#include <stdio.h>
#include <string.h>

#include "proto/wire/text.h"
#include "server/base/log.h"

static bool is_address(const char *host)
{
    struct in_addr address;
    return *host == '[' || inet_pton(AF_INET, host, &address) == 1;
}

static bool read_host(endpoint *endpoint)
{
    char *host = NULL, *port = NULL;
    CURLU *url = curl_url();
    CURLUcode code =
        url ? curl_url_set(url, CURLUPART_URL, endpoint->url, 0) : CURLUE_OUT_OF_MEMORY;
    if (!code) code = curl_url_get(url, CURLUPART_HOST, &host, 0);
    if (!code) code = curl_url_get(url, CURLUPART_PORT, &port, CURLU_DEFAULT_PORT);
    if (!code && !is_address(host)) {
        snprintf(endpoint->authority, sizeof endpoint->authority, "%s:%s", host, port);
        endpoint->resolver = resolver_open(host);
        if (!endpoint->resolver) code = CURLUE_OUT_OF_MEMORY;
    }
    curl_free(port);
    curl_free(host);
    curl_url_cleanup(url);
    if (code) {
        log_line(LOG_ERROR, "--etcd: cannot use %s: %s",
                 proto_quote(proto_text_of(endpoint->url)).text, curl_url_strerror(code));
    }
    return !code;
}

static bool read_endpoint(endpoint *endpoint, proto_text given, bool wants_tls)
{
    char text[ENDPOINT_MAX_URL - 8];
    while (given.size && given.data[given.size - 1] == '/') given.size--;
    snprintf(text, sizeof text, "%.*s", (int)given.size, given.data);
    const char *scheme = wants_tls ? "https://" : "http://";
    char *url = endpoint->url;
    snprintf(url, sizeof endpoint->url, "%s%s", strstr(text, "://") ? "" : scheme, text);

    const bool secure = strncmp(url, "https://", strlen("https://")) == 0;
    const bool plain = strncmp(url, "http://", strlen("http://")) == 0;
    if (strchr(url, '@')) {
        log_line(LOG_ERROR, "--etcd: give the user with --etcd-user, not in a URL");
    } else if (given.size >= sizeof text || !(secure || plain)) {
        log_line(LOG_ERROR, "--etcd: %s is no http or https URL", proto_quote(given).text);
    } else if (plain && wants_tls) {
        log_line(LOG_ERROR, "--etcd: %s must be https, since a certificate is given", url);
    } else {
        return read_host(endpoint);
    }
    return false;
}

bool endpoints_open(endpoint_list *list, const options *options)
{
    const bool wants_tls = options->etcd_ca_file || options->etcd_cert_file;
    const char *next = options->etcd;
    while (*(next += strspn(next, ", ")) && list->count < MAX_ENDPOINTS) {
        const proto_text given = {next, strcspn(next, ", ")};
        if (!read_endpoint(&list->items[list->count++], given, wants_tls)) return false;
        next += given.size;
    }
    if (list->count && !*next) return true;
    log_line(LOG_ERROR, "--etcd takes 1 to %d URLs with commas in between", MAX_ENDPOINTS);
    return false;
}

void endpoints_close(endpoint_list *list)
{
    for (size_t i = 0; i < list->count; i++) {
        if (list->items[i].resolver) resolver_close(list->items[i].resolver);
    }
}
