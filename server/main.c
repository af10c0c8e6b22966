#include <stdlib.h>

#include "server/process.h"

enum { EXIT_USAGE = 2 };

int main(int argc, char **argv)
{
    options options;
    switch (options_read(&options, argc, argv)) {
    case OPTIONS_DONE: return EXIT_SUCCESS;
    case OPTIONS_BAD: return EXIT_USAGE;
    case OPTIONS_RUN: break;
    }
    return process_run(&options) ? EXIT_SUCCESS : EXIT_FAILURE;
}
