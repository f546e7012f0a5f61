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

#ifdef __x86_64__
/* The entry's first jump is `jmp *distance(%rip)`. */
static void find_slot(const uint8_t *code) {
    while (code[0] != 0xff || code[1] != 0x25)
        code++;
    int32_t distance;
    memcpy(&distance, code + 2, sizeof distance);
    slot = (const void *volatile *)(code + 6 + distance);
}
#else
/* The entry reads its slot with `adrp x16, page; ldr x17, [x16, offset]`, and the slot lies above
 * it. */
static void find_slot(const uint8_t *code) {
    const uint32_t *at = (const uint32_t *)code;
    while ((*at & 0x9f00001f) != 0x90000010)
        at++;
    uintptr_t page = ((uintptr_t)at >> 12) + ((*at >> 3 & 0x1ffffc) | (*at >> 29 & 3));
    slot = (const void *volatile *)(page << 12) + (at[1] >> 10 & 0xfff);
}
#endif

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
