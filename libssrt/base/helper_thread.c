/* Runs file operations in a short-lived helper thread. The runtime then takes no descriptor number
 * away from the program, and the signals that a failed write raises do not reach the program. */
#include "libssrt/base/overhead.h"
#include "libssrt/base/process.h"
#include "libssrt/sdk/valgrind.h"

#include <linux/futex.h>
#include <sched.h>
#include <time.h>

#ifndef SYS_close_range
#define SYS_close_range 436
#endif

enum { UNSHARE_TABLE = 2, STACK_SIZE = 64 << 10, EXIT_POLLS_MAX = 1000 };
enum { LATER_NS = 5000000 };
enum { THREAD_FLAGS = CLONE_VM | CLONE_FS | CLONE_SIGHAND | CLONE_THREAD | CLONE_SYSVSEM };

/* The helper thread's descriptor table: a new empty one, a copy of the program's, or the program's
 * own. */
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
        sys(close, 0); /* the copied table may be full, so make room for one descriptor */
    task->run(task->argument);
    task->done = true;
    overhead_end((struct ssrt_timing){.start_ns = 0, .weight = 1}); /* the thread's whole life */
}

/* Runs the task in a new thread and waits for it. Returns false if no thread can be created. The
 * lock is held, so one static stack serves every task. Messages have a second stack, because a
 * helper thread may itself write a message. */
static bool try_thread(struct task *task) {
    static _Alignas(16) char stack[STACK_SIZE], message_stack[STACK_SIZE / 8];
    char *top = task->is_message ? message_stack + sizeof message_stack : stack + sizeof stack;
    unsigned long flags =
        THREAD_FLAGS | CLONE_CHILD_CLEARTID | (task->table == TABLE_COPIED ? 0 : CLONE_FILES);
    uint32_t runs = 1;
    long thread = arch_run_thread(run_in_thread, task, top, flags, &runs);
    if (thread < 0)
        return false;
    /* Wait on a futex rather than with CLONE_VFORK. A thread that waits for a vfork cannot be
     * stopped, so a SIGSTOP would never complete. */
    while (__atomic_load_n(&runs, __ATOMIC_ACQUIRE))
        sys(futex, &runs, FUTEX_WAIT, 1);
    /* Wait until the thread is really gone: unshare and setns refuse a process that has a second
     * thread, even one that is exiting. */
    for (int i = 0; i < EXIT_POLLS_MAX && sys(tgkill, process->pid, thread, 0) == 0; i++)
        sys(sched_yield);
    return true;
}

/* Valgrind opens files in the program's table itself, and aborts at a thread that has another. */
void ssrt_in_helper_thread(void (*run)(void *), void *argument) {
    static enum table table = TABLE_EMPTY;
    ssrt_lock();
    bool nested = process->lock.in_helper_thread;
    struct task task = {run, argument, process->awaits_queue ? TABLE_SHARED : table,
                        .is_message = false};
    process->lock.in_helper_thread = true;
    if (!nested && !valgrind_is_running() && try_thread(&task) && !task.done) {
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

static void run_later(void *function) {
    for (int calm = 0; calm < 2;) {
        sys(nanosleep, &(struct timespec){.tv_nsec = LATER_NS});
        calm = __atomic_load_n(&process->lock.word, __ATOMIC_ACQUIRE) ? 0 : calm + 1;
    }
    ((void (*)(void))function)();
}

/* The thread inherits the lock's signal mask. Its stack stays mapped. */
void ssrt_thread_run_later(void (*function)(void)) {
    char *stack = ssrt_map(STACK_SIZE);
    if (stack)
        arch_run_thread(run_later, (void *)function, stack + STACK_SIZE, THREAD_FLAGS | CLONE_FILES,
                        NULL);
}
