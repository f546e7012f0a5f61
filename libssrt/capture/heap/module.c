/* The heap experiment records allocations by stack, the heap's peak, and leaks. */
#include "libssrt/capture/heap/hooks.h"
#include "libssrt/sdk/jumps.h"
#include "libssrt/sdk/stack.h"

void jumps_before(const sigjmp_buf target) {
    if (!hooks_thread.inside || jumps_leave(target, hooks_thread.inside))
        hooks_thread = (struct hooks_thread){0};
}

static bool start(const struct settings *settings) {
    (void)settings;
    ssrt_stacks_prepare();
    operators_find();
    if (!hooks_are_in_effect())
        ssrt_warn("the program has a malloc of its own, which the heap experiment cannot see; "
                  "link its allocator as a shared library");
    return true;
}

SSRT_PRIVATE const struct ssrt_module ssrt_module_heap = {
    .thread_size = sizeof(struct accounting_thread),
    .start = start,
    .after_fork = accounting_after_fork,
    .thread_end = accounting_thread_end,
};
