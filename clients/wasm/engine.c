/* What the WebAssembly module exports. An instance of it is one host, so its state is static. */
#include <stdlib.h>

#include "proto/methods/plain_host.h"

/* False when out of memory. */
bool engine_start(void);
/* Where to write a request of `size` bytes. NULL when out of memory. */
void *engine_reserve(size_t size);
/* Runs the request, and returns the size of its reply, which is at engine_reply(). */
size_t engine_answer(size_t size, bool compact);
const void *engine_reply(void);
/* Frees the request and the reply. */
void engine_trim(void);

static plain_host engine;
static proto_buffer input;

static void *resize(void *user, void *block, size_t old_size, size_t new_size)
{
    (void)user;
    (void)old_size;
    if (new_size) return realloc(block, new_size);
    free(block);
    return NULL;
}

bool engine_start(void)
{
    static const carom_allocator heap = {resize, NULL};
    input = proto_buffer_make(&heap);
    return plain_host_init(&engine, &heap);
}

void *engine_reserve(size_t size)
{
    proto_buffer_rewind(&input, 0);
    return proto_buffer_reserve(&input, size ? size : 1) ? input.data : NULL;
}

size_t engine_answer(size_t size, bool compact)
{
    engine.compact = compact;
    plain_host_answer(&engine, input.data, size);
    return engine.replies.size;
}

const void *engine_reply(void)
{
    return engine.replies.data;
}

void engine_trim(void)
{
    proto_buffer_free(&input);
    proto_buffer_free(&engine.replies);
}
