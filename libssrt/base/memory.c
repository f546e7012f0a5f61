/* Maps and probes memory without an allocator. */
#include "libssrt/sdk/system.h"
#include "libssrt/sdk/valgrind.h"

#include <errno.h>
#include <linux/futex.h>
#include <sys/mman.h>

void *ssrt_map(size_t size) {
    long memory = sys(mmap, 0, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    return memory < 0 ? NULL : (void *)memory;
}

void ssrt_unmap(void *memory, size_t size) {
    if (memory)
        sys(munmap, memory, size);
}

/* rt_sigprocmask reads the signal set at `address` before it rejects the invalid operation, so it
 * fails with EFAULT exactly when the address is unreadable. Valgrind complains of that operation,
 * so there a futex call reads the address, and wakes nobody. */
bool ssrt_readable(uintptr_t address) {
    address &= ~(uintptr_t)7;
    if (valgrind_is_running())
        return sys(futex, address, FUTEX_CMP_REQUEUE_PRIVATE, 0, 0, address, 0) != -EFAULT;
    return address && sys(rt_sigprocmask, -1, address, 0, sizeof(uint64_t)) != -EFAULT;
}
