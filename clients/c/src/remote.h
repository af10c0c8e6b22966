/* How a typed call becomes a request of its own, or an op of the open batch. */
#ifndef CAROM_CLIENT_REMOTE_H
#define CAROM_CLIENT_REMOTE_H

#include "decode.h"
#include "encode.h"
#include "proto/schema/schema.h"

/* Where an answer goes. */
typedef struct expected {
    decoder *decode;
    void *result; /* NULL: nowhere */
    size_t asked; /* see `decoding` */
} expected;

typedef enum batch_state { BATCH_NONE, BATCH_OPEN, BATCH_SENT } batch_state;

struct carom_remote {
    carom_client *client;
    size_t dims;
    msgpack_zone results;
    size_t results_size;        /* of the last answer */
    const proto_method *method; /* of the call being written */

    batch_state state;
    carom_batch_options options;
    carom_writer encoded_ops;
    bytes ops;
    bool writes;
    uint32_t request_id;
    carom_error stopper; /* why the ops with no outcome of their own did not run */

    char name[];
};

/* Write the arguments between these two. */
map call_open(carom_remote *remote, proto_method_id method);
carom_code call_close(carom_remote *remote, expected expected);

/* In place of call_close, for a method that no batch takes: waits, and leaves the result as is. */
carom_code call_wait(carom_remote *remote, const carom_value **result);

#endif
