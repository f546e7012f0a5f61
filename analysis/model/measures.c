#include "analysis/model/measures.h"

#include "common/text.h"

static const struct measure of_mpi[] = {
    {"mpi_time", "seconds", "time in MPI", NULL, MPI_FIGURE_TIME, true},
    {"mpi_calls", "calls", "MPI calls", NULL, MPI_FIGURE_CALLS, false},
    {"mpi_sent", "bytes", "bytes sent", NULL, MPI_FIGURE_SENT, false},
    {"mpi_received", "bytes", "bytes received", NULL, MPI_FIGURE_RECEIVED, false},
};

measure_list measures_of(const struct profile *profile) {
    measure_list measures = {0};
    array_each (item, &profile->metrics) {
        const struct metric *metric = *item;
        array_push(&measures,
                   {metric->name, metric->unit, metric->title, metric, .primary = metric->primary});
    }
    for (size_t i = 0; profile->mpi.measured && i < sizeof of_mpi / sizeof *of_mpi; i++)
        array_push(&measures, of_mpi[i]);
    return measures;
}

char *measures_names(const measure_list *measures) {
    struct text text = {0};
    array_each (measure, measures)
        text_add(&text, "%s%s", measure > measures->items ? ", " : "", measure->name);
    if (!measures->count)
        text_add(&text, "none");
    return text_take(&text);
}

const struct measure *measures_find(const measure_list *measures, const char *name) {
    array_each (measure, measures)
        if (strcmp(measure->name, name) == 0)
            return measure;
    return NULL;
}

static double figure_of(const struct mpi_counts *counts, enum mpi_figure figure) {
    const double figures[] = {[MPI_FIGURE_TIME] = counts->seconds,
                              [MPI_FIGURE_CALLS] = (double)counts->calls,
                              [MPI_FIGURE_SENT] = (double)counts->bytes_sent,
                              [MPI_FIGURE_RECEIVED] = (double)counts->bytes_received};
    return figures[figure];
}

measured_stacks measure_stacks(const struct measure *measure, const struct profile *profile) {
    measured_stacks stacks = {0};
    const struct stack_node *nodes = profile->stacks.nodes.items;
    const struct metric *metric = measure->metric;
    if (metric) {
        for (size_t node = 1; node < metric->by_node.count; node++)
            if (metric->by_node.items[node].value > 0)
                array_push(&stacks, {NULL, nodes[node].place, nodes[node].caller,
                                     metric->by_node.items[node].value});
        return stacks;
    }
    array_each (site, &profile->mpi.sites) {
        array_each (path, &site->paths) {
            double value = figure_of(&path->counts, measure->figure);
            if (value > 0)
                array_push(&stacks, {site->call, site->place, path->caller, value});
        }
    }
    return stacks;
}
