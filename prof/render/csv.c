/* One of the report's lists as a table of comma-separated values. Columns are named as in JSON. */
#include "prof/export/profile_exports.h"
#include "prof/render/csv_cells.h"

#include <math.h>

#define METRIC "metric,unit,"
#define PLACE "function,dso,file,line,"
#define SPREAD "min,mean,max,min_rank,max_rank"

static void put_rank(struct csv *csv, int rank) {
    csv_count_if(csv, rank >= 0, (uint64_t)rank);
}

static void put_place(struct csv *csv, const struct place *place) {
    csv_text(csv, place->function->name);
    csv_text(csv, place->function->dso ? names_base(place->function->dso) : NULL);
    csv_text(csv, place->file);
    csv_count_if(csv, place->line, place->line);
}

static void put_function(struct csv *csv, const struct function *function) {
    put_place(csv, &(struct place){function, function->file, function->line, 0});
}

static void put_spread(struct csv *csv, const struct spread *spread, const process_array *members) {
    csv_real(csv, spread->min);
    csv_real(csv, spread->mean);
    csv_real(csv, spread->max);
    put_rank(csv, members->items[spread->min_member]->rank);
    put_rank(csv, members->items[spread->max_member]->rank);
}

static void begin_metric_row(struct csv *csv, const struct metric *metric) {
    csv_text(csv, metric->name);
    csv_text(csv, metric->unit);
}

static void end_with_weight(struct csv *csv, struct weight weight) {
    csv_real(csv, weight.value);
    csv_count(csv, weight.count);
    csv_end_row(csv);
}

static void put_functions(struct csv *csv, const struct metric_view *view) {
    array_each (row, &view->functions) {
        begin_metric_row(csv, view->metric);
        put_function(csv, (*row)->function);
        csv_real(csv, (*row)->exclusive.value);
        csv_count(csv, (*row)->exclusive.count);
        end_with_weight(csv, (*row)->inclusive);
    }
}

static void put_lines(struct csv *csv, const struct metric_view *view) {
    array_each (row, &view->lines) {
        begin_metric_row(csv, view->metric);
        put_place(csv, (*row)->place);
        end_with_weight(csv, (*row)->weight);
    }
}

static void put_calls(struct csv *csv, const struct metric_view *view) {
    array_each (row, &view->butterfly) {
        array_each (call, &metric_view_detail(view, (*row)->function)->callees) {
            begin_metric_row(csv, view->metric);
            put_function(csv, (*call)->caller);
            put_function(csv, (*call)->callee);
            end_with_weight(csv, (*call)->weight);
        }
    }
}

static void put_dsos(struct csv *csv, const struct metric_view *view) {
    array_each (row, &view->dsos) {
        begin_metric_row(csv, view->metric);
        csv_text(csv, (*row)->path ? names_base((*row)->path) : NULL);
        csv_text(csv, (*row)->path);
        end_with_weight(csv, (*row)->weight);
    }
}

static void put_thread(struct csv *csv, const struct thread *thread, struct weight weight) {
    csv_text(csv, thread->process->file);
    put_rank(csv, thread->process->rank);
    csv_count(csv, thread->number);
    csv_count_if(csv, thread->tid, thread->tid);
    csv_text(csv, thread->name);
    end_with_weight(csv, weight);
}

static void put_threads(struct csv *csv, const struct view *view, const measure_list *measures) {
    fputs(METRIC "file,rank,thread,tid,name,total,count\n", csv->out);
    array_each (measure, measures) {
        bool calls = measure->figure == MPI_FIGURE_CALLS;
        if (!measure->metric && !calls && measure->figure != MPI_FIGURE_TIME)
            continue; /* bytes are not kept by thread */
        array_each (thread, &view->profile->threads) {
            csv_text(csv, measure->name);
            csv_text(csv, measure->unit);
            double in_mpi = calls ? (double)thread->mpi_calls : thread->mpi_seconds;
            put_thread(csv, thread,
                       measure->metric ? thread->shares[measure->metric->id].weight
                                       : weight_of(thread->mpi_calls, in_mpi));
        }
    }
}

static void put_sites(struct csv *csv, const struct view *view) {
    fputs("call," PLACE "calls,seconds,min_seconds,max_seconds,bytes_sent,bytes_received," SPREAD
          "\n",
          csv->out);
    array_each (site, &view->sites) {
        const struct mpi_counts *counts = &(*site)->counts;
        csv_text(csv, (*site)->call);
        put_place(csv, (*site)->place);
        csv_count(csv, counts->calls);
        csv_real(csv, counts->seconds);
        csv_real(csv, counts->calls ? counts->min_seconds : NAN);
        csv_real(csv, counts->calls ? counts->max_seconds : NAN);
        csv_count(csv, counts->bytes_sent);
        csv_count(csv, counts->bytes_received);
        put_spread(csv, &(*site)->spread, &view->profile->mpi.members);
        csv_end_row(csv);
    }
}

