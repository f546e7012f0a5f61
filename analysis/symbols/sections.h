/* Walks the sections of an ELF file, and prepares its compressed debug sections for libdw. By
 * itself, libdw inflates every one of them, and slowly. That would be most of prof's time on a
 * machine that has the C library's debug package. Before version 0.189, libdw cannot inflate zstd
 * at all.
 */
#ifndef ANALYSIS_SYMBOLS_SECTIONS_H
#define ANALYSIS_SYMBOLS_SECTIONS_H

#include "common/array.h"

#include <gelf.h>

/* Moves `*section`, which starts as NULL, to the next section, and reads its header. Returns its
 * name, which is "" if it has none, or NULL after the last section. `elf` may be NULL. */
const char *sections_next(Elf *elf, Elf_Scn **section, GElf_Shdr *header);

/* Returns the section that has the name and some contents, or NULL. `elf` may be NULL. */
Elf_Scn *sections_find(Elf *elf, const char *wanted);

/* The inflated sections. The caller frees each of them, after it has closed the Elf. */
typedef ARRAY(void *) section_buffers;

/* Hides the sections that no name or line needs, and inflates the others. Returns why one of them
 * cannot be inflated, or NULL. */
const char *sections_prepare(Elf *elf, section_buffers *buffers);

#endif
