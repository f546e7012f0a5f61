/* Allocates on two threads, writes a file and forks. With an argument, it also has a data race and
 * a use after free, for a sanitizer to find. */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

static volatile int is_faulty, unguarded;

static void *work(void *unused) {
    if (is_faulty)
        unguarded++;
    volatile double sum = 0;
    for (size_t i = 0; i < 20000; i++) {
        char *volatile block = malloc(16 + i % 200); /* allocated */
        for (int k = 0; k < 300; k++)
            sum += k;
        free(block);
        if (is_faulty && !i)
            sum += block[0]; // NOLINT(clang-analyzer-unix.Malloc)
    }
    return unused;
}

int main(int count, char **words) {
    (void)words;
    is_faulty = count > 1;
    pthread_t threads[2];
    for (int i = 0; i < 2; i++)
        pthread_create(&threads[i], NULL, work, NULL);
    for (int i = 0; i < 2; i++)
        pthread_join(threads[i], NULL);
    FILE *file = fopen("written", "w");
    fputs("seven b", file);
    fclose(file);
    if (!fork())
        _exit(0);
    wait(NULL);
    puts("ok");
    return 0;
}
