/* Allocates and frees at random from three sites, with caliper points in between, and prints what
 * happened at each step, for a test to work out the right answers. Usage: model SEED STEPS */
#include <SpeedShop/api.h>
#include <stdio.h>
#include <stdlib.h>

enum { SLOTS = 200 };

static void *volatile slots[SLOTS];

#define SITE(name)                                                                                 \
    __attribute__((noinline)) static void name(int slot, size_t size) {                            \
        slots[slot] = realloc(slots[slot], size);                                                  \
        printf("allocate %d %s %zu\n", slot, #name, size);                                         \
    }
SITE(first)
SITE(second)
SITE(third)

static void steer(long choice) {
    static const struct {
        const char *name;
        void (*call)(void);
    } controls[] = {{"suspend", ssrt_experiment_suspend},
                    {"restart", ssrt_experiment_restart},
                    {"restart", ssrt_experiment_restart}};
    if (choice < 3) {
        controls[choice].call();
        puts(controls[choice].name);
    } else {
        ssrt_caliper_point(0, NULL);
        puts("point");
    }
}

int main(int argc, char **argv) {
    static void (*const sites[])(int, size_t) = {first, second, third};
    static char buffer[BUFSIZ];
    if (argc != 3)
        return 2;
    setvbuf(stdout, buffer, _IOFBF, sizeof buffer);
    srand48(strtol(argv[1], NULL, 10));
    long steps = strtol(argv[2], NULL, 10);
    for (long step = 0; step < steps; step++) {
        long choice = lrand48() % 3000;
        int slot = (int)(lrand48() % SLOTS);
        if (step == steps / 10) {
            ssrt_buffer_clear();
            puts("clear");
        } else if (choice < 6) {
            steer(choice);
        } else if (choice < 1500) {
            free(slots[slot]);
            slots[slot] = NULL;
            printf("free %d\n", slot);
        } else {
            sites[choice % 3](slot, 1 + (size_t)lrand48() % ((size_t)1 << lrand48() % 19));
        }
    }
    return 0;
}
