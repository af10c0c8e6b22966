#include "world/body_keys.h"

/* A row for each member of carom_body but the id. It is named for where a world keeps the key:
 *
 *   FLAG   a bool, in the core's flags as BODY_<bit>
 *   CORE   in the member of body_core that has its name
 *   EXTRA  in the member of body_extra that has its name
 *   OTHER  in some other form, by code in insert.c and get.c
 *
 * <bit> is also its CAROM_KEY_<bit>. <head> is its bit in the head word of a stored body, or 0 if
 * body_serializer.c places it. Values are stored in the order of the rows, and that is part of the
 * format: add rows to the end, with a head bit above all the others. */
/* clang-format off */
#define BODY_KEYS(FLAG, CORE, EXTRA, OTHER)                                                        \
    /*    member        bit           type    check             head  default */                   \
    OTHER(shape,        SHAPE,        OPAQUE, is_shape,         0,    {.type = CAROM_SHAPE_NONE})  \
    OTHER(pos,          POS,          VEC,    is_vec,           0,    {0, 0, 0})                   \
    FLAG (enabled,      ENABLED,      BOOL,   NULL,             8,    true)                        \
    FLAG (is_static,    STATIC,       BOOL,   NULL,             9,    false)                       \
    FLAG (sensor,       SENSOR,       BOOL,   NULL,             10,   false)                       \
    FLAG (fast,         FAST,         BOOL,   NULL,             11,   false)                       \
    FLAG (visible,      VISIBLE,      BOOL,   NULL,             12,   true)                        \
    FLAG (listening,    LISTENING,    BOOL,   NULL,             13,   true)                        \
    CORE (layer,        LAYER,        UINT,   NULL,             16,   1)                           \
    CORE (mask,         MASK,         UINT,   NULL,             17,   UINT32_MAX)                  \
    OTHER(angle,        TURN,         ANGLE,  is_real,          18,   0)                           \
    OTHER(rotation,     TURN,         QUAT,   is_rotation,      19,   {0, 0, 0, 1})                \
    OTHER(parent,       PARENT,       UINT,   NULL,             20,   CAROM_NONE)                  \
    EXTRA(scale,        SCALE,        SCALE,  is_scale,         21,   {1, 1, 1})                   \
    EXTRA(group,        GROUP,        UINT,   NULL,             22,   0)                           \
    EXTRA(margin,       MARGIN,       REAL,   is_not_negative,  23,   0)                           \
    OTHER(ttl,          TTL,          UINT,   NULL,             24,   0)                           \
    EXTRA(one_way,      ONE_WAY,      VEC,    is_vec,           25,   {0, 0, 0})                   \
    EXTRA(z,            Z,            REAL,   is_real,          26,   0)                           \
    EXTRA(stroke_width, STROKE_WIDTH, REAL,   is_not_negative,  27,   0)                           \
    OTHER(axis_scale,   SCALE,        AXES,   is_axis_scale,    28,   {1, 1, 1})                   \
    FLAG (filled,       FILLED,       BOOL,   NULL,             29,   true)                        \
    OTHER(data,         DATA,         OPAQUE, NULL,             0,    NULL)                        \
    OTHER(data_size,    DATA,         OPAQUE, is_data_size,     0,    0)

#define TYPE_OPAQUE .only_dims = 0
#define TYPE_BOOL   .is_bool = true
#define TYPE_UINT   .words = {1, 1}
#define TYPE_REAL   .words = {1, 1}, .is_real = true
#define TYPE_VEC    .words = {2, 3}, .is_real = true
#define TYPE_SCALE  .words = {2, 1}, .is_real = true
#define TYPE_AXES   .words = {0, 3}, .is_real = true, .only_dims = 3
#define TYPE_ANGLE  .words = {1, 0}, .is_real = true, .only_dims = 2
#define TYPE_QUAT   .words = {0, 4}, .is_real = true, .only_dims = 3
/* clang-format on */

/* A head bit below this one is a bool's value. From it on, a bit says that its key is not at its
 * default, so a body that was stored before the key existed gets the default. */
enum { FIRST_OPTIONAL_BIT = 16 };

/* ---- Checks ---- */

