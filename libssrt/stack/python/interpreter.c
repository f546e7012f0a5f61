#include "libssrt/stack/python/interpreter.h"

#include "libssrt/sdk/module.h"
#include "libssrt/stack/python/exports.h"

#include <link.h>
#include <pthread.h>

#pragma weak _r_debug /* see libc.c */

/* Python creates its thread key early, so the key is among the first. */
enum { KEYS_SEARCHED = 256 };

/* The release level in Py_Version, from which a version's structures no longer change. */
enum { RELEASE_CANDIDATE = 0xc };

struct interpreter interpreter;
static pthread_key_t thread_key;

/* Returns the minor version, or 0 for one that is too old or not yet released. Before 3.11 no
 * variable holds it, but each version has added functions. */
static unsigned minor_version(const struct exports *exports) {
    uintptr_t variable = exports_find(exports, "Py_Version").start;
    unsigned long version;
    if (variable && peek(variable, &version, sizeof version))
        return version >> 24 == 3 && (version >> 4 & 0xf) >= RELEASE_CANDIDATE
                   ? version >> 16 & 0xff
                   : 0;
    if (exports_find(exports, "Py_NewRef").start)
        return 10;
    return exports_find(exports, "PyFrame_GetCode").start ? 9 : 0;
}

/* A program that embeds Python and names one of its variables has the copy that is in use. */
static uintptr_t variable_of(const struct exports *exports, const char *name) {
    struct exports program = exports_of(_r_debug.r_map->l_addr, (uintptr_t)_r_debug.r_map->l_ld);
    return exports_find(&program, name).start ?: exports_find(exports, name).start;
}

/* Builds with other structures, such as the free-threaded ones, differ in the size of a code
 * object, or in where its type keeps that size. */
static const struct python_layout *layout_of(const struct exports *exports, uintptr_t code_type) {
    unsigned minor = minor_version(exports);
    size_t code_size;
    if (!peek(code_type + TYPE_INSTANCE_SIZE, &code_size, sizeof code_size))
        return NULL;
    for (size_t i = 0; i < sizeof python_layouts / sizeof *python_layouts; i++)
        if (python_layouts[i].minor == minor && python_layouts[i].code_size == code_size)
            return &python_layouts[i];
    return NULL;
}

static bool is_interpreter(const struct exports *exports) {
    return exports_find(exports, "PyEval_EvalFrameEx").start;
}

static bool attach(const struct exports *exports) {
    uintptr_t code_type = variable_of(exports, "PyCode_Type");
    uintptr_t runtime = variable_of(exports, "_PyRuntime");
    const struct python_layout *layout = layout_of(exports, code_type);
    if (!layout || !runtime)
        return false;
    uint64_t finalizing = layout->finalizing;
    if (!finalizing && !peek(runtime + DEBUG_OFFSET_OF_FINALIZING, &finalizing, sizeof finalizing))
        return false;
    struct span evaluator = exports_find(exports, "_PyEval_EvalFrameDefault");
    interpreter.code_type = code_type;
    interpreter.finalizing = runtime + finalizing;
    interpreter.evaluator =
        (struct span){evaluator.start - exports->bias, evaluator.end - exports->bias};
    __atomic_store_n(&interpreter.layout, layout, __ATOMIC_RELEASE);
    return true;
}

void interpreter_start(void) {
    for (const struct link_map *link = _r_debug.r_map; link; link = link->l_next) {
        if (link != _r_debug.r_map && !strstr(link->l_name, "/libpython"))
            continue;
        struct exports exports = exports_of(link->l_addr, (uintptr_t)link->l_ld);
        if (is_interpreter(&exports) && attach(&exports))
            return;
    }
}

void interpreter_after_fork(void) {
    interpreter.object = 0;
    memset(interpreter.bindings, 0, sizeof interpreter.bindings);
}

static void add_binding(uint32_t id) {
    for (size_t i = 0; i < INTERPRETER_BINDINGS_MAX; i++)
        if (!interpreter.bindings[i] || interpreter.bindings[i] == id) {
            interpreter.bindings[i] = id;
            return;
        }
}

void interpreter_notice(const struct image *image, const char *path, uint32_t id) {
    if (strstr(path, "/mpi4py/MPI.") || strstr(path, "/libffi") || strstr(path, "/_cffi_backend."))
        add_binding(id);
    struct exports exports = exports_of(image->bias, image->dynamic);
    if (!is_interpreter(&exports))
        return;
    if (!attach(&exports)) {
        ssrt_warn("Python functions are not shown, only the interpreter's C functions: ", path,
                  " is not a release of CPython 3.9 to 3.14 that has the GIL");
        return;
    }
    if (interpreter.object != id)
        ssrt_record_for_process(FORMAT_RECORD_PYTHON,
                                &(struct format_python_record){id, interpreter.layout->minor});
    interpreter.object = id;
}

bool interpreter_is_binding(uint64_t frame) {
    for (size_t i = 0; i < INTERPRETER_BINDINGS_MAX && interpreter.bindings[i]; i++)
        if (interpreter.bindings[i] == frame >> FRAME_ADDRESS_BITS)
            return true;
    return false;
}

static bool is_own_state(uintptr_t state) {
    uintptr_t id;
    return state && peek(state + interpreter.layout->thread_id, &id, sizeof id) &&
           id == (uintptr_t)pthread_self();
}

/* Python keeps each thread's state under a thread key. It does not export the key, so this looks
 * for the one whose value has the calling thread's id in the right place. */
uintptr_t interpreter_thread(uintptr_t known) {
    uintptr_t state =
        (uintptr_t)pthread_getspecific(__atomic_load_n(&thread_key, __ATOMIC_RELAXED));
    if (SSRT_LIKELY(state && state == known) || is_own_state(state))
        return state;
    for (pthread_key_t key = 0; key < KEYS_SEARCHED; key++) {
        state = (uintptr_t)pthread_getspecific(key);
        if (is_own_state(state)) {
            __atomic_store_n(&thread_key, key, __ATOMIC_RELAXED);
            return state;
        }
    }
    return 0;
}
