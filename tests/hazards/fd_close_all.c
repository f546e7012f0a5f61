// Closes every descriptor above 2, then puts its own file on all low and the highest numbers.
// Nothing else may read, write or close them, not even at exit, when they all lead to stdout.
#include "tests/hazards/hazard.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

static int numbers[1200], count;

static void work(double seconds) {
    for (double end = now() + seconds; now() < end;) {
        void *volatile block = malloc(100);
        burn(0.00002);
        free(block);
    }
}

static void spread(int fd) {
    for (int i = 0; i < count; i++)
        require(dup2(fd, numbers[i]) == numbers[i], "dup2 failed");
}

int main(void) {
    struct rlimit limit;
    struct stat mine, seen;
    getrlimit(RLIMIT_NOFILE, &limit);
    int top = limit.rlim_cur < 65536 ? (int)limit.rlim_cur : 65536;
    for (int fd = 3; fd < top; fd++)
        if (fd < 1100 || fd >= top - 100)
            numbers[count++] = fd;
    work(0.1);
    for (int fd = 3; fd < top; fd++)
        close(fd);
    int file = memfd_create("data", 0);
    require(pwrite(file, "0123456789", 10, 0) == 10 && !fstat(file, &mine), "setup failed");
    spread(file);
    work(0.3);
    for (int i = 0; i < count; i++)
        require(!fstat(numbers[i], &seen) && seen.st_ino == mine.st_ino,
                "one of the program's descriptors was closed or replaced");
    require(!fstat(file, &seen) && seen.st_size == 10 && lseek(file, 0, SEEK_CUR) == 0,
            "the file was read or written");
    spread(STDOUT_FILENO);
    pass();
    return 0;
}
