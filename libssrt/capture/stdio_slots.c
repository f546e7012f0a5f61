/* Implements sdk/stdio_slots.h. Each module that uses it compiles its own copy. */
#include "libssrt/sdk/stdio_slots.h"

#include "libssrt/sdk/system.h"

#include <dlfcn.h>
#include <link.h>
#include <sys/auxv.h>
#include <sys/mman.h>

/* SLOTS_OFFSET is the number of words before the slots in one of glibc's tables. The tables for
 * wide streams and for popen are not exported, but lie within REACH bytes of the one that is. */
enum { SLOTS_OFFSET = 14, REACH = 8192 };

struct segments {
    uintptr_t address;
    uintptr_t start, end;             /* the segment that holds `address` */
    uintptr_t relro_start, relro_end; /* the part that the loader made read-only */
};

static int find_segments(struct dl_phdr_info *object, size_t size, void *result) {
    (void)size;
    struct segments *found = result;
    found->relro_start = found->relro_end = 0;
    for (const ElfW(Phdr) *at = object->dlpi_phdr; at < object->dlpi_phdr + object->dlpi_phnum;
         at++) {
        uintptr_t start = object->dlpi_addr + at->p_vaddr, end = start + at->p_memsz;
        if (at->p_type == PT_GNU_RELRO) {
            found->relro_start = start;
            found->relro_end = end;
        } else if (at->p_type == PT_LOAD && at->p_flags & PF_W && found->address >= start &&
                   found->address < end) {
            found->start = start;
            found->end = end;
        }
    }
    return found->end != 0;
}

static void replace(struct stdio_slots *slots, const struct stdio_slots *wrappers,
                    const struct stdio_slots *inner) {
    __atomic_thread_fence(__ATOMIC_RELEASE); /* a wrapper on another thread needs `inner` */
    slots->read = wrappers->read;
    slots->write = wrappers->write;
    if (wrappers->seek && slots->seek == inner->seek)
        slots->seek = wrappers->seek;
    if (wrappers->close && slots->close == inner->close)
        slots->close = wrappers->close;
}

/* glibc rejects a stream whose table is not one of its own, so its tables are changed in place. */
bool stdio_slots_wrap(const struct stdio_slots *wrappers, struct stdio_slots *inner) {
    void **exported = dlsym(RTLD_NEXT, "_IO_file_jumps");
    struct segments libc = {.address = (uintptr_t)exported};
    if (!exported || !dl_iterate_phdr(find_segments, &libc))
        return false;
    *inner = *(struct stdio_slots *)(exported + SLOTS_OFFSET);
    if ((void *)inner->stat != dlsym(RTLD_NEXT, "_IO_file_stat"))
        return false;

    uintptr_t page_mask = -getauxval(AT_PAGESZ), locked = libc.relro_start & page_mask;
    size_t locked_size = (libc.relro_end & page_mask) - locked;
    if (sys(mprotect, locked, locked_size, PROT_READ | PROT_WRITE) != 0)
        return false;
    uintptr_t first = libc.address - libc.start < REACH ? libc.start : libc.address - REACH;
    uintptr_t last = libc.end - libc.address < REACH ? libc.end : libc.address + REACH;
    for (uintptr_t at = first & -sizeof(void *); at + sizeof *inner <= last; at += sizeof(void *)) {
        struct stdio_slots *slots = (struct stdio_slots *)at;
        if (slots->read == inner->read && slots->write == inner->write)
            replace(slots, wrappers, inner);
    }
    sys(mprotect, locked, locked_size, PROT_READ);
    return true;
}
