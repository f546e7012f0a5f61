#include "analysis/model/series_read.h"

#include "settings/experiments.h"

/* Only a damaged file has times beyond this. */
#define SECONDS_MAX 1e10

/* Totals that the series know nothing of are shared out by length, through this small weight. */
#define EVEN_WEIGHT 1e-9

enum total { CPU, MPI, IO, CALLS, TOTALS };

/* The file's series, summed over the threads, at the multiples of one step. Times are in ticks. */
struct curves {
    double step, end;
    double totals[TOTALS][FORMAT_SERIES_SLOTS + 1];
    double resident[FORMAT_SERIES_SLOTS + 1];
};

struct binning {
    struct file_data *data;
    const struct read_options *options;
    struct curves curves;
    double start, width; /* in seconds: of the process on the run's axis, and of a bin */
    uint64_t level;
    uint64_t from, to; /* the ticks that hold all that was both selected and recorded */
};

void series_keep(file_series_array *all, const struct format_chunk *chunk, const void *payload,
                 size_t size) {
    if (!format_is_series(chunk->type, size))
        return;
    struct file_series *kept = array_extend(all, 1);
    kept->type = chunk->type;
    memcpy(&kept->series, payload, sizeof kept->series);
}

static double ticks_at(const struct curves *curves, size_t index) {
    return fmin((double)index * curves->step, curves->end);
}

static double value_at(const struct curves *curves, const double *curve, double ticks) {
    size_t index = (size_t)fmin(ticks / curves->step, FORMAT_SERIES_SLOTS - 1);
    double from = ticks_at(curves, index), length = ticks_at(curves, index + 1) - from;
    double part = length > 0 ? (ticks - from) / length : 0;
    return curve[index] + part * (curve[index + 1] - curve[index]);
}

static double growth(const struct curves *curves, enum total total, uint64_t from, uint64_t to) {
    const double *curve = curves->totals[total];
    return fmax(value_at(curves, curve, (double)to) - value_at(curves, curve, (double)from), 0) +
           EVEN_WEIGHT * (double)(to - from);
}

static void add_call_under_way(struct curves *curves, enum total total, uint64_t start) {
    for (size_t i = 0; i <= FORMAT_SERIES_SLOTS; i++)
        curves->totals[total][i] += fmax(ticks_at(curves, i) - (double)start, 0);
}

static void add_series(struct curves *curves, const struct file_series *file) {
    struct format_series_reading readings[FORMAT_SERIES_SLOTS + 1];
    size_t count = format_series_list(&file->series, readings), at = 0;
    enum total total = file->type == FORMAT_STATE_PROCESS_SERIES ? CPU
                       : file->type == FORMAT_STATE_MPI_SERIES   ? MPI
                                                                 : IO;
    for (size_t i = 0; i <= FORMAT_SERIES_SLOTS; i++) {
        /* The last reading comes a moment after the last caliper point, and belongs to the run. */
        double ticks = ticks_at(curves, i) < curves->end ? ticks_at(curves, i) : INFINITY;
        while (at + 1 < count && (double)readings[at + 1].ticks <= ticks)
            at++;
        const struct format_series_reading *last = &readings[at], *next = last + 1;
        double time = (double)last->figures.time;
        if (at + 1 < count)
            time += (double)(next->figures.time - last->figures.time) *
                    (ticks - (double)last->ticks) / (double)(next->ticks - last->ticks);
        curves->totals[total][i] += time;
        if (total == MPI)
            curves->totals[CALLS][i] += (double)last->figures.amount;
        if (total == CPU)
            curves->resident[i] = (double)last->figures.amount;
    }
}

/* The io experiment's rows lack a call that never returned, so the intervals get its time here. */
static void add_io_under_way(struct binning *binning, uint64_t start) {
    const struct timeline *timeline = &binning->data->timeline;
    add_call_under_way(&binning->curves, IO, start);
    for (size_t i = timeline->intervals; i-- && timeline_ticks(timeline, i + 1) > start;) {
        uint64_t from = timeline_ticks(timeline, i);
        binning->data->intervals.items[i].io_seconds += (double)timeline_recorded(
            timeline, from > start ? from : start, timeline_ticks(timeline, i + 1));
    }
}

static void make_curves(struct binning *binning, const file_series_array *all,
                        const span_array *spans) {
    const struct timeline *timeline = &binning->data->timeline;
    struct curves *curves = &binning->curves;
    curves->end = (double)timeline->end_ticks;
    curves->step = (double)format_series_step(&(struct format_series){0});
    while (curves->end >= FORMAT_SERIES_SLOTS * curves->step)
        curves->step *= 2;
    array_each (file, all) {
        add_series(curves, file);
        if (file->type == FORMAT_STATE_IO_SERIES && file->series.call_ticks &&
            timeline->ending != ENDING_EXIT)
            add_io_under_way(binning, file->series.call_ticks);
    }
    array_each (span, spans)
        if (span->is_unfinished)
            add_call_under_way(curves, MPI, span->call.start);
    for (size_t i = FORMAT_SERIES_SLOTS; i--;) /* the first readings may lack the resident size */
        if (curves->resident[i] <= 0)
            curves->resident[i] = curves->resident[i + 1];
}

static double seconds_at(const struct binning *binning, uint64_t ticks) {
    return binning->start + (double)ticks * binning->data->timeline.tick_seconds;
}

static uint64_t bin_at(const struct binning *binning, uint64_t ticks) {
    return (uint64_t)(seconds_at(binning, ticks) / binning->width);
}

/* The ticks at which a bin starts, but no less than `from` and no more than `to`. */
static uint64_t bin_start(const struct binning *binning, uint64_t bin, uint64_t from, uint64_t to) {
    double ticks =
        ((double)bin * binning->width - binning->start) / binning->data->timeline.tick_seconds;
    return ticks <= (double)from ? from : ticks >= (double)to ? to : (uint64_t)ticks;
}

