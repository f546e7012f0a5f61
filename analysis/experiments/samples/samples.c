/* Reads and checks the samples. All samplers share one table in the file, and a record there names
 * the sampler and its unit. */
#include "analysis/experiments/samples/samples.h"

#include "analysis/layout/list.h"
#include "common/text.h"
#include "settings/counter_choices.h"
#include "settings/experiments.h"

/* A thread that spent less than this share of its life on a CPU only idled. */
#define IDLE_FRACTION 0.01

/* The share of the CPU time that may go unsampled without a warning. */
#define UNSAMPLED_FRACTION 0.2

enum { PERIODS_LOST_PER_PROCESS = 3, HOT_FUNCTIONS = 3 };
enum { STACK_SAMPLE_NS = 17000, PC_SAMPLE_NS = 15000 }; /* see overhead.h */
enum { SAMPLES, SAMPLER };

/* A file has one of these if it has a sampler. */
struct sampler_row {
    struct row_keys keys;
    const char *experiment, *unit;
    uint64_t idle_threads; /* their samples were left out */
};

// clang-format off
static const struct shape sample_shape = SHAPE(sample_row,
    COLUMN(sample_row, end, COUNT, KEY),
    COLUMN(sample_row, value, REAL, SUM, .rounded = true),
    COLUMN(sample_row, count, COUNT, SUM),
    COLUMN(sample_row, incomplete, COUNT, SUM),
    COLUMN(sample_row, cpu_seconds, REAL, SUM, .hidden = true),
    COLUMN(sample_row, area, COUNT, FIRST, .hidden = true),
    COLUMN(sample_row, owner, FUNCTION, FIRST, .hidden = true),
    COLUMN(sample_row, call, TEXT, FIRST, .hidden = true),
    COLUMN(sample_row, counted, REAL, SUM, .hidden = true),
    COLUMN(sample_row, exclusive, REAL, SUM, .hidden = true),
    COLUMN(sample_row, heaviest, REAL, MAX, .hidden = true),
    COLUMN(sample_row, own, PLACE, WITH, .hidden = true),
    COLUMN(sample_row, per_process, SPREAD, SUM, .of = offsetof(struct sample_row, counted),
           .hidden = true));

static const struct shape sampler_shape = SHAPE(sampler_row,
    COLUMN(sampler_row, experiment, TEXT, FIRST),
    COLUMN(sampler_row, unit, TEXT, FIRST));
// clang-format on

struct thread_time {
    uint64_t periods, cpu_ns;
};

/* Samples of a thread that only idled. They wait for the file's frames. */
struct idle_row {
    struct sample_row row;
    struct times *times;
};

struct state {
    struct sampler_row sampler;
    uint64_t period;
    struct map thread_index;
    ARRAY(struct thread_time) threads;
    ARRAY(struct idle_row) idle_rows;
};

struct summary {
    const char *experiment, *unit; /* of the first file */
    double period;
    double cpu_seconds, sampled_seconds, rounding_seconds; /* where they can be compared */
};

static const struct experiment *experiment_named(const char *name) {
    static const struct experiment unknown = {.module = MODULE_COUNT};
    return (name ? experiment_find(name, strlen(name)) : NULL) ?: &unknown;
}

static void record(struct decoder *decoder, const struct format_record *record) {
    struct state *state = decoder->state;
    const struct format_sampler_record *sampler = &record->fields.sampler;
    if (record->type != FORMAT_RECORD_SAMPLER)
        return;
    state->sampler.experiment = decoder_text(decoder, sampler->experiment);
    state->sampler.unit = decoder_text(decoder, sampler->unit);
    state->period = sampler->period;
    decoder->data->sample_period =
        (double)sampler->period / (strcmp(state->sampler.unit, "seconds") == 0 ? 1e9 : 1);
}

static struct thread_time *thread_of(struct state *state, const struct format_counts *row) {
    return INDEXED_ENTRY(&state->thread_index, &state->threads, row->thread);
}

static void scan(struct decoder *decoder, const struct format_counts *row) {
    struct thread_time *thread = thread_of(decoder->state, row);
    thread->periods += row->values[FORMAT_SAMPLES_PERIODS];
    thread->cpu_ns += row->values[FORMAT_SAMPLES_CPU_NS];
}

