/* Hooks for POSIX asynchronous I/O. glibc's own threads make the transfers, where no hook sees
 * them. So a request is remembered when it is submitted, and counted when the program learns its
 * result. Its time is what the program spent in submitting it and in waiting for it. */
#include "libssrt/capture/io/requests.h"

#include "libssrt/capture/io/call.h"

#include <aio.h>
#include <string.h>

#define BOTH_FORMS(X, name) X(name) X(name##64)

// clang-format off
#define FUNCTIONS(X)                                                                               \
    BOTH_FORMS(X, aio_read) BOTH_FORMS(X, aio_write) BOTH_FORMS(X, aio_fsync)                      \
    BOTH_FORMS(X, lio_listio) BOTH_FORMS(X, aio_error) BOTH_FORMS(X, aio_return)                   \
    BOTH_FORMS(X, aio_suspend) BOTH_FORMS(X, aio_cancel)
// clang-format on

enum { FUNCTIONS(NEXT_INDEX) };
NEXT_DEFINE(static, FUNCTIONS)

_Static_assert(sizeof(struct aiocb) == sizeof(struct aiocb64), "one hook serves both forms");

struct request {
    struct call_event event;        /* its result is the size that was asked for */
    struct ssrt_recorder *recorder; /* whose stream holds the event's stack */
};

/* The requests under way. Any thread or signal handler may finish one, so the table has no lock. A
 * key is the address of the control block, and lies within REACH slots of its hash. */
enum { SLOTS = 1 << 16, REACH = 32, FREE = 0, BUSY = 1 };
static uintptr_t keys[SLOTS + REACH];
static struct request requests[SLOTS + REACH];
static bool any_submitted;

static bool claim(uintptr_t *key, uintptr_t expected) {
    return __atomic_compare_exchange_n(key, &expected, BUSY, false, __ATOMIC_ACQUIRE,
                                       __ATOMIC_RELAXED);
}

/* Returns the first slot within the block's reach that holds `wanted`, or NULL. */
static uintptr_t *find(const struct aiocb *block, uintptr_t wanted) {
    uintptr_t *first = keys + ssrt_table_hash((uintptr_t)block, 0) % SLOTS;
    for (uintptr_t *key = first; block && key < first + REACH; key++)
        if (__atomic_load_n(key, __ATOMIC_ACQUIRE) == wanted)
            return key;
    return NULL;
}

/* Records the request's event, with the time since `start` unless that is 0. Another thread cannot
 * use the submitter's stack, so it records the call site alone. */
static void record(struct request request, uint64_t start) {
    uint64_t now = ssrt_ticks();
    request.event.start = start && start < now ? start : now;
    request.event.end = now;
    request.event.ticks = now - request.event.start;
    if (request.recorder != ssrt_recorder(MODULE_IO))
        request.event.stack = (struct ssrt_stack){0};
    call_record(&request.event, -1);
}

/* Counts the request in that slot, unless another thread is faster. Without a `result`, the request
 * is taken to have moved all its bytes. */
static void finish(uintptr_t *key, uintptr_t block, const int64_t *result) {
    if (!key || !claim(key, block))
        return;
    struct request request = requests[key - keys];
    __atomic_store_n(key, FREE, __ATOMIC_RELEASE);
    if (result)
        request.event.result = *result;
    record(request, 0);
}

static void finish_with(const struct aiocb *block, int64_t result) {
    finish(find(block, (uintptr_t)block), (uintptr_t)block, &result);
}

/* glibc's aio_return only reads the block, so the program can still call it afterwards. */
static void finish_if_done(struct aiocb *block) {
    if (find(block, (uintptr_t)block) && NEXT(aio_error)(block) != EINPROGRESS)
        finish_with(block, NEXT(aio_return)(block));
}

/* Remembers a request. This comes before the real call, since a notification may finish the request
 * before that returns. */
static struct request begin(const struct call *call, const struct aiocb *block,
                            enum format_io_kind kind) {
    struct request request = {{.caller = call->caller, .kind = kind, .is_time_only = true}, NULL};
    if (!call->caller)
        return request;
    finish(find(block, (uintptr_t)block), (uintptr_t)block, NULL);
    request.event.start = request.event.end = ssrt_ticks();
    call_record(&request.event, block->aio_fildes);
    if (!request.event.file)
        return request;
    request.recorder = ssrt_recorder(MODULE_IO);
    request.event.is_time_only = false;
    request.event.result = kind == FORMAT_IO_SYNC ? 0 : (int64_t)block->aio_nbytes;
    __atomic_store_n(&any_submitted, true, __ATOMIC_RELAXED);
    for (uintptr_t *key; (key = find(block, FREE));)
        if (claim(key, FREE)) {
            requests[key - keys] = request;
            __atomic_store_n(key, (uintptr_t)block, __ATOMIC_RELEASE);
            return request;
        }
    record(request, 0);
    return request;
}

