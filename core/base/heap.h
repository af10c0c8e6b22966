/* The caller's allocator with a running total, and growable arrays on top of it. */
#ifndef CAROM_BASE_HEAP_H
#define CAROM_BASE_HEAP_H

#include <carom/base.h>

typedef struct heap {
    carom_allocator allocator;
    size_t used;
} heap;

heap heap_make(const carom_allocator *allocator);

/* These return NULL when out of memory. A size must not be 0. */
void *heap_alloc(heap *heap, size_t size);
void *heap_resize(heap *heap, void *block, size_t old_size, size_t new_size);

/* Takes NULL. */
void heap_free(heap *heap, void *block, size_t size);

/* Bytes that start on a cache line. All zero is an empty buffer. */
typedef struct buffer {
    void *data;
    size_t capacity;
    void *block; /* as allocated: `data` is up to a cache line into it */
} buffer;

/* Sets the capacity exactly, and keeps the contents that fit. */
bool buffer_resize(heap *heap, buffer *buffer, size_t capacity);
bool buffer_grow(heap *heap, buffer *buffer, size_t count, size_t item_size);
void buffer_free(heap *heap, buffer *buffer);

/* Makes room for `count` items in all, keeping the contents. Afterwards `data` is never NULL. */
static inline bool buffer_reserve(heap *heap, buffer *buffer, size_t count, size_t item_size)
{
    if (buffer->data && count <= buffer->capacity / item_size) return true;
    return buffer_grow(heap, buffer, count, item_size);
}

#endif
