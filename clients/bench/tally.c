#include "tally.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

void tally_fail(tally *tally, const char *format, ...)
{
    if (tally->errors++) return;
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(tally->first_error, sizeof tally->first_error, format, arguments);
    va_end(arguments);
    /* The words may be a server's, and are bound for a terminal and for JSON. */
    for (char *at = tally->first_error; *at; at++) {
        if (*at < ' ' || *at > '~') *at = '?';
    }
}

void tally_merge(tally *into, const tally *from)
{
    if (!into->errors) memcpy(into->first_error, from->first_error, sizeof into->first_error);
    into->requests += from->requests;
    into->checked += from->checked;
    into->errors += from->errors;
    into->missed += from->missed;
    histogram_merge(&into->latency, &from->latency);
    histogram_merge(&into->lag, &from->lag);
}
