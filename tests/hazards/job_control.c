// Stops young children at many moments, as a shell or a batch system does. Each stop must be seen.
#include "tests/hazards/hazard.h"

#include <signal.h>

int main(void) {
    alarm(100);
    burn(0.05);
    for (unsigned round = 0; round < 150; round++) {
        pid_t child = fork();
        if (child == 0) {
            burn(0.003);
            _exit(0);
        }
        int status = 0;
        usleep(round * 25);
        for (int stops = 0; stops < 20; stops++) {
            kill(child, SIGSTOP);
            require(waitpid(child, &status, WUNTRACED) == child, "waitpid failed");
            if (!WIFSTOPPED(status))
                break;
            kill(child, SIGCONT);
            usleep(20);
        }
        require(!WIFSTOPPED(status) || waitpid(child, &status, 0) == child, "waitpid failed");
        require(status == 0, "a child failed");
    }
    pass();
    return 0;
}
