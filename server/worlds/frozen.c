#include "server/worlds/frozen.h"

#include <nettle/base16.h>
#include <nettle/memops.h>

#include "server/base/clock.h"

bool frozen_init(frozen_copies *frozen, const memory *memory)
{
    *frozen = (frozen_copies){.memory = memory};
    if (uv_mutex_init(&frozen->mutex) != 0) return false;
    size_t ready = 0;
    while (ready < FROZEN_MOST && uv_mutex_init(&frozen->copies[ready].lock) == 0) ready++;
    if (ready == FROZEN_MOST) return true;
    while (ready > 0) uv_mutex_destroy(&frozen->copies[--ready].lock);
    uv_mutex_destroy(&frozen->mutex);
    return false;
}

void frozen_free(frozen_copies *frozen)
{
    for (size_t i = 0; i < FROZEN_MOST; i++) {
        carom_world_destroy(frozen->copies[i].world);
        uv_mutex_destroy(&frozen->copies[i].lock);
    }
    uv_mutex_destroy(&frozen->mutex);
}

/* ---- With the mutex ---- */

static frozen_copy *find(frozen_copies *frozen, proto_text key)
{
    for (size_t i = 0; key.size == FROZEN_KEY_SIZE && i < FROZEN_MOST; i++) {
        frozen_copy *copy = &frozen->copies[i];
        if (copy->state == FROZEN_KEPT && memeql_sec(copy->key, key.data, key.size)) return copy;
    }
    return NULL;
}

/* The world goes under the mutex, so that a shortage never misses memory that is on its way. */
static void discard(frozen_copy *copy)
{
    copy->state = copy->users ? FROZEN_DISCARDED : FROZEN_FREE;
    if (copy->users) return;
    carom_world_destroy(copy->world);
    copy->world = NULL;
}

static frozen_copy *least_used(frozen_copies *frozen)
{
    frozen_copy *oldest = NULL;
    for (frozen_copy *copy = frozen->copies; copy < frozen->copies + FROZEN_MOST; copy++) {
        if (copy->state != FROZEN_KEPT) continue;
        if (!oldest || copy->last_used < oldest->last_used) oldest = copy;
    }
    return oldest;
}

/* ---- Without it ---- */

proto_code frozen_reserve(frozen_copies *frozen, uint64_t lease, frozen_copy **copy,
                          proto_error *error)
{
    uint8_t random[FROZEN_KEY_SIZE / 2];
    if (uv_random(NULL, NULL, random, sizeof random, 0, NULL) != 0) {
        return proto_fail(error, PROTO_UNAVAILABLE, "The system gave no random bytes for a key.");
    }
    uv_mutex_lock(&frozen->mutex);
    frozen_copy *place = NULL;
    for (size_t i = 0; i < FROZEN_MOST && !place; i++) {
        if (frozen->copies[i].state == FROZEN_FREE) place = &frozen->copies[i];
    }
    if (place) {
        base16_encode_update(place->key, sizeof random, random);
        place->state = FROZEN_KEPT;
        place->users = 1;
        place->lease = lease;
        place->last_used = clock_now();
    }
    uv_mutex_unlock(&frozen->mutex);
    if (!place) {
        return proto_fail(error, PROTO_UNAVAILABLE,
                          "%d viewers have paused already, which is the most.", FROZEN_MOST);
    }
    uv_mutex_lock(&place->lock);
    *copy = place;
    return PROTO_OK;
}

frozen_copy *frozen_acquire(frozen_copies *frozen, proto_text key)
{
    uv_mutex_lock(&frozen->mutex);
    frozen_copy *copy = find(frozen, key);
    if (copy) copy->users++;
    uv_mutex_unlock(&frozen->mutex);
    if (copy) uv_mutex_lock(&copy->lock);
    return copy;
}

void frozen_leave(frozen_copies *frozen, frozen_copy *copy)
{
    const bool is_empty = !copy->world;
    uv_mutex_unlock(&copy->lock);
    uv_mutex_lock(&frozen->mutex);
    copy->users--;
    copy->last_used = clock_now();
    if (is_empty || copy->state == FROZEN_DISCARDED) discard(copy);
    uv_mutex_unlock(&frozen->mutex);
}

void frozen_discard(frozen_copies *frozen, proto_text key)
{
    uv_mutex_lock(&frozen->mutex);
    frozen_copy *copy = find(frozen, key);
    if (copy) discard(copy);
    uv_mutex_unlock(&frozen->mutex);
}

void frozen_expire(frozen_copies *frozen, uint64_t now)
{
    uv_mutex_lock(&frozen->mutex);
    for (frozen_copy *copy = frozen->copies; copy < frozen->copies + FROZEN_MOST; copy++) {
        if (copy->state != FROZEN_KEPT || copy->users) continue;
        if (now > copy->last_used + copy->lease) discard(copy);
    }
    uv_mutex_unlock(&frozen->mutex);
}

/* A copy's own figure would count shapes that the match still has, so the account is read. */
frozen_shed frozen_shed_oldest(frozen_copies *frozen, size_t wanted)
{
    frozen_shed shed = {0};
    uv_mutex_lock(&frozen->mutex);
    for (frozen_copy *copy; shed.freed < wanted && (copy = least_used(frozen));) {
        const size_t before = memory_used(frozen->memory);
        discard(copy);
        const size_t after = memory_used(frozen->memory);
        shed.freed += before > after ? before - after : 0;
    }
    for (size_t i = 0; i < FROZEN_MOST; i++) {
        shed.more_to_come |= frozen->copies[i].state == FROZEN_DISCARDED;
    }
    uv_mutex_unlock(&frozen->mutex);
    return shed;
}
