/* Decodes one file. Each thread has its own ids for a region, and the wait at a closing barrier is
 * known only from the rows of all threads. So the rows are collected first, and joined at the end.
 */
#include "analysis/experiments/omp/omp.h"
#include "analysis/model/callers.h"
#include "analysis/model/mpi_frames.h"
#include "analysis/model/sites.h"
#include "format/mpi_calls.h"

/* A row of the table of OpenMP or of the samples, with its keys as in the file. */
struct file_row {
    struct row_keys keys;
    uint64_t table, thread, first_key, second_key;
    uint64_t count, amount;
};

// clang-format off
static const struct shape file_shape = SHAPE(file_row,
    COLUMN(file_row, table, COUNT, KEY),
    {"own_thread", CELL_COUNT, MERGE_KEY, .offset = offsetof(struct file_row, thread)},
    COLUMN(file_row, first_key, COUNT, KEY),
    COLUMN(file_row, second_key, COUNT, KEY),
    COLUMN(file_row, count, COUNT, SUM),
    COLUMN(file_row, amount, COUNT, SUM));

const struct shape omp_region_shape = SHAPE(omp_region_row,
    COLUMN(omp_region_row, number, COUNT, KEY),
    COLUMN(omp_region_row, calls, COUNT, SUM),
    COLUMN(omp_region_row, threads, COUNT, MAX),
    COLUMN(omp_region_row, nested, FLAG, MAX),
    COLUMN(omp_region_row, seconds, SECONDS, SUM, .rounded = true),
    COLUMN(omp_region_row, work_seconds, SECONDS, SUM),
    COLUMN(omp_region_row, wait_seconds, SECONDS, SUM, .rounded = true),
    COLUMN(omp_region_row, closing_seconds, SECONDS, SUM),
    COLUMN(omp_region_row, lock_seconds, SECONDS, SUM),
    COLUMN(omp_region_row, mpi_seconds, SECONDS, SUM),
    COLUMN(omp_region_row, barriers, COUNT, SUM, .hidden = true),
    COLUMN(omp_region_row, outer_seconds, SECONDS, SUM, .hidden = true),
    COLUMN(omp_region_row, extra_seconds, SECONDS, SUM, .hidden = true),
    COLUMN(omp_region_row, longest, SECONDS, MAX, .hidden = true),
    COLUMN(omp_region_row, opener, STACK, WITH, .hidden = true),
    COLUMN(omp_region_row, per_process, SPREAD, SUM,
           .of = offsetof(struct omp_region_row, seconds), .hidden = true),
    COLUMN(omp_region_row, by_thread, ROWS, FIRST, .hidden = true),
    COLUMN(omp_region_row, least_work, REAL, FIRST, .hidden = true),
    COLUMN(omp_region_row, mean_work, REAL, FIRST, .hidden = true),
    COLUMN(omp_region_row, most_work, REAL, FIRST, .hidden = true));

const struct shape omp_wait_shape = SHAPE(omp_wait_row,
    COLUMN(omp_wait_row, code, COUNT, KEY),
    COLUMN(omp_wait_row, kind, TEXT, KEY),
    COLUMN(omp_wait_row, holder_stack, STACK, KEY),
    COLUMN(omp_wait_row, holder, SITE, FIRST, .hidden = true),
    COLUMN(omp_wait_row, is_lock, FLAG, MAX, .hidden = true),
    COLUMN(omp_wait_row, is_barrier, FLAG, MAX, .hidden = true),
    COLUMN(omp_wait_row, count, COUNT, SUM),
    COLUMN(omp_wait_row, wait_seconds, SECONDS, SUM, .rounded = true));

const struct shape omp_serial_shape = SHAPE(omp_serial_row,
    COLUMN(omp_serial_row, seconds, REAL, SUM, .rounded = true),
    COLUMN(omp_serial_row, samples, COUNT, SUM),
    COLUMN(omp_serial_row, mpi_seconds, REAL, SUM, .hidden = true),
    COLUMN(omp_serial_row, mpi_startup_seconds, REAL, SUM, .hidden = true),
    COLUMN(omp_serial_row, heaviest, REAL, MAX, .hidden = true),
    {"heaviest_stack", CELL_STACK, MERGE_WITH, .offset = offsetof(struct omp_serial_row, stack),
     .hidden = true});

const struct shape omp_process_shape = SHAPE(omp_process_row,
    COLUMN(omp_process_row, runtime, TEXT, FIRST));
// clang-format on

