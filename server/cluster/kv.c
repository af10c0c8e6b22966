#include "server/cluster/kv.h"

#include <nettle/base64.h>
#include <string.h>

enum { PAGE_SIZE = 500 };

/* ---- The gateway takes bytes as base64 ---- */

static json_t *encode_bytes(const char *bytes, size_t size)
{
    char text[BASE64_ENCODE_RAW_LENGTH(KV_MAX_VALUE)];
    if (size > KV_MAX_VALUE) return NULL;
    base64_encode_raw(text, size, (const uint8_t *)bytes);
    return json_stringn(text, BASE64_ENCODE_RAW_LENGTH(size));
}

static json_t *encode(const char *string)
{
    return encode_bytes(string, strlen(string));
}

/* Into a C string, cut short if it does not fit. Returns its length. */
static size_t decode(const json_t *encoded, char *string, size_t capacity)
{
    char bytes[BASE64_DECODE_LENGTH(BASE64_ENCODE_RAW_LENGTH(KV_MAX_VALUE))];
    const size_t most = BASE64_ENCODE_RAW_LENGTH((size_t)KV_MAX_VALUE);
    const size_t length = json_string_length(encoded);
    size_t size = sizeof bytes;
    struct base64_decode_ctx decoder;
    base64_decode_init(&decoder);
    if (!base64_decode_update(&decoder, &size, (uint8_t *)bytes, length < most ? length : most,
                              json_string_value(encoded))) {
        size = 0;
    }
    if (size >= capacity) size = capacity - 1;
    memcpy(string, bytes, size);
    string[size] = '\0';
    return size;
}

static void read_pair(const json_t *json, kv_pair *pair)
{
    pair->revision = etcd_integer(json, "mod_revision");
    pair->lease = etcd_integer(json, "lease");
    decode(json_object_get(json, "value"), pair->value.text, sizeof pair->value.text);
}

/* ---- Transactions ---- */

static void append(kv_txn *txn, json_t **list, json_t *item)
{
    if (!*list) *list = json_array();
    if (json_array_append_new(*list, item)) txn->broken = true;
}

static void require(kv_txn *txn, kv_key key, const char *target, const char *field, json_t *value)
{
    append(txn, &txn->conditions,
           json_pack("{sosssssO}", "key", encode(key.text), "result", "EQUAL", "target", target,
                     field, value));
    json_decref(value);
}

void kv_if_revision(kv_txn *txn, kv_key key, int64_t revision)
{
    require(txn, key, "MOD", "mod_revision", etcd_integer_of(revision));
}

void kv_if_lease(kv_txn *txn, kv_key key, int64_t lease)
{
    require(txn, key, "LEASE", "lease", etcd_integer_of(lease));
}

void kv_put(kv_txn *txn, kv_key key, const char *value, int64_t lease)
{
    append(txn, &txn->operations,
           json_pack("{s{sososo}}", "request_put", "key", encode(key.text), "value", encode(value),
                     "lease", etcd_integer_of(lease)));
}

void kv_delete(kv_txn *txn, kv_key key)
{
    append(txn, &txn->operations,
           json_pack("{s{so}}", "request_delete_range", "key", encode(key.text)));
}

void kv_get(kv_txn *txn, kv_key key)
{
    append(txn, &txn->reads, json_pack("{s{so}}", "request_range", "key", encode(key.text)));
}

void kv_abandon(kv_txn *txn)
{
    json_decref(txn->conditions);
    json_decref(txn->operations);
    json_decref(txn->reads);
    *txn = (kv_txn){0};
}

static json_t *body_of(const kv_txn *txn)
{
    json_t *success = txn->operations ? json_copy(txn->operations) : json_array();
    if (txn->broken || !success || (txn->reads && json_array_extend(success, txn->reads))) {
        json_decref(success);
        return NULL;
    }
    return json_pack("{sO*sosO*}", "compare", txn->conditions, "success", success, "failure",
                     txn->conditions ? txn->reads : NULL);
}

bool kv_run(etcd *etcd, kv_txn *txn, kv_outcome *outcome)
{
    const size_t read_count = json_array_size(txn->reads);
    const long timeout_ms = outcome->timeout_ms ? outcome->timeout_ms : KV_TIMEOUT_MS;
    const etcd_request request = {"kv/txn", body_of(txn), txn->operations != NULL, timeout_ms};
    kv_abandon(txn);
    json_t *reply = (outcome->deferrable ? etcd_try : etcd_call)(etcd, request, &outcome->failure);
    if (!reply) return false;

    const json_t *responses = json_object_get(reply, "responses");
    const size_t count = json_array_size(responses);
    bool whole = count >= read_count;
    for (size_t i = 0; whole && i < read_count; i++) {
        const json_t *range =
            json_object_get(json_array_get(responses, count - read_count + i), "response_range");
        read_pair(json_array_get(json_object_get(range, "kvs"), 0), &outcome->pairs[i]);
        whole = range != NULL;
    }
    outcome->held = json_is_true(json_object_get(reply, "succeeded"));
    outcome->revision = etcd_integer(json_object_get(reply, "header"), "revision");
    json_decref(reply);
    if (!whole) outcome->failure = (etcd_failure){.reason = "its answer lacks what was asked"};
    return whole;
}

/* ---- Listing ---- */

/* Pages are read at the newest revision, since an older one may be compacted between two of them.
 * A key that is there throughout is still seen exactly once. */
bool kv_list(etcd *etcd, kv_key prefix, kv_visitor *visit, void *user, etcd_failure *failure)
{
    const size_t prefix_size = strlen(prefix.text);
    kv_key end = prefix;
    end.text[prefix_size - 1]++;
    kv_key last = prefix;
    size_t last_size = prefix_size;

    for (bool more = true; more;) {
        /* With its terminator, a key is the very next one after itself. */
        json_t *body = json_pack("{sososi}", "key", encode_bytes(last.text, last_size + 1),
                                 "range_end", encode(end.text), "limit", PAGE_SIZE);
        json_t *reply =
            etcd_call(etcd, (etcd_request){"kv/range", body, false, KV_TIMEOUT_MS}, failure);
        if (!reply) return false;

        const json_t *page = json_object_get(reply, "kvs");
        bool wanted = json_array_size(page) > 0;
        for (size_t i = 0; wanted && i < json_array_size(page); i++) {
            const json_t *item = json_array_get(page, i);
            kv_pair pair;
            read_pair(item, &pair);
            last_size = decode(json_object_get(item, "key"), last.text, sizeof last.text);
            wanted = last_size > prefix_size && visit(user, last.text + prefix_size, &pair);
        }
        /* Paging cannot go on from a key that was cut short, and no key of ours is that long. */
        more = wanted && last_size + 1 < sizeof last.text &&
               json_is_true(json_object_get(reply, "more"));
        json_decref(reply);
    }
    return true;
}
