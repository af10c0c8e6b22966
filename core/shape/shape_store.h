/* Where worlds on any thread find each other's shapes. It holds no reference: a shape is listed
 * until its last user lets go. */
#ifndef CAROM_SHAPE_SHAPE_STORE_H
#define CAROM_SHAPE_SHAPE_STORE_H

#include "shape/shape.h"

const carom_allocator *shape_store_allocator(const carom_shape_store *store);
hash_key shape_store_secret(const carom_shape_store *store);

/* A new reference to the listed shape that matches. If there is none, it lists `offered`, unless
 * that is NULL, and returns NULL. `offered` matches the key, and has its hash. */
shape *shape_store_find(carom_shape_store *store, const shape_key *key, shape *offered);

/* For a listed shape whose last reference has gone. */
void shape_store_remove(shape *shape);

#endif
