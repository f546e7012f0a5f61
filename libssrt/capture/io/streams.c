#include "libssrt/capture/io/streams.h"

#include "libssrt/capture/io/call.h"
#include "libssrt/capture/io/files.h"
#include "libssrt/sdk/stdio_slots.h"

// clang-format off
#define FUNCTIONS(X)                                                                               \
    X(fopen) X(fopen64) X(freopen) X(freopen64) X(tmpfile) X(tmpfile64) X(pclose)
// clang-format on

enum { FUNCTIONS(NEXT_INDEX) };
NEXT_DEFINE(static, FUNCTIONS)

static struct stdio_slots original;

static ssize_t stream_read(FILE *stream, void *data, ssize_t size) {
    struct call call = call_begin(PRELOADED_CALLER);
    ssize_t result = original.read(stream, data, size);
    call_end(&call, FORMAT_IO_READ, stream->_fileno, result);
    return result;
}

/* On failure glibc's function returns the bytes written so far, not -1, so writing nothing counts
 * as the error. */
static ssize_t stream_write(FILE *stream, const void *data, ssize_t size) {
    struct call call = call_begin(PRELOADED_CALLER);
    ssize_t result = original.write(stream, data, size);
    call_end(&call, FORMAT_IO_WRITE, stream->_fileno, size && !result ? -1 : result);
    return result;
}

static off64_t stream_seek(FILE *stream, off64_t to, int whence) {
    struct call call = call_begin(PRELOADED_CALLER);
    off64_t result = original.seek(stream, to, whence);
    call_end(&call, FORMAT_IO_SEEK, stream->_fileno, result);
    return result;
}

static int stream_close(FILE *stream) {
    int descriptor = stream->_fileno;
    struct call call = call_begin_close(PRELOADED_CALLER, descriptor);
    int result = original.close(stream);
    call_end(&call, FORMAT_IO_CLOSE, descriptor, result);
    return result;
}

bool streams_start(void) {
    static const struct stdio_slots wrappers = {
        .read = stream_read, .write = stream_write, .seek = stream_seek, .close = stream_close};
    return stdio_slots_wrap(&wrappers, &original);
}

#define OPEN_HOOK(name, parameters, ...)                                                           \
    HOOK FILE *name parameters {                                                                   \
        __auto_type real = NEXT(name);                                                             \
        struct call call = call_begin(PRELOADED_CALLER);                                           \
        FILE *stream = real(__VA_ARGS__);                                                          \
        call_end(&call, FORMAT_IO_OPEN, stream ? stream->_fileno : -1, stream ? 0 : -1);           \
        return stream;                                                                             \
    }

OPEN_HOOK(fopen, (const char *path, const char *mode), path, mode)
OPEN_HOOK(fopen64, (const char *path, const char *mode), path, mode)
OPEN_HOOK(freopen, (const char *path, const char *mode, FILE *old), path, mode, old)
OPEN_HOOK(freopen64, (const char *path, const char *mode, FILE *old), path, mode, old)
OPEN_HOOK(tmpfile, (void), )
OPEN_HOOK(tmpfile64, (void), )

/* A stream from popen has its own close function, which is not wrapped. It may flush first, so the
 * descriptor is forgotten afterwards. */
HOOK int pclose(FILE *stream) {
    int descriptor = stream->_fileno, status = NEXT(pclose)(stream);
    files_forget(descriptor);
    return status;
}
