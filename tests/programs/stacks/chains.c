/* Spends its time below main, outer, the case that its argument names, and inner. */
#include "burn.h"

#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <ucontext.h>

enum { WORK_US = 200000, STACK = 1 << 16 };

FRAME static void inner(void) {
    burn(WORK_US);
    STAY();
}

FRAME static void use(volatile char *memory) {
    *memory = 0;
}

FRAME static void realigned(void) {
    static volatile size_t size = 100;
    _Alignas(64) char aligned[64];
    char varying[size];
    use(aligned);
    use(varying);
    inner();
    STAY();
}

FRAME static void handler(int signal) {
    (void)signal;
    inner();
    STAY();
}

FRAME static void signalled(void) {
    struct sigaction action = {.sa_handler = handler, .sa_flags = SA_ONSTACK};
    sigaction(SIGUSR1, &action, NULL);
    raise(SIGUSR1);
    STAY();
}

FRAME static void alternate(void) {
    static char stack[STACK];
    require(!sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = sizeof stack}, NULL), "sigaltstack");
    signalled();
    STAY();
}

FRAME static void coroutine(void) {
    ucontext_t back, context;
    getcontext(&context);
    context.uc_stack.ss_sp =
        mmap(NULL, STACK, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    context.uc_stack.ss_size = STACK;
    context.uc_link = &back;
    makecontext(&context, inner, 0);
    swapcontext(&back, &context);
    munmap(context.uc_stack.ss_sp, STACK);
}

FRAME static void descend(int levels) {
    if (levels)
        descend(levels - 1);
    else
        inner();
    STAY();
}

FRAME static void deep(void) {
    descend(3000);
    STAY();
}

FRAME static void bottomless(void) {
    descend(50000);
    STAY();
}

/* Most of this is spent in the vDSO, and some in the PLT. */
FRAME static void clocks(void) {
    struct timespec now;
    for (long end = cpu_us() + WORK_US; cpu_us() < end;)
        for (int i = 0; i < 10000; i++)
            clock_gettime(CLOCK_MONOTONIC, &now);
}

FRAME static void team(void) {
#pragma omp parallel num_threads(3)
    {
        inner();
        STAY();
    }
}

FRAME static void outer(const char *name) {
    static const struct {
        const char *name;
        void (*run)(void);
    } cases[] = {{"realigned", realigned},
                 {"signalled", signalled},
                 {"alternate", alternate},
                 {"coroutine", coroutine},
                 {"deep", deep},
                 {"clocks", clocks},
                 {"bottomless", bottomless},
                 {"team", team}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        if (!strcmp(name, cases[i].name))
            cases[i].run();
    STAY();
}

int main(int argc, char **argv) {
    for (int i = 1; i < argc; i++)
        outer(argv[i]);
    return 0;
}
