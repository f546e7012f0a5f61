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
        long samples = ssrt_interface_routine(SSRT_OP_EVENT_COUNT, "usertime");
        long point = ssrt_caliper_point(0, "step");
        if (point > 0) { /* or else a fatal signal on the other thread has ended the experiment */
            tally[0] = samples;
            tally[1] = point;
        }
        work(0.0001);
    }
    return 0;
}
