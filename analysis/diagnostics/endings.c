#include "analysis/diagnostics/endings.h"

#include "analysis/layout/show.h"

#include <signal.h>

/* sigabbrev_np() needs a newer C library than many clusters have. */
static const char *signal_name(uint32_t number) {
#define NAMED(name) [name] = #name
    static const char *const names[] = {
        NAMED(SIGHUP),  NAMED(SIGINT),  NAMED(SIGQUIT), NAMED(SIGILL),  NAMED(SIGTRAP),
        NAMED(SIGABRT), NAMED(SIGBUS),  NAMED(SIGFPE),  NAMED(SIGKILL), NAMED(SIGUSR1),
        NAMED(SIGSEGV), NAMED(SIGUSR2), NAMED(SIGPIPE), NAMED(SIGALRM), NAMED(SIGTERM),
        NAMED(SIGXCPU), NAMED(SIGXFSZ), NAMED(SIGPROF), NAMED(SIGSYS)};
#undef NAMED
    return (number < sizeof names / sizeof *names ? names[number] : NULL) ?: strsignal((int)number);
}

const char *endings_phrase(const struct process *process) {
    static const char *const phrases[] = {[ENDING_UNFINISHED] = "unfinished (no end was recorded)",
                                          [ENDING_EXEC] = "went on as another program (exec)",
                                          [ENDING_SHUTDOWN] =
                                              "experiment shut down while the program ran on",
                                          [ENDING_RUNNING] = "still running"};
    uint32_t detail = process->ending_detail;
    if (process->ending == ENDING_EXIT)
        return scratch_printf("exited with status %u", detail);
    if (process->ending == ENDING_SIGNAL)
        return scratch_printf("killed by signal %u (%s)", detail, signal_name(detail));
    return phrases[process->ending];
}

/* Ranks come first among the processes, and otherwise the program that ssrun started does. */
static bool is_child(const struct profile *profile, const struct process *process) {
    return process->rank < 0 && process->pid != profile->processes.items[0]->pid;
}

static const char *subject_of(const struct profile *profile, const struct process *process) {
    if (process->rank >= 0)
        return scratch_printf("Rank %d", process->rank);
    return scratch_printf("The %s %s", is_child(profile, process) ? "child process" : "program",
                          show_briefly(process->program));
}

/* As in " after 3.10 s". A process that was seen only as it started has no known age. */
static const char *after(const struct process *process) {
    double seconds = (double)(process->seen_ns - process->started_ns) / 1e9;
    return seconds > 0 ? scratch_printf(" after %s", show_duration(seconds)) : "";
}

/* What a signal says about the program, or NULL if it is no fault of the program's. */
static const char *fault_of(const struct process *process) {
    static const char *const faults[NSIG] = {
        [SIGSEGV] = "an invalid memory access",
        [SIGBUS] = "an access to memory that has no file or page behind it",
        [SIGFPE] = "an arithmetic error",
        [SIGILL] = "an instruction that this processor lacks, or a trap",
        [SIGABRT] = "an abort, as after a failed assertion",
        [SIGSYS] = "a forbidden system call",
        [SIGTRAP] = "a trap"};
    return process->ending == ENDING_SIGNAL && process->ending_detail < NSIG
               ? faults[process->ending_detail]
               : NULL;
}

const struct process *endings_find_fault(const struct profile *profile, struct findings *findings) {
    const struct process *first = NULL;
    process_array all = {0};
    array_each (item, &profile->processes) {
        if (!fault_of(*item))
            continue;
        array_push(&all, *item);
        first = first && first->seen_ns <= (*item)->seen_ns ? first : *item;
    }
    if (first) {
        const struct place *site = first->crash_site;
        findings_add(
            findings, "crash",
            scratch_printf("%s crashed%s%s: %s, %s.%s", subject_of(profile, first),
                           site ? scratch_printf(" in %s", show_briefly(show_site(site))) : "",
                           after(first), endings_phrase(first), fault_of(first),
                           all.count > 1 ? scratch_printf(" In all, %zu crashed.", all.count) : ""),
            .place = site, .process = first, .ranks = findings_ranks(&all),
            .advice = "Run it under a debugger, or rebuild it with -g -fsanitize=address.");
    }
    array_free(&all);
    return first;
}

