/* All that is done to a body key by key. The table that it follows is in body_keys.c. */
#ifndef CAROM_WORLD_BODY_KEYS_H
#define CAROM_WORLD_BODY_KEYS_H

#include "base/serializer.h"
#include "world/body.h"

/* A set of keys is a word of CAROM_KEY_ bits, and holds nothing else. */
#define ALL_KEYS UINT32_MAX

/* Checks the id, and the values of `keys`. */
carom_status body_keys_check(carom_context *context, const carom_body *given, uint32_t keys,
                             int dims);

carom_status check_rotation(carom_context *context, const char *key, carom_quat rotation);

void body_keys_copy(carom_body *to, const carom_body *from, uint32_t keys);

/* ---- In a world. The keys that the table marks OTHER are left to the caller. ---- */

/* A core with the id, and the keys that are kept in it or in its flags. */
body_core body_keys_to_core(const carom_body *given);

/* Whether a key that is kept in an extra is not at its default. */
bool body_keys_need_extra(const carom_body *given, int dims);
void body_keys_to_extra(const carom_body *given, int dims, body_extra *extra);

void body_keys_load(const body *stored, int dims, carom_body *loaded);

/* ---- In dumps and records. The shape, `pos` and `data` are left to the caller. ---- */

/* The bits of a stored body's head word that belong to keys. */
uint32_t body_keys_head_mask(void);
uint32_t body_keys_head(const carom_body *given, int dims);

/* The values that `head` announces. Reading starts from a body at its defaults. */
void body_keys_write(serializer *writer, const carom_body *given, uint32_t head, int dims);
void body_keys_read(deserializer *reader, carom_body *loaded, uint32_t head, int dims);

/* The body's scale along each axis, in 3D. */
static inline carom_vec3 body_scale3(const carom_body *given)
{
    float even = given->scale.x;
    carom_vec3 axes = given->axis_scale;
    return (carom_vec3){even * axes.x, even * axes.y, even * axes.z};
}

#endif
