/* I/O by file and by site, with small transfers pointed out. */
#include "prof/experiment_reports.h"
#include "prof/render/show.h"

#define FIGURE_COLUMNS "secs|%%|calls|read|written|mean|small"

enum { PIECEMEAL_SHOWN = 3 };

static const struct {
    const char *label, *key;
} kinds[FORMAT_IO_KINDS] = {{"Reads", "reads"},   {"Writes", "writes"}, {"Opens", "opens"},
                            {"Closes", "closes"}, {"Seeks", "seeks"},   {"Syncs", "syncs"}};

static char *mean_transfer(const struct io_counts *counts) {
    uint64_t transfers = io_transfers(counts);
    return show_bytes(transfers ? (counts->bytes_read + counts->bytes_written) / transfers : 0);
}

static void add_figures(struct grid *grid, const struct io_profile *io,
                        const struct io_counts *counts) {
    show_share(grid, &io->time, counts->seconds);
    grid_cell(grid, "%" PRIu64, counts->calls);
    grid_take(grid, show_bytes(counts->bytes_read));
    grid_take(grid, show_bytes(counts->bytes_written));
    grid_take(grid, mean_transfer(counts));
    grid_cell(grid, "%" PRIu64, counts->small_transfers);
}

static void print_piecemeal(const struct view *view, FILE *out) {
    size_t shown = 0;
    array_each (item, &view->io_sites) {
        const struct io_site *site = *item;
        if (!io_is_piecemeal(&site->counts) || shown++ >= PIECEMEAL_SHOWN)
            continue;
        char *where = show_site(site->place), *mean = mean_transfer(&site->counts);
        show_prose(out,
                   "Small transfers: %s made %" PRIu64 " on %s%s, of %s on average. Fewer and "
                   "larger ones would cost less.",
                   where, site->counts.small_transfers, site->path,
                   site->other_files ? " and other files" : "", mean);
        free(where);
        free(mean);
    }
}

static void print_summary(const struct view *view, FILE *out) {
    const struct io_counts *total = &view->profile->io.total;
    show_summary(out, "I/O", "io");
    show_row(out, "Total calls", "%" PRIu64, total->calls);
    show_row(out, "Time in I/O (secs.)", "%.6f", total->seconds);
    show_row(out, "Bytes read", "%" PRIu64, total->bytes_read);
    show_row(out, "Bytes written", "%" PRIu64, total->bytes_written);
    for (int kind = 0; kind < FORMAT_IO_KINDS; kind++) {
        char *time = show_duration(total->seconds_of[kind]);
        char *label = memory_printf("%s (%s)", kinds[kind].label, time);
        if (total->calls_of[kind])
            show_row(out, label, "%" PRIu64, total->calls_of[kind]);
        free(label);
        free(time);
    }
    show_row(out, "Small transfers (under 4096 bytes)", "%" PRIu64, total->small_transfers);
    show_row(out, "Failed calls", "%" PRIu64, total->errors);
    print_piecemeal(view, out);
}

static void print_files(const struct view *view, FILE *out) {
    const struct io_profile *io = &view->profile->io;
    size_t shown = show_most(view->request, view->io_files.count);
    show_title(out, "Files, in descending order by time in I/O");
    struct grid grid = {0};
    grid_columns(&grid, FIGURE_COLUMNS "|opens|<file");
    for (size_t i = 0; i < shown; i++) {
        const struct io_file *file = view->io_files.items[i];
        add_figures(&grid, io, &file->counts);
        grid_cell(&grid, "%" PRIu64, file->counts.calls_of[FORMAT_IO_OPEN]);
        grid_cell(&grid, "%s", file->path);
    }
    grid_print(&grid, out);
    show_omitted(out, shown, io->files.count);
}

static void print_sites(const struct view *view, FILE *out) {
    const struct io_profile *io = &view->profile->io;
    size_t shown = show_most(view->request, view->io_sites.count);
    show_title(out, "I/O sites, in descending order by time");
    struct grid grid = {0};
    grid_columns(&grid, FIGURE_COLUMNS "|<site");
    for (size_t i = 0; i < shown; i++) {
        const struct io_site *site = view->io_sites.items[i];
        char *where = show_site(site->place);
        add_figures(&grid, io, &site->counts);
        grid_cell(&grid, "%s on %s%s", where, names_base(site->path),
                  site->other_files ? " and others" : "");
        free(where);
        show_callers_row(&grid, view, site->stack);
    }
    grid_print(&grid, out);
    show_omitted(out, shown, io->sites.count);
}

void io_text(const struct view *view, FILE *out) {
    print_summary(view, out);
    if (!view->profile->io.files.count)
        return;
    print_files(view, out);
    print_sites(view, out);
}

static void json_counts(struct json *json, const struct io_counts *counts) {
    json_count(json, "calls", counts->calls);
    json_real(json, "seconds", counts->seconds);
    json_real(json, "max_seconds", counts->max_seconds);
    json_count(json, "bytes_read", counts->bytes_read);
    json_count(json, "bytes_written", counts->bytes_written);
    json_count(json, "small_transfers", counts->small_transfers);
    json_count(json, "errors", counts->errors);
    for (int kind = 0; kind < FORMAT_IO_KINDS; kind++)
        json_count(json, kinds[kind].key, counts->calls_of[kind]);
}

void io_json(const struct view *view, struct json *json) {
    json_object(json, "io");
    json_counts(json, &view->profile->io.total);
    json_array(json, "files");
    array_each (file, &view->io_files) {
        json_object(json, NULL);
        json_text(json, "path", (*file)->path);
        json_counts(json, &(*file)->counts);
        json_end(json);
    }
    json_end(json);
    json_array(json, "sites");
    array_each (site, &view->io_sites) {
        json_object(json, NULL);
        show_json_place(json, (*site)->place);
        json_counts(json, &(*site)->counts);
        json_text(json, "path", (*site)->path);
        show_json_stack(json, view, (*site)->stack);
        json_end(json);
    }
    json_end(json);
    json_end(json);
}
