// Switches among makecontext coroutines on guarded, junk-filled stacks that are later unmapped.
// Each coroutine must keep its own local state through every switch.
#include "tests/hazards/hazard.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <ucontext.h>
#include <unistd.h>

enum { COUNT = 8, STEPS = 200, STACK = 65536 };
static ucontext_t scheduler, contexts[COUNT];
static long totals[COUNT];

static void coroutine(int id) {
    long total = 0;
    for (int step = 0; step < STEPS; step++) {
        void *volatile block = malloc(32);
        for (volatile int i = 0; i < 300; i++) {
        }
        swapcontext(&contexts[id], &scheduler);
        free(block);
        total += id + 1;
    }
    totals[id] = total;
}

static void prepare(int id, char *stack) {
    require(!mprotect(stack, STACK, PROT_READ | PROT_WRITE), "mprotect failed");
    memset(stack, 0x5a, STACK);
    getcontext(&contexts[id]);
    contexts[id].uc_stack = (stack_t){.ss_sp = stack, .ss_size = STACK};
    contexts[id].uc_link = &scheduler;
    makecontext(&contexts[id], (void (*)(void))coroutine, 1, id);
    totals[id] = 0;
}

static void resume(int id) {
    require(!swapcontext(&scheduler, &contexts[id]), "swapcontext failed");
}

int main(void) {
    size_t size = (2 * COUNT + 1) * STACK;
    for (double end = now() + 0.6; now() < end;) {
        char *area = mmap(NULL, size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        require(area != MAP_FAILED, "mmap failed");
        for (int id = 0; id < COUNT; id++)
            prepare(id, area + (2 * id + 1) * STACK);
        for (int turn = 0; turn < (STEPS + 1) * COUNT; turn++)
            resume(turn % COUNT);
        for (int id = 0; id < COUNT; id++)
            require(totals[id] == (id + 1L) * STEPS, "a coroutine lost its state");
        munmap(area, size);
    }
    pass();
    return 0;
}
