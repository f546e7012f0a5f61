/* Does a fixed amount of the kind of work that its argument names. */
#include <fcntl.h>
#include <pthread.h>
#include <string.h>
#include <unistd.h>

static volatile double zero, result;

static void *nothing(void *unused) {
    return unused;
}

static void make_threads(void) {
    for (int i = 0; i < 3000; i++) {
        pthread_t thread;
        if (pthread_create(&thread, NULL, nothing, NULL) == 0)
            pthread_join(thread, NULL);
    }
}

static int write_bytes(void) {
    int file = open("/dev/null", O_WRONLY);
    for (int i = 0; i < 1000000; i++)
        if (write(file, "", 1) != 1)
            return 1;
    return 0;
}

/* Each step needs the one before, so the speed depends little on what shares the core. */
static void calculate(void) {
    double value = zero;
    for (int i = 0; i < 100000000; i++)
        value = value * 0.5 + 1;
    result = value;
}

int main(int argc, char **argv) {
    const char *kind = argc > 1 ? argv[1] : "";
    if (strcmp(kind, "writes") == 0)
        return write_bytes();
    if (strcmp(kind, "threads") == 0)
        make_threads();
    else if (strcmp(kind, "exceptions") == 0)
        for (int i = 0; i < 20000; i++)
            result = 1 / zero;
    else
        calculate();
    return 0;
}
