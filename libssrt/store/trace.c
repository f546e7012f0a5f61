#include "libssrt/store/trace.h"

#include "libssrt/base/process.h"
#include "libssrt/base/settings.h"
#include "libssrt/store/file.h"
#include "libssrt/store/log.h"

enum { SMALLEST_CHUNK = 2 * FORMAT_TRACE_ROOM, FIRST_CHUNK = 4096, LARGEST_CHUNK = 128 << 10 };

/* Returns the size of the next chunk, or 0 if -max-size leaves no room for one. */
static size_t next_size(const struct ssrt_log *log) {
    size_t size = log->next_size ? log->next_size : FIRST_CHUNK;
    uint64_t most = experiment_settings.max_size;
    if (most && most - process->trace_bytes < size)
        size = (most - process->trace_bytes) / FORMAT_ALIGN * FORMAT_ALIGN;
    return size < SMALLEST_CHUNK ? 0 : size;
}

static void stop(void) {
    if (process->trace_stopped)
        return;
    process->trace_stopped = true;
    ssrt_record_for_process(FORMAT_RECORD_TRACE_STOP,
                            &(struct format_trace_stop_record){ssrt_ticks_since_start(ssrt_ticks()),
                                                               experiment_settings.max_size});
}

static struct ssrt_recorder *recorder_of(struct format_trace_writer *writer) {
    return (struct ssrt_recorder *)((char *)writer - offsetof(struct ssrt_recorder, trace));
}

/* Removes itself while the process has not ended. It does so before it looks, or it could undo a
 * trace_seal() that another thread makes in between. */
static void keep_sealed(struct format_trace_writer *writer) {
    __atomic_store_n(&writer->published, NULL, __ATOMIC_RELAXED);
    __atomic_thread_fence(__ATOMIC_SEQ_CST);
    if (log_seal_if_ended(&recorder_of(writer)->trace_log))
        __atomic_store_n(&writer->published, keep_sealed, __ATOMIC_RELAXED);
}

void trace_seal(struct ssrt_recorder *recorder) {
    __atomic_store_n(&recorder->trace.published, keep_sealed, __ATOMIC_SEQ_CST);
    log_seal(&recorder->trace_log);
}

static struct format_chunk *refill(struct format_trace_writer *writer) {
    struct ssrt_recorder *recorder = recorder_of(writer);
    struct ssrt_log *log = &recorder->trace_log;
    if (!process_owns(recorder))
        return NULL;
    ssrt_lock();
    size_t size = next_size(log);
    struct format_chunk *chunk = size ? file_chunk(FORMAT_CHUNK_TRACE, recorder->trace_type,
                                                   recorder->log.stream, size - sizeof *chunk)
                                      : NULL;
    if (chunk) {
        /* Detach the writer from the old chunk before releasing it. A signal handler that runs once
         * the lock is released may jump out, and never return to the writer. */
        writer->chunk = NULL;
        writer->limit = 0;
        trace_seal(recorder);
        if (log->chunk)
            file_release(log->chunk);
        log->chunk = chunk;
        log->next_size = (uint32_t)(2 * size < LARGEST_CHUNK ? 2 * size : LARGEST_CHUNK);
        process->trace_bytes += size;
    } else if (!size) {
        stop();
    }
    ssrt_unlock();
    return chunk;
}

void trace_thread_start(struct ssrt_recorder *recorder) {
    format_trace_begin(&recorder->trace, recorder->log.stream, recorder->thread, refill);
}
