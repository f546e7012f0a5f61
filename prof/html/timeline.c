/* Writes a trace's timeline and waits for the page. Times are nanoseconds from the start of the
 * run. */
#include "prof/html/data.h"

/* A share of a bin is written as a whole number from 0 to BIN_LEVELS. */
enum { BIN_LEVELS = 50 };

/* The page gets this many of the functions, and of the regions, that late ranks were in. */
enum { LATE_ROWS_MAX = 5000 };

#define WRITE_LIST(json, key, item, list, value)                                                   \
    do {                                                                                           \
        json_array(json, key);                                                                     \
        array_each (item, list)                                                                    \
            html_data_whole(json, (double)(value));                                                \
        json_end(json);                                                                            \
    } while (0)

static void write_events(struct html_data *data, const char *name, enum lane_event_kind kind) {
    const struct lane_events *events = &data->figures->lanes->events[kind];
    const struct lane_event *first = events->list.items;
    struct json *json = &data->json;
    json_object(json, name);
    json_count(json, "seen", events->seen);
    WRITE_LIST(json, "start_steps", event, &events->list,
               event->start - (event > first ? event[-1].start : 0));
    WRITE_LIST(json, "length", event, &events->list, event->end - event->start);
    WRITE_LIST(json, "track", event, &events->list, event->track);
    json_array(json, "site");
    array_each (event, &events->list)
        if (kind == LANE_SAMPLES)
            html_data_name(data, NULL, HTML_PLACE, event->place);
        else
            json_count(json, NULL, event->site);
    json_end(json);
    WRITE_LIST(json, "other_track", event, &events->list, event->other_track);
    WRITE_LIST(json, "other_site", event, &events->list, event->other_site);
    WRITE_LIST(json, "amount", event, &events->list, event->amount);
    WRITE_LIST(json, "tag", event, &events->list, event->tag);
    json_end(json);
}

static double level_of(float time, double width) {
    return width > 0 ? round(fmin(time / width, 1) * BIN_LEVELS) : 0;
}

static void write_bins(struct json *json, const struct lanes *lanes) {
    double width = (double)(lanes->trace->end - lanes->trace->start) / (double)lanes->bins_per_lane;
    double room = width * (double)lanes->tracks_per_lane;
    json_object(json, "bins");
    json_count(json, "per_lane", lanes->bins_per_lane);
    json_count(json, "levels", BIN_LEVELS);
    WRITE_LIST(json, "in_mpi", bin, &lanes->bins, level_of(bin->in_mpi, room));
    WRITE_LIST(json, "waiting", bin, &lanes->bins, level_of(bin->waiting, room));
    WRITE_LIST(json, "on_path", bin, &lanes->bins, level_of(bin->on_path, width));
    if (lanes->events[LANE_GAPS].seen > lanes->events[LANE_GAPS].list.count)
        WRITE_LIST(json, "in_gaps", bin, &lanes->bins, level_of(bin->in_gaps, room));
    if (lanes->trace->has_activities) {
        WRITE_LIST(json, "in_regions", bin, &lanes->bins, level_of(bin->in_regions, room));
        WRITE_LIST(json, "for_threads", bin, &lanes->bins, level_of(bin->for_threads, room));
    }
    WRITE_LIST(json, "site", bin, &lanes->bins, bin->site);
    json_end(json);
}

static void write_tracks(struct html_data *data) {
    struct json *json = &data->json;
    json_array(json, "tracks");
    array_each (track, &data->figures->lanes->trace->tracks) {
        json_object(json, NULL);
        html_data_name(data, "process", HTML_PROCESS, track->process);
        json_count(json, "thread", track->thread);
        json_count(json, "worker", track->is_worker);
        json_count_if(json, "lane", track->shown, data->figures->lanes->of_track.items[track->id]);
        json_real(json, "start", (double)track->thread_start);
        json_real(json, "end", (double)track->thread_end);
        const struct last_wait *wait = &data->figures->lanes->last_waits.items[track->id];
        if (wait->stuck)
            json_real(json, "stuck_since", (double)wait->since);
        json_end(json);
    }
    json_end(json);
}

static void write_waiting(struct html_data *data, const struct trace_segments *sums) {
    const char *values = "seconds=time count indirect";
    size_t most = data->most_cells / 2;
    json_count(&data->json, "causes_cut", sums->causes_cut);
    html_table_write(data, "wait_sites",
                     (struct html_table){&sums->sites, values, .most_cells = most});
    html_table_write(data, "causes",
                     (struct html_table){&sums->causes, values, .most_cells = most});
    json_count(&data->json, "waiters_cut", sums->waiters_cut);
    html_table_write(data, "waiters",
                     (struct html_table){&sums->waiters, "seconds=time", .most_cells = most / 2});
    html_table_write(data, "wait_kind_times",
                     (struct html_table){&sums->kinds, .values = "seconds=time"});
    html_table_write(data, "wait_ranks",
                     (struct html_table){&sums->ranks, .values = "waited caused on_path"});
}

static void begin_late_row(struct html_data *data, const struct row_keys *keys,
                           const struct call_site *late_to, double amount, double share) {
    json_object(&data->json, NULL);
    html_data_name(data, "process", HTML_PROCESS, keys->process);
    json_count(&data->json, "late_to", late_to->id);
    json_real(&data->json, "amount", amount);
    json_real(&data->json, "share", share);
}