static void put_phases(struct csv *csv, const struct view *view) {
    bool mpi = view->profile->mpi.measured;
    fputs("label,point,intervals,seconds,recorded_seconds,mpi_seconds,mpi_startup_seconds,"
          "sampled\n",
          csv->out);
    array_each (phase, &view->phases) {
        const struct times *times = &(*phase)->times;
        csv_text(csv, (*phase)->first.label);
        csv_count(csv, (*phase)->first.number);
        csv_count(csv, (*phase)->intervals);
        csv_real(csv, times->seconds);
        csv_real(csv, times->recorded_seconds);
        csv_real(csv, mpi ? times->mpi_seconds : NAN);
        csv_real(csv, mpi ? times->mpi_startup_seconds : NAN);
        csv_real(csv, view->profile->samples.unit ? times->sampled : NAN);
        csv_end_row(csv);
    }
}

/* Only a damaged file gives a negative difference. */
static uint64_t amount(int64_t difference) {
    return difference > 0 ? (uint64_t)difference : 0;
}

static void put_usage(struct csv *csv, const struct view *view) {
#define COLUMN(name, heading) "," #name
#define CELL(name, heading) csv_count_if(csv, usage->known, amount(usage->name));
    fputs("file,rank,seconds,user_seconds,system_seconds,max_rss_bytes", csv->out);
    fputs(PROCESS_COUNTERS(COLUMN) "\n", csv->out);
    array_each (process, &view->profile->processes) {
        const struct usage *usage = &(*process)->usage;
        csv_text(csv, (*process)->file);
        put_rank(csv, (*process)->rank);
        csv_real(csv, (*process)->times.seconds);
        csv_real(csv, usage->known ? (double)amount(usage->user_us) / 1e6 : NAN);
        csv_real(csv, usage->known ? (double)amount(usage->system_us) / 1e6 : NAN);
        csv_count_if(csv, usage->known, usage->max_rss_kib * 1024);
        PROCESS_COUNTERS(CELL)
        csv_end_row(csv);
    }
}

/* Without a stack metric, what stands for its functions and lines is the list of MPI sites. */
static bool put_metrics(struct csv *csv, const struct view *view, struct error *error) {
    const struct request *request = view->request;
    const struct list {
        bool asked;
        const char *columns;
        void (*put)(struct csv *, const struct metric_view *);
    } lists[] = {
        {request->heavy || request->lines, PLACE "exclusive,exclusive_count", put_lines},
        {request->butterfly,
         PLACE "callee,callee_dso,callee_file,callee_line,inclusive,inclusive_count", put_calls},
        {request->dsolist, "dso,path,exclusive,exclusive_count", put_dsos},
        {true, PLACE "exclusive,exclusive_count,inclusive,inclusive_count", put_functions}};
    if (!view->metrics.count && (request->butterfly || request->dsolist))
        return error_set(error, "MPI's metrics have no table for %s; -csv alone lists the sites",
                         request->butterfly ? "-butterfly" : "-dsolist");
    if (!view->metrics.count) {
        put_sites(csv, view);
        return true;
    }
    const struct list *list = lists;
    while (!list->asked)
        list++;
    fprintf(csv->out, METRIC "%s\n", list->columns);
    array_each (metric, &view->metrics)
        list->put(csv, *metric);
    return true;
}

static bool put_measures(struct csv *csv, const struct view *view, struct error *error) {
    measure_list measures;
    if (!profile_exports_measures(view, &measures, error))
        return false;
    array_keep(&measures, measure, measure->primary || view->request->metrics.count);
    bool by_thread = view->request->profile.read.by_thread;
    if (by_thread)
        put_threads(csv, view, &measures);
    else if (view->metrics.count && !measures.items[measures.count - 1].metric)
        options_complain(&request_command, "MPI has a table of its own: -csv -metric mpi_time");
    array_free(&measures);
    return by_thread || put_metrics(csv, view, error);
}

bool csv_write(const struct view *view, FILE *out, struct error *error) {
    struct csv csv = {.out = out};
    if (view->request->profile.read.by_interval)
        put_phases(&csv, view);
    else if (view->request->usage)
        put_usage(&csv, view);
    else
        return put_measures(&csv, view, error);
    return true;
}
