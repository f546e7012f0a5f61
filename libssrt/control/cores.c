/* The kernel gives a thread's wait only in /proc. Reading it there needs the helper thread, so it
 * is done only when threads have lost their cores, and not often. */
#include "libssrt/control/cores.h"

#include "libssrt/base/clock.h"
#include "libssrt/base/process.h"
#include "libssrt/sdk/module.h"
#include "libssrt/sdk/text.h"

#include <sys/resource.h>

enum { CPUS_MAX = 8192, WORD_BITS = 64, LIST_SIZE = 4096 };

/* The least time between two readings of the wait, at a caliper point and at a timer's tick. Each
 * thread adds THREAD_GAP_NS, because each has its own file in /proc. */
enum { POINT_GAP_NS = 10 * NS_PER_MS, TICK_GAP_NS = 200 * NS_PER_MS, THREAD_GAP_NS = NS_PER_MS };

/* At a tick, this fraction of the process's age is added too, so a long run has few readings. */
enum { TICK_GAP_ONE_IN = 8 };

/* A thread's CPUs count only if it ran for one part in this many of the process's life. Otherwise a
 * library's idle thread would hide that the program has bound itself. */
enum { BUSY_ONE_IN = 20 };

struct cpus {
    uint64_t words[CPUS_MAX / WORD_BITS];
};

static struct {
    uint64_t wait_ns;
    uint64_t read_ns, preemptions, sleeps; /* at the last reading */
    uint64_t threads;
    bool has_recorded_cpus;
    struct cpus of_ended_threads, recorded;
} own;

static bool can_read_wait;

static uint64_t age_ns(void) {
    return ssrt_monotonic_ns() - clock_origin.monotonic_ns;
}

static void add_cpus(struct cpus *cpus, int tid) {
    static struct cpus allowed;
    long size = sys(sched_getaffinity, tid, sizeof allowed, &allowed);
    for (long i = 0; i < size / (long)sizeof(uint64_t); i++)
        cpus->words[i] |= allowed.words[i];
}

static bool has_cpu(const struct cpus *cpus, unsigned cpu) {
    return cpu < CPUS_MAX && cpus->words[cpu / WORD_BITS] >> cpu % WORD_BITS & 1;
}

static void record_cpus(const struct cpus *cpus, uint32_t interval) {
    static char list[LIST_SIZE];
    struct text text = TEXT_IN(list);
    for (unsigned cpu = 0; cpu < CPUS_MAX; cpu++) {
        if (!has_cpu(cpus, cpu))
            continue;
        unsigned first = cpu;
        while (has_cpu(cpus, cpu + 1))
            cpu++;
        text_add(&text, text.size ? "," : "");
        text_add_number(&text, first, 0);
        if (cpu > first) {
            text_add(&text, "-");
            text_add_number(&text, cpu, 0);
        }
    }
    ssrt_record_for_process(FORMAT_RECORD_AFFINITY,
                            &(struct format_affinity_record){interval, {list, text.size}});
}

static void update_cpus(uint32_t interval) {
    static struct cpus cpus;
    cpus = own.of_ended_threads;
    add_cpus(&cpus, 0);
    uint64_t busy_ns = age_ns() / BUSY_ONE_IN;
    for (const struct thread *thread = all_threads; thread; thread = thread->next)
        if (thread->cores.tid &&
            clock_read_ns(ssrt_timer_clock(thread->cores.tid, SSRT_CLOCK_EXACT_CPU)) > busy_ns)
            add_cpus(&cpus, thread->cores.tid);
    bool changed = false;
    for (size_t i = 0; i < CPUS_MAX / WORD_BITS; i++)
        changed |= cpus.words[i] != own.recorded.words[i];
    own.recorded = cpus;
    if (changed)
        record_cpus(&cpus, interval);
}

/* Adds what the thread has waited since the last reading. schedstat holds the thread's time on a
 * core, its time waiting for one, and how often it got one. Returns false if that count is 0, which
 * means that the kernel keeps no such account. */
