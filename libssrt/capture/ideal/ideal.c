/* The ideal experiment. ssrun starts the program under callgrind, which counts. This module moves
 * the counts into the file whenever an interval ends. */
#include "libssrt/capture/ideal/callgrind.h"
#include "libssrt/capture/ideal/convert.h"
#include "libssrt/capture/ideal/objects.h"
#include "libssrt/sdk/module.h"

#include <string.h>

enum { SLOTS = 512 }; /* Valgrind runs at most 500 threads at a time */

static struct slot {
    bool is_used;
    uint32_t thread;
    struct dump stack; /* the calls that the next dump overstates; see correct_this_dump() */
} slots[SLOTS];

static bool is_recording, wants_counts, is_instrumented;
static uint64_t mask_at_start, last_dump_ns;

static struct slot *slot_at(size_t index) {
    return &slots[index < SLOTS ? index : 0];
}

/* Callgrind counts a signal handler apart from the code that it interrupted. If it dumps inside the
 * handler, every call under way lacks all that the thread has counted so far, and has that much too
 * many in the next dump. A second dump lists those calls, and its summary is the amount. */
static void correct_this_dump(struct slot *slot) {
    struct part part = {0};
    slot->stack = callgrind_dump_stack();
    if (!convert_next_part(slot->stack.text, &part) || !part.total || part.summary == part.total)
        dump_free(&slot->stack);
    else if (is_recording)
        convert_correction(&part, slot->thread, part.summary);
}

/* Takes the amount off those calls again, in the dump that has it too many. */
static void undo_last_correction(struct slot *slot) {
    struct part part = {0};
    if (is_recording && convert_next_part(slot->stack.text, &part))
        convert_correction(&part, slot->thread, part.total - part.summary);
    dump_free(&slot->stack);
}

static void record(struct dump dump) {
    struct slot *own = slot_at(callgrind_slot());
    bool may_be_in_handler = false;
    if (!dump.text)
        ssrt_warn("some counts are lost: callgrind's dump did not fit in memory, or in the limit "
                  "on a file's size (ulimit -f)");
    for (struct part part = {0}; convert_next_part(dump.text, &part);) {
        if (is_recording)
            convert_part(&part, slot_at(part.slot)->thread);
        may_be_in_handler |= slot_at(part.slot) == own && part.summary != part.total;
    }
    for (struct part part = {0}; convert_next_part(dump.text, &part);)
        undo_last_correction(slot_at(part.slot));
    dump_free(&dump);
    if (may_be_in_handler)
        correct_this_dump(own);
    objects_end_dump();
}

/* Periodic points that fell due during the last dump have nothing between them. */
static void boundary(const struct format_anchor *at) {
    if (!is_instrumented || at->monotonic_ns < last_dump_ns)
        return;
    record(callgrind_dump_all());
    last_dump_ns = ssrt_monotonic_ns();
}

/* MPI loads libraries and runs threads when it starts and ends. In a graph of its own, that work
 * cannot be taken for the program's. */
static void mpi_boundary(void) {
    static uint64_t stage;
    if (!is_instrumented || !is_recording)
        return;
    record(callgrind_dump_all());
    ssrt_record_for_process(FORMAT_RECORD_IDEAL_STAGE,
                            &(struct format_ideal_stage_record){++stage});
}

static void thread_start(struct ssrt_recorder *recorder) {
    struct slot *slot = slot_at(callgrind_slot());
    if (slot->is_used && is_instrumented)
        record(callgrind_dump_thread());
    slot->is_used = true;
    slot->thread = recorder->thread;
}

static void apply_instrumentation(void) {
    is_instrumented = wants_counts;
    valgrind_request(is_instrumented ? CALLGRIND_INSTRUMENT : CALLGRIND_STOP_INSTRUMENTING, NULL,
                     NULL);
}

/* Callgrind aborts when a signal handler returns in which instrumentation was switched. A thread
 * that has blocked signals may be in one. Switching also turns counting on, which the lock had
 * turned off. */
static void instrument(bool wanted) {
    wants_counts = wanted;
    if (wanted == is_instrumented)
        return;
    if (*ssrt_signal_mask_outside_lock() & ~mask_at_start) {
        ssrt_thread_run_later(apply_instrumentation);
        return;
    }
    apply_instrumentation();
    valgrind_toggle_counting();
}

static bool start(const struct settings *settings) {
    is_recording = !settings->deferred;
    if (callgrind_connect())
        return true;
    ssrt_warn("the ", settings->type, " experiment needs a Valgrind that ssrun has started: run ",
              "ssrun -", settings->type, " without valgrind");
    return false;
}

static void started(void) {
    ssrt_lock();
    mask_at_start = *ssrt_signal_mask_outside_lock();
    instrument(is_recording);
    ssrt_unlock();
}

/* A suspension leaves the instrumentation on, because callgrind would forget the calls under way.
 */
static void suspend(bool suspended) {
    is_recording = !suspended;
    if (is_recording && !wants_counts)
        instrument(true);
}

static void stop(void) {
    is_recording = false;
    instrument(false);
}

static void after_fork(void) {
    memset(slots, 0, sizeof slots);
    objects_after_fork();
    valgrind_request(VALGRIND_COMMAND, "zero", NULL);
    instrument(wants_counts);
}

static void fatal_signal(int signal) {
    if (signal == SIGILL)
        ssrt_warn("the program died of an illegal instruction. If it runs without ssrun, Valgrind "
                  "lacks that instruction, as it does all of AVX-512 and SVE: build with "
                  "-march=x86-64-v3 (on Arm, -march=armv8-a) in place of -march=native");
}

SSRT_PRIVATE const struct ssrt_module ssrt_module_ideal = {.start = start,
                                                           .started = started,
                                                           .after_fork = after_fork,
                                                           .thread_start = thread_start,
                                                           .boundary = boundary,
                                                           .mpi_boundary = mpi_boundary,
                                                           .suspend = suspend,
                                                           .stop = stop,
                                                           .fatal_signal = fatal_signal};
