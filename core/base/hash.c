#include "base/hash.h"

#include <string.h>

static inline uint64_t rotate(uint64_t word, int bits)
{
    return word << bits | word >> (64 - bits);
}

static inline void mix(uint64_t v[4])
{
    v[0] += v[1];
    v[2] += v[3];
    v[1] = rotate(v[1], 13) ^ v[0];
    v[3] = rotate(v[3], 16) ^ v[2];
    v[0] = rotate(v[0], 32) + v[3];
    v[2] += v[1];
    v[1] = rotate(v[1], 17) ^ v[2];
    v[3] = rotate(v[3], 21) ^ v[0];
    v[2] = rotate(v[2], 32);
}

static inline void absorb(hasher *hasher, uint64_t word)
{
    hasher->v[3] ^= word;
    mix(hasher->v);
    hasher->v[0] ^= word;
}

hash_key hash_key_for(const void *owner)
{
    static const char in_code;
    const char on_stack = 0;
    return (hash_key){{(uintptr_t)owner, rotate((uintptr_t)&in_code, 32) ^ (uintptr_t)&on_stack}};
}

hasher hasher_start(hash_key key)
{
    return (hasher){{key.halves[0] ^ 0x736F6D6570736575u, key.halves[1] ^ 0x646F72616E646F6Du,
                     key.halves[0] ^ 0x6C7967656E657261u, key.halves[1] ^ 0x7465646279746573u}};
}

void hasher_add_word(hasher *hasher, uint64_t word)
{
    absorb(hasher, word);
}

void hasher_add(hasher *hasher, const void *bytes, size_t size)
{
    struct hasher state = *hasher; /* in registers, which the bytes cannot alias */
    const char *at = bytes;
    uint64_t word;
    for (; size >= sizeof word; at += sizeof word, size -= sizeof word) {
        memcpy(&word, at, sizeof word);
        absorb(&state, word);
    }
    if (size) {
        word = 0;
        memcpy(&word, at, size);
        absorb(&state, word);
    }
    *hasher = state;
}

uint64_t hasher_finish(hasher *hasher)
{
    uint64_t *v = hasher->v;
    v[2] ^= 0xFF;
    for (int round = 0; round < 3; round++) mix(v);
    return v[0] ^ v[1] ^ v[2] ^ v[3];
}
