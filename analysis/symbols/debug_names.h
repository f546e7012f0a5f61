/* Names the function of a DWARF entry as its programmer would. */
#ifndef ANALYSIS_SYMBOLS_DEBUG_NAMES_H
#define ANALYSIS_SYMBOLS_DEBUG_NAMES_H

#include "analysis/symbols/debug_unit.h"

/* Returns a frame with the function's name, signature and declaration, as far as they are known. */
struct debug_frame debug_names_describe(struct unit *unit, Dwarf_Die *die);

/* Whether an inlined function and its caller are parts of one OpenMP region or task. */
bool debug_names_is_part_of(struct unit *unit, Dwarf_Die *inlined, Dwarf_Die *caller);

#endif
