/* Binds the runtime's calls to the C library's own functions. The loader would bind them to the
 * first definition of each name, which may be a sanitizer's, another tool's or the program's. Such
 * a function need not work in a signal handler, in the helper thread or before its tool has
 * started.
 *
 * Every shared object of the runtime compiles this file in. It defines a hidden stub for each name
 * below, which finds the real function at its first call. The search calls nothing, takes no lock
 * and is async-signal-safe. */
#include "libssrt/sdk/arch/stubs.h"
#include "libssrt/sdk/system.h"

#include <gnu/lib-names.h>
#include <link.h>
#include <stdbool.h>
#include <stddef.h>

/* The fpe module has a hook of this name. CMake defines the macro when it compiles libssrt. */
#ifdef ssrt_EXPORTS
#define IN_LIBSSRT_ONLY(X) X(syscall)
#else
#define IN_LIBSSRT_ONLY(X)
#endif

// clang-format off

#define FUNCTIONS(X)                                                                               \
    X(bcmp) X(memchr) X(memcmp) X(memcpy) X(memmem) X(memmove) X(memset) X(snprintf) X(stpcpy)     \
    X(strchr) X(strcmp) X(strcpy) X(strcspn) X(strlen) X(strncmp) X(strnlen) X(strrchr) X(strspn)  \
    X(strstr)                                                                                      \
    X(_dl_find_object) X(dl_iterate_phdr) X(dladdr) X(dladdr1) X(dlerror) X(dlinfo) X(dlmopen)     \
    X(dlopen) X(dlsym) X(dlvsym) X(getauxval) X(gnu_get_libc_version)                              \
    X(pthread_key_create) X(pthread_mutex_lock) X(pthread_mutex_unlock) X(pthread_setspecific)     \
    X(pthread_getspecific) X(pthread_self)                                                         \
    X(__pthread_register_cancel) X(__pthread_unregister_cancel) X(__pthread_unwind_next)           \
    X(__sigsetjmp) X(makecontext) X(__libc_current_sigrtmax) X(__libc_current_sigrtmin)            \
    X(abort) X(on_exit) X(__cxa_at_quick_exit) X(__register_atfork)                                \
    X(clock_gettime) X(dirfd) IN_LIBSSRT_ONLY(X)

#define STUB(name) ARCH_STUB("libc_slots", ".hidden " #name "; " ARCH_STUB_EXPORT(#name))
__asm__(ARCH_STUBS_BEGIN("libc_stubs") FUNCTIONS(STUB) ARCH_STUBS_END
        ARCH_RESOLVER("libc_first_call", "libc_bind"));

// clang-format on

__attribute__((visibility("hidden"))) void libc_first_call(void);

#define FIRST_TARGET(name) (void *)libc_first_call,
__attribute__((used)) void *libc_slots[] = {FUNCTIONS(FIRST_TARGET)};

#define NAME(name) #name,
static const char function_names[][32] = {FUNCTIONS(NAME)};

/* The loader defines this. A weak reference keeps it out of the libraries that the runtime needs.
 */
#pragma weak _r_debug

enum { HIDDEN_VERSION = 0x8000 };

static bool same(const char *one, const char *other) {
    for (; *one == *other; one++, other++)
        if (!*one)
            return true;
    return false;
}

static uintptr_t dynamic_value(const struct link_map *object, long tag) {
    for (const ElfW(Dyn) *entry = object->l_ld; entry && entry->d_tag != DT_NULL; entry++)
        if (entry->d_tag == tag)
            return entry->d_un.d_val;
    return 0;
}

/* The loader has already added the load bias to some of the addresses. */
static const void *dynamic_table(const struct link_map *object, long tag) {
    uintptr_t address = dynamic_value(object, tag);
    return (const void *)(address && (intptr_t)address < (intptr_t)object->l_addr
                              ? object->l_addr + address
                              : address);
}

/* Before version 2.34, glibc was several libraries. */
static bool is_glibc(const struct link_map *object) {
    uintptr_t offset = dynamic_value(object, DT_SONAME);
    const char *name = offset ? (const char *)dynamic_table(object, DT_STRTAB) + offset : "";
    return same(name, LIBC_SO) || same(name, LIBDL_SO) || same(name, LIBPTHREAD_SO) ||
           same(name, LIBRT_SO) || same(name, LIBANL_SO);
}

/* Returns a symbol from the object's GNU hash table, or NULL. It is the version that lies at
 * `address`, or the default version if that is NULL. */
static const ElfW(Sym) *
    find_symbol(const struct link_map *object, const char *name, const void *address) {
    const struct {
        uint32_t buckets, first_symbol, filter_words, filter_shift;
        ElfW(Addr) filter[];
    } *table = dynamic_table(object, DT_GNU_HASH);
    const ElfW(Sym) *symbols = dynamic_table(object, DT_SYMTAB);
    const ElfW(Versym) *versions = dynamic_table(object, DT_VERSYM);
    const char *names = dynamic_table(object, DT_STRTAB);
    if (!table || !table->buckets || !versions)
        return NULL;
    uint32_t hash = 5381;
    for (const char *at = name; *at; at++)
        hash = hash * 33 + (uint8_t)*at;
    const uint32_t *buckets = (const uint32_t *)(table->filter + table->filter_words);
    const uint32_t *chains = buckets + table->buckets;
    for (uint32_t i = buckets[hash % table->buckets]; i; i++) {
        bool is_wanted = address ? object->l_addr + symbols[i].st_value == (uintptr_t)address
                                 : !(versions[i] & HIDDEN_VERSION);
        if (symbols[i].st_shndx != SHN_UNDEF && is_wanted && same(names + symbols[i].st_name, name))
            return &symbols[i];
        if (chains[i - table->first_symbol] & 1)
            break;
    }
    return NULL;
}

/* Stands in for _dl_find_object() before glibc 2.35. */
static int find_no_object(void) {
    return -1;
}

/* See sdk/interpose.h. The objects that came with the program are first in the loader's list, and
 * are never unloaded. Only a search that fails goes beyond them, and those are made at the start.
 */
void *libc_default_version(const char *name, void *other) {
    for (const struct link_map *object = _r_debug.r_map; object; object = object->l_next) {
        bool is_owner = other ? find_symbol(object, name, other) != NULL : is_glibc(object);
        const ElfW(Sym) *symbol = is_owner ? find_symbol(object, name, NULL) : NULL;
        if (!symbol)
            continue;
        void *target = (void *)(object->l_addr + symbol->st_value);
        if (ELF64_ST_TYPE(symbol->st_info) == STT_GNU_IFUNC)
            target = ((void *(*)(uint64_t))target)(0); /* on aarch64, the processor's features */
        return target;
    }
    return other;
}

__attribute__((used)) void *libc_bind(unsigned slot) {
    const char *name = function_names[slot];
    void *target = libc_default_version(name, NULL);
    if (target) {
        __atomic_store_n(&libc_slots[slot], target, __ATOMIC_RELAXED);
        return target;
    }
    if (same(name, "_dl_find_object"))
        return libc_slots[slot] = (void *)find_no_object;
    static const char message[] = "ssrt: the runtime was built for a newer C library than this\n";
    sys(write, 2, message, sizeof message - 1);
    sys(exit_group, 127);
    __builtin_unreachable();
}
