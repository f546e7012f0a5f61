// flags: -pthread
// Moves large blocks through a pipe, a socket and a device, all of which cost system time.
// The program handles no signals, so no transfer may come back short or fail with EINTR.
#include "tests/hazards/hazard.h"

#include <fcntl.h>
#include <pthread.h>
#include <sys/socket.h>

enum { BLOCK = 4 << 20 };

static int ends[2], pair[2];

static void *relay(void *unused) {
    static char block[BLOCK];
    for (ssize_t got = 0, size; (size = read(ends[0], block + got, (size_t)(BLOCK - got)));) {
        require(size > 0, "read failed");
        got = (got + size) % BLOCK;
        require(got || send(pair[0], block, BLOCK, 0) == BLOCK, "send came back short");
    }
    return unused;
}

int main(void) {
    static char block[BLOCK];
    pthread_t thread;
    int zero = open("/dev/zero", O_RDONLY), noise = open("/dev/urandom", O_RDONLY);
    require(!pipe(ends) && !socketpair(AF_UNIX, SOCK_STREAM, 0, pair) &&
                !pthread_create(&thread, NULL, relay, NULL),
            "setup failed");
    for (double end = now() + 0.5; now() < end;) {
        require(read(zero, block, BLOCK) == BLOCK && read(noise, block, BLOCK) == BLOCK,
                "a device came back short");
        require(write(ends[1], block, BLOCK) == BLOCK, "write came back short");
        require(recv(pair[1], block, BLOCK, MSG_WAITALL) == BLOCK, "recv came back short");
        burn(0.005); /* counters see user time alone */
    }
    close(ends[1]);
    pthread_join(thread, NULL);
    pass();
    return 0;
}
