/* Finds the start of a function that has no symbol, in the unwind tables that stripping leaves. */
#ifndef ANALYSIS_SYMBOLS_EH_FRAME_H
#define ANALYSIS_SYMBOLS_EH_FRAME_H

#include <gelf.h>
#include <stdbool.h>

/* Returns false if no entry covers the address. `elf` may be NULL. */
bool eh_frame_function_start(Elf *elf, uint64_t address, uint64_t *start);

#endif
