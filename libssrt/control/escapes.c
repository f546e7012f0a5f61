#include "libssrt/control/escapes.h"

#include "libssrt/base/process.h"
#include "libssrt/base/settings.h"
#include "libssrt/control/state.h"
#include "libssrt/sdk/text.h"
#include "settings/values.h"

#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

struct escape {
    uint32_t cause; /* stored last; 0 if the entry is unused */
    char program[FORMAT_ESCAPE_PROGRAM_SIZE];
};

/* It is a forked child that finds out that the program it execs will not be measured, but such a
 * child usually has no file. So the child leaves a note in shared memory, and `owner`, the process
 * that mapped the memory, records it. */
static struct notes {
    int owner;
    uint32_t count;
    struct escape programs[FORMAT_ESCAPES_MAX - 2];
    struct escape command; /* the costliest that system() ran */
    uint64_t command_cpu_us, system_cpu_us;
} * notes;

enum { PROGRAMS = sizeof notes->programs / sizeof *notes->programs };

bool escapes_preload_runtime(char *const *environment) {
    const char *list = values_lookup(environment, "LD_PRELOAD");
    return list && strstr(list, "libssrt.so");
}

void escapes_start(void) {
    if (!experiment_settings.trace_exec || !escapes_preload_runtime(environ))
        return;
    long memory =
        sys(mmap, 0, sizeof *notes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (memory < 0)
        return;
    notes = (struct notes *)memory;
    notes->owner = process->pid;
}

bool escapes_are_watched(void) {
    return notes && !state_is_over() && !state_is_deferred();
}

uint64_t escapes_children_cpu_us(void) {
    struct rusage usage = {0};
    sys(getrusage, RUSAGE_CHILDREN, &usage);
    return (uint64_t)((usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) * 1000000 +
                      usage.ru_utime.tv_usec + usage.ru_stime.tv_usec);
}

static void fill(struct escape *escape, enum format_escape_cause cause, const char *program) {
    struct text text = TEXT_IN(escape->program);
    text_add(&text, program);
    __atomic_store_n(&escape->cause, cause, __ATOMIC_RELEASE);
}

static bool record(struct escape *escape, bool replaces, uint64_t cpu_us) {
    uint32_t cause = __atomic_exchange_n(&escape->cause, 0, __ATOMIC_ACQUIRE);
    if (cause)
        ssrt_record_for_process(FORMAT_RECORD_ESCAPE,
                                &(struct format_escape_record){
                                    cause, replaces, format_text_of(escape->program), cpu_us});
    return cause;
}

void escapes_add(enum format_escape_cause cause, const char *program, bool replaces) {
    struct escape escape;
    fill(&escape, cause, program);
    if (replaces && process_is_own() && notes->owner == process->pid) {
        state_need_file();
        record(&escape, true, 0);
        return;
    }
    if (!experiment_settings.trace_fork)
        return;
    for (size_t i = 0; i < PROGRAMS; i++)
        if (notes->programs[i].cause == cause &&
            !strcmp(notes->programs[i].program, escape.program))
            return;
    /* When there is no room, the oldest note goes. A script usually runs its main program last. */
    fill(&notes->programs[__atomic_fetch_add(&notes->count, 1, __ATOMIC_RELAXED) % PROGRAMS], cause,
         program);
}

void escapes_add_system(const char *command, uint64_t cpu_us_before) {
    uint64_t cpu_us = escapes_children_cpu_us() - cpu_us_before;
    __atomic_fetch_add(&notes->system_cpu_us, cpu_us, __ATOMIC_RELAXED);
    ssrt_lock();
    if (cpu_us >= notes->command_cpu_us) {
        notes->command_cpu_us = cpu_us;
        fill(&notes->command, FORMAT_ESCAPE_SYSTEM, command);
    }
    ssrt_unlock();
}

bool escapes_record(void) {
    if (!notes || notes->owner != process->pid)
        return false;
    bool any = record(&notes->command, false, notes->system_cpu_us);
    uint64_t cpu_us = notes->count ? escapes_children_cpu_us() - notes->system_cpu_us : 0;
    for (size_t i = 0; i < PROGRAMS; i++)
        any |= record(&notes->programs[i], false, (int64_t)cpu_us > 0 ? cpu_us : 0);
    return any;
}
