/* Looks up functions, inlined calls and source lines in DWARF. A compilation unit is indexed when
 * an address first needs it. */
#ifndef ANALYSIS_SYMBOLS_DEBUG_INFO_H
#define ANALYSIS_SYMBOLS_DEBUG_INFO_H

#include "common/names.h"

#include <elfutils/libdw.h>

enum { DEBUG_INFO_DEPTH_MAX = 128 };

/* Texts are interned, or NULL if unknown; an unknown line is 0. */
struct debug_frame {
    const char *function, *declared_file, *file;
    uint32_t declared_line, line;
};

struct debug_info;

/* `dwarf` and `names` must outlive the result. */
struct debug_info *debug_info_open(Dwarf *dwarf, struct names *names);

/* Fills `frames` with the function that holds the address, then the calls inlined there, outermost
 * first. Returns their count: 0 if nothing is known. */
size_t debug_info_frames(struct debug_info *info, uint64_t address,
                         struct debug_frame frames[DEBUG_INFO_DEPTH_MAX]);
void debug_info_close(struct debug_info *info);

#endif
