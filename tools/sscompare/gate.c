#include "tools/sscompare/gate.h"

#include "analysis/diagnostics/account.h"
#include "analysis/layout/show.h"
#include "common/text.h"

/* The time in MPI or I/O calls is mostly waiting. It is taken to vary by at least these shares of
 * the processes' time, without repeats and with them. */
#define WAITING_VARIES_ONCE 0.25
#define WAITING_VARIES 0.05

/* Without repeats, the time of work is taken to vary by at least this share of itself. */
#define WORK_VARIES_ONCE 0.1

/* Chance makes a total grow by this many standard deviations once in twenty times. */
#define NOISE_DEVIATIONS 1.645

/* A row is at fault if it has this share of the growth. */
#define FAULT_SHARE 0.1
enum { FAULTS_MAX = 5 };

static struct times times_of(const struct run *run) {
    struct times sum = {0};
    array_each (process, &run->profile.processes)
        if (account_includes(*process))
            times_add(&sum, &(*process)->times);
    return sum;
}

static double recorded(const struct run *run) {
    return times_of(run).recorded_seconds;
}

static double outside_mpi(const struct run *run) {
    double seconds = 0;
    array_each (process, &run->profile.processes)
        seconds += account_includes(*process) ? times_outside_mpi(&(*process)->times) : 0;
    return seconds;
}

/* While one rank waits for a core, all others may be waiting for it. */
static double lost_to_cores(const struct run *run) {
    double longest = 0, processes = 0;
    array_each (process, &run->profile.processes) {
        const struct times *times = &(*process)->times;
        if (!account_includes(*process))
            continue;
        longest = fmax(longest, fmin(times->core_wait_seconds, times->seconds));
        processes++;
    }
    return longest * processes;
}

/* Whether the metric is elapsed time, which grows if the machine is busy with something else. */
static bool is_elapsed(const struct metric *metric) {
    return metric_is_seconds(metric) && (!metric->sampled || metric->wall_time);
}

/* The noise of sampled work, with one run on each side. A timer measures a whole run's total to
 * within a sample for each process. Beyond that, chance only decides which samples are of waiting.
 */
static double noise_of_one_run(const struct changes *list) {
    double variance = 0;
    for (int side = 0; side < SIDES; side++) {
        const struct metric *metric = list->matching.metrics.items[side];
        const struct profile *profile = metric->results->profile;
        if (read_options_select(&profile->options.read) || !(metric->total.value > 0))
            return list->work.noise;
        double sample = metric->total.value / (double)(metric->total.count ?: 1);
        variance +=
            sample * list->work.values[side] * list->waiting.values[side] / metric->total.value +
            sample * sample * (double)profile->processes.count;
    }
    return NOISE_DEVIATIONS * sqrt(variance);
}

static void add_check(struct gate *gate, struct gate_check check) {
    double amount = change_amount(&check.change), a = check.change.values[SIDE_A];
    check.failed = (float)(amount - check.change.noise) > (float)(gate->limit * a);
    gate->failed |= check.failed;
    array_push(&gate->checks, check);
}

struct gate gate_judge(const struct comparison *comparison) {
    const struct plan *plan = comparison->plan;
    struct gate gate = {plan->limit,
                        .repeats = changes_have_repeats(comparison->lists.items->runs)};
    struct change cores = comparison_of(comparison, lost_to_cores);
    double busier = fmax(change_amount(&cores), 0);
    double least = (gate.repeats ? WAITING_VARIES : WAITING_VARIES_ONCE) *
                   comparison_of(comparison, recorded).values[SIDE_A];
    const struct metric *mpi_time = NULL;
    bool sampled = false;
    array_each (list, &comparison->lists) {
        const struct metric *metric = list->metric;
        struct change change = list->work;
        if (metric_is_seconds(metric) && !metric->sampled)
            change.noise = fmax(change.noise, least);
        else if (metric_is_seconds(metric) && !gate.repeats)
            change.noise = fmax(noise_of_one_run(list), WORK_VARIES_ONCE * change.values[SIDE_A]);
        change.noise += is_elapsed(metric) ? busier : 0;
        const char *title =
            metric->sampled ? options_keep(memory_printf("work (%s)", metric->subject)) : NULL;
        add_check(&gate, (struct gate_check){metric->name, title ?: metric->title, list, metric,
                                             .change = change});
        sampled |= metric->sampled;
        mpi_time = metric->by_call && metric_is_seconds(metric) ? metric : mpi_time;
    }
    if (mpi_time && !sampled && !plan->filter.metrics.count) {
        struct change change = comparison_of(comparison, outside_mpi);
        change.noise += busier + (gate.repeats ? 0 : WORK_VARIES_ONCE * change.values[SIDE_A]);
        add_check(&gate, (struct gate_check){"outside_mpi", "work (time outside MPI)", NULL,
                                             mpi_time, .change = change});
    }
    return gate;
}

void gate_free(struct gate *gate) {
    array_free(&gate->checks);
}

