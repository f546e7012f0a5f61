#include "libssrt/capture/mpi/part/polls.h"

#include "libssrt/capture/mpi/part/handles.h"

enum {
    DENSE_TICKS = 1024,          /* polls that are closer than this are dense */
    TIMED_FIRST = 50000,         /* so many dense polls are timed before any is skipped */
    UNTIMED = 64,                /* the mean number of untimed polls between timed ones */
    UNEXPLAINED_SHARE = 20,      /* unexplained pauses may take 1/20 of the time, */
    UNEXPLAINED_TICKS = 1 << 25, /* and this much more, for a pause early in the run */
};

static void warn_of_estimate(void) {
    static bool said;
    if (!__atomic_load_n(&said, __ATOMIC_RELAXED) &&
        !__atomic_exchange_n(&said, true, __ATOMIC_RELAXED))
        ssrt_record_for_process(
            FORMAT_RECORD_WARNING,
            &(struct format_warning_record){format_text_of(
                "tests and probes failed in such quick succession that only some were timed: their "
                "counts are exact and their time is an estimate; -mpi_trace times them all")});
}

void polls_update_timing(struct poll_timing *timing, bool in_run, uint64_t ticks, uint64_t now) {
    if (timing->skipped)
        warn_of_estimate();
    timing->untimed_ticks += timing->skipped * timing->estimate;
    uint64_t skipped = in_run ? timing->skipped : 0, window = now - timing->clock;
    bool dense = in_run && window < (skipped + 1) * DENSE_TICKS;
    if (dense) {
        uint64_t mean = (3 * timing->estimate + ticks) / 4, period = window / (skipped + 1);
        timing->estimate = mean < period ? mean : period;
        timing->dense++;
    } else if (skipped) {
        /* There was a pause, and nothing shows whether it was inside an untimed poll or between
         * two. */
        timing->unexplained += window;
    }
    bool thin =
        dense && timing->dense >= TIMED_FIRST &&
        timing->unexplained < (now - timing->first_ticks) / UNEXPLAINED_SHARE + UNEXPLAINED_TICKS;
    /* The number varies, because a fixed one might always skip the same polls of a loop. */
    timing->untimed = thin ? UNTIMED / 2 + (uint32_t)(handles_hash(now) >> 32) % UNTIMED : 0;
    timing->skipped = 0;
    timing->clock = now;
}
