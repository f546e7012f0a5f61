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

/* Names a site, without repeating what the sentence has said of the site that waited. */
static const char *site_beside(const struct call_site *site, const struct call_site *waiting) {
    if (site == waiting)
        return "that same call";
    const struct function *function = site->place->function;
    bool same = !site->place->line && function->dso && function == waiting->place->function;
    return same ? scratch_printf("%s there", site->call) : show_call(site);
}

/* Returns the fraction of the wait in which the late rank did not run, or 0 if chance could explain
 * that it has so few samples. */
static double sure_sleep(const struct profile *profile, const struct wait_site_row *site,
                         const struct late_row *call) {
    double seconds = trace_seconds(site->main.time) / (double)site->ranks;
    double expected = seconds / profile_sampled(profile)->period;
    double error = 2 * sqrt((1 - call->asleep) * expected + 1) / expected;
    return call->asleep - error >= FUNCTION_SHARE ? call->asleep : 0;
}

static void add_meanwhile(struct text *text, const struct wait_site_row *site,
                          const struct profile *profile) {
    const struct wait_row *wait = &site->main;
    const struct late_row *call =
        table_find(&profile->trace->late_calls,
                   &(struct late_row){{.process = wait->cause}, .late_to = wait->cause_call});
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
            text_add(text, "; meanwhile rank %d was in", wait->cause->rank);
        text_add(text, "%s %s (%.0f%%)", count > 1 ? "," : "", late->keys.site->function->name,
                 100 * share);
    }
    if (asleep > 0)
        text_add(text, "%s slept%s (%.0f%%)",
                 count ? ", and" : scratch_printf("; meanwhile rank %d", wait->cause->rank),
                 call->slept ? "" : " or was blocked", 100 * asleep);
}

static void add_cause(struct text *text, const struct wait_site_row *site,
                      const struct profile *sampled) {
    const struct wait_row *wait = &site->main;
    double share = (double)wait->time / (double)site->all.time;
    if (share < MAIN_CAUSE_SHARE) {
        text_add(text, ", and no one cause stands out: the largest is rank %d, with %.1f%%",
                 wait->cause->rank, 100 * share);
        return;
    }
    if (share < ONLY_CAUSE_SHARE)
        text_add(text, ", %s of it", show_duration(trace_seconds(wait->time)));
    if (site->ranks == 1 && wait->cause == wait->keys.process)
        text_add(text, " for another of its threads");
    else
        text_add(text, " for rank %d", wait->cause->rank);
    text_add(text, ", which was late to %s", site_beside(wait->cause_call, wait->call));
    if (wait_is_indirect(wait))
        text_add(text, " because it was itself held up in %s",
                 site_beside(wait->held_up_in, wait->call));
    else if (sampled)
        add_meanwhile(text, site, sampled);
}

static void add_finding(struct findings *findings, const struct wait_site_row *site,
                        const struct profile *sampled) {
    struct text text = {0};
    if (site->ranks == 1)
        text_add(&text, "Rank %d", site->all.keys.process->rank);
    else
        text_add(&text, "%zu ranks together", site->ranks);
    text_add(&text, " waited %s in %s", show_duration(trace_seconds(site->all.time)),
             show_call(site->all.call));
    if (site->main.cause)
        add_cause(&text, site, sampled);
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
