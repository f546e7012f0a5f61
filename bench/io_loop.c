/* Writes 16 bytes at a time to a file. */
#include <fcntl.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

enum { WRITES = 100000 };

int main(void) {
    static const char data[16];
    int file = creat("out", 0600);
    struct timespec start, end;
    clock_gettime(CLOCK_MONOTONIC, &start);
    for (int i = 0; i < WRITES; i++)
        if (write(file, data, sizeof data) != sizeof data)
            return 1;
    clock_gettime(CLOCK_MONOTONIC, &end);
    double ns = (double)(end.tv_sec - start.tv_sec) * 1e9 + (double)(end.tv_nsec - start.tv_nsec);
    printf("figure %f\n", ns / WRITES);
    return 0;
}
