/* The names of the store's files, and whole reads and writes. Each call gives 0 or an errno. */
#ifndef CAROM_SERVER_STORE_FILES_H
#define CAROM_SERVER_STORE_FILES_H

#include "proto/wire/text.h"

#define WORLD_SUFFIX ".world"
#define DRAFT_SUFFIX ".draft"
#define TORN_SUFFIX ".torn"
#define DAMAGED_SUFFIX ".damaged"

/* Within the data folder. */
typedef struct file_name {
    char text[256];
} file_name;

/* A new name, which starts with what is plain of the world's own. */
int file_name_make(proto_text world, file_name *name);

/* A new name with another suffix, which starts as `name` does. */
int file_name_beside(const char *name, const char *suffix, file_name *made);

/* Where the next version of a file is written. */
file_name file_name_of_draft(const char *name);

bool file_name_ends_with(const char *name, const char *suffix);

int file_open(int folder, const char *name, int flags, int *file);

/* Takes -1 too, and leaves it. */
void file_close(int *file);

int file_read(int file, void *bytes, size_t size, uint64_t offset);
int file_write(int file, const void *bytes, size_t size, uint64_t offset);
int file_sync(int file);
int folder_sync(int folder);

/* Syncs every file on the folder's file system, where the system can do that and tell of errors. */
int folder_sync_all(int folder);

/* Makes the folder and its parents, if need be. */
int folder_open(const char *path, int *folder);

typedef struct error_text {
    char text[96];
} error_text;

/* What strerror says, for any thread. */
error_text file_error(int number);

#endif
