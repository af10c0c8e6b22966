/* An allocator that counts, checks the sizes that it is told, and fails on demand. */
#ifndef CAROM_TESTS_ALLOCATOR_H
#define CAROM_TESTS_ALLOCATOR_H

#include <stdlib.h>

#include <carom/base.h>

#include "support/check.h"

typedef struct ledger {
    size_t bytes;     /* held now */
    size_t calls;     /* that asked for memory */
    size_t fail_from; /* calls from this number on fail, counting from 1; 0 for none */
} ledger;

static inline void *ledger_resize(void *user, void *block, size_t old_size, size_t new_size)
{
    ledger *ledger = user;
    max_align_t *header = block ? (max_align_t *)block - 1 : NULL;
    assert_int_equal(old_size, header ? *(size_t *)header : 0);
    if (new_size == 0) {
        ledger->bytes -= old_size;
        free(header);
        return NULL;
    }
    ledger->calls++;
    if (ledger->fail_from && ledger->calls >= ledger->fail_from) return NULL;
    header = realloc(header, sizeof *header + new_size);
    if (!header) abort();
    *(size_t *)header = new_size;
    ledger->bytes += new_size - old_size;
    return header + 1;
}

static inline carom_allocator ledger_allocator(ledger *ledger)
{
    return (carom_allocator){ledger_resize, ledger};
}

#endif
