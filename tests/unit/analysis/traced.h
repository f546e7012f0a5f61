/* Loads the trace of a forged job, and holds it to the job's own truth. */
#ifndef TESTS_UNIT_ANALYSIS_TRACED_H
#define TESTS_UNIT_ANALYSIS_TRACED_H

#include "analysis/trace/visit.h"
#include "tests/forge/job.h"
#include "tests/unit/analysis/generated.h"

static inline const struct trace *traced_load(struct profile *profile, const char *calipers) {
    generated_load(profile, calipers, (struct profile_options){.trace = TRACE_REQUIRED});
    return profile->trace;
}

static inline void traced_visit(const struct trace *trace, struct trace_visitor visitor) {
    struct error error;
    if (!trace_visit(trace, &visitor, &error))
        fail_msg("%s", error.text);
}

/* How far the times of the messages are from the true ones: the least and the most. */
struct traced_errors {
    const struct forge_job *job;
    uint64_t messages;
    int64_t least, most, shortest;
};

static inline void traced_compare(void *context, const struct trace_message *message) {
    struct traced_errors *errors = context;
    assert_in_range(message->bytes, 0, errors->job->messages.count - 1);
    const struct forge_message *truth = &errors->job->messages.items[message->bytes];
    assert_int_equal(message->from->process->rank, truth->from);
    assert_int_equal(message->to->process->rank, truth->to);
    const int64_t differences[] = {message->sent - truth->sent,
                                   message->received - truth->received};
    for (size_t i = 0; i < 2; i++) {
        errors->least = differences[i] < errors->least ? differences[i] : errors->least;
        errors->most = differences[i] > errors->most ? differences[i] : errors->most;
    }
    if (message->received - message->sent < errors->shortest)
        errors->shortest = message->received - message->sent;
    errors->messages++;
}

static inline struct traced_errors traced_errors(const struct trace *trace,
                                                 const struct forge_job *job) {
    struct traced_errors errors = {job, 0, INT64_MAX, INT64_MIN, INT64_MAX};
    traced_visit(trace, (struct trace_visitor){&errors, .message = traced_compare});
    return errors;
}

static inline int64_t traced_waited(const struct trace *trace, enum wait_kind kind, int rank,
                                    int cause) {
    int64_t time = 0;
    struct table waits = trace_waits(trace);
    rows_each (const struct wait_row, wait, &waits.rows)
        if (wait->kind == kind && wait->keys.process->rank == rank && wait->cause->rank == cause)
            time += wait->time;
    table_free(&waits);
    return time;
}

static inline void traced_all_matched(const struct trace *trace, const struct forge_job *job) {
    assert_int_equal(trace->counts.matched, job->messages.count);
    assert_int_equal(trace->counts.collectives, job->collectives);
    assert_int_equal(trace->counts.cancelled, job->cancelled);
    assert_int_equal(trace->unmatched.rows.count, 0);
    assert_int_equal(trace->counts.backwards, 0);
}

#endif
