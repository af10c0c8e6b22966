/* Reading results into typed values. */
#ifndef CAROM_CLIENT_DECODE_H
#define CAROM_CLIENT_DECODE_H

#include <carom/remote.h>

#include "value.h"

typedef struct decoding {
    msgpack_zone *zone; /* takes the results' arrays */
    size_t used;        /* bytes of it */
    size_t dims;
    size_t asked;    /* how many ids, rays or probes the request had */
    carom_code code; /* sticks */
} decoding;

typedef void decoder(decoding *decoding, const carom_value *value, void *result);

decoder decode_flag, decode_size;
decoder decode_greeting, decode_names, decode_info, decode_nodes, decode_summary;
decoder decode_body, decode_bodies, decode_poses, decode_tile_values;
decoder decode_ids, decode_id_lists, decode_parts, decode_sightings, decode_ray_hits,
    decode_ray_columns, decode_neighbours;
decoder decode_sweep_hit, decode_sweep_columns, decode_overlaps, decode_picks;
decoder decode_pairs, decode_contacts, decode_slide, decode_slide_columns, decode_push;
decoder decode_tick, decode_touching, decode_ticks;

/* Sets `error` from a decoding that failed, and returns its code. */
carom_code decoding_check(const decoding *decoding, carom_error *error);

#endif
