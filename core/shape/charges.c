#include "shape/charges.h"

typedef struct account {
    charge charge;
    size_t lent;
    uint64_t serial; /* tells it from others that have had its number; 0 once closed */
    uint64_t lender_serial;
    uint32_t closed_before;
} account;

static account *account_of(const charges *charges, uint32_t number)
{
    return (account *)charges->accounts.data + number;
}

bool charges_reserve(heap *heap, charges *charges)
{
    return charges->closed_count ||
           buffer_reserve(heap, &charges->accounts, (size_t)charges->count + 1, sizeof(account));
}

uint32_t charges_open(charges *charges)
{
    uint32_t number = charges->last_closed;
    if (charges->closed_count) {
        charges->closed_count--;
        charges->last_closed = account_of(charges, number)->closed_before;
    } else {
        number = charges->count++;
    }
    *account_of(charges, number) =
        (account){.charge.lender = NO_ACCOUNT, .serial = ++charges->serial};
    return number;
}

/* The total that has the bytes which the account has borrowed. */
static size_t *bearer_of(charges *charges, const account *borrower)
{
    if (borrower->charge.lender == NO_ACCOUNT) return &charges->bytes;
    account *lender = account_of(charges, borrower->charge.lender);
    return lender->serial == borrower->lender_serial ? &lender->lent : &charges->bytes;
}

void charges_set(charges *charges, uint32_t number, charge charge)
{
    account *held = account_of(charges, number);
    *bearer_of(charges, held) -= held->charge.borrowed;
    charges->bytes += charge.own + charge.undo - held->charge.own - held->charge.undo;
    charges->undo_bytes += charge.undo - held->charge.undo;
    held->charge = charge;
    if (charge.lender != NO_ACCOUNT)
        held->lender_serial = account_of(charges, charge.lender)->serial;
    *bearer_of(charges, held) += charge.borrowed;
}

void charges_close(charges *charges, uint32_t number)
{
    charges_set(charges, number, (charge){.lender = NO_ACCOUNT});
    account *closed = account_of(charges, number);
    charges->bytes += closed->lent;
    *closed = (account){.closed_before = charges->last_closed};
    charges->last_closed = number;
    charges->closed_count++;
}

void charges_free(heap *heap, charges *charges)
{
    buffer_free(heap, &charges->accounts);
    *charges = (struct charges){0};
}
