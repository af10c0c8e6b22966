#include "server/http/guard.h"

#include <strings.h>

/* ---- Tokens ---- */

/* What follows `scheme` and its spaces, or NULL if the header has another. */
static const char *credentials(const char *header, const char *scheme)
{
    const size_t size = strlen(scheme);
    if (!header || strncasecmp(header, scheme, size) != 0 || header[size] != ' ') return NULL;
    return header + size + strspn(header + size, " ");
}

static bool is_token(const exchange *exchange, const char *given)
{
    return given && tokens_check(&exchange->server->tokens, proto_text_of(given)) >= ACCESS_READ;
}

static bool has_token(const exchange *exchange)
{
    const char *bearer = credentials(exchange_header(exchange, "Authorization"), "Bearer");
    if (bearer) return is_token(exchange, bearer);

    char *password = NULL;
    char *user = MHD_basic_auth_get_username_password(exchange->connection, &password);
    const bool valid = is_token(exchange, password);
    MHD_free(user);
    MHD_free(password);
    return valid;
}

/* ---- Other sites ---- */

static bool ends_with(proto_text name, const char *end)
{
    const size_t size = strlen(end);
    return name.size >= size && strncasecmp(name.data + name.size - size, end, size) == 0;
}

static proto_text without_port(const char *host)
{
    return (proto_text){host, strcspn(host, ":")};
}

/* Anyone can point a public name of theirs at this machine, and a browser then lets their page
 * read all that it serves. Addresses and names outside the public DNS cannot be used that way. */
static bool is_own_host(const char *host, const options *options)
{
    static const char *const private_ends[] = {".localhost", ".local", ".internal", ".svc"};
    const proto_text name = without_port(host);
    if (host[0] == '[' || strspn(host, "0123456789.") == name.size) return true;
    if (!memchr(name.data, '.', name.size)) return true;
    for (size_t i = 0; i < sizeof private_ends / sizeof *private_ends; i++) {
        if (ends_with(name, private_ends[i])) return true;
    }
    const char *const given[] = {options->bind, options->advertise};
    for (size_t i = 0; i < sizeof given / sizeof *given; i++) {
        if (!given[i] || without_port(given[i]).size != name.size) continue;
        if (strncasecmp(given[i], name.data, name.size) == 0) return true;
    }
    return false;
}

/* Following a link is fine. Over plain HTTP a browser says where a request is from only to
 * loopback, so elsewhere the origin tells, but for behind a proxy, which may change the host. */
static bool is_from_other_site(const exchange *exchange, const char *host)
{
    const char *site = exchange_header(exchange, "Sec-Fetch-Site");
    if (site) {
        const char *destination = exchange_header(exchange, "Sec-Fetch-Dest");
        if (destination && strcmp(destination, "document") == 0) return false;
        return strcmp(site, "same-origin") != 0 && strcmp(site, "none") != 0;
    }
    const char *origin = exchange_header(exchange, "Origin");
    if (!origin || tokens_required(&exchange->server->tokens)) return false;
    const char *slashes = strstr(origin, "//");
    return !host || !slashes || strcasecmp(slashes + 2, host) != 0;
}

bool guard_admit(exchange *exchange)
{
    const char *host = exchange_header(exchange, "Host");
    if (is_from_other_site(exchange, host)) {
        return exchange_refuse(exchange, MHD_HTTP_FORBIDDEN, "Other sites' pages may not ask.");
    }
    if (tokens_required(&exchange->server->tokens)) {
        return has_token(exchange) ||
               exchange_refuse(exchange, MHD_HTTP_UNAUTHORIZED,
                               "Give either token, as a Bearer token or as the password.");
    }
    return !host || is_own_host(host, &exchange->server->options) ||
           exchange_refuse(exchange, MHD_HTTP_FORBIDDEN,
                           "With no token set, this server does not answer to a public host name. "
                           "Use its IP address, or start it with a token.");
}
