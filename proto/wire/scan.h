/* Finds where a MessagePack value ends, as its bytes arrive, and refuses one that is past a limit
 * as soon as a header shows it. This is msgpack-c's parser with callbacks that only count, so it
 * allocates nothing. */
#ifndef CAROM_PROTO_SCAN_H
#define CAROM_PROTO_SCAN_H

#include <stddef.h>
#include <stdint.h>

enum {
    PROTO_MAX_NESTING = 24,     /* of a request */
    PROTO_MAX_VALUES = 4000000, /* in a request; a map's keys count */
    PROTO_SCAN_DEPTH = 32,      /* the most that msgpack-c can follow, which holds any reply */
};

typedef struct proto_scan_limits {
    size_t max_bytes;
    uint32_t max_values;
    uint32_t max_nesting; /* arrays and maps inside each other, at most PROTO_SCAN_DEPTH */
} proto_scan_limits;

typedef enum proto_scan_result {
    PROTO_SCAN_DONE,      /* the value is the first `size` bytes */
    PROTO_SCAN_MORE,      /* call again with the same bytes and more */
    PROTO_SCAN_MALFORMED, /* no MessagePack */
    PROTO_SCAN_TOO_LONG,
    PROTO_SCAN_TOO_MANY,
    PROTO_SCAN_TOO_DEEP,
    PROTO_SCAN_NO_MEMORY, /* only from proto_parse: as DONE, but there are no tokens */
} proto_scan_result;

/* All zero is ready for a value, and so is one that proto_scan_reset was given. */
typedef struct proto_scan {
    size_t size;     /* the value is known to have this many bytes, arrived or not */
    uint32_t values; /* announced so far, the outermost aside */
    unsigned char suspended[48 + 24 * PROTO_SCAN_DEPTH]; /* the parser, between calls */
} proto_scan;

static inline void proto_scan_reset(proto_scan *scan)
{
    scan->size = 0;
}

/* `bytes` starts at the value's first byte on every call, though it may have moved in memory. A
 * caller that keeps nothing may drop bytes from the front and lower `size` by as many, down to 1.
 * After any result but PROTO_SCAN_MORE, reset the scan before using it again. */
proto_scan_result proto_scan_feed(proto_scan *scan, const void *bytes, size_t available,
                                  const proto_scan_limits *limits);

/* The size of the value at `bytes`, or 0 if no whole one is there within a request's limits. */
size_t proto_measure(const void *bytes, size_t available);

#endif
