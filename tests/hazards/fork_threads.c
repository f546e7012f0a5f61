// flags: -pthread
// Forks a sizeable process again and again while other threads allocate and write.
// Every fork must finish, and every child must be able to allocate, compute and exit normally.
#include "tests/hazards/hazard.h"

#include <fcntl.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static atomic_int stop;
static int sink;
char ballast[32 << 20];

static void allocate_and_write(void) {
    char *text = calloc(1, 3000);
    require(text && write(sink, text, 3000) == 3000, "calloc or write failed");
    free(text);
}

static void *keep_busy(void *unused) {
    while (!stop)
        allocate_and_write();
    return unused;
}

int main(void) {
    pthread_t threads[2];
    memset(ballast, 1, sizeof ballast);
    sink = open("/dev/null", O_WRONLY);
    for (int i = 0; i < 2; i++)
        require(!pthread_create(&threads[i], NULL, keep_busy, NULL), "pthread_create failed");
    for (double end = now() + 0.7; now() < end;) {
        int status = 0;
        pid_t child = fork();
        if (child == 0) {
            allocate_and_write();
            burn(0.005);
            exit(7);
        }
        require(child > 0 && waitpid(child, &status, 0) == child, "fork or waitpid failed");
        require(WIFEXITED(status) && WEXITSTATUS(status) == 7, "a child ended the wrong way");
    }
    stop = 1;
    for (int i = 0; i < 2; i++)
        pthread_join(threads[i], NULL);
    pass();
    return 0;
}
