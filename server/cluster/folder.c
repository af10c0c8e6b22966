#include "server/cluster/folder.h"

#include <carom/dump.h>
#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "proto/wire/buffer.h"
#include "server/base/log.h"
#include "server/store/files.h"

#define ID_FILE "node-id"
#define HEX_DIGITS "0123456789abcdef"

/* These return 0, or an errno. */

/* Afterwards the file is on the disk, whole, or not there at all. */
static int write_file(const char *path, const char *name, const void *bytes, size_t size)
{
    const file_name draft = file_name_of_draft(name);
    int folder = -1, file = -1;
    int failure = folder_open(path, &folder);
    if (!failure) failure = file_open(folder, draft.text, O_WRONLY | O_CREAT | O_TRUNC, &file);
    if (!failure) failure = file_write(file, bytes, size, 0);
    if (!failure) failure = file_sync(file);
    if (!failure && renameat(folder, draft.text, folder, name)) failure = errno;
    if (!failure) failure = folder_sync(folder);
    if (failure && file >= 0) unlinkat(folder, draft.text, 0);
    file_close(&file);
    file_close(&folder);
    return failure;
}

static int make_id(node_id *id)
{
    uint8_t bytes[NODE_ID_DIGITS];
    if (uv_random(NULL, NULL, bytes, sizeof bytes, 0, NULL)) return EIO;
    *id = (node_id){0};
    for (size_t i = 0; i < sizeof bytes; i++) id->text[i] = HEX_DIGITS[bytes[i] % 16];
    return 0;
}

static int load_id(const char *path, node_id *id)
{
    int folder = -1, file = -1;
    *id = (node_id){0};
    int failure = folder_open(path, &folder);
    if (!failure) failure = file_open(folder, ID_FILE, O_RDONLY, &file);
    if (!failure) failure = file_read(file, id->text, NODE_ID_DIGITS, 0);
    if (!failure && strspn(id->text, HEX_DIGITS) != NODE_ID_DIGITS) failure = EBADMSG;
    file_close(&file);
    file_close(&folder);
    return failure;
}

bool folder_read_id(const char *path, node_id *id)
{
    int failure = path ? load_id(path, id) : ENOENT;
    if (failure == ENOENT) {
        failure = make_id(id);
        if (!failure && path) failure = write_file(path, ID_FILE, id->text, NODE_ID_DIGITS);
    }
    if (failure) {
        log_line(LOG_ERROR, "cannot get this node's id from %s/" ID_FILE ": %s",
                 path ? path : "--data-dir", file_error(failure).text);
    }
    return !failure;
}

bool folder_set_aside(const local_node *local, const world_entry *entry)
{
    const char *path = local->options->data_dir;
    proto_buffer dump = proto_buffer_make(&local->memory->vital);
    carom_context *context = carom_context_create(&local->memory->vital);
    const carom_sink sink = {proto_buffer_append, &dump};
    const bool dumped =
        context && !carom_world_dump_with(context, entry->world, CAROM_DUMP_DURABLE, sink);
    int failure = dumped ? 0 : ENOMEM;

    /* The same on every try, so that a world whose own file will not go is not saved endlessly. */
    char name[64];
    snprintf(name, sizeof name, "conflict-%llu.dump", (unsigned long long)entry->epoch);
    if (!failure) failure = write_file(path, name, dump.data, dump.size);
    carom_context_destroy(context);
    proto_buffer_free(&dump);

    log_line(LOG_ERROR,
             "another node owns a world named %s, so this node's durable one %s %s/%s%s%s",
             proto_quote(entry->name).text, failure ? "cannot be saved as" : "is saved as", path,
             name, failure ? ": " : "", failure ? file_error(failure).text : "");
    return !failure;
}
