/* etcd's keys and values: transactions, and listing by prefix. Every read is linearizable. */
#ifndef CAROM_SERVER_CLUSTER_KV_H
#define CAROM_SERVER_CLUSTER_KV_H

#include "server/cluster/etcd.h"

enum { KV_MAX_KEY = 400, KV_MAX_VALUE = 1024, KV_TIMEOUT_MS = 3000 };

typedef struct kv_key {
    char text[KV_MAX_KEY];
} kv_key;

typedef struct kv_value {
    char text[KV_MAX_VALUE];
} kv_value;

typedef struct kv_pair {
    int64_t revision; /* of its last change; 0 if there is no such key */
    int64_t lease;
    kv_value value;
} kv_pair;

/* All zero is an empty one. etcd takes at most 128 conditions, and as many operations. */
typedef struct kv_txn {
    json_t *conditions, *operations;
    json_t *reads; /* run whether the conditions hold or not */
    bool broken;   /* an allocation failed */
} kv_txn;

/* A key that is not there has revision 0 and lease 0. */
void kv_if_revision(kv_txn *txn, kv_key key, int64_t revision);
void kv_if_lease(kv_txn *txn, kv_key key, int64_t lease);

/* With a `lease` of 0 the key stays until it is deleted. */
void kv_put(kv_txn *txn, kv_key key, const char *value, int64_t lease);
void kv_delete(kv_txn *txn, kv_key key);
void kv_get(kv_txn *txn, kv_key key);

typedef struct kv_outcome {
    bool held;        /* the conditions, so the operations ran */
    int64_t revision; /* of the store, and of each key that was put */
    kv_pair *pairs;   /* the caller's room for one from each kv_get, read after the operations */
    long timeout_ms;  /* the caller's; 0 for KV_TIMEOUT_MS */
    bool deferrable;  /* the caller's; see etcd_try */
    etcd_failure failure;
} kv_outcome;

/* Empties the transaction. On false see etcd_call. */
bool kv_run(etcd *etcd, kv_txn *txn, kv_outcome *outcome);
void kv_abandon(kv_txn *txn);

/* Gets what follows the prefix. Returns whether to go on. */
typedef bool kv_visitor(void *user, const char *name, const kv_pair *pair);

/* Visits the keys under a prefix that ends in '/', in order, a page at a time. */
bool kv_list(etcd *etcd, kv_key prefix, kv_visitor *visit, void *user, etcd_failure *failure);

#endif
