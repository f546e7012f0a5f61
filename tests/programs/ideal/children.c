/* "daemon GO DONE" leaves a daemon that waits for the FIFO GO, and then writes to the FIFO DONE.
 * "reap COMMAND..." runs the command as a subreaper. "wait" says whether it has any child. */
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

/* Valgrind remarks on a system call that it does not know. */
static int run_daemon(const char *go, const char *done) {
    enum { UNKNOWN_CALL = 9999 };
    if (daemon(1, 0) != 0)
        return 1;
    close(open(go, O_RDONLY));
    syscall(UNKNOWN_CALL);
    return write(open(done, O_WRONLY), "alive", strlen("alive")) < 0;
}

int main(int argc, char **argv) {
    if (argc > 3 && strcmp(argv[1], "daemon") == 0)
        return run_daemon(argv[2], argv[3]);
    if (argc > 2) {
        prctl(PR_SET_CHILD_SUBREAPER, 1L);
        return execvp(argv[2], argv + 2);
    }
    int is_subreaper = 0;
    prctl(PR_GET_CHILD_SUBREAPER, &is_subreaper);
    printf("subreaper %d, wait %d\n", is_subreaper, waitpid(-1, NULL, WNOHANG));
    return 0;
}
