#include "server/cluster/etcd.h"

#include <curl/curl.h>
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>
#include <uv.h>

#include "server/base/clock.h"
#include "server/base/log.h"
#include "server/base/secret.h"
#include "server/cluster/endpoints.h"

enum {
    MAX_IDLE_HANDLES = 24,
    MAX_TOKEN = 4096,
    MAX_REPLY = 16 << 20,
    LOGIN_TIMEOUT_MS = 5000, /* etcd hashes passwords slowly on purpose */
};

enum {
    GRPC_INVALID_ARGUMENT = 3,
    GRPC_PERMISSION_DENIED = 7,
    GRPC_RESOURCE_EXHAUSTED = 8,
    GRPC_UNAUTHENTICATED = 16,
};

struct etcd {
    const options *options;
    const atomic_bool *stopping;
    secret password;
    endpoint_list endpoints;
    atomic_size_t preferred;
    atomic_bool reachable;
    atomic_bool lagging; /* since an etcd_try went unanswered, no request has been */

    uv_mutex_t mutex;             /* for the rest */
    CURL *idle[MAX_IDLE_HANDLES]; /* each keeps its connections open */
    size_t idle_count;
    char token[MAX_TOKEN];
};

/* One HTTP request to one endpoint. */
typedef struct attempt {
    const char *root, *path; /* joined, they follow the endpoint's URL */
    const char *body;        /* NULL for a GET */
    long timeout_ms;
    bool once;
    bool hurried; /* it must wait for nothing else */

    bool sent, timed_out, needs_login;
    char *reply; /* the caller frees it */
    size_t size;
} attempt;

int64_t etcd_integer(const json_t *object, const char *key)
{
    const json_t *value = json_object_get(object, key);
    if (json_is_string(value)) return strtoll(json_string_value(value), NULL, 10);
    return json_integer_value(value);
}

json_t *etcd_integer_of(int64_t value)
{
    return json_sprintf("%" PRId64, value);
}

bool etcd_is_reachable(const etcd *etcd)
{
    return etcd->reachable;
}

/* ---- HTTP ---- */

static size_t on_bytes(const char *bytes, size_t one, size_t size, void *user)
{
    (void)one;
    attempt *attempt = user;
    char *grown =
        attempt->size + size < MAX_REPLY ? realloc(attempt->reply, attempt->size + size + 1) : NULL;
    if (!grown) return 0;
    memcpy(grown + attempt->size, bytes, size);
    attempt->reply = grown;
    attempt->size += size;
    grown[attempt->size] = '\0';
    return size;
}

/* Left to itself, libcurl sends a request again if a kept connection closes without an answer. */
static int on_sending(void *user, char *remote, char *local, int remote_port, int local_port)
{
    (void)remote, (void)local, (void)remote_port, (void)local_port;
    attempt *attempt = user;
    if (attempt->sent && attempt->once) return CURL_PREREQFUNC_ABORT;
    attempt->sent = true;
    return CURL_PREREQFUNC_OK;
}

static CURL *take_handle(etcd *etcd)
{
    uv_mutex_lock(&etcd->mutex);
    CURL *curl = etcd->idle_count ? etcd->idle[--etcd->idle_count] : NULL;
    uv_mutex_unlock(&etcd->mutex);
    if (curl || !(curl = curl_easy_init())) return curl;

    const options *options = etcd->options;
    curl_easy_setopt(curl, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(curl, CURLOPT_PROXY, "");
    curl_easy_setopt(curl, CURLOPT_HTTP_VERSION, (long)CURL_HTTP_VERSION_1_1);
    curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, on_bytes);
    curl_easy_setopt(curl, CURLOPT_PREREQFUNCTION, on_sending);
    curl_easy_setopt(curl, CURLOPT_SSLCERT, options->etcd_cert_file);
    curl_easy_setopt(curl, CURLOPT_SSLKEY, options->etcd_key_file);
    if (options->etcd_ca_file) {
        curl_easy_setopt(curl, CURLOPT_CAINFO, options->etcd_ca_file);
        curl_easy_setopt(curl, CURLOPT_CAPATH, NULL);
    }
    return curl;
}

