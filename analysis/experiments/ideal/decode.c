/* Reads a file's ideal_counts records into one call graph for each stage, and for each segment,
 * thread and phase that is to be kept apart. */
#include "analysis/experiments/ideal/graph.h"
#include "analysis/model/mpi_frames.h"
#include "analysis/model/openmp/frames.h"
#include "analysis/model/sites.h"
#include "common/order.h"
#include "format/varint.h"

void ideal_keep_record(struct decoder *decoder, const struct format_record *record) {
    struct ideal_file *file = decoder->state;
    if (record->type == FORMAT_RECORD_IDEAL_STAGE)
        file->stage = record->fields.ideal_stage.number;
    if (record->type != FORMAT_RECORD_IDEAL_COUNTS)
        return;
    struct format_ideal_counts_record counts = record->fields.ideal_counts;
    counts.entries.data = memory_text(counts.entries.data, counts.entries.size);
    array_push(&file->parts, {counts, .position = file->parts.count, file->stage});
}

static bool get_numbers(const uint8_t **at, const uint8_t *end, uint64_t *numbers, size_t count) {
    while (count--)
        if (!format_varint_get(at, end, numbers++))
            return false;
    return true;
}

/* Callgrind lists an instruction, then the instructions of the PLT under the same address, and then
 * the calls that it made. Returns how often a call's instruction ran. */
static uint64_t track_runs(struct graph_item *instruction, const struct graph_item *item) {
    bool is_same = instruction->node == item->node && instruction->at.address == item->at.address;
    if (item->callee == GRAPH_NONE && (!is_same || instruction->callee != GRAPH_NONE))
        *instruction = *item;
    instruction->callee = item->callee;
    return is_same && item->callee != GRAPH_NONE ? instruction->count : 0;
}

/* `instruction` is the last that was added, which may have been in the previous record. */
static void add_entries(struct graph *graph, struct format_text entries,
                        struct graph_item *instruction) {
    enum { FUNCTION, OBJECT, ADDRESS, CALLS, COUNT, CALL_NUMBERS };
    const uint8_t *at = (const uint8_t *)entries.data, *end = at + entries.size;
    struct graph_address own = {0};
    uint64_t function = 0, head, numbers[CALL_NUMBERS];
    while (format_varint_get(&at, end, &head)) {
        uint64_t kind = head % FORMAT_IDEAL_KINDS, number = head / FORMAT_IDEAL_KINDS;
        bool is_call = kind == FORMAT_IDEAL_CALL;
        if (kind == FORMAT_IDEAL_FUNCTION) {
            function = number;
        } else if (kind == FORMAT_IDEAL_OBJECT) {
            own.object = number;
        } else if (get_numbers(&at, end, numbers, is_call ? CALL_NUMBERS : 1)) {
            own.address = format_ideal_address(own.address, number);
            struct graph_item item = {ideal_graph_node(graph, function, own.object), GRAPH_NONE,
                                      own, .count = numbers[is_call ? COUNT : 0]};
            if (is_call) {
                item.callee = ideal_graph_node(graph, numbers[FUNCTION], numbers[OBJECT]);
                item.entry = (struct graph_address){numbers[OBJECT], numbers[ADDRESS]};
                item.calls = numbers[CALLS];
            }
            item.runs = track_runs(instruction, &item);
            ideal_graph_add(graph, item);
        }
    }
}

static bool is_mpi(const char *path) {
    return mpi_frames_in_library(&(struct function){.dso = path});
}

/* MPI's own threads may have been in one of its helpers since before the counting began. And the
 * helpers' destructors run at exit, outside any MPI call. */
