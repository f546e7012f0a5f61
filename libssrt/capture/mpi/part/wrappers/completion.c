/* The wrappers of the calls that complete requests.
 *
 * The library overwrites the handles of completed requests, so they are saved before the call. If
 * several threads may be in MPI at once, their entries are saved too, because another thread can
 * get a completed handle immediately. */
#include "libssrt/capture/mpi/part/polls.h"
#include "libssrt/capture/mpi/part/requests.h"
#include "libssrt/capture/mpi/part/scratch.h"
#include "libssrt/capture/mpi/part/wrapper.h"

/* The requests of one call, as they were before the call. */
struct batch {
    int count; /* 0 if the requests are not tracked */
    MPI_Request *handles;
    struct request *copies; /* NULL if only one thread at a time is in MPI */
    MPI_Status *statuses;   /* the program's array, or ours if it ignores statuses */
};

SSRT_INLINE void save(struct request *copy, const struct request *request) {
    if (request)
        *copy = *request;
    else
        copy->started_ticks = 0;
}

SSRT_INLINE void clear_if_still(uint64_t *ticks, uint64_t started, bool contended) {
    if (contended)
        __atomic_compare_exchange_n(ticks, &started, 0, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED);
    else
        *ticks = 0;
}

SSRT_INLINE void complete_as(struct call *call, struct request *request, const struct request *copy,
                             const struct operation *operation, const MPI_Status *status) {
    const struct request *was = copy ? copy : request;
    uint64_t started = was->started_ticks;
    /* A start after this call began belongs to a new request, which a callback created with the
     * same handle. */
    if (!SSRT_LIKELY(started) || (!copy && !SSRT_LIKELY(started <= call->start)))
        return;
    if (status)
        request_finished(call, was, operation, status);
    else if (was->number)
        call_trace(call, (struct format_trace_operation){.kind = FORMAT_TRACE_ABANDONED,
                                                         .request = was->number});
    clear_if_still(&was->published->step.ticks, started, copy);
    clear_if_still(&request->started_ticks, started, copy);
}

/* Whether this is a receive that named its sender and has got its message. */
SSRT_INLINE bool is_plain_receive(const struct operation *operation, const MPI_Status *status) {
    return SSRT_LIKELY(operation->kind == OPERATION_RECEIVE) && SSRT_LIKELY(operation->peer >= 0) &&
           SSRT_LIKELY(!operation->size_known) && status && SSRT_LIKELY(!status_cancelled(status));
}

/* Records that a request completed. `request` is its entry, or NULL if it has none. `copy` comes
 * from save(), or is NULL. `status` is NULL if the request failed. */
SSRT_INLINE void complete(struct call *call, struct request *request, const struct request *copy,
                          const MPI_Status *status) {
    if (!SSRT_LIKELY(request))
        return;
    const struct operation *own = &request->operation;
    /* The most usual case gets code of its own, from which the compiler drops the other cases. */
    if (call->is_fast && SSRT_LIKELY(!copy) && is_plain_receive(own, status))
        complete_as(
            call, request, NULL,
            &(struct operation){.kind = OPERATION_RECEIVE, .peer = own->peer, .comm = own->comm},
            status);
    else
        complete_as(call, request, copy, copy ? &copy->operation : own, status);
}

/* Marks in the file a request that the thread waits for. Returns false if it is not tracked. */
SSRT_INLINE bool mark_one(MPI_Request handle, const struct request *request, uint64_t awaited) {
    if (SSRT_LIKELY(request && request->started_ticks)) {
        request->published->awaited = awaited;
        return true;
    }
    return (request && (request->persistent || request->shared)) || handle == library.no_request ||
           request_is_shared(handle);
}

SSRT_INLINE bool mark(const MPI_Request *handles, int count, uint64_t awaited) {
    bool known = true;
    for (int i = 0; handles && i < count; i++)
        known &= mark_one(handles[i], request_entry(handles[i], false), awaited);
    return known;
}

/* Publishes a waiting call. If it includes a request that is not tracked, it is published without
 * any requests. */
SSRT_INLINE void publish_wait(struct call *call, enum format_mpi_kind kind, bool all_marked) {
    call_publish(call, (struct format_mpi_current){.step = call_step(call, kind, 0, 0, 0),
                                                   .detail = all_marked ? call->start : 0});
}

SSRT_INLINE bool is_measured_wait(const struct call *call) {
    return SSRT_LIKELY(call->recorder) && !(call_classes[call->id] & CLASS_POLLS);
}

