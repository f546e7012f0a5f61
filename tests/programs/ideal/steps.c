/* Acts out its arguments. A number is that many rounds of spin(), called through work(). */
#include "known.h"

#include <SpeedShop/api.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/wait.h>
#include <unistd.h>

static pthread_barrier_t turn;
static long other_rounds;

FUNCTION void work(long rounds) {
    spin(rounds);
}

/* The other thread works whenever the first lets it, and otherwise sleeps. */
FUNCTION void *other(void *unused) {
    while (pthread_barrier_wait(&turn) <= 0) {
        work(other_rounds);
        pthread_barrier_wait(&turn);
    }
    return unused;
}

FUNCTION void on_other_thread(long rounds) {
    pthread_t thread;
    if (!other_rounds) {
        pthread_barrier_init(&turn, NULL, 2);
        pthread_create(&thread, NULL, other, NULL);
    }
    other_rounds = rounds;
    pthread_barrier_wait(&turn);
    pthread_barrier_wait(&turn);
}

FUNCTION void *brief(void *rounds) {
    work((long)rounds);
    return NULL;
}

FUNCTION void on_new_thread(long rounds) {
    pthread_t thread;
    pthread_create(&thread, NULL, brief, (void *)rounds);
    pthread_join(thread, NULL);
}

FUNCTION void point_in_handler(int signal) {
    (void)signal;
    ssrt_caliper_point(0, "handled"); // NOLINT(bugprone-signal-handler)
}

/* work() is called from two places, so only the counts of the calls tell how it divides. */
FUNCTION void around_signal(int signal) {
    work(5000);
    raise(signal);
    work(7000);
}

/* Returns once the counting has begun, which after a signal takes a moment. */
FUNCTION void await_counting(void) {
    char line[64] = "";
    while (strcmp(line, "Threads:\t1\n") != 0) {
        FILE *status = fopen("/proc/self/status", "r");
        while (fgets(line, sizeof line, status) && strncmp(line, "Threads:", 8) != 0)
            continue;
        fclose(status);
        usleep(1000);
    }
}

FUNCTION void crash(void) {
    work(3000);
    *(volatile int *)(long)(getpid() < 0) = 1; // NOLINT(clang-analyzer-core.NullDereference)
}

/* The first is an instruction of AVX-512. */
FUNCTION void too_new(void) {
#ifdef __x86_64__
    __asm__ volatile(".byte 0x62, 0xf1, 0x7d, 0x48, 0xef, 0xc0");
#else
    __asm__ volatile(".inst 0x2518e3e0");
#endif
}

static int is(const char *word, const char *known) {
    return strcmp(word, known) == 0;
}

FUNCTION void act(char **words) {
    const char *word = *words;
    if (is(word, "clear"))
        ssrt_buffer_clear();
    else if (is(word, "suspend"))
        ssrt_experiment_suspend();
    else if (is(word, "restart"))
        ssrt_experiment_restart();
    else if (is(word, "init"))
        ssrt_experiment_init();
    else if (is(word, "shutdown"))
        ssrt_experiment_shutdown();
    else if (is(word, "stop"))
        ssrt_experiment_stop();
    else if (is(word, "await"))
        await_counting();
    else if (is(word, "crash"))
        crash();
    else if (is(word, "too_new"))
        too_new();
    else if (is(word, "handle"))
        signal(SIGUSR1, point_in_handler);
    else if (is(word, "exec"))
        execv((char *)getauxval(AT_EXECFN), words);
    else if (*word == '=')
        exit(execl(word + 1, word + 1, NULL));
    else if (is(word, "fork") && fork())
        exit(wait(NULL) < 0);
    else if (*word == '@')
        ssrt_caliper_point(0, word + 1);
    else if (*word == '!')
        around_signal((int)strtol(word + 1, NULL, 10));
    else if (*word == '+')
        on_other_thread(strtol(word + 1, NULL, 10));
    else if (*word == '*')
        on_new_thread(strtol(word + 1, NULL, 10));
    else if (*word <= '9')
        work(strtol(word, NULL, 10));
}

int main(int argc, char **argv) {
    for (int i = 1; i < argc; i++)
        act(&argv[i]);
    return 0;
}
