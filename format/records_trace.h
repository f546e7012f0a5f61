/* The records of a trace, in the notation of records.h: types 48 to 63. The calls themselves are in
 * chunks of their own: see trace.h. */
#ifndef FORMAT_RECORDS_TRACE_H
#define FORMAT_RECORDS_TRACE_H

// clang-format off

/* Stream 0, once for each communicator that an operation names. `id` is not 0, is the same on all
 * members, and is never used again. The lists are written by format_members_put(); `remote` is
 * empty unless it is an intercommunicator. */
#define FORMAT_FIELDS_communicator(N, V, T, U, B) N(id) B(members) B(remote)

/* Stream 0: the trace reached `max_size` bytes, and the profile went on alone. */
#define FORMAT_FIELDS_trace_stop(N, V, T, U, B) V(ticks) N(max_size)

/* The sampler's stream, in a run that traces: when a sample was taken. */
#define FORMAT_FIELDS_sample(N, V, T, U, B) N(thread) V(ticks) N(stack) N(periods)

#define FORMAT_RECORDS_TRACE(X)                                                                    \
    X(48, COMMUNICATOR, communicator)                                                              \
    X(49, TRACE_STOP, trace_stop)                                                                  \
    X(50, SAMPLE, sample)

// clang-format on

#endif