/* Gives the request the time from the start of the call until now. */
static void add_time(struct request request, const struct call *call) {
    if (call->caller)
        call_under_way(0);
    if (!call->caller || !request.recorder)
        return;
    request.event.result = 0;
    request.event.is_time_only = true;
    record(request, call->start);
}

static int submit(void *real, const long *arguments, struct aiocb *block, enum format_io_kind kind,
                  uintptr_t caller) {
    struct call call = call_begin(caller);
    struct request request = begin(&call, block, kind);
    int result = (int)next_call_untyped(real, arguments);
    add_time(request, &call);
    if (result < 0)
        finish_with(block, result);
    return result;
}

/* The call's time goes to the last request of the list. */
static int submit_list(void *real, const long *arguments, uintptr_t caller) {
    int mode = (int)arguments[0], count = (int)arguments[2];
    struct aiocb *const *blocks = (struct aiocb *const *)arguments[1];
    if (mode != LIO_WAIT && mode != LIO_NOWAIT)
        count = 0;
    struct call call = call_begin(caller);
    struct request last = {0};
    for (int i = 0; i < count; i++) {
        int operation = blocks[i] ? blocks[i]->aio_lio_opcode : LIO_NOP;
        if (operation == LIO_READ || operation == LIO_WRITE)
            last =
                begin(&call, blocks[i], operation == LIO_READ ? FORMAT_IO_READ : FORMAT_IO_WRITE);
    }
    int result = (int)next_call_untyped(real, arguments);
    add_time(last, &call);
    for (int i = 0; (mode == LIO_WAIT || result < 0) && i < count; i++)
        finish_if_done(blocks[i]);
    return result;
}

/* The call's time goes to the first request of the list that is still under way. */
static int suspend(void *real, const long *arguments, uintptr_t caller) {
    struct aiocb *const *blocks = (struct aiocb *const *)arguments[0];
    int count = (int)arguments[1];
    struct request first = {0};
    for (int i = 0; i < count && !first.recorder; i++) {
        uintptr_t *key = find(blocks[i], (uintptr_t)blocks[i]);
        struct request seen = key ? requests[key - keys] : first;
        __atomic_thread_fence(__ATOMIC_ACQUIRE);
        if (key && __atomic_load_n(key, __ATOMIC_RELAXED) == (uintptr_t)blocks[i])
            first = seen;
    }
    struct call call = call_begin(caller);
    int result = (int)next_call_untyped(real, arguments);
    add_time(first, &call);
    for (int i = 0; i < count; i++)
        finish_if_done(blocks[i]);
    return result;
}

#define HOOKS(name, ...) HOOK_UNTYPED(name, __VA_ARGS__) HOOK_UNTYPED(name##64, __VA_ARGS__)
#define BLOCK(index) ((struct aiocb *)arguments[index])

// clang-format off
HOOKS(aio_read, return submit(real, arguments, BLOCK(0), FORMAT_IO_READ, PRELOADED_CALLER);)
HOOKS(aio_write, return submit(real, arguments, BLOCK(0), FORMAT_IO_WRITE, PRELOADED_CALLER);)
HOOKS(aio_fsync, return submit(real, arguments, BLOCK(1), FORMAT_IO_SYNC, PRELOADED_CALLER);)
HOOKS(lio_listio, return submit_list(real, arguments, PRELOADED_CALLER);)
HOOKS(aio_suspend, return suspend(real, arguments, PRELOADED_CALLER);)

HOOKS(aio_error,
      int error = (int)next_call_untyped(real, arguments);
      if (error != EINPROGRESS)
          finish_with(BLOCK(0), NEXT(aio_return)(BLOCK(0)));
      return error;)

HOOKS(aio_return,
      long result = next_call_untyped(real, arguments);
      finish_with(BLOCK(0), result);
      return result;)

HOOKS(aio_cancel,
      int result = (int)next_call_untyped(real, arguments);
      if (result == AIO_CANCELED)
          finish_with(BLOCK(1), -1);
      return result;)
// clang-format on

/* Counts the requests whose results the program never asked for. Their blocks may be gone. */
__attribute__((destructor)) static void finish_all(void) {
    for (uintptr_t *key = keys; any_submitted && key < keys + SLOTS + REACH; key++) {
        uintptr_t block = __atomic_load_n(key, __ATOMIC_RELAXED);
        if (block > BUSY)
            finish(key, block, NULL);
    }
}

void requests_after_fork(void) {
    if (any_submitted)
        memset(keys, 0, sizeof keys);
    any_submitted = false;
}
