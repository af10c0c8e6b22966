/* What the core asks of gcc and clang beyond C11. */
#ifndef CAROM_BASE_COMPILER_H
#define CAROM_BASE_COMPILER_H

/* For a body that must be compiled anew for each constant, such as `dims`, that it is called with.
 * WebAssembly is downloaded, so there the compiler weighs each copy's size. */
#ifdef __wasm__
#define SPECIALISED static inline
#else
#define SPECIALISED static inline __attribute__((always_inline))
#endif

/* For a slow path that would crowd the loop that calls it. */
#define OUT_OF_LINE __attribute__((noinline))

#define LIKELY(condition) __builtin_expect(!!(condition), 1)
#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)

#define PRINTF_LIKE(format_at) __attribute__((format(printf, format_at, (format_at) + 1)))

#endif