/* Finds the selected time, and the narrowest bins that hold it and that the series can fill. */
static bool choose_bins(struct binning *binning) {
    const struct file_data *data = binning->data;
    const struct timeline *timeline = &data->timeline;
    size_t first = data->selection.first, last = data->selection.last;
    while (first < last && !selection_holds(&data->selection, timeline, first))
        first++;
    while (first < last && !selection_holds(&data->selection, timeline, last - 1))
        last--;
    binning->from = timeline_ticks(timeline, first);
    binning->to = timeline_ticks(timeline, last);
    if (binning->from >= binning->to || !(timeline->tick_seconds > 0) ||
        !(seconds_at(binning, binning->to) < SECONDS_MAX))
        return false;
    for (;; binning->level++) {
        binning->width = series_width(binning->level);
        if (bin_at(binning, binning->to) - bin_at(binning, binning->from) < SERIES_BINS &&
            (2 * binning->width > binning->curves.step * timeline->tick_seconds ||
             binning->width > SECONDS_MAX))
            return true;
    }
}

/* Intervals come in the order of time, so the row is among the last if there is one. */
static struct series_row *row_for(struct binning *binning, uint64_t bin, uint64_t segment) {
    __auto_type rows = &binning->data->series;
    for (size_t i = rows->count; i-- && rows->items[i].bin == bin;)
        if (rows->items[i].keys.segment == segment)
            return &rows->items[i];
    array_push(rows, {{.segment = segment}, binning->level, .bin = bin});
    return &rows->items[rows->count - 1];
}

/* The part of an interval that lies in one bin. */
struct piece {
    uint64_t from, to;
    double recorded;        /* ticks */
    double weights[TOTALS]; /* of the recorded time */
};

/* An interval that lies whole in one bin needs no proportions, which saves time if there are very
 * many. */
static struct piece piece_of(const struct binning *binning, uint64_t bin, uint64_t from,
                             uint64_t to, bool is_whole) {
    struct piece piece = {is_whole ? from : bin_start(binning, bin, from, to),
                          .to = is_whole ? to : bin_start(binning, bin + 1, from, to)};
    piece.recorded = (double)timeline_recorded(&binning->data->timeline, piece.from, piece.to);
    for (enum total total = 0; total < TOTALS && piece.recorded > 0; total++)
        piece.weights[total] = is_whole ? piece.recorded
                                        : growth(&binning->curves, total, piece.from, piece.to) *
                                              piece.recorded / (double)(piece.to - piece.from);
    return piece;
}

static void add_interval(struct binning *binning, size_t interval) {
    const struct file_data *data = binning->data;
    const struct timeline *timeline = &data->timeline;
    const struct curves *curves = &binning->curves;
    uint64_t from = timeline_ticks(timeline, interval), to = timeline_ticks(timeline, interval + 1);
    uint64_t first = bin_at(binning, from), count = bin_at(binning, to) - first + 1;
    struct piece pieces[SERIES_BINS];
    double sums[TOTALS] = {0};
    for (size_t i = 0; i < count; i++) {
        pieces[i] = piece_of(binning, first + i, from, to, count == 1);
        for (enum total total = 0; total < TOTALS; total++)
            sums[total] += pieces[i].weights[total];
    }
    /* The total of CPU time includes what was not recorded. */
    sums[CPU] = count == 1 ? (double)(to - from) : growth(curves, CPU, from, to);

    const struct times *times = &data->intervals.items[interval];
    const struct point *point = &timeline->points.items[interval];
    uint64_t segment = segments_find(&binning->options->segments, point);
    for (const struct piece *piece = pieces; piece < pieces + count; piece++) {
        if (piece->recorded <= 0)
            continue;
        const double *weights = piece->weights, tick = timeline->tick_seconds;
        double seconds = piece->recorded * tick;
        double middle = ((double)piece->from + (double)piece->to) / 2;
        struct series_row *row = row_for(binning, first + (uint64_t)(piece - pieces), segment);
        row->seconds += seconds;
        /* Valgrind runs one thread at a time. Any more is the work of saving the counts, which
         * comes after the point's time was taken. */
        double cpu = times->cpu_seconds * weights[CPU] / sums[CPU];
        row->cpu += data->modules & 1u << MODULE_IDEAL ? fmin(cpu, seconds) : cpu;
        row->memory += value_at(curves, curves->resident, middle) * seconds;
        /* Threads that are in calls at once do not make the process wait any longer. */
        row->mpi += fmin(times->mpi_seconds * weights[MPI] / sums[MPI] * tick, seconds);
        row->io += fmin(times->io_seconds * weights[IO] / sums[IO] * tick, seconds);
        row->calls += times->mpi_calls * weights[CALLS] / sums[CALLS];
        row->mpi_basis += data->modules & 1u << MODULE_MPI ? seconds : 0;
        row->io_basis += data->modules & 1u << MODULE_IO ? seconds : 0;
        if (point->kind == FORMAT_CALIPER_USER && piece->to == to)
            row->points++;
    }
}

void series_read(struct file_data *data, const struct read_options *options,
                 const file_series_array *all, const span_array *spans, uint64_t started_ns) {
    data->has_series = all->count;
    if (!all->count)
        return;
    struct binning binning = {data, .options = options};
    if (options->started_ns && started_ns > options->started_ns)
        binning.start = (double)(started_ns - options->started_ns) / 1e9;
    make_curves(&binning, all, spans);
    if (!choose_bins(&binning))
        return;
    for (size_t i = data->selection.first; i < data->selection.last; i++)
        if (selection_holds(&data->selection, &data->timeline, i))
            add_interval(&binning, i);
}
