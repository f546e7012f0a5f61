/* Chooses the waits that are most worth fixing, and says in a sentence who waited for whom. */
#include "analysis/layout/show.h"
#include "analysis/trace/trace.h"
#include "common/text.h"

#include <math.h>

#define FINDING_SHARE 0.1     /* of the longest wait; a shorter one rarely gets a finding */
#define MAIN_CAUSE_SHARE 0.1  /* of a wait; a smaller cause does not stand out */
#define ONLY_CAUSE_SHARE 0.95 /* of a wait; a larger cause counts as the only one */
#define FUNCTION_SHARE 0.15   /* of a wait; a smaller function, or less sleep, is not named */

enum { FINDINGS_MAX = 4, FUNCTIONS_MAX = 3 };
enum { SAMPLES_MIN = 10 }; /* fewer say nothing of where a rank was */

/* Returns the fraction of the wait in which the late rank did not run, or 0 if chance could explain
 * that it has so few samples. */
static double sure_sleep(const struct profile *profile, const struct wait_site_row *site,
                         const struct late_row *call) {
    double seconds = trace_seconds(site->main.time) / (double)(site->waiters ?: 1);
    double expected = seconds / profile_sampled(profile)->period;
    double error = 2 * sqrt((1 - call->asleep) * expected + 1) / expected;
    return call->asleep - error >= FUNCTION_SHARE ? call->asleep : 0;
}

/* Returns the share of the wait that the regions which it names have. */
static double add_regions(struct text *text, const struct wait_row *wait,
                          const struct trace *trace) {
    double named = 0;
    size_t count = 0;
    rows_each (const struct late_region_row, late, &trace->late_regions.rows) {
        if (late->keys.process != wait->cause || late->late_to != wait->cause_call ||
            late->share < FUNCTION_SHARE || count == FUNCTIONS_MAX)
            continue;
        if (!count++)
            text_add(text, "; meanwhile rank %d was in", wait->cause->rank);
        text_add(text, "%s the %s (%.0f%%)", count > 1 ? "," : "", show_call(late->region),
                 100 * late->share);
        named += late->share;
    }
    return named;
}

/* A thread may sleep at the barriers of a region, so that part of its sleep is not mentioned. */
static void add_meanwhile(struct text *text, const struct wait_site_row *site,
                          const struct profile *profile) {
    const struct wait_row *wait = &site->main;
    const struct late_row *call =
        table_find(&profile->trace->late_calls,
                   &(struct late_row){{.process = wait->cause}, .late_to = wait->cause_call});
    double in_regions = add_regions(text, wait, profile->trace);
    if (!call || !profile_sampled(profile))
        return;
    double asleep = sure_sleep(profile, site, call);
    uint64_t awake = call->periods - call->slept;
    size_t count = 0;
    rows_each (const struct late_row, late, &profile->trace->late_functions.rows) {
        if (late->keys.process != wait->cause || late->late_to != wait->cause_call ||
            awake < SAMPLES_MIN || count == FUNCTIONS_MAX)
            continue;
        double share = (1 - asleep) * (double)(late->periods - late->slept) / (double)awake;
        if (share < FUNCTION_SHARE)
            continue;
        if (!count++)
            text_add(text, "%s",
                     in_regions > 0
                         ? ", running"
                         : scratch_printf("; meanwhile rank %d was in", wait->cause->rank));
        text_add(text, "%s %s (%.0f%%)", count > 1 ? "," : "", late->keys.site->function->name,
                 100 * share);
    }
    if (asleep - in_regions >= FUNCTION_SHARE)
        text_add(text, "%s slept%s (%.0f%%)",
                 count || in_regions > 0 ? ", and"
                                         : scratch_printf("; meanwhile rank %d", wait->cause->rank),
                 call->slept ? "" : " or was blocked", 100 * asleep);
}

static void add_wait(struct text *text, const struct wait_site_row *site, size_t ranks,
                     const struct process *first, int64_t time) {
    if (ranks > 1)
        text_add(text, "%zu ranks together", ranks);
    else
        text_add(text, "Rank %d", first->rank);
    text_add(text, " waited %s in %s", show_duration(trace_seconds(time)),
             show_call(site->all.call));
}

/* Tells of the waits for the main cause only, because the late rank may have waited there too. */
static void add_cause(struct text *text, const struct wait_site_row *site,
                      const struct profile *sampled) {
    const struct wait_row *wait = &site->main;
    add_wait(text, site, site->waiters, site->waiter, wait->time);
    if (site->waiters)
        text_add(text, " for rank %d", wait->cause->rank);
    else
        text_add(text, " for another of its threads");
    text_add(text, ", which was late to %s",
             show_call_beside(wait->cause_call, wait->call) ?: "that same call");
    if (wait_is_indirect(wait))
        text_add(text, " because it was itself held up in %s", trace_held_up_text(wait));
    else if (sampled)
        add_meanwhile(text, site, sampled);
    if ((double)wait->time < ONLY_CAUSE_SHARE * (double)site->all.time)
        text_add(text, ". That is %s of the %s of waiting at this site",
                 show_part((double)wait->time, (double)site->all.time),
                 show_duration(trace_seconds(site->all.time)));
}

const char *trace_held_up_text(const struct wait_row *wait) {
    return show_call_beside(wait->held_up_in, wait->cause_call)
               ?: scratch_printf("an earlier %s there", wait->held_up_in->call);
}

static void add_finding(struct findings *findings, const struct wait_site_row *site,
                        const struct profile *sampled) {
    struct text text = {0};
    double share = (double)site->main.time / (double)site->all.time;
    if (site->main.cause && share >= MAIN_CAUSE_SHARE)
        add_cause(&text, site, sampled);
    else
        add_wait(&text, site, site->ranks, site->all.keys.process, site->all.time);
    if (site->main.cause && share < MAIN_CAUSE_SHARE)
        text_add(&text, ", and no one cause stands out: the largest is rank %d, with %.1f%%",
                 site->main.cause->rank, 100 * share);
    text_add(&text, ".");
    findings_add(findings, "wait", scratch_keep(text_take(&text)), .place = site->all.call->place,
                 .process = site->main.cause, .source = "timeline");
}

/* A short wait still gets a finding if no longer one has a higher priority. It is then likely to be
 * the root of the longer ones, which only pass it on. `sampled` is the profile if its late ranks'
 * samples belong to these sites, or else NULL. */
static void add_findings(struct findings *findings, const struct table *sites,
                         const struct profile *sampled) {
    row_list chosen = {0};
    int64_t highest = 0;
    rows_each (struct wait_site_row, site, &sites->rows) {
        const struct wait_site_row *longest = sites->rows.items[0];
        if ((double)site->all.time >= FINDING_SHARE * (double)longest->all.time ||
            site->priority >= highest)
            array_push(&chosen, site);
        highest = site->priority > highest ? site->priority : highest;
    }
    table_sort(sites, &chosen, "-priority -time");
    for (size_t i = 0; i < chosen.count && i < FINDINGS_MAX; i++)
        add_finding(findings, chosen.items[i], sampled);
    array_free(&chosen);
}

/* The late ranks' samples are not known by phase, so a phase's findings name no functions. */
void trace_findings(const struct profile *profile, const struct part *part,
                    struct findings *findings) {
    const struct trace *trace = profile->trace;
    if (part->kind == PART_WHOLE)
        add_findings(findings, &trace->wait_sites, profile);
    else if (trace->by_segment.phases.count)
        add_findings(findings, &trace->by_segment.phases.items[part - profile->by_label.items],
                     NULL);
}
