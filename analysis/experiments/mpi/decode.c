/* Decodes one file's rows of MPI calls and messages. */
#include "analysis/experiments/mpi/mpi.h"
#include "format/mpi_calls.h"
#include "format/mpi_state.h"
#include "settings/experiments.h"

#include <limits.h>

enum { CALL_NS = 60, POLL_NS = 10, TRACED_CALL_NS = 80 }; /* see overhead.h */
enum { LIBRARY_NAME_MAX = 60 };

/* Other threads count as working from this percentage of the CPU time of a thread that calls MPI.
 */
enum { WORKING_PERCENT = 20 };

/* How many pairs of ranks are kept apart in all, and at least for each process. */
enum { PEER_PAIRS_MAX = 1 << 20, PEERS_MIN = 8 };

// clang-format off
const struct shape mpi_shape = SHAPE(mpi_row,
    COLUMN(mpi_row, number, COUNT, KEY),
    COLUMN(mpi_row, call, TEXT, FIRST, .hidden = true),
    COLUMN(mpi_row, calls, COUNT, SUM),
    COLUMN(mpi_row, seconds, SECONDS, SUM),
    COLUMN(mpi_row, min_seconds, SECONDS, MIN),
    COLUMN(mpi_row, max_seconds, SECONDS, MAX),
    COLUMN(mpi_row, bytes_sent, BYTES, SUM),
    COLUMN(mpi_row, bytes_received, BYTES, SUM),
    COLUMN(mpi_row, per_rank, SPREAD, SUM, .of = offsetof(struct mpi_row, seconds), .hidden = true),
    COLUMN(mpi_row, startup, FLAG, MAX, .hidden = true),
    COLUMN(mpi_row, weight, REAL, FIRST, .hidden = true),
    COLUMN(mpi_row, share, REAL, FIRST, .hidden = true),
    COLUMN(mpi_row, position, COUNT, FIRST, .hidden = true),
    COLUMN(mpi_row, callers, STACK, FIRST, .hidden = true),
    COLUMN(mpi_row, parts, ROWS, FIRST, .hidden = true));

const struct shape mpi_peer_shape = SHAPE(mpi_peer_row,
    COLUMN(mpi_peer_row, one_sided, FLAG, KEY),
    COLUMN(mpi_peer_row, partner, NUMBER, KEY),
    COLUMN(mpi_peer_row, peer, NUMBER, KEY),
    COLUMN(mpi_peer_row, rank, NUMBER, KEY),
    COLUMN(mpi_peer_row, messages_sent, COUNT, SUM),
    COLUMN(mpi_peer_row, bytes_sent, BYTES, SUM),
    COLUMN(mpi_peer_row, messages_received, COUNT, SUM),
    COLUMN(mpi_peer_row, bytes_received, BYTES, SUM),
    COLUMN(mpi_peer_row, group, COUNT, MAX, .hidden = true));

const struct shape mpi_size_shape = SHAPE(mpi_size_row,
    COLUMN(mpi_size_row, code, COUNT, KEY),
    COLUMN(mpi_size_row, kind, TEXT, KEY),
    COLUMN(mpi_size_row, min_bytes, COUNT, KEY),
    COLUMN(mpi_size_row, max_bytes, COUNT, FIRST),
    COLUMN(mpi_size_row, messages, COUNT, SUM),
    COLUMN(mpi_size_row, bytes, BYTES, SUM));

const struct shape mpi_library_shape = SHAPE(mpi_library_row,
    COLUMN(mpi_library_row, name, TEXT, FIRST));
// clang-format on

/* Takes the name and the version from a text such as "Open MPI v4.1.4, package: ..." or
 * "MPICH Version:\t4.0.2". */
static const char *library_name(const struct decoder *decoder, struct format_text text) {
    char name[LIBRARY_NAME_MAX];
    size_t length = 0;
    for (size_t i = 0; i < text.size && text.data[i] != ',' && length < sizeof name; i++) {
        if (!strchr(" \t:", text.data[i]))
            name[length++] = text.data[i];
        else if (length && name[length - 1] != ' ')
            name[length++] = ' ';
    }
    return decoder_text(decoder, (struct format_text){name, length});
}

