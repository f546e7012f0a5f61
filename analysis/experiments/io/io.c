/* The io experiment: calls, time and bytes by file and by site, with small transfers pointed out.
 */
#include "analysis/experiments/io/io.h"

#include "analysis/layout/list.h"
#include "settings/experiments.h"

enum { CALL_NS = 100 }; /* see overhead.h */

/* A site is pointed out from this many small transfers, and at most this many sites are. */
enum { SMALL_TRANSFERS_MIN = 100, SMALL_SITES_MAX = 3 };

// clang-format off
static const struct shape shape = SHAPE(io_row,
    COLUMN(io_row, use, COUNT, KEY),
    COLUMN(io_row, kind, COUNT, KEY),
    COLUMN(io_row, path, TEXT, KEY),
    COLUMN(io_row, seconds, SECONDS, SUM, .rounded = true),
    COLUMN(io_row, calls, COUNT, SUM),
    COLUMN(io_row, max_seconds, SECONDS, MAX),
    COLUMN(io_row, bytes_read, BYTES, SUM),
    COLUMN(io_row, bytes_written, BYTES, SUM),
    COLUMN(io_row, small_transfers, COUNT, SUM),
    COLUMN(io_row, errors, COUNT, SUM),
    COLUMN(io_row, reads, COUNT, SUM),
    COLUMN(io_row, writes, COUNT, SUM),
    COLUMN(io_row, opens, COUNT, SUM),
    COLUMN(io_row, closes, COUNT, SUM),
    COLUMN(io_row, seeks, COUNT, SUM),
    COLUMN(io_row, syncs, COUNT, SUM),
    COLUMN(io_row, bytes, BYTES, SUM, .hidden = true),
    COLUMN(io_row, transfers, COUNT, SUM, .hidden = true),
    COLUMN(io_row, incomplete, COUNT, SUM, .hidden = true),
    COLUMN(io_row, slowest, SECONDS, MAX, .hidden = true),
    COLUMN(io_row, slowest_path, TEXT, WITH, .hidden = true),
    COLUMN(io_row, only_path, TEXT, SAME, .hidden = true),
    COLUMN(io_row, slowest_stack, STACK, FIRST, .hidden = true),
    COLUMN(io_row, own_seconds, REAL, SUM, .hidden = true),
    COLUMN(io_row, file_seconds, REAL, SUM, .hidden = true),
    COLUMN(io_row, per_process, SPREAD, SUM, .of = offsetof(struct io_row, file_seconds),
           .hidden = true));
// clang-format on

static void decode(struct decoder *decoder, const struct format_counts *row) {
    const uint64_t *values = row->values;
    enum format_io_kind kind = format_io_key_kind(row->key[1]);
    uint64_t calls = values[FORMAT_IO_COUNT], bytes = values[FORMAT_IO_BYTES];
    bool reads = kind == FORMAT_IO_READ, writes = kind == FORMAT_IO_WRITE;
    DECODER_ADD(
        decoder, 0, io_row, decoder->keys, row->key[1], kind, .calls = calls,
        .errors = values[FORMAT_IO_ERRORS],
        .incomplete = format_key_end(row->key[1]) == FORMAT_STACK_WHOLE ? 0 : calls,
        .seconds = (double)values[FORMAT_IO_TICKS],
        .max_seconds = (double)values[FORMAT_IO_MAX_TICKS], .bytes_read = reads * bytes,
        .bytes_written = writes * bytes, .bytes = (reads || writes) * bytes,
        .transfers = (reads || writes) * calls, .small_transfers = values[FORMAT_IO_SMALL],
        .reads = reads * calls, .writes = writes * calls, .opens = (kind == FORMAT_IO_OPEN) * calls,
        .closes = (kind == FORMAT_IO_CLOSE) * calls, .seeks = (kind == FORMAT_IO_SEEK) * calls,
        .syncs = (kind == FORMAT_IO_SYNC) * calls);
    decoder->times->io_seconds += (double)values[FORMAT_IO_TICKS];
    decoder->data->overhead_ns += (double)calls * CALL_NS;
}

/* A file's name may come later in the log than the rows that use it. */
static void end(struct decoder *decoder) {
    rows_each (struct io_row, row, &decoder->decoded->sources[0].rows) {
        row->path = row->slowest_path = row->only_path =
            file_data_name(decoder->data, FORMAT_RECORD_IO_FILE, format_io_key_file(row->use))
                ?: "[unknown]";
        row->slowest = row->seconds;
    }
}

static void finish(struct results *results) {
    results_find_stacks(results, "sites", results->metrics, "slowest_stack");
}

static const char *site_and_file(const void *item) {
    const struct io_row *row = item;
    return scratch_printf("%s on %s%s", show_site(row->keys.site), names_base(row->slowest_path),
                          row->only_path ? "" : " and others");
}

// clang-format off
#define FIELDS                                                                                     \
    {"secs|%", "seconds", .digits = 6, .share = true}, {"calls", .column = "calls"},               \
    {"read", .column = "bytes_read"}, {"written", .column = "bytes_written"},                      \
    {"mean", "bytes", .per = "transfers"}, {"small", .column = "small_transfers"}

enum { FILES, SITES };

static const struct list lists[] = {
    [FILES] = {"files", "files", "Files, in descending order by time in I/O", "seconds",
               .amounts = "seconds bytes", .fields = {FIELDS, {"opens", .column = "opens"}, {"<file", .column = "path"}}},
    [SITES] = {"sites", "sites", "I/O sites, in descending order by time", "seconds",
               .columns = "site * path=slowest_path stack=slowest_stack", .callers = "slowest_stack",
               .amounts = "seconds bytes", .fields = {FIELDS, {"<site", "site", .text = site_and_file}}},
    {0}};