static enum ideal_owner owner_of(const char *path, bool has_mpi) {
    static const char *const helpers[] = {"libevent", "libuc",     "libfabric",  "libhwloc",
                                          "libpsm",   "libpals",   "libibverbs", "libnl-",
                                          "libnuma.", "librdmacm", "libmlx",     NULL};
    static const char *const shared[] = {"libgcc_s.", "libdl", "librt.", "librt-", NULL};
    const char *name = names_base(path);
    if (stacks_is_runtime_object(path) || strncmp(name, "vgpreload_", strlen("vgpreload_")) == 0)
        return strncmp(name, "libss.", strlen("libss.")) == 0 ? IDEAL_HOOK : IDEAL_RUNTIME;
    if (is_mpi(path) || (has_mpi && names_start_with_any(name, helpers)))
        return IDEAL_MPI;
    if (openmp_is_runtime(path))
        return IDEAL_OPENMP;
    return sites_is_library(&(struct function){.name = "", .dso = path}) ||
                   names_start_with_any(name, shared)
               ? IDEAL_SHARED
               : IDEAL_PROGRAM;
}

static void set_owners(struct graph *graph, const struct file_data *data) {
    bool has_mpi = data->status.flags & FORMAT_STATUS_MPI_STARTED;
    array_each (object, &data->objects)
        has_mpi |= is_mpi(object->path.data);
    array_each (node, &graph->nodes) {
        const struct format_object_record *object = file_data_object(data, node->object);
        node->owner = object ? owner_of(object->path.data, has_mpi) : IDEAL_SHARED;
    }
}

/* Parts that compare equal make one graph. Labels are interned. */
static int compare_graphs(const struct ideal_part *a, const struct ideal_part *b) {
    return ORDER(a->segment, b->segment) ?: ORDER(a->stage, b->stage) ?: ORDER(a->record.thread, b->record.thread) ?: ORDER((uintptr_t)a->phase.label, (uintptr_t)b->phase.label) ?: ORDER(a->phase.unlabelled, b->phase.unlabelled);
}

static int compare_parts(const void *left, const void *right) {
    const struct ideal_part *a = left, *b = right;
    return compare_graphs(a, b) ?: ORDER(a->position, b->position);
}

static bool select_part(const struct decoder *decoder, struct ideal_part *part) {
    if (decoder->data->outcome == FILE_READ &&
        part->record.clears >= decoder->data->status.clears &&
        decoder_selects(decoder, part->record.interval, &part->segment))
        return true;
    free((char *)part->record.entries.data);
    return false;
}

void ideal_decode(struct decoder *decoder) {
    struct ideal_file *file = decoder->state;
    struct graph graph = {0};
    struct map frames = {0};
    if (decoder->decoded->ran)
        decoder->data->interpreter = 0; /* there are no Python frames to show in place of its own */
    array_keep(&file->parts, part, select_part(decoder, part));
    const struct timeline *timeline = &decoder->data->timeline;
    /* Each thread of a rank gets a graph, since some threads are MPI's own. */
    bool by_thread = decoder->options->by_thread;
    bool is_rank = decoder->data->status.flags & FORMAT_STATUS_MPI_STARTED;
    array_each (part, &file->parts) {
        part->record.thread = by_thread || is_rank ? part->record.thread : 0;
        if (decoder->options->by_phase)
            part->phase = phase_of(
                &timeline->points.items[timeline_interval(timeline, part->record.interval)]);
    }
    const struct ideal_part *first = NULL;
    struct graph_item instruction = {0};
    array_sort(&file->parts, compare_parts);
    array_each (part, &file->parts) {
        first = first ?: part;
        add_entries(&graph, part->record.entries, &instruction);
        free((char *)part->record.entries.data);
        if (part + 1 < file->parts.items + file->parts.count && !compare_graphs(part, part + 1))
            continue;
        decoder->keys = (struct row_keys){.thread = by_thread ? part->record.thread : 0,
                                          .segment = part->segment};
        set_owners(&graph, decoder->data);
        ideal_graph_balance(&graph);
        uint64_t instructions = ideal_graph_unfold(&graph, decoder, &frames);
        if (decoder->options->by_phase)
            DECODER_ADD(decoder, IDEAL_PHASES, ideal_phase_row, decoder->keys, first->phase,
                        instructions);
        first = NULL;
        ideal_graph_free(&graph);
    }
    map_free(&frames);
    array_free(&file->parts);
}
