#include "progress.h"

#include <stdio.h>
#include <unistd.h>

enum { LARGE = 4 << 20, BAR_WIDTH = 40 };

progress progress_start(const char *label, size_t size)
{
    return (progress){label, size >= LARGE && isatty(STDERR_FILENO), -1};
}

void progress_show(void *user, double share)
{
    progress *progress = user;
    int percent = (int)(share * 100);
    if (!progress->wanted || percent == progress->percent) return;
    progress->percent = percent;
    char bar[BAR_WIDTH + 1] = "";
    for (int i = 0; i < BAR_WIDTH; i++) bar[i] = i * 100 < percent * BAR_WIDTH ? '#' : '.';
    (void)fprintf(stderr, "\r%-8s[%s] %3d%%", progress->label, bar, percent);
}

void progress_end(progress *progress)
{
    if (progress->percent >= 0) (void)fprintf(stderr, "\r%*s\r", BAR_WIDTH + 15, "");
    progress->percent = -1;
}