void mpi_record(struct decoder *decoder, const struct format_record *record) {
    struct mpi_library_row *library = decoder->state;
    const struct format_mpi_library_record *fields = &record->fields.mpi_library;
    library->has_calls |= record->type == FORMAT_RECORD_MPI_CALL;
    if (record->type == FORMAT_RECORD_MPI_LIBRARY)
        library->name =
            library_name(decoder, fields->version.size ? fields->version : fields->family);
}

static void name_call(const struct decoder *decoder, struct mpi_row *row) {
    row->call = file_data_name(decoder->data, FORMAT_RECORD_MPI_CALL, row->number);
    row->classes = mpi_call_classes(row->call);
    row->startup = (row->classes & (CLASS_INITIALIZES | CLASS_FINALIZES)) != 0;
}

static void decode_calls(struct decoder *decoder, const struct format_counts *counts) {
    struct mpi_library_row *library = decoder->state;
    const uint64_t *values = counts->values;
    double ticks = (double)values[FORMAT_CALLS_TICKS];
    struct mpi_row *row = DECODER_ADD(
        decoder, MPI_CALLS, mpi_row, decoder->keys, counts->key[1],
        .calls = values[FORMAT_CALLS_COUNT], .bytes_sent = values[FORMAT_CALLS_BYTES_SENT],
        .bytes_received = values[FORMAT_CALLS_BYTES_RECEIVED], .seconds = ticks,
        .min_seconds = (double)values[FORMAT_CALLS_MIN_TICKS],
        .max_seconds = (double)values[FORMAT_CALLS_MAX_TICKS]);
    if (!row->call)
        name_call(decoder, row);
    decoder->times->mpi_seconds += ticks;
    decoder->times->mpi_startup_seconds += row->startup ? ticks : 0;
    decoder->times->mpi_calls +=
        row->classes & CLASS_POLLS ? 0 : (double)values[FORMAT_CALLS_COUNT];
    uint64_t thread = (uint64_t)counts->thread + 1;
    library->has_calls |= ticks > 0;
    library->several_threads |= library->last_thread && library->last_thread != thread;
    library->last_thread = thread;
}

static void decode_messages(struct decoder *decoder, const struct format_counts *row) {
    static const char *const kinds[FORMAT_MESSAGE_KINDS] = {"sent", "received",   "put",
                                                            "got",  "collective", "file"};
    uint64_t kind = row->key[1] >> FORMAT_MESSAGE_KIND_SHIFT;
    uint64_t size_class = row->key[1] & ((1 << FORMAT_MESSAGE_KIND_SHIFT) - 1);
    uint64_t messages = row->values[FORMAT_MESSAGES_COUNT],
             bytes = row->values[FORMAT_MESSAGES_BYTES];
    struct row_keys keys = {.segment = decoder->keys.segment};
    if (kind >= FORMAT_MESSAGE_KINDS || size_class >= FORMAT_SIZE_CLASSES)
        return;
    DECODER_ADD(decoder, MPI_SIZES, mpi_size_row, keys, kind, kinds[kind],
                size_class ? UINT64_C(1) << (size_class - 1) : 0,
                size_class ? UINT64_MAX >> (64 - size_class) : 0, messages, bytes);
    if (kind == FORMAT_MESSAGE_COLLECTIVE || kind == FORMAT_MESSAGE_FILE)
        return;
    int64_t partner = row->key[0] <= INT_MAX ? (int64_t)row->key[0] - 1 : -1;
    bool sent = kind == FORMAT_MESSAGE_SENT || kind == FORMAT_MESSAGE_PUT;
    DECODER_ADD(decoder, MPI_PEERS, mpi_peer_row, keys,
                kind == FORMAT_MESSAGE_PUT || kind == FORMAT_MESSAGE_GOT, partner, partner,
                sent * messages, sent * bytes, !sent * messages, .bytes_received = !sent * bytes);
}

void mpi_decode(struct decoder *decoder, const struct format_counts *row) {
    (row->table == FORMAT_TABLE_MPI_CALLS ? decode_calls : decode_messages)(decoder, row);
}