static void give_handle(etcd *etcd, CURL *curl)
{
    uv_mutex_lock(&etcd->mutex);
    const bool kept = etcd->idle_count < MAX_IDLE_HANDLES;
    if (kept) etcd->idle[etcd->idle_count++] = curl;
    uv_mutex_unlock(&etcd->mutex);
    if (!kept) curl_easy_cleanup(curl);
}

/* After one connection has failed, each of the others could cost a request its timeout. */
static void close_idle_handles(etcd *etcd)
{
    CURL *idle[MAX_IDLE_HANDLES];
    uv_mutex_lock(&etcd->mutex);
    size_t count = etcd->idle_count;
    memcpy(idle, etcd->idle, sizeof idle);
    etcd->idle_count = 0;
    uv_mutex_unlock(&etcd->mutex);
    while (count) curl_easy_cleanup(idle[--count]);
}

static struct curl_slist *make_headers(etcd *etcd)
{
    char authorization[MAX_TOKEN + 20];
    uv_mutex_lock(&etcd->mutex);
    /* libcurl leaves out a header that has no value. */
    snprintf(authorization, sizeof authorization, "Authorization: %s", etcd->token);
    uv_mutex_unlock(&etcd->mutex);

    /* With `hasleader`, a member that is cut off says so instead of waiting. */
    const char *const lines[] = {"Content-Type: application/json", "Expect:", authorization,
                                 "Grpc-Metadata-Hasleader: true"};
    struct curl_slist *headers = NULL;
    for (size_t i = 0; i < sizeof lines / sizeof *lines; i++) {
        struct curl_slist *longer = curl_slist_append(headers, lines[i]);
        if (!longer) {
            curl_slist_free_all(headers);
            return NULL;
        }
        headers = longer;
    }
    return headers;
}

static void explain(etcd_failure *failure, bool refused, const endpoint *endpoint,
                    const char *cause)
{
    failure->refused = refused;
    failure->away = true;
    snprintf(failure->reason, sizeof failure->reason, "%.80s: %.*s", endpoint->url,
             (int)strcspn(cause, "\n"), cause);
    /* The reason goes to clients, and a proxy's error page may hold anything. */
    failure->reason[proto_utf8_prefix(proto_text_of(failure->reason))] = '\0';
}

/* A stream, such as that of lease/keepalive, wraps each result or error in one more object. */
static json_t *read_reply(attempt *attempt, const endpoint *endpoint, etcd_failure *failure)
{
    const char *text = attempt->reply ? attempt->reply : "an empty answer";
    json_t *whole = json_loads(text, JSON_DISABLE_EOF_CHECK, NULL);
    json_t *inner = json_object_get(whole, "result");
    if (!inner) inner = json_object_get(whole, "error");
    json_t *reply = json_is_object(inner) ? inner : whole;

    if (json_object_get(reply, "header")) {
        json_incref(reply);
    } else {
        const char *message = json_string_value(json_object_get(reply, "message"));
        const int64_t code = etcd_integer(reply, "code") | etcd_integer(reply, "grpc_code");
        if (!message) message = text;
        /* A token ends with time, with a restart of etcd, and with any change to its users. */
        attempt->needs_login = code == GRPC_UNAUTHENTICATED ||
                               strstr(message, "user name is empty") ||
                               strstr(message, "revision of auth store is old");
        explain(failure, code == GRPC_INVALID_ARGUMENT || code == GRPC_PERMISSION_DENIED, endpoint,
                message);
        /* A full store still renews leases and answers reads. */
        failure->away = code != GRPC_RESOURCE_EXHAUSTED;
        reply = NULL;
    }
    json_decref(whole);
    return reply;
}

/* libcurl gets the addresses from us. Its own look-up would outlast the timeout, and be kept for a
 * minute. */
