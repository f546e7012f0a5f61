/* Hooks for malloc's family, which Fortran's `allocate` uses too. Each calls the next definition of
 * its name, so they work with any allocator in a shared library. */
#include "libssrt/capture/heap/hooks.h"

#include <dlfcn.h>
#include <errno.h>
#include <malloc.h>
#include <stdlib.h>
#include <string.h>

#define FUNCTIONS(X)                                                                               \
    X(free)                                                                                        \
    X(malloc)                                                                                      \
    X(calloc)                                                                                      \
    X(realloc) X(reallocarray) X(posix_memalign) X(aligned_alloc) X(memalign) X(valloc) X(pvalloc)

SSRT_THREAD_LOCAL struct hooks_thread hooks_thread;

static struct {
#define MEMBER(name) __typeof__(name) *(name);
    FUNCTIONS(MEMBER)
} next;

static bool found;
static size_t spacing;

/* Before glibc 2.34, dlsym allocates. This buffer serves those allocations while dlsym is looking
 * up the real allocator. It needs no lock: creating a thread allocates, so the lookup is over
 * before there is a second thread. */
static struct {
    _Alignas(max_align_t) char bytes[1024];
    size_t used;
} early;

static bool is_early(const void *block) {
    return (uintptr_t)block - (uintptr_t)early.bytes < sizeof early.bytes;
}

static void *allocate_early(size_t size) {
    size_t start = early.used, unit = _Alignof(max_align_t);
    if (size >= sizeof early.bytes - start)
        return NULL;
    early.used += (size / unit + 1) * unit;
    return early.bytes + start;
}

static bool find_next(void) {
    static bool finding;
    if (finding)
        return false;
    finding = true;
    int error = errno;
#define FIND(name) next.name = dlsym(RTLD_NEXT, #name);
    FUNCTIONS(FIND)
    spacing = preloaded_is_libc((uintptr_t)next.malloc) ? BLOCKS_GLIBC_SPACING : 0;
    errno = error;
    __atomic_store_n(&found, true, __ATOMIC_RELEASE);
    return true;
}

SSRT_INLINE bool has_next(void) {
    return SSRT_LIKELY(__atomic_load_n(&found, __ATOMIC_ACQUIRE)) || find_next();
}

/* Records the allocation, and ends a call that hooks_enter() accepted. */
SSRT_INLINE void *finish(void *block, size_t size, uintptr_t caller) {
    struct hooks_operator *outer = &hooks_thread.operator_new;
    if (outer->caller) {
        caller = outer->caller;
        size = outer->size < size ? outer->size : size;
        outer->caller = 0;
    }
    if (SSRT_LIKELY(block))
        accounting_allocate(block, size, spacing, caller);
    hooks_leave();
    return block;
}

#define ALLOCATE(size, call)                                                                       \
    (hooks_enter(PRELOADED_CALLER) ? finish(next.call, size, PRELOADED_CALLER) : next.call)

HOOK void *malloc(size_t size) {
    return has_next() ? ALLOCATE(size, malloc(size)) : allocate_early(size);
}

HOOK void *calloc(size_t count, size_t size) {
    return has_next() ? ALLOCATE(count * size, calloc(count, size)) : allocate_early(count * size);
}

HOOK void *aligned_alloc(size_t alignment, size_t size) {
    return has_next() ? ALLOCATE(size, aligned_alloc(alignment, size)) : NULL;
}

HOOK void *memalign(size_t alignment, size_t size) {
    return has_next() ? ALLOCATE(size, memalign(alignment, size)) : NULL;
}

HOOK void *valloc(size_t size) {
    return has_next() ? ALLOCATE(size, valloc(size)) : NULL;
}

HOOK void *pvalloc(size_t size) {
    return has_next() ? ALLOCATE(size, pvalloc(size)) : NULL;
}

HOOK int posix_memalign(void **block, size_t alignment, size_t size) {
    if (!has_next())
        return ENOMEM;
    if (!hooks_enter(PRELOADED_CALLER))
        return next.posix_memalign(block, alignment, size);
    int error = next.posix_memalign(block, alignment, size);
    finish(error ? NULL : *block, size, PRELOADED_CALLER);
    return error;
}

static void put_back(const void *address, const struct block *block) {
    struct block none;
    blocks_add((uintptr_t)address, block, spacing, &none);
}

/* A thread may still free blocks after its measurement has ended. Such a block stays in the table,
 * and its release is recorded when its address is reused. */
void hooks_release(const void *address) {
    struct block block;
    if (blocks_take((uintptr_t)address, &block) && !accounting_release(&block))
        put_back(address, &block);
}

HOOK void free(void *address) {
    if (!address || is_early(address) || !has_next())
        return;
    if (address == hooks_thread.deleted) {
        hooks_thread.deleted = NULL;
    } else if (hooks_enter(PRELOADED_CALLER)) {
        hooks_release(address);
        hooks_leave();
    }
    next.free(address);
}

static void *move_out_of_early(const char *old, size_t size) {
    size_t most = (size_t)(early.bytes + sizeof early.bytes - old);
    void *block = has_next() ? next.malloc(size) : NULL;
    return block ? memcpy(block, old, size < most ? size : most) : NULL;
}

/* reallocarray is passed on as itself, because glibc's calls realloc, and the program may have its
 * own. */
SSRT_INLINE void *resize_by_next(void *old, size_t size, bool as_array) {
    return as_array ? next.reallocarray(old, 1, size) : next.realloc(old, size);
}

/* A resize counts as a release followed by an allocation, whether or not the block moves. */
SSRT_INLINE void *resize(void *old, size_t size, bool as_array, uintptr_t caller) {
    if (is_early(old))
        return move_out_of_early(old, size);
    if (!has_next())
        return old ? NULL : allocate_early(size);
    if (!hooks_enter(caller))
        return resize_by_next(old, size, as_array);
    struct block block;
    bool known = old && blocks_take((uintptr_t)old, &block);
    void *address = resize_by_next(old, size, as_array);
    if (known && !address && size)
        put_back(old, &block);
    else if (known)
        accounting_release(&block);
    return finish(address, size, caller);
}

HOOK void *realloc(void *old, size_t size) {
    return resize(old, size, false, PRELOADED_CALLER);
}

HOOK void *reallocarray(void *old, size_t count, size_t size) {
    size_t total;
    if (!__builtin_mul_overflow(count, size, &total))
        return resize(old, total, true, PRELOADED_CALLER);
    errno = ENOMEM;
    return NULL;
}

/* The program's `malloc` symbol may be its own allocator, or just a PLT stub that leads to ours.
 * Only a test call can tell. */
bool hooks_are_in_effect(void) {
    void *(*allocate)(size_t) = dlsym(RTLD_DEFAULT, "malloc");
    void (*release)(void *) = dlsym(RTLD_DEFAULT, "free");
    ssrt_thread_in_runtime++;
    void *block = allocate(1);
    hooks_thread.deleted = block;
    release(block);
    ssrt_thread_in_runtime--;
    bool seen = !hooks_thread.deleted;
    hooks_thread.deleted = NULL;
    return seen;
}
