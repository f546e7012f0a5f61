/* Takes the steps that its arguments name, so that a test reads as the story it tells. A step is
 * NAME or NAME=VALUE. Answers go to stdout, one a line. */
#include "tests/programs/runtime/work.h"

#include <SpeedShop/api.h>
#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <string.h>
#include <sys/resource.h>

WORKER(first)
WORKER(second)
WORKER(third)

static char **rest;
static volatile int bottomless = 1;

static double number(const char *value) {
    return strtod(value, NULL);
}

static int descend(int depth) {
    volatile char frame[512] = {(char)depth};
    return bottomless ? descend(depth + 1) + frame[0] : 0;
}

static void *overflow(void *unused) {
    setrlimit(RLIMIT_STACK, &(struct rlimit){4 << 20, 4 << 20});
    return descend(0) ? NULL : unused;
}

static void *run_second(void *seconds) {
    second(number(seconds));
    return NULL;
}

static void *mark_often(void *count) {
    for (int i = 0; i < number(count); i++)
        ssrt_caliper_point(0, "thread");
    return NULL;
}

static void in_threads(int count, void *(*function)(void *), const char *value) {
    pthread_t threads[4];
    for (int i = 0; i < count; i++)
        pthread_create(&threads[i], NULL, function, (void *)value);
    for (int i = 0; i < count; i++)
        pthread_join(threads[i], NULL);
}

static void mark(int signal) {
    (void)signal;
    ssrt_caliper_point(0, "handler"); // NOLINT(bugprone-signal-handler): the API promises it
}

static void do_nothing(int signal) {
    (void)signal;
}

static void raise_again(int signal) {
    raise(signal);
}

static void answer(long result) {
    printf("%ld%s\n", result, result == -1 && errno == EINVAL ? " EINVAL" : "");
}

static void print_file_name(void) {
    const char *name = "none";
    ssrt_interface_routine(SSRT_OP_FILE_NAME, &name);
    puts(name);
}

/* The child takes the steps up to "end"; the parent waits, and takes those after it. */
static void fork_and_wait(void) {
    pid_t child = fork();
    if (child == 0)
        return;
    waitpid(child, NULL, 0);
    while (*rest && strcmp(*rest++, "end") != 0) {
    }
}

static void exec_rest(const char *self) {
    rest[-1] = (char *)self;
    execv(self, rest - 1);
}

#define STEP(name, action)                                                                         \
    if (strcmp(step, name) == 0) {                                                                 \
        action;                                                                                    \
        return;                                                                                    \
    }

static void take(const char *self, const char *step, char *value) {
    int whole = (int)number(value);
    STEP("first", first(number(value)))
    STEP("second", second(number(value)))
    STEP("third", third(number(value)))
    STEP("thread", in_threads(1, run_second, value))
    STEP("threads", for (int i = 0; i < whole; i++) in_threads(1, run_second, "0"))
    STEP("sleep", require(!usleep((useconds_t)(number(value) * 1e6)), "a sleep was cut short"))
    STEP("point", answer(ssrt_caliper_point(0, *value ? value : NULL)))
    STEP("points", for (int i = 0; i < whole; i++) ssrt_caliper_point(0, "step"))
    STEP("thread_points", in_threads(4, mark_often, value))
    STEP("clear", ssrt_buffer_clear())
    STEP("stop", ssrt_experiment_stop())
    STEP("init", ssrt_experiment_init())
    STEP("shutdown", ssrt_experiment_shutdown())
    STEP("suspend", ssrt_experiment_suspend())
    STEP("restart", ssrt_experiment_restart())
    STEP("op", errno = 0; answer(ssrt_interface_routine(whole, NULL)))
    STEP("count", errno = 0; answer(ssrt_interface_routine(SSRT_OP_EVENT_COUNT, value)))
    STEP("file", print_file_name())
    STEP("mark_on", signal(whole, mark))
    STEP("return_on", signal(whole, do_nothing))
    STEP("reraise_on", sysv_signal(whole, raise_again))
    STEP("default_on", signal(whole, SIG_DFL))
    STEP("raise", raise(whole))
    STEP("crash", *(volatile int *)(long)whole = 1)
    STEP("abort", abort())
    STEP("overflow", overflow(NULL))
    STEP("thread_overflow", in_threads(1, overflow, value))
    STEP("exit", exit(whole))
    STEP("_exit", _exit(whole))
    STEP("_Exit", _Exit(whole))
    STEP("quick_exit", quick_exit(whole))
    STEP("pthread_exit", pthread_exit(NULL))
    STEP("end", exit(0))
    STEP("fork", fork_and_wait())
    STEP("exec", exec_rest(self))
    STEP("bad_exec", execl("/no/such/program", "none", NULL))
    STEP("system", require(!system(value), "the command failed"))
    STEP("dlclose", dlclose(dlopen("libm.so.6", RTLD_NOW)))
    STEP("chdir", require(!chdir(value), "chdir failed"))
    STEP("say", puts(value))
    require(0, "unknown step");
}

int main(int argc, char **argv) {
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    setvbuf(stdout, NULL, _IOLBF, 0);
    for (rest = argv + 1; rest < argv + argc;) {
        char step[32], *argument = *rest++;
        size_t length = strcspn(argument, "=");
        snprintf(step, sizeof step, "%.*s", (int)length, argument);
        take(argv[0], step, argument + length + (argument[length] == '='));
    }
    return 0;
}
