/* Touches known amounts of new memory, each on a line of its own. The argument chooses which. */
#include <SpeedShop/api.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MIB = 1 << 20, HUGE_PAGE = 2 * MIB, STEP = 4096, THREADS = 3 };

#define NAMED static __attribute__((noinline))
#define TOUCH(memory, size)                                                                        \
    for (size_t at = 0; at < (size); at += STEP)                                                   \
    ((volatile char *)(memory))[at] = 1

static char *allocate(size_t size, int advice) {
    char *memory =
        mmap(NULL, size + HUGE_PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    memory += -(uintptr_t)memory % HUGE_PAGE;
    madvise(memory, size, advice);
    return memory;
}

NAMED char *small(void) {
    char *memory = allocate(MIB, MADV_NOHUGEPAGE);
    TOUCH(memory, MIB / 8); /* small array */
    return memory;
}

NAMED void *large(void *unused) {
    char *memory = allocate(64 * MIB, MADV_NOHUGEPAGE);
    TOUCH(memory, 64 * MIB); /* large array */
    return unused;
}

NAMED void huge(void) {
    char *memory = allocate(512 * MIB, MADV_HUGEPAGE);
    TOUCH(memory, 512 * MIB); /* huge array */
}

NAMED void cleared(void) {
    char *memory = allocate(64 * MIB, MADV_NOHUGEPAGE);
    memset(memory, 1, 64 * MIB); /* cleared array */
    __asm__ volatile("" : : "r"(memory) : "memory");
}

NAMED void fill(char *memory, size_t size) {
    TOUCH(memory, size); /* shared fill */
}

NAMED void fill_lower(char *memory) {
    fill(memory, 96 * MIB);
    __asm__ volatile(""); /* keeps the frame */
}

NAMED void fill_upper(char *memory) {
    fill(memory + 96 * MIB, 128 * MIB);
    __asm__ volatile("");
}

/* Each of these loops ends where untouched memory goes on, so nothing warns of its end. */
NAMED void neighbours(void) {
    char *memory = allocate(512 * MIB, MADV_NOHUGEPAGE);
    char *other = allocate(512 * MIB, MADV_NOHUGEPAGE);
    fill_lower(memory);
    fill_upper(memory);
    TOUCH(memory + 224 * MIB, 160 * MIB); /* next part */
    TOUCH(other, 192 * MIB);              /* freed part */
    munmap(other, 512 * MIB);
    TOUCH(memory + 384 * MIB, 80 * MIB); /* last part */
}

/* In each of the next three, a loop that fills an array in order is not the only cause of faults.
 */
NAMED void records(void) {
    volatile char *memory = allocate(1000 * MIB, MADV_NOHUGEPAGE);
    for (volatile char *record = memory; record < memory + 1000 * MIB; record += 10 * STEP) {
        for (size_t at = 0; at < 9 * STEP; at += STEP)
            record[at] = 1;   /* most of a record */
        record[9 * STEP] = 1; /* rest of a record */
    }
}

NAMED void indexed(void) {
    volatile char *memory = allocate(640 * MIB, MADV_NOHUGEPAGE);
    volatile char *index = allocate(16 * MIB, MADV_NOHUGEPAGE);
    for (size_t at = 0; at < 640 * MIB; at += STEP) {
        memory[at] = 1;     /* indexed array */
        index[at / 40] = 1; /* its index */
    }
    munmap((char *)memory, 640 * MIB);
}

static void read_zeros(char *buffer, size_t size) {
    if (read(open("/dev/zero", O_RDONLY), buffer, size) <= 0)
        abort();
}

NAMED void before_reading(void) {
    char *memory = allocate(256 * MIB, MADV_NOHUGEPAGE);
    char *buffer = allocate(256 * MIB, MADV_NOHUGEPAGE);
    TOUCH(memory, 128 * MIB); /* before a read */
    munmap(memory, 256 * MIB);
    read_zeros(buffer, 256 * MIB);
    memory = allocate(512 * MIB, MADV_NOHUGEPAGE);
    TOUCH(memory, 256 * MIB); /* half that is not read */
    read_zeros(memory + 256 * MIB, 256 * MIB);
    large(NULL);
}

/* None of these faults gives the process new memory. */
NAMED void no_first_touch(const char *program, char *written) {
    volatile char *blank = allocate(MIB, MADV_NOHUGEPAGE);
    volatile char *file = mmap(NULL, STEP, PROT_READ, MAP_PRIVATE, open(program, O_RDONLY), 0);
    for (size_t at = 0; at < MIB / 8; at += STEP)
        (void)blank[at];
    (void)file[0];
    if (!fork())
        _exit(0);
    wait(NULL);
    TOUCH(written, MIB / 8);
}

int main(int argc, char **argv) {
    const char *way = argc > 1 ? argv[1] : "";
    if (strcmp(way, "small") == 0) {
        no_first_touch(argv[0], small());
    } else if (strcmp(way, "sizes") == 0) {
        ssrt_caliper_point(0, "ordinary");
        large(NULL);
        cleared();
        ssrt_caliper_point(0, "huge");
        huge();
    } else if (strcmp(way, "neighbours") == 0) {
        neighbours();
        execl(argv[0], argv[0], "sizes", NULL);
    } else if (strcmp(way, "records") == 0) {
        records();
    } else if (strcmp(way, "indexed") == 0) {
        for (int i = 0; i < 4; i++)
            indexed();
    } else if (strcmp(way, "read") == 0) {
        before_reading();
    } else if (strcmp(way, "threads") == 0) {
        for (int i = 0; i < THREADS; i++) {
            pthread_t thread;
            pthread_create(&thread, NULL, large, NULL);
            pthread_join(thread, NULL);
        }
    } else if (strcmp(way, "life") == 0) {
        execl("/nonexistent", "nonexistent", NULL);
        large(NULL);
        if (!fork()) {
            cleared();
            raise(SIGKILL);
        }
        wait(NULL);
        execl(argv[0], argv[0], "small", NULL);
    }
    return 0;
}
