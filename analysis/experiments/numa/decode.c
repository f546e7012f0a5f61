/* Reads the numa experiment's two tables. */
#include "analysis/experiments/numa/numa.h"

enum { KIB = 1024 };

// clang-format off
const struct shape numa_shape = SHAPE(numa_row,
    COLUMN(numa_row, toucher, COUNT, KEY, .hidden = true),
    COLUMN(numa_row, bytes, BYTES, SUM),
    COLUMN(numa_row, bytes_error, BYTES, FIRST),
    COLUMN(numa_row, remote_bytes, BYTES, SUM),
    COLUMN(numa_row, remote_bytes_error, BYTES, FIRST),
    COLUMN(numa_row, huge_bytes, BYTES, SUM),
    COLUMN(numa_row, samples, COUNT, SUM),
    COLUMN(numa_row, remote_faults, COUNT, SUM, .hidden = true),
    COLUMN(numa_row, incomplete, COUNT, SUM, .hidden = true),
    COLUMN(numa_row, variance, REAL, SUM, .hidden = true),
    COLUMN(numa_row, remote_variance, REAL, SUM, .hidden = true),
    COLUMN(numa_row, threads, COUNT, MAX, .hidden = true),
    COLUMN(numa_row, users, COUNT, MAX, .hidden = true),
    COLUMN(numa_row, page_nodes, TEXT, SAME, .hidden = true),
    COLUMN(numa_row, user_nodes, TEXT, SAME, .hidden = true),
    COLUMN(numa_row, costly_bytes, BYTES, SUM, .hidden = true),
    COLUMN(numa_row, shared_bytes, BYTES, SUM, .hidden = true),
    COLUMN(numa_row, remote_samples, COUNT, MAX, .hidden = true),
    COLUMN(numa_row, is_serial, FLAG, WITH, .hidden = true),
    COLUMN(numa_row, worst, PROCESS, WITH, .hidden = true),
    COLUMN(numa_row, user, PLACE, WITH, .hidden = true),
    COLUMN(numa_row, remote_time, REAL, WITH, .hidden = true),
    COLUMN(numa_row, main_stack, STACK, FIRST, .hidden = true));

const struct shape numa_node_shape = SHAPE(numa_node_row,
    COLUMN(numa_node_row, node, COUNT, KEY),
    COLUMN(numa_node_row, bytes, BYTES, SUM),
    COLUMN(numa_node_row, cpu_samples, COUNT, SUM));

const struct shape numa_evidence_shape = SHAPE(numa_evidence,
    COLUMN(numa_evidence, origin, COUNT, KEY),
    COLUMN(numa_evidence, user, COUNT, KEY),
    COLUMN(numa_evidence, node, COUNT, KEY),
    COLUMN(numa_evidence, thread_number, COUNT, KEY),
    COLUMN(numa_evidence, bytes, BYTES, SUM),
    COLUMN(numa_evidence, samples, COUNT, SUM),
    COLUMN(numa_evidence, checks, COUNT, SUM),
    COLUMN(numa_evidence, moved, COUNT, SUM));

const struct shape numa_host_shape = SHAPE(numa_host_row,
    COLUMN(numa_host_row, nodes, COUNT, MAX),
    COLUMN(numa_host_row, balancing, FLAG, MAX));
// clang-format on

void numa_record(struct decoder *decoder, const struct format_record *record) {
    if (record->type == FORMAT_RECORD_NUMA)
        DECODER_ADD(decoder, NUMA_HOST, numa_host_row, .nodes = record->fields.numa.nodes,
                    .balancing = record->fields.numa.balancing);
}

static void decode_touches(struct decoder *decoder, const struct format_counts *row,
                           bool selected) {
    uint64_t node = (row->key[1] >> FORMAT_END_BITS) % FORMAT_NUMA_NODES;
    uint64_t bytes = row->values[FORMAT_TOUCHES_BYTES];
    uint64_t samples = row->values[FORMAT_TOUCHES_SAMPLES];
    DECODER_ADD(decoder, NUMA_EVIDENCE, numa_evidence, .origin = decoder->keys.stack, .node = node,
                .thread_number = row->thread, .bytes = bytes);
    if (!selected)
        return;
    DECODER_ADD(decoder, NUMA_TOUCHES, numa_row, decoder->keys, row->thread, bytes,
                row->values[FORMAT_TOUCHES_HUGE_BYTES], samples,
                format_key_end(row->key[1]) == FORMAT_STACK_WHOLE ? 0 : samples,
                .variance = (double)row->values[FORMAT_TOUCHES_VARIANCE] * KIB * KIB);
    DECODER_ADD(decoder, NUMA_BY_NODE, numa_node_row, {.segment = decoder->keys.segment}, node,
                .bytes = bytes);
}

static void decode_uses(struct decoder *decoder, const struct format_counts *row, bool selected) {
    uint64_t node = row->key[1] % FORMAT_NUMA_NODES, samples = row->values[FORMAT_USES_SAMPLES];
    DECODER_ADD(decoder, NUMA_EVIDENCE, numa_evidence,
                .origin = row->key[1] >> FORMAT_NUMA_NODE_BITS, .user = decoder->keys.stack,
                .node = node, .thread_number = row->thread, .samples = samples,
                .checks = row->values[FORMAT_USES_CHECKS], .moved = row->values[FORMAT_USES_MOVED]);
    if (selected && samples)
        DECODER_ADD(decoder, NUMA_BY_NODE, numa_node_row, {.segment = decoder->keys.segment}, node,
                    .cpu_samples = samples);
}

/* Memory is usually filled in one phase and used in another, so all rows count as evidence. */
void numa_decode(struct decoder *decoder, const struct format_counts *row) {
    bool selected = decoder_selects(decoder, row->interval, &decoder->keys.segment);
    (row->table == FORMAT_TABLE_NUMA_TOUCHES ? decode_touches : decode_uses)(decoder, row,
                                                                             selected);
}
