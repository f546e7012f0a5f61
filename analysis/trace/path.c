#include "analysis/trace/path.h"

#include "common/order.h"

enum { BLOCK_BYTES = 1 << 19, RADIX_BITS = 11, RADIX = 1 << RADIX_BITS };

static void end_block(struct path_blocks *blocks, int64_t latest) {
    struct buffer *filling = &blocks->filling;
    array_push(&blocks->list,
               {spool_write(&blocks->spool, filling->bytes, filling->size), filling->size, latest});
    buffer_clear(filling);
}

static void end_edge_block(struct path_blocks *edges) {
    int64_t latest =
        edges->list.count ? edges->list.items[edges->list.count - 1].latest : INT64_MIN;
    buffer_each(struct path_edge, edge, &edges->filling) latest =
        edge->time > latest ? edge->time : latest;
    end_block(edges, latest);
}

void path_add_edges(struct path *path, const struct buffer *edges) {
    buffer_bytes(&path->edges.filling, edges->bytes, edges->size);
    if (path->edges.filling.size >= BLOCK_BYTES)
        end_edge_block(&path->edges);
}

static void append_block(struct path_blocks *blocks, size_t index, struct buffer *to) {
    const struct path_block *block = &blocks->list.items[index];
    if (block->size)
        spool_read(&blocks->spool, block->offset, buffer_extend(to, block->size), block->size);
}

static void free_blocks(struct path_blocks *blocks) {
    spool_free(&blocks->spool);
    buffer_free(&blocks->filling);
    array_free(&blocks->list);
}

/* Latest first. The leader does this alone for every wait of the run, so it is a radix sort. */
static void sort_edges(struct buffer *edges, struct buffer *spare) {
    int64_t latest = INT64_MIN, earliest = INT64_MAX;
    buffer_each(struct path_edge, edge, edges) {
        latest = edge->time > latest ? edge->time : latest;
        earliest = edge->time < earliest ? edge->time : earliest;
    }
    uint64_t range = edges->size ? (uint64_t)latest - (uint64_t)earliest : 0;
    for (unsigned shift = 0; shift < 64 && range >> shift; shift += RADIX_BITS) {
        size_t starts[RADIX + 1] = {0};
        buffer_clear(spare);
        struct path_edge *sorted = buffer_extend(spare, edges->size);
        buffer_each(struct path_edge, edge, edges)
            starts[((uint64_t)(latest - edge->time) >> shift) % RADIX + 1]++;
        for (size_t i = 1; i < RADIX; i++)
            starts[i] += starts[i - 1];
        buffer_each(struct path_edge, edge, edges)
            sorted[starts[((uint64_t)(latest - edge->time) >> shift) % RADIX]++] = *edge;
        struct buffer swapped = *edges;
        *edges = *spare;
        *spare = swapped;
    }
}

static void add_segment(struct path_blocks *segments, uint32_t track, struct job_span span) {
    if (span.from < span.to)
        buffer_push(&segments->filling, struct path_segment, (struct path_segment){span, track});
    if (segments->filling.size >= BLOCK_BYTES)
        end_block(segments, 0);
}

/* An edge may lie in a later block than its time suggests. It is carried along until no earlier
 * block can hold a later edge. */
bool path_walk(struct path *path, const struct job *job, uint32_t track, struct job_span span,
               struct error *error) {
    struct path_blocks *blocks = &path->edges;
    struct buffer edges = {0}, spare = {0};
    end_edge_block(blocks);
    for (size_t block = blocks->list.count; block-- && !blocks->spool.error;) {
        int64_t certain = block ? blocks->list.items[block - 1].latest : INT64_MIN;
        append_block(blocks, block, &edges);
        sort_edges(&edges, &spare);
        size_t taken = 0;
        buffer_each(struct path_edge, edge, &edges) {
            if (edge->time <= certain)
                break;
            taken += sizeof *edge;
            if (edge->track != track || edge->time >= span.to || edge->time <= span.from)
                continue;
            add_segment(&path->segments, track, (struct job_span){edge->time, span.to});
            span.to = edge->time;
            track = edge->cause;
        }
        if (taken)
            memmove(edges.bytes, edges.bytes + taken, edges.size -= taken);
    }
    const struct job_member *first = &job->members.items[job->track_members.items[track]];
    int64_t start = job_time(job, first, first->survey.start);
    add_segment(&path->segments, track,
                (struct job_span){start > span.from ? start : span.from, span.to});
    end_block(&path->segments, 0);
    bool ok = spool_check(&blocks->spool, error) && spool_check(&path->segments.spool, error);
    buffer_free(&edges);
    buffer_free(&spare);
    free_blocks(blocks);
    return ok;
}

void path_read(struct path *path, size_t block, struct buffer *segments) {
    buffer_clear(segments);
    append_block(&path->segments, path->segments.list.count - 1 - block, segments);
    struct path_segment *items = (struct path_segment *)segments->bytes;
    size_t count = segments->size / sizeof *items;
    for (size_t i = 0; i < count / 2; i++) {
        struct path_segment swapped = items[i];
        items[i] = items[count - 1 - i];
        items[count - 1 - i] = swapped;
    }
}

void path_free(struct path *path) {
    free_blocks(&path->edges);
    free_blocks(&path->segments);
}
