/* A disk that fails on demand. Only the calling thread's calls are counted and failed. */
#ifndef CAROM_TESTS_FAULTS_H
#define CAROM_TESTS_FAULTS_H

#include <stdbool.h>
#include <stddef.h>

typedef struct disk_faults {
    size_t calls;
    size_t fail_at; /* the call with this number fails, counting from 1; 0 for none */
    bool lasting;   /* and so do all after it, but for deleting */
    /* A letter a call: Open, Write, Sync, sync of the Folder or of All, Rename, Unlink, Truncate.
     */
    char trace[256];
    void (*before_sync)(void); /* is called once */
} disk_faults;

extern _Thread_local disk_faults faults;

#endif
