/* Uses no C library, and drops the thread pointer, which pure Go also replaces. Then it spins for
 * some sampling intervals. Build it with -nostdlib -pie -e run. */
#include "libssrt/sdk/system.h"

#ifdef __x86_64__
#include <asm/prctl.h>
#endif

void run(void) {
#ifdef __x86_64__
    sys(arch_prctl, ARCH_SET_FS, 0);
#else
    __asm__ volatile("msr tpidr_el0, xzr");
#endif
    for (volatile long i = 0; i < 30000000; i++)
        continue;
    sys(exit_group, 7);
}
