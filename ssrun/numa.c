#include "ssrun/numa.h"

#include "settings/counter.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { MOST_PARANOID = 2 };

static long paranoia(void) {
    char text[16] = "";
    FILE *in = fopen("/proc/sys/kernel/perf_event_paranoid", "r");
    long level = in && fgets(text, sizeof text, in) ? strtol(text, NULL, 10) : 0;
    if (in)
        fclose(in);
    return level;
}

static bool refuse(const char *call, const char *option, struct error *error) {
    int cause = errno;
    if (cause == ENOSYS)
        return error_set(error,
                         "the system call %s is missing; ask for a kernel with %s, or for a "
                         "container or emulator that passes the call on",
                         call, option);
    if (cause != EPERM && cause != EACCES)
        return error_set(error, "the system call %s failed: %s", call, strerror(cause));
    return error_set(error,
                     "the system call %s is forbidden, as it is in many containers; ask for a "
                     "seccomp profile that allows perf_event_open and move_pages (for Docker, "
                     "--security-opt seccomp=unconfined)",
                     call);
}

bool numa_available(struct error *error) {
    struct perf_event_attr attributes = counter_attributes(&counter_minor_faults, 1);
    long event = syscall(SYS_perf_event_open, &attributes, 0, -1, -1, PERF_FLAG_FD_CLOEXEC);
    int cause = errno;
    if (event < 0 && cause == EACCES && paranoia() > MOST_PARANOID)
        return error_set(error,
                         "kernel.perf_event_paranoid is %ld, which forbids sampling page faults; "
                         "ask the administrator for sysctl kernel.perf_event_paranoid=%d",
                         paranoia(), MOST_PARANOID);
    errno = cause;
    if (event < 0)
        return refuse("perf_event_open", "CONFIG_PERF_EVENTS", error);
    close((int)event);
    return syscall(SYS_move_pages, 0, 0, NULL, NULL, NULL, 0) == 0 ||
           refuse("move_pages", "CONFIG_NUMA", error);
}
