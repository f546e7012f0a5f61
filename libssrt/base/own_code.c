/* Every shared object of the runtime compiles this in, to declare where its code lies. */
#include "libssrt/sdk/overhead.h"

#include <link.h>

/* The linker defines this as the start of the object that it is linking. */
extern const ElfW(Ehdr) own_header __asm__("__ehdr_start") __attribute__((visibility("hidden")));

__attribute__((constructor)) static void declare_code(void) {
    uintptr_t base = (uintptr_t)&own_header;
    const ElfW(Phdr) *segments = (const ElfW(Phdr) *)(base + own_header.e_phoff);
    for (const ElfW(Phdr) *each = segments; each < segments + own_header.e_phnum; each++)
        if (each->p_type == PT_LOAD && each->p_flags & PF_X)
            ssrt_overhead_add_code(base + each->p_vaddr, base + each->p_vaddr + each->p_memsz);
}
