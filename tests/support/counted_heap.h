/* Lets a test see in a heap's total what shapes take through an allocator of their own. */
#ifndef CAROM_TESTS_COUNTED_HEAP_H
#define CAROM_TESTS_COUNTED_HEAP_H

#include "shape/shape.h"

static inline void *resize_in_heap(void *heap, void *block, size_t old_size, size_t new_size)
{
    if (new_size) return heap_resize(heap, block, old_size, new_size);
    heap_free(heap, block, old_size);
    return NULL;
}

static inline shape *shape_create_in(heap *heap, const carom_shape *given, int dims)
{
    return shape_create(&(carom_allocator){resize_in_heap, heap}, given, dims);
}

#endif
