// A child asks for SIGIO on a pipe and has no handler for it. Prints the signal that ended it.
#include <fcntl.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

int main(void) {
    int ends[2], status = 0;
    if (fork() == 0)
        _exit(pipe(ends) || fcntl(ends[0], F_SETOWN, getpid()) ||
              fcntl(ends[0], F_SETFL, O_ASYNC) || write(ends[1], "x", 1) != 1);
    wait(&status);
    printf("%d\n", WIFSIGNALED(status) ? WTERMSIG(status) : 0);
    return 0;
}
