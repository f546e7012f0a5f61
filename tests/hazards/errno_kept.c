// flags: -ldl
// Reads errno and dlerror some time after the calls that set them.
// Both must start clear and survive computing, allocation and I/O calls that succeed.
#include "tests/hazards/hazard.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/uio.h>
#include <time.h>
#include <unistd.h>

static void succeed_at_things(void) {
    char byte;
    void *volatile block = malloc(100);
    block = realloc(block, 200);
    free(block);
    int fd = open("/dev/zero", O_RDWR);
    require(read(fd, &byte, 1) == 1 && write(fd, &byte, 1) == 1 && !close(fd), "I/O failed");
    burn(0.0002);
}

static void expect(int failed, int error, const char *why) {
    require(failed && errno == error, why);
    succeed_at_things();
    require(*(volatile int *)&errno == error, "errno changed while no call failed");
}

int main(void) {
    require(errno == 0, "errno was not zero at the start of main");
    require(dlerror() == NULL, "dlerror had a message at the start of main");
    require(dlopen("/no/such/object.so", RTLD_NOW) == NULL, "dlopen of nothing succeeded");
    succeed_at_things();
    require(dlerror() != NULL, "the dlerror message was lost");
    volatile size_t huge = SIZE_MAX / 2;
    void *locked = mmap(NULL, 4096, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    int zero = open("/dev/zero", O_RDWR);
    for (double end = now() + 0.5; now() < end;) {
        void *volatile block = malloc(huge);
        expect(block == NULL, ENOMEM, "malloc: not ENOMEM");
        expect(open("/no/such/file", O_RDONLY) == -1, ENOENT, "open: not ENOENT");
        expect(fopen("/", "w") == NULL, EISDIR, "fopen: not EISDIR");
        expect(write(-1, "x", 1) == -1, EBADF, "write: not EBADF");
        expect(open(locked, O_RDONLY) == -1, EFAULT, "open of an unreadable name: not EFAULT");
        expect(writev(zero, locked, 1) == -1, EFAULT, "writev of an unreadable list: not EFAULT");
    }
    pass();
    return 0;
}
