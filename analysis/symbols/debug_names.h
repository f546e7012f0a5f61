/* Names the function of a DWARF entry as its programmer would. */
#ifndef ANALYSIS_SYMBOLS_DEBUG_NAMES_H
#define ANALYSIS_SYMBOLS_DEBUG_NAMES_H

#include "analysis/symbols/debug_unit.h"

/* Returns a frame with the function's name, signature and declaration, as far as they are known. */
struct debug_frame debug_names_describe(struct unit *unit, Dwarf_Die *die);

#endif
