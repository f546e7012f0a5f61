/* Hooks for C++'s operators new and delete. They are needed because allocators such as jemalloc
 * implement these without calling malloc. An alignment, a size and std::nothrow are each passed as
 * one word, so one signature fits every form. */
#include "libssrt/capture/heap/hooks.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdlib.h>

/* Each form has its mangled name, whether its second argument is an alignment, and whether it may
 * return NULL. */
#define NEW_FORMS(X, name)                                                                         \
    X(name, false, false)                                                                          \
    X(name##RKSt9nothrow_t, false, true)                                                           \
    X(name##St11align_val_t, true, false)                                                          \
    X(name##St11align_val_tRKSt9nothrow_t, true, true)
#define NEWS(X) NEW_FORMS(X, _Znwm) NEW_FORMS(X, _Znam)

#define DELETE_FORMS(X, name)                                                                      \
    X(name)                                                                                        \
    X(name##m)                                                                                     \
    X(name##RKSt9nothrow_t)                                                                        \
    X(name##St11align_val_t) X(name##mSt11align_val_t) X(name##St11align_val_tRKSt9nothrow_t)
#define DELETES(X) DELETE_FORMS(X, _ZdlPv) DELETE_FORMS(X, _ZdaPv)

typedef void *new_function(size_t, size_t, size_t);
typedef void delete_function(void *, size_t, size_t);

#define INDEX(name, ...) INDEX##name,
enum { NEWS(INDEX) DELETES(INDEX) OPERATORS };

#define NAME(name, ...) #name,
static const char *const names[OPERATORS] = {NEWS(NAME) DELETES(NAME)};

/* The next definitions, or NULL if the program started without a C++ library. RTLD_NEXT cannot find
 * a library that is loaded later, so the hooks then do the work of the standard operators
 * themselves. */
static void *next[OPERATORS];
static bool found;

void operators_find(void) {
    if (__atomic_load_n(&found, __ATOMIC_ACQUIRE))
        return;
    int error = errno;
    ssrt_thread_in_runtime++;
    for (int i = 0; i < OPERATORS && (!i || next[0]); i++)
        next[i] = dlsym(RTLD_NEXT, names[i]);
    dlerror();
    ssrt_thread_in_runtime--;
    errno = error;
    __atomic_store_n(&found, true, __ATOMIC_RELEASE);
}

SSRT_INLINE void *next_operator(int index) {
    if (!SSRT_LIKELY(__atomic_load_n(&found, __ATOMIC_ACQUIRE)))
        operators_find();
    return next[index];
}

/* Finds the C++ library's own operator. When memory runs out, only that one can call the
 * new-handler and throw. */
static new_function *library_operator(int index, uintptr_t caller) {
    Dl_info object = {0};
    dladdr((const void *)caller, &object);
    const char *const places[] = {object.dli_fname, "libstdc++.so.6", "libc++.so.1"};
    for (size_t i = 0; i < sizeof places / sizeof *places; i++) {
        void *library = places[i] ? dlopen(places[i], RTLD_LAZY | RTLD_NOLOAD) : NULL;
        new_function *function = library ? dlsym(library, names[index]) : NULL;
        if (function && !preloaded_same_object((uintptr_t)function, (uintptr_t)names))
            return function;
    }
    return NULL;
}

static void *standard_new(int index, uintptr_t caller, size_t size, size_t second, size_t third,
                          bool aligned) {
    void *block = NULL;
    if (!aligned)
        block = malloc(size ? size : 1);
    else if (posix_memalign(&block, second < sizeof block ? sizeof block : second, size ? size : 1))
        block = NULL;
    new_function *library = block ? NULL : library_operator(index, caller);
    return library ? library(size, second, third) : block;
}

SSRT_INLINE void *new_block(int index, uintptr_t caller, size_t size, size_t second, size_t third,
                            bool aligned, bool may_fail) {
    new_function *real = next_operator(index);
    struct hooks_operator *under_way = &hooks_thread.operator_new;
    bool outermost = !under_way->caller && !hooks_thread.inside && preloaded_may_record(caller);
    if (outermost)
        *under_way = (struct hooks_operator){caller, size};
    void *block = SSRT_LIKELY(real) ? real(size, second, third)
                                    : standard_new(index, caller, size, second, third, aligned);
    if (!block && !real && !may_fail)
        abort(); /* what operator new does when it cannot throw */
    if (!outermost || !under_way->caller)
        return block;
    under_way->caller = 0;
    if (block && hooks_enter(caller)) {
        accounting_allocate(block, size, 0, caller);
        hooks_leave();
    }
    return block;
}

SSRT_INLINE void delete_block(int index, uintptr_t caller, void *block, size_t second,
                              size_t third) {
    delete_function *real = next_operator(index);
    if (block && block != hooks_thread.deleted && hooks_enter(caller)) {
        hooks_release(block);
        hooks_leave();
        hooks_thread.deleted = block;
    }
    if (SSRT_LIKELY(real))
        real(block, second, third);
    else
        free(block);
    hooks_thread.deleted = NULL;
}

#define NEW_HOOK(name, aligned, may_fail)                                                          \
    HOOK void *name(size_t size, size_t second, size_t third) {                                    \
        return new_block(INDEX##name, PRELOADED_CALLER, size, second, third, aligned, may_fail);   \
    }
NEWS(NEW_HOOK)

#define DELETE_HOOK(name)                                                                          \
    HOOK void name(void *block, size_t second, size_t third) {                                     \
        delete_block(INDEX##name, PRELOADED_CALLER, block, second, third);                         \
    }
DELETES(DELETE_HOOK)
