/* Defines the records of a trace, types 48 to 63, in the notation of records.h. The calls
 * themselves are in chunks of their own: see trace.h. */
#ifndef FORMAT_RECORDS_TRACE_H
#define FORMAT_RECORDS_TRACE_H

// clang-format off

/* Stream 0: a communicator, recorded once if any operation refers to it. `id` is not 0, is the same
 * on all members, and is never reused. format_members_put() writes the lists. `remote` is empty
 * except for an intercommunicator. */
#define FORMAT_FIELDS_communicator(N, V, T, U, B) N(id) B(members) B(remote)

/* Stream 0: the trace reached `max_size` bytes, and from then on only the profile was recorded. */
#define FORMAT_FIELDS_trace_stop(N, V, T, U, B) V(ticks) N(max_size)

/* The sampler's stream: the time of one sample. It is recorded only in a run that traces. */
#define FORMAT_FIELDS_sample(N, V, T, U, B) N(thread) V(ticks) N(stack) N(periods)

#define FORMAT_RECORDS_TRACE(X)                                                                    \
    X(48, COMMUNICATOR, communicator)                                                              \
    X(49, TRACE_STOP, trace_stop)                                                                  \
    X(50, SAMPLE, sample)

// clang-format on

#endif
