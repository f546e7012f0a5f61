#include "analysis/diagnostics/cores.h"

#include "analysis/diagnostics/advice.h"
#include "common/text.h"

/* A process lacked cores if its wait for one exceeds all of these: a share of the time in which it
 * was ready to run, a share of its elapsed time, and a number of seconds. */
#define READY_SHARE 0.2
#define ELAPSED_SHARE 0.1
#define LEAST_SECONDS 0.05

static double waiting_share(const struct times *times) {
    return times->core_wait_seconds / (times->core_wait_seconds + times->cpu_seconds);
}

static bool lacked_cores(const struct time_row *row) {
    const struct times *times = &row->times;
    return account_includes(row->keys.process) && times->core_wait_seconds > LEAST_SECONDS &&
           times->core_wait_seconds > ELAPSED_SHARE * times->seconds &&
           waiting_share(times) > READY_SHARE;
}

/* Returns the row that waited longest, or NULL, and counts those that lacked cores. */
static const struct time_row *find_worst(const struct part *part, size_t *count) {
    const struct time_row *worst = NULL;
    *count = 0;
    rows_each (const struct time_row, row, &part->times.rows) {
        if (!lacked_cores(row))
            continue;
        ++*count;
        if (!worst || row->times.core_wait_seconds > worst->times.core_wait_seconds)
            worst = row;
    }
    return worst;
}

/* A rank that waits for others loses nothing by lacking a core, so the busiest one sets the gain.
 * Other processes may run one after another, and count by their time. */
static double gain_with_cores(const struct part *part) {
    const struct time_row *busiest = account_busiest_rank(part);
    struct times sum = {0};
    rows_each (const struct time_row, row, &part->times.rows)
        if (account_includes(row->keys.process))
            times_add(&sum, &row->times);
    const struct times *times = busiest ? &busiest->times : &sum;
    return fmin(times->core_wait_seconds / times->seconds, waiting_share(times));
}

bool cores_lacked(const struct part *part) {
    size_t count;
    return find_worst(part, &count) && gain_with_cores(part) >= ADVICE_LEAST_GAIN;
}

const char *cores_caveat(const struct part *part) {
    size_t count;
    return find_worst(part, &count) ? " The lack of cores distorts this." : "";
}

bool cores_explain(const struct part *part, const struct spread *seconds) {
    const struct time_row *slow =
        table_find(&part->times, &(struct row_keys){.process = seconds->most});
    const struct time_row *fast =
        table_find(&part->times, &(struct row_keys){.process = seconds->least});
    return slow && fast && lacked_cores(slow) &&
           slow->times.core_wait_seconds - fast->times.core_wait_seconds >
               (seconds->max - seconds->min) / 2;
}

static void add_placement(struct text *text, const struct part *part, const struct process *own) {
    size_t others = 0;
    rows_each (const struct time_row, row, &part->times.rows) {
        const struct process *other = row->keys.process;
        others += other != own && own->rank >= 0 && other->rank >= 0 &&
                  other->cpu_list == own->cpu_list && strcmp(other->host, own->host) == 0;
    }
    text_add(text, " It was allowed CPU%s %s of the host %s",
             strpbrk(own->cpu_list, ",-") ? "s" : "", own->cpu_list, own->host);
    if (others)
        text_add(text, ", and so %s %zu other rank%s", others > 1 ? "were" : "was", others,
                 show_plural(others));
    text_add(text, ".");
}

void cores_findings(const struct part *part, struct findings *findings) {
    size_t count;
    const struct time_row *worst = find_worst(part, &count);
    if (!worst || part_is_emulated(part))
        return;
    const struct process *process = worst->keys.process;
    const struct times *times = &worst->times;
    bool is_rank = process->rank >= 0;
    struct text text = {0};
    text_add(&text,
             "The run lacked cores: %s got only %.0f%% of the CPU time that it was ready to use, "
             "and its threads waited %s for a core",
             is_rank ? scratch_printf("rank %d", process->rank) : process->program,
             100 * (1 - waiting_share(times)), show_duration(times->core_wait_seconds));
    if (count > 1)
        text_add(&text, "; %zu %s in all had to wait", count, is_rank ? "ranks" : "processes");
    text_add(&text, ".");
    if (process->cpu_list)
        add_placement(&text, part, process);
    const char *brief = scratch_printf("%s", text.bytes.items);
    const char *advice = scratch_printf("Check the binding, the number of %s, and what else runs "
                                        "there, and then measure again.",
                                        is_rank ? "ranks and threads" : "threads");
    text_add(&text, " That inflates elapsed times%s. %s",
             process->status.ranks > 1 ? ", and looks like an uneven load or slow communication"
                                       : "",
             advice);
    process_array lacking = {0};
    rows_each (const struct time_row, row, &part->times.rows)
        if (lacked_cores(row))
            array_push(&lacking, (struct process *)row->keys.process);
    double gain = gain_with_cores(part);
    findings_add(findings, "oversubscribed", scratch_keep(text_take(&text)), .process = process,
                 .gain = gain, .source = "usage",
                 .advice = gain >= ADVICE_LEAST_GAIN ? advice : NULL, .brief = brief,
                 .ranks = findings_ranks(&lacking));
    array_free(&lacking);
}
