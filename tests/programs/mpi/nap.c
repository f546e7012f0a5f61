/* Linked into a program with -rdynamic, it makes a waiting rank sleep where its library would spin,
 * so that tests of hangs leave the processors free. */
#include <dlfcn.h>
#include <sched.h>
#include <unistd.h>

enum { NAP_US = 2000, SPINS = 20 };

unsigned ucp_worker_progress(void *worker);

static void idle(void) {
    static _Thread_local unsigned spins;
    if (++spins % SPINS == 0)
        usleep(NAP_US);
}

/* Open MPI calls this when it is idle. */
int sched_yield(void) {
    idle();
    return 0;
}

/* And MPICH this. */
unsigned ucp_worker_progress(void *worker) {
    static _Thread_local unsigned (*progress)(void *);
    if (!progress)
        progress = dlsym(RTLD_NEXT, "ucp_worker_progress");
    unsigned events = progress(worker);
    if (!events)
        idle();
    return events;
}