void omp_record(struct decoder *decoder, const struct format_record *record) {
    struct omp_reading *reading = decoder->state;
    const union format_fields *fields = &record->fields;
    if (record->type == FORMAT_RECORD_SAMPLER) {
        reading->samples_are_seconds =
            !strcmp(decoder_text(decoder, fields->sampler.unit), "seconds");
    } else if (record->type == FORMAT_RECORD_OMP_BINDING) {
        array_push(&reading->bindings, fields->omp_binding);
    } else if (record->type == FORMAT_RECORD_OMP_RUNTIME && !reading->process.runtime) {
        reading->process.runtime = decoder_text(decoder, fields->omp_runtime.name);
    }
}

/* A team cannot be larger than its process, whatever a damaged file says. */
static uint64_t at_most_threads(const struct decoder *decoder, uint64_t threads) {
    uint64_t known = decoder->data->threads.count ?: 1;
    return threads < known ? threads : known;
}

static void note_region(struct decoder *decoder, const struct format_counts *row) {
    struct omp_reading *reading = decoder->state;
    struct format_omp_key key = format_omp_key_of(row->key);
    if (key.kind != FORMAT_OMP_REGION)
        return;
    uint64_t threads = at_most_threads(decoder, (uint64_t)key.number * (key.other ?: 1));
    reading->process.threads =
        threads > reading->process.threads ? threads : reading->process.threads;
    reading->team_ticks +=
        key.number > 1 && key.other <= 1 ? (double)row->values[FORMAT_OMP_TICKS] : 0;
    if (!key.other)
        map_add(&reading->openers, &(uint64_t){row->thread}, sizeof(uint64_t), NULL);
}

void omp_decode(struct decoder *decoder, const struct format_counts *row) {
    struct omp_reading *reading = decoder->state;
    bool is_sample = row->table == FORMAT_TABLE_SAMPLES;
    if (is_sample && !(reading->process.runtime && reading->samples_are_seconds))
        return;
    if (!is_sample)
        note_region(decoder, row);
    if (!decoder_selects(decoder, row->interval, &decoder->keys.segment))
        return;
    if (!reading->rows.shape)
        reading->rows = table_make(&file_shape, NULL);
    struct row_keys keys = decoder->keys;
    keys.stack = decoder_stack(row->stream, (uint32_t)row->key[0]);
    table_add(
        &reading->rows,
        &(struct file_row){keys, row->table, row->thread, row->key[0], row->key[1],
                           row->values[is_sample ? FORMAT_SAMPLES_COUNT : FORMAT_OMP_COUNT],
                           row->values[is_sample ? FORMAT_SAMPLES_PERIODS : FORMAT_OMP_TICKS]});
}

/* A stretch that had not ended counts as a call of the last interval, and its time as a span. */
static void add_under_way(struct decoder *decoder, uint32_t stream, uint32_t thread,
                          const struct format_omp_stretch *stretch) {
    struct timeline *timeline = &decoder->data->timeline;
    const uint64_t *keys = stretch->keys.words;
    if (!format_omp_is_open(stretch) || stretch->start < timeline->first_ticks)
        return;
    uint64_t start = stretch->start - timeline->first_ticks;
    /* In a running process, it may have ended since the state was read. */
    array_each (span, decoder->spans)
        if (span->stream == stream && span->call.start == start && span->call.key1 == keys[1])
            return;
    timeline_extend(timeline, (double)start * timeline->tick_seconds);
    array_push(
        decoder->spans,
        {stream, {FORMAT_TABLE_OMP, thread, keys[0], keys[1], start, SPAN_UNDER_WAY, 0}, true});
    decoder->keys.thread = decoder->options->by_thread ? thread : 0;
    omp_decode(decoder, &(struct format_counts){
                            FORMAT_TABLE_OMP, stream, thread,
                            .interval = timeline->points.items[timeline->intervals - 1].number,
                            .key = {keys[0], keys[1]}, .values = {[FORMAT_OMP_COUNT] = 1}});
}

void omp_state(struct decoder *decoder, const struct format_chunk *chunk, const void *payload,
               size_t size) {
    struct format_omp_thread state;
    if (chunk->type != FORMAT_STATE_OMP_THREAD || size < sizeof state)
        return;
    memcpy(&state, payload, sizeof state);
    add_under_way(decoder, chunk->stream, state.thread, &state.wait);
    for (uint32_t i = 0; i < state.depth && i < FORMAT_OMP_LEVELS; i++) {
        add_under_way(decoder, chunk->stream, state.thread, &state.levels[i].region);
        add_under_way(decoder, chunk->stream, state.thread, &state.levels[i].body);
    }
}

static struct format_omp_key key_of(const struct file_row *row) {
    return format_omp_key_of((const uint64_t[]){row->first_key, row->second_key});
}

static uint64_t stack_beside(const struct file_row *row, uint32_t id) {
    return decoder_stack((uint32_t)(row->keys.stack >> 32), id);
}

