/* usage: inflate_sections DEBUG_FILE
 * Decompresses the sections that prof needs for lines and inlined functions, and does nothing with
 * them. No report that shows those can be faster than that. */
#include "analysis/symbols/sections.h"

#include <fcntl.h>
#include <stdio.h>

int main(int argc, char **argv) {
    elf_version(EV_CURRENT);
    Elf *elf = argc == 2 ? elf_begin(open(argv[1], O_RDONLY), ELF_C_READ_MMAP_PRIVATE, NULL) : NULL;
    static section_buffers buffers;
    const char *problem = elf ? sections_prepare(elf, &buffers) : "it cannot be opened";
    if (problem)
        fprintf(stderr, "inflate_sections: %s\n", problem);
    return problem != NULL;
}
