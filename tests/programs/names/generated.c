/* Spends its time in code that it wrote itself. */
#include <string.h>
#include <sys/mman.h>
#include <time.h>

int main(void) {
    /* This counts the argument down to zero: decrement, branch back, return. */
#ifdef __x86_64__
    static const unsigned char loop[] = {0x48, 0xff, 0xcf, 0x75, 0xfb, 0xc3};
#else
    static const unsigned loop[] = {0xf1000400, 0x54ffffe1, 0xd65f03c0};
#endif
    void *code = mmap(NULL, sizeof loop, PROT_READ | PROT_WRITE | PROT_EXEC,
                      MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (code == MAP_FAILED)
        return 1;
    memcpy(code, loop, sizeof loop);
    __builtin___clear_cache(code, (char *)code + sizeof loop);
    while (clock() < CLOCKS_PER_SEC / 10)
        ((void (*)(long))code)(1000000);
    return 0;
}