/* Under totaltime, threads that only wait would drown the others, so only -threads has them. */
static bool only_idled(struct decoder *decoder, const struct format_counts *row) {
    struct state *state = decoder->state;
    if (!row->thread || (decoder->options->by_thread && !decoder->options->busy_threads) ||
        !(decoder->data->modules & 1u << MODULE_WALL))
        return false;
    const struct thread_time *thread = thread_of(state, row);
    return (double)thread->cpu_ns < IDLE_FRACTION * (double)thread->periods * (double)state->period;
}

static void add_samples(struct decoder *decoder, const struct sample_row *row,
                        struct times *times) {
    table_add(&decoder->decoded->sources[SAMPLES], row);
    times->sampled += row->value;
}

static void decode(struct decoder *decoder, const struct format_counts *row) {
    uint64_t count = row->values[FORMAT_SAMPLES_COUNT];
    struct sample_row samples = {decoder->keys,
                                 row->key[1],
                                 count,
                                 row->key[1] == FORMAT_STACK_WHOLE ? 0 : count,
                                 .value = (double)row->values[FORMAT_SAMPLES_PERIODS],
                                 .cpu_seconds = (double)row->values[FORMAT_SAMPLES_CPU_NS] / 1e9};
    if (only_idled(decoder, row))
        array_push(&((struct state *)decoder->state)->idle_rows, {samples, decoder->times});
    else
        add_samples(decoder, &samples, decoder->times);
}

/* A thread that sleeps inside an OpenMP region is part of its team's time. */
static void add_idle_rows(struct decoder *decoder) {
    struct state *state = decoder->state;
    array_each (idle, &state->idle_rows) {
        uint64_t stack = idle->row.keys.stack;
        const struct file_frame *frame =
            file_data_frame(decoder->data, (uint32_t)(stack >> 32), (uint32_t)stack);
        if (frame && frame->activity && frame->activity != FORMAT_ACTIVITY_IDLE)
            add_samples(decoder, &idle->row, idle->times);
        else
            state->sampler.idle_threads = true;
    }
    array_free(&state->idle_rows);
}

static void end(struct decoder *decoder) {
    struct state *state = decoder->state;
    add_idle_rows(decoder);
    bool stackless = experiment_named(state->sampler.experiment)->traits & EXPERIMENT_PC_ONLY;
    rows_each (struct sample_row, row, &decoder->decoded->sources[SAMPLES].rows) {
        row->value *= decoder->data->sample_period;
        decoder->data->overhead_ns +=
            (double)row->count * (stackless ? PC_SAMPLE_NS : STACK_SAMPLE_NS);
    }
    if (state->sampler.unit)
        table_add(&decoder->decoded->sources[SAMPLER], &state->sampler);
    map_free(&state->thread_index);
    array_free(&state->threads);
}

/* Samples and CPU time can be compared only if the CPU time of the recorded time is known. */
static void add_cpu_time(struct summary *summary, const struct process *process,
                         const struct file_data *data) {
    bool reaches_open_end = data->timeline.open && data->selection.last == data->timeline.intervals;
    if (!process->usage.known || reaches_open_end ||
        process->times.recorded_seconds < 0.99 * process->times.seconds)
        return;
    summary->cpu_seconds +=
        ((double)process->usage.user_us + (double)process->usage.system_us) / 1e6;
    summary->sampled_seconds += process->times.sampled;
    summary->rounding_seconds += PERIODS_LOST_PER_PROCESS * data->sample_period;
}

static bool admit(struct results *results, const struct process *process,
                  const struct file_data *data, const struct decoded *decoded) {
    struct summary *summary = results->summary;
    struct profile *profile = results->profile;
    if (!decoded->sources[SAMPLER].rows.count || process->helper)
        return false;
    const struct sampler_row *sampler = decoded->sources[SAMPLER].rows.items[0];
    const char *experiment = names_intern(&profile->names, sampler->experiment);
    const char *unit = names_intern(&profile->names, sampler->unit);
    if (!summary->unit)
        *summary = (struct summary){experiment, unit, .period = data->sample_period};
    if (experiment_named(experiment)->module == MODULE_SAMPLE)
        add_cpu_time(summary, process, data);
    bool same = summary->experiment == experiment && summary->unit == unit;
    bool other_event = summary->experiment == experiment;
    if (!same)
        warnings_about(&profile->warnings, (struct subject){-1, process->file},
                       "samples of %s cannot be added to those of %s, and are left out",
                       other_event ? unit : experiment,
                       other_event ? summary->unit : summary->experiment);
    if (sampler->idle_threads) {
        warnings_about(&profile->warnings, process_subject(process),
                       "threads that only idled (under 1%% of their time on a CPU) are left out of "
                       "the samples; -threads includes them");
        warnings_set_minor(&profile->warnings);
    }
    return same;
}

