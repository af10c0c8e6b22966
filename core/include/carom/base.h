/* What every other header builds on: results, memory and the plain value types. */
#ifndef CAROM_BASE_H
#define CAROM_BASE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define CAROM_VERSION "0.2.0"

#ifdef __GNUC__
#define CAROM_API __attribute__((visibility("default")))
#else
#define CAROM_API
#endif

#ifdef __cplusplus
#define CAROM_BEGIN_DECLS extern "C" {
#define CAROM_END_DECLS }
#else
#define CAROM_BEGIN_DECLS
#define CAROM_END_DECLS
#endif

CAROM_BEGIN_DECLS

/* A call that returns anything but CAROM_OK has changed nothing, unless it says otherwise. */
typedef enum carom_status {
    CAROM_OK,
    CAROM_BAD_ARGS,      /* a value is out of range, or unfit for the call */
    CAROM_UNKNOWN_ID,    /* no body or item has that id or handle */
    CAROM_EXISTS,        /* the id is taken */
    CAROM_EXPIRED,       /* the history no longer holds that tick */
    CAROM_TOO_LARGE,     /* past a fixed limit, or one of carom_limits */
    CAROM_OUT_OF_MEMORY, /* the allocator, or a sink, refused */
} carom_status;

/* The status as the wire spells it, such as "bad_args". */
CAROM_API const char *carom_status_name(carom_status status);

/* The version of the library in use, in the form of CAROM_VERSION. */
CAROM_API const char *carom_version(void);

/* Where memory comes from. Wherever a call takes a pointer to one, NULL means realloc and free.
 *
 * `resize` acts as realloc does: `block` is NULL to allocate, `new_size` is 0 to free, and a NULL
 * result leaves `block` as it was. `old_size` is the size that `block` was last given. */
typedef struct carom_allocator {
    void *(*resize)(void *user, void *block, size_t old_size, size_t new_size);
    void *user;
} carom_allocator;

/* The largest magnitude of any number that a world takes. */
#define CAROM_MAX_REAL 1e9f

typedef struct carom_vec2 {
    float x, y;
} carom_vec2;

typedef struct carom_vec3 {
    float x, y, z;
} carom_vec3;

typedef struct carom_quat {
    float x, y, z, w;
} carom_quat;

/* Axis-aligned boxes, with min <= max on every axis. */
typedef struct carom_aabb2 {
    carom_vec2 min, max;
} carom_aabb2;

typedef struct carom_aabb3 {
    carom_vec3 min, max;
} carom_aabb3;

CAROM_END_DECLS

#endif
