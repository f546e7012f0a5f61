/* Errands: file work done in a momentary thread, so that the runtime need not take a descriptor
 * number from the program, and the signals that a failed write raises reach nobody. */
#include "libssrt/base/process.h"

#include <linux/futex.h>
#include <sched.h>

#ifndef SYS_close_range
#define SYS_close_range 436
#endif

enum { UNSHARE_TABLE = 2, STACK_SIZE = 64 << 10, EXIT_POLLS_MAX = 1000 };
enum table { TABLE_EMPTY, TABLE_COPIED, TABLE_SHARED };

struct task {
    void (*run)(void *);
    void *argument;
    enum table table;
    bool is_message, done;
};

static void run_in_thread(void *argument) {
    struct task *task = argument;
    if (task->table == TABLE_EMPTY && sys(close_range, 0, ~0u, UNSHARE_TABLE) < 0)
        return;
    if (task->table == TABLE_COPIED)
        sys(close, 0); /* the copy may be full */
    task->run(task->argument);
    task->done = true;
}

/* One stack serves all: the lock is held, and only a message starts a thread from a thread. */
static bool try_thread(struct task *task) {
    static _Alignas(16) char stack[STACK_SIZE], message_stack[STACK_SIZE / 8];
    char *top = task->is_message ? message_stack + sizeof message_stack : stack + sizeof stack;
    unsigned long flags = CLONE_VM | CLONE_FS | CLONE_SIGHAND | CLONE_THREAD |
                          CLONE_CHILD_CLEARTID | CLONE_SYSVSEM |
                          (task->table == TABLE_COPIED ? 0 : CLONE_FILES);
    uint32_t runs = 1;
    long thread = arch_run_thread(run_in_thread, task, top, flags, &runs);
    if (thread < 0)
        return false;
    /* Not CLONE_VFORK: a thread that waits that way cannot stop, and SIGSTOP would never finish. */
    while (__atomic_load_n(&runs, __ATOMIC_ACQUIRE))
        sys(futex, &runs, FUTEX_WAIT, 1);
    /* unshare and setns refuse a process that has a second thread, even a dying one. */
    for (int i = 0; i < EXIT_POLLS_MAX && sys(tgkill, process->pid, thread, 0) == 0; i++)
        sys(sched_yield);
    return true;
}

void ssrt_in_helper_thread(void (*run)(void *), void *argument) {
    static enum table table = TABLE_EMPTY;
    ssrt_lock();
    bool nested = process->lock.in_helper_thread;
    struct task task = {run, argument, process->awaits_queue ? TABLE_SHARED : table,
                        .is_message = false};
    process->lock.in_helper_thread = true;
    if (!nested && try_thread(&task) && !task.done) {
        task.table = table = TABLE_COPIED; /* close_range came with Linux 5.9 */
        try_thread(&task);
    }
    if (!task.done)
        run(argument);
    process->lock.in_helper_thread = nested;
    ssrt_unlock();
}

void process_in_helper_thread_with_descriptors(void (*run)(void *), void *argument) {
    struct task task = {run, argument, TABLE_SHARED, .is_message = true};
    ssrt_lock();
    if (!try_thread(&task))
        run(argument);
    ssrt_unlock();
}