static bool read_wait(struct thread_cores *thread) {
    char path[48], content[80];
    struct text text = TEXT_IN(path);
    text_add(&text, "/proc/self/task/");
    text_add_number(&text, (uint64_t)thread->tid, 0);
    text_add(&text, "/schedstat");
    process_read_file(path, content, sizeof content);
    uint64_t fields[3] = {0};
    for (size_t at = 0, field = 1; content[at] && field < 3; at++)
        if (content[at] == ' ')
            fields[field++] = text_number(content + at + 1);
    if (fields[1] > thread->waited_ns) {
        own.wait_ns += fields[1] - thread->waited_ns;
        thread->waited_ns = fields[1];
    }
    return fields[2];
}

static void read_one(void *thread) {
    can_read_wait |= read_wait(thread);
}

static void read_all(void *unused) {
    (void)unused;
    for (struct thread *thread = all_threads; thread; thread = thread->next)
        if (thread->cores.tid)
            read_wait(&thread->cores);
}

void cores_start(void) {
    own = (__typeof__(own)){0};
}

void cores_thread_start(struct thread *thread) {
    static bool has_started;
    thread->cores = (struct thread_cores){.tid = (int)sys(gettid)};
    own.threads++;
    if (has_started)
        return;
    /* The first thread's total includes the programs that ran before an exec. Read it now, so that
     * only what is added later counts. */
    has_started = true;
    ssrt_in_helper_thread(read_one, &thread->cores);
    own.wait_ns = 0;
}

void cores_thread_end(struct thread *thread, uint64_t cpu_ns) {
    struct format_anchor now = clock_now();
    uint64_t off_core = now.ticks - thread->created_ticks, ran = clock_ticks_in(cpu_ns, &now);
    struct rusage used = {0}; /* a thread that only slept is not worth a helper thread */
    if (can_read_wait && !process->awaits_queue &&
        off_core > ran + clock_ticks_in(POINT_GAP_NS, &now) &&
        sys(getrusage, RUSAGE_THREAD, &used) == 0 && used.ru_nivcsw)
        ssrt_in_helper_thread(read_one, &thread->cores);
    if (cpu_ns > age_ns() / BUSY_ONE_IN)
        add_cpus(&own.of_ended_threads, 0);
    cores_thread_forget(thread);
}

void cores_thread_forget(struct thread *thread) {
    thread->cores.tid = 0;
    own.threads--;
}

/* Whether to read the wait now. A thread that was preempted has nearly always waited for a core,
 * but one that only slept seldom has. So a caliper point gets the short gap only after a
 * preemption. */
static bool is_due(const struct format_usage *usage, enum cores_occasion occasion) {
    uint64_t since = age_ns() - own.read_ns, spread = own.threads * THREAD_GAP_NS;
    if (occasion == CORES_END)
        return since >= NS_PER_MS;
    if (process->awaits_queue) /* the helper thread would take one of the program's descriptors */
        return false;
    if (occasion == CORES_TICK)
        spread += own.read_ns / TICK_GAP_ONE_IN;
    if (occasion == CORES_POINT && usage->involuntary_switches != own.preemptions)
        return since >= POINT_GAP_NS + spread;
    return since >= TICK_GAP_NS + spread;
}

void cores_update(struct format_usage *usage, enum cores_occasion occasion, uint32_t interval) {
    bool due = own.threads && is_due(usage, occasion);
    if (due || occasion == CORES_END || !own.has_recorded_cpus)
        update_cpus(interval);
    own.has_recorded_cpus = true;
    if (due) {
        if (can_read_wait && (usage->involuntary_switches != own.preemptions ||
                              usage->voluntary_switches != own.sleeps)) {
            ssrt_in_helper_thread(read_all, NULL);
            struct rusage after = {0}; /* the helper thread causes switches of its own */
            sys(getrusage, RUSAGE_SELF, &after);
            own.preemptions = (uint64_t)after.ru_nivcsw;
            own.sleeps = (uint64_t)after.ru_nvcsw;
        }
        own.read_ns = age_ns();
    }
    usage->measured |= can_read_wait ? FORMAT_MEASURED_CORE_WAIT : 0;
    usage->core_wait_ns = own.wait_ns;
}
