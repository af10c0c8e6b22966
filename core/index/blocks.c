#include "index/blocks.h"

bool pool_reserve(heap *heap, pool *pool, uint32_t room, uint32_t handle_count, uint32_t more_heads)
{
    if (room < pool->room) room = pool->room;
    if (handle_count < pool->handle_count) handle_count = pool->handle_count;
    size_t blocks = (size_t)pool->heads + more_heads + room / LANES;
    if (blocks > MAX_BLOCKS || handle_count > MAX_HANDLES) return false;
    if (!buffer_reserve(heap, &pool->blocks, blocks, block_size(pool->dims))) return false;
    if (!buffer_reserve(heap, &pool->places, handle_count, sizeof(uint32_t))) return false;
    pool->room = room;
    pool->handle_count = handle_count;
    return true;
}

static uint32_t take_block(pool *pool, uint32_t owner)
{
    uint32_t number = pool->free == NO_BLOCK ? pool->used++ : pool->free;
    block *taken = pool_block(pool, number, pool->dims);
    if (number == pool->free) pool->free = taken->next;

    *taken = (block){.next = NO_BLOCK, .owner = owner, .below = NO_BLOCK};
    for (int axis = 0; axis < pool->dims; axis++) {
        for (int lane = 0; lane < LANES; lane++) taken->rows[2 * axis][lane] = INFINITY;
        for (int lane = 0; lane < LANES; lane++) taken->rows[2 * axis + 1][lane] = -INFINITY;
    }
    return number;
}

static void free_block(pool *pool, uint32_t number)
{
    pool_block(pool, number, pool->dims)->next = pool->free;
    pool->free = number;
}

uint32_t pool_take(pool *pool, uint32_t owner)
{
    pool->heads++;
    return take_block(pool, owner);
}

void pool_give_back(pool *pool, uint32_t head)
{
    pool->heads--;
    free_block(pool, head);
}

uint32_t pool_extend(pool *pool, block *head)
{
    uint32_t number = take_block(pool, head->owner);
    pool_block(pool, number, pool->dims)->next = head->next;
    head->next = number;
    pool->overflow++;
    return number;
}

void pool_add(pool *pool, uint32_t head, uint32_t tag, uint32_t handle, const bounds *box)
{
    if (pool->dims == 2) {
        pool_add_in(pool, head, tag, handle, box, 2);
    } else {
        pool_add_in(pool, head, tag, handle, box, 3);
    }
}

/* The chain's last box fills the hole. */
SPECIALISED void remove_from(pool *pool, uint32_t head, uint32_t handle, int dims)
{
    uint32_t *places = pool_places(pool);
    uint32_t place = places[handle];
    block *holder = pool_block(pool, place_block(place), dims);
    block *first = pool_block(pool, head, dims);
    block *newest = first->next == NO_BLOCK ? first : pool_block(pool, first->next, dims);

    uint32_t last = --newest->count;
    bounds moved = block_get(newest, last, dims);
    bounds empty = bounds_empty();
    block_set(holder, place % LANES, &moved, dims);
    block_set(newest, last, &empty, dims);
    holder->handles[place % LANES] = newest->handles[last];
    places[newest->handles[last]] = place;
    pool->count--;

    if (last == 0 && newest != first) {
        uint32_t emptied = first->next;
        first->next = newest->next;
        free_block(pool, emptied);
        pool->overflow--;
    }
}

void pool_remove(pool *pool, uint32_t head, uint32_t handle)
{
    if (pool->dims == 2) {
        remove_from(pool, head, handle, 2);
    } else {
        remove_from(pool, head, handle, 3);
    }
}

uint32_t pool_list_handles(const pool *pool, uint32_t *handles)
{
    uint32_t count = 0;
    for (uint32_t number = 0; number < pool->used; number++) {
        const block *block = pool_block(pool, number, pool->dims);
        for (uint32_t lane = 0; lane < block->count; lane++)
            handles[count++] = block->handles[lane];
    }
    return count;
}

void pool_clear(pool *pool)
{
    pool->count = 0;
    pool->heads = 0;
    pool->overflow = 0;
    pool->used = 0;
    pool->free = NO_BLOCK;
}

void pool_free(heap *heap, pool *pool)
{
    buffer_free(heap, &pool->blocks);
    buffer_free(heap, &pool->places);
    *pool = pool_make(pool->dims);
}
