#include "analysis/run/liveness.h"

#include <fcntl.h>
#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

enum { STAT_STATE = 3, STAT_FLAGS = 9, STAT_THREADS = 20, STAT_START_TIME = 22, STAT_PENDING = 31 };
enum { FLAG_KILLED = 0x400 }; /* the kernel's PF_SIGNALED */

/* Leaves the text empty if the file cannot be read. */
static void read_small(const char *path, char *text, size_t size) {
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    ssize_t length = descriptor < 0 ? -1 : read(descriptor, text, size - 1);
    text[length < 0 ? 0 : length] = '\0';
    if (descriptor >= 0)
        close(descriptor);
}

static uint64_t inode_of(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 ? status.st_ino : 0;
}

bool liveness_same_host(const struct format_process_record *process) {
    char id[64];
    read_small("/proc/sys/kernel/random/boot_id", id, sizeof id);
    size_t length = strcspn(id, "\n");
    return length && process->boot_id.size == length &&
           memcmp(process->boot_id.data, id, length) == 0;
}

/* Finds a field of /proc/PID/stat. Counting starts after the second field, because that is the
 * program's name, which may hold spaces and parentheses. */
static const char *stat_field(const char *text, int number) {
    const char *at = strrchr(text, ')');
    for (int field = 2; at && field < number; field++)
        at = strchr(at + 1, ' ');
    return at ? at + 1 : "";
}

bool liveness_running(const struct format_process_record *process) {
    if (!liveness_same_host(process) || process->pid_namespace != inode_of("/proc/self/ns/pid"))
        return false;
    char path[64], text[1024];
    snprintf(path, sizeof path, "/proc/%" PRIu64 "/stat", process->pid);
    read_small(path, text, sizeof text);
    if (!*text || strtoull(stat_field(text, STAT_START_TIME), NULL, 10) != process->start_time)
        return false;

    /* A launcher may return before the ranks that it has killed are gone. */
    if (strtoull(stat_field(text, STAT_FLAGS), NULL, 10) & FLAG_KILLED ||
        strtoull(stat_field(text, STAT_PENDING), NULL, 10) & 1u << (SIGKILL - 1))
        return false;

    /* A process whose first thread has ended looks like a zombie while the others run on. */
    char state = *stat_field(text, STAT_STATE);
    return (state != 'Z' && state != 'X') || strtoul(stat_field(text, STAT_THREADS), NULL, 10) > 1;
}

double liveness_age(const struct format_process_record *process) {
    bool same_clock = process->time_namespace == inode_of("/proc/self/ns/time");
    struct timespec now;
    clock_gettime(same_clock ? CLOCK_MONOTONIC : CLOCK_REALTIME, &now);
    uint64_t now_ns = (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
    uint64_t start_ns = same_clock ? process->monotonic_ns : process->realtime_ns;
    return now_ns > start_ns ? (double)(now_ns - start_ns) / 1e9 : 0;
}