static const struct file_frame *frame_of(const struct decoder *decoder, uint64_t stack) {
    return file_data_frame(decoder->data, (uint32_t)(stack >> 32), (uint32_t)stack);
}

/* Gives the rows of one region the same stack, and those of one number in its team the same thread,
 * so that they merge. */
struct joining {
    struct decoder *decoder;
    struct map stack_index, thread_index;
    ARRAY(uint64_t) stacks, threads;
};

static uint64_t joined_stack(struct joining *joining, const struct file_row *row) {
    const struct file_frame *frame = frame_of(joining->decoder, row->keys.stack);
    uint64_t key[] = {frame ? frame->object : 0, frame ? frame->address : 0};
    uint64_t *stack = INDEXED_ENTRY(&joining->stack_index, &joining->stacks, key);
    return *stack = *stack ?: row->keys.stack;
}

static uint64_t *joined_thread(struct joining *joining, uint64_t stack, uint64_t number) {
    uint64_t key[] = {stack, number};
    return INDEXED_ENTRY(&joining->thread_index, &joining->threads, key);
}

static void add_part(struct joining *joining, const struct file_row *row,
                     struct omp_region_row part) {
    uint64_t stack = joined_stack(joining, row);
    part.keys = (struct row_keys){.stack = stack,
                                  .thread = *joined_thread(joining, stack, part.number),
                                  .segment = row->keys.segment};
    table_add(&joining->decoder->decoded->sources[OMP_REGIONS], &part);
}

/* Each thread of a team waits at the closing barrier for all the time that it is not in the body.
 */
static void add_region(struct joining *joining, const struct file_row *row) {
    struct format_omp_key key = key_of(row);
    uint64_t size = at_most_threads(joining->decoder, key.number);
    double ticks = (double)row->amount;
    add_part(joining, row,
             (struct omp_region_row){.calls = row->count,
                                     .threads = size,
                                     .nested = key.other > 0,
                                     .seconds = ticks,
                                     .outer_seconds = key.other ? 0 : ticks,
                                     .extra_seconds = size ? (double)(size - 1) * ticks : 0,
                                     .longest = ticks + 1, /* more than in rows without an opener */
                                     .opener = stack_beside(row, key.site)});
    for (uint64_t number = 0; number < size; number++)
        add_part(joining, row, (struct omp_region_row){.number = number, .closing_seconds = ticks});
}

static void add_wait(struct decoder *decoder, const struct file_row *row) {
    static const char *const kinds[] = {[FORMAT_OMP_BARRIER] = "barrier",
                                        [FORMAT_OMP_TASKWAIT] = "taskwait",
                                        [FORMAT_OMP_CRITICAL] = "critical",
                                        [FORMAT_OMP_LOCK] = "lock",
                                        [FORMAT_OMP_ORDERED] = "ordered"};
    struct format_omp_key key = key_of(row);
    struct row_keys keys = row->keys;
    keys.stack = stack_beside(row, key.site);
    bool is_lock = key.kind >= FORMAT_OMP_CRITICAL;
    DECODER_ADD(decoder, OMP_WAITS, omp_wait_row, keys, key.kind, kinds[key.kind], is_lock,
                !is_lock, stack_beside(row, key.other), .count = row->count,
                .wait_seconds = (double)row->amount);
}

/* A thread's work is its time in the body, less its waits and MPI calls there. The rows' seconds
 * are still ticks here. */
static void add_row(struct joining *joining, const struct file_row *row) {
    struct format_omp_key key = key_of(row);
    double ticks = (double)row->amount;
    struct omp_region_row part = {.number = key.number, .work_seconds = -ticks};
    if (key.kind == FORMAT_OMP_REGION)
        return add_region(joining, row);
    if (key.kind >= FORMAT_OMP_KINDS)
        return;
    if (key.kind == FORMAT_OMP_BODY) {
        part.work_seconds = ticks;
        part.closing_seconds = -ticks;
    } else if (key.kind == FORMAT_OMP_MPI) {
        part.mpi_seconds = ticks;
    } else {
        add_wait(joining->decoder, row);
        *(key.kind >= FORMAT_OMP_CRITICAL ? &part.lock_seconds : &part.wait_seconds) = ticks;
        part.barriers = key.kind == FORMAT_OMP_BARRIER && !key.number ? row->count : 0;
    }
    if (key.region)
        add_part(joining, row, part);
}