static void write_late_ranks(struct html_data *data, const struct trace *trace) {
    const row_list *functions = &trace->late_functions.rows, *regions = &trace->late_regions.rows;
    struct json *json = &data->json;
    json_count(json, "late_cut",
               functions->count > LATE_ROWS_MAX || regions->count > LATE_ROWS_MAX);
    json_array(json, "late_functions");
    for (size_t i = 0; i < functions->count && i < LATE_ROWS_MAX; i++) {
        const struct late_row *row = functions->items[i];
        begin_late_row(data, &row->keys, row->late_to, row->sampled, row->share);
        html_data_name(data, "function", HTML_FUNCTION, row->keys.site->function);
        json_real(json, "asleep", row->asleep);
        json_end(json);
    }
    json_end(json);
    json_array(json, "late_regions");
    for (size_t i = 0; i < regions->count && i < LATE_ROWS_MAX; i++) {
        const struct late_region_row *row = regions->items[i];
        begin_late_row(data, &row->keys, row->late_to, trace_seconds(row->time), row->share);
        json_count(json, "region", row->region->id);
        json_end(json);
    }
    json_end(json);
}

static void write_sampler(struct html_data *data) {
    const struct metric *metric = profile_sampled(data->view->profile);
    if (!metric)
        return;
    json_object(&data->json, "sampler");
    json_text(&data->json, "unit", metric->unit);
    json_real(&data->json, "period", metric->period);
    json_count(&data->json, "step", data->figures->lanes->sample_step);
    json_end(&data->json);
}

/* Writes the critical path's time, summed by the keys that `by` names. */
static void write_path_sums(struct html_data *data, const char *name, const char *by,
                            const char *values) {
    const struct table *path = &data->figures->lanes->trace->path_by_segment;
    struct table sums = table_make(path->shape, by);
    array_each (row, &path->rows)
        table_add(&sums, *row);
    html_table_write(data, name,
                     (struct html_table){&sums, values, .most_cells = data->most_cells / 8});
    table_free(&sums);
}

static void write_prediction(struct json *json, const struct prediction *prediction) {
    json_object(json, NULL);
    json_text(json, "change", prediction->change);
    json_real(json, "measured_seconds", prediction->measured_seconds);
    json_real(json, "seconds", prediction->seconds);
    json_real(json, "error_seconds", prediction->error_seconds);
    json_real(json, "gain", prediction->gain);
    json_end(json);
}

/* Without -whatif, a job of several ranks gets the prediction that prof makes anyway. */
static void write_predictions(struct json *json, const struct trace *trace) {
    json_real(json, "serialisation", trace->efficiency.serialisation);
    json_real(json, "transfer", trace->efficiency.transfer);
    json_array(json, "predictions");
    rows_each (const struct prediction, prediction, &trace->whatif.rows)
        write_prediction(json, prediction);
    if (!trace->whatif.rows.count && trace->ranks.rows.count > 1 &&
        !isnan(trace->efficiency.transfer))
        write_prediction(json, &trace->network);
    json_end(json);
}

void html_timeline_write(struct html_data *data) {
    const struct lanes *lanes = data->figures->lanes;
    const struct trace *trace = lanes->trace;
    struct json *json = &data->json;
    json_object(json, "timeline");
    json_real(json, "start", (double)trace->start);
    json_real(json, "end", (double)trace->end);
    json_count(json, "lanes", lanes->count);
    write_waiting(data, &trace->by_segment);
    write_late_ranks(data, trace);
    write_sampler(data);
    write_path_sums(data, "path_kinds", "segment inside", "seconds=time");
    write_path_sums(data, "stretches", "segment inside from to",
                    "seconds=time longest longest_start");
    write_path_sums(data, "stretch_ranks", "segment inside from to process", "seconds=time");
    write_predictions(json, trace);
    write_tracks(data);
    json_array(json, "sites");
    array_each (site, &trace->sites) {
        json_object(json, NULL);
        html_data_name(data, "call", HTML_TEXT, site->call);
        html_data_name(data, "place", HTML_PLACE, site->place);
        json_count(json, "startup",
                   (mpi_call_classes(site->call) & (CLASS_INITIALIZES | CLASS_FINALIZES)) != 0);
        json_end(json);
    }
    json_end(json);
    json_array(json, "wait_kinds");
    for (int kind = 0; kind < WAIT_KINDS; kind++)
        json_text(json, NULL, wait_kind_names[kind]);
    json_end(json);
    json_array(json, "gap_kinds");
    for (int kind = 0; kind < TRACE_GAP_KINDS; kind++)
        json_text(json, NULL, trace_gap_names[kind]);
    json_end(json);
    WRITE_LIST(json, "earliest", mark, &lanes->marks, mark->seen ? (double)mark->earliest : NAN);
    WRITE_LIST(json, "latest", mark, &lanes->marks, mark->seen ? (double)mark->latest : NAN);
    write_events(data, "calls", LANE_CALLS);
    write_events(data, "regions", LANE_REGIONS);
    write_events(data, "thread_waits", LANE_THREAD_WAITS);
    write_events(data, "waits", LANE_WAITS);
    write_events(data, "messages", LANE_MESSAGES);
    write_events(data, "path", LANE_PATH);
    write_events(data, "gaps", LANE_GAPS);
    write_events(data, "samples", LANE_SAMPLES);
    if (lanes_summarised(lanes))
        write_bins(json, lanes);
    json_end(json);
}
