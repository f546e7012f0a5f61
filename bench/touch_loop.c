/* Does nothing but touch new memory: one byte of each page, in mappings of 256 MiB.
 *
 *     touch_loop ordinary|paired|huge GIBIBYTES
 *
 * With "paired", it fills the two halves of a mapping at once, like two arrays. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum { SIZE = 256 << 20, ROUNDS_PER_GIB = 4, PAGE = 4096 };

int main(int argc, char **argv) {
    if (argc != 3)
        return 2;
    int advice = strcmp(argv[1], "huge") == 0 ? MADV_HUGEPAGE : MADV_NOHUGEPAGE;
    size_t part = strcmp(argv[1], "paired") == 0 ? SIZE / 2 : SIZE;
    for (long left = ROUNDS_PER_GIB * strtol(argv[2], NULL, 10); left > 0; left--) {
        char *memory = mmap(NULL, SIZE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        if (memory == MAP_FAILED || madvise(memory, SIZE, advice) != 0) {
            perror("touch_loop");
            return 1;
        }
        for (size_t at = 0; at < part; at += PAGE)
            for (size_t start = 0; start < SIZE; start += part)
                ((volatile char *)memory)[start + at] = 1;
        munmap(memory, SIZE);
    }
    return 0;
}
