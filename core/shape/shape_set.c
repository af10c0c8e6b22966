#include "shape/shape_set.h"

#include <string.h>

#include "shape/shape_store.h"

enum { FIRST_CAPACITY = 8 };

shape_set shape_set_make(heap *heap, carom_shape_store *store, int dims)
{
    hash_key secret = store ? shape_store_secret(store) : hash_key_for(heap);
    return (shape_set){.heap = heap, .store = store, .secret = secret, .dims = dims};
}

void shape_set_free(shape_set *set)
{
    heap_free(set->heap, set->entries, set->capacity * sizeof(shape_use));
    charges_free(set->heap, &set->charges);
    set->entries = NULL;
    set->capacity = 0;
}

const carom_allocator *shape_set_allocator(const shape_set *set)
{
    return set->store ? shape_store_allocator(set->store) : &set->heap->allocator;
}

/* ---- The table ---- */

static size_t wrap(const shape_set *set, uint64_t at)
{
    return (size_t)at & (set->capacity - 1);
}

/* For a shape that is not there, the empty entry in which it belongs. */
shape_use *shape_set_use_of(const shape_set *set, const shape *shape)
{
    size_t at = wrap(set, shape->hash);
    while (set->entries[at].shape && set->entries[at].shape != shape) at = wrap(set, at + 1);
    return &set->entries[at];
}

/* Makes room for one more shape. */
static bool reserve(shape_set *set, carom_shape_type type)
{
    if (type == CAROM_SHAPE_TILES && !charges_reserve(set->heap, &set->charges)) return false;
    if (2 * (set->count + 1) <= set->capacity) return true;
    shape_set old = *set;
    size_t capacity = old.capacity ? 2 * old.capacity : FIRST_CAPACITY;
    shape_use *entries = heap_alloc(set->heap, capacity * sizeof *entries);
    if (!entries) return false;
    set->entries = memset(entries, 0, capacity * sizeof *entries);
    set->capacity = capacity;
    for (size_t i = 0; i < old.capacity; i++) {
        if (old.entries[i].shape) *shape_set_use_of(set, old.entries[i].shape) = old.entries[i];
    }
    heap_free(set->heap, old.entries, old.capacity * sizeof(shape_use));
    return true;
}

/* Takes over a reference. There is room. */
static shape *add(shape_set *set, shape *shape)
{
    const uint32_t account =
        shape->given.type == CAROM_SHAPE_TILES ? charges_open(&set->charges) : NO_ACCOUNT;
    *shape_set_use_of(set, shape) = (shape_use){shape, 1, CAROM_NONE, account};
    set->count++;
    set->bytes += shape_memory(shape);
    set->edited_count += !shape->by_content;
    return shape;
}

/* Later entries of the run move up, unless that would put them before their own start. */
static void erase(shape_set *set, size_t gap)
{
    for (size_t at = wrap(set, gap + 1); set->entries[at].shape; at = wrap(set, at + 1)) {
        if (wrap(set, at - set->entries[at].shape->hash) < wrap(set, at - gap)) continue;
        set->entries[gap] = set->entries[at];
        gap = at;
    }
    set->entries[gap] = (shape_use){0};
    set->count--;
}

/* ---- Finding by content ---- */

static shape *use_own(const shape_set *set, const shape_key *key)
{
    if (set->count == 0) return NULL;
    for (size_t at = wrap(set, key->hash); set->entries[at].shape; at = wrap(set, at + 1)) {
        shape_use *use = &set->entries[at];
        if (!shape_matches(use->shape, key)) continue;
        use->count++;
        return use->shape;
    }
    return NULL;
}

/* A small shape is not worth a visit to the store. */
static shape *find_in_store(const shape_set *set, const shape_key *key, shape *offered)
{
    if (!set->store || !shape_has_arrays(key->given->type)) return NULL;
    return shape_store_find(set->store, key, offered);
}

/* Adds `made`, or in its place an equal shape that another world was quicker to list. */
static shape *add_made(shape_set *set, const shape_key *key, shape *made)
{
    made->by_content = true;
    made->hash = key->hash;
    shape *listed = find_in_store(set, key, made);
    if (listed) shape_release(made);
    return add(set, listed ? listed : made);
}

shape *shape_set_intern_made(shape_set *set, shape *made)
{
    const shape_key key = shape_key_of(set->secret, &made->given, made, set->dims);
    shape *own = use_own(set, &key);
    if (!own && reserve(set, made->given.type)) return add_made(set, &key, made);
    shape_release(made);
    return own;
}

shape *shape_set_intern(shape_set *set, const carom_shape *given)
{
    if (shape_descriptor_of(given->type)->hash) {
        shape *made = shape_create(shape_set_allocator(set), given, set->dims);
        return made ? shape_set_intern_made(set, made) : NULL;
    }
    const shape_key key = shape_key_of(set->secret, given, NULL, set->dims);
    shape *own = use_own(set, &key);
    if (own || !reserve(set, given->type)) return own;
    shape *listed = find_in_store(set, &key, NULL);
    if (listed) return add(set, listed);
    shape *made = shape_create(shape_set_allocator(set), given, set->dims);
    return made ? add_made(set, &key, made) : NULL;
}

/* ---- Counting ---- */

bool shape_set_hold(shape_set *set, shape *shape)
{
    shape_use *use = set->count ? shape_set_use_of(set, shape) : NULL;
    if (use && use->shape) {
        use->count++;
        return true;
    }
    if (!reserve(set, shape->given.type)) return false;
    add(set, shape_retain(shape));
    return true;
}

void shape_set_retain(shape_set *set, const shape *shape)
{
    if (shape) shape_set_use_of(set, shape)->count++;
}

void shape_set_release(shape_set *set, shape *shape)
{
    if (!shape) return;
    shape_use *use = shape_set_use_of(set, shape);
    if (--use->count) return;
    if (use->account != NO_ACCOUNT) charges_close(&set->charges, use->account);
    set->edited_count -= !shape->by_content;
    erase(set, (size_t)(use - set->entries));
    set->bytes -= shape_memory(shape);
    shape_release(shape);
}

uint32_t shape_set_account_of(const shape_set *set, uintptr_t address, uint64_t hash)
{
    for (size_t at = wrap(set, hash); set->count && set->entries[at].shape;
         at = wrap(set, at + 1)) {
        const shape *shape = set->entries[at].shape;
        if ((uintptr_t)shape == address && shape->hash == hash) return set->entries[at].account;
    }
    return NO_ACCOUNT;
}
