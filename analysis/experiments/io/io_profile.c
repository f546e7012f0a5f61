#include "analysis/experiments/io/io_profile.h"

#include "analysis/model/sites.h"
#include "common/order.h"

enum { PIECEMEAL_TRANSFERS = 100 };

void io_profile_start(struct io_profile *io, bool by_thread, metric_list *metrics) {
    metric_start(&io->time, METRIC_IO_TIME, by_thread, metrics);
    metric_start(&io->calls, METRIC_IO_CALLS, by_thread, metrics);
    metric_start(&io->read, METRIC_READ, by_thread, metrics);
    metric_start(&io->written, METRIC_WRITTEN, by_thread, metrics);
}

static void counts_add(struct io_counts *sum, const struct file_row *row, double tick) {
    const uint64_t *values = row->values;
    enum format_io_kind kind = format_io_key_kind(row->key.words[1]);
    double seconds = (double)values[FORMAT_IO_TICKS] * tick;
    double longest = (double)values[FORMAT_IO_MAX_TICKS] * tick;
    sum->calls += values[FORMAT_IO_COUNT];
    sum->errors += values[FORMAT_IO_ERRORS];
    sum->seconds += seconds;
    sum->max_seconds = longest > sum->max_seconds ? longest : sum->max_seconds;
    sum->bytes_read += kind == FORMAT_IO_READ ? values[FORMAT_IO_BYTES] : 0;
    sum->bytes_written += kind == FORMAT_IO_WRITE ? values[FORMAT_IO_BYTES] : 0;
    sum->small_transfers += values[FORMAT_IO_SMALL];
    if (kind < FORMAT_IO_KINDS) {
        sum->calls_of[kind] += values[FORMAT_IO_COUNT];
        sum->seconds_of[kind] += seconds;
    }
}

static void add_to_metrics(struct io_profile *io, const struct file_row *row, uint32_t node,
                           double seconds) {
    uint64_t calls = row->values[FORMAT_IO_COUNT], thread = row->key.thread;
    enum format_io_kind kind = format_io_key_kind(row->key.words[1]);
    metric_add(&io->time, node, thread, weight_of(calls, seconds));
    metric_add(&io->calls, node, thread, weight_of(calls, (double)calls));
    if (kind == FORMAT_IO_READ || kind == FORMAT_IO_WRITE)
        metric_add(kind == FORMAT_IO_READ ? &io->read : &io->written, node, thread,
                   weight_of(calls, (double)row->values[FORMAT_IO_BYTES]));
    if (format_key_end(row->key.words[1]) != FORMAT_STACK_WHOLE)
        io->time.incomplete += calls;
}

static struct io_site *site_for(struct io_profile *io, const struct place *place, const char *path,
                                double seconds) {
    bool added;
    size_t index = sites_add(&io->site_index, place, 0, &added);
    if (added)
        array_push(&io->sites, {.place = place, .path = path});
    struct io_site *site = &io->sites.items[index];
    site->other_files |= site->path != path;
    if (seconds > site->path_seconds) {
        site->path = path;
        site->path_seconds = seconds;
    }
    return site;
}

void io_profile_add(struct io_profile *io, struct file_data *data, struct stacks *stacks,
                    struct names *names) {
    double tick = data->timeline.tick_seconds;
    io->processes++;
    array_each (row, &data->rows) {
        if (row->key.table != FORMAT_TABLE_IO)
            continue;
        const char *path = file_data_file(data, format_io_key_file(row->key.words[1]));
        path = names_intern(names, path ? path : "[unknown]");
        uint32_t node = sites_trim(stacks, stacks_import(stacks, data, row));
        double seconds = (double)row->values[FORMAT_IO_TICKS] * tick;
        struct io_file *file = TALLY_ENTRY(&io->file_index, &io->files, path);
        file->path = path;
        counts_add(&file->counts, row, tick);
        counts_add(&site_for(io, stacks->nodes.items[node].place, path, seconds)->counts, row,
                   tick);
        counts_add(&io->total, row, tick);
        add_to_metrics(io, row, node, seconds);
    }
}

static int compare_files(const void *left, const void *right) {
    const struct io_file *a = left, *b = right;
    return ORDER((float)b->counts.seconds, (float)a->counts.seconds) ?: strcmp(a->path, b->path);
}

static int compare_sites(const void *left, const void *right) {
    const struct io_site *a = left, *b = right;
    return ORDER((float)b->counts.seconds, (float)a->counts.seconds)
               ?: place_compare(a->place, b->place);
}

void io_profile_finish(struct io_profile *io, const struct stacks *stacks) {
    uint32_t *slowest = sites_heaviest(&io->site_index, stacks, &io->time);
    for (size_t i = 0; i < io->sites.count; i++)
        io->sites.items[i].stack = slowest[i];
    free(slowest);
    array_sort(&io->files, compare_files);
    array_sort(&io->sites, compare_sites);
}

void io_profile_free(struct io_profile *io) {
    array_free(&io->files);
    array_free(&io->sites);
    map_free(&io->file_index);
    map_free(&io->site_index);
}

bool io_is_piecemeal(const struct io_counts *counts) {
    return counts->small_transfers >= PIECEMEAL_TRANSFERS &&
           counts->small_transfers >= io_transfers(counts) / 2;
}
