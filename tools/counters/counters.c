/* ssrt-counters EVENT...: the helper through which ssrun asks PAPI about hardware counters. For
 * each event it prints one line: "+" and the kernel's encoding (see settings/counter.h), or "-" and
 * the reason why this machine cannot sample the event.
 *
 * PAPI has no call that gives the encoding. So this program replaces syscall(), and reads the
 * encoding from the perf_event_open calls that PAPI makes when the event is added to a set. */
#include "common/error.h"
#include "settings/counter.h"

#include <dlfcn.h>
#include <errno.h>
#include <papi.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#define PARANOID "/proc/sys/kernel/perf_event_paranoid"

enum { SYSCALL_ARGUMENTS = 6, TRIAL_PERIOD = 1000003 };

/* The last group of events that was opened. Its count may exceed COUNTER_EVENTS_MAX. */
static struct counter opened;

static void note_opening(const struct perf_event_attr *event, int group) {
    if (group < 0)
        opened.count = 0;
    if (opened.count < COUNTER_EVENTS_MAX)
        opened.events[opened.count] =
            (struct counter_event){event->type, event->config, event->config1, event->config2};
    opened.count++;
}

__attribute__((visibility("default"))) long syscall(long number, ...) {
    long a[SYSCALL_ARGUMENTS];
    va_list list;
    va_start(list, number);
    for (int i = 0; i < SYSCALL_ARGUMENTS; i++)
        a[i] = va_arg(list, long);
    va_end(list);
    if (number == SYS_perf_event_open)
        note_opening((const struct perf_event_attr *)a[0], (int)a[3]);
    long (*real)(long, ...) = (long (*)(long, ...))dlsym(RTLD_NEXT, "syscall");
    return real(number, a[0], a[1], a[2], a[3], a[4], a[5]);
}

/* Returns 0 if the kernel can sample the event, or else errno. */
static int try_sampling(struct counter_event event) {
    struct perf_event_attr attributes = counter_attributes(&event, TRIAL_PERIOD);
    long file = syscall(SYS_perf_event_open, &attributes, 0L, -1L, -1L, 0L, 0L);
    if (file < 0)
        return errno;
    close((int)file);
    return 0;
}

static bool check_kernel(struct error *error) {
    int cause = try_sampling(
        (struct counter_event){.type = PERF_TYPE_SOFTWARE, .config = PERF_COUNT_SW_TASK_CLOCK});
    return !cause || error_set(error,
                               "the kernel refuses all counters (%s); " PARANOID " must be 2 or "
                               "less, and a container must allow perf_event_open",
                               strerror(cause));
}

static bool explain_refusal(int status, struct error *error) {
    if (try_sampling(
            (struct counter_event){.type = PERF_TYPE_HARDWARE, .config = PERF_COUNT_HW_CPU_CYCLES}))
        return error_set(error, "this machine has no hardware counters that can be sampled, as is "
                                "usual in a virtual machine");
    return error_set(error, "this processor cannot count it (PAPI: %s)", PAPI_strerror(status));
}

/* PAPI derives some events from several counters. A plain sum can be sampled, by sampling each
 * counter. A difference or a weighted sum cannot. */
static bool check_is_sum(int code, struct error *error) {
    PAPI_event_info_t info;
    if (!(code & PAPI_PRESET_MASK) || PAPI_get_event_info(code, &info) != PAPI_OK ||
        info.count <= 1 || strcmp(info.derived, "DERIVED_ADD") == 0)
        return true;
    return error_set(error,
                     "here PAPI computes it from several events, so it cannot overflow; "
                     "name one of those, such as %s or %s",
                     info.name[0], info.name[1]);
}

static bool encode(const char *name, struct counter *counter, struct error *error) {
    int code = 0, set = PAPI_NULL;
    if (strlen(name) >= PAPI_HUGE_STR_LEN || PAPI_event_name_to_code(name, &code) != PAPI_OK)
        return error_set(error, "PAPI knows no such event here; papi_avail and papi_native_avail "
                                "list the names");
    opened.count = 0;
    int status = PAPI_create_eventset(&set);
    if (status == PAPI_OK)
        status = PAPI_add_event(set, code);
    *counter = opened;
    PAPI_cleanup_eventset(set);
    PAPI_destroy_eventset(&set);
    if (status != PAPI_OK)
        return explain_refusal(status, error);
    if (!check_is_sum(code, error))
        return false;
    if (!counter->count || counter->count > COUNTER_EVENTS_MAX)
        return error_set(error, "it is not a counter of a thread, or a sum of up to %d of them",
                         COUNTER_EVENTS_MAX);
    for (unsigned i = 0; i < counter->count; i++) {
        int cause = try_sampling(counter->events[i]);
        if (cause)
            return error_set(error, "it can be counted, but not sampled: %s", strerror(cause));
    }
    return true;
}

static bool start_papi(struct error *error) {
    int status = PAPI_library_init(PAPI_VER_CURRENT);
    return status == PAPI_VER_CURRENT ||
           error_set(error, "PAPI does not start: %s", PAPI_strerror(status));
}

int main(int argc, char **argv) {
    struct error error;
    bool started = check_kernel(&error) && start_papi(&error);
    for (int i = 1; i < argc; i++) {
        struct counter counter = {0};
        char text[512];
        struct strbuf encoding = strbuf_in(text, sizeof text);
        if (started && encode(argv[i], &counter, &error)) {
            counter_write(&encoding, &counter);
            printf("+%s\n", text);
        } else {
            printf("-%s\n", error.text);
        }
    }
    return fflush(stdout) != 0;
}
