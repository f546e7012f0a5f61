/* Does nothing but touch new memory: one byte of each page of 4 GiB, which is mapped 256 MiB at a
 * time. With the argument "huge" it asks for huge pages. */
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>

enum { SIZE = 256 << 20, ROUNDS = 16, PAGE = 4096 };

int main(int argc, char **argv) {
    int advice = argc > 1 && strcmp(argv[1], "huge") == 0 ? MADV_HUGEPAGE : MADV_NOHUGEPAGE;
    for (int round = 0; round < ROUNDS; round++) {
        char *memory = mmap(NULL, SIZE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        if (memory == MAP_FAILED || madvise(memory, SIZE, advice) != 0) {
            perror("touch_loop");
            return 1;
        }
        for (size_t at = 0; at < SIZE; at += PAGE)
            ((volatile char *)memory)[at] = 1;
        munmap(memory, SIZE);
    }
    return 0;
}
