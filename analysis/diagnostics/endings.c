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

static const char *subject_of(const struct process *process) {
    return process->rank < 0 ? scratch_printf("The program %s", show_briefly(process->program))
                             : scratch_printf("Rank %d", process->rank);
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

bool endings_find_fault(const struct profile *profile, struct findings *findings) {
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
            scratch_printf("%s crashed%s after %s: %s, %s.%s", subject_of(first),
                           site ? scratch_printf(" in %s", show_briefly(show_site(site))) : "",
                           show_duration((double)(first->seen_ns - first->started_ns) / 1e9),
                           endings_phrase(first), fault_of(first),
                           all.count > 1 ? scratch_printf(" In all, %zu crashed.", all.count) : ""),
            .place = site, .process = first, .ranks = findings_ranks(&all),
            .advice = "Run it under a debugger, or rebuild it with -g -fsanitize=address.");
    }
    array_free(&all);
    return first;
}

/* Ranks come first among the processes, and otherwise the program that ssrun started does. The
 * program may well kill its own children, so their ends do not count. */
static const struct process *first_to_end_badly(const struct profile *profile) {
    const struct process *first = NULL, *main = profile->processes.items[0];
    array_each (item, &profile->processes) {
        const struct process *process = *item;
        bool bad = process->ending == ENDING_SIGNAL || process->ending == ENDING_UNFINISHED ||
                   (process->ending == ENDING_EXIT && process->ending_detail);
        bool counts =
            process->rank >= 0 || (main->rank < 0 && (process->pid == main->pid || main->idle) &&
                                   !process->idle && process->ending_detail != SIGPIPE);
        if (bad && counts && (!first || process->seen_ns < first->seen_ns))
            first = process;
    }
    return first;
}

/* After MPI_Abort, or an exit without MPI_Finalize, the launcher kills the other ranks. */
static bool ended_others(const struct profile *profile, const struct process *process) {
    array_each (other, &profile->processes)
        if (process->rank >= 0 && (*other)->rank >= 0 &&
            ((*other)->ending == ENDING_SIGNAL || (*other)->ending == ENDING_UNFINISHED))
            return true;
    return false;
}

void endings_advise(const struct profile *profile, struct advice *advice) {
    const struct process *process = first_to_end_badly(profile);
    if (!process)
        return;
    const char *after = show_duration((double)(process->seen_ns - process->started_ns) / 1e9);
    if (process->ending == ENDING_EXIT && !ended_others(profile, process))
        array_push(&advice->notes,
                   scratch_printf("%s %s.", subject_of(process), endings_phrase(process)));
    else if (process->ending == ENDING_EXIT)
        findings_add(&advice->findings, "crash",
                     scratch_printf("%s %s after %s, which ended the other ranks.",
                                    subject_of(process), endings_phrase(process), after),
                     .process = process,
                     .advice = "Read the program's own output for the error that stopped it.");
    else if (process->ending == ENDING_SIGNAL)
        findings_add(&advice->findings, "crash",
                     scratch_printf("%s was %s after %s, so these figures cover only the run until "
                                    "then.",
                                    subject_of(process), endings_phrase(process), after),
                     .process = process,
                     .advice = "If you did not stop it yourself, check the job's time limit.");
    else
        findings_add(
            &advice->findings, "crash",
            scratch_printf("%s has no recorded end. It was killed without notice after "
                           "%s%s, or it still runs on another host.",
                           subject_of(process), after,
                           process->usage.max_rss_kib
                               ? scratch_printf(" with %s of memory",
                                                show_bytes(process->usage.max_rss_kib << 10))
                               : ""),
            .process = process, .advice = "Check the job's limits on memory and time.");
}
