/* Helps a shared object to replace library functions. Each replacement, or hook, passes the call on
 * to the next definition of its name. All those definitions are looked up together, before main or
 * in the first hook, because dlsym is unsafe in a signal handler and would clear the program's
 * dlerror. The code is inline because the result of RTLD_NEXT depends on which object asks. */
#ifndef LIBSSRT_SDK_INTERPOSE_H
#define LIBSSRT_SDK_INTERPOSE_H

#include "libssrt/sdk/recorder.h"
#include "libssrt/sdk/valgrind.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdbool.h>
#include <stddef.h>

#define HOOK __attribute__((visibility("default")))

/* Turn a list of the form X(name) X(name) into enum constants, and into strings. */
#define NEXT_INDEX(name) NEXT_##name,
#define NEXT_NAME(name) #name,

/* Returns the default version of a function, given any `other` version of it. If `other` is NULL,
 * returns glibc's definition, or NULL. base/libc.c defines this. */
void *libc_default_version(const char *name, void *other);

/* dlopen must not be used here. A hook can be called before libc's constructor, and dlopen would
 * then run that constructor with an empty environment. */
static inline void *next_find(const char *name) {
    /* Before glibc 2.36, RTLD_NEXT gives a symbol's oldest version. And if only a library of the
     * program links -lss, libc comes before us and RTLD_NEXT finds nothing. */
    return libc_default_version(name, dlsym(RTLD_NEXT, name));
}

/* Defines next_function(NEXT_name), with the given storage class, for the functions in LIST. */
#define NEXT_DEFINE(storage, LIST)                                                                 \
    static const char *const next_names[] = {LIST(NEXT_NAME)};                                     \
    static void *next_functions[sizeof next_names / sizeof *next_names];                           \
    static bool next_found;                                                                        \
    __attribute__((constructor)) static void next_find_all(void) {                                 \
        if (__atomic_load_n(&next_found, __ATOMIC_ACQUIRE))                                        \
            return;                                                                                \
        valgrind_toggle_counting();                                                                \
        int error = errno;                                                                         \
        ssrt_thread_in_runtime++; /* dlsym may allocate */                                         \
        for (size_t i = 0; i < sizeof next_names / sizeof *next_names; i++)                        \
            next_functions[i] = next_find(next_names[i]);                                          \
        dlerror();                                                                                 \
        ssrt_thread_in_runtime--;                                                                  \
        errno = error;                                                                             \
        valgrind_toggle_counting();                                                                \
        __atomic_store_n(&next_found, true, __ATOMIC_RELEASE);                                     \
    }                                                                                              \
    storage void *next_function(unsigned index) {                                                  \
        next_find_all();                                                                           \
        return next_functions[index];                                                              \
    }

/* The next definition of a function, with that function's type. */
#define NEXT(name) ((__typeof__(name) *)next_function(NEXT_##name))

enum { HOOK_ARGUMENTS = 7 }; /* as many as syscall() takes */

/* Defines a hook without declaring the function's types. It takes HOOK_ARGUMENTS integers or
 * pointers and returns one. The body can use `real`, which is the next definition, and
 * `arguments`. */
#define HOOK_UNTYPED(name, ...) HOOK_AS(#name, name, hook_##name, __VA_ARGS__)
#define HOOK_AS(symbol, name, function, ...)                                                       \
    HOOK long function(long, long, long, long, long, long, long) __asm__(symbol);                  \
    long function(long a, long b, long c, long d, long e, long f, long g) {                        \
        __attribute__((unused)) void *real = next_function(NEXT_##name);                           \
        __attribute__((unused)) const long arguments[] = {a, b, c, d, e, f, g};                    \
        __VA_ARGS__                                                                                \
    }

/* The same for a function that came with glibc 2.MINOR. A build for an older glibc may run on a
 * newer one, and needs the hook there. But on the older one, a program that probes for the function
 * must not find it. So such a build gives the hook a hidden version, which only programs that were
 * linked against the newer glibc ask for. The object is linked with libss/exports.map. */
// clang-format off
#define HOOK_SINCE(minor, name, ...)                                                               \
    HOOK_AS("hook_" #name #minor, name, hook_##name##minor, __VA_ARGS__)                           \
    __asm__(".if " HOOK_TEXT(__GLIBC_MINOR__) " >= " #minor "\n"                                   \
            ".globl " #name "\n"                                                                   \
            ".set " #name ", hook_" #name #minor "\n"                                              \
            ".else\n"                                                                              \
            ".symver hook_" #name #minor ", " #name "@GLIBC_2." #minor "\n"                        \
            ".endif");
// clang-format on
#define HOOK_TEXT(macro) HOOK_QUOTED(macro)
#define HOOK_QUOTED(value) #value

static inline long next_call_untyped(void *real, const long *a) {
    return ((long (*)(long, ...))real)(a[0], a[1], a[2], a[3], a[4], a[5], a[6]);
}

#endif
