/* wasi-libc has no such header, and the cmocka.h beside this one needs none. */
