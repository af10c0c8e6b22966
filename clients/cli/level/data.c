#include "data.h"

#include <carom/body.h>

#include "document.h"
#include "wire.h"

/* A request nests at most 24 levels, and so does a reply that holds the body in a batch. */
enum { MAX_DEPTH = 12 };

/* Up to 15 keys, a map's head is one byte. */
enum { SHORT_MAP = 15, LONGER_HEAD = 2 };

static bool nests_within(json_t *value, int depth)
{
    if (!json_is_array(value) && !json_is_object(value)) return true;
    const char *key;
    size_t index;
    json_t *item;
    bool fine = depth > 0;
    json_array_foreach(value, index, item) fine = fine && nests_within(item, depth - 1);
    json_object_foreach(value, key, item) fine = fine && nests_within(item, depth - 1);
    return fine;
}

/* Takes the bytes of the pair from `room`, if there are enough. */
static bool put_if_room(level *level, json_t *object, const char *key, json_t *value, size_t *room)
{
    if (!value) return level_out_of_memory(level);
    size_t size = wire_text_size(key) + wire_size(value) +
                  (json_object_size(object) == SHORT_MAP ? LONGER_HEAD : 0);
    if (size > *room || !nests_within(value, MAX_DEPTH)) return false;
    *room -= size;
    return level_put(level, object, key, json_incref(value));
}

json_t *data_make(level *level, const char *name, const char *class, const char *layer,
                  json_t *properties, size_t *dropped)
{
    json_t *data = json_object(), *kept = json_object(), *value;
    size_t room = CAROM_MAX_DATA - 1;
    const char *texts[][2] = {{"name", name}, {"class", class}, {"layer", layer}};
    for (size_t i = 0; i < sizeof texts / sizeof *texts; i++) {
        if (!texts[i][1] || !*texts[i][1]) continue;
        value = document_string(texts[i][1]);
        *dropped += !put_if_room(level, data, texts[i][0], value, &room);
        json_decref(value);
    }
    if (!put_if_room(level, data, "properties", kept, &room)) room = 0;
    const char *key;
    json_object_foreach(properties, key, value)
    {
        *dropped += !put_if_room(level, kept, key, value, &room);
    }
    if (json_object_size(kept) == 0) json_object_del(data, "properties");
    json_decref(kept);
    return data;
}
