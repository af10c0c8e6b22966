/* A keyed hash of bytes, by the rounds of SipHash-1-3. Whoever does not know the key cannot choose
 * inputs that collide. No answer may depend on a hash. */
#ifndef CAROM_BASE_HASH_H
#define CAROM_BASE_HASH_H

#include <stddef.h>
#include <stdint.h>

typedef struct hash_key {
    uint64_t halves[2];
} hash_key;

typedef struct hasher {
    uint64_t v[4];
} hasher;

/* The core reads no clock and no device, but the addresses of the heap, the stack and the code
 * differ from run to run. `owner` is a block on the heap. */
hash_key hash_key_for(const void *owner);

hasher hasher_start(hash_key key);
void hasher_add_word(hasher *hasher, uint64_t word);

/* Pads the bytes with zeros to whole words, so add their number too unless it is fixed. */
void hasher_add(hasher *hasher, const void *bytes, size_t size);

uint64_t hasher_finish(hasher *hasher);

#endif