/* A thread's state tells when it last ran, and which call it had not returned from. */
void mpi_state(struct decoder *decoder, const struct format_chunk *chunk, const void *payload,
               size_t size) {
    struct mpi_library_row *library = decoder->state;
    struct timeline *timeline = &decoder->data->timeline;
    struct format_mpi_thread state;
    if (chunk->type != FORMAT_STATE_MPI_THREAD || size < sizeof state)
        return;
    memcpy(&state, payload, sizeof state);
    library->other_threads_work |= state.others_percent >= WORKING_PERCENT;
    if (state.seen_ticks > timeline->first_ticks)
        timeline_extend(timeline, (double)(state.seen_ticks - timeline->first_ticks) *
                                      timeline->tick_seconds);
    if (!format_mpi_inside(&state))
        return;
    const struct format_mpi_step *step = &format_mpi_current_of(&state)->step;
    uint64_t start = step->ticks - timeline->first_ticks;
    /* In a running process, the call may have ended since its state was read. */
    array_each (span, decoder->spans)
        if (span->stream == chunk->stream && span->call.start == start)
            return;
    const struct file_thread *thread = file_data_thread(decoder->data, state.thread);
    uint64_t end = thread && thread->end_ticks ? thread->end_ticks : SPAN_UNDER_WAY;
    array_push(decoder->spans, {chunk->stream,
                                {FORMAT_TABLE_MPI_CALLS, state.thread, step->stack, step->call,
                                 start, end, end - start},
                                .is_unfinished = end == SPAN_UNDER_WAY});
    library->under_way +=
        end == SPAN_UNDER_WAY && timeline->ending != ENDING_EXIT &&
        selection_holds(&decoder->data->selection, timeline, timeline->intervals - 1);
}

/* Takes a process's lighter peers together. This keeps memory in step with the ranks when every
 * rank talks to every other. */
static void fold_light_peers(const row_list *rows, size_t processes) {
    size_t most = PEER_PAIRS_MAX / (processes ?: 1);
    most = most > PEERS_MIN ? most : PEERS_MIN;
    if (rows->count <= most + 1)
        return;
    struct table peers = table_make(&mpi_peer_shape, "partner");
    array_each (row, rows)
        table_add(&peers, *row);
    table_sort(&peers, &peers.rows, "-bytes_sent -bytes_received");
    for (size_t i = most; peers.rows.count > most + 1 && i < peers.rows.count; i++)
        ((struct mpi_peer_row *)peers.rows.items[i])->peer = -1;
    rows_each (struct mpi_peer_row, row, rows)
        row->peer = ((const struct mpi_peer_row *)table_find(&peers, row))->peer;
    table_free(&peers);
}

void mpi_end(struct decoder *decoder) {
    struct table *sources = decoder->decoded->sources;
    int call_ns = decoder->data->traits & EXPERIMENT_TRACES ? TRACED_CALL_NS : CALL_NS;
    rows_each (struct mpi_row, row, &sources[MPI_CALLS].rows) {
        if (!row->call) /* a running process may have named it since */
            name_call(decoder, row);
        row->call = row->call ?: "[unknown]";
        bool polls = row->classes & CLASS_TESTS ||
                     (row->classes & CLASS_PROBES && row->classes & CLASS_POLLS);
        decoder->data->overhead_ns += (double)row->calls * (polls ? POLL_NS : call_ns);
    }
    /* Release 0.1.0 kept no CPU times of threads, but several must work to exceed one core. */
    const struct file_data *data = decoder->data;
    double cpu = ((double)data->usage.user_us + (double)data->usage.system_us) / 1e6;
    double seconds = (double)data->timeline.end_ticks * data->timeline.tick_seconds;
    ((struct mpi_library_row *)decoder->state)->other_threads_work |=
        cpu > seconds * (1 + WORKING_PERCENT / 100.0);
    fold_light_peers(&sources[MPI_PEERS].rows, decoder->options->processes);
    table_add(&sources[MPI_LIBRARY], decoder->state);
}
