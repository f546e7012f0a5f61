/* Errands: file work done in a momentary thread, so that the runtime need not take a descriptor
 * number from the program, and the signals that a failed write raises reach nobody. */
#include "libssrt/hooks.h"
#include "libssrt/process.h"

#include <linux/futex.h>
#include <sched.h>

#ifndef SYS_close_range
#define SYS_close_range 436
#endif

enum { UNSHARE_TABLE = 2, STACK_SIZE = 64 << 10, PATIENCE = 1000 };
enum table { TABLE_EMPTY, TABLE_COPIED, TABLE_SHARED };

struct errand {
    void (*run)(void *);
    void *argument;
    enum table table;
    bool is_message, done;
};

static void run_in_thread(void *argument) {
    struct errand *errand = argument;
    if (errand->table == TABLE_EMPTY && sys(close_range, 0, ~0u, UNSHARE_TABLE) < 0)
        return;
    if (errand->table == TABLE_COPIED)
        sys(close, 0); /* the copy may be full */
    errand->run(errand->argument);
    errand->done = true;
}

/* One stack serves all: the lock is held, and only a message starts a thread from a thread. */
static bool try_thread(struct errand *errand) {
    static _Alignas(16) char stack[STACK_SIZE], message_stack[STACK_SIZE / 8];
    char *top = errand->is_message ? message_stack + sizeof message_stack : stack + sizeof stack;
    unsigned long flags = CLONE_VM | CLONE_FS | CLONE_SIGHAND | CLONE_THREAD |
                          CLONE_CHILD_CLEARTID | CLONE_SYSVSEM |
                          (errand->table == TABLE_COPIED ? 0 : CLONE_FILES);
    uint32_t runs = 1;
    long thread = arch_run_thread(run_in_thread, errand, top, flags, &runs);
    if (thread < 0)
        return false;
    /* Not CLONE_VFORK: a thread that waits that way cannot stop, and SIGSTOP would never finish. */
    while (__atomic_load_n(&runs, __ATOMIC_ACQUIRE))
        sys(futex, &runs, FUTEX_WAIT, 1);
    /* unshare and setns refuse a process that has a second thread, even a dying one. */
    for (int i = 0; i < PATIENCE && sys(tgkill, process->pid, thread, 0) == 0; i++)
        sys(sched_yield);
    return true;
}

void ssrt_errand(void (*run)(void *), void *argument) {
    static enum table table = TABLE_EMPTY;
    ssrt_lock();
    bool nested = process->lock.on_errand;
    struct errand errand = {run, argument, process->awaits_queue ? TABLE_SHARED : table,
                            .is_message = false};
    process->lock.on_errand = true;
    if (!nested && try_thread(&errand) && !errand.done) {
        errand.table = table = TABLE_COPIED; /* close_range came with Linux 5.9 */
        try_thread(&errand);
    }
    if (!errand.done)
        run(argument);
    process->lock.on_errand = nested;
    ssrt_unlock();
}

/* Even an empty table starts as a copy of the first 64 descriptors. Closing a copy of a queue's, on
 * any thread, would cancel the notification. */
void ssrt_before_mq_notify(void) {
    ssrt_start();
    if (!process_is_own())
        return;
    ssrt_lock();
    process->awaits_queue = true;
    ssrt_unlock();
}

void process_errand_with_descriptors(void (*run)(void *), void *argument) {
    struct errand errand = {run, argument, TABLE_SHARED, .is_message = true};
    ssrt_lock();
    if (!try_thread(&errand))
        run(argument);
    ssrt_unlock();
}
