/* Preloaded into a server in place of a name server. A host under .test is a file in the folder
 * $FAKE_NAMES that holds its address. A look-up lasts for as long as that file is empty. */
#include <dlfcn.h>
#include <netdb.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef int lookup(const char *, const char *, const struct addrinfo *, struct addrinfo **);

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name) */
int getaddrinfo(const char *host, const char *port, const struct addrinfo *wanted,
                struct addrinfo **found)
{
    lookup *real;
    *(void **)&real = dlsym(RTLD_NEXT, "getaddrinfo");
    const char *suffix = host ? strrchr(host, '.') : NULL;
    if (!suffix || strcmp(suffix, ".test") != 0) return real(host, port, wanted, found);

    char path[1024], address[64];
    (void)snprintf(path, sizeof path, "%s/%s", getenv("FAKE_NAMES"), host);
    for (;; usleep(10000)) {
        FILE *file = fopen(path, "r");
        if (!file) return EAI_NONAME;
        const char *line = fgets(address, sizeof address, file);
        (void)fclose(file);
        if (line) return real(address, port, wanted, found);
    }
}
