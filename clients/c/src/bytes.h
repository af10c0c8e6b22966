/* A growable run of bytes. All zero is an empty one. */
#ifndef CAROM_CLIENT_BYTES_H
#define CAROM_CLIENT_BYTES_H

#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

typedef struct bytes {
    char *data;
    size_t size, capacity;
} bytes;

/* Makes room for `extra` more. Afterwards `data` is never NULL. */
static inline bool bytes_reserve(bytes *run, size_t extra)
{
    if (run->data && extra <= run->capacity - run->size) return true;
    if (extra > SIZE_MAX / 4 - run->size) return false;
    size_t capacity = run->capacity ? run->capacity * 2 : 256;
    if (capacity < run->size + extra) capacity = run->size + extra;
    char *data = realloc(run->data, capacity);
    if (!data) return false;
    run->data = data;
    run->capacity = capacity;
    return true;
}

static inline bool bytes_append(bytes *run, const void *data, size_t size)
{
    if (!bytes_reserve(run, size)) return false;
    if (size) memcpy(run->data + run->size, data, size);
    run->size += size;
    return true;
}

static inline void bytes_drop_front(bytes *run, size_t size)
{
    run->size -= size;
    if (size && run->size) memmove(run->data, run->data + size, run->size);
}

static inline void bytes_free(bytes *run)
{
    free(run->data);
    *run = (bytes){0};
}

#endif
