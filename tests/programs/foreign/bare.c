/* Uses no C library, and drops the thread pointer, which pure Go also replaces. Then it spins for
 * some sampling intervals. Build it with -nostdlib -pie -e run. */
#include "libssrt/sdk/system.h"

#include <asm/prctl.h>

void run(void) {
    sys(arch_prctl, ARCH_SET_FS, 0);
    for (volatile long i = 0; i < 30000000; i++)
        continue;
    sys(exit_group, 7);
}
