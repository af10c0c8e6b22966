/* Reading levels from strings. */
#ifndef CAROM_TESTS_LEVELS_H
#define CAROM_TESTS_LEVELS_H

#include "clients/cli/level/level.h"
#include "support/check.h"

#define assert_refused(level, words) check_refused(level, words, __FILE__, __LINE__)

static inline void check_refused(level *level, const char *words, const char *file, int line)
{
    level_free(level);
    if (strstr(level->error, words)) return;
    print_error("the error is \"%s\", want \"%s\" in it\n", level->error, words);
    _fail(file, line);
}

/* `user` is paths and contents in turn, ending with NULL. */
static inline const char *load_from_list(void *user, const char *path, bytes *contents)
{
    for (const char *const *file = user; file && *file; file += 2) {
        if (strcmp(*file, path) != 0) continue;
        assert_true(bytes_append(contents, file[1], strlen(file[1])));
        return NULL;
    }
    return "no such file";
}

static inline level_options usual_options(void)
{
    return (level_options){.scale = 1, .max_items = 100000, .load = load_from_list};
}

#endif
