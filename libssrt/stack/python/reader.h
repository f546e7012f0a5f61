/* Reads the interpreter's memory through pointers that may be stale. Async-signal-safe.
 *
 * Each page is probed once in a walk, and then read directly. That is enough because a thread has
 * stale pointers only while it changes its frames. It holds the GIL then, so no other thread is
 * releasing Python's memory. The one exception is the main thread when it shuts Python down: it may
 * unmap the frames of any other at any moment. Those are therefore copied by the kernel. */
#ifndef LIBSSRT_STACK_PYTHON_READER_H
#define LIBSSRT_STACK_PYTHON_READER_H

#include "libssrt/sdk/recorder.h"
#include "libssrt/stack/image.h"
#include "libssrt/stack/peek.h"
#include "libssrt/stack/python/layout.h"

#include <string.h>

enum { READER_PAGES = 64 };

/* In place of a reader, NULL means that the pointers are known to be valid. */
struct reader {
    uintptr_t readable[READER_PAGES]; /* the last byte of each page that was probed */
    bool copies_frames;
    struct span copied;
    uintptr_t copy[(PEEK_PAGE + FRAME_SIZE_MAX) / sizeof(uintptr_t)];
};

static inline void reader_begin(struct reader *reader, bool is_main_thread) {
    memset(reader->readable, 0, sizeof reader->readable);
    reader->copies_frames = !is_main_thread;
    reader->copied = (struct span){0, 0};
}

/* Whether the first `size` bytes of an object can be read. */
SSRT_INLINE bool reader_has(struct reader *reader, uintptr_t object, size_t size) {
    if (object < PEEK_PAGE || object % sizeof object || object + size < object)
        return false;
    for (uintptr_t page = peek_page_of(object); reader && page < object + size; page += PEEK_PAGE) {
        uintptr_t *known = &reader->readable[page / PEEK_PAGE % READER_PAGES];
        if (*known != page + PEEK_PAGE - 1 && !ssrt_readable(page))
            return false;
        *known = page + PEEK_PAGE - 1;
    }
    return true;
}

/* Returns the address at which to read a frame until the next call, or 0 if it cannot be read. A
 * copy starts at the frame's page, since the callers' frames usually lie just below. */
SSRT_INLINE uintptr_t reader_frame(struct reader *reader, uintptr_t frame, size_t size) {
    if (!reader || !reader->copies_frames)
        return reader_has(reader, frame, size) ? frame : 0;
    if (!reader_has(NULL, frame, size))
        return 0;
    if (frame < reader->copied.start || frame + size > reader->copied.end) {
        struct span wanted = {peek_page_of(frame), frame + size};
        reader->copied.end = 0;
        if (!peek(wanted.start, reader->copy, wanted.end - wanted.start))
            return 0;
        reader->copied = wanted;
    }
    return (uintptr_t)reader->copy + (frame - reader->copied.start);
}

/* These read a member of an object that is known to be readable. */
SSRT_INLINE uintptr_t member_word(uintptr_t object, size_t offset) {
    return *(const volatile uintptr_t *)(object + offset);
}

SSRT_INLINE int32_t member_int(uintptr_t object, size_t offset) {
    return *(const volatile int32_t *)(object + offset);
}

SSRT_INLINE uint8_t member_byte(uintptr_t object, size_t offset) {
    return *(const volatile uint8_t *)(object + offset);
}

/* Returns 0 if the member cannot be read. */
SSRT_INLINE uintptr_t reader_word(struct reader *reader, uintptr_t object, size_t offset) {
    return reader_has(reader, object, offset + sizeof object) ? member_word(object, offset) : 0;
}

#endif
