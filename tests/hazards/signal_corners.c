// plugin: yes
// Leaves abort by a jump, chains to an old handler from a deeply bound plugin, sets a stack while
// another thread is in system(), and writes a title over its environment.
#include "tests/hazards/hazard.h"

#include <dlfcn.h>
#include <limits.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <string.h>

#ifdef PLUGIN

static struct sigaction old;

static void chain(int signal, siginfo_t *info, void *context) {
    if (old.sa_handler != SIG_DFL && old.sa_handler != SIG_IGN)
        old.sa_sigaction(signal, info, context);
}

__attribute__((constructor)) static void install(void) {
    sigaction(SIGUSR1, &(struct sigaction){.sa_sigaction = chain, .sa_flags = SA_SIGINFO}, &old);
}

#else

static sigjmp_buf escape;
static volatile int aborts;

static void on_abort(int signal) {
    if (aborts++ == 0)
        siglongjmp(escape, signal);
}

__attribute__((noinline)) static void raise_above_old_frames(void) {
    char untouched[400];
    raise(SIGABRT);
    __asm__ volatile("" : : "r"(untouched) : "memory");
}

static void survive_aborts(void) {
    signal(SIGABRT, on_abort);
    if (!sigsetjmp(escape, 1))
        abort();
    raise_above_old_frames();
    raise_above_old_frames();
    require(aborts == 3, "a handler was not called");
}

static void chain_from_plugin(void) {
    char path[PATH_MAX] = "";
    require(readlink("/proc/self/exe", path, sizeof path - 4) > 0, "cannot find the executable");
    require(dlopen(strcat(path, ".so"), RTLD_NOW | RTLD_DEEPBIND) != NULL, "dlopen failed");
    raise(SIGUSR1);
}

static void *run_command(void *unused) {
    require(!system("sleep 0.1"), "system failed");
    return unused;
}

static void interrupt_after_system(void) {
    static char area[1 << 16];
    pthread_t thread;
    signal(SIGINT, SIG_DFL);
    pthread_create(&thread, NULL, run_command, NULL);
    usleep(50000);
    sigaltstack(&(stack_t){.ss_sp = area, .ss_size = sizeof area}, NULL);
    pthread_join(thread, NULL);
    raise(SIGINT);
}

static char *title;
static size_t title_size;

static void check_title(void) {
    require(strspn(title, "x") == title_size, "the title was changed");
}

static void set_title(char *first_argument) {
    title = first_argument;
    for (char **entry = environ; *entry; entry++) {
        if (*entry > title && *entry < title + (1 << 20))
            title_size = (size_t)(*entry - title) + strlen(*entry);
        *entry = strdup(*entry);
    }
    memset(title, 'x', title_size);
}

int main(int argc, char **argv) {
    (void)argc;
    survive_aborts();
    chain_from_plugin();
    require(status_of(interrupt_after_system) == SIGINT, "SIGINT did not end the process");
    set_title(argv[0]);
    require(status_of(check_title) == 0, "a child saw another title");
    burn(0.1);
    pass();
    return 0;
}

#endif