static carom_status is_real(carom_context *context, const char *key, const void *value, int dims)
{
    (void)dims;
    return check_reals(context, key, value, 1);
}

static carom_status is_not_negative(carom_context *context, const char *key, const void *value,
                                    int dims)
{
    (void)dims;
    return check_not_negative(context, key, *(const float *)value);
}

static carom_status is_vec(carom_context *context, const char *key, const void *value, int dims)
{
    return check_vec(context, key, *(const carom_vec3 *)value, dims);
}

carom_status check_rotation(carom_context *context, const char *key, carom_quat rotation)
{
    const float parts[] = {rotation.x, rotation.y, rotation.z, rotation.w};
    TRY(check_reals(context, key, parts, 4));
    if (parts[0] != 0 || parts[1] != 0 || parts[2] != 0 || parts[3] != 0) return CAROM_OK;
    return context_fail(context, CAROM_BAD_ARGS,
                        "%s must not be all zero; no rotation is [0, 0, 0, 1]", key);
}

static carom_status is_rotation(carom_context *context, const char *key, const void *value,
                                int dims)
{
    (void)dims;
    return check_rotation(context, key, *(const carom_quat *)value);
}

static carom_status is_scale(carom_context *context, const char *key, const void *value, int dims)
{
    const carom_vec3 scale = *(const carom_vec3 *)value;
    TRY(check_vec(context, key, (carom_vec3){scale.x, dims == 2 ? scale.y : 0, 0}, 2));
    if (dims == 3 && !(scale.x > 0)) {
        return context_fail(context, CAROM_BAD_ARGS, "%s must be > 0, got %g", key,
                            (double)scale.x);
    }
    if (dims == 3 || (scale.x != 0 && scale.y != 0)) return CAROM_OK;
    return context_fail(context, CAROM_BAD_ARGS, "%s must not be 0", key);
}

static carom_status is_axis_scale(carom_context *context, const char *key, const void *value,
                                  int dims)
{
    (void)key;
    const carom_vec3 axes = *(const carom_vec3 *)value;
    TRY(check_vec(context, "scale", axes, dims));
    if (axes.x != 0 && axes.y != 0 && axes.z != 0) return CAROM_OK;
    return context_fail(context, CAROM_BAD_ARGS, "scale must not be 0 along any axis");
}

static carom_status is_shape(carom_context *context, const char *key, const void *value, int dims)
{
    (void)key;
    return shape_check(context, value, dims);
}

static carom_status is_data_size(carom_context *context, const char *key, const void *value,
                                 int dims)
{
    (void)key, (void)dims;
    const size_t size = *(const size_t *)value;
    if (size <= CAROM_MAX_DATA) return CAROM_OK;
    return context_fail(context, CAROM_BAD_ARGS, "data must be at most %d bytes, got %zu",
                        CAROM_MAX_DATA, size);
}

/* ---- What is made from the table ---- */

#define DEFAULT(member, bit, type, check, head, ...) .member = __VA_ARGS__,
#define SKIP(...)

static const carom_body default_body = {BODY_KEYS(DEFAULT, DEFAULT, DEFAULT, DEFAULT)};

const body_extra default_extra = {.parent = NO_SLOT,
                                  .first_child = NO_SLOT,
                                  .next_sibling = NO_SLOT,
                                  .previous_sibling = NO_SLOT,
                                  BODY_KEYS(SKIP, SKIP, DEFAULT, SKIP)};

typedef struct body_key {
    const char *name;
    uint32_t bit;
    size_t offset, size; /* in carom_body */

    bool is_bool, is_real;
    uint8_t words[2]; /* that count, in 2D and in 3D */
    int only_dims;    /* unless 0, the other kind of world ignores it */
    carom_status (*check)(carom_context *context, const char *key, const void *value, int dims);

    enum { IN_FLAGS, IN_CORE, IN_EXTRA, ELSEWHERE } home;
    size_t at; /* its flag, or its offset in its home */
    int head_bit;
} body_key;

#define ROW(member, key_bit, type, checker, head, kept, where)                                     \
    {.name = #member,                                                                              \
     .bit = CAROM_KEY_##key_bit,                                                                   \
     .offset = offsetof(carom_body, member),                                                       \
     .size = sizeof default_body.member,                                                           \
     TYPE_##type,                                                                                  \
     .check = (checker),                                                                           \
     .home = (kept),                                                                               \
     .at = (where),                                                                                \
     .head_bit = (head)},
