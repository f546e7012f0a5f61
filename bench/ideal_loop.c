/* Work of two kinds for exact counts: long loops, or with an argument, nothing but calls. */
#include <stdio.h>

enum { SIZE = 500 };

static double a[SIZE][SIZE], b[SIZE][SIZE], c[SIZE][SIZE];

// NOLINTNEXTLINE(misc-no-recursion,clang-diagnostic-unknown-attributes)
__attribute__((noipa)) static long fib(long n) {
    return n < 2 ? n : fib(n - 1) + fib(n - 2);
}

static double multiply(void) {
    for (int i = 0; i < SIZE; i++)
        a[i][i] = b[i][SIZE - 1 - i] = i;
    for (int i = 0; i < SIZE; i++)
        for (int j = 0; j < SIZE; j++)
            for (int k = 0; k < SIZE; k++)
                c[i][j] += a[i][k] * b[k][j];
    return c[1][SIZE - 2];
}

int main(int argc, char **argv) {
    (void)argv;
    printf("%g\n", argc > 1 ? (double)fib(36) : multiply());
    return 0;
}
