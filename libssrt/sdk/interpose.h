/* For an object that replaces functions: finds the definitions that its hooks pass on to. All are
 * looked up together, before main or at the first hook, because dlsym is unfit for a signal handler
 * and would wipe the program's dlerror. This is inline because RTLD_NEXT depends on the caller. */
#ifndef LIBSSRT_SDK_INTERPOSE_H
#define LIBSSRT_SDK_INTERPOSE_H

#include <dlfcn.h>
#include <errno.h>
#include <gnu/lib-names.h>
#include <stdbool.h>
#include <stddef.h>

#define HOOK __attribute__((visibility("default")))

/* For a list of functions in the form X(name) X(name). */
#define NEXT_INDEX(name) NEXT_##name,
#define NEXT_NAME(name) #name,

static inline void *next_find(const char *name) {
    void *function = dlsym(RTLD_NEXT, name);
    /* When only a library of the program links -lss, libc comes before us. */
    const char *owner = function ? NULL : LIBC_SO;
#if !__GLIBC_PREREQ(2, 36)
    /* RTLD_NEXT gave a symbol's oldest version; its object's handle gives the default one. */
    Dl_info info;
    if (function && dladdr(function, &info))
        owner = info.dli_fname;
#endif
    void *object = owner ? dlopen(owner, RTLD_LAZY | RTLD_NOLOAD) : NULL;
    return object ? dlsym(object, name) : function;
}

/* Defines next_function(NEXT_name), with the given storage class. */
#define NEXT_DEFINE(storage, LIST)                                                                 \
    static const char *const next_names[] = {LIST(NEXT_NAME)};                                     \
    static void *next_functions[sizeof next_names / sizeof *next_names];                           \
    static bool next_found;                                                                        \
    __attribute__((constructor)) static void next_find_all(void) {                                 \
        if (__atomic_load_n(&next_found, __ATOMIC_ACQUIRE))                                        \
            return;                                                                                \
        int error = errno;                                                                         \
        for (size_t i = 0; i < sizeof next_names / sizeof *next_names; i++)                        \
            next_functions[i] = next_find(next_names[i]);                                          \
        dlerror();                                                                                 \
        errno = error;                                                                             \
        __atomic_store_n(&next_found, true, __ATOMIC_RELEASE);                                     \
    }                                                                                              \
    storage void *next_function(unsigned index) {                                                  \
        next_find_all();                                                                           \
        return next_functions[index];                                                              \
    }

/* The next definition of a function, with that function's type. */
#define NEXT(name) ((__typeof__(name) *)next_function(NEXT_##name))

enum { HOOK_ARGUMENTS = 7 }; /* as many as syscall() takes */

/* A hook that needs no types: it passes on that many integers or pointers, and gives back whatever
 * came. The body sees `real` and `arguments`. */
#define HOOK_UNTYPED(name, ...)                                                                    \
    HOOK long hook_##name(long, long, long, long, long, long, long) __asm__(#name);                \
    long hook_##name(long a, long b, long c, long d, long e, long f, long g) {                     \
        void *real = next_function(NEXT_##name);                                                   \
        const long arguments[] = {a, b, c, d, e, f, g};                                            \
        __VA_ARGS__                                                                                \
    }

static inline long next_call_untyped(void *real, const long *a) {
    return ((long (*)(long, ...))real)(a[0], a[1], a[2], a[3], a[4], a[5], a[6]);
}

#endif
