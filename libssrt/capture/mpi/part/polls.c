#include "libssrt/capture/mpi/part/polls.h"

#include "libssrt/capture/mpi/part/handles.h"

enum {
    DENSE_TICKS = 1024,  /* from one poll to the next */
    TIMED_FIRST = 50000, /* dense polls */
    UNTIMED = 32,        /* between two that are timed, on average */
    DOUBT_SHARE = 20,    /* the doubtful time may be one part in so many */
};

static void say_so(void) {
    static bool said;
    if (!__atomic_exchange_n(&said, true, __ATOMIC_RELAXED))
        ssrt_record_for_process(
            FORMAT_RECORD_WARNING,
            &(struct format_warning_record){format_text_of(
                "tests and probes failed in such quick succession that only some were timed: their "
                "counts are exact and their time is an estimate; -mpi_trace times them all")});
}

void polls_set_pace(struct poll_pace *pace, bool in_run, uint64_t ticks, uint64_t now) {
    uint64_t skipped = in_run ? pace->skipped : 0, window = now - pace->clock;
    bool dense = in_run && window < (skipped + 1) * DENSE_TICKS;
    if (dense) {
        uint64_t mean = (3 * pace->estimate + ticks) / 4, period = window / (skipped + 1);
        pace->estimate = mean < period ? mean : period;
        pace->dense++;
    } else if (skipped) {
        /* Nothing tells whether this time went inside a poll or between two. */
        pace->doubtful += window;
    }
    bool thin = dense && pace->dense >= TIMED_FIRST &&
                pace->doubtful * DOUBT_SHARE < now - pace->first_ticks;
    if (thin && !pace->untimed)
        say_so();
    /* A fixed number might always pass over the same polls of a loop. */
    pace->untimed = thin ? UNTIMED / 2 + (uint32_t)(handles_hash(now) >> 32) % UNTIMED : 0;
    pace->skipped = 0;
    pace->clock = now;
}