/* Fills `rows` with those that grew most, and returns how many. It is at least one if any grew. */
static size_t find_faults(const struct gate_check *check, const struct change *rows[FAULTS_MAX]) {
    size_t count = 0;
    if (!check->failed || !check->list)
        return 0;
    array_each (row, &check->list->rows) {
        double amount = change_amount(row);
        if (amount > 0 && !row->waiting && !stacks_is_runtime(row->place) && count < FAULTS_MAX &&
            (!count || amount >= FAULT_SHARE * change_amount(&check->change)))
            rows[count++] = row;
    }
    return count;
}

static const char *show_value(const struct gate_check *check, double value) {
    return metric_is_seconds(check->unit) && value > 0
               ? show_duration(value)
               : scratch_printf("%s %s", show_amount(check->unit, value), check->unit->unit);
}

/* These two leave out the unit and the metric's name where the title already has them. */
static const char *show_total(const struct gate_check *check, double value) {
    return strstr(check->title, check->unit->unit) ? show_amount(check->unit, value)
                                                   : show_value(check, value);
}

static const char *show_check(const struct gate_check *check) {
    return strstr(check->title, check->name) ? check->title
                                             : scratch_printf("%s: %s", check->name, check->title);
}

static const char *show_share_of_a(const struct gate_check *check, const char *sign, double value) {
    double a = check->change.values[SIDE_A];
    return a > 0 ? scratch_printf("%s%.1f%%", sign, show_percent(value, a)) : "-";
}

static const char *show_faults(const struct gate_check *check) {
    const struct change *rows[FAULTS_MAX];
    struct text text = {0};
    for (size_t i = 0, count = find_faults(check, rows); i < count; i++) {
        const struct place *place = rows[i]->place;
        text_add(&text, "%s%s%s%s +%s", i ? ", " : "at fault: ", rows[i]->call ?: "",
                 rows[i]->call ? " in " : "",
                 check->list->matching.by == BY_FUNCTION ? place->function->name : show_site(place),
                 show_value(check, change_amount(rows[i])));
    }
    if (!text.bytes.count)
        text_add(&text, "ssrun -usertime would name the functions at fault");
    return scratch_keep(text_take(&text));
}

void gate_complain(const struct gate *gate) {
    array_each (check, &gate->checks) {
        const struct change *change = &check->change;
        if (check->failed)
            options_complain(
                &plan_command, "%s rose from %s to %s%s, above the limit of %g%%%s; %s",
                show_check(check), show_total(check, change->values[SIDE_A]),
                show_total(check, change->values[SIDE_B]),
                change->values[SIDE_A] > 0
                    ? scratch_printf(" (%s)", show_share_of_a(check, "+", change_amount(change)))
                    : "",
                100 * gate->limit,
                change->noise > 0
                    ? scratch_printf(" plus noise of %s", show_total(check, change->noise))
                    : "",
                show_faults(check));
    }
}

void gate_text(const struct gate *gate, FILE *out) {
    show_title(out, "%s: B is %s than %g%% above A, beyond noise",
               gate->failed ? "Failed" : "Passed", gate->failed ? "more" : "no more",
               100 * gate->limit);
    struct grid grid = {0};
    grid_columns(&grid, "A|B|change.%%|noise.%%|<result|<total");
    bool unsure = false, timed = false;
    array_each (check, &gate->checks) {
        const struct change *change = &check->change;
        double amount = change_amount(change);
        bool noisy =
            !check->failed && (float)amount > (float)(gate->limit * change->values[SIDE_A]);
        grid_text(&grid, show_total(check, change->values[SIDE_A]));
        grid_text(&grid, show_total(check, change->values[SIDE_B]));
        grid_text(&grid, show_share_of_a(check, amount > 0 ? "+" : "", amount));
        grid_text(&grid, show_share_of_a(check, "", change->noise));
        grid_text(&grid, check->failed ? "FAIL" : noisy ? "~pass" : "pass");
        grid_text(&grid, show_check(check));
        unsure |= noisy;
        timed |= metric_is_seconds(check->unit);
    }
    grid_print(&grid, out);
    if (unsure)
        show_prose(out, "A total marked ~ is above the limit, but noise may explain that.");
    if (timed && !gate->repeats)
        show_prose(out, "One run on each side cannot tell how much runs vary. Put three or more "
                        "runs in each side's directory.");
}

void gate_json(const struct gate *gate, struct json *json) {
    json_object(json, "fail_above");
    json_real(json, "limit", gate->limit);
    json_bool(json, "failed", gate->failed);
    json_array(json, "checks");
    array_each (check, &gate->checks) {
        const struct change *rows[FAULTS_MAX];
        json_object(json, NULL);
        json_text(json, "metric", check->name);
        change_json(json, &check->change);
        json_bool(json, "failed", check->failed);
        json_array(json, "rows");
        for (size_t i = 0, count = find_faults(check, rows); i < count; i++)
            changes_row_json(json, check->list, rows[i]);
        json_end(json);
        json_end(json);
    }
    json_end(json);
    json_end(json);
}