static CURLcode perform(etcd *etcd, const endpoint *endpoint, const resolution *found,
                        attempt *attempt, char detail[CURL_ERROR_SIZE])
{
    char url[ENDPOINT_MAX_URL + 40], mapping[ENDPOINT_MAX_URL + RESOLVER_MAX_TEXT];
    snprintf(url, sizeof url, "%s%s%s", endpoint->url, attempt->root, attempt->path);
    snprintf(mapping, sizeof mapping, "%s:%s", endpoint->authority, found->addresses);
    struct curl_slist addresses = {mapping, NULL};
    struct curl_slist *headers = make_headers(etcd);
    CURL *curl = headers ? take_handle(etcd) : NULL;

    CURLcode code = curl ? curl_easy_setopt(curl, CURLOPT_URL, url) : CURLE_OUT_OF_MEMORY;
    if (code == CURLE_OK) {
        curl_easy_setopt(curl, CURLOPT_RESOLVE, endpoint->resolver ? &addresses : NULL);
        curl_easy_setopt(curl, CURLOPT_POSTFIELDS, attempt->body);
        if (!attempt->body) curl_easy_setopt(curl, CURLOPT_HTTPGET, 1L);
        curl_easy_setopt(curl, CURLOPT_HTTPHEADER, headers);
        curl_easy_setopt(curl, CURLOPT_TIMEOUT_MS, attempt->timeout_ms);
        curl_easy_setopt(curl, CURLOPT_WRITEDATA, attempt);
        curl_easy_setopt(curl, CURLOPT_PREREQDATA, attempt);
        curl_easy_setopt(curl, CURLOPT_ERRORBUFFER, detail);
        code = curl_easy_perform(curl);
        curl_easy_setopt(curl, CURLOPT_ERRORBUFFER, NULL);
        curl_easy_setopt(curl, CURLOPT_RESOLVE, NULL);
    }
    if (curl) give_handle(etcd, curl);
    curl_slist_free_all(headers);
    if (code != CURLE_OK && !attempt->hurried) close_idle_handles(etcd);
    attempt->timed_out = code == CURLE_OPERATION_TIMEDOUT;
    return code;
}

static void explain_curl(etcd_failure *failure, const endpoint *endpoint, CURLcode code,
                         const char *detail)
{
    const bool refused = code == CURLE_PEER_FAILED_VERIFICATION || code == CURLE_SSL_CERTPROBLEM ||
                         code == CURLE_SSL_CACERT_BADFILE || strstr(detail, "certificate");
    if (!*detail) detail = curl_easy_strerror(code);
    if (code == CURLE_ABORTED_BY_CALLBACK) detail = "the connection closed without an answer";
    explain(failure, refused, endpoint, detail);
}

/* Whether an answer came, of any status. If the name has moved, a request that was refused a
 * connection goes to the new address at once. */
static bool exchange(etcd *etcd, const endpoint *endpoint, attempt *attempt, etcd_failure *failure)
{
    char detail[CURL_ERROR_SIZE] = "";
    resolution found = {0};
    if (endpoint->resolver) {
        found = resolver_get(endpoint->resolver, (uint64_t)attempt->timeout_ms * MILLISECOND);
        if (!*found.addresses) {
            snprintf(detail, sizeof detail, "cannot resolve its name: %s", found.failure);
            explain(failure, false, endpoint, detail);
            attempt->timed_out = true;
            return false;
        }
    }
    CURLcode code = perform(etcd, endpoint, &found, attempt, detail);
    if (code != CURLE_OK && endpoint->resolver && !attempt->hurried) {
        const resolution fresh = resolver_refresh(endpoint->resolver);
        if (!attempt->sent && !attempt->timed_out && strcmp(fresh.addresses, found.addresses)) {
            code = perform(etcd, endpoint, &fresh, attempt, detail);
        }
    }
    if (code != CURLE_OK) explain_curl(failure, endpoint, code, detail);
    return code == CURLE_OK;
}