SSRT_INLINE void await(struct call *call, enum format_mpi_kind kind, const MPI_Request *handles,
                       int count) {
    if (is_measured_wait(call))
        publish_wait(call, kind, mark(handles, count, call->start));
}

/* Handles a call that completed nothing: a failed test, or any call on null requests only. */
SSRT_INLINE void found_nothing(struct call *call, const MPI_Request *handles, int count) {
    struct format_mpi_polls *polls =
        call_classes[call->id] & CLASS_POLLS ? poll_failed(call) : NULL;
    if (polls && !mark(handles, count, polls->awaited))
        polls->flags |= FORMAT_MPI_POLLS_OTHER;
}

/* Saves the requests before the call. `statuses` is the program's array. If it is
 * MPI_STATUSES_IGNORE, the batch provides one. */
SSRT_INLINE struct batch batch_begin(const struct call *call, struct scratch *scratch, int count,
                                     const MPI_Request *handles, MPI_Status *statuses) {
    struct batch batch = {.statuses = statuses};
    /* Most polls test one request. */
    if (call->is_fast && call_classes[call->id] & CLASS_POLLS && SSRT_LIKELY(count == 1) &&
        SSRT_LIKELY(handles && library.one_at_a_time && statuses != MPI_STATUSES_IGNORE)) {
        MPI_Request *handle = scratch_take(scratch, call, sizeof(MPI_Request));
        *handle = *handles;
        return (struct batch){.count = 1, .handles = handle, .statuses = statuses};
    }
    size_t n = call->recorder && handles && count > 0 ? (size_t)count : 0;
    size_t copies_size = library.one_at_a_time ? 0 : n * sizeof(struct request);
    size_t statuses_size = statuses == MPI_STATUSES_IGNORE ? n * sizeof(MPI_Status) : 0;
    char *memory =
        scratch_take(scratch, call, copies_size + statuses_size + n * sizeof(MPI_Request));
    if (!memory)
        return batch;
    batch.count = count;
    batch.copies = copies_size ? (struct request *)memory : NULL;
    batch.statuses = statuses_size ? (MPI_Status *)(memory + copies_size) : statuses;
    batch.handles = (MPI_Request *)(memory + copies_size + statuses_size);
    for (size_t i = 0; i < n; i++) {
        batch.handles[i] = handles[i];
        if (batch.copies)
            save(&batch.copies[i], request_entry(handles[i], false));
    }
    return batch;
}

SSRT_INLINE void batch_complete(struct call *call, const struct batch *batch, int index,
                                const MPI_Status *status) {
    if ((unsigned)index < (unsigned)batch->count)
        complete(call, request_entry(batch->handles[index], false),
                 batch->copies ? &batch->copies[index] : NULL, status);
}

static bool is_in_status(int result) {
    int class = result;
    if (result != MPI_ERR_IN_STATUS)
        library.Error_class(result, &class);
    return class == MPI_ERR_IN_STATUS;
}

/* After a failed call, ends the requests that the library has released. */
SSRT_INLINE void batch_failed(struct call *call, const struct batch *batch,
                              const MPI_Request *handles) {
    for (int i = 0; i < batch->count; i++)
        if (handles[i] == library.no_request)
            batch_complete(call, batch, i, NULL);
}

/* Ends the `done` requests that have a status. They are those listed in `indices`, or the first
 * ones if that is NULL. */
SSRT_INLINE void batch_end(struct call *call, const struct batch *batch, int result, int done,
                           const int *indices) {
    for (int i = 0; i < done; i++) {
        const MPI_Status *status = &batch->statuses[i];
        int error = SSRT_LIKELY(result == MPI_SUCCESS) ? MPI_SUCCESS : status->MPI_ERROR;
        if (error != MPI_ERR_PENDING)
            batch_complete(call, batch, indices ? indices[i] : i,
                           error == MPI_SUCCESS ? status : NULL);
    }
}

// clang-format off

/* `done` is evaluated only if the call succeeded. */
#define WRAP_ONE(name, parameters, arguments, handle_before, done, released)                       \
    WRAP_MAY_POLL(name, parameters, arguments,                                                     \
        (NEED_STATUS(status);                                                                      \
         MPI_Request before = handle_before;                                                       \
         struct request *request = request_entry(before, false);                                   \
         struct request saved, *copy = SSRT_LIKELY(library.one_at_a_time) ? NULL : &saved;         \
         if (copy)                                                                                 \
             save(copy, request);                                                                  \
         if (is_measured_wait(&call))                                                              \
             publish_wait(&call, FORMAT_MPI_WAIT_ALL, mark_one(before, request, call.start))),     \
        done,                                                                                      \
        (if (is_measured_wait(&call) || ((done) && before != library.no_request))                  \
             complete(&call, request, copy, status);                                               \
         else                                                                                      \
             found_nothing(&call, &before, 1)),                                                    \
        (if (call.recorder && (released))                                                          \
             complete(&call, request, copy, NULL)), )

