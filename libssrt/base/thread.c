#include "libssrt/base/thread.h"

#include "libssrt/sdk/valgrind.h"

#include <sys/auxv.h>
#include <sys/mman.h>

/* These sizes cost only address space: a sample touches a few pages of each stack. */
enum { WORK_STACK_SIZE = 64 << 10, SIGNAL_STACK_SIZE = 128 << 10 };

SSRT_THREAD_LOCAL struct ssrt_recorders *ssrt_self;
SSRT_THREAD_LOCAL unsigned ssrt_thread_in_runtime;
struct ssrt_recorders thread_ended;
struct thread *all_threads;

struct thread *thread_self(void) {
    return ssrt_self == &thread_ended ? NULL : (struct thread *)ssrt_self;
}

/* One mapping holds, from the bottom: a guard page, the work stack, a guard page, the signal stack
 * and the structure. */
struct thread *thread_make(void) {
    size_t page = getauxval(AT_PAGESZ);
    char *memory = ssrt_map(2 * page + WORK_STACK_SIZE + SIGNAL_STACK_SIZE + sizeof(struct thread));
    if (!memory)
        return NULL;
    sys(mprotect, memory, page, PROT_NONE);
    char *signal_stack = memory + 2 * page + WORK_STACK_SIZE;
    sys(mprotect, signal_stack - page, page, PROT_NONE);
    struct thread *thread = (struct thread *)(signal_stack + SIGNAL_STACK_SIZE);
    thread->work_stack = memory + page;
    thread->signal_stack = (stack_t){.ss_sp = signal_stack, .ss_size = SIGNAL_STACK_SIZE};
    thread->next = all_threads;
    return all_threads = thread;
}

bool thread_may_switch_stacks(const struct thread *thread) {
    return (uintptr_t)thread->work_stack < (uintptr_t)__builtin_frame_address(0) ||
           !valgrind_is_running();
}

void thread_switch_to_work_stack(void (*function)(void *), void *argument) {
    const struct thread *thread = thread_self();
    uintptr_t here = (uintptr_t)__builtin_frame_address(0);
    if (thread && here - (uintptr_t)thread->work_stack >= WORK_STACK_SIZE &&
        thread_may_switch_stacks(thread))
        arch_call_on_stack(function, argument, thread->work_stack + WORK_STACK_SIZE);
    else
        function(argument);
}

void thread_run_on_work_stack(void (*function)(void *), void *argument) {
    const struct thread *thread = thread_self();
    if (thread &&
        (uintptr_t)__builtin_frame_address(0) - (uintptr_t)thread->work_stack < WORK_STACK_SIZE) {
        function(argument);
        return;
    }
    uint64_t all = UINT64_MAX, mask = 0;
    sys(rt_sigprocmask, SIG_SETMASK, &all, &mask, sizeof mask);
    thread_switch_to_work_stack(function, argument);
    sys(rt_sigprocmask, SIG_SETMASK, &mask, 0, sizeof mask);
}
