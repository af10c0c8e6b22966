#include "server/cluster/resolver.h"

#include <netdb.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <uv.h>

#include "server/base/clock.h"

/* From the start of one look-up to the next: while the addresses answer, and while they do not. */
#define REFRESH_INTERVAL (5 * SECOND)
#define RETRY_INTERVAL (100 * MILLISECOND)

/* Well below the shortest timeout of a request, so that other endpoints get their turn. */
#define QUICK_LOOKUP (100 * MILLISECOND)

#define STOP_CHECK (50 * MILLISECOND)

struct resolver {
    uv_mutex_t mutex;
    uv_cond_t finished;
    resolution last;
    uint64_t started_at;
    bool running;
    bool closed; /* while a look-up runs, which then frees this */
    char host[];
};

static void destroy(resolver *resolver)
{
    uv_cond_destroy(&resolver->finished);
    uv_mutex_destroy(&resolver->mutex);
    free(resolver);
}

static resolution look_up(const char *host)
{
    const struct addrinfo wanted = {.ai_socktype = SOCK_STREAM};
    struct addrinfo *found;
    const int failure = getaddrinfo(host, NULL, &wanted, &found);
    if (failure) return (resolution){.failure = gai_strerror(failure)};

    resolution result = {.failure = "it has no address"};
    size_t size = 0;
    for (const struct addrinfo *each = found; each; each = each->ai_next) {
        char text[INET6_ADDRSTRLEN];
        if (getnameinfo(each->ai_addr, each->ai_addrlen, text, sizeof text, NULL, 0,
                        NI_NUMERICHOST))
            continue;
        const size_t room = sizeof result.addresses - size;
        if (room < sizeof text + sizeof ",[]") break;
        size += (size_t)snprintf(result.addresses + size, room,
                                 each->ai_family == AF_INET6 ? "%s[%s]" : "%s%s", size ? "," : "",
                                 text);
    }
    freeaddrinfo(found);
    return result;
}

static void *run_lookup(void *user)
{
    resolver *resolver = user;
    const resolution found = look_up(resolver->host);
    uv_mutex_lock(&resolver->mutex);
    /* A name server that is down must not take a working address away. */
    if (*found.addresses || !*resolver->last.addresses) resolver->last = found;
    resolver->running = false;
    const bool closed = resolver->closed;
    uv_cond_broadcast(&resolver->finished);
    uv_mutex_unlock(&resolver->mutex);
    if (closed) destroy(resolver);
    return NULL;
}

/* With the mutex held. If no thread can be had, a later call tries again. */
static void start_lookup(resolver *resolver, uint64_t interval)
{
    const uint64_t now = clock_now();
    pthread_t thread;
    if (resolver->running || now - resolver->started_at < interval) return;
    resolver->started_at = now;
    resolver->running = pthread_create(&thread, NULL, run_lookup, resolver) == 0;
    if (resolver->running) pthread_detach(thread);
}

/* With the mutex held. Time counts from the look-up's start, so a slow one delays callers once. */
static void await_lookup(resolver *resolver, uint64_t patience)
{
    const uint64_t deadline = resolver->started_at + patience;
    for (uint64_t now = clock_now(); resolver->running && now < deadline; now = clock_now()) {
        (void)uv_cond_timedwait(&resolver->finished, &resolver->mutex, deadline - now);
    }
}

resolver *resolver_open(const char *host)
{
    const size_t size = strlen(host) + 1;
    resolver *resolver = calloc(1, sizeof *resolver + size);
    if (!resolver || uv_mutex_init(&resolver->mutex) || uv_cond_init(&resolver->finished)) {
        free(resolver);
        return NULL;
    }
    memcpy(resolver->host, host, size);
    resolver->last.failure = "the look-up has not finished";
    uv_mutex_lock(&resolver->mutex);
    start_lookup(resolver, 0);
    uv_mutex_unlock(&resolver->mutex);
    return resolver;
}

void resolver_close(resolver *resolver)
{
    uv_mutex_lock(&resolver->mutex);
    const bool running = resolver->running;
    resolver->closed = true;
    uv_mutex_unlock(&resolver->mutex);
    if (!running) destroy(resolver);
}

resolution resolver_get(resolver *resolver, uint64_t patience)
{
    uv_mutex_lock(&resolver->mutex);
    const bool known = *resolver->last.addresses;
    start_lookup(resolver, known ? REFRESH_INTERVAL : RETRY_INTERVAL);
    if (!known) await_lookup(resolver, patience);
    const resolution result = resolver->last;
    uv_mutex_unlock(&resolver->mutex);
    return result;
}

resolution resolver_refresh(resolver *resolver)
{
    uv_mutex_lock(&resolver->mutex);
    start_lookup(resolver, RETRY_INTERVAL);
    await_lookup(resolver, QUICK_LOOKUP);
    const resolution result = resolver->last;
    uv_mutex_unlock(&resolver->mutex);
    return result;
}

resolution resolve_once(const char *host, const atomic_bool *stopping)
{
    resolver *resolver = resolver_open(host);
    if (!resolver) return (resolution){.failure = "out of memory"};
    uv_mutex_lock(&resolver->mutex);
    while (resolver->running && !*stopping) {
        (void)uv_cond_timedwait(&resolver->finished, &resolver->mutex, STOP_CHECK);
    }
    const resolution result = resolver->last;
    uv_mutex_unlock(&resolver->mutex);
    resolver_close(resolver);
    return result;
}