#define FLAG_ROW(member, bit, type, check, head, ...)                                              \
    ROW(member, bit, type, check, head, IN_FLAGS, BODY_##bit)
#define CORE_ROW(member, bit, type, check, head, ...)                                              \
    ROW(member, bit, type, check, head, IN_CORE, offsetof(body_core, member))
#define EXTRA_ROW(member, bit, type, check, head, ...)                                             \
    ROW(member, bit, type, check, head, IN_EXTRA, offsetof(body_extra, member))
#define OTHER_ROW(member, bit, type, check, head, ...)                                             \
    ROW(member, bit, type, check, head, ELSEWHERE, 0)

static const body_key table[] = {BODY_KEYS(FLAG_ROW, CORE_ROW, EXTRA_ROW, OTHER_ROW)};

/* A sum is the same as a union only if no bit is in it twice. */
#define HEAD_MASK(head) ((head) ? 1ull << (head) : 0)
#define HEAD_SUM(member, bit, type, check, head, ...) +HEAD_MASK(head) /* NOLINT */
#define HEAD_UNION(member, bit, type, check, head, ...) | HEAD_MASK(head)
#define ALL_HEADS(each) (0 BODY_KEYS(each, each, each, each))
_Static_assert(ALL_HEADS(HEAD_SUM) == ALL_HEADS(HEAD_UNION), "two keys share a head bit");
_Static_assert(ALL_HEADS(HEAD_UNION) <= UINT32_MAX, "the head word is full");

/* Unrolled, so that the compiler reads the table and leaves straight code. */
#define FOR_EACH_KEY(key)                                                                          \
    _Pragma("GCC unroll 32") for (const body_key *key = table; /* NOLINT */                        \
                                  (key) < table + sizeof table / sizeof *table; (key)++)

SPECIALISED const void *value_in(const carom_body *given, const body_key *key)
{
    return (const char *)given + key->offset;
}

SPECIALISED void *member_in(carom_body *loaded, const body_key *key)
{
    return (char *)loaded + key->offset;
}

SPECIALISED bool bool_in(const carom_body *given, const body_key *key)
{
    return *(const bool *)value_in(given, key);
}

SPECIALISED size_t words_of(const body_key *key, int dims)
{
    return dims == 2 ? key->words[0] : key->words[1];
}

carom_body carom_body_default(carom_id id)
{
    carom_body made = default_body;
    made.id = id;
    return made;
}

carom_status body_keys_check(carom_context *context, const carom_body *given, uint32_t keys,
                             int dims)
{
    if (given->id == CAROM_NONE) {
        return context_fail(context, CAROM_BAD_ARGS, "id must be at most %u", CAROM_NONE - 1);
    }
    FOR_EACH_KEY (key) {
        if (!key->check || !(keys & key->bit) || (key->only_dims && key->only_dims != dims))
            continue;
        TRY(key->check(context, key->name, value_in(given, key), dims));
    }
    if (dims == 2 || !(keys & CAROM_KEY_SCALE) || given->scale.x == 1) return CAROM_OK;
    const carom_vec3 product = body_scale3(given);
    return is_axis_scale(context, "scale", &product, dims);
}

void body_keys_copy(carom_body *to, const carom_body *from, uint32_t keys)
{
    FOR_EACH_KEY (key) {
        if (keys & key->bit) memcpy(member_in(to, key), value_in(from, key), key->size);
    }
}

/* ---- In a world ---- */

body_core body_keys_to_core(const carom_body *given)
{
    body_core core = {.id = given->id, .flags = given->group ? BODY_GROUPED : 0};
    FOR_EACH_KEY (key) {
        if (key->home == IN_FLAGS) core.flags |= bool_in(given, key) ? (uint32_t)key->at : 0;
        if (key->home == IN_CORE) memcpy((char *)&core + key->at, value_in(given, key), key->size);
    }
    return core;
}

/* One word of a key as a world keeps it. Adding 0 turns -0 into 0, which is what a body with no
 * extra would give back. */
SPECIALISED uint32_t kept_word(const carom_body *given, const body_key *key, size_t number)
{
    union {
        uint32_t bits;
        float real;
    } word;
    memcpy(&word, (const char *)value_in(given, key) + number * WORD, WORD);
    if (key->is_real) word.real += 0.0f;
    return word.bits;
}

SPECIALISED bool need_extra(const carom_body *given, int dims)
{
    uint32_t differences = 0;
    FOR_EACH_KEY (key) {
        if (key->home != IN_EXTRA) continue;
#pragma GCC unroll 4
        for (size_t i = 0; i < words_of(key, dims); i++) {
            differences |= kept_word(given, key, i) ^ kept_word(&default_body, key, i);
        }
    }
    return differences;
}

static bool has_axis_scale(const carom_body *given)
{
    return given->axis_scale.x != 1 || given->axis_scale.y != 1 || given->axis_scale.z != 1;
}

bool body_keys_need_extra(const carom_body *given, int dims)
{
    return dims == 2 ? need_extra(given, 2) : need_extra(given, 3) || has_axis_scale(given);
}

void body_keys_to_extra(const carom_body *given, int dims, body_extra *extra)
{
    FOR_EACH_KEY (key) {
        if (key->home != IN_EXTRA) continue;
#pragma GCC unroll 4
        for (size_t i = 0; i < key->size / WORD; i++) {
            uint32_t word = kept_word(i < words_of(key, dims) ? given : &default_body, key, i);
            memcpy((char *)extra + key->at + i * WORD, &word, WORD);
        }
    }
    if (dims == 3) extra->scale = body_scale3(given);
}

void body_keys_load(const body *stored, int dims, carom_body *loaded)
{
    const body_core core = stored->core;
    const body_extra *extra = stored->extra;
    FOR_EACH_KEY (key) {
        void *member = member_in(loaded, key);
        if (key->home == IN_FLAGS) *(bool *)member = core.flags & key->at;
        if (key->home == IN_CORE) memcpy(member, (const char *)&core + key->at, key->size);
        if (key->home == IN_EXTRA) memcpy(member, (const char *)extra + key->at, key->size);
    }
    loaded->axis_scale = default_body.axis_scale;
    if (dims == 2 || scale_is_even(extra->scale)) return;
    loaded->axis_scale = extra->scale;
    loaded->scale = default_body.scale;
}

/* ---- In dumps and records ---- */

uint32_t body_keys_head_mask(void)
{
    return (uint32_t)ALL_HEADS(HEAD_UNION);
}

/* The value of a bool whose head bit is clear. */
SPECIALISED bool unmarked_bool(const body_key *key)
{
    return key->head_bit >= FIRST_OPTIONAL_BIT && bool_in(&default_body, key);
}

SPECIALISED uint32_t head_of(const carom_body *given, int dims)
{
    uint32_t head = 0;
    FOR_EACH_KEY (key) {
        if (!key->head_bit) continue;
        bool marked = key->is_bool ? bool_in(given, key) != unmarked_bool(key)
                                   : memcmp(value_in(given, key), value_in(&default_body, key),
                                            words_of(key, dims) * WORD) != 0;
        head |= (uint32_t)marked << key->head_bit;
    }
    return head;
}

uint32_t body_keys_head(const carom_body *given, int dims)
{
    return dims == 2 ? head_of(given, 2) : head_of(given, 3);
}

void body_keys_write(serializer *writer, const carom_body *given, uint32_t head, int dims)
{
    if (!(head >> FIRST_OPTIONAL_BIT)) return;
    FOR_EACH_KEY (key) {
        if (!key->head_bit || key->is_bool || !(head >> key->head_bit & 1)) continue;
        const size_t words = words_of(key, dims);
        memcpy(writer_take(writer, words), value_in(given, key), words * WORD);
    }
}

void body_keys_read(deserializer *reader, carom_body *loaded, uint32_t head, int dims)
{
    FOR_EACH_KEY (key) {
        if (!key->head_bit) continue;
        const bool marked = head >> key->head_bit & 1;
        if (key->is_bool) {
            *(bool *)member_in(loaded, key) = marked != unmarked_bool(key);
        } else if (marked) {
            read_into(reader, member_in(loaded, key), words_of(key, dims));
        }
    }
}