static json_t *post(etcd *etcd, const endpoint *endpoint, const etcd_request *request, bool hurried,
                    attempt *attempt, etcd_failure *failure)
{
    char *body = json_dumps(request->body, JSON_COMPACT);
    *attempt = (struct attempt){.root = "/v3/",
                                .path = request->path,
                                .body = body,
                                .timeout_ms = request->timeout_ms,
                                .once = request->once,
                                .hurried = hurried};
    json_t *reply = NULL;
    if (!body) {
        explain(failure, false, endpoint, "out of memory");
    } else if (exchange(etcd, endpoint, attempt, failure)) {
        reply = read_reply(attempt, endpoint, failure);
    }
    free(attempt->reply);
    free(body);
    attempt->reply = NULL;
    attempt->body = NULL;
    return reply;
}

/* ---- Versions ---- */

/* Of "3.5.28" or "3.6.0-rc.1", as 3005028. It is 0 for any other text. */
static long version_number(const char *text)
{
    long number = 0;
    for (int part = 0; part < 3; part++) {
        char *end;
        const long value = strtol(text, &end, 10);
        if (end == text || value < 0 || value > 999 || (part < 2 && *end != '.')) return 0;
        number = number * 1000 + value;
        text = end + 1;
    }
    return number;
}

static bool accept_version(endpoint *endpoint, const char *text, etcd_failure *failure)
{
    const long number = text ? version_number(text) : 0;
    char version[24];
    snprintf(version, sizeof version, "%ld.%ld.%ld", number / 1000000 % 1000, number / 1000 % 1000,
             number % 1000);
    if (number && number < version_number("3.4.0")) {
        char cause[80];
        snprintf(cause, sizeof cause, "it is etcd %s, and Carom needs 3.4 or later", version);
        explain(failure, true, endpoint, cause);
        return false;
    }
    const bool first = !atomic_exchange(&endpoint->version_checked, true);
    if (first && number && number < version_number("3.5.28")) {
        log_line(LOG_WARNING,
                 "%s is etcd %s, in which a member that was paused can give a stale answer; "
                 "use 3.5.28 or later",
                 endpoint->url, version);
    }
    return true;
}

/* Before an endpoint's first request. A proxy that passes on nothing but /v3 is taken on trust. */
static bool check_version(etcd *etcd, endpoint *endpoint, long timeout_ms, etcd_failure *failure)
{
    attempt attempt = {.root = "/", .path = "version", .timeout_ms = timeout_ms};
    const bool answered = exchange(etcd, endpoint, &attempt, failure);
    json_t *reply = answered && attempt.reply ? json_loads(attempt.reply, 0, NULL) : NULL;
    const char *version = json_string_value(json_object_get(reply, "etcdserver"));
    const bool hung_up = attempt.sent && !attempt.timed_out && !failure->refused;
    const bool usable = answered ? accept_version(endpoint, version, failure) : hung_up;
    json_decref(reply);
    free(attempt.reply);
    return usable;
}

/* ---- Logging in, and failing over ---- */

static void set_token(etcd *etcd, const char *token)
{
    uv_mutex_lock(&etcd->mutex);
    snprintf(etcd->token, sizeof etcd->token, "%.*s", (int)strcspn(token, "\r\n"), token);
    uv_mutex_unlock(&etcd->mutex);
}

static bool log_in(etcd *etcd, const endpoint *endpoint, etcd_failure *failure)
{
    json_t *body =
        json_pack("{ssss}", "name", etcd->options->etcd_user, "password", etcd->password.text);
    const etcd_request request = {"auth/authenticate", body, false, LOGIN_TIMEOUT_MS};
    attempt attempt;
    set_token(etcd, ""); /* etcd checks an old token even here */
    json_t *reply = post(etcd, endpoint, &request, false, &attempt, failure);
    const char *token = json_string_value(json_object_get(reply, "token"));
    const bool worked = reply != NULL;
    if (token) set_token(etcd, token);
    json_decref(reply);
    json_decref(body);
    return worked;
}

