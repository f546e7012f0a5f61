/* Spends its time in code that it wrote itself. */
#include <string.h>
#include <sys/mman.h>
#include <time.h>

int main(void) {
    /* On x86-64, this counts the argument down to zero: dec %rdi; jnz back; ret. */
    static const unsigned char loop[] = {0x48, 0xff, 0xcf, 0x75, 0xfb, 0xc3};
    void *code = mmap(NULL, sizeof loop, PROT_READ | PROT_WRITE | PROT_EXEC,
                      MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (code == MAP_FAILED)
        return 1;
    memcpy(code, loop, sizeof loop);
    while (clock() < CLOCKS_PER_SEC / 10)
        ((void (*)(long))code)(1000000);
    return 0;
}