#define PAGE_FIELDS                                                                                \
    {"Time", "seconds", .share = true}, {"Calls", .column = "calls"},                              \
    {"Read", .column = "bytes_read"}, {"Written", .column = "bytes_written"},                      \
    {"Mean", "bytes", .per = "transfers", .hint = "of a read or write"},                           \
    {"Small", "small_transfers", .hint = "transfers under 4096 bytes"}

static const struct list page_lists[] = {
    {"files", "files", "Files", "seconds", .fields = {{"File", .column = "path"}, PAGE_FIELDS}},
    {"sites", "sites", "Sites", "seconds", .fields = {{"Site", .column = "site"}, PAGE_FIELDS}},
    {0}};
// clang-format on

static void find_small_transfers(const row_list *sites, struct findings *findings) {
    size_t found = 0;
    rows_each (const struct io_row, row, sites) {
        if (row->small_transfers < SMALL_TRANSFERS_MIN ||
            row->small_transfers < row->transfers / 2 || found++ >= SMALL_SITES_MAX)
            continue;
        findings_add(findings, "small_io",
                     scratch_printf("Small transfers: %s made %" PRIu64
                                    " on %s%s, of %s on average. "
                                    "Fewer and larger ones would cost less.",
                                    show_site(row->keys.site), row->small_transfers,
                                    row->slowest_path, row->only_path ? "" : " and other files",
                                    show_bytes(row->transfers ? row->bytes / row->transfers : 0)),
                     .place = row->keys.site);
    }
}

static void findings(const struct results *results, struct findings *findings) {
    const struct io_row *total = results_total(results);
    const row_list *files = &results_table(results, "files")->rows;
    const struct io_row *file = files->count ? files->items[0] : NULL;
    if (!total->calls) {
        findings_add(findings, "io_time", "No I/O call was made.");
        return;
    }
    findings_add(findings, "io_time",
                 scratch_printf(
                     "I/O takes %s in %" PRIu64 " call%s%s.", show_duration(total->seconds),
                     total->calls, show_plural(total->calls),
                     file ? scratch_printf(", %.1f%% of it on %s",
                                           show_percent(file->seconds, total->seconds), file->path)
                          : ""));
    find_small_transfers(&results_table(results, "sites")->rows, findings);
}

static void text(const struct results *results, const struct view *view, FILE *out) {
    static const char *const kinds[FORMAT_IO_KINDS] = {"Reads",  "Writes", "Opens",
                                                       "Closes", "Seeks",  "Syncs"};
    const struct io_row *total = results_total(results);
    show_summary(out, "I/O", "io");
    show_row(out, "Total calls", "%" PRIu64, total->calls);
    show_row(out, "Time in I/O (secs.)", "%.6f", total->seconds);
    show_row(out, "Bytes read", "%" PRIu64, total->bytes_read);
    show_row(out, "Bytes written", "%" PRIu64, total->bytes_written);
    rows_each (const struct io_row, row, &results_table(results, "kinds")->rows)
        if (row->kind < FORMAT_IO_KINDS && row->calls)
            show_row(out, scratch_printf("%s (%s)", kinds[row->kind], show_duration(row->seconds)),
                     "%" PRIu64, row->calls);
    show_row(out, "Small transfers (under 4096 bytes)", "%" PRIu64, total->small_transfers);
    show_row(out, "Failed calls", "%" PRIu64, total->errors);
    struct listing sites = listing_in(view, &lists[SITES], results);
    struct findings small = {0};
    find_small_transfers(&sites.rows, &small);
    findings_print(&small, out);
    listing_print(listing_in(view, &lists[FILES], results), NULL, out);
    listing_print(sites, NULL, out);
}

// clang-format off
const struct descriptor io_descriptor = {
    .name = "io",
    .title = "I/O",
    .modules = 1u << MODULE_IO,
    .file_tables = 1u << FORMAT_TABLE_IO,
    .metric_order = 3,
    .listing_order = 4,
    .sources = {{&shape, .by_stack = true, .own_sites = true, .inspect = io_inspect}},
    .tables = {
        {.name = "files", .by = "path", .order = "-seconds"},
        {.name = "sites", .by = "site", .order = "-seconds"},
        {.name = "kinds", .by = "kind", .order = "", .use = USE_REPORTS},
    },
    .metrics = {
        {.name = "io_time", .unit = "seconds", .title = "time in I/O", .heading = "secs",
         .events = "calls", .value = "seconds", .count = "calls", .incomplete = "incomplete",
         .primary = true},
        {.name = "io_calls", .unit = "calls", .title = "I/O calls", .heading = "calls",
         .events = "calls", .value = "calls", .count = "calls", .counts_calls = true},
        {.name = "read", .unit = "bytes", .title = "bytes read", .heading = "bytes",
         .events = "calls", .value = "bytes_read", .count = "reads"},
        {.name = "written", .unit = "bytes", .title = "bytes written", .heading = "bytes",
         .events = "calls", .value = "bytes_written", .count = "writes"},
    },
    .decode = decode,
    .end = end,
    .finish = finish,
    .divide = io_divide,
    .advise = io_advise,
    .findings = findings,
    .lists = lists,
    .page_lists = page_lists,
    .text = text,
};
// clang-format on
