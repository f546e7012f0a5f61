/* Works on two threads for ever, with caliper points, keeping its counts of samples and points in
 * the file "tally" so that a test can kill it at any moment and still know them. */
#include "tests/programs/runtime/work.h"

#include <SpeedShop/api.h>
#include <fcntl.h>
#include <pthread.h>
#include <sys/mman.h>

WORKER(work)

static void *work_on(void *unused) {
    work(600);
    return unused;
}

int main(void) {
    int file = open("tally", O_RDWR);
    volatile long *tally = mmap(NULL, 2 * sizeof(long), PROT_WRITE, MAP_SHARED, file, 0);
    pthread_t thread;
    require(tally != MAP_FAILED && !pthread_create(&thread, NULL, work_on, NULL), "setup failed");
    puts("ready");
    fflush(stdout);
    for (double end = now() + 600; now() < end;) {
        tally[0] = ssrt_interface_routine(SSRT_OP_EVENT_COUNT, "usertime");
        tally[1] = ssrt_caliper_point(0, "step");
        work(0.0001);
    }
    return 0;
}