static void finish(struct results *results) {
    const struct summary *summary = results->summary;
    const struct experiment *experiment = experiment_named(summary->experiment);
    struct metric *metric = results->metrics;
    metric->experiment = summary->experiment;
    metric->unit = metric->subject = summary->unit;
    metric->counts = counter_choice_of(metric->unit)->counts;
    if (metric->counts)
        metric->subject =
            names_intern(&results->profile->names,
                         scratch_printf("%.*s", (int)strcspn(metric->counts, ","), metric->counts));
    metric->period = summary->period;
    metric->stackless = experiment->traits & EXPERIMENT_PC_ONLY;
    metric->wall_time = experiment->module == MODULE_WALL;
    if (metric_is_seconds(metric)) {
        metric->title = "time";
        metric->heading = "secs";
        metric->subject = metric->wall_time ? "wall time" : "CPU time";
    }
}

static void check_generated_code(const struct results *results) {
    rows_each (const struct sample_row, row, &results_table(results, "functions")->rows) {
        double percent = show_percent(row->value, results->metrics->total.value);
        if (percent >= 1 && strcmp(row->keys.site->function->name, "[unknown]") == 0)
            warnings_add(&results->profile->warnings,
                         "%.0f%% of the samples are in code that belongs to no program or library, "
                         "such as code that a JIT compiler generated; it has no names, and is "
                         "shown as [unknown]",
                         percent);
    }
}

static void check(const struct results *results) {
    const struct summary *summary = results->summary;
    struct warnings *warnings = &results->profile->warnings;
    bool selects = read_options_select(&results->profile->options.read);
    if (results->profile->stacks.has_generated_code)
        check_generated_code(results);
    uint64_t count = results->metrics->total.count;
    const char *remedy = metric_is_seconds(results->metrics)
                             ? "a shorter interval, as with ssrun -interval 1ms"
                             : "a lower _SPEEDSHOP_HWC_COUNTER_OVERFLOW";
    double unsampled = summary->cpu_seconds - summary->sampled_seconds;
    if (unsampled > UNSAMPLED_FRACTION * summary->cpu_seconds &&
        unsampled > summary->rounding_seconds)
        warnings_add(warnings,
                     "the samples account for only %.2f s of %.2f s of CPU time; threads that end "
                     "within one sample interval may be missed, so try ssrun -interval 1ms",
                     summary->sampled_seconds, summary->cpu_seconds);
    else if (!count && !results->profile->escaped)
        warnings_note(warnings,
                      "no samples were taken: the %s was too short, or did too little; "
                      "try a longer run, or %s",
                      selects ? "selected part of the run" : "run", remedy);
    if (count && count < FEW_SAMPLES && !selects && !results->profile->escaped)
        warnings_note(warnings,
                      "only %" PRIu64 " sample%s taken, so the shares are rough; try a longer run, "
                      "or %s",
                      count, count > 1 ? "s were" : " was", remedy);
}

/* Names the costliest function, and the next ones that have at least a tenth of its weight. A
 * function with a handful of samples may be there by chance, and is not named. */
