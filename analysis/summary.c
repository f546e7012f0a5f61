#include "analysis/summary.h"

#include "analysis/diagnostics/endings.h"
#include "analysis/layout/show.h"
#include "analysis/load.h"
#include "analysis/model/callers.h"
#include "analysis/stuck/stuck.h"
#include "analysis/trace/trace.h"
#include "common/order.h"

/* A run without troubles is healthy if it computes for this share of its time, not counting the
 * start of MPI and measuring. */
#define HEALTHY_SHARE (2.0 / 3)

/* Calls are the run's hottest code, in place of a function, only from this share. */
#define HOT_CALLS_SHARE 0.25
#define LEAST_HOT_SHARE 0.01

static bool is_kind(const struct finding *finding, const char *kind) {
    return strcmp(finding->kind, kind) == 0;
}

/* First comes what stopped the run, and then what makes its figures unrepresentative. */
static int importance(const struct finding *finding) {
    static const char *const first[] = {"crash", "hang", "oversubscribed", "too_short"};
    int index = 0;
    while (index < (int)(sizeof first / sizeof *first) && !is_kind(finding, first[index]))
        index++;
    return -index;
}

static int compare_findings(const void *left, const void *right) {
    const struct finding *a = left, *b = right;
    return ORDER(importance(b), importance(a)) ?: ORDER(b->gain, a->gain) ?: strcmp(a->text, b->text);
}

static int compare_hot_spots(const void *left, const void *right) {
    const struct hot_spot *a = left, *b = right;
    return ORDER(b->share, a->share) ?: place_compare(a->place, b->place);
}

/* The ranks of a hung job lose any amount of time to the hang, which says nothing of their load.
 * And a run that died is not too short by the user's choice. */
static void add_ending(const struct profile *profile, struct advice *advice) {
    struct findings ending = {0};
    const struct process *faulty = endings_find_fault(profile, &ending);
    if ((!faulty || faulty->rank < 0) && profile->stuck && stuck_advise(profile, &ending))
        array_keep(&advice->findings.list, finding,
                   is_kind(finding, "oversubscribed") || is_kind(finding, "memory_growth"));
    else if (!faulty)
        endings_find_kill(profile, &ending, &advice->notes);
    array_keep(&advice->findings.list, finding,
               !ending.list.count || !is_kind(finding, "too_short"));
    array_each (finding, &ending.list)
        array_push(&advice->findings.list, *finding);
    array_free(&ending.list);
}

static void collect(const struct profile *profile, const struct part *part, struct advice *advice) {
    advice->findings = profile_findings(profile, part);
    /* The wait for a core may have been in time that was not recorded. */
    array_keep(&advice->findings.list, finding,
               finding->advice && !(is_kind(finding, "oversubscribed") &&
                                    !(advice->account.seconds[TIME_CORE_WAIT] > 0)));
    array_each (finding, &advice->findings.list)
        finding->text = finding->brief ?: finding->text;
    array_each (results, &part->results) {
        size_t first = advice->findings.list.count;
        if (results->measured && results->descriptor->advise && advice->account.total > 0)
            results->descriptor->advise(results, advice);
        for (size_t i = first; i < advice->findings.list.count; i++)
            advice->findings.list.items[i].source = results->descriptor->name;
    }
    if (part->kind == PART_WHOLE)
        add_ending(profile, advice);
    if (advice->account.prorated && !part_is_emulated(part))
        array_push(&advice->notes,
                   "Part of the run was not recorded. Without samples, the shares of "
                   "computing and of being blocked are those of the whole run.");
    if (profile->options.window.set)
        array_push(&advice->notes, "-time does not cut the summary; -calipers and -phase do.");
}

/* The samples in an I/O call are part of that call's time, and need no row beside it. */
static void choose_hot_spots(struct advice *advice) {
    array_keep(&advice->hot_spots, spot,
               spot->share >= fmax(LEAST_HOT_SHARE, advice->unnamed_share));
    array_each (spot, &advice->hot_spots)
        array_each (other, &advice->hot_spots)
            if (!spot->call && other->call && other->place == spot->place &&
                strcmp(other->source, "io") == 0 && other->share > spot->share / 2)
                spot->share = 0;
    array_keep(&advice->hot_spots, spot, spot->share > 0);
    array_sort(&advice->hot_spots, compare_hot_spots);
    if (advice->hot_spots.count > ADVICE_HOT_SPOTS)
        advice->hot_spots.count = ADVICE_HOT_SPOTS;
    array_each (results, &advice->account.part->results)
        array_each (spot, &advice->hot_spots)
            if (results->descriptor->account == ACCOUNT_SAMPLES && !spot->call)
                spot->caller = callers_heaviest(results->metrics, spot->place->function);
}

