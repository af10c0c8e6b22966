/* The memory of shapes that change and share parts, as tile maps do. It is kept as running totals,
 * since a server reads it after every request, and a history may hold many thousand versions. */
#ifndef CAROM_SHAPE_CHARGES_H
#define CAROM_SHAPE_CHARGES_H

#include "base/heap.h"

#define NO_ACCOUNT UINT32_MAX

typedef struct charge {
    size_t own, undo;
    size_t borrowed; /* the lender counts these for as long as its account is open */
    uint32_t lender; /* or NO_ACCOUNT */
} charge;

/* All zero is empty. */
typedef struct charges {
    size_t bytes; /* of all accounts, with their undo bytes */
    size_t undo_bytes;
    buffer accounts;
    uint32_t count, closed_count, last_closed;
    uint64_t serial; /* of the last to be opened */
} charges;

/* Makes room to open one more account. */
bool charges_reserve(heap *heap, charges *charges);

/* Returns the number of an account with no charge. */
uint32_t charges_open(charges *charges);

/* Takes the place of the account's earlier charge. */
void charges_set(charges *charges, uint32_t number, charge charge);

void charges_close(charges *charges, uint32_t number);

/* Once every account is closed. Leaves it empty. */
void charges_free(heap *heap, charges *charges);

#endif
