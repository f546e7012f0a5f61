/* The io experiment records calls, bytes and time, by file and by stack. */
#include "libssrt/capture/io/call.h"
#include "libssrt/capture/io/files.h"
#include "libssrt/capture/io/requests.h"
#include "libssrt/capture/io/streams.h"
#include "libssrt/sdk/stack.h"

static bool start(const struct settings *settings) {
    (void)settings;
    ssrt_stacks_prepare();
    if (!streams_start())
        ssrt_warn("this C library's streams cannot be followed, so reads and writes through stdio "
                  "are not recorded");
    return true;
}

static void thread_start(struct ssrt_recorder *recorder) {
    struct call_thread *own = (struct call_thread *)recorder->state;
    own->recording_frame = 0;
    own->queue_length = 0;
}

/* The thread may have been cancelled in a call. */
static void thread_end(struct ssrt_recorder *recorder) {
    ssrt_series_under_way(recorder, FORMAT_STATE_IO_SERIES, 0);
}

static void after_fork(void) {
    files_after_fork();
    requests_after_fork();
}

SSRT_PRIVATE const struct ssrt_module ssrt_module_io = {
    .thread_size = sizeof(struct call_thread),
    .start = start,
    .after_fork = after_fork,
    .thread_start = thread_start,
    .thread_end = thread_end,
};