static bool ended_badly(const struct process *process) {
    return process->ending == ENDING_SIGNAL || process->ending == ENDING_UNFINISHED ||
           (process->ending == ENDING_EXIT && process->ending_detail);
}

/* An unfinished process was last seen some time before it was killed, so an exit counts as earlier.
 */
static bool ended_before(const struct process *a, const struct process *b) {
    if (a->ending == ENDING_EXIT && b->ending == ENDING_UNFINISHED)
        return true;
    return !(b->ending == ENDING_EXIT && a->ending == ENDING_UNFINISHED) && a->seen_ns < b->seen_ns;
}

/* A program may well kill its own children. So a child's end counts only if it was killed and the
 * program then failed too. */
static const struct process *first_to_end_badly(const struct profile *profile) {
    const struct process *first = NULL;
    for (int children = 0; children < 2 && (!children || (first && first->rank < 0)); children++) {
        array_each (item, &profile->processes) {
            const struct process *process = *item;
            bool killed = process->ending != ENDING_EXIT && process->ending_detail != SIGPIPE;
            bool counts = children ? killed && !process->idle : !is_child(profile, process);
            if (counts && ended_badly(process) && (!first || ended_before(process, first)))
                first = process;
        }
    }
    return first;
}

/* `subject` names the processes that ended as this one did. */
static struct finding describe_end(const struct process *process, const char *subject, bool many) {
    if (process->ending == ENDING_EXIT)
        return (struct finding){"crash",
                                scratch_printf("%s %s%s, which ended the other ranks.", subject,
                                               endings_phrase(process), after(process)),
                                .advice =
                                    "Read the program's output for the error that stopped it."};
    if (process->ending == ENDING_SIGNAL)
        return (struct finding){
            "crash",
            scratch_printf("%s %s %s%s, so these figures cover the run only until then.", subject,
                           many ? "were" : "was", endings_phrase(process), after(process)),
            .advice = "If you did not stop it yourself, check the job's time limit."};
    uint64_t peak = process->usage.max_rss_kib << 10;
    return (struct finding){
        "crash",
        scratch_printf("%s recorded no end: killed without notice%s%s, or still running "
                       "on another host.",
                       subject, after(process),
                       peak ? scratch_printf(" with %s of memory", show_bytes(peak)) : ""),
        .advice = "Check the job's limits on memory and time."};
}

/* After MPI_Abort, or an exit without MPI_Finalize, the launcher kills the other ranks. Any other
 * exit is the program's own business. */
void endings_find_kill(const struct profile *profile, struct findings *findings, text_list *notes) {
    const struct process *first = first_to_end_badly(profile);
    if (!first)
        return;
    process_array alike = {0};
    bool killed = first->ending != ENDING_EXIT;
    array_each (other, &profile->processes) {
        if (first->rank < 0 || (*other)->rank < 0)
            continue;
        killed |= ended_badly(*other) && (*other)->ending != ENDING_EXIT;
        if ((*other)->ending == first->ending && (*other)->ending_detail == first->ending_detail)
            array_push(&alike, *other);
    }
    const char *subject =
        alike.count > 1 ? scratch_printf("%zu ranks", alike.count) : subject_of(profile, first);
    struct finding finding = describe_end(first, subject, alike.count > 1);
    finding.ranks = findings_ranks(&alike);
    if (killed)
        array_push(&findings->list, finding);
    else
        array_push(notes, scratch_printf("%s %s.", subject, endings_phrase(first)));
    array_free(&alike);
}
