/* Merges one file's rows of samples, MPI, I/O and exceptions into the sheets. */
#include "analysis/model/sites.h"
#include "analysis/slices/reading.h"

#include <limits.h>

enum { PEER_CELLS = 160000 };

static uint32_t slice_of(const struct file_row *row) {
    return (uint32_t)row->key.thread;
}

static double seconds_of(const struct slice_reading *reading, uint64_t ticks) {
    return (double)ticks * reading->data->timeline.tick_seconds;
}

static const struct place *site_of(const struct slice_merging *merging, uint32_t node) {
    return slices_site(merging->slices, merging->profile->stacks.nodes.items[node].place);
}

static void add_samples(struct slice_merging *merging, const struct slice_reading *reading,
                        const struct file_row *row) {
    struct profile *profile = merging->profile;
    struct file_data *data = reading->data;
    if (!data->unit || names_compare(data->unit, profile->samples.unit) != 0 ||
        names_compare(data->sampler, profile->samples.experiment) != 0)
        return;
    double value = (double)row->values[FORMAT_SAMPLES_PERIODS] * tally_period_value(data);
    slice_metrics_add(merging, METRIC_SAMPLES, slice_of(row),
                      stacks_import(&profile->stacks, data, row),
                      weight_of(row->values[FORMAT_SAMPLES_COUNT], value));
}

static void add_call(struct slice_merging *merging, const struct slice_reading *reading,
                     const struct file_row *row) {
    struct profile *profile = merging->profile;
    struct sheet *sheets = merging->slices->sheets;
    const struct file_call *known = file_data_call(reading->data, row->key.words[1]);
    bool startup = known && known->startup;
    uint64_t call = (uintptr_t)names_intern(&profile->names, known ? known->name : "[unknown]");
    uint64_t place =
        (uintptr_t)site_of(merging, stacks_import(&profile->stacks, reading->data, row));
    uint64_t process = (uintptr_t)reading->process, site[] = {call, place};
    double seconds = seconds_of(reading, row->values[FORMAT_CALLS_TICKS]);
    struct sheet_values values = {{seconds, (double)row->values[FORMAT_CALLS_COUNT],
                                   (double)row->values[FORMAT_CALLS_BYTES_SENT],
                                   (double)row->values[FORMAT_CALLS_BYTES_RECEIVED],
                                   seconds_of(reading, row->values[FORMAT_CALLS_MAX_TICKS])}};
    sheet_add(&sheets[SLICES_TIMES], slice_of(row), SHEET_KEY(process),
              SHEET_VALUES(0, 0, seconds, startup ? seconds : 0));
    sheet_add(&sheets[SLICES_CALLS], slice_of(row), SHEET_KEY(call, startup), values);
    sheet_add(&sheets[SLICES_SITES], slice_of(row), SHEET_KEY(call, place, startup), values);
    if (map_find(&merging->spread_sites, site, sizeof site) != MAP_MISSING)
        sheet_add(&sheets[SLICES_SITE_RANKS], slice_of(row), SHEET_KEY(call, place, process),
                  SHEET_VALUES(seconds));
}

/* Doubles the size of the groups of ranks. */
static void coarsen_peers(struct slices *slices) {
    struct sheet *fine = &slices->sheets[SLICES_PEERS], coarse = {.shape = fine->shape};
    array_each (cell, &fine->cells) {
        const uint64_t *words = sheet_key_of(fine, cell->row)->words;
        sheet_add(&coarse, cell->slice, SHEET_KEY(words[0] / 2, (words[1] + 1) / 2), cell->values);
    }
    sheet_free(fine);
    *fine = coarse;
    slices->peer_shift++;
}

static void add_messages(struct slice_merging *merging, const struct slice_reading *reading,
                         const struct file_row *row) {
    struct slices *slices = merging->slices;
    uint64_t kind = row->key.words[1] >> FORMAT_MESSAGE_KIND_SHIFT;
    unsigned size_class = row->key.words[1] & ((1 << FORMAT_MESSAGE_KIND_SHIFT) - 1);
    if (kind >= FORMAT_MESSAGE_KINDS || size_class >= FORMAT_SIZE_CLASSES)
        return;
    double messages = (double)row->values[FORMAT_MESSAGES_COUNT];
    double bytes = (double)row->values[FORMAT_MESSAGES_BYTES];
    sheet_add(
        &slices->sheets[SLICES_SIZES], slice_of(row),
        SHEET_KEY((uintptr_t)mpi_message_kind_name((unsigned)kind), mpi_size_lowest(size_class)),
        SHEET_VALUES(messages, bytes));
    if (kind == FORMAT_MESSAGE_COLLECTIVE || kind == FORMAT_MESSAGE_FILE ||
        reading->process->rank < 0)
        return;
    uint64_t peer = row->key.words[0];
    peer = peer && peer <= INT_MAX ? ((peer - 1) >> slices->peer_shift) + 1 : 0;
    bool sent = kind == FORMAT_MESSAGE_SENT || kind == FORMAT_MESSAGE_PUT;
    sheet_add(&slices->sheets[SLICES_PEERS], slice_of(row),
              SHEET_KEY((uint64_t)reading->process->rank >> slices->peer_shift, peer),
              sent ? SHEET_VALUES(bytes, messages) : SHEET_VALUES(0, 0, bytes, messages));
    if (slices->sheets[SLICES_PEERS].cells.count > PEER_CELLS)
        coarsen_peers(slices);
}