#define WRAP_ANY(name, parameters, arguments, done)                                                \
    WRAP_MAY_POLL(name, parameters, arguments,                                                     \
        (NEED_STATUS(status);                                                                      \
         struct scratch scratch;                                                                   \
         struct batch batch = batch_begin(&call, &scratch, count, handles, status);                \
         await(&call, FORMAT_MPI_WAIT_ANY, handles, count)),                                       \
        done,                                                                                      \
        (if (count > 0 && (done) && *index != MPI_UNDEFINED)                                       \
             batch_complete(&call, &batch, *index, status);                                        \
         else                                                                                      \
             found_nothing(&call, handles, count)),                                                \
        (batch_failed(&call, &batch, handles)),                                                    \
        scratch_return(&scratch))

#define WRAP_MANY(name, kind, parameters, arguments, done, indices)                                \
    WRAP_MAY_POLL(name, parameters, arguments,                                                     \
        (struct scratch scratch;                                                                   \
         struct batch batch = batch_begin(&call, &scratch, count, handles, statuses);              \
         statuses = batch.statuses;                                                                \
         await(&call, kind, handles, count)),                                                      \
        (done) > 0,                                                                                \
        (if ((done) <= 0)                                                                          \
             found_nothing(&call, handles, count);                                                 \
         else if (batch.count)                                                                     \
             batch_end(&call, &batch, MPI_SUCCESS, done, indices)),                                \
        (if (batch.count && is_in_status(result))                                                  \
             batch_end(&call, &batch, result, done, indices);                                      \
         else                                                                                      \
             batch_failed(&call, &batch, handles)),                                                \
        scratch_return(&scratch))

#define GIVEN(handle) (handle ? *handle : library.no_request)

WRAP_ONE(Wait, (MPI_Request *handle, MPI_Status *status), (handle, status), GIVEN(handle), true,
         GIVEN(handle) != before)
WRAP_ONE(Test, (MPI_Request *handle, int *flag, MPI_Status *status), (handle, flag, status),
         GIVEN(handle), *flag, GIVEN(handle) != before)
WRAP_ONE(Request_get_status, (MPI_Request handle, int *flag, MPI_Status *status),
         (handle, flag, status), handle, *flag, false)

WRAP_ANY(Waitany, (int count, MPI_Request handles[], int *index, MPI_Status *status),
         (count, handles, index, status), true)
WRAP_ANY(Testany, (int count, MPI_Request handles[], int *index, int *flag, MPI_Status *status),
         (count, handles, index, flag, status), *flag)

WRAP_MANY(Waitall, FORMAT_MPI_WAIT_ALL, (int count, MPI_Request handles[], MPI_Status *statuses),
          (count, handles, statuses), count, NULL)
WRAP_MANY(Testall, FORMAT_MPI_WAIT_ALL,
          (int count, MPI_Request handles[], int *flag, MPI_Status *statuses),
          (count, handles, flag, statuses), *flag || result != MPI_SUCCESS ? count : 0, NULL)
WRAP_MANY(Waitsome, FORMAT_MPI_WAIT_ANY,
          (int count, MPI_Request handles[], int *done, int indices[], MPI_Status *statuses),
          (count, handles, done, indices, statuses), *done, indices)
WRAP_MANY(Testsome, FORMAT_MPI_WAIT_ANY,
          (int count, MPI_Request handles[], int *done, int indices[], MPI_Status *statuses),
          (count, handles, done, indices, statuses), *done, indices)

WRAP_ANY(Request_get_status_any,
         (int count, const MPI_Request handles[], int *index, int *flag, MPI_Status *status),
         (count, handles, index, flag, status), *flag)
WRAP_MANY(Request_get_status_all, FORMAT_MPI_WAIT_ALL,
          (int count, const MPI_Request handles[], int *flag, MPI_Status *statuses),
          (count, handles, flag, statuses), *flag || result != MPI_SUCCESS ? count : 0, NULL)
WRAP_MANY(Request_get_status_some, FORMAT_MPI_WAIT_ANY,
          (int count, const MPI_Request handles[], int *done, int indices[], MPI_Status *statuses),
          (count, handles, done, indices, statuses), *done, indices)
// clang-format on
