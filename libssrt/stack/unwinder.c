#include "libssrt/stack/unwinder.h"

#include "libssrt/sdk/module.h"
#include "libssrt/stack/image.h"

#include <dlfcn.h>
#include <link.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>

#define QUOTED(name) #name
#define NAME_OF(macro) QUOTED(macro)

static int succeed(void) {
    return 0;
}

static int fail(void) {
    return -1;
}

/* These replace some of libc's functions for libunwind. Its pipe would take two of the program's
 * descriptors. A forked child could inherit its mutexes while they are locked. And glibc's
 * sigprocmask would unblock the signals that glibc reserves. The runtime's lock already excludes
 * other threads and blocks signals. */
static const struct {
    const char *name;
    int (*function)(void);
} replacements[] = {
    {"pipe", fail},
    {"pipe2", fail},
    {"sigprocmask", succeed},
    {"pthread_sigmask", succeed},
    {"pthread_mutex_lock", succeed},
    {"pthread_mutex_unlock", succeed},
};

static uintptr_t dynamic_value(const struct link_map *library, long tag) {
    for (const ElfW(Dyn) *entry = library->l_ld; entry->d_tag != DT_NULL; entry++)
        if (entry->d_tag == tag)
            return entry->d_un.d_val;
    return 0;
}

/* The loader has already added the load bias to the address, unless the dynamic section is
 * read-only. */
static const void *dynamic_table(const struct link_map *library, long tag) {
    uintptr_t address = dynamic_value(library, tag);
    return (const void *)(address < library->l_addr ? library->l_addr + address : address);
}

static void rebind(const struct link_map *library, long table_tag, long size_tag) {
    const ElfW(Rela) *relocations = dynamic_table(library, table_tag);
    const ElfW(Sym) *symbols = dynamic_table(library, DT_SYMTAB);
    const char *names = dynamic_table(library, DT_STRTAB);
    size_t count = dynamic_value(library, size_tag) / sizeof *relocations;
    for (const ElfW(Rela) *at = relocations; at < relocations + count; at++) {
        const char *name = names + symbols[ELF64_R_SYM(at->r_info)].st_name;
        for (size_t i = 0; i < sizeof replacements / sizeof *replacements; i++)
            if (!strcmp(name, replacements[i].name))
                *(int (**)(void))(library->l_addr + at->r_offset) = replacements[i].function;
    }
}

static bool install_replacements(void *handle) {
    struct link_map *library;
    struct image image;
    if (dlinfo(handle, RTLD_DI_LINKMAP, &library) != 0 || !image_read(library->l_addr, &image))
        return false;
    uintptr_t page_mask = -getauxval(AT_PAGESZ);
    uintptr_t start = image.relro.start & page_mask, size = (image.relro.end & page_mask) - start;
    if (sys(mprotect, start, size, PROT_READ | PROT_WRITE) != 0)
        return false;
    rebind(library, DT_JMPREL, DT_PLTRELSZ);
    rebind(library, DT_RELA, DT_RELASZ);
    sys(mprotect, start, size, PROT_READ);
    return true;
}

static bool find_functions(void *handle, struct unwinder *unwinder) {
#define FIND(member, symbol) (unwinder->member = dlsym(handle, NAME_OF(symbol)))
    return FIND(create_addr_space, unw_create_addr_space) &&
           FIND(set_caching_policy, unw_set_caching_policy) && FIND(init_remote, unw_init_remote) &&
           FIND(step, unw_step) && FIND(get_reg, unw_get_reg) &&
           FIND(search_unwind_table, UNW_OBJ(dwarf_search_unwind_table));
}

/* The library gets a namespace of its own. With RTLD_LOCAL alone, a program that loads libunwind or
 * its dependency liblzma by name would share our copy. */
bool unwinder_load(struct unwinder *unwinder) {
    void *handle = dlmopen(LM_ID_NEWLM, SSRT_UNWIND_FOLDER "/" SSRT_UNWIND_SONAME, RTLD_NOW);
    if (!handle)
        handle = dlmopen(LM_ID_NEWLM, SSRT_UNWIND_SONAME, RTLD_NOW);
    bool loaded = handle && find_functions(handle, unwinder) && install_replacements(handle);
    const char *why = dlerror();
    if (!loaded)
        ssrt_warn("call stacks hold one frame only, because libunwind cannot be used (",
                  why ? why : "its imports cannot be rebound",
                  "); install it, or name its folder in LD_LIBRARY_PATH");
    return loaded;
}