static json_t *ask(etcd *etcd, endpoint *endpoint, const etcd_request *request, bool *sent,
                   etcd_failure *failure)
{
    enum { MAX_LOGINS = 3 }; /* another thread's login may take the token away meanwhile */
    *sent = false;
    if (!endpoint->version_checked &&
        !check_version(etcd, endpoint, request->timeout_ms, failure)) {
        return NULL;
    }
    for (int logins = 0;; logins++) {
        attempt attempt;
        json_t *reply = post(etcd, endpoint, request, false, &attempt, failure);
        *sent = attempt.sent && !attempt.needs_login;
        if (!attempt.needs_login || logins == MAX_LOGINS) return reply;
        if (!etcd->options->etcd_user) {
            explain(failure, true, endpoint, "it wants --etcd-user and --etcd-password-file");
            return NULL;
        }
        if (!log_in(etcd, endpoint, failure)) return NULL;
    }
}

json_t *etcd_call(etcd *etcd, etcd_request request, etcd_failure *failure)
{
    json_t *reply = NULL;
    const size_t first = etcd->preferred;
    const uint64_t slow_from = clock_now() + (uint64_t)request.timeout_ms * MILLISECOND / 2;
    for (size_t step = 0; !reply && step < etcd->endpoints.count; step++) {
        const size_t index = (first + step) % etcd->endpoints.count;
        bool sent;
        reply = ask(etcd, &etcd->endpoints.items[index], &request, &sent, failure);
        etcd->preferred = reply ? index : index + 1;
        if ((sent && request.once) || (*etcd->stopping && clock_now() >= slow_from)) break;
    }
    json_decref(request.body);
    etcd->reachable = reply || !failure->away;
    if (reply) etcd->lagging = false;
    return reply;
}

json_t *etcd_try(etcd *etcd, etcd_request request, etcd_failure *failure)
{
    const endpoint *endpoint = &etcd->endpoints.items[etcd->preferred % etcd->endpoints.count];
    json_t *reply = NULL;
    if (etcd->lagging || !endpoint->version_checked) {
        explain(failure, false, endpoint, "it is slow to answer");
    } else {
        attempt attempt;
        reply = post(etcd, endpoint, &request, true, &attempt, failure);
        if (attempt.timed_out) etcd->lagging = true;
    }
    json_decref(request.body);
    return reply;
}

/* ---- Settings ---- */

static bool is_readable(const char *flag, const char *path)
{
    if (!path || access(path, R_OK) == 0) return true;
    log_line(LOG_ERROR, "%s: cannot read %s: %s", flag, path, strerror(errno));
    return false;
}

static bool read_credentials(etcd *etcd)
{
    const options *options = etcd->options;
    if (!options->etcd_user != !options->etcd_password_file) {
        log_line(LOG_ERROR, "--etcd-user and --etcd-password-file need each other");
        return false;
    }
    if (options->etcd_key_file && !options->etcd_cert_file) {
        log_line(LOG_ERROR, "--etcd-key-file needs --etcd-cert-file");
        return false;
    }
    return is_readable("--etcd-ca-file", options->etcd_ca_file) &&
           is_readable("--etcd-cert-file", options->etcd_cert_file) &&
           is_readable("--etcd-key-file", options->etcd_key_file) &&
           (!options->etcd_user ||
            secret_load(&etcd->password, "--etcd-password-file", options->etcd_password_file));
}

etcd *etcd_open(const options *options, const atomic_bool *stopping)
{
    etcd *etcd = calloc(1, sizeof *etcd);
    if (!etcd || curl_global_init(CURL_GLOBAL_DEFAULT) != CURLE_OK || uv_mutex_init(&etcd->mutex)) {
        log_line(LOG_ERROR, "--etcd: cannot set up libcurl");
        free(etcd);
        return NULL;
    }
    json_object_seed(0); /* before there are threads to race for it */
    etcd->options = options;
    etcd->stopping = stopping;
    if (endpoints_open(&etcd->endpoints, options) && read_credentials(etcd)) return etcd;
    etcd_close(etcd);
    return NULL;
}

void etcd_close(etcd *etcd)
{
    close_idle_handles(etcd);
    endpoints_close(&etcd->endpoints);
    uv_mutex_destroy(&etcd->mutex);
    curl_global_cleanup();
    free(etcd);
}
