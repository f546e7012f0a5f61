// flags: -pthread
// Runs and exits with a 512-byte file size limit and every permitted descriptor in use.
// It stays within both limits, so it must get no SIGXFSZ and must still be able to start a thread.
#include "tests/hazards/hazard.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>

static rlim_t set_soft_limit(int resource, rlim_t value) {
    struct rlimit limit;
    getrlimit(resource, &limit);
    rlim_t old = limit.rlim_cur;
    limit.rlim_cur = value;
    require(!setrlimit(resource, &limit), "setrlimit failed");
    return old;
}

static void *work(void *unused) {
    for (double end = now() + 0.2; now() < end;) {
        void *volatile block = malloc(100);
        burn(0.00002);
        free(block);
    }
    return unused;
}

int main(void) {
    pthread_t thread;
    signal(SIGXFSZ, SIG_DFL);
    rlim_t old_size = set_soft_limit(RLIMIT_FSIZE, 512);
    set_soft_limit(RLIMIT_NOFILE, 16);
    while (open("/dev/null", O_RDONLY) >= 0) {
    }
    int full = errno == EMFILE;
    work(NULL);
    int threaded = !pthread_create(&thread, NULL, work, NULL) && !pthread_join(thread, NULL);
    set_soft_limit(RLIMIT_FSIZE, old_size); // stdout may be a long file.
    require(full, "open did not stop with EMFILE");
    require(threaded, "a thread could not be started");
    pass();
    fflush(stdout);
    set_soft_limit(RLIMIT_FSIZE, 512);
    return 0;
}
