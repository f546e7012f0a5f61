/* Readies a file's compressed debug sections for libdw, which would inflate them all, and slowly:
 * that is most of prof's time where the C library's debug package is installed. */
#ifndef ANALYSIS_SYMBOLS_SECTIONS_H
#define ANALYSIS_SYMBOLS_SECTIONS_H

#include "common/array.h"

#include <gelf.h>

/* What was inflated, which must outlive the Elf. */
typedef ARRAY(void *) section_buffers;

/* Hides the sections that no name or line needs, and inflates the others if the build has
 * libdeflate. What it cannot do is left to libdw. */
void sections_prepare(Elf *elf, section_buffers *buffers);
void sections_free(section_buffers *buffers);

#endif
