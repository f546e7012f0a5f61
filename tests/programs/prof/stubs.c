/* Spends its time in the vDSO, and in a PLT entry. Whether a sample ever lands on an entry's one
 * jump depends on the processor, so the entry is made to jump to itself until a timer fires.
 * Needs -fno-pie -no-pie, which make a function's address that of its entry, and -z norelro. */
#include <signal.h>
#include <stdint.h>
#include <string.h>
#include <sys/time.h>
#include <time.h>
#include <wchar.h>

static const void *volatile *slot;
static const void *target;

/* The entry's first jump is `jmp *distance(%rip)`. */
static void find_slot(const uint8_t *code) {
    while (code[0] != 0xff || code[1] != 0x25)
        code++;
    int32_t distance;
    memcpy(&distance, code + 2, sizeof distance);
    slot = (const void *volatile *)(code + 6 + distance);
}

static void release(int signal) {
    (void)signal;
    *slot = target;
}

int main(void) {
    struct timespec now;
    while (clock() < CLOCKS_PER_SEC / 5)
        for (int i = 0; i < 10000; i++)
            clock_gettime(CLOCK_MONOTONIC, &now);

    int (*volatile entry)(const mbstate_t *) = mbsinit;
    find_slot((const uint8_t *)entry);
    target = *slot;
    *slot = (const void *)entry;
    signal(SIGVTALRM, release);
    setitimer(ITIMER_VIRTUAL, &(struct itimerval){.it_value.tv_usec = 200000}, NULL);
    return !entry(NULL);
}
