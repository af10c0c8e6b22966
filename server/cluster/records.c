#include "server/cluster/records.h"

static kv_key make_key(const cluster *cluster, const char *kind, const node_id *id, proto_text name)
{
    kv_key key;
    snprintf(key.text, sizeof key.text, "%s/%s/%s%s%.*s", cluster->prefix, kind, id ? id->text : "",
             id ? "/" : "", (int)name.size, name.data);
    return key;
}

kv_key node_key(const cluster *cluster, const char *name)
{
    return make_key(cluster, "nodes", NULL, proto_text_of(name));
}

kv_key term_key(const cluster *cluster, const node_id *id)
{
    return make_key(cluster, "terms", NULL, proto_text_of(id->text));
}

kv_key world_key(const cluster *cluster, proto_text name)
{
    return make_key(cluster, "worlds", NULL, name);
}

kv_key spare_key(const cluster *cluster, const node_id *id, proto_text name)
{
    return make_key(cluster, "spares", id, name);
}

bool is_node_name(proto_text name)
{
    return name.size <= NODE_MAX_NAME && proto_is_world_name(name);
}

static bool read_string(const json_t *object, const char *key, char *string, size_t capacity)
{
    const char *text = json_string_value(json_object_get(object, key));
    return text && (size_t)snprintf(string, capacity, "%s", text) < capacity;
}

/* ---- Nodes ---- */

node_record node_record_of_self(cluster *cluster)
{
    node_record node = {
        .id = cluster->id,
        .worlds = registry_count(cluster->local.registry),
        .load_percent = cluster->load_percent,
        .draining = cluster->draining,
        .has_disk = cluster->local.store != NULL,
    };
    memcpy(node.name, cluster->name, sizeof node.name);
    memcpy(node.address, cluster->local.address, sizeof node.address);
    return node;
}

bool node_record_write(const node_record *node, kv_value *value)
{
    json_t *json =
        json_pack("{sssssIsisbsb}", "id", node->id.text, "address", node->address, "worlds",
                  (json_int_t)node->worlds, "load_percent", (int)node->load_percent, "draining",
                  node->draining, "disk", node->has_disk);
    *value = (kv_value){0};
    const size_t size = json_dumpb(json, value->text, sizeof value->text - 1, JSON_COMPACT);
    json_decref(json);
    return size > 0 && size < sizeof value->text;
}

bool node_record_read(const char *name, const kv_value *value, node_record *node)
{
    json_t *json = json_loads(value->text, 0, NULL);
    *node = (node_record){
        .worlds = (uint64_t)etcd_integer(json, "worlds"),
        .load_percent = (unsigned)etcd_integer(json, "load_percent"),
        .draining = json_is_true(json_object_get(json, "draining")),
        .has_disk = json_is_true(json_object_get(json, "disk")),
    };
    snprintf(node->name, sizeof node->name, "%s", name);
    const bool whole = is_node_name(proto_text_of(name)) &&
                       read_string(json, "id", node->id.text, sizeof node->id.text) &&
                       read_string(json, "address", node->address, sizeof node->address);
    json_decref(json);
    return whole;
}

/* ---- Owners ---- */

/* Written by hand so that it cannot fail. Of the three strings only the name may need escaping, and
 * it has no control characters. */
static kv_value owner_value(const cluster *cluster, bool durable)
{
    char name[2 * NODE_MAX_NAME + 1];
    size_t size = 0;
    for (const char *at = cluster->name; *at; at++) {
        if (*at == '"' || *at == '\\') name[size++] = '\\';
        name[size++] = *at;
    }
    name[size] = '\0';

    kv_value value;
    snprintf(value.text, sizeof value.text,
             "{\"node\":\"%s\",\"id\":\"%s\",\"address\":\"%s\",\"durable\":%s}", name,
             cluster->id.text, cluster->local.address, durable ? "true" : "false");
    return value;
}

void owner_put(const cluster *cluster, kv_txn *txn, term term, proto_text name, bool durable)
{
    const kv_value value = owner_value(cluster, durable);
    kv_put(txn, world_key(cluster, name), value.text, durable ? 0 : term.lease);
}

bool owner_record_read(const kv_value *value, owner_record *owner)
{
    json_t *json = json_loads(value->text, 0, NULL);
    *owner = (owner_record){.durable = json_is_true(json_object_get(json, "durable"))};
    const bool whole = read_string(json, "node", owner->node, sizeof owner->node) &&
                       read_string(json, "id", owner->id.text, sizeof owner->id.text) &&
                       read_string(json, "address", owner->address, sizeof owner->address);
    json_decref(json);
    return whole;
}

/* A world is given up on this answer, so it must not depend on an allocation. A name cannot hold
 * this text, whose quotes it would have escaped. */
bool owner_is_self(const cluster *cluster, const kv_pair *pair)
{
    char field[NODE_ID_DIGITS + 16];
    snprintf(field, sizeof field, "\"id\":\"%s\"", cluster->id.text);
    return strstr(pair->value.text, field) != NULL;
}
