/* A scripted stand-in for a server, on a free loopback port and a thread of its own. */
#ifndef CAROM_TESTS_MOCK_H
#define CAROM_TESTS_MOCK_H

#include <pthread.h>
#include <stdbool.h>

/* Each letter of a script says what to do with the next request, and the last one repeats:
 *
 *   o  answer with the request's params     c  close the connection without an answer
 *   m  `moved` to the first peer            q  answer, and then close
 *   u  `unavailable`                        x  an error with no id, and then close
 *   e  `unknown_id`                         s  never answer
 *   n  an error with a code of the future   g  answer in another protocol
 *   w  answer with the wrong id             d  answer a byte at a time, after an unknown notice
 *
 * `hello` and `nodes` take no letter: the token is "secret", and the nodes are it and its peers. */
typedef struct mock {
    const char *script;
    struct mock *peers[2];
    double load;

    char address[32];
    char log[1024]; /* the methods asked, each with a space after it; read it once stopped */
    int listener, wake[2];
    pthread_t thread;
} mock;

/* Takes a port, which refuses connections until the mock starts. */
void mock_open(mock *mock);
void mock_start(mock *mock);

/* Closes every connection and the port. */
void mock_stop(mock *mock);

#endif
