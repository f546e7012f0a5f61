#include "libssrt/stack/peek.h"

#include <errno.h>
#include <linux/futex.h>
#include <string.h>
#include <sys/uio.h>

bool peek(uintptr_t address, void *out, size_t size) {
    if (address < PEEK_PAGE || address + size < address)
        return false;
    struct iovec to = {out, size}, from = {(void *)address, size};
    long copied = sys(process_vm_readv, sys(gettid), &to, 1, &from, 1, 0);
    if (copied >= 0 || copied == -EFAULT)
        return copied == (long)size;

    /* Some containers forbid that call. Probe and then copy instead, although another thread could
     * unmap the memory in between. */
    for (uintptr_t page = peek_page_of(address); page < address + size; page += PEEK_PAGE)
        if (!ssrt_readable(page))
            return false;
    memcpy(out, (const void *)address, size);
    return true;
}

bool peek_equals(uintptr_t address, uint32_t value) {
    /* This futex call wakes no waiter and moves none, so all that it does is compare the word. */
    static uint32_t nowhere;
    return sys(futex, address, FUTEX_CMP_REQUEUE_PRIVATE, 0, 0, &nowhere, value) == 0;
}
