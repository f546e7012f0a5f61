/* Finds the CPython interpreter in the process, and a thread's state in it. Nothing here calls the
 * interpreter. Everything but interpreter_start() is async-signal-safe. */
#ifndef LIBSSRT_STACK_PYTHON_INTERPRETER_H
#define LIBSSRT_STACK_PYTHON_INTERPRETER_H

#include "libssrt/stack/objects.h"
#include "libssrt/stack/python/layout.h"
#include "libssrt/stack/python/reader.h"

enum { INTERPRETER_BINDINGS_MAX = 8 };

/* It changes under the runtime's lock. */
extern struct interpreter {
    const struct python_layout *layout; /* NULL unless there is one whose frames can be read */
    uintptr_t code_type, finalizing;
    struct span evaluator; /* _PyEval_EvalFrameDefault, in the addresses of the ELF file */
    /* Ids in the load map, or 0 until the object is discovered. A binding is an object through
     * which Python code calls C functions directly, such as mpi4py's. */
    uint32_t object, bindings[INTERPRETER_BINDINGS_MAX];
} interpreter __attribute__((visibility("hidden")));

SSRT_INLINE bool interpreter_is_known(void) {
    return !SSRT_LIKELY(!__atomic_load_n(&interpreter.layout, __ATOMIC_ACQUIRE));
}

/* Looks for an interpreter that was loaded with the program. */
void interpreter_start(void);
void interpreter_after_fork(void);

/* The load map calls this for each object that it discovers, with the lock held. */
void interpreter_notice(const struct image *image, const char *path, uint32_t id);

bool interpreter_is_binding(uint64_t frame);

/* Returns the calling thread's PyThreadState, or 0 if it has none. `known` is an earlier result
 * for this thread, or 0. If it still holds, there is no system call. */
uintptr_t interpreter_thread(uintptr_t known);

/* Whether the thread's frames may be read. A thread that shuts Python down frees the others'. */
SSRT_INLINE bool interpreter_keeps(struct reader *reader, uintptr_t thread) {
    if (!thread || !reader_has(reader, interpreter.finalizing, sizeof thread))
        return false;
    uintptr_t finalizing = member_word(interpreter.finalizing, 0);
    return !finalizing || finalizing == thread;
}

#endif
