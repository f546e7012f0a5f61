/* Uses SVE vectors of the length in bytes that its argument gives, in the two ways that concern the
 * runtime. A frame's size depends on that length, and so does a signal's. Needs -march=armv8-a+sve.
 */
#include "tests/programs/stacks/burn.h"

#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <unistd.h>

#ifdef __ARM_FEATURE_SVE
#include <arm_sve.h>

static double *page;

FRAME static void handler(int signal) {
    (void)signal;
    burn(200000);
    mprotect(page, 1, PROT_READ | PROT_WRITE);
}

/* The store faults, and the vector must outlive the handler. */
FRAME static void store(svfloat64_t *values) {
    svst1(svptrue_b64(), page, *values);
}

FRAME static void holds_vectors(double value) {
    svfloat64_t values = svdup_f64(value);
    __asm__ volatile("" : : "r"(&values) : "memory");
    store(&values);
    STAY();
}

int main(int count, char **words) {
    int length = count > 1 ? atoi(words[1]) : 0;
    page = mmap(NULL, 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (prctl(PR_SVE_SET_VL, length) != length)
        return 2;
    signal(SIGSEGV, handler);
    holds_vectors(count);
    return page[length / 8 - 1] != count;
}
#endif
