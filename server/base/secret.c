#include "server/base/secret.h"

#include <ctype.h>
#include <errno.h>
#include <stdio.h>

#include "server/base/log.h"

/* Returns what is wrong, or NULL. */
static const char *read_secret(secret *secret, FILE *file)
{
    char bytes[4 * SECRET_MAX_SIZE];
    size_t end = fread(bytes, 1, sizeof bytes, file);
    if (ferror(file)) return strerror(errno);
    const bool cut_short = end == sizeof bytes;
    size_t start = end >= 3 && memcmp(bytes, "\xEF\xBB\xBF", 3) == 0 ? 3 : 0;
    while (start < end && isspace((unsigned char)bytes[start])) start++;
    while (start < end && isspace((unsigned char)bytes[end - 1])) end--;
    if (cut_short || end - start > SECRET_MAX_SIZE) return "it holds more than 1024 bytes";
    if (start == end) return "it is empty";
    secret->size = end - start;
    memcpy(secret->text, bytes + start, secret->size);
    return NULL;
}

bool secret_load(secret *secret, const char *flag, const char *path)
{
    memset(secret, 0, sizeof *secret);
    if (!path) return true;
    FILE *file = fopen(path, "rbe");
    const char *problem = file ? read_secret(secret, file) : strerror(errno);
    if (file) (void)fclose(file);
    if (problem) log_line(LOG_ERROR, "cannot use %s %s: %s", flag, path, problem);
    return !problem;
}

bool secret_matches(const secret *secret, proto_text given)
{
    if (given.size == 0 || given.size > SECRET_MAX_SIZE) return false;
    volatile size_t difference = secret->size ^ given.size;
    for (size_t i = 0; i < given.size; i++) {
        difference = difference | (unsigned char)(secret->text[i] ^ given.data[i]);
    }
    return difference == 0;
}

secret shared_secret_get(shared_secret *shared)
{
    uv_mutex_lock(&shared->mutex);
    const secret copy = shared->secret;
    uv_mutex_unlock(&shared->mutex);
    return copy;
}

void shared_secret_set(shared_secret *shared, const secret *secret)
{
    uv_mutex_lock(&shared->mutex);
    shared->secret = *secret;
    uv_mutex_unlock(&shared->mutex);
}
