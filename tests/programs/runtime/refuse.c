/* Runs a command on a system that lacks the named features, as some file systems and older kernels
 * do: refuse fallocate,shared_mappings,close_range,threads,perf_events,move_pages COMMAND... */
#include "tests/hazards/hazard.h"

#include <errno.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sched.h>
#include <stddef.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

/* Fails a system call when an argument has all of those bits. */
static void refuse(unsigned call, unsigned argument, unsigned bits, unsigned error) {
    struct sock_filter filter[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, call, 0, 4),
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, args) + 8 * argument),
        BPF_STMT(BPF_ALU | BPF_AND | BPF_K, bits),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, bits, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | error),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
    };
    struct sock_fprog program = {sizeof filter / sizeof *filter, filter};
    require(!prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) &&
                !prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program),
            "seccomp is not available");
}

int main(int argc, char **argv) {
    require(argc > 2, "usage: refuse FEATURES COMMAND...");
    if (strstr(argv[1], "fallocate"))
        refuse(SYS_fallocate, 0, 0, EOPNOTSUPP);
    if (strstr(argv[1], "shared_mappings"))
        refuse(SYS_mmap, 3, MAP_SHARED, ENODEV);
    if (strstr(argv[1], "close_range"))
        refuse(SYS_close_range, 0, 0, ENOSYS);
    if (strstr(argv[1], "threads"))
        refuse(SYS_clone, 0, CLONE_THREAD, EAGAIN);
    if (strstr(argv[1], "perf_events"))
        refuse(SYS_perf_event_open, 0, 0, EPERM);
    if (strstr(argv[1], "move_pages"))
        refuse(SYS_move_pages, 0, 0, EPERM);
    execvp(argv[2], argv + 2);
    return 127;
}
