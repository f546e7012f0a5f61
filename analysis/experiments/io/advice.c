/* The io experiment's part of the summary: its time, and sites that make very many tiny calls. */
#include "analysis/experiments/io/io.h"
#include "analysis/model/mpi_frames.h"

/* A call on a pipe, a socket or a terminal that takes longer has waited for the other end. */
#define WAITING_SECONDS 100e-6

enum { SMALL_BYTES = 4096, MANY_CALLS = 100 };

static bool is_file(const char *path) {
    static const char *const terminals[] = {"/dev/tty", "/dev/pts/", NULL};
    return *path == '/' && !names_start_with_any(path, terminals);
}

/* The I/O that MPI does is within the time of its calls. */
void io_inspect(struct stacks *stacks, uint32_t node, void *item) {
    struct io_row *row = item;
    uint32_t folded = mpi_frames_fold(stacks, node);
    bool in_mpi = mpi_frames_is_folded(stacks->nodes.items[folded].place);
    bool timed_by_mpi = in_mpi && (process_measures_mpi(row->keys.process) || !is_file(row->path));
    row->own_seconds = account_includes(row->keys.process) && !timed_by_mpi ? row->seconds : 0;
    bool waited = !is_file(row->path) && row->seconds > WAITING_SECONDS * (double)row->calls;
    row->file_seconds = waited ? 0 : row->own_seconds;
}

void io_divide(const struct results *results, struct time_account *account) {
    account_add(account, TIME_IO, ((const struct io_row *)results_total(results))->own_seconds);
}

static bool is_tiny(const struct io_row *site) {
    return site->calls >= MANY_CALLS && site->bytes < SMALL_BYTES * site->calls;
}

/* The sites are taken together, since a record is often written by several. Their maxima are added
 * as if one process had them all, which is usual. */
static void find_tiny_calls(const struct results *results, struct advice *advice) {
    const struct io_row *top = NULL;
    struct spread cost = {0};
    uint64_t calls = 0;
    rows_each (const struct io_row, site, &results_table(results, "sites")->rows) {
        if (!is_tiny(site) || !(site->file_seconds > 0))
            continue;
        top = top && top->file_seconds >= site->file_seconds ? top : site;
        cost.sum += site->per_process.sum;
        cost.max += site->per_process.max;
        cost.most = top->per_process.most;
        calls += site->calls;
    }
    double gain = top ? account_gain_without(&advice->account, &cost) : 0;
    if (!top || gain < ADVICE_LEAST_GAIN)
        return;
    const char *size =
        top->transfers && top->bytes >= top->transfers
            ? scratch_printf(", with %s a call", show_bytes(top->bytes / top->transfers))
            : "";
    findings_add(&advice->findings, "small_io",
                 scratch_printf("Tiny I/O: %" PRIu64 " calls move little or nothing each. The "
                                "costliest site is %s%s on %s%s.",
                                calls, show_briefly(show_site(top->keys.site)), size,
                                show_briefly(names_base(top->slowest_path)),
                                top->only_path ? "" : " and other files"),
                 .place = top->keys.site, .process = cost.max > 0.75 * cost.sum ? cost.most : NULL,
                 .gain = gain,
                 .advice = "Keep the file open, buffer the data, and move it in large blocks.");
}

void io_advise(const struct results *results, struct advice *advice) {
    const struct time_account *account = &advice->account;
    find_tiny_calls(results, advice);
    rows_each (const struct io_row, site, &results_table(results, "sites")->rows)
        array_push(&advice->hot_spots,
                   {site->keys.site, "I/O",
                    account_share(account, account->kept[TIME_IO] * site->own_seconds),
                    .source = "io",
                    .advice = site->file_seconds > site->own_seconds / 2
                                  ? "Move less data, or use a faster file system."
                                  : "It waits for another process there, so look at that one."});
}
