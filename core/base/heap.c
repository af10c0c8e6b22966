#include "base/heap.h"

#include <stdlib.h>
#include <string.h>

enum { CACHE_LINE = 64 };

static void *resize_with_libc(void *user, void *block, size_t old_size, size_t new_size)
{
    (void)user;
    (void)old_size;
    if (new_size) return realloc(block, new_size);
    free(block);
    return NULL;
}

heap heap_make(const carom_allocator *allocator)
{
    return (heap){.allocator = allocator ? *allocator : (carom_allocator){resize_with_libc, NULL}};
}

void *heap_alloc(heap *heap, size_t size)
{
    return heap_resize(heap, NULL, 0, size);
}

void *heap_resize(heap *heap, void *block, size_t old_size, size_t new_size)
{
    void *resized = heap->allocator.resize(heap->allocator.user, block, old_size, new_size);
    if (resized) heap->used += new_size - old_size;
    return resized;
}

void heap_free(heap *heap, void *block, size_t size)
{
    if (!block) return;
    heap->allocator.resize(heap->allocator.user, block, size, 0);
    heap->used -= size;
}

bool buffer_resize(heap *heap, buffer *buffer, size_t capacity)
{
    size_t old_size = buffer->block ? buffer->capacity + CACHE_LINE : 0;
    size_t old_offset = buffer->block ? (size_t)((char *)buffer->data - (char *)buffer->block) : 0;
    char *block = heap_resize(heap, buffer->block, old_size, capacity + CACHE_LINE);
    if (!block) return false;

    size_t offset = -(uintptr_t)block % CACHE_LINE;
    size_t kept = capacity < buffer->capacity ? capacity : buffer->capacity;
    if (offset != old_offset) memmove(block + offset, block + old_offset, kept);
    *buffer = (struct buffer){.data = block + offset, .capacity = capacity, .block = block};
    return true;
}

bool buffer_grow(heap *heap, buffer *buffer, size_t count, size_t item_size)
{
    if (count > SIZE_MAX / 4 / item_size) return false;
    size_t needed = count * item_size;
    size_t roomy = buffer->capacity + buffer->capacity / 2 + CACHE_LINE;
    return buffer_resize(heap, buffer, needed > roomy ? needed : roomy);
}

void buffer_free(heap *heap, buffer *buffer)
{
    heap_free(heap, buffer->block, buffer->capacity + CACHE_LINE);
    *buffer = (struct buffer){0};
}
