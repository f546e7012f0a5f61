// A child asks for SIGIO on a pipe and has no handler for it. Prints the signal that ended it.
#include "tests/hazards/hazard.h"

#include <fcntl.h>

static void write_to_async_pipe(void) {
    int ends[2];
    require(!pipe(ends) && !fcntl(ends[0], F_SETOWN, getpid()) &&
                !fcntl(ends[0], F_SETFL, O_ASYNC) && write(ends[1], "x", 1) == 1,
            "cannot use a pipe");
}

int main(void) {
    int status = status_of(write_to_async_pipe);
    printf("%d\n", WIFSIGNALED(status) ? WTERMSIG(status) : 0);
    return 0;
}
