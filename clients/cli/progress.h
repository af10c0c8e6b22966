/* A progress bar on stderr. It shows only on a terminal, and only for work that is large. */
#ifndef CAROM_CLI_PROGRESS_H
#define CAROM_CLI_PROGRESS_H

#include <stdbool.h>
#include <stddef.h>

typedef struct progress {
    const char *label;
    bool wanted;
    int percent; /* as last drawn; -1 before that */
} progress;

/* `size` is the work in bytes. */
progress progress_start(const char *label, size_t size);

/* `user` is the progress, and `share` is from 0 to 1. */
void progress_show(void *user, double share);

/* Leaves the line empty. */
void progress_end(progress *progress);

#endif
