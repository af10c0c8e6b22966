#include "server/cluster/etcd.h"

#include <curl/curl.h>
#include <errno.h>
#include <inttypes.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>
#include <uv.h>

#include "server/base/secret.h"
#include "server/base/log.h"

enum {
    MAX_ENDPOINTS = 16,
    MAX_URL = 400,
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
    secret password;
    char endpoints[MAX_ENDPOINTS][MAX_URL];
    size_t endpoint_count;
    atomic_size_t preferred;
    atomic_bool reachable;

    uv_mutex_t mutex;             /* for the rest */
    CURL *idle[MAX_IDLE_HANDLES]; /* each keeps its connections open */
    size_t idle_count;
    char token[MAX_TOKEN];
};

/* One HTTP request to one endpoint. */
typedef struct attempt {
    bool once, sent;
    bool needs_login;
    char *reply;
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

static void explain(etcd_failure *failure, bool refused, const char *endpoint, const char *cause)
{
    failure->refused = refused;
    failure->away = true;
    snprintf(failure->reason, sizeof failure->reason, "%.80s: %.*s", endpoint,
             (int)strcspn(cause, "\n"), cause);
    /* The reason goes to clients, and a proxy's error page may hold anything. */
    failure->reason[proto_utf8_prefix(proto_text_of(failure->reason))] = '\0';
}

/* A stream, such as that of lease/keepalive, wraps each result or error in one more object. */
static json_t *read_reply(attempt *attempt, const char *endpoint, etcd_failure *failure)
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

static json_t *post(etcd *etcd, const char *endpoint, const etcd_request *request, attempt *attempt,
                    etcd_failure *failure)
{
    *attempt = (struct attempt){.once = request->once};
    char url[MAX_URL + 40];
    char detail[CURL_ERROR_SIZE] = "";
    snprintf(url, sizeof url, "%s/v3/%s", endpoint, request->path);
    char *body = json_dumps(request->body, JSON_COMPACT);
    struct curl_slist *headers = make_headers(etcd);
    CURL *curl = body && headers ? take_handle(etcd) : NULL;

    CURLcode code = curl ? curl_easy_setopt(curl, CURLOPT_URL, url) : CURLE_OUT_OF_MEMORY;
    if (code == CURLE_OK) {
        curl_easy_setopt(curl, CURLOPT_POSTFIELDS, body);
        curl_easy_setopt(curl, CURLOPT_HTTPHEADER, headers);
        curl_easy_setopt(curl, CURLOPT_TIMEOUT_MS, request->timeout_ms);
        curl_easy_setopt(curl, CURLOPT_WRITEDATA, attempt);
        curl_easy_setopt(curl, CURLOPT_PREREQDATA, attempt);
        curl_easy_setopt(curl, CURLOPT_ERRORBUFFER, detail);
        code = curl_easy_perform(curl);
        curl_easy_setopt(curl, CURLOPT_ERRORBUFFER, NULL);
    }
    if (curl) give_handle(etcd, curl);
    curl_slist_free_all(headers);
    free(body);

    json_t *reply = NULL;
    if (code == CURLE_OK) {
        reply = read_reply(attempt, endpoint, failure);
    } else if (code == CURLE_ABORTED_BY_CALLBACK) {
        explain(failure, false, endpoint, "the connection closed without an answer");
    } else {
        const bool refused = code == CURLE_PEER_FAILED_VERIFICATION ||
                             code == CURLE_SSL_CERTPROBLEM || code == CURLE_SSL_CACERT_BADFILE ||
                             code == CURLE_URL_MALFORMAT || strstr(detail, "certificate");
        explain(failure, refused, endpoint, *detail ? detail : curl_easy_strerror(code));
    }
    free(attempt->reply);
    attempt->reply = NULL;
    return reply;
}

/* ---- Logging in, and failing over ---- */

static void set_token(etcd *etcd, const char *token)
{
    uv_mutex_lock(&etcd->mutex);
    snprintf(etcd->token, sizeof etcd->token, "%.*s", (int)strcspn(token, "\r\n"), token);
    uv_mutex_unlock(&etcd->mutex);
}

static bool log_in(etcd *etcd, const char *endpoint, etcd_failure *failure)
{
    json_t *body =
        json_pack("{ssss}", "name", etcd->options->etcd_user, "password", etcd->password.text);
    const etcd_request request = {"auth/authenticate", body, false, LOGIN_TIMEOUT_MS};
    attempt attempt;
    set_token(etcd, ""); /* etcd checks an old token even here */
    json_t *reply = post(etcd, endpoint, &request, &attempt, failure);
    const char *token = json_string_value(json_object_get(reply, "token"));
    const bool worked = reply != NULL;
    if (token) set_token(etcd, token);
    json_decref(reply);
    json_decref(body);
    return worked;
}

static json_t *ask(etcd *etcd, const char *endpoint, const etcd_request *request, bool *sent,
                   etcd_failure *failure)
{
    enum { MAX_LOGINS = 3 }; /* another thread's login may take the token away meanwhile */
    for (int logins = 0;; logins++) {
        attempt attempt;
        json_t *reply = post(etcd, endpoint, request, &attempt, failure);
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
    for (size_t step = 0; !reply && step < etcd->endpoint_count; step++) {
        const size_t index = (first + step) % etcd->endpoint_count;
        bool sent;
        reply = ask(etcd, etcd->endpoints[index], &request, &sent, failure);
        etcd->preferred = reply ? index : index + 1;
        if (sent && request.once) break;
    }
    json_decref(request.body);
    etcd->reachable = reply || !failure->away;
    return reply;
}

/* ---- Settings ---- */

static bool wants_tls(const options *options)
{
    return options->etcd_ca_file || options->etcd_cert_file;
}

static bool add_endpoint(etcd *etcd, proto_text given)
{
    char text[MAX_URL - 8];
    while (given.size && given.data[given.size - 1] == '/') given.size--;
    snprintf(text, sizeof text, "%.*s", (int)given.size, given.data);
    const char *scheme = wants_tls(etcd->options) ? "https://" : "http://";
    char *url = etcd->endpoints[etcd->endpoint_count++];
    snprintf(url, MAX_URL, "%s%s", strstr(text, "://") ? "" : scheme, text);

    const bool secure = strncmp(url, "https://", strlen("https://")) == 0;
    const bool plain = strncmp(url, "http://", strlen("http://")) == 0;
    if (strchr(url, '@')) {
        log_line(LOG_ERROR, "--etcd: give the user with --etcd-user, not in a URL");
    } else if (given.size >= sizeof text || !(secure || plain)) {
        log_line(LOG_ERROR, "--etcd: %s is no http or https URL", proto_quote(given).text);
    } else if (plain && wants_tls(etcd->options)) {
        log_line(LOG_ERROR, "--etcd: %s must be https, since a certificate is given", url);
    } else {
        return true;
    }
    return false;
}

static bool read_endpoints(etcd *etcd)
{
    const char *next = etcd->options->etcd;
    while (*(next += strspn(next, ", ")) && etcd->endpoint_count < MAX_ENDPOINTS) {
        const size_t size = strcspn(next, ", ");
        if (!add_endpoint(etcd, (proto_text){next, size})) return false;
        next += size;
    }
    if (etcd->endpoint_count && !*next) return true;
    log_line(LOG_ERROR, "--etcd takes 1 to %d URLs with commas in between", MAX_ENDPOINTS);
    return false;
}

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

etcd *etcd_open(const options *options)
{
    etcd *etcd = calloc(1, sizeof *etcd);
    if (!etcd || curl_global_init(CURL_GLOBAL_DEFAULT) != CURLE_OK || uv_mutex_init(&etcd->mutex)) {
        log_line(LOG_ERROR, "--etcd: cannot set up libcurl");
        free(etcd);
        return NULL;
    }
    json_object_seed(0); /* before there are threads to race for it */
    etcd->options = options;
    if (read_endpoints(etcd) && read_credentials(etcd)) return etcd;
    etcd_close(etcd);
    return NULL;
}

void etcd_close(etcd *etcd)
{
    while (etcd->idle_count) curl_easy_cleanup(etcd->idle[--etcd->idle_count]);
    uv_mutex_destroy(&etcd->mutex);
    curl_global_cleanup();
    free(etcd);
}
