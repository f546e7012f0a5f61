#include "libssrt/capture/io/streams.h"

#include "libssrt/capture/io/call.h"
#include "libssrt/capture/io/files.h"

#include <dlfcn.h>
#include <link.h>
#include <stdio.h>
#include <sys/auxv.h>
#include <sys/mman.h>

// clang-format off
#define FUNCTIONS(X)                                                                               \
    X(fopen) X(fopen64) X(freopen) X(freopen64) X(tmpfile) X(tmpfile64) X(pclose)
// clang-format on

enum { FUNCTIONS(NEXT_INDEX) };
NEXT_DEFINE(static, FUNCTIONS)

/* The end of glibc's struct _IO_jump_t, and how many words precede it. */
struct jumps {
    ssize_t (*read)(FILE *, void *, ssize_t);
    ssize_t (*write)(FILE *, const void *, ssize_t);
    off64_t (*seek)(FILE *, off64_t, int);
    int (*close)(FILE *);
};

/* The tables of wide streams and of popen's lie within REACH bytes of the exported one. */
enum { JUMPS_OFFSET = 14, REACH = 8192 };

static struct jumps original;

static ssize_t stream_read(FILE *stream, void *data, ssize_t size) {
    struct call call = call_begin(PRELOADED_CALLER);
    ssize_t result = original.read(stream, data, size);
    call_end(&call, FORMAT_IO_READ, stream->_fileno, result);
    return result;
}

/* It gives the bytes that were written before a failure. */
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

struct segments {
    uintptr_t address;
    uintptr_t start, end;             /* of the segment that holds it */
    uintptr_t relro_start, relro_end; /* the part that the loader made read-only */
};

static int find_segments(struct dl_phdr_info *object, size_t size, void *result) {
    (void)size;
    struct segments *found = result;
    found->relro_start = found->relro_end = 0;
    for (const ElfW(Phdr) *at = object->dlpi_phdr; at < object->dlpi_phdr + object->dlpi_phnum;
         at++) {
        uintptr_t start = object->dlpi_addr + at->p_vaddr, end = start + at->p_memsz;
        if (at->p_type == PT_GNU_RELRO) {
            found->relro_start = start;
            found->relro_end = end;
        } else if (at->p_type == PT_LOAD && at->p_flags & PF_W && found->address >= start &&
                   found->address < end) {
            found->start = start;
            found->end = end;
        }
    }
    return found->end != 0;
}

static void replace(struct jumps *jumps) {
    jumps->read = stream_read;
    jumps->write = stream_write;
    if (jumps->seek == original.seek)
        jumps->seek = stream_seek;
    if (jumps->close == original.close)
        jumps->close = stream_close;
}

/* glibc accepts no table but its own, so these are changed in place. */
bool streams_start(void) {
    void **exported = dlsym(RTLD_NEXT, "_IO_file_jumps");
    struct segments libc = {.address = (uintptr_t)exported};
    if (!exported || !dl_iterate_phdr(find_segments, &libc))
        return false;
    original = *(struct jumps *)(exported + JUMPS_OFFSET);
    if ((void *)original.read != dlsym(RTLD_NEXT, "_IO_file_read"))
        return false;

    uintptr_t page_mask = -getauxval(AT_PAGESZ), locked = libc.relro_start & page_mask;
    size_t locked_size = (libc.relro_end & page_mask) - locked;
    if (sys(mprotect, locked, locked_size, PROT_READ | PROT_WRITE) != 0)
        return false;
    uintptr_t first = libc.address - libc.start < REACH ? libc.start : libc.address - REACH;
    uintptr_t last = libc.end - libc.address < REACH ? libc.end : libc.address + REACH;
    for (uintptr_t at = first & -sizeof(void *); at + sizeof original <= last;
         at += sizeof(void *)) {
        struct jumps *jumps = (struct jumps *)at;
        if (jumps->read == original.read && jumps->write == original.write)
            replace(jumps);
    }
    sys(mprotect, locked, locked_size, PROT_READ);
    return true;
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

/* Such a stream is closed by a function of its own, which may flush first. */
HOOK int pclose(FILE *stream) {
    int descriptor = stream->_fileno, status = NEXT(pclose)(stream);
    files_forget(descriptor);
    return status;
}