static void add_hottest(struct advice *advice) {
    array_each (spot, &advice->hot_spots) {
        if (spot->call && spot->share < HOT_CALLS_SHARE)
            continue;
        findings_add(
            &advice->findings, "hot_function",
            scratch_printf("The hottest code is %s, with %.0f%% of the %s.", hot_spot_text(spot),
                           100 * spot->share,
                           part_is_emulated(advice->account.part) ? "instructions" : "time"),
            .place = spot->place, .source = spot->source, .advice = spot->advice,
            .gain = spot->share, .gain_error = spot->error);
        return;
    }
}

static void judge(const struct profile *profile, struct run_summary *summary) {
    const struct time_account *account = &summary->advice.account;
    const double *seconds = account->seconds;
    double running = account->total - seconds[TIME_MPI_STARTUP] - seconds[TIME_MEASURING];
    enum time_kind largest = TIME_MPI;
    for (enum time_kind kind = largest; kind < TIME_MEASURING; kind++)
        if (kind != TIME_MPI_STARTUP && seconds[kind] > seconds[largest])
            largest = kind;
    bool computes = seconds[TIME_COMPUTE] >= HEALTHY_SHARE * running;
    bool sees_code = profile_sampled(profile), sees_mpi = account->measured[TIME_MPI];
    summary->healthy =
        computes && (sees_code || sees_mpi) && !profile->escaped && !summary->advice.has_gap;
    if (!computes)
        summary->verdict = scratch_printf(
            "None of the usual troubles stands out, but the run spends %.0f%% of its "
            "time %s.",
            100 * account_share(account, seconds[largest]), time_kind_titles[largest]);
    else if (summary->healthy)
        summary->verdict =
            "The run is healthy: it mostly computes, and no trouble costs it a tenth "
            "of its time.";
    else
        summary->verdict = "No trouble shows in what was measured.";
    if (!computes && largest == TIME_BLOCKED && !(sees_code && profile_sampled(profile)->wall_time))
        array_push(&summary->advice.notes, "ssrun -totaltime shows where a program is blocked.");
    else if (!sees_code)
        array_push(&summary->advice.notes, "ssrun -overview would also name the hottest code.");
    else if (computes && !summary->advice.hot_spots.count)
        array_push(&summary->advice.notes, "No function has enough samples to stand out; "
                                           "prof -inclusive shows the costliest callers.");
}

struct run_summary summary_make(const struct profile *profile, const struct part *part) {
    const struct trace *trace =
        part->kind == PART_WHOLE && !profile->options.window.set ? profile->trace : NULL;
    double waiting = !trace                 ? NAN
                     : trace->mpi_share > 0 ? trace->waiting_share / trace->mpi_share
                                            : 0;
    struct run_summary summary = {.advice = {account_make(profile, part, waiting),
                                             .transfer = trace ? trace->efficiency.transfer : NAN}};
    struct advice *advice = &summary.advice;
    collect(profile, part, advice);
    choose_hot_spots(advice);
    if (!(advice->account.total > 0)) {
        summary.verdict = "Nothing was recorded here.";
    } else if (!advice->findings.list.count) {
        if (part_is_emulated(part))
            summary.verdict = "The program ran on an emulator, so its times mean little; ssrun "
                              "-overview measures those.";
        else
            judge(profile, &summary);
        add_hottest(advice);
    }
    array_sort(&advice->findings.list, compare_findings);
    if (advice->findings.list.count > SUMMARY_FINDINGS_MAX)
        advice->findings.list.count = SUMMARY_FINDINGS_MAX;
    return summary;
}

const char *summary_gain_text(const struct finding *finding) {
    if (!(finding->gain > 0) || is_kind(finding, "hot_function"))
        return NULL;
    return scratch_printf("Could save %.0f%%%s.", 100 * finding->gain,
                          finding->gain_error >= 0.01
                              ? scratch_printf(" (+/- %.0f)", 100 * finding->gain_error)
                              : "");
}

void summary_free(struct run_summary *summary) {
    array_free(&summary->advice.findings.list);
    array_free(&summary->advice.hot_spots);
    array_free(&summary->advice.notes);
}
