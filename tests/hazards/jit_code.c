// Runs generated code that has no unwind tables, keeps data in the frame pointer and calls back.
// It must return the callback's value, whatever a stack walk makes of its frame.
#include "tests/hazards/hazard.h"

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

// long generated(long spins, uintptr_t data, long (*callback)(void))
#if defined(__x86_64__)
static const uint8_t code[] = {
    0x55, 0x48, 0x89, 0xf5,       // push rbp; mov rbp, rsi
    0x56, 0x56,                   // push rsi; push rsi
    0x48, 0xff, 0xcf, 0x75, 0xfb, // again: dec rdi; jnz again
    0xff, 0xd2,                   // call rdx
    0x5e, 0x5e, 0x5d, 0xc3,       // pop rsi; pop rsi; pop rbp; ret
};
#elif defined(__aarch64__)
static const uint32_t code[] = {
    0xa9bf7bfd, 0xaa0103fd, // stp x29, x30, [sp, -16]!; mov x29, x1
    0xf1000400, 0x54ffffe1, // again: subs x0, x0, 1; b.ne again
    0xd63f0040,             // blr x2
    0xa8c17bfd, 0xd65f03c0, // ldp x29, x30, [sp], 16; ret
};
#else
#error "no generated code for this architecture"
#endif

static long callback(void) {
    void *volatile block = malloc(48);
    burn(0.0001);
    free(block);
    return 42;
}

int main(void) {
    size_t page = sysconf(_SC_PAGESIZE), round = 0;
    for (double end = now() + 0.6; now() < end; round++) {
        char *area = mmap(NULL, 2 * page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        require(area != MAP_FAILED && !mprotect(area, page, PROT_READ | PROT_WRITE), "mmap failed");
        memcpy(area, code, sizeof code);
        require(!mprotect(area, page, PROT_READ | PROT_EXEC), "cannot make the code executable");
        __builtin___clear_cache(area, area + sizeof code);
        long (*generated)(long, uintptr_t, long (*)(void)) =
            (long (*)(long, uintptr_t, long (*)(void)))area;
        uintptr_t guard = (uintptr_t)area + page;
        uintptr_t data[] = {8, guard, guard - 4, guard - 12, (uintptr_t)&round, UINTPTR_MAX};
        require(generated(500000, data[round % 6], callback) == 42, "the code gave a wrong result");
        munmap(area, 2 * page);
    }
    pass();
    return 0;
}
