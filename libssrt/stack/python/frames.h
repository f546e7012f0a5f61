/* Reads a thread's Python frames, and merges them with its native ones. It takes no GIL and calls
 * nothing in the interpreter. Async-signal-safe. Call it only if interpreter_is_known(). */
#ifndef LIBSSRT_STACK_PYTHON_FRAMES_H
#define LIBSSRT_STACK_PYTHON_FRAMES_H

#include "libssrt/stack/python/code.h"
#include "libssrt/stack/python/interpreter.h"
#include "libssrt/stack/walk.h"

/* One recorder's state. It starts zeroed. */
struct python_frames {
    uintptr_t thread; /* the PyThreadState of the recorder's thread when it last asked, or 0 */
    struct reader reader;
    struct code_cache cache;
    unsigned count;
    uint64_t frames[WALK_FRAMES_MAX]; /* the result, innermost first */
    /* For each frame, an address in the C frame of the evaluator that runs it. */
    uintptr_t anchors[WALK_FRAMES_MAX];
    uint64_t merged[2 * WALK_FRAMES_MAX];
};

/* Updates `thread`, on the recorder's own thread. */
static inline void python_note_thread(struct python_frames *python) {
    python->thread = interpreter_thread(python->thread);
}

/* Takes a walk that went as far as it could and ended as `end` says. Makes its frames the merged
 * ones, of which it keeps `walk->depth` beside the interpreter's own, and returns how they end. If
 * the interpreter is halfway through a change of its frames, there are only the native ones. */
enum format_stack_end python_merge(struct python_frames *python, struct ssrt_recorder *recorder,
                                   struct walk *walk, enum format_stack_end end);

/* Puts one native frame and then all the Python frames into `frames`. */
void python_below(struct python_frames *python, struct ssrt_recorder *recorder, uint64_t native);

/* Puts up to `depth` frames into `frames`, from the innermost one that is not in a library. This
 * is only for a call that a binding made for Python code. The frames are then valid, so it makes no
 * system call. */
void python_site(struct python_frames *python, struct ssrt_recorder *recorder, unsigned depth);

#endif