static void findings(const struct results *results, struct findings *findings) {
    const struct metric *metric = results->metrics;
    const struct sample_row *hot[HOT_FUNCTIONS] = {0};
    size_t found = 0;
    rows_each (const struct sample_row, row, &results_table(results, "functions")->rows)
        if (found < HOT_FUNCTIONS && !stacks_is_runtime(row->keys.site))
            hot[found++] = row;
    const struct sample_row *top = hot[0];
    uint64_t count = metric->total.count;
    if (!top || count < FEW_SAMPLES || top->count < FUNCTION_SAMPLES_MIN) {
        findings_add(findings, "too_short",
                     scratch_printf("This has too few samples to name a costly function: %s. %s",
                                    count ? scratch_printf("%" PRIu64 " in all", count) : "none",
                                    results->profile->escaped
                                        ? "A program ran unmeasured; a warning names it."
                                        : "A longer run or a shorter interval would give more."));
        return;
    }
    struct text text = {0};
    for (size_t i = 0; i < found; i++) {
        const struct sample_row *row = hot[i];
        double share = show_percent(row->value, metric->total.value) / 100;
        if (row->value >= top->value / 10 && row->count >= FUNCTION_SAMPLES_MIN)
            text_add(&text, "%s%.1f%% (+/- %.1f)%s in %s", i ? ", " : "", 100 * share,
                     100 * metric_share_error(metric, share),
                     i ? ""
                       : scratch_printf(" of the %s %s", metric->subject,
                                        metric_is_seconds(metric) ? "is" : "are"),
                     row->keys.site->function->name);
    }
    text_add(&text, ". That is from %" PRIu64 " samples, %s in all.", count,
             metric_is_seconds(metric) ? show_duration(metric->total.value)
                                       : show_amount(metric, metric->total.value));
    findings_add(findings, "hot_function", scratch_keep(text_take(&text)), .place = top->keys.site);
}

/* SpeedShop's summary, which comes before the metric's function list. */
static void print_summary(const struct metric *metric, FILE *out) {
    bool timed = metric_is_seconds(metric), stacks = !metric->stackless;
    show_summary(out,
                 scratch_printf("%s %s sampling", timed ? "statistical" : "counter overflow",
                                stacks ? "callstack" : "PC"),
                 metric->experiment);
    show_row(out, "Total samples", "%" PRIu64, metric->total.count);
    if (stacks)
        show_row(out, "Samples with incomplete traceback", "%" PRIu64, metric->total_incomplete);
    if (timed) {
        double interval = metric->period * 1e3;
        show_row(out, stacks ? "Accumulated Time (secs.)" : "Accumulated time (secs.)", "%.3f",
                 metric->total.value);
        show_row(out, stacks ? "Sample interval (msecs.)" : "Time per sample (msecs.)", "%.*f",
                 interval < 1 ? 3 : 1, interval);
    } else {
        show_row(out, "Counter name (number)", "%s", metric->unit);
        show_row(out, "Counter overflow value", "%.0f", metric->period);
        show_row(out, "Total counts", "%.0f", metric->total.value);
        if (metric->counts)
            show_prose(out, "The counter counts %s.", metric->counts);
    }
}

// clang-format off
const struct descriptor samples_descriptor = {
    .name = "samples",
    .title = "Samples",
    .modules = 1u << MODULE_SAMPLE | 1u << MODULE_HWC | 1u << MODULE_WALL,
    .file_tables = 1u << FORMAT_TABLE_SAMPLES,
    .account = ACCOUNT_SAMPLES,
    .metric_order = 1,
    .sources = {[SAMPLES] = {&sample_shape, .by_stack = true, .folds_mpi = true,
                             .inspect = samples_inspect},
                [SAMPLER] = {.shape = &sampler_shape}},
    .tables = {
        {.name = "functions", .source = SAMPLES, .by = "function", .order = "-value",
         .use = USE_REPORTS},
        {.name = "areas", .source = SAMPLES, .by = "area", .use = USE_REPORTS},
        {.name = "owners", .source = SAMPLES, .by = "area owner call", .order = "-counted",
         .use = USE_REPORTS},
        {.name = "callers", .source = SAMPLES, .by = "owner", .order = "", .use = USE_REPORTS,
         .add = samples_add_callers},
    },
    .metrics = {
        {.name = "samples", .title = "counts", .heading = "counts", .events = "samples",
         .value = "value", .count = "count", .incomplete = "incomplete", .primary = true,
         .sampled = true, .print_summary = print_summary},
    },
    .state_size = sizeof(struct state),
    .record = record,
    .scan = scan,
    .decode = decode,
    .end = end,
    .summary_size = sizeof(struct summary),
    .admit = admit,
    .finish = finish,
    .check = check,
    .divide = samples_divide,
    .advise = samples_advise,
    .findings = findings,
};
// clang-format on
