/* The decoder's short cuts, held to its plain path on random calls from the real writer. */
#include "common/array.h"
#include "format/trace_decoder.h"
#include "tests/unit/unit.h"

/* More kinds of items than there are slots, so that they displace one another. */
enum { CALLS = 50000, SITES = 90, CHUNK_BYTES = 1 << 22, STREAM = 1 };

static struct format_chunk *chunk;

static struct format_chunk *refill(struct format_trace_writer *writer) {
    assert_null(writer->chunk);
    return chunk;
}

static void write_call(struct format_trace_writer *writer, uint64_t *ticks) {
    uint32_t site = (uint32_t)(unit_random() % (unit_random() % 4 ? 5 : SITES));
    struct format_trace_call call = {.stack = 1 + site, .call = site % 7};
    for (uint32_t i = 0; i < site % 3; i++) {
        struct format_trace_operation operation = {FORMAT_TRACE_START_SEND, .peer = (int32_t)i,
                                                   .tag = (int32_t)(site == 1 ? *ticks % 3 : 0)};
        if (site % 2 == 0)
            operation = (struct format_trace_operation){FORMAT_TRACE_COMPLETE,
                                                        .request = writer->next_request - 1 - site};
        format_trace_add(writer, &call, operation);
    }
    uint64_t start = *ticks + (unit_random() >> (40 + unit_random() % 24));
    *ticks = start + (unit_random() >> (40 + unit_random() % 24));
    format_trace_end(writer, &call, start, *ticks);
}

static int write_calls(void **state) {
    static struct format_trace_writer writer;
    chunk = memory_zeroed(CHUNK_BYTES, 1);
    chunk->size = CHUNK_BYTES;
    uint64_t ticks = 0;
    for (uint32_t i = 0; i < CALLS; i++) {
        if (i % 10000 == 0)
            format_trace_begin(&writer, STREAM, i / 10000, refill);
        write_call(&writer, &ticks);
    }
    (void)state;
    return 0;
}

static int free_calls(void **state) {
    free(chunk);
    (void)state;
    return 0;
}

struct reader {
    struct format_trace_decoder decoder;
    const uint8_t *at, *end;
    uint32_t calls, named;
};

static void open_reader(struct reader *reader) {
    *reader = (struct reader){.at = (const uint8_t *)(chunk + 1)};
    reader->end = reader->at + chunk->used;
}

static struct format_trace_event read_event(struct reader *reader) {
    struct format_trace_event event = {0};
    assert_true(format_trace_next(&reader->decoder, &reader->at, reader->end, &event));
    if (event.last) {
        uint32_t key = event.thread << 16 | event.item->stack;
        assert_true(!event.item->key || event.item->key == key);
        reader->named += !event.item->key;
        reader->calls++;
        event.item->key = key;
    }
    return event;
}

UNIT_TEST(a_key_stays_with_its_site_and_thread) {
    struct reader reader;
    for (open_reader(&reader); reader.at < reader.end;)
        read_event(&reader);
    assert_int_equal(reader.calls, CALLS);
    assert_in_range(reader.named, SITES, CALLS / 20);
}

/* Reads what a skim passed over, and holds it to the skim's bounds and result. */
static void catch_up(struct reader *plain, const uint8_t *at, struct format_trace_skim bounds,
                     const struct format_trace_skim *skim) {
    uint32_t calls = plain->calls, key = bounds.key;
    while (plain->at < at) {
        struct format_trace_event event = read_event(plain);
        assert_true(event.end <= bounds.ticks);
        if (event.kind == FORMAT_TRACE_COMPLETE)
            assert_in_range(event.request, bounds.first_request, bounds.last_request);
        key = event.last ? event.item->key : key;
    }
    assert_ptr_equal(plain->at, at);
    assert_int_equal(plain->calls - calls, skim->calls);
    assert_in_range(skim->calls, 0, bounds.calls);
    assert_int_equal(skim->key, key);
    assert_int_equal(skim->ticks, plain->decoder.clock << FORMAT_TRACE_SHIFT);
}

static void expect_same(const struct format_trace_decoder *a,
                        const struct format_trace_decoder *b) {
    assert_int_equal(a->sequence, b->sequence);
    assert_int_equal(a->clock, b->clock);
    assert_int_equal(a->next_request, b->next_request);
    assert_int_equal(a->thread, b->thread);
    assert_int_equal(a->started, b->started);
    assert_memory_equal(a->slots, b->slots, sizeof a->slots);
    assert_memory_equal(a->spares, b->spares, sizeof a->spares);
}

UNIT_TEST(a_skim_keeps_its_bounds_and_leaves_the_decoder_as_reading_would) {
    struct reader plain, fast;
    open_reader(&plain);
    open_reader(&fast);
    while (fast.at < fast.end) {
        struct format_trace_event event = read_event(&fast);
        read_event(&plain);
        uint64_t request = fast.decoder.next_request;
        struct format_trace_skim skim = {event.end + (unit_random() >> 38),
                                         request - unit_random() % 20, request + unit_random() % 4,
                                         .calls = (uint32_t)(unit_random() % 12)};
        struct format_trace_skim bounds = skim;
        fast.at =
            format_trace_skim(&fast.decoder, fast.at, fast.end - FORMAT_TRACE_SHORT_MAX, &skim);
        catch_up(&plain, fast.at, bounds, &skim);
        expect_same(&fast.decoder, &plain.decoder);
    }
    assert_int_equal(plain.calls, CALLS);
    assert_in_range(fast.calls, 1, CALLS * 3 / 4);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_key_stays_with_its_site_and_thread),
        cmocka_unit_test(a_skim_keeps_its_bounds_and_leaves_the_decoder_as_reading_would)};
    return cmocka_run_group_tests(tests, write_calls, free_calls);
}