static void add_exceptions(struct slice_merging *merging, const struct slice_reading *reading,
                           const struct file_row *row) {
    struct stacks *stacks = &merging->profile->stacks;
    if (row->key.words[1] >= FORMAT_FPE_KINDS)
        return;
    uint32_t node = sites_trim(stacks, stacks_import(stacks, reading->data, row));
    uint64_t count = row->values[FORMAT_FPE_COUNT];
    double first = (double)(reading->process->started_ns - merging->started_ns) / 1e9 +
                   seconds_of(reading, row->values[FORMAT_FPE_FIRST_TICKS]);
    const char *kind = fpe_kind_name((enum format_fpe_kind)row->key.words[1]);
    sheet_add(&merging->slices->sheets[SLICES_FPE_SITES], slice_of(row),
              SHEET_KEY((uintptr_t)kind, (uintptr_t)site_of(merging, node)),
              SHEET_VALUES((double)count, (double)row->values[FORMAT_FPE_PAUSES],
                           count ? first : INFINITY));
    slice_metrics_add(merging, METRIC_EXCEPTIONS, slice_of(row), node,
                      weight_of(count, (double)count));
}

static void add_io(struct slice_merging *merging, const struct slice_reading *reading,
                   const struct file_row *row) {
    struct profile *profile = merging->profile;
    struct sheet *sheets = merging->slices->sheets;
    const char *path = file_data_file(reading->data, format_io_key_file(row->key.words[1]));
    uint32_t node =
        sites_trim(&profile->stacks, stacks_import(&profile->stacks, reading->data, row));
    enum format_io_kind kind = format_io_key_kind(row->key.words[1]);
    bool reads = kind == FORMAT_IO_READ, writes = kind == FORMAT_IO_WRITE;
    uint32_t slice = slice_of(row);
    uint64_t calls = row->values[FORMAT_IO_COUNT];
    double seconds = seconds_of(reading, row->values[FORMAT_IO_TICKS]);
    double bytes = (double)row->values[FORMAT_IO_BYTES];
    struct sheet_values values = {{seconds, (double)calls, reads ? bytes : 0, writes ? bytes : 0,
                                   reads || writes ? (double)calls : 0,
                                   (double)row->values[FORMAT_IO_SMALL]}};
    sheet_add(&sheets[SLICES_IO_FILES], slice,
              SHEET_KEY((uintptr_t)names_intern(&profile->names, path ? path : "[unknown]")),
              values);
    sheet_add(&sheets[SLICES_IO_SITES], slice, SHEET_KEY((uintptr_t)site_of(merging, node)),
              values);
    slice_metrics_add(merging, METRIC_IO_TIME, slice, node, weight_of(calls, seconds));
    slice_metrics_add(merging, METRIC_IO_CALLS, slice, node, weight_of(calls, (double)calls));
    if (reads || writes)
        slice_metrics_add(merging, reads ? METRIC_READ : METRIC_WRITTEN, slice, node,
                          weight_of(calls, bytes));
}

void slice_rows_merge(struct slice_merging *merging, struct slice_reading *reading) {
    static void (*const adders[FORMAT_TABLE_TYPES])(
        struct slice_merging *, const struct slice_reading *,
        const struct file_row *) = {[FORMAT_TABLE_SAMPLES] = add_samples,
                                    [FORMAT_TABLE_MPI_CALLS] = add_call,
                                    [FORMAT_TABLE_MPI_MESSAGES] = add_messages,
                                    [FORMAT_TABLE_FPE] = add_exceptions,
                                    [FORMAT_TABLE_IO] = add_io};
    array_each (row, &reading->rows)
        if (adders[row->key.table])
            adders[row->key.table](merging, reading, row);
}
