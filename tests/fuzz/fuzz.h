/* What a fuzzer gives the driver, and gets from it. The same seed makes the same inputs. */
#ifndef TESTS_FUZZ_FUZZ_H
#define TESTS_FUZZ_FUZZ_H

#include <stddef.h>

/* Makes one input and tries it; aborts on a fault. */
void fuzz_round(void);

size_t fuzz_below(size_t limit);
void fuzz_mutate(void *bytes, size_t size);

#endif