static void add_sample(struct decoder *decoder, const struct file_row *row) {
    const struct omp_reading *reading = decoder->state;
    const struct file_frame *frame = frame_of(decoder, row->keys.stack);
    double seconds = (double)row->amount * decoder->data->sample_period;
    if (frame && !frame->activity &&
        map_find(&reading->openers, &row->thread, sizeof row->thread) != MAP_MISSING)
        DECODER_ADD(decoder, OMP_SERIAL, omp_serial_row, row->keys, row->count, seconds,
                    .stack = row->keys.stack);
}

/* Finds the largest group of a team's threads that share fewer CPUs than they are. */
static void find_crowding(struct omp_reading *reading) {
    struct map seen = {0}, index = {0};
    ARRAY(uint64_t) counts = {0};
    array_each (binding, &reading->bindings) {
        bool is_new;
        uint64_t key[] = {binding->cpus, binding->first_cpu};
        map_add(&seen, &binding->number, sizeof binding->number, &is_new);
        uint64_t count = *INDEXED_ENTRY(&index, &counts, key) += is_new;
        if (binding->cpus && count > binding->cpus && count > reading->process.crowded) {
            reading->process.crowded = count;
            reading->process.cpus = binding->cpus;
            reading->process.first_cpu = binding->first_cpu;
        }
    }
    map_free(&seen);
    map_free(&index);
    array_free(&counts);
}

void omp_end(struct decoder *decoder) {
    struct omp_reading *reading = decoder->state;
    struct joining joining = {.decoder = decoder};
    rows_each (const struct file_row, row, &reading->rows.rows) {
        struct format_omp_key key = key_of(row);
        if (row->table == FORMAT_TABLE_OMP && key.kind == FORMAT_OMP_BODY)
            *joined_thread(&joining, joined_stack(&joining, row), key.number) = row->keys.thread;
    }
    rows_each (const struct file_row, row, &reading->rows.rows) {
        if (row->table == FORMAT_TABLE_OMP)
            add_row(&joining, row);
        else
            add_sample(decoder, row);
    }
    /* A stretch that a kill cut off can leave a little less than nothing. */
    rows_each (struct omp_region_row, row, &decoder->decoded->sources[OMP_REGIONS].rows) {
        row->work_seconds = fmax(row->work_seconds, 0);
        row->closing_seconds = fmax(row->closing_seconds, 0);
        row->wait_seconds += row->closing_seconds;
    }
    find_crowding(reading);
    const struct timeline *timeline = &decoder->data->timeline;
    uint64_t recorded = timeline_recorded(timeline, 0, timeline->end_ticks);
    reading->process.team_share = recorded ? reading->team_ticks / (double)recorded : 0;
    table_add(&decoder->decoded->sources[OMP_PROCESS], &reading->process);

    map_free(&joining.stack_index);
    map_free(&joining.thread_index);
    array_free(&joining.stacks);
    array_free(&joining.threads);
    table_free(&reading->rows);
    map_free(&reading->openers);
    array_free(&reading->bindings);
}

/* The address is that of the outlined function, into which others may be inlined. A runtime that
 * does not tell that function gives the directive's own address. */
uint32_t omp_locate_region(struct stacks *stacks, uint32_t node, void *item) {
    struct omp_region_row *row = item;
    uint32_t outer = node;
    while (stacks->nodes.items[outer].caller)
        outer = stacks->nodes.items[outer].caller;
    const struct function *function = stacks->nodes.items[outer].place->function;
    const struct place *place = function->parent ? symbols_directive(stacks->symbols, function)
                                                 : stacks->nodes.items[node].place;
    row->opener = row->calls ? sites_trim(stacks, (uint32_t)row->opener) : row->opener;
    if (function->unnamed && row->calls)
        callers_note(stacks, stacks_add(stacks, (uint32_t)row->opener, place), row->calls);
    return stacks_add(stacks, 0, place);
}

void omp_inspect_wait(struct stacks *stacks, uint32_t node, void *item) {
    (void)node;
    struct omp_wait_row *row = item;
    row->holder = stacks->nodes.items[row->holder_stack].place;
}

void omp_inspect_serial(struct stacks *stacks, uint32_t node, void *item) {
    struct omp_serial_row *row = item;
    uint32_t folded = mpi_frames_fold(stacks, node);
    const struct place *place = stacks->nodes.items[folded].place;
    if (mpi_frames_is_folded(place)) {
        bool startup =
            mpi_call_classes(place->function->name) & (CLASS_INITIALIZES | CLASS_FINALIZES);
        row->mpi_seconds = row->seconds;
        row->mpi_startup_seconds = startup ? row->seconds : 0;
    }
    if (mpi_frames_is_folded(place) || stacks_is_runtime(place))
        row->seconds = (double)(row->samples = 0);
    row->heaviest = row->seconds;
    row->stack = sites_trim(stacks, node);
}
