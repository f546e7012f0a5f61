// flags: -pthread
// A second thread calls exit while the others are still allocating and writing.
// Children that do so must end with that status; then the process itself ends the same way.
#include "tests/hazards/hazard.h"

#include <fcntl.h>
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static int sink;

static void *keep_busy(void *unused) {
    for (char *text; (text = calloc(1, 500)); free(text))
        require(write(sink, text, 500) == 500, "write failed");
    require(0, "calloc failed");
    return unused;
}

static void *leave(void *status) {
    burn(0.05);
    exit((int)(intptr_t)status);
}

static void run_until_exit(intptr_t status) {
    pthread_t thread;
    require(!pthread_create(&thread, NULL, keep_busy, NULL), "pthread_create failed");
    require(!pthread_create(&thread, NULL, leave, (void *)status), "pthread_create failed");
    keep_busy(NULL);
}

static void last_words(void) {
    burn(0.05);
    pass();
}

int main(void) {
    sink = open("/dev/null", O_WRONLY);
    for (int round = 0; round < 6; round++) {
        int status = 0;
        pid_t child = fork();
        if (child == 0)
            run_until_exit(42);
        require(child > 0 && waitpid(child, &status, 0) == child, "fork or waitpid failed");
        require(WIFEXITED(status) && WEXITSTATUS(status) == 42, "a child ended the wrong way");
    }
    atexit(last_words);
    run_until_exit(0);
    return 1;
}
